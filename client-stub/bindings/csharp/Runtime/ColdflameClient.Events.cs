#nullable enable
using System;
using System.Collections.Generic;
using Coldflame.Native;

namespace Coldflame
{
    /// <summary>Takes the reason, such as <c>wrong-password</c>, and the same in words.</summary>
    public delegate void TroubleHandler(string reason, string message);

    /// <summary>Takes the entity, and <c>removed</c>, <c>vanished</c>, <c>died</c> or <c>eroded</c>.</summary>
    public delegate void RemovalHandler(Entity entity, string cause);

    /// <summary>
    /// Takes its number, the refusal or null if it was done, and a mod's reason or a status. With
    /// <c>outcome-unknown</c> the answer was lost with the connection, and the action may have been done.
    /// </summary>
    public delegate void AnswerHandler(ulong action, string? refusal, string text);

    /// <summary>Takes the speaker, who may be out of view, the speaker's name, and the line.</summary>
    public delegate void ChatHandler(Entity speaker, string name, string text);

    /// <summary>Takes who struck, who was struck, and how hard.</summary>
    public delegate void BlowHandler(Entity attacker, Entity target, double damage);

    /// <summary>Takes the top left square of a block, and its side in squares: 1, or that of a chunk.</summary>
    public delegate void TilesHandler(Square corner, int side);

    /// <summary>Takes the asset's id, and null if it has come or else why it cannot.</summary>
    public delegate void AssetHandler(string id, string? problem);

    /// <summary>Takes whose it is, if anyone's, its name among the schema's effects, and where it is.</summary>
    public delegate void EffectHandler(Entity entity, string name, Point place);

    /// <summary>Takes the entity, the words, and their colour: <c>#rgb</c>, <c>#rrggbb</c> or empty.</summary>
    public delegate void FloatHandler(Entity entity, string text, string colour);

    public sealed unsafe partial class ColdflameClient
    {
        // What the server never heard of, for the next poll.
        private readonly Queue<Action> ownEvents = new Queue<Action>();
        // The next join is in another world; and after it, that the entities of the last one are leaving.
        private bool isMoving, isArriving;

        /// <summary>The player is in the world, for the first time or again.</summary>
        public event Action<Entity>? Joined;

        /// <summary>The connection is lost, and is being made again.</summary>
        public event TroubleHandler? Disconnected;

        /// <summary>The last event: the join failed, or the server said not to come back.</summary>
        public event TroubleHandler? Ended;

        /// <summary>The player is moving to this linked world. A join follows, with all entities new.</summary>
        public event Action<string>? Moved;

        /// <summary>An entity came into view.</summary>
        public event Action<Entity>? Entered;

        /// <summary>An entity went out of view.</summary>
        public event Action<Entity>? Left;

        /// <summary>An entity is gone from the world.</summary>
        public event RemovalHandler? Removed;

        /// <summary>Its tags, components or look changed; for the player also what is held, the world or staging.</summary>
        public event Action<Entity>? Changed;

        /// <summary>The server has answered an action.</summary>
        public event AnswerHandler? Answered;

        /// <summary>A player said something.</summary>
        public event ChatHandler? Chatted;

        /// <summary>The operator or a mod said something.</summary>
        public event Action<string>? Announced;

        /// <summary>An entity plays the animation of this name.</summary>
        public event Action<Entity, string>? Animated;

        /// <summary>An entity makes the sound of this name.</summary>
        public event Action<Entity, string>? Sounded;

        /// <summary>An entity says a mod's words, or the built-in line with this key.</summary>
        public event Action<Entity, string>? Spoke;

        /// <summary>A follower cheers its coach.</summary>
        public event Action<Entity>? Cheered;

        /// <summary>A player's coaching reached someone.</summary>
        public event Action<Entity>? Coached;

        /// <summary>An entity struck another. A killing blow comes after the target's removal.</summary>
        public event BlowHandler? Struck;

        /// <summary><see cref="ReadSchema"/> has something new.</summary>
        public event Action? SchemaChanged;

        /// <summary>The player is in a zone: for the first time, anew, or with something changed.</summary>
        public event Action<Zone>? ZoneChanged;

        /// <summary>Some squares changed, came or went.</summary>
        public event TilesHandler? TilesChanged;

        /// <summary>An asset that <see cref="GetAsset"/> sent for has come, or cannot.</summary>
        public event AssetHandler? AssetFetched;

        /// <summary>One of the schema's effects is shown.</summary>
        public event EffectHandler? EffectShown;

        /// <summary>A number or a few words float up from an entity.</summary>
        public event FloatHandler? Floated;

        /// <summary><see cref="ReadWindows"/> has something new.</summary>
        public event Action? WindowsChanged;

        /// <summary><see cref="ReadLabels"/> has something new.</summary>
        public event Action? LabelsChanged;

        /// <summary>Applies what has arrived, and raises the events on this thread. Call it for each picture.</summary>
        public void Poll()
        {
            // A handler may dispose of the client, or add to these.
            for (int count = ownEvents.Count; count > 0 && ownEvents.Count > 0 && !isDisposed; count--)
            {
                ownEvents.Dequeue().Invoke();
            }
            while (!isDisposed)
            {
                using var lease = Handle.Borrow();
                if (!lease.IsOpen) return;
                var next = new Event { size = (nuint)sizeof(Event) };
                Code code = Calls.coldflame_poll(lease.Client, &next);
                if (code == Code.NoEvent) return;
                ColdflameException.Check(code);
                entities.IsCurrent = held.IsCurrent = false;
                Raise(next);
            }
        }

        /// <summary>Follows the player from world to world, and gives the one that the event is of.</summary>
        private int VisitOf(EventKind kind)
        {
            if (kind == EventKind.Moved) isMoving = true;
            if (kind == EventKind.Joined && isMoving) (Visit, isMoving, isArriving) = (Visit + 1, false, true);
            if (kind == EventKind.Entered) isArriving = false;
            return isArriving && kind == EventKind.Left ? Visit - 1 : Visit;
        }

        private void Raise(in Event raw)
        {
            Entity entity = new Entity(this, raw.entity, VisitOf(raw.kind));
            string name = Utf8.Name(raw.name), text = Utf8.Name(raw.text);
            switch (raw.kind)
            {
                case EventKind.Joined: Joined?.Invoke(entity); break;
                case EventKind.Disconnected: Disconnected?.Invoke(name, text); break;
                case EventKind.Ended: Ended?.Invoke(name, text); break;
                case EventKind.Moved: Moved?.Invoke(name); break;
                case EventKind.Entered: Entered?.Invoke(entity); break;
                case EventKind.Left: Left?.Invoke(entity); break;
                case EventKind.Removed: Removed?.Invoke(entity, text); break;
                case EventKind.Changed: Changed?.Invoke(entity); break;
                case EventKind.Answer: Answered?.Invoke(raw.action, name == "" ? null : name, text); break;
                case EventKind.Chat: Chatted?.Invoke(entity, name, text); break;
                case EventKind.Announcement: Announced?.Invoke(text); break;
                case EventKind.Animation: Animated?.Invoke(entity, name); break;
                case EventKind.Sound: Sounded?.Invoke(entity, name); break;
                case EventKind.Speech: Spoke?.Invoke(entity, text); break;
                case EventKind.Cheer: Cheered?.Invoke(entity); break;
                case EventKind.Coach: Coached?.Invoke(entity); break;
                case EventKind.Blow: Struck?.Invoke(entity, GetEntity(raw.target), raw.damage); break;
                case EventKind.Schema: SchemaChanged?.Invoke(); break;
                case EventKind.Zone: ZoneChanged?.Invoke(Zone); break;
                case EventKind.Tiles: TilesChanged?.Invoke(new Square(raw.column, raw.row), (int)raw.side); break;
                case EventKind.Asset: AssetFetched?.Invoke(name, text == "" ? null : text); break;
                case EventKind.Effect: EffectShown?.Invoke(entity, name, new Point(raw.x, raw.z)); break;
                case EventKind.Float: Floated?.Invoke(entity, text, name); break;
                case EventKind.Windows: WindowsChanged?.Invoke(); break;
                case EventKind.Labels: LabelsChanged?.Invoke(); break;
            }
        }
    }
}
