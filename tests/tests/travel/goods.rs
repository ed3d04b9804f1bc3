//! A game in which things are made only from coins, and are worth those, so that whatever is lost or doubled can be counted.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use coldflame_protocol::{EntityId, Position, Value};
use coldflame_sim::content::{ContentFile, Rules, Source};
use coldflame_sim::door::{Component, Failure, Game, Mechanic};
use coldflame_sim::{Callbacks, Command, Content, Entity, World};

pub const PREFABS: &str = "
prefabs.person = { player = true, health = 100, speed = 6, components.badge = {} }
prefabs.pig = { health = 100, speed = 5, recruitable = true, brain = {}, components.badge = {} }
prefabs.box = { components.badge = {} }
prefabs.coins = { components.item = { count = 10 } }
prefabs.medals = { components.item = {} }
prefabs.statue = {}
prefabs.to_a.portal = { to = 'a' }
prefabs.to_b.portal = { to = 'b', x = 1, z = 1 }
prefabs.to_c.portal = { to = 'c' }
worlds.yard = { size = 64, still = true, linked = [{ prefab = 'to_a', x = 0, z = 1 }] }
";

/// What can be made, and from how many coins.
const PRICES: [(&str, u64); 2] = [("medals", 3), ("statue", 4)];

pub fn content(text: &str) -> Arc<Source> {
    Content::new(&Rules::default(), vec![ContentFile::new("goods.toml", text)]).unwrap()
}

pub fn new_world(seed: u64) -> World {
    static CONTENT: LazyLock<Arc<Source>> = LazyLock::new(|| content(PREFABS));
    World::new(Arc::clone(&CONTENT), callbacks(), "yard", seed).unwrap()
}

pub fn callbacks() -> Callbacks {
    let goods = Mechanic::new("goods")
        .component(Component::new("item").server("count", 1))
        .component(Component::new("badge").server("name", "").server("friend", Value::Nothing).server("rings", 0))
        .component(Component::new("mail").server("heard", Vec::<Value>::new()))
        .command("badge", "ENTITY NAME", |game, line| {
            let ([id], name) = (entities(game, line)?, line.split(' ').nth(1).unwrap());
            game.set(id, "badge", "name", name).map(|()| String::new())
        })
        .command("befriend", "ENTITY FRIEND, and ring in 100 ticks", |game, line| {
            let [id, friend] = entities(game, line)?;
            game.set(id, "badge", "friend", friend).and_then(|()| game.after(id, 100, "ring")).map(|()| String::new())
        })
        .timer("ring", |game: &mut Game<'_>, id, _: &[Value]| game.set(id, "badge", "rings", 1))
        .command("hand", "THING HOLDER [COUNT]", |game, line| {
            let ([thing, holder], count) = (entities(game, line)?, line.split(' ').nth(2).map(|n| n.parse().unwrap()));
            hand(game, thing, holder, count).map(|()| String::new()).map_err(|why| Failure::refusal(why.to_string()))
        })
        .command("craft", "COINS PREFAB, where the coins are", |game, line| {
            let ([coins], prefab) = (entities(game, line)?, line.split(' ').nth(1).unwrap());
            convert(game, coins, price(prefab).unwrap(), prefab, 1)
        })
        .command("melt", "THING, back into coins", |game, line| {
            let [thing] = entities(game, line)?;
            let price = price(game.world().prefab_name(game.world().entity(thing).unwrap()));
            convert(game, thing, 1, "coins", price.ok_or_else(|| Failure::refusal("that cannot be melted"))?)
        })
        .command("go", "PLAYER WORLD", |game, line| {
            let [player] = entities(game, line)?;
            game.travel(player, line.split(' ').nth(1).unwrap(), None).map(|is_linked| is_linked.to_string())
        })
        .command("post", "WORLD TEXT", |game, line| {
            let (to, text) = line.split_once(' ').unwrap();
            game.send(to, "goods.post", &[text.into()]).map(|is_sent| is_sent.to_string())
        })
        .listener("goods.post", |game: &mut Game<'_>, id, arguments: &[Value]| {
            game.add(id, "mail")?;
            let line = format!("{} from {}", arguments[1].as_text().unwrap(), arguments[0].as_text().unwrap());
            let all = heard(game.world()).into_iter().chain([line]);
            game.set(id, "mail", "heard", Vec::from_iter(all.map(Value::from)))
        });
    Callbacks::default().with_mechanic(goods)
}

fn entities<const N: usize>(game: &Game<'_>, line: &str) -> Result<[EntityId; N], Failure> {
    let found = line.split(' ').take(N).map(|word| game.world().find(&word.into()).map(Entity::id));
    Ok(found.collect::<Result<Vec<_>, _>>().map_err(|why| Failure::refusal(why.to_string()))?.try_into().unwrap())
}

fn price(prefab: &str) -> Option<u64> {
    PRICES.iter().find(|(each, _)| *each == prefab).map(|(_, price)| *price)
}

/// Uses up so many units of a thing, and puts so many of the prefab with its holder.
fn convert(game: &mut Game<'_>, thing: EntityId, used: u64, prefab: &str, made: u64) -> Result<String, Failure> {
    let (has, holder) =
        (game.number(thing, "item", "count").unwrap_or(1.0), game.world().entity(thing).unwrap().holder());
    if has < used as f64 || !game.world().entity(thing).unwrap().held().is_empty() {
        return Err(Failure::refusal("that is too little, or holds something"));
    } else if has > used as f64 {
        game.set(thing, "item", "count", has - used as f64)?;
    } else {
        game.apply(&Command::Remove { target: thing.into() })?.unwrap();
    }
    let product = game.spawn(prefab, Position::default())?;
    if game.world().has_component(product, "item") {
        game.set(product, "item", "count", made as f64)?;
    }
    holder.map_or(Ok(()), |holder| game.hold(holder, product)).map(|()| String::new())
}

/// Moves a thing, or so many of a stack, which are added to any that the holder has. Its own holder is the ground.
fn hand(game: &mut Game<'_>, thing: EntityId, holder: EntityId, count: Option<f64>) -> Result<(), Failure> {
    if thing == holder {
        return game
            .apply(&Command::Teleport { target: thing.into(), position: Position::default(), zone: None })
            .map(drop);
    }
    let Some((count, has)) = count.zip(game.number(thing, "item", "count").ok()) else {
        return game.hold(holder, thing);
    };
    let prefab_of = |id| game.world().prefab_name(game.world().entity(id).unwrap()).to_owned();
    let (prefab, mut held) = (prefab_of(thing), game.world().entity(holder).unwrap().held().iter().copied());
    let (stack, had) = match held.find(|id| *id != thing && prefab_of(*id) == prefab) {
        Some(stack) => (stack, game.number(stack, "item", "count")?),
        None => (game.spawn(&prefab, Position::default())?, 0.0),
    };
    game.hold(holder, stack)?;
    game.set(stack, "item", "count", had + count.min(has))?;
    if count < has {
        game.set(thing, "item", "count", has - count)
    } else {
        game.apply(&Command::Remove { target: thing.into() }).map(drop)
    }
}

pub fn field(world: &World, id: EntityId, component: &str, name: &str) -> Option<Value> {
    world.components(id).find(|(each, _)| *each == component).map(|(_, fields)| fields[name].clone())
}

pub fn heard(world: &World) -> Vec<String> {
    let Some(Value::List(all)) = field(world, EntityId::WORLD, "mail", "heard") else { return Vec::new() };
    all.iter().map(|line| line.as_text().unwrap().to_owned()).collect()
}

/// How many there are of each badge, and of coins in any form, counting what players who are away have.
pub fn census<'a>(worlds: impl IntoIterator<Item = &'a World>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for original in worlds {
        let mut world = original.fork()();
        for name in original.character_names() {
            world.apply(&Command::Join { name: name.into(), character: String::new() }).unwrap();
        }
        for entity in world.entities() {
            let (id, prefab) = (entity.id(), world.prefab_name(entity));
            if let Some(name) = field(&world, id, "badge", "name") {
                *counts.entry(name.as_text().unwrap().to_owned()).or_default() += 1;
            } else if let Some(each) = price(prefab).or((prefab == "coins").then_some(1)) {
                let count = field(&world, id, "item", "count").map_or(1, |count| count.as_number().unwrap() as u64);
                *counts.entry("coins".into()).or_default() += each * count;
            }
        }
    }
    counts
}

/// What becomes of goods that travel, when their world goes back.
mod going_back {
    use coldflame_protocol::Position;
    use coldflame_sim::{RestorePlan, RestoreScope};

    use super::*;
    use crate::cluster::Cluster;
    use crate::machine::Moment;

    const A: usize = 0;
    const B: usize = 1;
    const AREA: RestoreScope = RestoreScope::Area(Position { x: 0, z: 0 }, 1000, None);

    /// Ann plays in `a`, beside ten coins.
    fn with_coins() -> (Cluster, Moment) {
        let mut cluster = Cluster::new(1, None);
        cluster.join("ann", A);
        cluster.run(4);
        obey(&mut cluster, A, "spawn heap coins 0 0; teleport ann 9 9");
        let moment = cluster.machines[A].save();
        (cluster, moment)
    }

    /// A prefab in a line stands for the newest such thing.
    #[track_caller]
    fn obey(cluster: &mut Cluster, place: usize, lines: &str) {
        for line in lines.split(';') {
            let world = cluster.world(place);
            let newest = |prefab| world.entities().filter(|it| world.prefab_name(it) == prefab).last().unwrap().id().0;
            let words =
                line.split(' ').map(|word| word.strip_prefix('@').map_or(word.into(), |it| newest(it).to_string()));
            let line = Vec::from_iter(words).join(" ");
            cluster.command(place, &line);
            cluster.run(if line.contains("run go") { 9 } else { 1 });
            assert_eq!(cluster.errors, [""; 0]);
        }
    }

    fn coins(cluster: &Cluster) -> [u64; 2] {
        [A, B].map(|world| census([cluster.world(world)]).get("coins").copied().unwrap_or(0))
    }

    fn restore(cluster: &mut Cluster, moment: &Moment, scope: RestoreScope, remake: bool) -> String {
        let (machine, mut past) = (&mut cluster.machines[A], moment.0());
        machine.sync();
        let mut plan = RestorePlan::new(&mut past, scope).unwrap().remake(remake);
        machine.disk.replay(moment, &mut past, |world| plan.follow(world));
        let (command, restored) = machine.host.as_mut().unwrap().finish_restore(plan).unwrap();
        machine.inputs.insert(0, coldflame_host::Input::Command(command));
        cluster.run(1);
        restored.to_string()
    }

    #[test]
    fn materials_follow_what_was_made_from_them() {
        let (mut cluster, before) = with_coins();
        obey(&mut cluster, A, "run craft heap medals;run craft heap statue;run hand @medals ann;run hand @statue ann");
        let made = cluster.machines[A].save();
        obey(&mut cluster, A, "run go ann b");
        for moment in [&before, &made] {
            cluster.machines[A].roll_back(&moment.0());
            cluster.run(1);
            assert_eq!(coins(&cluster), [3, 7]);
        }
    }

    #[test]
    fn a_thing_is_taken_apart_if_one_of_its_materials_has_left() {
        let (mut cluster, _) = with_coins();
        obey(&mut cluster, A, "run craft heap statue");
        let made = cluster.machines[A].save();
        obey(&mut cluster, A, "run melt @statue;run hand @coins ann 1;run go ann b");
        cluster.machines[A].roll_back(&made.0());
        cluster.run(1);
        assert_eq!(coins(&cluster), [9, 1]);
    }

    #[test]
    fn loot_that_has_come_back_is_taken_back_and_the_rest_is_left_out_or_made_anew() {
        let (mut cluster, moment) = with_coins();
        obey(&mut cluster, A, "run hand heap ann;run go ann b");
        obey(&mut cluster, B, "spawn safe box 0 0;run hand @coins safe 4;run go ann a");
        let said = restore(&mut cluster, &moment, AREA, false);
        assert!(said.contains("brought back: 6 × coins\n") && said.contains("ann loses: 6 × coins\n"), "{said}");
        assert!(said.contains("makes it anew): 4 × coins\n"), "{said}");
        assert_eq!((coins(&cluster), cluster.world(A).find(&"ann".into()).unwrap().held()), ([6, 4], &[][..]));

        assert!(restore(&mut cluster, &moment, AREA, true).ends_with("made anew: 4 × coins"));
        assert_eq!(coins(&cluster), [10, 4]);
    }

    #[test]
    fn a_character_that_has_been_to_another_world_and_back_can_be_restored() {
        let (mut cluster, _) = with_coins();
        obey(&mut cluster, A, "run hand heap ann");
        let moment = cluster.machines[A].save();
        obey(&mut cluster, A, "run go ann b");
        obey(&mut cluster, B, "run go ann a");
        obey(&mut cluster, A, "run craft @coins statue;run hand @statue @statue");
        restore(&mut cluster, &moment, RestoreScope::Character("ann".into()), false);
        let (world, ann) = (cluster.world(A), cluster.world(A).find(&"ann".into()).unwrap());
        assert_eq!((coins(&cluster), ann.position().to_units()), ([10, 0], [9.0, 9.0]));
        assert_eq!(field(world, ann.held()[0], "item", "count"), Some(10.into()));
    }
}
