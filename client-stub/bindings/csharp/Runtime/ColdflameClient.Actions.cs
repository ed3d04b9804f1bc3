#nullable enable
using Coldflame.Native;

namespace Coldflame
{
    public sealed unsafe partial class ColdflameClient
    {
        private const int RefusalsMax = 512;

        // Actions that are refused here have numbers that the library's will never reach.
        private ulong lastRefused = 1UL << 62;

        /// <summary>
        /// Walks in a direction until told otherwise; 0, 0 stops. Call it as often as you like: only changes are sent,
        /// and the walk goes on after a death or a reconnection. While the game does not poll, the player halts.
        /// </summary>
        public void Walk(double x, double z)
        {
            using var lease = Handle.Borrow();
            if (lease.IsOpen) ColdflameException.Check(Calls.coldflame_walk(lease.Client, x, z));
        }

        /// <summary>Turns a torch the other way.</summary>
        /// <returns>The number that <see cref="Answered"/> will have, or null if nothing can be sent now.</returns>
        public ulong? Use(Entity torch) => Act("use", torch);

        /// <summary>Asks for an entity's status.</summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? Inspect(Entity entity) => Act("inspect", entity);

        /// <summary>Strikes one blow.</summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? Attack(Entity creature) => Act("attack", creature);

        /// <summary>Makes a creature the player's follower.</summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? Recruit(Entity creature) => Act("recruit", creature);

        /// <summary>Starts or stops coaching.</summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? Whistle() => Act("whistle", default);

        /// <summary>Says up to 200 characters to all players. Other text is refused.</summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? Say(string text)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return null;
            if (Utf8.IsBroken(text)) return Refuse("bad-text");
            ulong number;
            fixed (byte* line = Utf8.Copy(text)) return Sent(Calls.coldflame_say(lease.Client, line, &number), &number);
        }

        /// <summary>Does an action that a mod adds. Its cooldown, dash and launch are predicted.</summary>
        /// <inheritdoc cref="Use" path="/returns"/>
        public ulong? Do(string action, Entity target = default, params Value[] arguments)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return null;
            if (Arguments.IsBroken(arguments)) return Refuse("bad-text");
            using var lent = new Arguments();
            ulong number;
            Code code = Calls.coldflame_do(
                lease.Client, lent.Text(action), target.IdHere, lent.List(arguments), (nuint)arguments.Length, &number);
            return Sent(code, &number);
        }

        /// <summary>The seconds until an action is worth doing again. Uses that have no answer yet count.</summary>
        public double GetCooldown(string action)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return 0;
            double seconds;
            fixed (byte* name = Utf8.First(action))
            {
                ColdflameException.Check(Calls.coldflame_cooldown(lease.Client, name, &seconds));
            }
            return seconds;
        }

        /// <summary>
        /// Whether the action at this index of the schema's is there for the player: true if so, false if it is hidden,
        /// and text that says why if it is greyed out.
        /// </summary>
        public Value ReadOffer(int index, Entity target = default) =>
            Copy((client, offer) => Calls.coldflame_offer(client, (nuint)index, target.IdHere, offer));

        private ulong? Act(string action, Entity target)
        {
            using var lease = Handle.Borrow();
            if (!lease.IsOpen) return null;
            ulong number;
            fixed (byte* name = Utf8.First(action))
            {
                return Sent(Calls.coldflame_act(lease.Client, name, target.IdHere, &number), &number);
            }
        }

        private ulong? Refuse(string refusal)
        {
            if (ownEvents.Count >= RefusalsMax) return null;
            ulong number = ++lastRefused;
            ownEvents.Enqueue(() => Answered?.Invoke(number, refusal, ""));
            return number;
        }

        // A connection can go at any moment and a player can type anything, so neither is a mistake of the caller's.
        private ulong? Sent(Code code, ulong* number)
        {
            if (code == Code.NotConnected || code == Code.Backlog) return null;
            if (code == Code.TooLong) return Refuse("too-long");
            if (code == Code.NotFound) return Refuse("gone");
            ColdflameException.Check(code);
            return *number;
        }
    }
}
