#nullable enable
using System;
using System.Linq;
using Coldflame.Native;

namespace Coldflame
{
    /// <summary>
    /// A player on a server. The world changes, and events are raised, only within <see cref="Poll"/>. Use a client
    /// from one thread at a time.
    /// </summary>
    public sealed unsafe partial class ColdflameClient : IDisposable
    {
        private readonly EntityList entities = new EntityList(), held = new EntityList();
        private bool isDisposed;

        private delegate Code Reader(Client* client, Native.Value* value);

        /// <summary>Begins to join, without waiting. <see cref="Joined"/> or <see cref="Ended"/> follows.</summary>
        public ColdflameClient(ConnectOptions options)
        {
            if (options.Key is { Length: not 32 }) throw new ArgumentException("A key has 32 bytes.", nameof(options));
            if (new[] { options.Address, options.Name, options.Password, options.Ticket }.Any(Utf8.IsBroken))
            {
                Handle = new ClientHandle(null);
                ownEvents.Enqueue(() => Ended?.Invoke("bad-options", "a text has a zero or half a character"));
                return;
            }
            fixed (byte* address = Utf8.Copy(options.Address), name = Utf8.Copy(options.Name),
                character = Utf8.Copy(options.Character), password = Utf8.Copy(options.Password),
                ticket = Utf8.Copy(options.Ticket), fingerprint = Utf8.Copy(options.Fingerprint),
                folder = Utf8.Copy(options.IdentityDirectory), key = options.Key,
                assets = Utf8.Copy(options.AssetDirectory))
            {
                var raw = new Options
                {
                    size = (nuint)sizeof(Options), address = address, name = name, character = character,
                    password = password, ticket = ticket, fingerprint = fingerprint, identity_dir = folder, key = key,
                    asset_dir = assets,
                };
                Client* client;
                ColdflameException.Check(Calls.coldflame_connect(&raw, &client));
                Handle = new ClientHandle(client);
            }
        }

        internal ClientHandle Handle { get; }

        internal Utf8 Utf8 { get; } = new Utf8();

        /// <summary>Counts the worlds that the player has been in, as an id means nothing in the next one.</summary>
        internal int Visit { get; private set; }

        /// <summary>The status, the statistics, and what there is to know of the server and the world.</summary>
        public Info Info
        {
            get
            {
                using var lease = Handle.Borrow();
                return new Info(RawInfo(lease), this);
            }
        }

        /// <summary>The player's own entity, which exists from the first join on.</summary>
        public Entity Player
        {
            get
            {
                using var lease = Handle.Borrow();
                return GetEntity(RawInfo(lease).player);
            }
        }

        /// <summary>What is in view, by rising id.</summary>
        public EntityList Entities => Current(entities);

        /// <summary>What the player holds, in the order that it was taken.</summary>
        public EntityList Held => Current(held);

        /// <summary>The entity with this id in the world that the player is in now. It may not exist.</summary>
        public Entity GetEntity(ulong id) => new Entity(this, id, Visit);

        /// <summary>As <see cref="Entity.Read"/>, for the components of the world itself.</summary>
        public Value ReadWorld(string? component = null, string? field = null) => Read(0, component, field);

        /// <summary>
        /// What mods add, as a map of <c>components</c>, <c>actions</c> and <c>looks</c>, and of any <c>bodies</c>,
        /// <c>sounds</c>, <c>effects</c> and <c>interface</c>. Lengths are in units, and times in seconds.
        /// </summary>
        public Value ReadSchema() => Copy(Calls.coldflame_schema);

        /// <summary>
        /// Leaves the server and ends the client's threads, which takes up to a second. No event follows, and it
        /// then reads as one that has ended and sees nothing. In a handler, the view lasts until that event is over.
        /// </summary>
        public void Dispose()
        {
            isDisposed = true;
            Handle.Dispose();
        }

        internal Value Read(ulong id, string? component, string? field)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return default;
            fixed (byte* outer = Utf8.First(component), inner = Utf8.Second(field))
            {
                Native.Value value;
                Code code = Calls.coldflame_read(lease.Client, id, outer, inner, &value);
                return ColdflameException.IsFound(code) ? Value.Copy(value, this) : default;
            }
        }

        private Value Copy(Reader read)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return default;
            Native.Value value;
            return ColdflameException.IsFound(read(lease.Client, &value)) ? Value.Copy(value, this) : default;
        }

        private static Native.Info RawInfo(ClientHandle.Lease lease)
        {
            var info = new Native.Info { size = (nuint)sizeof(Native.Info), status = Native.Status.Ended };
            if (lease.IsOpen) ColdflameException.Check(Calls.coldflame_info(lease.Client, &info));
            return info;
        }

        private EntityList Current(EntityList list)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return new EntityList();
            if (list.IsCurrent) return list;
            ulong* ids;
            nuint count;
            ColdflameException.Check(list == held
                ? Calls.coldflame_held(lease.Client, &ids, &count)
                : Calls.coldflame_entities(lease.Client, &ids, &count));
            list.Fill(this, ids, count);
            return list;
        }
    }
}
