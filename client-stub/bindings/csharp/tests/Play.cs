// Plays against a real server, through a restart. ../../stage runs it, on .NET and on Mono.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Coldflame;

internal static partial class Play
{
    private static readonly List<string> Seen = new List<string>();
    private static string[] stage;
    private static ColdflameClient ann;

    private static void Main(string[] words)
    {
        stage = words.Skip(words.Length - 2).ToArray();
        if (words[0] == "workshop") InTheWorkshop();
        else OnTheStage();
        Console.WriteLine("played");
    }

    private static void OnTheStage()
    {
        using (ann = new ColdflameClient(OptionsFor("ann")))
        {
            ann.Joined += player => Seen.Add("joined");
            ann.Disconnected += (reason, message) => Seen.Add("disconnected");
            ann.Ended += (reason, message) => throw new Exception(message);
            ann.Answered += (action, refusal, text) => Seen.Add($"{action} {refusal ?? "done"}");
            ann.Sounded += (entity, name) => Seen.Add($"{entity} {name}");
            ann.Chatted += (speaker, name, text) => Seen.Add($"{speaker} {name}: {text}");
            ann.Removed += (entity, cause) => Seen.Add($"{entity} {cause}");
            ann.Struck += (attacker, target, damage) => Seen.Add($"{target} struck {damage}");
            Check(ann.Info.Status == Status.Connecting && !ann.Player.Exists && ann.Whistle() == null);
            Await("joined");

            LightsATorch();
            MeetsACoach();
            IsToldOfMistakes();
            Travels();
            MakesNoGarbage();
            WalksThroughARestart();
        }
        IsOver(ann);
        PassesItsOptions();
    }

    private static void LightsATorch()
    {
        Entity torch = Find("vault_torch");
        Check(!torch.Read("torch", "on").Boolean);
        Await($"{ann.Use(torch)} done");
        Await($"{torch} switch_on");
        Check(torch.Read("torch")["on"].Boolean && torch.Read()["torch"]["mode"].Text == "normal");
        Await($"{ann.Whistle()} not-a-coach");
    }

    private static void MeetsACoach()
    {
        ConnectOptions options = OptionsFor("wölf");
        options.Character = "wolfgang";
        using var wolf = new ColdflameClient(options);
        Await(() => wolf.Player.Exists, wolf);
        Entity coach = ann.GetEntity(wolf.Player.Id);
        wolf.Whistle();
        wolf.Say("héllo 👋");
        Await(() => coach.HasTag("coaching") && coach.Tags.Items.Any(tag => tag.Text == "coach"), ann);
        Await($"{coach} wölf: héllo 👋");

        Value gather = ann.ReadSchema()["actions"].Items.First(action => action["name"].Text == "gather");
        Check(gather["target"]["reach"].Number == 4);
        Await($"{ann.Do("gather", Find("bramble"))} done");
        Entity berries = ann.Held.Single();
        Check(berries.Prefab == "berries" && berries.Holder == ann.Player);
        Await($"{ann.Do("give", coach, berries, 2)} done");
        Check(berries.Read("item", "count").Number == 1);

        // A handler may dispose of its own client.
        Entity kept = wolf.Player;
        string lastSeen = null;
        wolf.Announced += text => wolf.Dispose();
        wolf.Announced += text => lastSeen = kept.Prefab;
        Await(() => wolf.Info.Status == Status.Ended, wolf);
        Check(lastSeen == "wolfgang" && !kept.Exists && !kept.HasTag("coach") && kept.Tags.Items.Count == 0);
        IsOver(wolf);
        Await($"{coach} removed");
    }

    private static void IsOver(ColdflameClient client)
    {
        client.Poll();
        client.Walk(1, 0);
        Check(client.Info.Status == Status.Ended && !client.Player.Exists && client.Entities.Count == 0);
        Check(client.Whistle() == null && client.Say("hi") == null && client.Do("eat") == null);
        Check(client.ReadWorld().Kind == ValueKind.Nothing && client.ReadSchema().Kind == ValueKind.Nothing);
    }

    private static void Travels()
    {
        var inView = new HashSet<Entity>(ann.Entities);
        ann.Entered += entity => Check(inView.Add(entity));
        ann.Left += entity => Check(inView.Remove(entity));
        ann.Removed += (entity, cause) => Check(inView.Remove(entity));
        Entity torch = Find("vault_torch");
        Check(ann.Info.WorldName == "above" && ann.Info.WorldPreset == "stage");
        ann.Use(Find("sinkhole"));
        Await(() => ann.Info.WorldName == "below" && ann.Info.Status == Status.Connected, ann);

        // Both worlds were made alike, so their torches have one id.
        Entity twin = Find("vault_torch");
        Check(twin.Id == torch.Id && twin != torch && twin.Exists && inView.SetEquals(ann.Entities));
        Check(!torch.Exists && torch.Read("torch").Kind == ValueKind.Nothing);
        Await($"{ann.Use(torch)} gone");
    }

    private static void IsToldOfMistakes()
    {
        Entity dummy = Find("dummy");
        ann.Attack(dummy);
        Await($"{dummy} died");
        Await($"{dummy} struck 34");
        Check(!dummy.Exists && !dummy.HasTag("creature") && dummy.Read("health").Kind == ValueKind.Nothing);
        Check(Throws<ColdflameException>(() => _ = dummy.Position).Error == ErrorCode.NotFound);
        Check(Throws<ColdflameException>(() => _ = default(Entity).Prefab).Error == ErrorCode.NotFound);
        Check(Throws<ColdflameException>(() => ann.Say(null)).Error == ErrorCode.NullPointer);
        Await($"{ann.Say("a\0b")} bad-text");
        Await($"{ann.Say("👋".Substring(0, 1))} bad-text");
        Await($"{ann.Do("eat", default, "\ud800")} bad-text");
        Await($"{ann.Say(new string('a', 201))} too-long");
        Await($"{ann.Say(new string('a', 100000))} too-long");
        Check(Throws<ColdflameException>(() => ann.Walk(double.NaN, 0)).Error == ErrorCode.BadArgument);
    }

    // Frames arrive meanwhile, as the player walks.
    private static void MakesNoGarbage()
    {
        // Both runtimes have this method, but netstandard 2.0 does not.
        var method = typeof(GC).GetMethod("GetAllocatedBytesForCurrentThread");
        var allocated = (Func<long>)Delegate.CreateDelegate(typeof(Func<long>), method);
        double Draw()
        {
            ann.Poll();
            ann.Walk(0, 1);
            double sum = ann.Info.Tick + ann.Player.Read("guide", "hint").Text.Length + ann.Held.Count;
            foreach (Entity entity in ann.Entities)
            {
                sum += entity.Position.X + entity.Prefab.Length + entity.Read("health", "current").Number;
                if (entity.HasTag("player")) sum += entity.Velocity.Z;
            }
            return sum;
        }

        // What comes into view for the first time has a name to be decoded, so some frames are not quiet.
        int quiet = 0;
        for (int frame = 0; frame < 3000 && quiet < 100; frame++)
        {
            long before = allocated();
            Check(!double.IsNaN(Draw()));
            quiet = allocated() == before ? quiet + 1 : 0;
            Thread.Sleep(5);
        }
        long start = allocated();
        Check(quiet == 100 && new byte[100000].Length > 0 && allocated() > start);
    }

    private static void WalksThroughARestart()
    {
        Seen.Clear();
        Console.WriteLine("restart");
        Await("disconnected");
        Await("joined");
        (double z, ulong checksums) = (ann.Player.ServerPosition.Z, ann.Info.Checksums);
        Await(() => ann.Player.ServerPosition.Z > z + 1 && ann.Info.Checksums > checksums, ann);
        Check(ann.Info.Reconnects >= 1 && ann.Info.Divergences == 0);
    }

    private static void PassesItsOptions()
    {
        string Ending(Action<ConnectOptions> spoil)
        {
            ConnectOptions options = OptionsFor("ann");
            spoil(options);
            using var client = new ColdflameClient(options);
            string ending = null;
            client.Ended += (reason, message) => ending = $"{reason}: {message}";
            Await(() => ending != null, client);
            return ending;
        }

        Check(Ending(options => options.Key = new byte[32]).StartsWith("name-taken"));
        Check(Ending(options => options.IdentityDirectory = "/dev/null/keys").StartsWith("bad-file"));
        Check(Ending(options => options.Fingerprint = new string('1', 64)).StartsWith("wrong-server"));
        Check(Ending(options => options.Ticket = new string('t', 9000)).Contains("ticket is too long"));
        Check(Ending(options => options.Password = "\ud800").StartsWith("bad-options"));
    }

    private static ConnectOptions OptionsFor(string name) => new ConnectOptions(stage[0], name)
    {
        Fingerprint = stage[1],
        Password = Environment.GetEnvironmentVariable("STAGE_PASSWORD"),
    };

    private static Entity Find(string prefab) => ann.Entities.First(entity => entity.Prefab == prefab);

    private static void Await(string sighting, [CallerLineNumber] int line = 0) =>
        Await(() => Seen.Contains(sighting), ann, line);

    private static void Await(Func<bool> condition, ColdflameClient client, [CallerLineNumber] int line = 0)
    {
        for (var clock = Stopwatch.StartNew(); !condition(); Thread.Sleep(5))
        {
            Check(clock.Elapsed < TimeSpan.FromMinutes(2), line);
            client.Poll();
        }
    }

    private static void Check(bool isSo, [CallerLineNumber] int line = 0)
    {
        if (!isSo) throw new Exception($"line {line} is not so, after: {string.Join(", ", Seen)}");
    }

    private static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }
}
