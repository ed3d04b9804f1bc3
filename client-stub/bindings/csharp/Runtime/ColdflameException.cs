#nullable enable
using System;
using Coldflame.Native;

namespace Coldflame
{
    /// <summary>Why a call failed.</summary>
    public enum ErrorCode
    {
        /// <summary>The entity is no longer in view or held.</summary>
        NotFound = Code.NotFound,
        /// <summary>Text that is needed is null.</summary>
        NullPointer = Code.NullPointer,
        /// <summary>A name in a call has a zero in it, or half a surrogate pair.</summary>
        BadText = Code.BadText,
        /// <summary>A number is not finite, or an argument is a map or a list that is no point.</summary>
        BadArgument = Code.BadArgument,
        /// <summary>The action does not fit in a message. That comes as the refusal <c>too-long</c>.</summary>
        TooLong = Code.TooLong,
        /// <summary>The library has failed. Dispose of the client.</summary>
        Internal = Code.Internal,
    }

    /// <summary>A mistake in a call. What the network or the server does comes as events instead.</summary>
    public sealed class ColdflameException : Exception
    {
        internal unsafe ColdflameException(Code code) : base(Utf8.Read(Calls.coldflame_code_text((int)code))) =>
            Error = (ErrorCode)code;

        /// <summary>Which mistake.</summary>
        public ErrorCode Error { get; }

        internal static void Check(Code code)
        {
            if (code != Code.Ok) throw new ColdflameException(code);
        }

        internal static bool IsFound(Code code)
        {
            if (code != Code.NotFound) Check(code);
            return code == Code.Ok;
        }
    }
}
