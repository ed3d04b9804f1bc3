#nullable enable

namespace Coldflame
{
    /// <summary>How the connection is doing.</summary>
    public enum Status
    {
        /// <summary>The first join is under way.</summary>
        Connecting = Native.Status.Connecting,
        /// <summary>Frames are arriving.</summary>
        Connected = Native.Status.Connected,
        /// <summary>No frame has come for 0.75 s. The link may yet recover.</summary>
        Silent = Native.Status.Silent,
        /// <summary>The connection is lost, and is being made again.</summary>
        Reconnecting = Native.Status.Reconnecting,
        /// <summary>It is over.</summary>
        Ended = Native.Status.Ended,
    }

    /// <summary>The connection and the world at a moment. Until the first join, all but the status is empty.</summary>
    public readonly struct Info
    {
        private readonly Native.Info raw;

        internal unsafe Info(in Native.Info raw, ColdflameClient client)
        {
            this.raw = raw;
            Utf8 utf8 = client.Utf8;
            Following = client.GetEntity(raw.following);
            (ServerName, Fingerprint) = (utf8.Name(raw.server_name), utf8.Name(raw.fingerprint));
            (WorldPreset, Phase) = (utf8.Name(raw.world), utf8.Name(raw.phase));
            WorldName = utf8.Name(raw.world_name);
        }

        /// <summary>How the connection is doing.</summary>
        public Status Status => (Status)raw.status;

        /// <summary>What the operator calls the server.</summary>
        public string ServerName { get; }

        /// <summary>The server's key.</summary>
        public string Fingerprint { get; }

        /// <summary>The preset that the world was made from.</summary>
        public string WorldPreset { get; }

        /// <summary>The world's name among linked worlds. One that is not linked goes by its preset.</summary>
        public string WorldName { get; }

        /// <summary>The length of a day and its night, or 0 in a world that has none.</summary>
        public double DaySeconds => raw.day_seconds;

        /// <summary><c>day</c>, <c>dusk</c> or <c>night</c>; empty in a world that has no day.</summary>
        public string Phase { get; }

        /// <summary>Whether the world's time stands still.</summary>
        public bool IsPaused => raw.paused != 0;

        /// <summary>Whether the player has no body. Do not draw it then, but keep the camera on it.</summary>
        public bool IsSpectator => raw.spectator != 0;

        /// <summary>Whom a spectator goes along with, if anyone.</summary>
        public Entity Following { get; }

        /// <summary>How far the player reaches to use or recruit, in units from centre to centre.</summary>
        public double UseReach => raw.use_reach;

        /// <summary>The same for a blow.</summary>
        public double AttackReach => raw.attack_reach;

        /// <summary>The server's tick, estimated. There are 30 in a second.</summary>
        public double Tick => raw.tick;

        /// <summary>The quickest recent round trip.</summary>
        public double RoundTripSeconds => raw.round_trip_seconds;

        /// <summary>Frames applied.</summary>
        public ulong Frames => raw.frames;

        /// <summary>Times that the view was checked against the server's, and was right.</summary>
        public ulong Checksums => raw.checksums;

        /// <summary>Times that it was wrong, and was replaced.</summary>
        public ulong Divergences => raw.divergences;

        /// <summary>Times that the client has joined again.</summary>
        public ulong Reconnects => raw.reconnects;

        /// <summary>UDP bytes received.</summary>
        public ulong BytesReceived => raw.bytes_received;

        /// <summary>UDP bytes sent.</summary>
        public ulong BytesSent => raw.bytes_sent;
    }
}
