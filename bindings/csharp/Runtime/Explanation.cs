#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System.Collections.Generic;

namespace Moonsteer
{
    /// <summary>One recipe or stack of the state that an agent steers by.</summary>
    public struct EntryReport
    {
        public string Label, Outcome;
        public int Depth;
        public float Weight, Urgency, Share;
        public Vec3? Desired;
        public Vec3 Acceleration;
    }

    public struct ScoreReport
    {
        public string State;
        public double? Score;
        public double Bonus;
    }

    /// <summary>Why one agent moved as it did. Keep one, and have it filled again.</summary>
    public sealed unsafe class Explanation
    {
        public readonly List<ScoreReport> Scores = new List<ScoreReport>();
        public readonly List<EntryReport> Entries = new List<EntryReport>();
        public readonly List<Drawing> Drawings = new List<Drawing>();
        public Vec3 Acceleration;

        internal void Read(RawExplanation raw)
        {
            Scores.Clear();
            Entries.Clear();
            Drawings.Clear();
            Acceleration = raw.Acceleration;
            for (var i = 0; i < raw.Drawings.Count; i++) Drawings.Add(raw.Drawings.Items[i]);
            for (var i = 0; i < raw.Scores.Count; i++)
            {
                var it = raw.Scores.Items[i];
                var score = it.Score == null ? (double?)null : *it.Score;
                Scores.Add(new ScoreReport { State = Texts.Read(it.State), Score = score, Bonus = it.Bonus });
            }
            for (var i = 0; i < raw.Entries.Count; i++)
            {
                var it = raw.Entries.Items[i];
                Entries.Add(new EntryReport
                {
                    Label = Texts.Read(it.Label), Outcome = Texts.Read(it.Outcome), Depth = it.Depth,
                    Weight = it.Weight, Urgency = it.Urgency, Share = it.Share, Acceleration = it.Acceleration,
                    Desired = it.Desired == null ? (Vec3?)null : *it.Desired,
                });
            }
        }
    }
}
