// Which agents there are, and what a game tells them.
#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System.Collections.Generic;

namespace Moonsteer
{
    public sealed unsafe partial class Simulation
    {
        public AgentId Spawn(string behaviour, Vec3 position)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.Spawn(handle, scratch.Text(behaviour), position, out var answer).Check();
                return answer;
            }
        }

        public AgentId SpawnWith(Spawn spawn)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawSpawn = spawn.ToRaw(scratch);
                Native.SpawnWith(handle, &rawSpawn, out var answer).Check();
                return answer;
            }
        }

        public void Despawn(AgentId id) => Native.Despawn(handle, id).Check();

        public Agent Agent(AgentId id)
        {
            Native.Agent(handle, id, out var answer).Check();
            return new Agent(handle, answer);
        }

        public void Agents(List<AgentId> into)
        {
            Native.Agents(handle, out var answer).Check();
            into.Clear();
            for (var i = 0; i < answer.Count; i++) into.Add(answer.Items[i]);
        }

        public void AgentsNamed(string name, List<AgentId> into)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.AgentsNamed(handle, scratch.Text(name), out var answer).Check();
                into.Clear();
                for (var i = 0; i < answer.Count; i++) into.Add(answer.Items[i]);
            }
        }

        public int AgentCount()
        {
            Native.AgentCount(handle, out var answer).Check();
            return (int)answer;
        }

        /// <summary>Where to draw every agent, in spawn order.</summary>
        public void Poses(List<Pose> into)
        {
            Native.Poses(handle, out var answer).Check();
            into.Clear();
            for (var i = 0; i < answer.Count; i++) into.Add(answer.Items[i]);
        }

        /// <summary>As <see cref="Poses"/>, with each agent's velocity, state and user data.</summary>
        public void Summaries(List<Summary> into)
        {
            Native.Summaries(handle, out var answer).Check();
            into.Clear();
            for (var i = 0; i < answer.Count; i++) into.Add(new Summary(answer.Items[i]));
        }

        public void SetTarget(AgentId id, Vec3 point) => Native.SetTarget(handle, id, point).Check();

        public void SetTarget(AgentId id, AgentId other) => Native.SetTargetAgent(handle, id, other).Check();

        public void ClearTarget(AgentId id) => Native.ClearTarget(handle, id).Check();

        public void SetPath(AgentId id, string name)
        {
            using (var scratch = Scratch.Begin()) Native.SetPath(handle, id, scratch.Text(name)).Check();
        }

        public void SetBehaviour(AgentId id, string behaviour)
        {
            using (var scratch = Scratch.Begin()) Native.SetBehaviour(handle, id, scratch.Text(behaviour)).Check();
        }

        public void SetState(AgentId id, string state)
        {
            using (var scratch = Scratch.Begin()) Native.SetState(handle, id, scratch.Text(state)).Check();
        }

        public void SetFacing(AgentId id, Vec3? direction)
        {
            using (var scratch = Scratch.Begin()) Native.SetFacing(handle, id, scratch.Optional(direction)).Check();
        }

        public void SetHeading(AgentId id, Vec3 direction) => Native.SetHeading(handle, id, direction).Check();

        public void SetTag(AgentId id, string tag, bool isOn)
        {
            using (var scratch = Scratch.Begin()) Native.SetTag(handle, id, scratch.Text(tag), isOn).Check();
        }

        public void SetTeam(AgentId id, string team)
        {
            using (var scratch = Scratch.Begin()) Native.SetTeam(handle, id, scratch.Text(team)).Check();
        }

        public void SetOwnValue(AgentId id, string key, Value value)
        {
            using (var scratch = Scratch.Begin()) Native.SetOwnValue(handle, id, scratch.Text(key), value.Write(scratch)).Check();
        }

        public void SetSteerInterval(AgentId id, double? seconds)
        {
            using (var scratch = Scratch.Begin()) Native.SetSteerInterval(handle, id, scratch.Optional(seconds)).Check();
        }

        public void SetUserData(AgentId id, ulong userData) => Native.SetUserData(handle, id, userData).Check();

        public void SetMemory(AgentId id, string key, Value value)
        {
            using (var scratch = Scratch.Begin()) Native.SetMemory(handle, id, scratch.Text(key), value.Write(scratch)).Check();
        }

        public void Send(AgentId id, string name, Value value = default(Value))
        {
            using (var scratch = Scratch.Begin()) Native.Send(handle, id, scratch.Text(name), value.Write(scratch)).Check();
        }

        public void SetMotion(AgentId id, Vec3 position, Vec3 velocity) => Native.SetMotion(handle, id, position, velocity).Check();

        public void Nudge(AgentId id, Vec3 offset) => Native.Nudge(handle, id, offset).Check();

        public void SetSpeedScale(AgentId id, float scale) => Native.SetSpeedScale(handle, id, scale).Check();

        public void Push(AgentId id, Vec3 impulse) => Native.Push(handle, id, impulse).Check();
    }
}
