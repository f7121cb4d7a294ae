#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Collections.Generic;

namespace Moonsteer
{
    public partial struct Desire
    {
        public Desire(Vec3 velocity, float urgency = 1)
        {
            Velocity = velocity;
            Urgency = urgency;
        }
    }

    /// <summary>What a recipe may ask about its agent, during its call and on that thread.</summary>
    public unsafe struct Situation
    {
        [ThreadStatic] internal static IntPtr Current;

        static IntPtr Pointer =>
            Current != IntPtr.Zero ? Current : throw new InvalidOperationException("A situation lasts for one call.");

        public Subject Subject()
        {
            Native.SituationSubject(Pointer, out var answer).Check();
            return answer;
        }

        public Value Param(string name)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.SituationParam(Pointer, scratch.Text(name), out var answer).Check();
                return Value.Read(answer);
            }
        }

        public Value Memory(string key)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.SituationMemory(Pointer, scratch.Text(key), out var answer).Check();
                return Value.Read(answer);
            }
        }

        public Other? Target()
        {
            Native.SituationTarget(Pointer, out var answer).Check();
            return answer == null ? (Other?)null : *answer;
        }

        public void Neighbours(float radius, string tag, List<Other> into)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.SituationNeighbours(Pointer, radius, scratch.Text(tag), out var answer).Check();
                into.Clear();
                for (var i = 0; i < answer.Count; i++) into.Add(answer.Items[i]);
            }
        }
    }
}
