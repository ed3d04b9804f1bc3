//! The built-in rules, as mods see them. Nothing else in this crate knows of those.
//!
//! In a world that has a rule off, its properties are nil and its methods fail with the reason.

use coldflame_engine::save::Coded;
use coldflame_engine::text::quoted;
use coldflame_engine::{Entity, Game, World};
use coldflame_protocol::{TorchMode, Value};
use coldflame_sim::torches::{self, SetTorch, TorchOrder};
use coldflame_sim::{HookCall, brains, coach, corpses, day, fighting, followers, sanity, vanishing};
use mlua::{FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua};

use super::entity::{existing, properties, require};
use super::world::handles;
use super::{Library, Mistake, obey};
use crate::convert::{Handle, position, seconds, thousandths, ticks, whole};
use crate::errors;
use crate::limits::CALL;
use crate::load::Loading;

properties!(|world, entity| {
    "is_alive" => under("fighting", world, fighting::health(entity)).map_or(entity.is_player(), |health| health > 0),
    "health" => under("fighting", world, fighting::health(entity)).map(whole),
    "max_health" => under("fighting", world, fighting::full_health(world, entity)).map(whole),
    "sanity" => under("sanity", world, sanity::of(entity)).map(whole),
    "max_sanity" => under("sanity", world, sanity::of(entity)).map(|_| whole(sanity::max(world))),
    "target" => under("brains", world, brains::target(entity)).map(Handle),
    "leader" => under("followers", world, followers::leader(entity)).map(Handle),
    "is_on" => under("torches", world, torches::state(entity)).map(|torch| torch.on),
    "mode" => under("torches", world, torches::state(entity)).map(|torch| torch.mode.name()),
    "is_coaching" => world.has_tag(entity, "coaching"),
    "is_buffed" => coach::is_buffed(entity) && world.has_rule("coach"),
    "vanishes_in" => under("vanishing", world, vanishing::countdown(world, entity)).map(seconds),
});

/// An entity keeps a rule's state while the rule is off, as in a world that it only visits.
fn under<T>(rule: &str, world: &World, value: Option<T>) -> Option<T> {
    value.filter(|_| world.has_rule(rule))
}

/// The functions of one rule, which fail where it is off.
struct Of<'a>(&'static str, &'a Library<'a>);

impl Of<'_> {
    fn add<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, &mut Game<'_>, A) -> Result<R, Mistake> + Send + 'static,
    ) -> mlua::Result<()> {
        let rule = self.0;
        self.1.add(name, move |lua, game, arguments| {
            if !game.world().has_rule(rule) {
                return Err(format!("this needs `{rule}` among the `mechanics` of the world's preset").into());
            }
            function(lua, game, arguments)
        })
    }
}

/// Adds their functions to `game`.
pub(super) fn install(game: &Library<'_>) -> mlua::Result<()> {
    game.table.set("corpses", corpse_manager(game.lua)?)?;
    game.add("phase", |_, game, ()| Ok(game.world().clock().phase(game.world().tick()).name()))?;
    game.add("day", |_, game, ()| Ok(day::number(game.world())))?;
    game.add("is_lit", |_, game, (x, z)| Ok(torches::is_lit(game.world(), game.zone().at(position(x, z, u32::MAX)?))))?;
    for (name, role) in [("persist_source", corpses::PERSIST_SOURCE), ("vanish_hook", vanishing::VANISH_HOOK)] {
        game.add_plain(name, move |_, (key, run): (String, Function)| {
            Loading::register(Some(&run.clone()), |mechanic, vm, place| {
                mechanic.hook(role, &key, move |game: &mut Game<'_>, id, _: &[Value]| {
                    vm.call(game, place, CALL, |lua| errors::call::<bool>(lua, &run, Handle(id)))
                })
            })
        })?;
    }
    Ok(())
}

fn corpse_manager(lua: &Lua) -> mlua::Result<mlua::Table> {
    let manager = Library { lua, table: lua.create_table()? };
    manager.add("all", |lua, game, ()| handles(lua, corpses::all(game.world())))?;
    manager.add("count", |_, game, ()| Ok(corpses::count(game.world())))?;
    manager.add("limit", |_, game, ()| Ok(corpses::limit(game.world())))?;
    manager.add("is_full", |_, game, ()| Ok(corpses::is_full(game.world())))?;
    manager.add("would_retain", |_, game, Handle(id)| {
        existing(game, id)?;
        Ok(game.change(|world| Ok(corpses::would_retain(world, id)))?)
    })?;
    manager.add("sources", |_, game, ()| {
        Ok(Vec::from_iter(corpses::sources(game.world()).into_iter().map(str::to_owned)))
    })?;
    Of("corpses", &manager).add(
        "add_source",
        |_, game, (key, kinds, age): (String, Option<Vec<String>>, Option<f64>)| {
            let Some(kinds) = kinds else { return Ok(game.change(|world| corpses::restore_source(world, &key))?) };
            let rule = corpses::rule_of_kinds(kinds, age.map(ticks).transpose()?.map(u64::from));
            obey(game, &corpses::AddSource { key, rule }.into())
        },
    )?;
    Of("corpses", &manager).add("remove_source", |_, game, key| obey(game, &corpses::RemoveSource { key }.into()))?;
    Ok(manager.table)
}

/// Adds their methods to those of an entity.
pub(super) fn methods(entity: &Library<'_>) -> mlua::Result<()> {
    creatures(entity)?;
    core_mechanics(entity)
}

fn is_mortal(_: &World, entity: &Entity) -> bool {
    fighting::health(entity).is_some()
}

fn is_creature(_: &World, entity: &Entity) -> bool {
    fighting::is_creature(entity)
}

fn creatures(entity: &Library<'_>) -> mlua::Result<()> {
    Of("fighting", entity).add("hurt", |_, game, (Handle(id), amount, by): (_, f64, Option<Handle>)| {
        let (amount, attacker) = (thousandths(amount)?, by.map(|by| by.0));
        Ok(game.change_a("mortal", (id, is_mortal), |world| fighting::hurt(world, id, amount, attacker))?)
    })?;
    Of("fighting", entity).add("heal", |_, game, (Handle(id), amount)| {
        let amount = thousandths(amount)?;
        Ok(game.change_a("mortal", (id, is_mortal), |world| fighting::heal(world, id, amount))?)
    })?;
    Of("fighting", entity)
        .add("kill", |_, game, Handle(id)| obey(game, &fighting::Kill { target: id.into() }.into()))?;
    Of("fighting", entity).add("revive", |_, game, Handle(id)| {
        existing(game, id)?;
        Ok(game.change(|world| fighting::revive(world, id))?)
    })?;
    Of("brains", entity).add("set_target", |_, game, (Handle(id), target): (_, Option<Handle>)| {
        Ok(game.change_a("a creature", (id, is_mortal), |world| brains::set_target(world, id, target.map(|it| it.0)))?)
    })?;
    Of("sanity", entity).add("set_sanity", |_, game, (Handle(id), amount): (_, f64)| {
        require(game, !amount.is_nan(), "sanity is a number", amount)?;
        let thousandths = thousandths(amount.max(0.0))?.min(sanity::max(game.world()));
        obey(game, &sanity::SetSanity { player: id.into(), thousandths }.into())
    })?;
    Of("followers", entity).add("follow", |_, game, (Handle(id), leader)| match leader {
        Some(Handle(leader)) => obey(game, &followers::Follow { follower: id.into(), player: leader.into() }.into()),
        None => Ok(game.change_a("a creature", (id, is_creature), |world| followers::dismiss(world, id))?),
    })?;
    entity.add("followers", |lua, game, Handle(id)| handles(lua, followers::of(game.world(), existing(game, id)?)))
}

fn core_mechanics(entity: &Library<'_>) -> mlua::Result<()> {
    let turns = [("turn_on", TorchOrder::Turn { on: true }), ("turn_off", TorchOrder::Turn { on: false })];
    for (name, order) in turns.into_iter().chain([("toggle", TorchOrder::Toggle)]) {
        Of("torches", entity)
            .add(name, move |_, game, Handle(id)| obey(game, &SetTorch { target: id.into(), order }.into()))?;
    }
    Of("torches", entity).add("set_mode", |_, game, (Handle(id), name): (_, String)| {
        let unknown = || format!("{} is not normal, stuck-on, stuck-off or broken", quoted(&name));
        let order = TorchOrder::Mode { mode: Coded(TorchMode::from_name(&name).ok_or_else(unknown)?) };
        obey(game, &SetTorch { target: id.into(), order }.into())
    })?;
    Of("vanishing", entity).add("set_vanish", |_, game, (Handle(id), on, hook): (_, bool, Option<String>)| {
        obey(game, &vanishing::SetVanish { target: id.into(), on, hook: hook.map(HookCall::plain) }.into())
    })?;
    Of("coach", entity).add("set_coaching", |_, game, (Handle(id), on)| {
        obey(game, &coach::SetCoaching { player: id.into(), on }.into())
    })?;
    Of("coach", entity).add("coach_now", |_, game, Handle(id)| {
        Ok(game.change_a("a coach", (id, |_, entity| coach::is_coach(entity)), |world| coach::attempt(world, id))?)
    })?;
    Of("coach", entity).add("buff", |_, game, Handle(id)| {
        Ok(game.change_a("a creature", (id, is_creature), |world| coach::give_buff(world, id))?)
    })
}
