//! A game in which nothing is made or used up, so that whatever is lost or doubled can be counted.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use coldflame_protocol::{EntityId, Position, Value};
use coldflame_sim::content::{ContentFile, Rules};
use coldflame_sim::door::{Component, Failure, Game, Mechanic};
use coldflame_sim::{Callbacks, Command, Content, Entity, World};

pub const PREFABS: &str = "
prefabs.person = { player = true, health = 100, speed = 6, components.badge = {} }
prefabs.pig = { health = 100, speed = 5, recruitable = true, brain = {}, components.badge = {} }
prefabs.box = { components.badge = {} }
prefabs.coins = { components.item = { count = 10 } }
prefabs.to_a.portal = { to = 'a' }
prefabs.to_b.portal = { to = 'b', x = 1, z = 1 }
prefabs.to_c.portal = { to = 'c' }
worlds.yard = { size = 64, still = true, linked = [{ prefab = 'to_a', x = 0, z = 1 }] }
";

pub fn content(text: &str) -> Arc<Content> {
    Content::new(&Rules::default(), vec![ContentFile::new("goods.toml", text)]).unwrap()
}

pub fn new_world(seed: u64) -> World {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| content(PREFABS));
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

/// Moves a thing, or so many of a stack, which are added to any that the holder has. Its own holder is the ground.
fn hand(game: &mut Game<'_>, thing: EntityId, holder: EntityId, count: Option<f64>) -> Result<(), Failure> {
    if thing == holder {
        return game.apply(&Command::Teleport { target: thing.into(), position: Position::default() }).map(drop);
    }
    let Some((count, has)) = count.zip(game.number(thing, "item", "count").ok()) else {
        return game.hold(holder, thing);
    };
    let held = game.world().entity(holder).unwrap().held().iter().copied();
    let (stack, had) =
        match held.filter(|id| *id != thing).find_map(|id| Some((id, game.number(id, "item", "count").ok()?))) {
            Some(found) => found,
            None => (game.spawn("coins", Position::default())?, 0.0),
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

/// How many there are of each badge, and of coins, counting what players who are away have.
pub fn census<'a>(worlds: impl IntoIterator<Item = &'a World>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for original in worlds {
        let mut world = original.fork()();
        for name in original.character_names() {
            world.apply(&Command::Join { name: name.into(), character: String::new() }).unwrap();
        }
        for id in world.entities().map(Entity::id) {
            if let Some(name) = field(&world, id, "badge", "name") {
                *counts.entry(name.as_text().unwrap().to_owned()).or_default() += 1;
            } else if let Some(count) = field(&world, id, "item", "count") {
                *counts.entry("coins".into()).or_default() += count.as_number().unwrap() as u64;
            }
        }
    }
    counts
}
