//! What mods cost: one call against bare mlua, and a tick of the survival mod against one without it.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use coldflame_protocol::{Position, TICKS_PER_SECOND};
use coldflame_script::{Clocks, Luau};
use coldflame_sim::content::{ContentFile, ModSource, Rules};
use coldflame_sim::{Callbacks, Command, Content, World};
use include_dir::{Dir, include_dir};
use mlua::{AnyUserData, Function, Lua, UserData, UserDataFields, UserDataMethods, UserDataRef};
use rustix::time::{ClockId, clock_gettime};

use crate::playing::Playing;
use crate::report::{Report, Target};

static SURVIVAL: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../config/mods/survival");

const PICK: &str = r#"function(bush, player)
	local state = Bush:of(bush)
	if state.berries == 0 then
		return "the bush is bare"
	end
	state.berries -= 1
	state.picks += 1
	Belly:of(player).food += 10
	bush:after(60, "regrow")
	return nil
end"#;

const BUSHES: usize = 200;
const PICKS_PER_BUSH: usize = 200;
const ROUNDS: usize = 10;

const BOTS: u64 = 200;
const SECONDS: u32 = 60;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    // The two take turns, so that the machine's moods touch both alike.
    let (mut ours, mut bare) = (Duration::ZERO, Duration::ZERO);
    for _ in 0..ROUNDS {
        (ours, bare) = (ours + picks_in_a_world()?, bare + picks_on_bare_mlua()?);
    }
    let microseconds = |time: Duration| time.as_secs_f64() * 1e6 / (ROUNDS * BUSHES * PICKS_PER_BUSH) as f64;
    report.add("mod_call_us", "a mod's action, with its checks: µs", microseconds(ours), Target::None);
    report.add("bare_call_us", "the same function on bare mlua: µs", microseconds(bare), Target::None);
    report.add("mod_call_ratio", "a mod's action: ratio of time", ours.div_duration_f64(bare), Target::AtMost(2.0));
    survival(report)
}

/// With the clocks that the server uses.
pub fn callbacks() -> Callbacks {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let processor = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    Callbacks::default().with_mod_loader(Luau::with_clocks(Clocks::new(|| START.elapsed(), processor)))
}

pub fn world_with(mods: Vec<ModSource>, preset: &str) -> anyhow::Result<World> {
    Ok(World::new(Content::with_mods(&Rules::default(), Content::built_in_files(), mods)?, callbacks(), preset, 1)?)
}

fn picks_in_a_world() -> anyhow::Result<Duration> {
    let source = format!(
        "local Bush = game.component('bush', {{ public = {{ berries = 1e6 }}, server = {{ picks = 0 }} }})
         local Belly = game.component('belly', {{ owner = {{ food = 50 }} }})
         game.on('join', function(player) Belly:add(player) end)
         Bush:timer('regrow', function(bush) Bush:of(bush).berries += 1 end)
         Bush:action('pick', {PICK})"
    );
    let files = vec![
        ContentFile::new("mod.toml", "name = 'berries'\nversion = '1'\napi = 1"),
        ContentFile::new("prefabs.toml", "prefabs.bush.components.bush = {}"),
        ContentFile::new("init.luau", source),
    ];
    let mut world = world_with(vec![ModSource::new("berries", files)], "empty")?;
    let player = world.apply(&"join ann".parse()?)?.entity.context("nobody joined")?;
    let mut picks = Vec::new();
    for _ in 0..BUSHES {
        let bush = world.apply(&Command::Spawn {
            label: None,
            prefab: "bush".into(),
            position: Position::default(),
            zone: None,
        })?;
        picks.push(Command::Do { player: player.into(), action: "pick".into(), arguments: vec![bush.entity.into()] });
    }
    let mut time = Duration::ZERO;
    for _ in 0..PICKS_PER_BUSH {
        let started = Instant::now();
        picks.iter().try_for_each(|pick| world.apply(pick).map(drop))?;
        time += started.elapsed();
        world.advance();
    }
    let food = &world.summary(world.find(&player.into())?)["components"]["belly"]["food"];
    ensure!(*food == 50 + 10 * BUSHES * PICKS_PER_BUSH, "not every pick was done");
    Ok(time)
}

/// The least that holds the same state outside the VM: three numbers for each entity, and a queue of timers.
#[derive(Default)]
struct Plain {
    fields: Vec<[f64; 3]>,
    timers: BTreeMap<(u64, usize), (usize, String)>,
}

#[derive(Clone)]
struct Entity(Arc<Mutex<Plain>>, usize);

struct State(Entity);

struct Component;

impl UserData for Entity {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("after", |_, Self(plain, id), (seconds, name): (f64, String)| {
            let timers = &mut plain.lock().expect("nothing panics").timers;
            timers.insert(((seconds * 30.0) as u64, timers.len()), (*id, name));
            Ok(())
        });
    }
}

impl UserData for State {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        for (place, name) in ["berries", "picks", "food"].into_iter().enumerate() {
            let cell = move |Self(Entity(plain, id)): &Self, new: Option<f64>| {
                let value = &mut plain.lock().expect("nothing panics").fields[*id][place];
                *value = new.unwrap_or(*value);
                Ok(*value)
            };
            fields.add_field_method_get(name, move |_, state| cell(state, None));
            fields.add_field_method_set(name, move |_, state, value| cell(state, Some(value)).map(drop));
        }
    }
}

impl UserData for Component {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("of", |_, _, entity: UserDataRef<Entity>| Ok(State(entity.clone())));
    }
}

/// Its entities are made once, so a call makes only what the function itself asks for.
fn picks_on_bare_mlua() -> anyhow::Result<Duration> {
    let plain = Arc::new(Mutex::new(Plain { fields: vec![[1e6, 0.0, 50.0]; BUSHES + 1], ..Plain::default() }));
    let lua = Lua::new();
    let pick: Function = lua.load(format!("local Bush, Belly = ... return {PICK}")).call((Component, Component))?;
    let entities = (0..=BUSHES).map(|id| lua.create_userdata(Entity(Arc::clone(&plain), id)));
    let entities = entities.collect::<Result<Vec<AnyUserData>, _>>()?;
    let started = Instant::now();
    for _ in 0..PICKS_PER_BUSH {
        entities[1..].iter().try_for_each(|bush| pick.call::<Option<String>>((bush, &entities[0])).map(drop))?;
    }
    let time = started.elapsed();
    ensure!(plain.lock().is_ok_and(|plain| plain.timers.len() == BUSHES * PICKS_PER_BUSH), "not every pick was done");
    Ok(time)
}

/// The two worlds take turns, a second each.
fn survival(report: &mut Report) -> anyhow::Result<()> {
    let files = SURVIVAL.files().chain(SURVIVAL.dirs().flat_map(Dir::files));
    let files = files.filter_map(|file| Some(ContentFile::new(file.path().to_str()?, file.contents_utf8()?)));
    let mut games = Vec::new();
    for mods in [Vec::new(), vec![ModSource::new("survival", files.collect())]] {
        let mut world = world_with(mods, "default")?;
        Playing::add_characters(&mut world, BOTS)?;
        games.push((Playing::new(world, BOTS), Duration::ZERO));
    }
    for _ in 0..SECONDS {
        for (game, time) in &mut games {
            *time += (0..TICKS_PER_SECOND).map(|_| game.tick()).sum::<anyhow::Result<Duration>>()?;
        }
    }
    let [(_, plain), (game, modded)] = &games[..] else { unreachable!("two were made") };
    let played = game.host.world().mechanics().all(|status| status.cost.calls > 10 * BOTS && status.cost.faults == 0);
    ensure!(played, "the survival mod was hardly called, or failed");
    let tick_ms = modded.as_secs_f64() * 1000.0 / f64::from(SECONDS * TICKS_PER_SECOND);
    report.add("survival_tick_ms", "default with 200 bots and the survival mod: ms a tick", tick_ms, Target::None);
    report.add(
        "survival_ratio",
        "against the same without the mod",
        modded.div_duration_f64(*plain),
        Target::AtMost(2.0),
    );
    Ok(())
}
