//! Mechanics' timers. They run after the built-in ones of their tick, in the order that they were set.

use std::sync::Arc;

use coldflame_protocol::EntityId;

use super::extras::NamedTimer;
use super::undo::Undo;
use super::{Failure, Occasion};
use crate::World;
use crate::limits::TIMERS_PER_ENTITY_MAX;
use crate::text::{quoted, suggestion};

impl World {
    pub(super) fn set_named_timer(&mut self, id: EntityId, name: &str, ticks: u64) -> Result<(), String> {
        self.check_exists(id)?;
        let Some(namesakes) = self.registry.timers.get(name) else {
            let hint = suggestion(name, self.registry.timers.keys().map(|name| &**name));
            return Err(format!("there is no timer {}{hint}", quoted(name)));
        };
        let fits = |component: &Arc<str>| self.has_component(id, component);
        let hook = namesakes.iter().find(|hook| hook.component.as_ref().is_none_or(fits));
        let hook =
            hook.ok_or_else(|| format!("the timer {} is for a component that this entity lacks", quoted(name)))?;
        let (name, component) = (Arc::clone(&hook.name), hook.component.clone());
        let timer = NamedTimer { name, component, due: self.state.time + ticks.max(1), order: self.state.next_order };
        match self.extras(id) {
            Some(extras) if extras.timers.len() >= TIMERS_PER_ENTITY_MAX => {
                return Err(format!("an entity can have at most {TIMERS_PER_ENTITY_MAX} timers"));
            }
            Some(_) => self.calls.record(Undo::Timer(id)),
            None => self.remember(id),
        }
        self.state.next_order += 1;
        self.index.named_timers.insert(timer.queue_key(), id);
        self.extras_unrecorded(id).into_iter().zip([timer]).for_each(|(extras, timer)| extras.timers.push(timer));
        Ok(())
    }

    pub(super) fn cancel_named_timers(&mut self, id: EntityId, name: &str) {
        if self.named_timer_ticks_left(id, name).is_some() {
            self.remember(id);
            let timers = self.extras_unrecorded(id).map(|extras| &mut extras.timers);
            let cancelled =
                Vec::from_iter(timers.into_iter().flat_map(|all| all.extract_if(.., |one| &*one.name == name)));
            cancelled.iter().for_each(|timer| timer.leave_index(&mut self.index));
        }
    }

    /// Until the soonest of that name.
    pub(super) fn named_timer_ticks_left(&self, id: EntityId, name: &str) -> Option<u64> {
        let namesakes = self.extras(id)?.timers.iter().filter(|timer| &*timer.name == name);
        namesakes.map(|timer| timer.due.saturating_sub(self.state.time)).min()
    }

    pub(super) fn wake_dormant_timers(&mut self) {
        self.index.named_timers.append(&mut self.index.dormant_timers);
    }

    pub(crate) fn run_due_named_timers(&mut self) {
        while let Some(next) = self.index.named_timers.first_entry().filter(|next| next.key().0 <= self.state.time) {
            let ((key, id), registry) = (next.remove_entry(), Arc::clone(&self.registry));
            let all = self.extras(id).map_or(&[][..], |extras| &extras.timers);
            let Some(place) = all.iter().position(|timer| timer.queue_key() == key) else { continue };
            let mut namesakes = registry.timers.get(&all[place].name).into_iter().flatten();
            let hook = namesakes.find(|hook| hook.component == all[place].component && self.is_on(hook.mechanic));
            let Some(hook) = hook else {
                self.index.dormant_timers.insert(key, id);
                continue;
            };
            self.open_step();
            let timer = self.extras_unrecorded(id).map(|extras| extras.timers.remove(place));
            let is_put_off =
                self.applies(hook, id) && self.call(hook, Occasion::Deferrable, id, &[]) == Err(Failure::Busy);
            self.close_step();
            if is_put_off {
                self.extras_unrecorded(id)
                    .zip(timer)
                    .into_iter()
                    .for_each(|(all, timer)| all.timers.insert(place, timer));
                self.index.named_timers.insert(key, id);
                return;
            }
        }
    }
}
