//! The functions of the header.

pub mod interface;
pub mod scene;

use std::ffi::c_char;

use coldflame_stub::Identity;
use coldflame_stub::protocol::{Action, EntityId};

use crate::border::{self, guarded, optional_text, put, put_list, put_sized, send, with_client};
use crate::client::Client;
use crate::types::{Code, Entity, Event, Info, Launch, Options, Value};

/// The library's version, such as `0.1.0`. The text lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn coldflame_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// A code in words. The text lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn coldflame_code_text(code: i32) -> *const c_char {
    Code::text(code).as_ptr()
}

/// Makes a client and begins to join. Its first event says how that went: it has joined, or it has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_connect(options: *const Options, client: *mut *mut Client) -> Code {
    guarded(|| unsafe {
        put(client, || Ok(std::ptr::null_mut()))?;
        let given = border::options(options)?;
        let or_empty = |text| optional_text(text).map(Option::unwrap_or_default);
        let mut options = coldflame_stub::Options::new(border::text(given.address)?, or_empty(given.name)?)
            .character(or_empty(given.character)?)
            .password(or_empty(given.password)?)
            .ticket(or_empty(given.ticket)?);
        if let Some(dir) = optional_text(given.identity_dir)?.filter(|dir| !dir.is_empty()) {
            options = options.identity_dir(dir);
        }
        if let Some(dir) = optional_text(given.asset_dir)?.filter(|dir| !dir.is_empty()) {
            options = options.asset_dir(dir);
        }
        if let Some(key) = given.key.cast::<[u8; 32]>().as_ref() {
            options = options.identity(Identity::from_seed(*key));
        }
        let options = match or_empty(given.fingerprint)? {
            "" => Ok(options),
            digits => digits.parse().map(|fingerprint| options.fingerprint(fingerprint)),
        };
        put(client, || Ok(Box::into_raw(Box::new(Client::open(options)?))))
    })
}

/// Leaves the server, ends the client's threads and frees it. Null is allowed.
///
/// This is the one call that waits: up to a second for the server to be told, or for a name lookup that is under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_close(client: *mut Client) {
    guarded(|| {
        drop((!client.is_null()).then(|| unsafe { Box::from_raw(client) }));
        Ok(())
    });
}

/// Takes the next event, or gives `COLDFLAME_NO_EVENT`. Call it until it does, once for each picture.
///
/// The world changes only within this call, by a whole tick at a time, and then that tick's events follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_poll(client: *mut Client, event: *mut Event) -> Code {
    unsafe { with_client(client, |client| put_sized(event, || client.poll().ok_or(Code::NoEvent))) }
}

/// Reads the status, the statistics, and what there is to know of the server and the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_info(client: *mut Client, info: *mut Info) -> Code {
    unsafe { with_client(client, |client| put_sized(info, || Ok(client.info()))) }
}

/// Lists the entities in view, by rising id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_entities(client: *mut Client, ids: *mut *const u64, count: *mut usize) -> Code {
    unsafe { with_client(client, |client| put_list(client.entities(), ids, count)) }
}

/// Lists the entities that the player holds, in the order that they were taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_held(client: *mut Client, ids: *mut *const u64, count: *mut usize) -> Code {
    unsafe { with_client(client, |client| put_list(client.held(), ids, count)) }
}

/// Reads an entity that is in view or held.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_entity(client: *mut Client, id: u64, entity: *mut Entity) -> Code {
    unsafe { with_client(client, |client| put_sized(entity, || client.entity(EntityId(id)).ok_or(Code::NotFound))) }
}

/// Gives `COLDFLAME_OK` if the entity has the tag, and `COLDFLAME_NOT_FOUND` if it does not, or has gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_find_tag(client: *mut Client, id: u64, tag: *const c_char) -> Code {
    unsafe {
        with_client(client, |client| {
            client.has_tag(EntityId(id), border::text(tag)?).then_some(()).ok_or(Code::NotFound)
        })
    }
}

/// Reads a field of a component, built in or a mod's, such as `current` of `health`. The id 0 is the world itself.
///
/// With a null `field` it gives the component as a map, and with a null `component` a map of all of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_read(
    client: *mut Client,
    id: u64,
    component: *const c_char,
    field: *const c_char,
    value: *mut Value,
) -> Code {
    unsafe {
        with_client(client, |client| {
            let path = [optional_text(component)?, optional_text(field)?];
            put(value, || client.read(EntityId(id), path.into_iter().map_while(|key| key)).ok_or(Code::NotFound))
        })
    }
}

/// Reads what the server's mods add, as a map of `components`, `actions` and `looks`, and of any `bodies`, `sounds`,
/// `effects` and `interface`. Its lengths are in units, and its times in seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_schema(client: *mut Client, schema: *mut Value) -> Code {
    unsafe { with_client(client, |client| put(schema, || Ok(client.schema()))) }
}

/// Walks in a direction of any length until told otherwise; 0, 0 stops. It has no answer.
///
/// Call it as often as you like. Only changes are sent, and the walk goes on after a death or a reconnection.
/// While the game does not poll, the player halts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_walk(client: *mut Client, x: f64, z: f64) -> Code {
    unsafe { with_client(client, |client| client.walk(x, z)) }
}

/// Does a built-in action: `use`, `inspect`, `attack` or `recruit` to `target`, or `whistle`.
///
/// Unless `action` is null, it gets the number that the answer will have. So it does in the next two functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_act(
    client: *mut Client,
    name: *const c_char,
    target: u64,
    action: *mut u64,
) -> Code {
    unsafe {
        send(client, action, |_| match border::text(name)? {
            "use" => Ok(Action::Use(EntityId(target))),
            "inspect" => Ok(Action::Inspect(EntityId(target))),
            "attack" => Ok(Action::Attack(EntityId(target))),
            "recruit" => Ok(Action::Recruit(EntityId(target))),
            "whistle" => Ok(Action::Whistle),
            _ => Err(Code::BadArgument),
        })
    }
}

/// Does an action of the schema, with a `target` or 0, and `count` arguments.
///
/// A point is a list of two numbers, x and z. No other argument is a list or a map. The action's cooldown, dash and
/// launch are predicted from this call on, and are taken back if the server refuses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_do(
    client: *mut Client,
    name: *const c_char,
    target: u64,
    arguments: *const Value,
    count: usize,
    action: *mut u64,
) -> Code {
    unsafe {
        send(client, action, |_| {
            let (name, arguments) = (border::text(name)?.into(), border::arguments(arguments, count)?);
            Ok(Action::Do { name, target: (target != 0).then_some(EntityId(target)), arguments })
        })
    }
}

/// Says up to 200 characters to all players.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_say(client: *mut Client, text: *const c_char, action: *mut u64) -> Code {
    unsafe { send(client, action, |_| Ok(Action::Chat(border::text(text)?.into()))) }
}

/// Reads whether the action at this index of the schema's is there for the player, on a `target` or 0.
///
/// It is true if so, false if the action is hidden, and text that says why if it is greyed out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_offer(client: *mut Client, index: usize, target: u64, offer: *mut Value) -> Code {
    let target = (target != 0).then_some(EntityId(target));
    unsafe { with_client(client, |client| put(offer, || client.offer(index, target).ok_or(Code::NotFound))) }
}

/// Reads how long it is until the action of this name is worth doing again. Uses that have no answer yet count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_cooldown(client: *mut Client, name: *const c_char, seconds: *mut f64) -> Code {
    unsafe { with_client(client, |client| put(seconds, || Ok(client.cooldown(border::text(name)?)))) }
}

/// Reads a projectile that the player has launched and the server has not answered for, to be drawn at once.
///
/// Count `index` up from 0 until it gives `COLDFLAME_NOT_FOUND`. On the answer, an entity carries on from its place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn coldflame_launch(client: *mut Client, index: usize, launch: *mut Launch) -> Code {
    unsafe { with_client(client, |client| put_sized(launch, || client.launch(index).ok_or(Code::NotFound))) }
}
