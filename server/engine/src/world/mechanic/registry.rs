//! A world's content and all that its mechanics have registered, checked and sorted for look-up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::interface::InterfaceSchema;
use coldflame_protocol::schema::Schema;
use rustc_hash::FxHashMap;

use super::component::Definition;
use super::{Action, Hook, Listing, Mechanic, Mechanics, Typed, Visibility};
use crate::command::{self, Verb};
use crate::content::{Catalog, Literals, Mistake, Name, Source};
use crate::limits::{REGISTERED_MAX, SCHEMA_BYTES_MAX};
use crate::state::{TYPED_NUMBERS, TimerName, is_free_for_the_world};
use crate::text::{check_name, quoted, suggestion};
use crate::world::{interface, zones};

#[derive(Debug)]
pub(crate) struct Registry {
    pub(crate) source: Arc<Source>,
    pub(crate) catalog: Catalog,
    /// The program's mechanics, and then those and the mods.
    pub(crate) program: Mechanics,
    pub(crate) mechanics: Vec<Arc<Mechanic>>,
    /// Of every mechanic, whether or not it is on.
    pub(crate) typed: Typed,
    pub(crate) components: Vec<Definition>,
    component_places: FxHashMap<Arc<str>, usize>,
    pub(crate) has_team_fields: bool,
    /// The components and fields that count stacks.
    pub(crate) counters: Vec<(Arc<str>, Arc<str>)>,
    pub(crate) actions: BTreeMap<Arc<str>, Vec<(Action, Hook)>>,
    pub(crate) timers: BTreeMap<Arc<str>, Vec<(Arc<TimerName>, Hook)>>,
    /// The timers that are kept running on the world, and their ticks.
    pub(crate) periods: Vec<(Arc<TimerName>, u64)>,
    pub(crate) listeners: FxHashMap<Arc<str>, Vec<Hook>>,
    /// By role, and then by name.
    pub(crate) hooks: BTreeMap<&'static str, BTreeMap<Arc<str>, Hook>>,
    pub(crate) commands: BTreeMap<Arc<str>, (String, Hook)>,
    /// By each handler's number: its mechanic's place, and what it is.
    pub(crate) handlers: Vec<(usize, String)>,
    /// As JSON, unless it is empty.
    pub(crate) schema: Option<Arc<str>>,
    pub(crate) interface: InterfaceSchema,
    /// The label of each look, by its name.
    pub(crate) labels: BTreeMap<String, String>,
}

impl Registry {
    /// Registers the program's mechanics and then the content's mods, and checks the content against them.
    pub(crate) fn new(program: &Mechanics, source: &Arc<Source>) -> Result<Arc<Self>, String> {
        let (catalog, typed) = (program.read(source).map_err(|error| error.to_string())?, program.typed());
        check_numbers(&typed)?;
        let mods = match (&program.loader, catalog.mods()) {
            (Some(loader), mods) => loader.load(mods, &typed.events, source)?,
            (None, []) => Vec::new(),
            (None, [first, ..]) => {
                return Err(format!("this program cannot run mods, such as {}", quoted(first.name())));
            }
        };
        let mut registry = Self {
            source: Arc::clone(source),
            catalog,
            program: program.clone(),
            mechanics: Vec::new(),
            typed,
            components: Vec::new(),
            component_places: FxHashMap::default(),
            has_team_fields: false,
            counters: Vec::new(),
            actions: BTreeMap::new(),
            timers: BTreeMap::new(),
            listeners: FxHashMap::default(),
            hooks: BTreeMap::new(),
            commands: BTreeMap::new(),
            periods: Vec::new(),
            handlers: Vec::new(),
            schema: None,
            interface: InterfaceSchema::default(),
            labels: BTreeMap::new(),
        };
        let (mut schema, reach) = (Schema::default(), registry.catalog.engine.reach.get());
        for mechanic in program.list.iter().cloned().chain(mods.into_iter().map(Arc::new)) {
            schema.actions.extend(mechanic.actions.iter().map(|(action, _)| action.describe(reach)));
            registry.add(&mechanic).map_err(|mistake| format!("in {}: {mistake}", quoted(&mechanic.name)))?;
            registry.mechanics.push(mechanic);
        }
        registry.check_components_are_known()?;
        crate::world::motion::body::describe(&registry.catalog, &mut schema)?;
        interface::publish(&registry, &mut schema.interface)?;
        for component in &mut registry.components {
            let mut targets = schema.actions.iter().filter_map(|action| action.target.as_ref()?.component.as_deref());
            let mut labelled = schema.interface.windows.iter().filter_map(|tree| tree.component.as_deref());
            let is_targeted =
                targets.any(|name| name == &*component.name) || labelled.any(|name| name == &*component.name);
            schema.components.extend(component.publish(schema.components.len(), is_targeted));
        }
        let json =
            registry.catalog.library.publish(&mut schema, SCHEMA_BYTES_MAX).map_err(|error| error.to_string())?;
        if json.len() > SCHEMA_BYTES_MAX {
            return Err(format!("components, actions, looks and sounds come to over {} KiB", SCHEMA_BYTES_MAX / 1024));
        }
        registry.schema = (schema != Schema::default()).then(|| json.into());
        interface::adopt(&mut registry, schema)?;
        let check_hook = |role, name: &str| registry.check_hook(role, name);
        let checked = registry.catalog.check_names(check_hook, |name, fields| registry.check_fields(name, fields));
        zones::objects::check(&registry)?;
        checked.map_err(|error| error.to_string())?;
        Ok(Arc::new(registry))
    }

    fn add(&mut self, mechanic: &Mechanic) -> Result<(), String> {
        let Mechanic { name, components, actions, timers, listeners, hooks, commands, .. } = mechanic;
        check_name(name)?;
        if self.mechanics.iter().any(|other| (&other.name, other.listing) == (name, mechanic.listing)) {
            return Err("another mechanic has that name".into());
        }
        let counts = [components.len(), actions.len(), timers.len(), listeners.len(), hooks.len(), commands.len()];
        if counts.iter().any(|count| *count > REGISTERED_MAX) {
            return Err(format!("it registers over {REGISTERED_MAX} things of one kind"));
        }
        let place = self.mechanics.len();
        let mut handlers = std::mem::take(&mut self.handlers);
        let mut own = |hook: &Hook| {
            let of = hook.component.as_ref().map(|component| format!(" of {component}")).unwrap_or_default();
            handlers.push((place, format!("{} {}{of}", hook.role, hook.name)));
            check_name(&hook.name).map(|()| Hook { mechanic: place, number: handlers.len() - 1, ..hook.clone() })
        };
        let taken = |hook: &Hook| Err(format!("{hook:?} is registered already"));

        for component in components {
            let mut definition = Definition::new(component.clone())?;
            if self.component_places.insert(Arc::clone(&definition.name), self.components.len()).is_some() {
                return Err(format!("the component {} is registered already", quoted(&definition.name)));
            }
            self.find_counters(&mut definition);
            self.has_team_fields |= definition.fields.iter().any(|field| field.visibility == Visibility::Team);
            self.components.push(definition);
        }
        for (action, hook) in actions {
            let namesakes = self.actions.entry(Arc::clone(&hook.name)).or_default();
            action.check().map_err(|mistake| format!("{hook:?} {mistake}"))?;
            if namesakes.iter().any(|(other, _)| other.clashes_with(action)) {
                return taken(hook);
            }
            namesakes.push((action.clone(), own(hook)?));
        }
        for hook in timers {
            let namesakes = self.timers.entry(Arc::clone(&hook.name)).or_default();
            if namesakes.iter().any(|(other, _)| other.component == hook.component) {
                return taken(hook);
            }
            let name = TimerName::new(&hook.name, hook.component.clone());
            namesakes.push((Arc::new(name), own(hook)?));
            // One for any entity is the last resort.
            namesakes.sort_by_key(|(name, _)| name.component.is_none());
        }
        for (timer, ticks) in &mechanic.periods {
            self.periods.push((Arc::new(TimerName::new(timer, None)), u64::from(*ticks).max(1)));
        }
        for hook in listeners {
            let (mut hook, namesakes) = (own(hook)?, self.listeners.entry(Arc::clone(&hook.name)).or_default());
            if can_wait(&hook.name) {
                let earlier = namesakes.iter().filter(|other| other.mechanic == place).count();
                let timer = Arc::new(TimerName::of_listener(&hook.name, name, earlier, hook.component.clone()));
                hook.waits_as = Some(Arc::clone(&timer));
                self.timers.insert(Arc::clone(&timer.name), vec![(timer, hook.clone())]);
            }
            namesakes.push(hook);
        }
        for hook in hooks {
            if self.hooks.entry(hook.role).or_default().insert(Arc::clone(&hook.name), own(hook)?).is_some() {
                return taken(hook);
            }
        }
        for (help, hook) in commands {
            let name = Arc::<str>::from(hook.name.to_lowercase());
            let is_the_engines = command::Grammar::default().usage().any(|(word, ..)| word == &*name);
            if is_the_engines || self.commands.insert(name, (help.clone(), own(hook)?)).is_some() {
                return taken(hook);
            }
        }
        self.handlers = handlers;
        Ok(())
    }

    fn find_counters(&mut self, definition: &mut Definition) {
        for field in definition.fields.iter_mut().filter(|field| field.default.as_number().is_some()) {
            let mut counts = self.typed.stack_fields.iter().any(|named| *named == (&*definition.name, &*field.name));
            if !self.source.is_first_revision() {
                let is_drawn_as_one = &*field.name == "count" && field.visibility != Visibility::Server;
                counts = field.counts_stack.unwrap_or(counts || is_drawn_as_one);
            }
            field.counts_stack = Some(counts);
            if counts {
                self.counters.push((Arc::clone(&definition.name), Arc::clone(&field.name)));
            }
        }
    }

    fn check_fields(&self, name: &Name, fields: &Literals) -> Result<(), Mistake> {
        let component = self.component(name.get_ref()).map_err(|why| (name.clone(), why))?;
        for (key, literal) in fields {
            let admitted = component.field(key.get_ref()).and_then(|field| field.admit(literal.0.clone()));
            admitted.map_err(|why| (key.clone(), why))?;
        }
        Ok(())
    }

    fn check_components_are_known(&self) -> Result<(), String> {
        let filters = self.timers.values().flatten().map(|(_, hook)| hook).chain(self.listeners.values().flatten());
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

    pub(crate) fn hook(&self, role: &str, name: &str) -> Option<&Hook> {
        self.hooks.get(role)?.get(name)
    }

    pub(crate) fn hook_names<'a>(&'a self, role: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.hooks.get(role).into_iter().flat_map(|hooks| hooks.keys()).map(|name| &**name)
    }

    pub(crate) fn check_hook(&self, role: &str, name: &str) -> Result<(), String> {
        let unknown = || format!("no {role} {} is registered{}", quoted(name), suggestion(name, self.hook_names(role)));
        self.hook(role, name).map(drop).ok_or_else(unknown)
    }

    /// The place of the mod, or of the program's own mechanic, that operators know by this name.
    pub(crate) fn listed(&self, name: &str) -> Option<usize> {
        self.mechanics.iter().position(|mechanic| mechanic.name == name && mechanic.listing == Listing::Listed)
    }

    pub(crate) fn check_own_event(&self, event: &str) -> Result<(), String> {
        if self.typed.events.iter().any(|known| known.name == event && !known.is_shared) {
            return Err(format!("{} is an event of the built-in rules, which only they raise", quoted(event)));
        }
        Ok(())
    }

    pub(crate) fn has_versions(&self) -> bool {
        self.mechanics.iter().any(|mechanic| !mechanic.version.is_empty())
    }

    #[inline]
    pub(crate) fn listens_to(&self, event: &str) -> bool {
        !self.listeners.is_empty() && self.listeners.contains_key(event)
    }
}

/// Checks that each number that saves know something by is one that it can have, and is taken once.
fn check_numbers(typed: &Typed) -> Result<(), String> {
    fn check(kind: &str, numbers: impl IntoIterator<Item = u32>, is_free: fn(u32) -> bool) -> Result<(), String> {
        let mut taken = BTreeSet::new();
        let wrong = numbers.into_iter().find(|number| !is_free(*number) || !taken.insert(*number));
        wrong.map_or(Ok(()), |number| Err(format!("the number {number} is not free for a {kind}")))
    }
    let verbs = typed.verbs.iter().flat_map(|&(Verb { number, number_as_seen, .. }, _)| [Some(number), number_as_seen]);
    let commands = typed.commands.iter().map(|command| command.number).chain(verbs.flatten());
    check("command", commands, |number| !command::is_the_engines(number))?;
    check("timer", typed.timers.iter().map(|timer| timer.number), |number| number > 0)?;
    check("component", typed.components.iter().map(|each| each.number), |number| TYPED_NUMBERS.contains(&number))?;
    let of_the_world = typed.readers.of_the_world.keys().copied();
    check("component of the world", of_the_world, |number| {
        TYPED_NUMBERS.contains(&number) && is_free_for_the_world(number)
    })
}

/// Whether listeners can be put off. These events come by the hundred at a player's step, and stay true for a while.
fn can_wait(event: &str) -> bool {
    matches!(event, "wake" | "sleep")
}
