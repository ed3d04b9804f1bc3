//! How mechanics plug into the world.

use coldflame_protocol::{Components, EntityId};

use super::Parts;
use crate::content::{Prefab, Rules};
use crate::{Entity, World};

/// A mechanic's state on one entity, and the moments at which the world tells the mechanic. All are optional.
#[expect(unused_variables, reason = "the names document the methods")]
pub(crate) trait Part: Sized {
    /// The part that a new entity of this prefab starts with, if any.
    fn create(prefab: &Prefab, world: &World) -> Option<Self> {
        None
    }

    /// The new entity is in the world.
    fn on_spawn(world: &mut World, id: EntityId) {}

    /// The entity was awake and is asleep.
    fn on_sleep(world: &mut World, id: EntityId) {}

    /// The entity was asleep and is awake.
    fn on_wake(world: &mut World, id: EntityId) {}

    /// The entity is no longer in the world.
    fn on_remove(&self, world: &mut World, entity: &Entity) {}

    /// Adds what clients should know. It sees no other entity, so it can only change when this one does.
    fn describe(&self, entity: &Entity, prefab: &Prefab, rules: &Rules, out: &mut Components) {}
}

/// Where an entity keeps a part of this type.
pub(crate) trait Slot: Sized {
    fn slot(parts: &Parts) -> &Option<Box<Self>>;
    fn slot_mut(parts: &mut Parts) -> &mut Option<Box<Self>>;
}

macro_rules! parts {
    ($($number:literal: $field:ident => $type:ty,)*) => {
        use coldflame_protocol::{Components, EntityId};
        use $crate::content::{Prefab, Rules};
        use $crate::save::saved;
        use $crate::{Entity, World};

        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
        pub(crate) struct Parts {
            $(pub(crate) $field: Option<Box<$type>>,)*
        }

        saved!(Parts { $($number: $field),* });

        $(impl Slot for $type {
            fn slot(parts: &Parts) -> &Option<Box<Self>> {
                &parts.$field
            }

            fn slot_mut(parts: &mut Parts) -> &mut Option<Box<Self>> {
                &mut parts.$field
            }
        })*

        impl Parts {
            pub(crate) fn create(prefab: &Prefab, world: &World) -> Self {
                Self { $($field: <$type>::create(prefab, world).map(Box::new),)* }
            }

            pub(crate) fn on_spawn(world: &mut World, id: EntityId) {
                Self::tell_each(world, id, [$(<$type>::on_spawn),*]);
            }

            pub(crate) fn on_sleep(world: &mut World, id: EntityId) {
                Self::tell_each(world, id, [$(<$type>::on_sleep),*]);
            }

            pub(crate) fn on_wake(world: &mut World, id: EntityId) {
                Self::tell_each(world, id, [$(<$type>::on_wake),*]);
            }

            fn tell_each<const N: usize>(world: &mut World, id: EntityId, hooks: [fn(&mut World, EntityId); N]) {
                let Some(Entity { parts, .. }) = world.entity(id) else { return };
                let present = [$(parts.$field.is_some()),*];
                hooks.into_iter().zip(present).filter(|(_, present)| *present).for_each(|(hook, _)| hook(world, id));
            }

            pub(crate) fn on_remove(&self, world: &mut World, entity: &Entity) {
                $(if let Some(part) = &self.$field {
                    part.on_remove(world, entity);
                })*
            }

            pub(crate) fn describe(&self, entity: &Entity, prefab: &Prefab, rules: &Rules, out: &mut Components) {
                $(if let Some(part) = &self.$field {
                    part.describe(entity, prefab, rules, out);
                })*
            }
        }
    };
}
pub(super) use parts;

macro_rules! timers {
    ($($number:literal: $timer:ident => $run:path,)*) => {
        /// What a timer does when it is due.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        pub(crate) enum Timer {
            $($timer,)*
        }

        saved!(enum Timer { $($number: $timer,)* });

        impl Timer {
            pub(crate) fn run(self, world: &mut World, id: EntityId) {
                match self {
                    $(Self::$timer => $run(world, id),)*
                }
            }
        }
    };
}
pub(super) use timers;
