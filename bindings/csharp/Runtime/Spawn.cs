#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
namespace Moonsteer
{
    /// <summary>All that a new agent starts with. Only its behaviour is needed.</summary>
    public unsafe struct Spawn
    {
        public string Behaviour;
        public Vec3 Position;
        public Vec3 Velocity;
        public Vec3? Heading;
        public Vec3? Facing;
        public float? SpeedScale;
        public string State;
        /// <summary>A vector or an agent.</summary>
        public Value Target;
        public string Path;
        public string Team;
        /// <summary>A record of booleans.</summary>
        public Value Tags;
        /// <summary>A record, with keys such as <c>vehicle.radius</c>.</summary>
        public Value OwnValues;
        /// <summary>A record.</summary>
        public Value Memory;
        public ulong UserData;

        internal RawSpawn ToRaw(Scratch scratch) => new RawSpawn
        {
            Behaviour = scratch.Text(Behaviour),
            Position = Position,
            Velocity = Velocity,
            Heading = scratch.Optional(Heading),
            Facing = scratch.Optional(Facing),
            SpeedScale = scratch.Optional(SpeedScale),
            State = scratch.Text(State),
            Target = Target.ToRaw(scratch, null),
            Path = scratch.Text(Path),
            Team = scratch.Text(Team),
            Tags = Tags.ToRaw(scratch, null),
            OwnValues = OwnValues.ToRaw(scratch, null),
            Memory = Memory.ToRaw(scratch, null),
            UserData = UserData,
        };
    }
}
