#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
namespace Moonsteer
{
    /// <summary>An agent. Its fields are as they were when it was asked for, and its methods ask afresh.</summary>
    public unsafe struct Agent
    {
        readonly SimulationHandle handle;

        public readonly AgentId Id;
        public readonly string Behaviour;
        public readonly string State;
        public readonly string Team;
        public readonly string Region;
        public readonly string Link;
        public readonly Vec3 Position;
        public readonly Vec3 Velocity;
        public readonly Vec3 Heading;
        public readonly Pose Pose;
        public readonly Vehicle Vehicle;
        public readonly Value Target;
        public readonly ulong UserData;
        public readonly float SpeedScale;
        public readonly float StalledFor;

        internal Agent(SimulationHandle handle, RawAgent raw)
        {
            this.handle = handle;
            Id = raw.Id;
            Behaviour = Texts.Read(raw.Behaviour);
            State = Texts.Read(raw.State);
            Team = Texts.Read(raw.Team);
            Region = Texts.Read(raw.Region);
            Link = Texts.Read(raw.Link);
            Position = raw.Position;
            Velocity = raw.Velocity;
            Heading = raw.Heading;
            Pose = raw.Pose;
            Vehicle = raw.Vehicle;
            Target = Value.Read(raw.Target);
            UserData = raw.UserData;
            SpeedScale = raw.SpeedScale;
            StalledFor = raw.StalledFor;
        }

        public bool IsIn(string state)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.AgentIsIn(handle, Id, scratch.Text(state), out var answer).Check();
                return answer;
            }
        }

        public bool HasTag(string tag)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.AgentHasTag(handle, Id, scratch.Text(tag), out var answer).Check();
                return answer;
            }
        }

        public Value Memory(string key)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.AgentMemory(handle, Id, scratch.Text(key), out var answer).Check();
                return Value.Read(answer);
            }
        }

        /// <summary>A record.</summary>
        public Value Memories()
        {
            Native.AgentMemories(handle, Id, out var answer).Check();
            return Value.Read(answer);
        }

        /// <summary>What has become of its target, with what is left of its route.</summary>
        public OrderKind Order(Route into = null)
        {
            Native.AgentOrder(handle, Id, out var answer).Check();
            Route.Read(answer.Route, into);
            return answer.Kind;
        }

        public Hit? Cast(Vec3 to, float padding = 0)
        {
            Native.AgentCast(handle, Id, to, padding, out var answer).Check();
            return answer == null ? (Hit?)null : *answer;
        }

        public bool IsFree(Vec3 point)
        {
            Native.AgentIsFree(handle, Id, point, out var answer).Check();
            return answer;
        }

        public bool FindRoute(Vec3 goal, Route into)
        {
            Native.AgentFindRoute(handle, Id, goal, out var answer).Check();
            return Route.Read(answer, into);
        }
    }
}
