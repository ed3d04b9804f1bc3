//! Bots in a toy world, which has just enough rules to answer them.

use coldflame_protocol::component::{Health, Leader, Parent, Radius, Ranges, Torch, You};
use coldflame_protocol::frame::{FrameBuilder, Record, Table};
use coldflame_protocol::{
    Components, EntityId, FrameQueue, Obstacle, Placement, Pose, Position, PrefabId, TagId, TorchMode, ViewHeader, walk,
};

use super::*;

const TAGS: [&str; 6] = ["vault", "cooldown", "coach", "coaching", "recruitable", "hostile"];
const RANGES: Ranges = Ranges { interact: 4000, attack: 2000, coach: 25_000 };

#[derive(Clone, Default)]
struct Thing {
    placement: Placement,
    tags: Vec<&'static str>,
    torch: Option<Torch>,
    cool_at: u64,
    health: u32,
    leader: Option<usize>,
    radius: Option<u16>,
}

/// An entity's id is its place in `things`: first the bots, then the vault if there is one.
struct Toy {
    things: Vec<Thing>,
    bots: Vec<Bot>,
    tick: u64,
    done: Vec<Action>,
}

fn thing(x: i32, z: i32, tag: &'static str) -> Thing {
    Thing { placement: Placement::standing(Position::from_units(x, z)), tags: vec![tag], ..Thing::default() }
}

impl Toy {
    fn new(bots: i32, seed: u64, mix: &str) -> Self {
        let mut things: Vec<_> = (0..bots).map(|index| thing(0, 5 * index, "coach")).collect();
        things.iter_mut().for_each(|player| player.placement.speed = 200);
        let bots = (0..bots as u64).map(|index| Bot::new(seed + index, mix.parse().unwrap())).collect();
        Self { things, bots, tick: 0, done: Vec::new() }
    }

    fn view(&self, player: usize) -> Replica {
        let (mut frame, mut private) = (FrameBuilder::default(), Components::default());
        TAGS.iter().for_each(|name| frame.push(&Record::Name { table: Table::Tag, name }));
        private.push(You(EntityId(player as u64)));
        private.push(RANGES);
        frame.push(&Record::Private { components: private.as_bytes() });
        for (id, thing) in (0..).map(EntityId).zip(&self.things) {
            let has = |tag: &str| thing.tags.contains(&tag) || (tag == "cooldown" && self.tick < thing.cool_at);
            let mut list = Components::default();
            list.push_tags(&(0..).zip(TAGS).filter(|(_, tag)| has(tag)).map(|(id, _)| TagId(id)).collect::<Vec<_>>());
            list.push(Health { current: thing.health, max: thing.health });
            thing.radius.into_iter().for_each(|radius| list.push(Radius(radius)));
            thing.leader.into_iter().for_each(|leader| list.push(Leader(EntityId(leader as u64))));
            if let Some(torch) = thing.torch {
                list.push(torch);
                list.push(Parent(EntityId(self.bots.len() as u64)));
            }
            frame.push(&Record::Enter {
                id,
                prefab: PrefabId(0),
                placement: thing.placement,
                components: list.as_bytes(),
            });
        }
        let (mut stream, mut queue, mut replica) = (Vec::new(), FrameQueue::default(), Replica::default());
        ViewHeader { epoch: 1, first_frame: 0, tick: self.tick, clock_ms: 0 }.encode(&mut stream);
        frame.finish(0, 0, &mut stream);
        queue.receive_stream(&stream).unwrap();
        replica.apply(&queue.pop().unwrap(), &mut Vec::new()).unwrap();
        replica
    }

    /// All bots decide on the same state, so they get in each other's way as they would over a network.
    fn step(&mut self) {
        let mut actions = Vec::new();
        for player in 0..self.bots.len() {
            if self.bots[player].next_tick() <= self.tick {
                let view = self.view(player);
                actions.extend(self.bots[player].think(&view, self.tick).into_iter().map(|action| (player, action)));
            }
        }
        self.tick += 1;
        actions.into_iter().for_each(|(player, action)| self.act(player, action));
        let obstacle = |thing: &Thing| Some(Obstacle { position: thing.placement.position, radius: thing.radius? });
        let obstacles: Vec<_> = self.things.iter().filter_map(obstacle).collect();
        for Placement { position, speed, heading } in self.things.iter_mut().map(|thing| &mut thing.placement) {
            *position = heading.map_or(*position, |heading| walk(*position, heading, *speed, u32::MAX, &obstacles));
        }
    }

    fn act(&mut self, player: usize, action: Action) {
        let at = |id: u64| self.things[id as usize].placement.position;
        let near = |range, id| at(player as u64).is_within(range, at(id));
        match action {
            Action::Walk(heading) => self.things[player].placement.heading = Some(heading),
            Action::Stop => self.things[player].placement.heading = None,
            Action::Whistle => self.things[player].tags.push("coaching"),
            Action::Recruit(EntityId(id)) if near(RANGES.interact, id) => {
                self.things[id as usize].leader = Some(player)
            }
            Action::Attack(EntityId(id)) if near(RANGES.attack, id) => self.things[id as usize].health -= 50_000,
            Action::Use(EntityId(id)) if self.tick < self.things[id as usize].cool_at => return,
            Action::Use(EntityId(id)) if near(RANGES.interact, id) => self.toggle_around(id as usize),
            Action::Chat(_) => {}
            _ => panic!("{action:?} is out of reach"),
        }
        self.done.push(action);
    }

    fn toggle_around(&mut self, used: usize) {
        assert_eq!(self.things[used].torch.unwrap().mode, TorchMode::Normal);
        let centre = self.things[used].placement.position;
        for thing in self.things.iter_mut().filter(|thing| thing.placement.position.is_within(6000, centre)) {
            if let Some(torch) = thing.torch.as_mut().filter(|torch| torch.mode != TorchMode::StuckOn) {
                (torch.on, thing.cool_at) = (!torch.on, self.tick + 15);
            }
        }
    }

    fn run_until(&mut self, ticks_max: u64, condition: impl Fn(&Self) -> bool) {
        while !condition(self) {
            assert!(self.tick < ticks_max, "nothing came of {:?}", self.done);
            self.step();
        }
    }
}

#[test]
fn bots_solve_a_vault_alone_or_together() {
    for seed in 0..24 {
        let (mut toy, mut dice) = (Toy::new(1 + seed as i32 % 4, seed, "vault"), SmallRng::seed_from_u64(seed));
        toy.things.push(thing(20, 0, "vault"));
        let (first, odd) = (toy.things.len(), rand::seq::index::sample(&mut dice, 9, 2).into_vec());
        for index in 0..9 {
            let mode = odd
                .iter()
                .position(|&odd| odd == index)
                .map_or(TorchMode::Normal, |which| [TorchMode::StuckOn, TorchMode::Broken][which]);
            let torch = Some(Torch { on: true, mode, pose: Pose::IdleOn, flame: 0 });
            toy.things.push(Thing {
                torch,
                radius: Some(400),
                ..thing(14 + index as i32 % 3 * 6, index as i32 / 3 * 6 - 6, "")
            });
        }
        (0..9)
            .filter(|index| !odd.contains(index) && dice.random_ratio(2, 3))
            .for_each(|index| toy.toggle_around(first + index));
        toy.run_until(900, |toy| toy.things.iter().filter_map(|thing| thing.torch).all(|torch| torch.on));
        assert!(toy.done.iter().filter(|action| matches!(action, Action::Use(_))).count() <= 7, "seed {seed}");
    }
}

#[test]
fn a_coach_whistles_recruits_and_hunts_but_leaves_giants_alone() {
    let mut toy = Toy::new(1, 1, "coach");
    assert_eq!(toy.bots[0].character(), "wolfgang");
    toy.things.push(thing(15, 0, "recruitable"));
    toy.things.push(Thing { health: 150_000, ..thing(-20, 20, "hostile") });
    toy.things.push(Thing { health: 4_000_000, ..thing(15, 10, "hostile") });
    toy.run_until(600, |toy| toy.things[2].health == 0);
    assert_eq!((toy.things[1].leader, toy.things[3].health), (Some(0), 4_000_000));
    assert_eq!(toy.done.iter().filter(|action| **action == Action::Whistle).count(), 1);
}

#[test]
fn a_bot_finds_its_way_round_a_wall() {
    let mut toy = Toy::new(1, 3, "recruit");
    toy.things.push(thing(20, 0, "recruitable"));
    toy.things.extend([-1, 1].map(|z| Thing { radius: Some(900), ..thing(8, z, "") }));
    toy.run_until(600, |toy| toy.things[1].leader.is_some());
}

#[test]
fn a_seed_fixes_what_a_bot_does() {
    let done = |seed| {
        let mut toy = Toy::new(1, seed, "explore,chat");
        toy.run_until(3000, |toy| toy.tick == 3000);
        toy.done
    };
    assert_eq!(done(1), done(1));
    assert_ne!(done(1), done(2));
    assert!(done(1).iter().any(|action| matches!(action, Action::Chat(_))));
}

#[test]
fn strolls_turn_as_often_as_their_world_says() {
    for (world, turns, radius) in
        [("village", 260..340, u32::MAX), ("jitter", 9000..9001, u32::MAX), ("crowd", 260..360, 15_000)]
    {
        let mut toy = Toy::new(1, 5, "hunt");
        toy.bots[0].enter(world);
        for _ in 0..9000 {
            toy.step();
            assert!(toy.things[0].placement.position.is_within(radius, Position::default()));
        }
        assert!(turns.contains(&toy.done.len()), "{world}: {}", toy.done.len());
    }
}

#[test]
fn a_bot_plays_on_when_ticks_go_back() {
    let (toy, mut bot) = (Toy::new(1, 1, "explore"), Bot::new(1, Mix::default()));
    assert!(!bot.think(&toy.view(0), 5000).is_empty());
    assert!(!bot.think(&toy.view(0), 10).is_empty());
}

#[test]
fn mixes_read_as_they_are_written() {
    assert_eq!(" Hunt = 3, chat,".parse::<Mix>().unwrap().to_string(), "hunt=3,chat=1");
    assert_eq!(Mix::default().to_string().parse(), Ok(Mix::default()));
    let mix: Mix = "fly=2,do.hunt,do".parse().unwrap();
    assert_eq!((mix.to_string(), mix.actions().collect()), ("do=1,do.fly=2,do.hunt=1".into(), vec!["fly", "hunt"]));
    for bad in ["", "hunt=0", "hunt=-1", "hunt=1.5"] {
        assert!(bad.parse::<Mix>().is_err(), "{bad}");
    }
}
