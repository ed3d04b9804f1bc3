//! Generated terrain: the built-in island and caves, a preset's own, and what mods paint.

mod support;

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::Position;
use coldflame_protocol::tiles::{Square, Tiles};
use coldflame_sim::content::{ContentFile, Map, Rules, Source};
use coldflame_sim::{Command, Content, Snapshot, World, ZoneId};
use support::{Game, a_mod, callbacks, content};

const DUNGEON: &str = "
[worlds.dungeon]
size = 32
still = true
character = 'wilson'
terrain.biomes = [{ name = 'floor', colour = '#888' }, { name = 'rock', colour = '#222', collides = true }]
";

fn built_in(preset: &str, seed: u64) -> World {
    World::new(Content::built_in(), callbacks(), preset, seed).unwrap()
}

fn map(world: &World) -> &Arc<Map> {
    world.zone(ZoneId::MAIN).unwrap().map().unwrap()
}

fn biome(map: &Map, square: Square) -> &str {
    &map.kind(map.tiles().tile(0, square)).unwrap().class
}

fn squares(tiles: &Tiles) -> impl Iterator<Item = Square> {
    let (width, height) = (i32::from(tiles.grid().width), i32::from(tiles.grid().height));
    (0..height).flat_map(move |row| (0..width).map(move |column| Square { column, row }))
}

fn dungeon(code: &str) -> Game {
    let mods = vec![a_mod("m", "", &[("world.toml", DUNGEON), ("init.luau", code)])];
    Game(World::new(content(mods), callbacks(), "dungeon", 1).unwrap())
}

/// Saves hold only the seed. If this fails, every such world would wake up on other ground.
#[test]
fn a_seed_gives_the_same_ground_in_every_release() {
    let fingerprint = |preset| {
        let world = built_in(preset, 1);
        let tiles = map(&world).tiles();
        let all = squares(tiles).flat_map(|square| (0..5).flat_map(move |it| tiles.tile(it, square).0.to_le_bytes()));
        Snapshot::hash_of(&Vec::from_iter(all))
    };
    assert_eq!(["default", "caves"].map(fingerprint), [0x6aec_e867_1c23_e37c, 0xe133_e457_c253_2ded]);
}

#[test]
fn the_island_has_sea_all_round_and_things_where_they_belong() {
    for seed in 0..3 {
        let world = built_in("default", seed);
        let (map, grid) = (map(&world), map(&world).tiles().grid());
        let mut areas = BTreeMap::<&str, usize>::new();
        for square in squares(map.tiles()) {
            *areas.entry(biome(map, square)).or_default() += 1;
            let is_at_the_edge = [square.column, square.row].iter().any(|count| [0, 511].contains(count));
            assert!(!is_at_the_edge || biome(map, square) == "sea");
        }
        for name in ["shallows", "sand", "meadow", "forest", "heath", "highland", "road"] {
            assert!(areas.get(name).is_some_and(|area| *area > 1000), "seed {seed}: {areas:?}");
        }
        for entity in world.entities() {
            let (prefab, ground) = (world.prefab_name(entity), biome(map, grid.square_at(entity.position())));
            assert!(!map.tiles().footing_at(entity.position()).solid, "seed {seed}: a {prefab} is in the {ground}");
            assert!(prefab != "tree" || ["forest", "meadow", "clover", "marsh"].contains(&ground));
        }
        assert_eq!(map.starts(), [Position::default()]);
    }
}

#[test]
fn the_caves_are_dark_and_all_of_their_floor_is_joined() {
    for seed in 0..3 {
        let world = built_in("caves", seed);
        let tiles = map(&world).tiles();
        let mut open = std::collections::BTreeSet::from_iter(squares(tiles).filter(|it| !tiles.footing(*it).solid));
        assert!((10_000..40_000).contains(&open.len()), "{}", open.len());
        let mut waiting = vec![tiles.grid().square_at(Position::default())];
        while let Some(square) = waiting.pop() {
            let around = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(columns, rows)| square.offset(columns, rows));
            waiting.extend(around.into_iter().filter(|next| open.remove(next)));
        }
        assert_eq!(open.len(), 0, "seed {seed}");
        assert!(world.entities().all(|entity| !tiles.footing_at(entity.position()).solid), "seed {seed}");
        assert_eq!(world.zone(ZoneId::MAIN).unwrap().light(), Some(35));
    }
}

#[test]
fn a_world_that_was_made_without_terrain_stays_so_and_one_with_it_keeps_its_map() {
    let mut files = Content::built_in_files();
    files.push(ContentFile::new("old.toml", "[worlds.caves]\nsize = 512"));
    let mut old =
        World::new(Source::new(&Rules::default().0, files.clone(), Vec::new()), callbacks(), "caves", 1).unwrap();
    old.apply(&Command::Reload { content: Content::built_in() }).unwrap();
    for world in [World::load(&old.snapshot().encode(), callbacks()).unwrap(), old] {
        let zone = world.zone(ZoneId::MAIN).unwrap();
        assert!(zone.tiles().is_none() && zone.light().is_none() && zone.label().is_empty());
    }

    let mut new = built_in("caves", 1);
    let before = Arc::clone(map(&new));
    new.apply(&Command::Reload { content: content(vec![support::script("")]) }).unwrap();
    assert!(Arc::ptr_eq(map(&new), &before));
}

#[test]
fn a_mod_paints_a_base_that_is_saved_and_undone() {
    let mut game =
        dungeon("game.on('start', function() game.world:paint(-4, 0, { '#.#', ' ##' }, { ['#'] = 'rock' }) end)");
    let row = |game: &mut Game, z| [-3, -1, 1].map(|x| game.eval(&format!("game.world:is_solid({x}, {z})"))).join(" ");
    assert_eq!([1, 3].map(|z| row(&mut game, z)), ["true false true", "false true true"]);

    let hash = game.0.hash();
    assert!(game.eval("game.world:paint(-4, 0, { '..' }, { ['.'] = 'floor' }) error('no')").starts_with("error"));
    assert!(game.eval("game.world:paint(0, 0, { '#' }, { ['#'] = 'rok' })").contains("did you mean `rock`"));
    assert_eq!((game.0.hash(), &*row(&mut game, 1)), (hash, "true false true"));

    game.eval("game.world:paint(-4, 0, { '.' }, { ['.'] = 'floor' })");
    game.restore();
    assert_eq!([1, 3].map(|z| row(&mut game, z)), ["false false true", "false true true"]);
    assert_eq!(game.eval("game.world:biome(1, 1) == 'rock'"), "true");
}

#[test]
fn noise_goes_by_a_zones_seed() {
    let mut game = dungeon("");
    let mut noise =
        |seed, name| game.eval(&format!("game.create_zone('dungeon', {{ seed = {seed} }}):noise('{name}', 3, 4, 10)"));
    let first = noise(5, "a");
    assert!((0.0..=1.0).contains(&first.parse::<f64>().unwrap()));
    assert!(noise(5, "a") == first && noise(6, "a") != first && noise(5, "b") != first);
}

#[test]
fn a_mistake_in_a_terrain_has_its_line() {
    for (more, expected) in [
        ("terrain.rules = [{ biome = 'rok' }]", "did you mean `rock`"),
        ("terrain.rules = [{ biome = 'rock', when = { wet = [0, 1] } }]", "is not a noise"),
        ("terrain.clearing = 'rock'", "is solid"),
        ("terrain.tiles = { picture = 'a.png', size = 16 }", "there is no picture"),
        ("scatter = [{ prefab = 'tree', count = 1, on = ['sand'] }]", "no biome `sand`"),
    ] {
        let mods = vec![a_mod("m", "", &[("world.toml", &format!("{DUNGEON}{more}"))])];
        let error = Content::with_mods(&Rules::default(), Content::built_in_files(), mods).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains('7'), "{error}");
    }
}
