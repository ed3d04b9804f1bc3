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

        /// <summary>Keeps the client, and the text that it has lent, alive.</summary>
        internal readonly ref struct Lease
        {
            private readonly ClientHandle owner;

            internal Lease(ClientHandle owner)
            {
                bool isAdded = false;
                owner.DangerousAddRef(ref isAdded);
                this.owner = owner;
            }

            internal Client* Client => (Client*)owner.handle;

            public void Dispose() => owner.DangerousRelease();
        }
    }
}
