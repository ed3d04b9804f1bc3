//! What mods change of how the game is shown and heard: an entity's look, a player's music and camera, and effects.

use coldflame_protocol::component::{Restyle, Staged};
use coldflame_protocol::{Components, EntityId, Event, Fields, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, json};

use super::mechanic::{Failure, Game, check_room_to_pass};
use super::{Happening, World};
use crate::content::looks::{self, Camera, Colour, Controls};
use crate::limits::NAME_BYTES_MAX;
use crate::state::{Appearance, Entity, Location};
use crate::text::{line_for_players, suggestion};

impl Game<'_> {
    /// Changes these keys of the entity's look. `false` takes one back to what its prefab has, and `None` all of them.
    pub fn set_look(&mut self, id: EntityId, changes: Option<&Fields>) -> Result<(), Failure> {
        let mut keys = Map::new();
        if let Some(changes) = changes {
            keys = self.world().entity(id).map(Entity::look).unwrap_or_default();
            for (key, value) in changes {
                keys.insert(key.clone(), if *value == Value::Boolean(false) { json!(null) } else { json!(value) });
            }
        }
        let mut restyle: looks::Restyle = read(keys.into())?;
        restyle.label = restyle.label.as_deref().map(line_for_players);
        if [&restyle.label, &restyle.state].into_iter().flatten().any(|text| text.len() > NAME_BYTES_MAX) {
            return Err(format!("a look's label and state are at most {NAME_BYTES_MAX} bytes long").into());
        }
        if let Some(name) = restyle.like.as_ref().filter(|_| changes.is_some_and(|keys| keys.contains_key("like"))) {
            self.world().catalog().library.require_look(name)?;
        }
        self.change(|world| edit(world, id, |appearance| appearance.look = compact(&restyle)))
    }

    /// Has this player hear that sound as music, or with an empty name silence, or with `None` the zone's music.
    pub fn set_music(&mut self, player: EntityId, sound: Option<&str>) -> Result<(), Failure> {
        if let Some(name) = sound.filter(|name| !name.is_empty()) {
            self.world().catalog().library.require_sound(name)?;
        }
        self.edit_player(player, |appearance| appearance.music = sound.map(str::to_owned))
    }

    /// Gives this player a camera with these keys, or with none the zone's.
    pub fn set_camera(&mut self, player: EntityId, keys: &Fields) -> Result<(), Failure> {
        let camera: Camera = read(json!(keys))?;
        self.edit_player(player, |appearance| appearance.camera = compact(&camera))
    }

    fn edit_player(&mut self, id: EntityId, change: impl FnOnce(&mut Appearance)) -> Result<(), Failure> {
        self.change_a("a player", (id, |_, entity| entity.is_player()), |world| _ = edit(world, id, change))
    }

    /// Shows the effect of that name at an entity, to those who see it.
    pub fn effect(&mut self, id: EntityId, name: &str) -> Result<(), Failure> {
        self.world().catalog().library.require_effect(name)?;
        let at = self.world().carrier(id).ok_or_else(|| format!("entity {id} has gone"))?.position();
        self.emit(id, Event::Effect { name: name.to_owned(), at })
    }

    /// Shows the effect of that name at a place, to those who see the place.
    pub fn effect_at(&mut self, Location { zone, position }: Location, name: &str) -> Result<(), Failure> {
        self.change(|world| {
            world.catalog().library.require_effect(name)?;
            check_room_to_pass(world)?;
            let event = Event::Effect { name: name.to_owned(), at: position };
            world.outputs.events.push(Happening { id: EntityId::WORLD, zone, position, event });
            Ok(())
        })
    }

    /// Has a few words or a number float up from an entity.
    pub fn float(&mut self, id: EntityId, text: &str, colour: Option<String>) -> Result<(), Failure> {
        let colour = colour.map(Colour::try_from).transpose()?.map(|colour| colour.0).unwrap_or_default();
        self.emit(id, Event::Float { text: line_for_players(text), colour })
    }
}

impl Entity {
    /// The keys of its look that a mechanic has [set](Game::set_look).
    pub fn look(&self) -> Map<String, serde_json::Value> {
        self.appearance().and_then(|appearance| serde_json::from_str(&appearance.look).ok()).unwrap_or_default()
    }
}

/// Adds what a mechanic has changed of the entity's look.
pub(crate) fn describe(entity: &Entity, out: &mut Components) {
    if let Some(appearance) = entity.appearance().filter(|appearance| !appearance.look.is_empty()) {
        out.push(Restyle(&appearance.look));
    }
}

#[derive(Serialize)]
struct Staging<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    camera: Option<&'a Camera>,
    #[serde(skip_serializing_if = "Option::is_none")]
    controls: Option<&'a Controls>,
    #[serde(skip_serializing_if = "Option::is_none")]
    music: Option<&'a String>,
}

/// Adds the player's music, camera and controls, unless all are as clients have them anyway.
pub(crate) fn describe_to_player(world: &World, player: &Entity, out: &mut Components) {
    let Some(preset) = world.zone(player.zone()).and_then(|zone| world.catalog().preset(zone.preset())) else { return };
    let own = player.appearance();
    let music = own.and_then(|own| own.music.as_ref()).or(preset.music.as_ref().map(|name| name.get_ref()));
    let own_camera = own.filter(|own| !own.camera.is_empty()).and_then(|own| serde_json::from_str(&own.camera).ok());
    let (camera, controls) = (own_camera.as_ref().or(preset.camera.as_ref()), preset.controls.as_ref());
    if (camera.is_some() || controls.is_some() || music.is_some())
        && let Ok(json) = serde_json::to_string(&Staging { camera, controls, music })
    {
        out.push(Staged(&json));
    }
}

fn edit(world: &mut World, id: EntityId, change: impl FnOnce(&mut Appearance)) -> Result<(), String> {
    let before = world.entity(id).ok_or_else(|| format!("entity {id} has gone"))?.appearance();
    let mut after = before.cloned().unwrap_or_default();
    change(&mut after);
    let after = (after != Appearance::default()).then(|| Box::new(after));
    if after.as_deref() != before
        && let Some(entity) = world.entity_mut(id)
    {
        entity.sparse_mut().appearance = after;
    }
    Ok(())
}

/// An error names the key, or the one that was likely meant.
fn read<T: DeserializeOwned>(keys: serde_json::Value) -> Result<T, String> {
    serde_path_to_error::deserialize(keys).map_err(|error| {
        let message = error.inner().to_string();
        let mut words = message.split('`').skip(1).step_by(2);
        match words.next().filter(|_| message.starts_with("unknown field")) {
            Some(word) => message.replacen("field", "key", 1) + &suggestion(word, words),
            None => format!("`{}`: {message}", error.path()),
        }
    })
}

/// As JSON without the keys that are not set, or empty if none is.
fn compact(keys: &impl Serialize) -> String {
    let serde_json::Value::Object(mut keys) = json!(keys) else { return String::new() };
    keys.retain(|_, value| !value.is_null());
    if keys.is_empty() { String::new() } else { json!(keys).to_string() }
}
