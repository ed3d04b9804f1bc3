#nullable enable

namespace Coldflame
{
    /// <summary>Where to connect, and as whom.</summary>
    public sealed class ConnectOptions
    {
        /// <summary>Joins as <paramref name="name"/> at <c>HOST</c>, <c>HOST:PORT</c> or <c>[IPV6]:PORT</c>.</summary>
        public ConnectOptions(string address, string name) => (Address, Name) = (address, name);

        /// <summary>The server.</summary>
        public string Address { get; }

        /// <summary>The player's name. A ticket brings its own.</summary>
        public string Name { get; }

        /// <summary>The prefab to play as, which counts on a first visit only.</summary>
        public string? Character { get; set; }

        /// <summary>The server's password.</summary>
        public string? Password { get; set; }

        /// <summary>A ticket from the game's login.</summary>
        public string? Ticket { get; set; }

        /// <summary>The key that the server must have, in hex. Without it, the one that it had on first use.</summary>
        public string? Fingerprint { get; set; }

        /// <summary>The folder for keys and known servers. Without it, one in the user's data folder.</summary>
        public string? IdentityDirectory { get; set; }

        /// <summary>The folder that keeps fetched assets. Without it, one in the above or in the user's cache.</summary>
        public string? AssetDirectory { get; set; }

        /// <summary>The player's secret, 32 random bytes, for a game that stores it its own way.</summary>
        public byte[]? Key { get; set; }
    }
}
