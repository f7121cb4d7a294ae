#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Collections.Generic;

namespace Moonsteer
{
    /// <summary>Holds the items of lists and records. One that is cleared and used again allocates nothing.</summary>
    internal sealed class ValueStore
    {
        public readonly List<KeyValuePair<string, Value>> Items = new List<KeyValuePair<string, Value>>();
        public int Edition;

        public void Clear()
        {
            Items.Clear();
            Edition++;
        }
    }

    /// <summary>A Lua value. The default is nil, and each property is null unless the value is of its kind.</summary>
    public unsafe struct Value
    {
        double number;
        AgentId agent;
        Vec3 vector;
        string text;
        ValueStore store;
        int start, edition;

        public ValueKind Kind { get; private set; }

        /// <summary>The items in a list, or the fields in a record.</summary>
        public int Count { get; private set; }

        public double? Number => Kind == ValueKind.Number ? number : (double?)null;
        public bool? Bool => Kind == ValueKind.Bool ? number != 0 : (bool?)null;
        public Vec3? Vector => Kind == ValueKind.Vector ? vector : (Vec3?)null;
        public AgentId? Agent => Kind == ValueKind.Agent ? agent : (AgentId?)null;
        public string Text => text;

        public static implicit operator Value(double number) => new Value { Kind = ValueKind.Number, number = number };
        public static implicit operator Value(bool flag) => new Value { Kind = ValueKind.Bool, number = flag ? 1 : 0 };
        public static implicit operator Value(Vec3 vector) => new Value { Kind = ValueKind.Vector, vector = vector };
        public static implicit operator Value(AgentId agent) => new Value { Kind = ValueKind.Agent, agent = agent };
        public static implicit operator Value(string text) =>
            new Value { Kind = text == null ? ValueKind.Nil : ValueKind.Text, text = text };

        public static Value List(params Value[] items)
        {
            var store = new ValueStore();
            foreach (var item in items) store.Items.Add(new KeyValuePair<string, Value>(null, item.Copy()));
            return new Value { Kind = ValueKind.List, store = store, Count = items.Length };
        }

        public static Value Record(IEnumerable<KeyValuePair<string, Value>> fields)
        {
            var store = new ValueStore();
            foreach (var field in fields) store.Items.Add(new KeyValuePair<string, Value>(field.Key, field.Value.Copy()));
            return new Value { Kind = ValueKind.Record, store = store, Count = store.Items.Count };
        }

        public Value this[int index] => Entry(index).Value;

        /// <summary>A record's field, or nil.</summary>
        public Value this[string name]
        {
            get
            {
                for (var i = 0; i < Count; i++)
                {
                    if (NameAt(i) == name) return this[i];
                }
                return default(Value);
            }
        }

        public string NameAt(int index) => Entry(index).Key;

        /// <summary>One that can be kept. An event's list or record lasts only until events are next drained.</summary>
        public Value Copy()
        {
            if (store == null) return this;
            var fields = new KeyValuePair<string, Value>[Count];
            for (var i = 0; i < Count; i++) fields[i] = Entry(i);
            var copy = Record(fields);
            copy.Kind = Kind;
            return copy;
        }

        KeyValuePair<string, Value> Entry(int index)
        {
            if (index < 0 || index >= Count) throw new ArgumentOutOfRangeException(nameof(index));
            if (edition != store.Edition) throw new InvalidOperationException("An event's value must be copied to be kept.");
            return store.Items[start + index];
        }

        internal static Value Read(RawValue raw, ValueStore store = null)
        {
            switch (raw.Kind)
            {
                case ValueKind.Number: return raw.Number;
                case ValueKind.Bool: return raw.Boolean;
                case ValueKind.Text: return Texts.Read(raw.Text);
                case ValueKind.Vector: return raw.Vector;
                case ValueKind.Agent: return raw.Agent;
                case ValueKind.List:
                case ValueKind.Record: return ReadItems(raw.Kind, raw.Items, store ?? new ValueStore());
                default: return default(Value);
            }
        }

        internal static Value ReadItems(ValueKind kind, RawListValue raw, ValueStore store)
        {
            var start = store.Items.Count;
            // Its items stand together, ahead of any of theirs.
            for (var i = 0; i < raw.Count; i++) store.Items.Add(default(KeyValuePair<string, Value>));
            for (var i = 0; i < raw.Count; i++)
            {
                var item = Read(raw.Items[i], store);
                store.Items[start + i] = new KeyValuePair<string, Value>(Texts.Read(raw.Items[i].Name), item);
            }
            return new Value { Kind = kind, store = store, start = start, edition = store.Edition, Count = raw.Count };
        }

        internal RawValue* Write(Scratch scratch)
        {
            var raw = (RawValue*)scratch.Allocate(1, sizeof(RawValue));
            *raw = ToRaw(scratch, null);
            return raw;
        }

        internal RawValue ToRaw(Scratch scratch, string name)
        {
            var items = Count == 0 ? null : (RawValue*)scratch.Allocate(Count, sizeof(RawValue));
            for (var i = 0; i < Count; i++) items[i] = this[i].ToRaw(scratch, NameAt(i));
            return new RawValue
            {
                Kind = Kind, Number = number, Boolean = number != 0, Agent = agent, Vector = vector,
                Text = scratch.Text(text), Name = scratch.Text(name), Items = new RawListValue { Items = items, Count = Count },
            };
        }
    }
}
