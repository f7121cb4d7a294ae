#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Collections.Generic;

namespace Moonsteer
{
    /// <summary>
    /// A world of agents. Each method does what the Rust one of its name does, or throws a
    /// <see cref="MoonsteerException"/>. A list called <c>into</c> is cleared and filled.
    /// </summary>
    public sealed unsafe partial class Simulation : IDisposable
    {
        readonly SimulationHandle handle;
        readonly ValueStore eventValues = new ValueStore();

        internal Simulation(SimulationHandle handle, Callbacks callbacks)
        {
            this.handle = handle;
            handle.Callbacks = callbacks;
        }

        /// <summary>Starts from the built-in pack, an unbounded plane and 60 steps a second.</summary>
        public static Builder Builder() => new Builder();

        public void Dispose() => handle.Dispose();

        /// <summary>Takes one fixed step.</summary>
        public void Step() => Native.Step(handle).Check();

        /// <summary>Takes as many fixed steps as a frame covers, and returns how many.</summary>
        public int Advance(double frameSeconds)
        {
            Native.Advance(handle, frameSeconds, out var answer).Check();
            return (int)answer;
        }

        public double Dt()
        {
            Native.Dt(handle, out var answer).Check();
            return answer;
        }

        public ulong Steps()
        {
            Native.Steps(handle, out var answer).Check();
            return answer;
        }

        public double Time()
        {
            Native.Time(handle, out var answer).Check();
            return answer;
        }

        /// <summary>What has happened since this was last called. The last call's lists and records are no longer valid.</summary>
        public void DrainEvents(List<Event> into)
        {
            Native.DrainEvents(handle, out var answer).Check();
            into.Clear();
            eventValues.Clear();
            for (var i = 0; i < answer.Count; i++) into.Add(new Event(answer.Items[i], eventValues));
        }

        public void Telemetry(Telemetry into)
        {
            Native.Telemetry(handle, out var answer).Check();
            into.Read(answer);
        }

        /// <summary>Chooses the one agent whose steps are explained.</summary>
        public void Explain(AgentId? id) => Native.Explain(handle, id ?? new AgentId(ulong.MaxValue)).Check();

        public AgentId? ExplainedAgent()
        {
            Native.ExplainedAgent(handle, out var answer).Check();
            return answer.Optional();
        }

        /// <summary>Whether there is one of the last step.</summary>
        public bool Explanation(Explanation into)
        {
            Native.Explanation(handle, out var answer).Check();
            if (answer != null) into.Read(*answer);
            return answer != null;
        }

        public string InspectorAddress()
        {
            Native.InspectorAddress(handle, out var answer).Check();
            return Texts.Read(answer);
        }

        public void Behaviours(List<string> into)
        {
            Native.Behaviours(handle, out var answer).Check();
            into.Clear();
            for (var i = 0; i < answer.Count; i++) into.Add(Texts.Read(answer.Items[i]));
        }

        public void Reload() => Native.Reload(handle).Check();

        public void SetPack(string name, IReadOnlyDictionary<string, byte[]> files)
        {
            using (var scratch = Scratch.Begin()) Native.SetPack(handle, scratch.Text(name), scratch.Files(files)).Check();
        }

        /// <summary>Lays one value, written in RON, over every pack.</summary>
        public void Set(string path, string value)
        {
            using (var scratch = Scratch.Begin()) Native.Set(handle, scratch.Text(path), scratch.Text(value)).Check();
        }

        public ulong PackHash()
        {
            Native.PackHash(handle, out var answer).Check();
            return answer;
        }
    }
}
