#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using Coldflame.Native;

namespace Coldflame
{
    /// <summary>A place or a velocity on the ground, in units. X is east and Z is south.</summary>
    public readonly struct Point
    {
        /// <summary>As an argument of an action, it is a <c>point</c>.</summary>
        public Point(double x, double z) => (X, Z) = (x, z);

        /// <summary>Eastwards.</summary>
        public double X { get; }

        /// <summary>Southwards.</summary>
        public double Z { get; }

        /// <summary>Both, to a tenth.</summary>
        public override string ToString() => FormattableString.Invariant($"({X:F1}, {Z:F1})");
    }

    /// <summary>
    /// Names an entity, and reads it as it is now. Once it no longer <see cref="Exists"/>, it has no tags or
    /// components, and its prefab, places and holder throw a <see cref="ColdflameException"/>. Once the player has
    /// travelled, no entity from before exists, nor equals one of the new world.
    /// </summary>
    public readonly unsafe struct Entity : IEquatable<Entity>
    {
        private readonly ColdflameClient? client;
        private readonly int visit;

        internal Entity(ColdflameClient client, ulong id, int visit) =>
            (this.client, Id, this.visit) = (client, id, id == 0 ? 0 : visit);

        /// <summary>Its id, which no other entity of its world will have. 0 is none.</summary>
        public ulong Id { get; }

        /// <summary>Its id, or one that nothing has if it is of a world that the player has left.</summary>
        internal ulong IdHere => Id == 0 || visit == client!.Visit ? Id : ulong.MaxValue;

        /// <summary>Whether it is in view or held.</summary>
        public bool Exists => TryGet(out _);

        /// <summary>What kind it is.</summary>
        public string Prefab
        {
            get
            {
                using var lease = Borrow();
                return client!.Utf8.Name(Get().prefab);
            }
        }

        /// <summary>Its tags, as a list of text. <see cref="HasTag"/> makes no garbage.</summary>
        public Value Tags
        {
            get
            {
                if (client == null) return default;
                using var lease = Borrow();
                return TryGet(out Native.Entity entity) ? Value.Copy(entity.tags, client) : default;
            }
        }

        /// <summary>Where to draw it now: predicted for the player, and smoothed between frames for all else.</summary>
        public Point Position => Get(entity => new Point(entity.x, entity.z));

        /// <summary>Where the server last had it.</summary>
        public Point ServerPosition => Get(entity => new Point(entity.server_x, entity.server_z));

        /// <summary>How fast it is walking, in units a second.</summary>
        public Point Velocity => Get(entity => new Point(entity.velocity_x, entity.velocity_z));

        /// <summary>The way that it flies, is turned, dashes or walks, of length 1. With none it is (0, 0).</summary>
        public Point Facing => Get(entity => new Point(entity.facing_x, entity.facing_z));

        /// <summary>Who or what holds it; none if it is on the ground.</summary>
        public Entity Holder => new Entity(client!, Get().holder, visit);

        /// <summary>Whether it has the tag.</summary>
        public bool HasTag(string tag)
        {
            if (client == null) return false;
            using var lease = Borrow();
            if (!lease.IsOpen) return false;
            fixed (byte* text = client.Utf8.First(tag))
            {
                return ColdflameException.IsFound(Calls.coldflame_find_tag(lease.Client, IdHere, text));
            }
        }

        /// <summary>
        /// Reads a field, such as <c>current</c> of <c>health</c>. Without a field it gives the component as a map, and
        /// without a component a map of all of them. What is missing is nothing.
        /// </summary>
        public Value Read(string? component = null, string? field = null) =>
            Id == 0 ? default : client!.Read(IdHere, component, field);

        /// <summary>Its look, as a map: its prefab's, with what a mod has changed.</summary>
        public Value ReadLook() => Id == 0 ? default : client!.ReadLook(IdHere);

        private ClientHandle.Lease Borrow() => (client ?? throw new ColdflameException(Code.NotFound)).Handle.Borrow();

        private Native.Entity Get() => TryGet(out var entity) ? entity : throw new ColdflameException(Code.NotFound);

        private Point Get(Func<Native.Entity, Point> part) => part(Get());

        private bool TryGet(out Native.Entity entity)
        {
            entity = new Native.Entity { size = (nuint)sizeof(Native.Entity) };
            if (client == null) return false;
            using var lease = Borrow();
            if (!lease.IsOpen) return false;
            fixed (Native.Entity* filled = &entity)
            {
                return ColdflameException.IsFound(Calls.coldflame_entity(lease.Client, IdHere, filled));
            }
        }

        /// <summary>Whether they are the same entity.</summary>
        public bool Equals(Entity other) => Id == other.Id && (client != other.client || visit == other.visit);

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is Entity entity && Equals(entity);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <summary>Whether they are the same entity.</summary>
        public static bool operator ==(Entity one, Entity other) => one.Equals(other);

        /// <summary>Whether they are different entities.</summary>
        public static bool operator !=(Entity one, Entity other) => !one.Equals(other);

        /// <summary>Its id.</summary>
        public override string ToString() => $"entity {Id}";
    }

    /// <summary>Entities as of the last poll. Going through them with <c>foreach</c> makes no garbage.</summary>
    public sealed class EntityList : IReadOnlyList<Entity>
    {
        private readonly List<Entity> entities = new List<Entity>();

        internal EntityList() { }

        internal bool IsCurrent { get; set; }

        /// <inheritdoc/>
        public int Count => entities.Count;

        /// <inheritdoc/>
        public Entity this[int index] => entities[index];

        /// <summary>For <c>foreach</c>.</summary>
        public List<Entity>.Enumerator GetEnumerator() => entities.GetEnumerator();

        IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal unsafe void Fill(ColdflameClient client, ulong* ids, nuint count)
        {
            entities.Clear();
            for (nuint index = 0; index < count; index++) entities.Add(client.GetEntity(ids[index]));
            IsCurrent = true;
        }
    }
}
