#nullable enable
using System;

namespace Coldflame
{
    /// <summary>A square of a zone's grid, counted from its top left corner.</summary>
    public readonly struct Square
    {
        /// <summary>It may lie outside the grid.</summary>
        public Square(int column, int row) => (Column, Row) = (column, row);

        /// <summary>Eastwards.</summary>
        public int Column { get; }

        /// <summary>Southwards.</summary>
        public int Row { get; }

        /// <summary>Both.</summary>
        public override string ToString() => FormattableString.Invariant($"({Column}, {Row})");
    }

    /// <summary>A block of squares, which is the unit in which tiles come and go.</summary>
    public readonly struct Chunk
    {
        /// <summary>The squares along each side.</summary>
        public const int Side = 16;

        internal Chunk(in Native.Chunk raw) => (Corner, Layers) = (new Square(raw.column, raw.row), (int)raw.layers);

        /// <summary>Its top left square.</summary>
        public Square Corner { get; }

        /// <summary>How many layers it takes to hold all of its tiles.</summary>
        public int Layers { get; }
    }

    /// <summary>What a square means to bodies and to sight.</summary>
    public readonly struct Footing
    {
        private readonly Native.Footing raw;

        internal Footing(in Native.Footing raw) => this.raw = raw;

        /// <summary>Whether it stops bodies.</summary>
        public bool IsSolid => raw.solid != 0;

        /// <summary>Whether it stops sight.</summary>
        public bool IsOpaque => raw.opaque != 0;

        /// <summary>How fast a walker is on it, as a factor on its own speed.</summary>
        public double Speed => raw.speed;
    }

    /// <summary>The part of the world that the player is in, at a moment. Until the first join it is empty.</summary>
    public readonly struct Zone
    {
        private readonly Native.Zone raw;

        internal unsafe Zone(in Native.Zone raw, Utf8 utf8)
        {
            this.raw = raw;
            (Name, Label, Sheet) = (utf8.Name(raw.name), utf8.Name(raw.label), utf8.Name(raw.sheet));
        }

        /// <summary>What commands and mods call it.</summary>
        public string Name { get; }

        /// <summary>What to call it on the screen; it may be empty.</summary>
        public string Label { get; }

        /// <summary>The id of the asset whose JSON says how to draw its tiles; empty if it has no map.</summary>
        public string Sheet { get; }

        /// <summary>How light it always is, from 0 to 1; null if it follows the day.</summary>
        public double? Light => raw.light < 0 ? (double?)null : raw.light;

        /// <summary>The grid's top left corner.</summary>
        public Point Origin => new Point(raw.x, raw.z);

        /// <summary>The side of a square in units; 0 if it has no map.</summary>
        public double TileSize => raw.tile_size;

        /// <summary>The grid's width, in squares.</summary>
        public int Columns => (int)raw.columns;

        /// <summary>The grid's height, in squares.</summary>
        public int Rows => (int)raw.rows;

        /// <summary>The square that holds a point. With no map it is (0, 0).</summary>
        public Square SquareAt(Point point) => TileSize == 0
            ? default
            : new Square((int)Math.Floor((point.X - raw.x) / TileSize), (int)Math.Floor((point.Z - raw.z) / TileSize));
    }
}
