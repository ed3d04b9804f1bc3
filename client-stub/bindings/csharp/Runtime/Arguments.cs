#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Coldflame
{
    /// <summary>Values in C's form, pinned for the length of a call.</summary>
    internal sealed unsafe class Arguments : IDisposable
    {
        private readonly List<GCHandle> pins = new List<GCHandle>();

        internal static bool IsBroken(IEnumerable<Value> values) => values.Any(value => Utf8.IsBroken(value.Text));

        internal Native.Value* List(IEnumerable<Value> values) =>
            (Native.Value*)Pin(values.Select(value => Lend(value, null)).ToArray());

        internal Native.Value* Map(IEnumerable<KeyValuePair<string, Value>> entries) =>
            (Native.Value*)Pin(entries.Select(entry => Lend(entry.Value, entry.Key)).ToArray());

        internal byte* Text(string? text) => (byte*)Pin(Utf8.Copy(text));

        public void Dispose()
        {
            foreach (GCHandle pin in pins) pin.Free();
        }

        private Native.Value Lend(Value value, string? key)
        {
            Native.Value lent = value.ToNative();
            lent.key = Text(key);
            lent.text = Text(value.Text);
            lent.count = (nuint)value.Items.Count;
            if (lent.count > 0) lent.items = List(value.Items);
            return lent;
        }

        private IntPtr Pin(Array? array)
        {
            if (array == null) return IntPtr.Zero;
            pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
            return pins[pins.Count - 1].AddrOfPinnedObject();
        }
    }
}
