//! The plain data that crosses the border.

mod scene;

use std::ffi::{CStr, c_char};

use coldflame_stub::ActError;

pub use self::scene::{Chunk, Footing, Launch, Zone};

/// What a call came to. `coldflame_code_text` has it in words.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// It was done.
    Ok = 0,
    /// No event is waiting.
    NoEvent = 1,
    /// There is no such entity, component, field, node or asset.
    NotFound = 2,
    /// A pointer that is needed is null.
    NullPointer = 3,
    /// Some text is not UTF-8.
    BadText = 4,
    /// A struct's `size` is not set, a number is not finite, or a kind or an action is unknown.
    BadArgument = 5,
    /// There is no connection just now.
    NotConnected = 6,
    /// Too many actions are waiting for their answers.
    Backlog = 7,
    /// The action does not fit in a message.
    TooLong = 8,
    /// The library has failed, or could not start its thread. Close the client.
    Internal = 9,
    /// The asset is on its way.
    Pending = 10,
}

impl Code {
    pub(crate) fn text(code: i32) -> &'static CStr {
        let texts = [
            (Self::Ok, c"done"),
            (Self::NoEvent, c"no event is waiting"),
            (Self::NotFound, c"there is no such entity, component, field, node or asset"),
            (Self::NullPointer, c"a pointer that is needed is null"),
            (Self::BadText, c"some text is not UTF-8"),
            (Self::BadArgument, c"a size is not set, a number is not finite, or a kind or an action is unknown"),
            (Self::NotConnected, c"there is no connection just now"),
            (Self::Backlog, c"too many actions are waiting for their answers"),
            (Self::TooLong, c"the action does not fit in a message"),
            (Self::Internal, c"the library has failed, or could not start its thread"),
            (Self::Pending, c"the asset is on its way"),
        ];
        texts.into_iter().find(|(known, _)| *known as i32 == code).map_or(c"an unknown code", |(_, text)| text)
    }
}

impl From<ActError> for Code {
    fn from(error: ActError) -> Self {
        match error {
            ActError::Backlog => Self::Backlog,
            ActError::TooLong => Self::TooLong,
            _ => Self::NotConnected,
        }
    }
}

/// Where to connect, and as whom. Any pointer but `address` may be null.
#[repr(C)]
pub struct Options {
    /// Set it to `sizeof(ColdflameOptions)`.
    pub size: usize,
    /// `HOST`, `HOST:PORT` or `[IPV6]:PORT`.
    pub address: *const c_char,
    /// The player's name. A ticket brings its own.
    pub name: *const c_char,
    /// The prefab to play as, which counts on a first visit only.
    pub character: *const c_char,
    /// The server's password.
    pub password: *const c_char,
    /// A ticket from the game's login.
    pub ticket: *const c_char,
    /// The key that the server must have, in 64 hex digits. Without it, the one that its address had on first use.
    pub fingerprint: *const c_char,
    /// The folder for keys and known servers. Without it, `coldflame` in the user's data folder.
    pub identity_dir: *const c_char,
    /// The player's secret, 32 random bytes, for a game that stores it its own way. Without it, the folder's is used.
    pub key: *const u8,
    /// The folder that keeps fetched assets. Without it, `assets` in `identity_dir`, or one in the user's cache folder.
    pub asset_dir: *const c_char,
}

/// What has happened. Each names the fields of the event that it fills. Skip kinds that you do not know.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The player, `entity`, is in the world, for the first time or again.
    Joined = 1,
    /// The connection is lost, and is being made again. `name` is the reason, and `text` has it in words.
    Disconnected = 2,
    /// The last event: the join failed, or the server said not to come back. `name` and `text` are as above.
    Ended = 3,
    /// `entity`, of the prefab `name`, came into view.
    Entered = 4,
    /// `entity` went out of view.
    Left = 5,
    /// `entity`, of the prefab `name`, is gone from the world. `text` is `removed`, `vanished`, `died` or `eroded`.
    Removed = 6,
    /// The tags, components or look of `entity` changed. For the player, that covers what is held, the world's
    /// components and the staging.
    Changed = 7,
    /// The answer to `action`. `name` is the refusal, or empty if it was done. `text` is a mod's reason or a status.
    /// `outcome-unknown` is no refusal: the answer was lost with the connection, and the action may have been done.
    Answer = 8,
    /// The player `name` said `text`. `entity` is that player, who may be out of view.
    Chat = 9,
    /// The operator or a mod said `text`.
    Announcement = 10,
    /// `entity` plays the animation `name`.
    Animation = 11,
    /// `entity` makes the sound `name`.
    Sound = 12,
    /// `entity` says `text`, which is a mod's own words or the key of a built-in line.
    Speech = 13,
    /// `entity` cheers its coach.
    Cheer = 14,
    /// The coaching of `entity` reached someone.
    Coach = 15,
    /// `entity` struck `target` for `damage`. A killing blow comes after the target's removal.
    Blow = 16,
    /// The schema is another.
    Schema = 17,
    /// The player is moving to the linked world `name`. A join follows, and then every entity leaves or enters.
    Moved = 18,
    /// The player is in the zone `name`, whose label is `text`: for the first time, anew, or with something changed.
    Zone = 19,
    /// The block of `side` by `side` squares from `column`, `row` changed, came or went. It is a square or a chunk.
    Tiles = 20,
    /// The asset whose id is `name` has come. If it cannot, `text` says why.
    Asset = 21,
    /// The schema's effect `name` is shown at `x`, `z`. `entity` is whose it is, or 0.
    Effect = 22,
    /// `text` floats up from `entity`. `name` is its colour, as `#rgb` or `#rrggbb`, or is empty.
    Float = 23,
    /// The windows and panels changed.
    Windows = 24,
    /// The labels changed.
    Labels = 25,
}

/// Something that has happened. The fields that its kind does not name are 0 or empty.
#[repr(C)]
pub struct Event {
    /// Set it to `sizeof(ColdflameEvent)`.
    pub size: usize,
    /// What.
    pub kind: EventKind,
    /// To whom. It may have gone since.
    pub entity: u64,
    /// Who was struck.
    pub target: u64,
    /// The number that the action was given.
    pub action: u64,
    /// In points.
    pub damage: f64,
    /// A name, for code to compare.
    pub name: *const c_char,
    /// Words.
    pub text: *const c_char,
    /// Where, in units.
    pub x: f64,
    /// As `x`.
    pub z: f64,
    /// Of the top left square.
    pub column: i32,
    /// As `column`.
    pub row: i32,
    /// In squares.
    pub side: u64,
}

/// The type of a value.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// No entity, or an argument that is left out.
    Nothing = 0,
    /// `number` is 1 or 0.
    Boolean = 1,
    /// It is in `number`.
    Number = 2,
    /// It is in `text`.
    Text = 3,
    /// Its id is in `entity`.
    Entity = 4,
    /// There are `count` `items`.
    List = 5,
    /// There are `count` `items`, each with a `key`.
    Map = 6,
}

/// A component, a field or an argument. Values come in arrays, so this struct has no `size` and will never grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Value {
    /// Which of the fields below count.
    pub kind: ValueKind,
    /// Its name in the map that it is in.
    pub key: *const c_char,
    /// Of a number or a boolean.
    pub number: f64,
    /// Of an entity.
    pub entity: u64,
    /// Of text.
    pub text: *const c_char,
    /// Of a list or a map.
    pub items: *const Value,
    /// How many items there are.
    pub count: usize,
}

/// An entity in view, or one that the player holds. Lengths are in units; x is east and z is south.
#[repr(C)]
pub struct Entity {
    /// Set it to `sizeof(ColdflameEntity)`.
    pub size: usize,
    /// What kind it is.
    pub prefab: *const c_char,
    /// Its tags, as a list of text.
    pub tags: Value,
    /// Who or what holds it; 0 if it is on the ground. What is held has the player's place.
    pub holder: u64,
    /// Where to draw it now: predicted for the player, and smoothed between frames for all else.
    pub x: f64,
    /// As `x`.
    pub z: f64,
    /// Where the server last had it.
    pub server_x: f64,
    /// As `server_x`.
    pub server_z: f64,
    /// How fast it is walking, in units a second.
    pub velocity_x: f64,
    /// As `velocity_x`.
    pub velocity_z: f64,
    /// The way that it flies, has been turned, dashes or walks, of length 1. With none it is 0: keep the last.
    pub facing_x: f64,
    /// As `facing_x`.
    pub facing_z: f64,
}

/// How the connection is doing.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The first join is under way.
    Connecting = 0,
    /// Frames are arriving.
    Connected = 1,
    /// No frame has come for 0.75 s. The link may yet recover.
    Silent = 2,
    /// The connection is lost, and is being made again.
    Reconnecting = 3,
    /// It is over.
    Ended = 4,
}

/// The connection and the world. Until the first join, all but the status is 0 or empty.
#[repr(C)]
pub struct Info {
    /// Set it to `sizeof(ColdflameInfo)`.
    pub size: usize,
    /// How the connection is doing.
    pub status: Status,
    /// The player's own entity.
    pub player: u64,
    /// What the operator calls the server.
    pub server_name: *const c_char,
    /// The server's key.
    pub fingerprint: *const c_char,
    /// The preset that the world was made from.
    pub world: *const c_char,
    /// `day`, `dusk` or `night`; empty in a world that has no day.
    pub phase: *const c_char,
    /// 1 while the world's time stands still.
    pub paused: u64,
    /// How far the player reaches to use or recruit, in units from centre to centre.
    pub use_reach: f64,
    /// The same for a blow.
    pub attack_reach: f64,
    /// The server's tick now, estimated. There are 30 in a second.
    pub tick: f64,
    /// The quickest recent round trip.
    pub round_trip_seconds: f64,
    /// Frames applied.
    pub frames: u64,
    /// Times that the view was checked against the server's, and was right.
    pub checksums: u64,
    /// Times that it was wrong, and was replaced.
    pub divergences: u64,
    /// Times that the client has joined again.
    pub reconnects: u64,
    /// UDP bytes received.
    pub bytes_received: u64,
    /// UDP bytes sent.
    pub bytes_sent: u64,
    /// The world's name among linked worlds. One that is not linked goes by its preset.
    pub world_name: *const c_char,
    /// The length of a day and its night, or 0 in a world that has none.
    pub day_seconds: f64,
    /// 1 while the player has no body. Do not draw it then, but keep the camera on it.
    pub spectator: u64,
    /// The entity that a spectator goes along with, or 0.
    pub following: u64,
}
