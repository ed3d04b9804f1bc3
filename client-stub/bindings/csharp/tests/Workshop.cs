// Plays the mod in ../../workshop: tiles, an asset, predicted actions, the interface and a change of zone.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using Coldflame;

internal static partial class Play
{
    private const int Walls = 1;

    private static void InTheWorkshop()
    {
        using (ann = new ColdflameClient(OptionsFor("ann")))
        {
            ann.ZoneChanged += zone => Seen.Add($"zone {zone.Name}");
            ann.TilesChanged += (corner, side) => Seen.Add($"tiles {corner} {side}");
            ann.AssetFetched += (id, problem) => Seen.Add($"{id} {problem ?? "came"}");
            ann.Answered += (action, refusal, text) => Seen.Add($"{action} {refusal ?? "done"}");
            ann.EffectShown += (entity, name, place) => Seen.Add($"{name} {place}");
            ann.Floated += (entity, text, colour) => Seen.Add($"{text} {colour}");
            ann.WindowsChanged += () => Seen.Add(ann.ReadWindows().Items[0]["children"].Items[0]["text"].Text);
            ann.LabelsChanged += () => Seen.AddRange(ann.ReadLabels().Items.Select(label => $"{label["over"].Entity}"));
            Check(ann.Zone.Name == "" && ann.GetAsset(new string('0', 64)) == null && ann.Launches.Count == 0);

            DigsAndFetchesTheSheet();
            WorksAtTheAnvil();
            ThrowsAndLeaps();
            ann.Do("descend");
            Await("zone cellar");
            Check(ann.Zone.Light == 0.25 && ann.ReadChunks().Length == 0);
        }
        Check(ann.ReadWindows().Items.Count == 0 && ann.GetTile(0, default) == 0 && ann.Press("forge", "forge") == null);
    }

    private static void DigsAndFetchesTheSheet()
    {
        Await("tiles (0, 0) 16");
        Zone zone = ann.Zone;
        Check(zone.Label == "The workshop" && zone.Light == null && zone.Columns == 8 && ann.Info.Phase == "");
        Square wall = zone.SquareAt(new Point(13, 3));
        Check(ann.ReadChunks().Single().Layers == 4 && ann.GetTile(Walls, wall) == 2 && ann.GetFooting(wall).IsSolid);
        ann.Do("dig", default, new Point(13, 3));
        Await("tiles (6, 1) 1");
        Check(ann.GetTile(Walls, wall) == 0 && !ann.GetFooting(wall).IsSolid);

        Check(ann.GetAsset(zone.Sheet) == null);
        Await($"{zone.Sheet} came");
        Check(Encoding.UTF8.GetString(ann.GetAsset(zone.Sheet)).Contains("\"Roof\""));
        Check(ann.ReadStaging()["music"].Text == "hum");
    }

    private static void WorksAtTheAnvil()
    {
        Await("Coins: 10");
        Await($"{Find("anvil")}");
        Await($"{ann.Press("forge", "forge")} gone");
        Await($"{ann.Do("work", Find("anvil"))} done");
        ann.Press("forge", "forge", new Dictionary<string, Value> { ["amount"] = 3 });
        Await("Coins: 7");
        Check(Seen.Contains("sparks (3.0, 5.5)") && Seen.Contains("Done #00ff00"));
        Check(ann.Player.ReadLook()["tint"].Text == "#ff0000");
        ann.Drag("forge", "ember", "forge", "bucket");
        Await("Coins: 12");
        Await($"{ann.CloseWindow("forge")} done");
        Check(ann.ReadWindows().Items.Count == 1);
        int boast = ann.ReadSchema()["actions"].Items.ToList().FindIndex(action => action["name"].Text == "boast");
        Check(ann.ReadOffer(boast).Text == "too poor");
    }

    // Until the next poll no answer can have come, so all that shows before it is predicted.
    private static void ThrowsAndLeaps()
    {
        ulong? action = ann.Do("throw", default, new Point(13, 3));
        Launch launch = ann.Launches.Single();
        Check(ann.GetCooldown("throw") > 400 && launch.Action == action && launch.Facing.X == 1);
        Await($"{action} done");
        Check(ann.Launches.Count == 0 && Find("spark").Facing.X == 1);

        ann.Do("leap", default, new Point(13, 3));
        for (var clock = Stopwatch.StartNew(); ann.Player.Position.X <= 3; Thread.Sleep(5))
        {
            Check(clock.Elapsed < TimeSpan.FromMinutes(2));
        }
        Check(ann.Player.ServerPosition.X == 3);
        Await(() => ann.Player.ServerPosition.X == 6, ann);
    }
}
