#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System.Collections.Generic;

namespace Moonsteer
{
    /// <summary>Running totals. Keep one, and have it filled again.</summary>
    public sealed unsafe class Telemetry
    {
        public ulong Steps, AgentSteps, Queries, Neighbours, Corrections, Stalls, Routes, ScriptErrors, Restores;
        public AgentId RestoredNextId;

        /// <summary>Seconds, by name.</summary>
        public readonly Dictionary<string, double> Passes = new Dictionary<string, double>();
        public readonly Dictionary<string, double> Recipes = new Dictionary<string, double>();

        internal void Read(RawTelemetry raw)
        {
            Steps = raw.Steps;
            AgentSteps = raw.AgentSteps;
            Queries = raw.Queries;
            Neighbours = raw.Neighbours;
            Corrections = raw.Corrections;
            Stalls = raw.Stalls;
            Routes = raw.Routes;
            ScriptErrors = raw.ScriptErrors;
            Restores = raw.Restores;
            RestoredNextId = raw.RestoredNextId;
            Read(raw.Passes, Passes);
            Read(raw.Recipes, Recipes);
        }

        static void Read(RawListTiming raw, Dictionary<string, double> into)
        {
            into.Clear();
            for (var i = 0; i < raw.Count; i++) into[Texts.Read(raw.Items[i].Name)] = raw.Items[i].Seconds;
        }
    }
}
