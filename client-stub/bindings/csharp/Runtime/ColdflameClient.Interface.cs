#nullable enable
using System.Collections.Generic;
using Coldflame.Native;

namespace Coldflame
{
    public sealed unsafe partial class ColdflameClient
    {
        private static readonly Dictionary<string, Value> NoInputs = new Dictionary<string, Value>();

        /// <summary>
        /// The windows and panels that the player is shown, as a list of trees whose bindings have been read. A node
        /// is a map of its <c>kind</c>, <c>key</c>, properties and <c>children</c>. A root's key is the tree's name.
        /// </summary>
        public Value ReadWindows() => Copy(Calls.coldflame_windows);

        /// <summary>The labels in view, in the same way. Each has the entity that it is <c>over</c>.</summary>
        public Value ReadLabels() => Copy(Calls.coldflame_labels);

        /// <summary>
        /// Presses a node of a window, each named by its key. Inputs that are left out have the value that they were
        /// shown with. A node that is no longer shown is refused <c>gone</c>.
        /// </summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? Press(string window, string node, IReadOnlyDictionary<string, Value>? inputs = null)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return null;
            inputs ??= NoInputs;
            if (Arguments.IsBroken(inputs.Values)) return Refuse("bad-text");
            using var lent = new Arguments();
            ulong number;
            Code code = Calls.coldflame_press(
                lease.Client, lent.Text(window), lent.Text(node), lent.Map(inputs), (nuint)inputs.Count, &number);
            return Sent(code, &number);
        }

        /// <summary>
        /// Drags an item of a window onto a grid or an item of another, or of the same. Whatever the player holds is
        /// also the item <c>items/ID</c> of the window <c>bag</c>.
        /// </summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? Drag(string window, string item, string ontoWindow, string onto,
            IReadOnlyDictionary<string, Value>? inputs = null)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return null;
            inputs ??= NoInputs;
            if (Arguments.IsBroken(inputs.Values)) return Refuse("bad-text");
            using var lent = new Arguments();
            ulong number;
            Code code = Calls.coldflame_drag(lease.Client, lent.Text(window), lent.Text(item), lent.Text(ontoWindow),
                lent.Text(onto), lent.Map(inputs), (nuint)inputs.Count, &number);
            return Sent(code, &number);
        }

        /// <summary>Closes a window.</summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? CloseWindow(string window)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return null;
            ulong number;
            fixed (byte* name = Utf8.First(window))
            {
                return Sent(Calls.coldflame_close_window(lease.Client, name, &number), &number);
            }
        }
    }
}
