//! An entity in the save format, which keeps what goes by numbers apart from what goes by names.

use std::sync::Arc;

use super::{Entity, Pending, Sparse, TimerKind, TimerName};
use crate::save::{Decoder, Encoder, Erased, LoadError, Saved, load_fields, save_field, save_record, unknown};
use crate::saved;

#[derive(PartialEq)]
struct NumberedTimer {
    /// Left out if it is 1.
    number: u32,
    due: u64,
    order: u64,
}

saved!(NumberedTimer { 1: number, 2: due, 3: order });

#[derive(PartialEq)]
struct NamedTimer {
    name: Arc<str>,
    component: Option<Arc<str>>,
    due: u64,
    order: u64,
    failures: u32,
}

saved!(NamedTimer { 1: name, 2: component, 3: due, 4: order, 5: failures });

impl Saved for Entity {
    fn zero() -> Self {
        Self::default()
    }

    fn save(&self, out: &mut Encoder) {
        let numbered = self.timers.iter().filter_map(|&Pending { ref kind, due, order }| match *kind {
            TimerKind::Numbered(number) => {
                Some(NumberedTimer { number: if number == 1 { 0 } else { number }, due, order })
            }
            TimerKind::Named(_) => None,
        });
        save_record(out, |out| {
            save_field(out, 1, &self.id);
            save_field(out, 2, &self.prefab);
            save_field(out, 3, &self.position);
            save_field(out, 4, &self.heading);
            save_field(out, 5, &self.stride);
            save_field(out, 6, &self.asleep);
            save_field(out, 7, &self.label);
            save_field(out, 8, &self.tags);
            save_field(out, 9, &self.parent);
            save_field(out, 10, &self.children);
            save_field(out, 11, &Vec::from_iter(numbered));
            if !self.components.typed().is_empty() {
                12u32.save(out);
                save_record(out, |out| self.components.typed().iter().for_each(|each| save_typed(out, &**each)));
            }
            if self.sparse.is_some() || self.has_names() {
                13u32.save(out);
                self.save_sparse(out);
            }
            save_field(out, 14, &self.route);
            save_field(out, 15, &self.zone);
        });
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let mut entity = Self::default();
        load_fields(input, |number, input| {
            match number {
                1 => entity.id = Saved::load(input)?,
                2 => entity.prefab = Saved::load(input)?,
                3 => entity.position = Saved::load(input)?,
                4 => entity.heading = Saved::load(input)?,
                5 => entity.stride = Saved::load(input)?,
                6 => entity.asleep = Saved::load(input)?,
                7 => entity.label = Saved::load(input)?,
                8 => entity.tags = Saved::load(input)?,
                9 => entity.parent = Saved::load(input)?,
                10 => entity.children = Saved::load(input)?,
                11 => {
                    for NumberedTimer { number, due, order } in Vec::load(input)? {
                        entity.timers.push(Pending { kind: TimerKind::Numbered(number.max(1)), due, order });
                    }
                }
                12 => load_fields(input, |number, input| {
                    let read = input
                        .readers
                        .of_entities
                        .get(&number)
                        .ok_or_else(|| unknown("an entity's components", number))?;
                    entity.components.insert(read(input)?);
                    Ok(())
                })?,
                13 => entity.load_sparse(input)?,
                14 => entity.route = Saved::load(input)?,
                15 => entity.zone = Saved::load(input)?,
                _ => return Err(unknown("Entity", number)),
            }
            Ok(())
        })?;
        entity.timers.sort_by_key(Pending::is_named);
        Ok(entity)
    }
}

pub(super) fn save_typed(out: &mut Encoder, component: &dyn Erased) {
    component.number().save(out);
    component.write(out);
}

impl Entity {
    pub(super) fn has_names(&self) -> bool {
        !self.components.named.is_empty() || self.named_timers().next().is_some()
    }

    pub(super) fn save_sparse(&self, out: &mut Encoder) {
        let named = self.timers.iter().filter_map(|timer| {
            let TimerName { name, component, failures } = timer.name()?;
            Some(NamedTimer {
                name: Arc::clone(name),
                component: component.clone(),
                due: timer.due,
                order: timer.order,
                failures: *failures,
            })
        });
        save_record(out, |out| {
            save_field(out, 1, &self.components.named);
            save_field(out, 2, &Vec::from_iter(named));
            if let Some(Sparse { holder, held, light, step, serials, batches, appearance }) = self.sparse.as_deref() {
                saved!(@fields out, 3: holder, 4: held, 5: light, 6: step, 7: serials, 8: batches, 20: appearance);
            }
        });
    }

    pub(super) fn load_sparse(&mut self, input: &mut Decoder<'_>) -> Result<(), LoadError> {
        saved!(@load input, Sparse, 1: named, 2: timers, 3: holder, 4: held, 5: light, 6: step, 7: serials, 8: batches,
            20: appearance);
        self.sparse = Some(Box::new(Sparse { holder, held, light, step, serials, batches, appearance }));
        self.components.named = named;
        for NamedTimer { name, component, due, order, failures } in Vec::<NamedTimer>::into_iter(timers) {
            self.timers.push(Pending {
                kind: TimerKind::Named(Arc::new(TimerName { name, component, failures })),
                due,
                order,
            });
        }
        Ok(())
    }
}
