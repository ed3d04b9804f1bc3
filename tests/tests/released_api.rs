//! A program written against the release, which only has to compile. It names what the release's own tests, examples
//! and client do not. `.ci/released` compiles those against today's crates, and this against the release's too.

#![allow(clippy::type_complexity, reason = "signatures are spelled out")]

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use coldflame_protocol::component::{
    Buff, Clock, Edge, Health, Leader, Light, Name, Parent, Phase, Radius, Ranges, Sanity, Torch, You,
};
use coldflame_protocol::frame::{EncodedRecord, FrameBuilder, Record, Table};
use coldflame_protocol::message::{ClientMessage, Join, MessageBuffer, ServerMessage};
use coldflame_protocol::{self as protocol, *};
use coldflame_sim::content::{ContentFile, Count, FileError, Rules, Source};
use coldflame_sim::scenario::{Run, ScenarioError};
use coldflame_sim::text::Thousandths;
use coldflame_sim::{
    self as sim, Callback, Callbacks, Cell, Changes, Command, CommandError, Content, Done, Happening, LoadError,
    Notice, ParseError, Removal, Snapshot, Target, TorchOrder, View, Words, World,
};
use coldflame_stub::bot::{Bot, Mix};
use coldflame_stub::{
    ActError, Client, Error, Fingerprint, FrameUpdate, Identity, Impairment, Options, Stats, Status, Update, Welcome,
};

macro_rules! implement {
    ($([$($bounds:tt)*]: $($type:ty),*;)*) => {$(
        const _: () = {
            const fn check<T: Debug + Send + Sync + Unpin + $($bounds)*>() {}
            $(check::<$type>();)*
        };
    )*};
}

implement! {
    [Sized]: Client, MessageBuffer, FrameQueue, Content, Run, World;
    [Clone]: Bot, Identity, Options, Callbacks, Removal, Happening, Notice, Words<'static>;
    [Default]: MessageBuffer, FrameQueue, Callbacks, Mix;
    [Clone + Default]: EncodedRecord, FrameBuilder, Replica, Changes;
    [Clone + PartialEq]: Update, FrameUpdate, Snapshot;
    [Clone + Eq]: Welcome, Event, Record<'static>, Action, Join, ClientMessage, ServerMessage, protocol::Entity, Change,
        Frame, Callback, Target, Command, ContentFile, Source;
    [Copy + Eq]: Mix, Status, Phase, Table, Motion, ViewHeader, TorchOrder, ActError, Name<'static>, Buff<'static>;
    [Clone + Default + Eq]: Components, Done, Rules;
    [Clone + Default + PartialEq]: sim::Entity;
    [Copy + Default + PartialEq]: Impairment;
    [Copy + Default + Eq]: Stats, Checksum, Placement, View, Count<0, 9>;
    [Copy + Default + Ord + Hash]: EntityId, PrefabId, TagId, Position, Cell;
    [Copy + Ord]: Obstacle;
    [Copy + Default + Eq + Hash]: Heading;
    [Copy + Eq + Hash + Display]: Fingerprint;
    [Copy + Eq + Hash + Display + From<u8> + Into<u8>]: RemovalCause, TorchMode, Pose,
        Refusal, NoticeKind, CloseReason;
    [Copy + Eq]: Radius, Parent, Torch, Light, Health, Leader, You, Sanity, Edge, Clock, Ranges;
    [Clone + Eq + std::error::Error]: Error, ActError, DecodeError, Divergence, CommandError, ParseError, FileError,
        LoadError, ScenarioError;
    [Display]: EntityId, Target, Thousandths;
    [Display + FromStr]: Mix, Fingerprint, Command;
    [From<Refusal> + From<String>]: CommandError;
    [From<EntityId> + From<&'static str>]: Target;
    [From<&'static [u8]>]: Components;
    [std::ops::AddAssign + std::iter::Sum]: Checksum;
    [UnwindSafe + RefUnwindSafe]: Replica, Change, Action, Command, Content, Snapshot, Changes, sim::Entity, Update;
}

/// Each can be built from exactly these fields.
macro_rules! literals {
    ($($($path:ident)::+ { $($field:ident: $type:ty),* })*) => {
        $(let _ = |$($field: $type),*| $($path)::+ { $($field),* };)*
    };
}

/// Each can be built from exactly these values.
macro_rules! tuples {
    ($($($path:ident)::+ ($($type:ty),*))*) => {
        $(let _: fn($($type),*) -> _ = $($path)::+;)*
    };
}

/// Each has at least these fields.
macro_rules! fields {
    ($($owner:ty { $($field:ident: $type:ty),* })*) => {
        $($(let _: fn($owner) -> $type = |owner| owner.$field;)*)*
    };
}

macro_rules! pass_through_serde {
    ($($type:ty),*) => {
        $(let _ = (serde_json::to_vec::<$type>, serde_json::from_slice::<$type>);)*
    };
}

fn _protocol() {
    pass_through_serde!(RemovalCause, TorchMode, Pose, Refusal, NoticeKind, CloseReason);
    pass_through_serde!(EntityId, PrefabId, TagId, Position, Heading, Placement);
    literals! {
        Torch { on: bool, mode: TorchMode, pose: Pose, flame: u8 }
        Light { radius: u32, intensity: u8, falloff: u8, colour: [u8; 3] }
        Health { current: u32, max: u32 }
        Buff { name: &'static str, damage_multiplier: u32 }
        Sanity { current: u32, max: u32 }
        Clock { paused: bool, reference_ticks: u64, phase_ticks: [u32; 3] }
        Ranges { interact: u32, attack: u32, coach: u32 }
        Position { x: i32, z: i32 }
        Placement { position: Position, speed: u16, heading: Option<Heading> }
        Obstacle { position: Position, radius: u16 }
        ViewHeader { epoch: u64, first_frame: u64, tick: u64, clock_ms: u64 }
        DecodeError::TooLong { length: u64, limit: usize }
        Event::Blow { target: EntityId, damage: u32 }
        Record::Name { table: Table, name: &'static str }
        Record::Private { components: &'static [u8] }
        Record::Remove { id: EntityId, cause: RemovalCause }
        Record::Leave { id: EntityId }
        Record::Enter { id: EntityId, prefab: PrefabId, placement: Placement, components: &'static [u8] }
        Record::Update { id: EntityId, components: &'static [u8] }
        Record::Place { id: EntityId, placement: Placement }
        Record::Turn { id: EntityId, heading: Option<Heading> }
        Record::Event { id: EntityId, event: Event }
        Record::Answer { number: u64, outcome: Result<&'static str, Refusal> }
        Record::Notice { kind: NoticeKind, from: &'static str, text: &'static str }
        ClientMessage::Act { epoch: u64, number: u64, action: Action }
        ClientMessage::Resync { epoch: u64 }
        ClientMessage::Ping { token: u64 }
        ServerMessage::Challenge { nonce: [u8; 32] }
        ServerMessage::Welcome { server_name: String, player_name: String, world: String }
        ServerMessage::Goodbye { reason: CloseReason, text: String }
        ServerMessage::Pong { token: u64, clock_us: u64 }
        Change::Updated { id: EntityId, before: Components }
        Change::Private { before: Components }
        Change::Event { id: EntityId, event: Event }
        Change::Answer { number: u64, outcome: Result<Option<String>, Refusal> }
        Change::Notice { kind: NoticeKind, from: String, text: String }
    }
    tuples! {
        Checksum(u32) Radius(u16) Name(&'static str) Parent(EntityId) Leader(EntityId) You(EntityId) Edge(u32)
        EntityId(u64) PrefabId(u16) TagId(u16) Heading(u8) DecodeError::Invalid(&'static str) Record::Checksum(u32)
        Event::Animation(Cow<'static, str>) Event::Sound(Cow<'static, str>) Event::Speech(Cow<'static, str>)
        Action::Unknown(u8) ClientMessage::Join(Box<Join>) Change::Left(protocol::Entity) Divergence::Checksum(u64)
        Divergence::Missing(EntityId) Divergence::Double(EntityId) Divergence::Malformed(DecodeError)
    }
    fields! {
        Join { name: String, character: String, password: String, public_key: [u8; 32], signature: [u8; 64] }
        protocol::Entity { id: EntityId, prefab: PrefabId, motion: Motion, components: Components }
        Frame { epoch: u64, number: u64, fresh: bool, tick: u64, clock_ms: u64, groups: Vec<u8> }
    }
    let _: fn(&mut Components) = Components::clear;
    let _: fn(&mut FrameBuilder, &EncodedRecord) = FrameBuilder::push_encoded;
    let _: (u16, &[u8], u16, u32, i32, u16) = (VERSION, ALPN, DEFAULT_PORT, TICKS_PER_SECOND, UNIT, WALKER_RADIUS);
    use limits::*;
    let _: [usize; 4] = [MESSAGE_BYTES_MAX, PART_BYTES_MAX, FRAME_BYTES_MAX, DATAGRAM_BYTES_MAX];
    let _: [usize; 4] = [NAMES_MAX, NAME_CHARS_MAX, PASSWORD_BYTES_MAX, CHAT_CHARS_MAX];
    let _: (u32, i32, [u64; 2], Duration) =
        (ACTIONS_PER_SECOND_MAX, COORDINATE_MAX, [HEARTBEAT_TICKS, CHECKSUM_TICKS], IDLE_TIMEOUT);
}

fn _simulation(world: &World, entity: &sim::Entity, content: &Content, mut words: Words<'_>) {
    literals! {
        TorchOrder::Turn { on: bool }
        TorchOrder::Mode { mode: TorchMode }
        Command::Random { billionths: Option<u32> }
        Command::Spawn { label: Option<String>, prefab: String, position: Position }
        Command::Teleport { target: Target, position: Position }
        Command::Remove { target: Target }
        Command::Kill { target: Target }
        Command::Tag { target: Target, tag: String, on: bool }
        Command::Torch { target: Target, order: TorchOrder }
        Command::Coach { player: Target, on: bool }
        Command::Follow { follower: Target, player: Target }
        Command::Sanity { player: Target, thousandths: u32 }
        Command::Vanish { target: Target, on: bool, hook: Option<Callback> }
        Command::AddSource { key: String, rule: Callback }
        Command::RemoveSource { key: String }
        Command::Announce { text: String }
        Command::Join { name: String, character: String }
        Command::Leave { name: String }
        Command::Forget { name: String }
        Command::Walk { player: Target, heading: Option<Heading> }
        Command::Use { player: Target, target: Target }
        Command::Inspect { player: Target, target: Target }
        Command::Whistle { player: Target }
        Command::Attack { player: Target, target: Target }
        Command::Recruit { player: Target, target: Target }
        Command::Chat { player: Target, text: String }
        Command::Reload { content: Arc<Source> }
        Command::Rollback { snapshot: Arc<[u8]> }
        Command::Skip { tick: u64, last_id: u64 }
    }
    tuples! {
        ParseError(String) Thousandths(i64) CommandError::Refused(Refusal) CommandError::Invalid(String)
        LoadError::Damaged(String) LoadError::Newer(u32) LoadError::UnknownCallback(String) LoadError::Content(FileError)
    }
    fields! {
        Changes { tick: u64, touched: Vec<EntityId>, removed: Vec<Removal>, events: Vec<Happening> }
        Changes { notices: Vec<Notice>, rewound: bool }
        Removal { entity: Arc<sim::Entity>, cause: RemovalCause }
        Happening { id: EntityId, position: Position, event: Event }
        Notice { kind: NoticeKind, from: String, text: String }
        Done { entity: Option<EntityId>, status: Option<&'static str> }
        FileError { file: String, line: usize, message: String }
        ContentFile { name: String, text: String }
        ScenarioError { line: usize, message: String }
        Run { world: World }
    }
    pass_through_serde!(Rules, Count<0, 9>);
    let _ = (serde_json::to_vec::<Callback>, serde_json::to_vec::<sim::Entity>);
    let _: Count<0, 9> = Count(1_u32);
    let _ = |target| match target {
        Target::Id(EntityId(_)) => String::new(),
        Target::Name(name) => name,
    };
    let _: fn(EntityId, Action) -> Option<Command> = Command::from_action;
    let _: fn(&Command) -> Option<&Target> = Command::actor;
    let _: fn(&World, &Content) -> Result<(), CommandError> = World::check_content;
    let _: fn(&World, &str) -> Option<EntityId> = World::account;
    let _: fn(&World, &sim::Entity) -> serde_json::Value = World::summary;
    let _: fn(&World) -> std::collections::BTreeMap<&str, usize> = World::orphans;
    let _: fn(&[u8]) -> u64 = Snapshot::hash_of;
    let _: fn(Cell) -> Position = Cell::corner;
    let _: [fn(&str) -> String; 3] = [Words::escape, sim::text::quoted, sim::text::printable];
    let _: (String, bool) = (sim::text::suggestion("a", ["b"]), sim::text::is_plain('a'));
    let _: Result<Rules, FileError> = sim::content::parse_toml("file", "text");
    let _: (Callback, &Rules, Option<&str>) = (Callback::kinds(["hound"]), content.rules(), entity.label());
    let _: Vec<&str> = content.prefab_names().chain(content.characters()).chain(content.preset_names()).collect();
    let _: (usize, &str, &str) = (world.corpse_limit(), world.creature_kind(entity), world.preset());
    let _: (&[String], Vec<(&str, EntityId)>) = (world.prefab_names(), world.accounts().collect());
    let _: (usize, Box<dyn FnOnce() -> World + Send>) = (world.entities().len(), Box::new(world.fork()));
    let _: [Result<String, ParseError>; 2] = [words.word("what"), words.rest_before_comment()];
    let _: (Result<Option<String>, ParseError>, Result<&'static str, ParseError>, String) =
        (words.optional(), words.choice(&["on"]), words.rest());
    let _: (bool, Result<(), ParseError>) = (words.is_empty(), words.finish());
    let _: (&[(&str, &str, &str)], i32, [u32; 2]) = (sim::USAGE, Cell::SIDE, [sim::SAVE_FORMAT, sim::RULES_VERSION]);
    use sim::limits::*;
    let _: [usize; 5] = [ENTITIES_MAX, NAMES_MAX, NAME_BYTES_MAX, TAGS_PER_ENTITY_MAX, SOURCES_MAX];
    let _: ([usize; 2], u64) = ([SPAWNER_DEPTH_MAX, ANNOUNCEMENT_CHARS_MAX], SCENARIO_TICK_MAX);
    let _: fn(Callbacks) -> std::process::ExitCode = coldflame_server::main;
}

fn _client(mut client: Client, options: Options) {
    literals! {
        Error::File { path: PathBuf, problem: String }
        Error::Unreachable { address: String, problem: String }
        Error::NoAnswer { address: String }
        Error::WrongVersion { client: u16, server: u16 }
        Error::Closed { reason: CloseReason, text: String }
        Error::WrongServer { address: String, pinned: Fingerprint, found: Fingerprint, known_at: Option<(PathBuf, usize)> }
    }
    tuples! {
        Error::Invalid(String) Error::Lost(String) Error::Protocol(String) Update::Joined(Welcome)
        Update::Frame(FrameUpdate) Update::Diverged(Divergence) Update::Disconnected(Error)
    }
    fields! {
        FrameUpdate { tick: u64, fresh: bool, delay: Option<Duration>, changes: Vec<Change> }
        Welcome { server_name: String, player_name: String, world: String, fingerprint: Fingerprint, first_use: bool }
        Stats { frames: u64, frame_bytes: u64, checksums_verified: u64, divergences: u64, reconnects: u64 }
        Stats { down_packets: u64, down_bytes: u64, up_packets: u64, up_bytes: u64 }
    }
    let _ = [Status::Connected, Status::Silent, Status::Reconnecting, Status::Ended];
    let _ = [ActError::NotConnected, ActError::Backlog, ActError::TooLong];
    let _: fn(Options, bool) -> Options = Options::reconnect;
    let _: fn(&Client, EntityId) -> Option<[f64; 2]> = Client::smoothed_position;
    let _: (Duration, f64, Option<Duration>) = (client.server_time(), client.server_tick(), client.round_trip());
    let _: (Result<(), ActError>, Option<std::net::SocketAddr>) = (client.rebind(), client.local_address());
    fn can_be_spawned(_: impl Future + Send) {}
    can_be_spawned(Client::connect(options));
    can_be_spawned(client.next());
    can_be_spawned(client.answer(1));
    can_be_spawned(client.wait_until(|_| true));
    can_be_spawned(client.leave());
}
