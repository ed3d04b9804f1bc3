//! All that a world's mechanics have registered, checked and sorted for look-up.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::schema::Schema;
use rustc_hash::FxHashMap;

use super::components::Definition;
use super::mechanic::Hook;
use super::{Action, Mechanic};
use crate::limits::{REGISTERED_MAX, SCHEMA_BYTES_MAX, SOURCES_MAX};
use crate::text::{check_name, quoted, suggestion};
use crate::{Callbacks, Content, USAGE};

#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) is_unlisted: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Registry {
    pub(crate) mechanics: Vec<Member>,
    pub(crate) components: Vec<Definition>,
    component_places: FxHashMap<Arc<str>, usize>,
    pub(crate) actions: BTreeMap<Arc<str>, Vec<(Action, Hook)>>,
    pub(crate) timers: BTreeMap<Arc<str>, Vec<Hook>>,
    pub(crate) listeners: FxHashMap<Arc<str>, Vec<Hook>>,
    pub(crate) persist_sources: BTreeMap<Arc<str>, Hook>,
    pub(crate) vanish_hooks: BTreeMap<Arc<str>, Hook>,
    pub(crate) commands: BTreeMap<Arc<str>, (String, Hook)>,
    /// As JSON, unless it is empty.
    pub(crate) schema: Option<Arc<str>>,
}

impl Registry {
    /// Registers the program's mechanics and then the content's mods, and checks the content against them.
    pub(crate) fn new(callbacks: &Callbacks, content: &Content) -> Result<Arc<Self>, String> {
        let registry = Self::unchecked(callbacks, content)?;
        content.check_against(&registry, callbacks).map_err(|error| error.to_string())?;
        Ok(registry)
    }

    pub(crate) fn unchecked(callbacks: &Callbacks, content: &Content) -> Result<Arc<Self>, String> {
        let mods = match (&callbacks.mod_loader, content.mods()) {
            (Some(loader), mods) => loader.load(mods)?,
            (None, []) => Vec::new(),
            (None, [first, ..]) => {
                return Err(format!("this program cannot run mods, such as {}", quoted(first.name())));
            }
        };
        let (mut registry, mut schema) = (Self::default(), Schema::default());
        for mechanic in callbacks.mechanics.iter().cloned().chain(mods) {
            let name = quoted(&mechanic.name);
            schema.actions.extend(mechanic.actions.iter().map(|(action, _)| action.describe(content.rules())));
            registry.add(mechanic).map_err(|mistake| format!("in {name}: {mistake}"))?;
        }
        registry.check_components_are_known()?;
        for component in &mut registry.components {
            let mut targets = schema.actions.iter().filter_map(|action| action.target.as_ref()?.component.as_deref());
            let is_targeted = targets.any(|name| name == &*component.name);
            schema.components.extend(component.publish(schema.components.len(), is_targeted));
        }
        schema.looks = content.looks();
        let json = serde_json::to_string(&schema).map_err(|error| error.to_string())?;
        if json.len() > SCHEMA_BYTES_MAX {
            return Err(format!("components, actions and pictures come to over {} KiB", SCHEMA_BYTES_MAX / 1024));
        }
        registry.schema = (schema != Schema::default()).then(|| json.into());
        Ok(Arc::new(registry))
    }

    fn add(&mut self, mechanic: Mechanic) -> Result<(), String> {
        let Mechanic { name, version, is_unlisted, components, actions, timers, listeners, .. } = mechanic;
        check_name(&name)?;
        if self.mechanics.iter().any(|other| other.name == name) {
            return Err("another mechanic has that name".into());
        }
        let counts = [components.len(), actions.len(), timers.len(), listeners.len(), mechanic.commands.len()];
        if counts.into_iter().chain([mechanic.vanish_hooks.len()]).any(|count| count > REGISTERED_MAX) {
            return Err(format!("it registers over {REGISTERED_MAX} things of one kind"));
        }
        let place = self.mechanics.len();
        self.mechanics.push(Member { name, version, is_unlisted });
        let own = |hook: Hook| check_name(&hook.name).map(|()| Hook { mechanic: place, ..hook });
        let taken = |hook: &Hook| Err(format!("{hook:?} is registered already"));

        for component in components {
            let definition = Definition::new(component)?;
            if self.component_places.insert(Arc::clone(&definition.name), self.components.len()).is_some() {
                return Err(format!("the component {} is registered already", quoted(&definition.name)));
            }
            self.components.push(definition);
        }
        for (action, hook) in actions {
            let hook = own(hook)?;
            let namesakes = self.actions.entry(Arc::clone(&hook.name)).or_default();
            action.check().map_err(|mistake| format!("{hook:?} {mistake}"))?;
            if namesakes.iter().any(|(other, _)| other.clashes_with(&action)) {
                return taken(&hook);
            }
            namesakes.push((action, hook));
        }
        for hook in timers.into_iter().map(own) {
            let hook = hook?;
            let namesakes = self.timers.entry(Arc::clone(&hook.name)).or_default();
            if namesakes.iter().any(|other| other.component == hook.component) {
                return taken(&hook);
            }
            namesakes.push(hook);
            // One for any entity is the last resort.
            namesakes.sort_by_key(|hook| hook.component.is_none());
        }
        for hook in listeners.into_iter().map(own) {
            let hook = hook?;
            self.listeners.entry(Arc::clone(&hook.name)).or_default().push(hook);
        }
        let keyed =
            [(mechanic.persist_sources, &mut self.persist_sources), (mechanic.vanish_hooks, &mut self.vanish_hooks)];
        for (hooks, table) in keyed {
            for hook in hooks {
                table.insert(Arc::clone(&hook.name), own(hook)?).as_ref().map_or(Ok(()), taken)?;
            }
        }
        if self.persist_sources.len() > SOURCES_MAX {
            return Err(format!("a world can have at most {SOURCES_MAX} persist sources"));
        }
        for (help, hook) in mechanic.commands {
            let (name, hook) = (Arc::<str>::from(hook.name.to_lowercase()), own(hook)?);
            if USAGE.iter().any(|(verb, ..)| *verb == &*name) || self.commands.contains_key(&name) {
                return taken(&hook);
            }
            self.commands.insert(name, (help, hook));
        }
        Ok(())
    }

    fn check_components_are_known(&self) -> Result<(), String> {
        let filters = self.timers.values().chain(self.listeners.values()).flatten();
        let filters = filters.filter_map(|hook| hook.component.as_deref());
        let targets = self.actions.values().flatten().filter_map(|(action, _)| action.component());
        // The least, as the tables have no order.
        let unknown = filters.chain(targets).filter(|name| self.component(name).is_err()).min();
        unknown.map_or(Ok(()), |name| self.component(name).map(drop))
    }

    #[inline]
    pub(crate) fn find_component(&self, name: &str) -> Option<&Definition> {
        self.component_places.get(name).map(|place| &self.components[*place])
    }

    #[inline]
    pub(crate) fn component(&self, name: &str) -> Result<&Definition, String> {
        self.find_component(name).ok_or_else(|| {
            let hint = suggestion(name, self.components.iter().map(|component| &*component.name));
            format!("there is no component {}{hint}", quoted(name))
        })
    }

    pub(crate) fn knows_vanish_hook(&self, key: &str, callbacks: &Callbacks) -> bool {
        callbacks.vanish_hooks.contains_key(key) || self.vanish_hooks.contains_key(key)
    }

    pub(crate) fn check_vanish_hook(&self, key: &str, callbacks: &Callbacks) -> Result<(), String> {
        if self.knows_vanish_hook(key, callbacks) {
            return Ok(());
        }
        let known = callbacks.vanish_hooks.keys().map(String::as_str).chain(self.vanish_hooks.keys().map(|key| &**key));
        Err(format!("no vanish hook {} is registered{}", quoted(key), suggestion(key, known)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.mechanics.iter().all(|mechanic| mechanic.is_unlisted)
    }

    pub(crate) fn has_versions(&self) -> bool {
        self.mechanics.iter().any(|mechanic| !mechanic.version.is_empty())
    }

    #[inline]
    pub(crate) fn listens_to(&self, event: &str) -> bool {
        !self.listeners.is_empty() && self.listeners.contains_key(event)
    }
}
