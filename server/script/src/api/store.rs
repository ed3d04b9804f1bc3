//! A store as a mod holds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_engine::text::{check_name, quoted};
use coldflame_engine::{Game, Records};
use coldflame_protocol::Value;
use mlua::{Error, Lua, MetaMethod, Table, UserData, UserDataMethods};
use serde::Deserialize;

use super::component::size;
use super::{Library, Mistake, charge, with_game};
use crate::convert::{from_lua, options, to_lua};
use crate::foreign::LOADING;
use crate::limits::CHANGE_STEPS;
use crate::load::Loading;

/// Just a name, so it stands for the same thing in any world.
struct StoreRef(Arc<str>);

/// The place of the mod that has named each store as it loaded.
#[derive(Default)]
struct Owners(BTreeMap<String, usize>);

/// A part of what is in the order of its keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Page {
    pub(super) prefix: String,
    pub(super) after: Option<String>,
    pub(super) limit: Option<usize>,
}

pub(super) fn install(game: &Library<'_>) -> mlua::Result<()> {
    game.lua.set_app_data(Owners::default());
    game.add_plain("store", |lua, name: String| {
        check_name(&name).map_err(Error::runtime)?;
        if LOADING.is_set() {
            claim(lua, &name)?;
        }
        Ok(StoreRef(name.into()))
    })?;
    game.add("stores", |lua, game, ()| {
        let counts = Vec::from_iter(game.world().stores().map(|(name, records)| (name, records.count())));
        charge(lua, 4 * counts.len() as u64)?;
        Ok(lua.create_table_from(counts)?)
    })
}

/// Two mods that happen to choose one name would mix their records.
fn claim(lua: &Lua, name: &str) -> mlua::Result<()> {
    let mut loading = 0;
    Loading::register(None, |mechanic, _, place| {
        loading = place;
        mechanic
    })?;
    let owner = lua.app_data_mut::<Owners>().map(|mut owners| *owners.0.entry(name.to_owned()).or_insert(loading));
    if owner != Some(loading) {
        return Err(Error::runtime(format!("another mod has the store {}; choose another name", quoted(name))));
    }
    Ok(())
}

impl StoreRef {
    /// Gives the default for a store that is empty.
    fn read<T: Default>(
        &self,
        lua: &Lua,
        read: impl FnOnce(&Game<'_>, &Records) -> Result<T, Mistake>,
    ) -> mlua::Result<T> {
        charge(lua, CHANGE_STEPS)?;
        with_game(|game| match game.world().records(&self.0) {
            Some(records) => read(game, records).map_err(|Mistake(failure)| failure),
            None => Ok(T::default()),
        })
    }
}

/// What finding a place among so many is charged.
fn rank_steps(records: &Records) -> u64 {
    (records.count().min(256) + records.count() / 2048) as u64
}

fn entries<'a>(lua: &Lua, game: &Game<'_>, all: impl Iterator<Item = (&'a str, Value)>) -> Result<Vec<Table>, Mistake> {
    let mut entries = Vec::new();
    if game.world().is_migrating_travellers() {
        return Ok(entries);
    }
    for (key, value) in all {
        charge(lua, CHANGE_STEPS + size(&value))?;
        let entry = lua.create_table_with_capacity(0, 2)?;
        entry.raw_set("key", key)?;
        entry.raw_set("value", to_lua(lua, &value)?)?;
        entries.push(entry);
    }
    Ok(entries)
}

impl UserData for StoreRef {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("get", |lua, this, key: String| {
            let value = this.read(lua, |_, records| Ok(records.get(&key).cloned().unwrap_or_default()))?;
            charge(lua, size(&value))?;
            to_lua(lua, &value)
        });
        methods.add_method("set", |lua, this, (key, value): (String, mlua::Value)| {
            let value = from_lua(&value)?;
            charge(lua, 2 * CHANGE_STEPS + size(&value))?;
            with_game(|game| game.set_record(&this.0, &key, value))
        });
        methods.add_method("delete", |lua, this, key: String| {
            charge(lua, 2 * CHANGE_STEPS)?;
            with_game(|game| game.set_record(&this.0, &key, Value::Nothing))
        });
        methods.add_method("clear", |lua, this, ()| {
            charge(lua, CHANGE_STEPS)?;
            with_game(|game| game.clear_records(&this.0))
        });
        methods.add_method("count", |lua, this, ()| this.read(lua, |_, records| Ok(records.count())));
        methods.add_method("list", |lua, this, page: mlua::Value| {
            let Page { prefix, after, limit } = options(&page)?;
            this.read(lua, |game, records| {
                let page = records.list(&prefix, after.as_deref()).take(limit.unwrap_or(usize::MAX));
                entries(lua, game, page.map(|(key, value)| (key, value.clone())))
            })
        });
        methods.add_method("top", |lua, this, (count, skipped): (usize, Option<usize>)| {
            this.read(lua, |game, records| {
                charge(lua, rank_steps(records))?;
                let top = records.top(skipped.unwrap_or(0)).take(count);
                entries(lua, game, top.map(|(key, number)| (key, number.into())))
            })
        });
        methods.add_method("rank", |lua, this, key: String| {
            this.read(lua, |_, records| {
                charge(lua, rank_steps(records))?;
                Ok(records.rank(&key))
            })
        });
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.0.to_string()));
    }
}
