#nullable enable
using System;
using System.Text;
using Coldflame.Native;

namespace Coldflame
{
    /// <summary>Text to and from C, without garbage for the names that a game uses in every frame.</summary>
    internal sealed unsafe class Utf8
    {
        private const int NameBytesMax = 256;
        private static readonly Encoding Strict = new UTF8Encoding(false, throwOnInvalidBytes: true);

        // Two for each hash, the newer first, so that names which collide do not keep pushing each other out.
        private readonly string?[] recent = new string?[2048];
        private byte[] first = new byte[NameBytesMax], second = new byte[NameBytesMax];

        /// <summary>Encodes into a buffer that the next call reuses.</summary>
        internal byte[]? First(string? text) => Write(text, ref first);

        /// <summary>The same, for a call's second text.</summary>
        internal byte[]? Second(string? text) => Write(text, ref second);

        internal static byte[]? Copy(string? text)
        {
            byte[] buffer = Array.Empty<byte>();
            return Write(text, ref buffer);
        }

        /// <summary>Whether it has a zero in it, or half a surrogate pair, and so cannot be passed on.</summary>
        internal static bool IsBroken(string? text)
        {
            for (int index = 0; index < text?.Length; index++)
            {
                if (char.IsSurrogatePair(text, index)) index++;
                else if (text[index] == '\0' || char.IsSurrogate(text[index])) return true;
            }
            return false;
        }

        private static byte[]? Write(string? text, ref byte[] buffer)
        {
            if (text == null) return null;
            if (IsBroken(text)) throw new ColdflameException(Code.BadText);
            int room = Strict.GetMaxByteCount(text.Length) + 1;
            if (buffer.Length < room) buffer = new byte[room];
            buffer[Strict.GetBytes(text, 0, text.Length, buffer, 0)] = 0;
            return buffer;
        }

        internal static string Read(byte* text) => Strict.GetString(text, Length(text));

        private static int Length(byte* text)
        {
            int length = 0;
            while (text[length] != 0) length++;
            return length;
        }

        /// <summary>Gives the same string as before for text that is short.</summary>
        internal string Name(byte* text)
        {
            int byteCount = text == null ? 0 : Length(text);
            if (byteCount == 0) return "";
            if (byteCount > NameBytesMax) return Read(text);
            char* letters = stackalloc char[NameBytesMax];
            int length = Strict.GetChars(text, byteCount, letters, NameBytesMax);
            uint hash = 0;
            for (int index = 0; index < length; index++) hash = unchecked(hash * 31 + letters[index]);
            int slot = (int)(hash % (recent.Length / 2)) * 2;
            if (IsSame(recent[slot], letters, length)) return recent[slot]!;
            if (IsSame(recent[slot + 1], letters, length)) return recent[slot + 1]!;
            recent[slot + 1] = recent[slot];
            return recent[slot] = new string(letters, 0, length);
        }

        private static bool IsSame(string? known, char* letters, int length)
        {
            if (known?.Length != length) return false;
            for (int index = 0; index < length; index++)
            {
                if (known[index] != letters[index]) return false;
            }
            return true;
        }
    }
}
