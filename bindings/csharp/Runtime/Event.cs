#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System.Collections.Generic;

namespace Moonsteer
{
    /// <summary>Something that happened. <c>moonsteer.h</c> says which fields each kind fills.</summary>
    public unsafe struct Event
    {
        public EventKind Kind;
        public AgentId? Agent, Parent;
        public string Name, From, To, Behaviour, Link, Text;
        public Value Value;
        public Vec3 Goal;
        public IReadOnlyList<Diagnostic> Diagnostics;

        internal Event(RawEvent raw, ValueStore store)
        {
            Kind = raw.Kind;
            Agent = raw.Agent.Optional();
            Parent = raw.Parent.Optional();
            Name = Texts.Read(raw.Name);
            From = Texts.Read(raw.From);
            To = Texts.Read(raw.To);
            Behaviour = Texts.Read(raw.Behaviour);
            Link = Texts.Read(raw.Link);
            Text = Texts.Read(raw.Text);
            Value = Value.Read(raw.Value, store);
            Goal = raw.Goal;
            Diagnostics = Diagnostic.ReadAll(raw.Diagnostics);
        }
    }
}
