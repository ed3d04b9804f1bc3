//! A component as a mod holds it, and one entity's state for it.

use std::sync::Arc;

use coldflame_engine::Search;
use coldflame_protocol::{EntityId, Value};
use mlua::{AnyUserData, Error, Function, Lua, MetaMethod, UserData, UserDataMethods};

use super::{charge, interface, register, with_game, world};
use crate::convert::{Handle, from_lua, to_lua};

/// Just a name, so it stands for the same thing in any world.
pub(super) struct ComponentRef(pub(super) Arc<str>);

impl UserData for ComponentRef {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("of", |lua, this, entity: Option<Handle>| {
            let Some(Handle(id)) = entity else { return Ok(None) };
            with_game(|game| Ok(game.world().has_component(id, &this.0)))?.then(|| this.state_of(lua, id)).transpose()
        });
        methods.add_method("add", |lua, this, (Handle(id), fields): (Handle, mlua::Value)| {
            let fields = match from_lua(&fields)? {
                Value::Map(fields) => fields,
                Value::Nothing => Arc::default(),
                Value::List(items) if items.is_empty() => Arc::default(),
                _ => return Err(Error::runtime("the fields to set go in a table, by name")),
            };
            with_game(|game| {
                game.add(id, &this.0)?;
                fields.iter().try_for_each(|(field, value)| game.set(id, &this.0, field, value.clone()))
            })?;
            this.state_of(lua, id)
        });
        methods.add_method("stored", |lua, this, Handle(id)| {
            let fields = with_game(|game| Ok(game.world().written_fields(id, &this.0)?))?.into();
            charge(lua, size(&fields))?;
            to_lua(lua, &fields)
        });
        methods.add_method("remove", |_, this, Handle(id)| with_game(|game| game.remove(id, &this.0)));
        methods.add_method("all", |lua, this, ()| {
            let mut search = Search::default();
            search.component = Some(&this.0);
            with_game(|game| world::find(lua, game, &search).map_err(|mistake| mistake.0))
        });
        methods.add_method("count", |_, this, ()| with_game(|game| Ok(game.world().count_with(&this.0)?)));
        methods.add_method("action", |_, this, arguments| register::action(Some(&this.0), arguments));
        methods
            .add_method("timer", |_, this, (name, run): (String, Function)| register::timer(Some(&this.0), &name, run));
        methods.add_method("on", |_, this, (event, run): (String, Function)| {
            register::listener(Some(&this.0), &event, run)
        });
        methods.add_method("show", |_, this, (name, node): (String, _)| interface::stand(Some(&this.0), &name, &node));
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.0.to_string()));
    }
}

impl ComponentRef {
    /// Under a memory limit mlua makes a protected call for each allocation, which costs more than the allocation. So
    /// the limit is lifted for this small one, unless it is near.
    fn state_of(&self, lua: &Lua, id: EntityId) -> mlua::Result<AnyUserData> {
        const NEAR_BYTES: usize = 64 << 10;
        let limit = lua.set_memory_limit(0)?;
        if lua.used_memory() + NEAR_BYTES > limit {
            lua.set_memory_limit(limit)?;
        }
        let state = lua.create_userdata(State { id, component: Arc::clone(&self.0) });
        lua.set_memory_limit(limit).and(state)
    }
}

/// Holds nothing itself: each field is read from the world, and written to it. Its name is copied out of Luau, which
/// mlua does more quickly than it lends one.
struct State {
    id: EntityId,
    component: Arc<str>,
}

/// Copying a list or a map is charged by its length.
pub(super) fn size(value: &Value) -> u64 {
    match value {
        Value::List(items) => items.iter().map(|item| 2 + size(item)).sum(),
        Value::Map(entries) => entries.values().map(|value| 4 + size(value)).sum(),
        _ => 0,
    }
}

impl UserData for State {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, field: String| {
            let value = with_game(|game| game.get(this.id, &this.component, &field).cloned())?;
            if let steps @ 1.. = size(&value) {
                charge(lua, steps)?;
            }
            to_lua(lua, &value)
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, this, (field, value): (String, mlua::Value)| {
            let value = from_lua(&value)?;
            if let steps @ 1.. = size(&value) {
                charge(lua, steps)?;
            }
            with_game(|game| game.set(this.id, &this.component, &field, value))
        });
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| {
            with_game(|game| {
                let fields = game.world().components(this.id).find(|(name, _)| *name == &*this.component);
                Ok(serde_json::json!(fields.map(|(_, fields)| fields)).to_string())
            })
        });
    }
}
