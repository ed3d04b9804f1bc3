#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Coldflame.Native;

namespace Coldflame
{
    public sealed unsafe partial class ColdflameClient
    {
        private readonly List<Launch> launches = new List<Launch>();

        /// <summary>The zone that the player is in.</summary>
        public Zone Zone
        {
            get
            {
                using var lease = Handle.Borrow();
                var zone = new Native.Zone { size = (nuint)sizeof(Native.Zone), light = -1 };
                if (lease.IsOpen) ColdflameException.IsFound(Calls.coldflame_zone(lease.Client, &zone));
                return new Zone(zone, Utf8);
            }
        }

        /// <summary>
        /// What the player has launched and the server has not answered for, to be drawn at once. On the answer, an
        /// entity carries on from the same place. The next read of this refills the same list.
        /// </summary>
        public IReadOnlyList<Launch> Launches
        {
            get
            {
                using var lease = Handle.Borrow();
                launches.Clear();
                var next = new Native.Launch { size = (nuint)sizeof(Native.Launch) };
                while (lease.IsOpen
                    && ColdflameException.IsFound(Calls.coldflame_launch(lease.Client, (nuint)launches.Count, &next)))
                {
                    launches.Add(new Launch(next, Utf8));
                }
                return launches;
            }
        }

        /// <summary>The chunks of the zone's map that the client has, which are those around the player.</summary>
        public Chunk[] ReadChunks()
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return Array.Empty<Chunk>();
            Native.Chunk* lent;
            nuint count;
            ColdflameException.Check(Calls.coldflame_chunks(lease.Client, &lent, &count));
            var chunks = new Chunk[count];
            for (int index = 0; index < chunks.Length; index++) chunks[index] = new Chunk(lent[index]);
            return chunks;
        }

        /// <summary>A global id as Tiled counts them, with its top four bits for flips; 0 for none.</summary>
        public uint GetTile(int layer, Square square)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return 0;
            uint tile;
            ColdflameException.Check(Calls.coldflame_tile(lease.Client, (uint)layer, square.Column, square.Row, &tile));
            return tile;
        }

        /// <summary>Where a map has no chunk it is a wall, and with no map it is open.</summary>
        public Footing GetFooting(Square square)
        {
            using var lease = Handle.Borrow();
            var footing = new Native.Footing { size = (nuint)sizeof(Native.Footing), speed = 1 };
            if (lease.IsOpen)
            {
                ColdflameException.Check(Calls.coldflame_footing(lease.Client, square.Column, square.Row, &footing));
            }
            return new Footing(footing);
        }

        /// <summary>
        /// A copy of a picture's, a sound's or a sheet's bytes, or null if they are not here. The first call after the
        /// join sends for them, and <see cref="AssetFetched"/> follows. Each is fetched once, and then kept on disk.
        /// </summary>
        public byte[]? GetAsset(string id)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return null;
            byte* lent;
            nuint count;
            fixed (byte* digits = Utf8.First(id))
            {
                Code code = Calls.coldflame_asset(lease.Client, digits, &lent, &count);
                if (code == Code.Pending || code == Code.NotConnected || !ColdflameException.IsFound(code)) return null;
            }
            var bytes = new byte[count];
            Marshal.Copy((IntPtr)lent, bytes, 0, bytes.Length);
            return bytes;
        }

        /// <summary>The <c>music</c>, <c>camera</c> and <c>controls</c> that are set for the player now.</summary>
        public Value ReadStaging() => Copy(Calls.coldflame_staging);

        internal Value ReadLook(ulong id) => Copy((client, look) => Calls.coldflame_look(client, id, look));
    }
}
