#nullable enable
using System;
using System.Collections.Generic;

namespace Coldflame
{
    /// <summary>The type of a <see cref="Value"/>.</summary>
    public enum ValueKind
    {
        /// <summary>What is missing, no entity, or an argument that is left out.</summary>
        Nothing = Native.ValueKind.Nothing,
        /// <summary>True or false.</summary>
        Boolean = Native.ValueKind.Boolean,
        /// <summary>A number.</summary>
        Number = Native.ValueKind.Number,
        /// <summary>Text.</summary>
        Text = Native.ValueKind.Text,
        /// <summary>An entity, which may be out of view or gone.</summary>
        Entity = Native.ValueKind.Entity,
        /// <summary>Values in order.</summary>
        List = Native.ValueKind.List,
        /// <summary>Values by key.</summary>
        Map = Native.ValueKind.Map,
    }

    /// <summary>A copy of a component or a field, or an argument. Read as another type, it is 0 or empty.</summary>
    public readonly struct Value
    {
        private readonly double number;
        private readonly object? content;

        private Value(ValueKind kind, double number = 0, object? content = null, Entity entity = default,
            string? key = null) =>
            (Kind, this.number, this.content, Entity, RawKey) = (kind, number, content, entity, key);

        /// <summary>Its type.</summary>
        public ValueKind Kind { get; }

        /// <summary>Whether it is true.</summary>
        public bool Boolean => Kind == ValueKind.Boolean && number != 0;

        /// <summary>The number that it is.</summary>
        public double Number => Kind == ValueKind.Number ? number : 0;

        /// <summary>The text that it is.</summary>
        public string Text => content as string ?? "";

        /// <summary>The entity that it names.</summary>
        public Entity Entity { get; }

        /// <summary>What is in a list or a map.</summary>
        public IReadOnlyList<Value> Items => content as Value[] ?? Array.Empty<Value>();

        /// <summary>Its name in the map that it is in.</summary>
        public string Key => RawKey ?? "";

        private string? RawKey { get; }

        /// <summary>A map's item, or nothing.</summary>
        public Value this[string key]
        {
            get
            {
                foreach (Value item in content as Value[] ?? Array.Empty<Value>())
                {
                    if (item.RawKey == key) return item;
                }
                return default;
            }
        }

        /// <summary>A boolean as an argument.</summary>
        public static implicit operator Value(bool value) => new Value(ValueKind.Boolean, value ? 1 : 0);

        /// <summary>A number as an argument.</summary>
        public static implicit operator Value(double number) => new Value(ValueKind.Number, number);

        /// <summary>Text as an argument.</summary>
        public static implicit operator Value(string? text) =>
            text == null ? default : new Value(ValueKind.Text, content: text);

        /// <summary>An entity as an argument.</summary>
        public static implicit operator Value(Entity entity) =>
            entity.Id == 0 ? default : new Value(ValueKind.Entity, entity: entity);

        /// <summary>A point as an argument, which is a list of its two numbers.</summary>
        public static implicit operator Value(Point point) =>
            new Value(ValueKind.List, content: new Value[] { point.X, point.Z });

        internal static unsafe Value Copy(in Native.Value lent, ColdflameClient client)
        {
            var kind = (ValueKind)lent.kind;
            object? content = kind == ValueKind.Text ? client.Utf8.Name(lent.text) : null;
            if (lent.count > 0)
            {
                var items = new Value[lent.count];
                for (int index = 0; index < items.Length; index++) items[index] = Copy(lent.items[index], client);
                content = items;
            }
            return new Value(kind, lent.number, content, client.GetEntity(lent.entity), client.Utf8.Name(lent.key));
        }

        /// <summary>All but its text and items, which the caller has to keep in place.</summary>
        internal Native.Value ToNative() =>
            new Native.Value { kind = (Native.ValueKind)Kind, number = number, entity = Entity.IdHere };
    }
}
