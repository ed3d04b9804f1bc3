#nullable enable
using System;
using System.Runtime.InteropServices;
using Coldflame.Native;

namespace Coldflame
{
    /// <summary>Closes the native client once, and never while a call is using it.</summary>
    internal sealed unsafe class ClientHandle : SafeHandle
    {
        internal ClientHandle(Client* client) : base(IntPtr.Zero, ownsHandle: true) => SetHandle((IntPtr)client);

        public override bool IsInvalid => handle == IntPtr.Zero;

        internal Lease Borrow() => new Lease(this);

        protected override bool ReleaseHandle()
        {
            Calls.coldflame_close((Client*)handle);
            return true;
        }

        /// <summary>Keeps the client, and the text that it has lent, alive. A closed client is null.</summary>
        internal readonly ref struct Lease
        {
            private readonly ClientHandle? owner;

            internal Lease(ClientHandle handle)
            {
                bool isAdded = false;
                if (!handle.IsClosed) handle.DangerousAddRef(ref isAdded);
                owner = isAdded ? handle : null;
            }

            internal Client* Client => owner == null ? null : (Client*)owner.handle;

            internal bool IsOpen => Client != null;

            public void Dispose() => owner?.DangerousRelease();
        }
    }
}
