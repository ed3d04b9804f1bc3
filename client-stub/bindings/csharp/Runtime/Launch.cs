#nullable enable

namespace Coldflame
{
    /// <summary>A projectile of the player's that is only predicted so far.</summary>
    public readonly struct Launch
    {
        private readonly Native.Launch raw;

        internal unsafe Launch(in Native.Launch raw, Utf8 utf8) => (this.raw, Prefab) = (raw, utf8.Name(raw.prefab));

        /// <summary>The number of the action that launched it.</summary>
        public ulong Action => raw.action;

        /// <summary>What to draw it as.</summary>
        public string Prefab { get; }

        /// <summary>Where to draw it now.</summary>
        public Point Position => new Point(raw.x, raw.z);

        /// <summary>The way that it flies, of length 1.</summary>
        public Point Facing => new Point(raw.facing_x, raw.facing_z);
    }
}
