//! Updates as lines, for people or as JSON.

use std::collections::BTreeMap;
use std::io;

use coldflame_stub::protocol::component::{Clock, Sanity};
use coldflame_stub::protocol::{Change, Components, Entity, EntityId, Event, NoticeKind, Refusal, Replica};
use coldflame_stub::{FrameUpdate, Update, Welcome};
use serde_json::{Value, json};

use crate::describe::{
    Fields, degrees, differences, fields, label, label_of, object, place, setting, state, traits, whole,
};
use crate::{added, output, windows};

/// One thing to say, in both forms.
pub struct Line {
    kind: &'static str,
    fields: Fields,
    text: String,
    /// People are spared it unless they ask.
    is_detail: bool,
}

impl Line {
    pub fn new(kind: &'static str, fields: Value, text: String) -> Self {
        Self { kind, fields: object(fields), text, is_detail: false }
    }

    pub fn about(kind: &'static str, replica: &Replica, entity: &Entity, text: &str) -> Self {
        Self::new(kind, fields(replica, entity).into(), format!("{} {text}", label(replica, entity)))
    }

    fn with(mut self, more: Value) -> Self {
        self.fields.extend(object(more));
        self
    }

    pub fn detail_if(self, is_detail: bool) -> Self {
        Self { is_detail, ..self }
    }
}

pub struct Narrator {
    json: bool,
    all: bool,
    /// The time of day changes with no word from the server, so what was last said of it is kept.
    time_of_day: (Option<&'static str>, bool),
    /// What was last said of each entity's added components, as a replica can only name those of the present.
    added: BTreeMap<EntityId, Fields>,
    shown: windows::Shown,
}

impl Narrator {
    pub fn new(json: bool, all: bool) -> Self {
        Self { json, all, time_of_day: (None, false), added: BTreeMap::new(), shown: windows::Shown::default() }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    pub fn say(&self, replica: &Replica, line: Line) -> io::Result<()> {
        if self.json {
            let stamp = json!({ "tick": replica.tick(), "type": line.kind });
            output::print(&Value::from(line.with(stamp).fields).to_string())
        } else if self.all || !line.is_detail {
            output::print(&format!("tick {}  {}", replica.tick(), line.text))
        } else {
            Ok(())
        }
    }

    /// Says everything but the answers, which only whoever acted can put in words.
    pub fn tell(&mut self, replica: &Replica, update: &Update) -> io::Result<()> {
        let line = match update {
            Update::Joined(welcome) => Some(joined(welcome)),
            Update::Diverged(why) => Some(trouble("diverged", why, "asking for a fresh view")),
            Update::Disconnected(why) => Some(trouble("disconnected", why, "reconnecting")),
            Update::Moved(to) => {
                let fields = json!({ "world": to.world, "address": to.address });
                let place = if to.world.is_empty() { "back".to_owned() } else { format!("to {}", to.world) };
                Some(Line::new("moved", fields, format!("travelling {place}, at {}", to.address)))
            }
            Update::Frame(frame) => {
                let entities = replica.entities().len();
                let view = frame.fresh.then(|| {
                    Line::new("view", json!({ "entities": entities }), format!("fresh view of {entities} entities"))
                });
                view.into_iter().try_for_each(|line| self.say(replica, line))?;
                for change in &frame.changes {
                    let lines = [changed(replica, change, frame), self.updated(replica, change)];
                    lines.into_iter().flatten().try_for_each(|line| self.say(replica, line))?;
                }
                self.shown.news(replica).into_iter().try_for_each(|line| self.say(replica, line))?;
                self.new_time_of_day(replica)
            }
            _ => None,
        };
        line.map_or(Ok(()), |line| self.say(replica, line))
    }

    fn updated(&mut self, replica: &Replica, change: &Change) -> Option<Line> {
        let (entity, before) = match change {
            Change::Updated { id, before } => (replica.entity(*id)?, before),
            Change::Private { .. } => replica.player().map(|player| (player, &player.components))?,
            Change::Entered(id) => {
                self.added.insert(*id, added::fields(replica, *id));
                return None;
            }
            Change::Left(entity) | Change::Removed(entity, _) => {
                self.added.remove(&entity.id);
                return None;
            }
            _ => return None,
        };
        let added_before = std::mem::replace(self.added.get_mut(&entity.id)?, added::fields(replica, entity.id));
        updated(replica, entity, before, [&added_before, &self.added[&entity.id]])
    }

    fn new_time_of_day(&mut self, replica: &Replica) -> Option<Line> {
        let clock: Clock = replica.private().get()?;
        let (phase, paused) = ((clock.day_ticks() > 0).then(|| clock.phase(replica.tick()).name()), clock.paused);
        if std::mem::replace(&mut self.time_of_day, (phase, paused)) == (phase, paused) {
            return None;
        }
        let text = match (phase, paused) {
            (Some(phase), true) => format!("it is {phase}, and the world is paused"),
            (Some(phase), false) => format!("it is {phase}"),
            (None, true) => "the world is paused".into(),
            (None, false) => "the world runs".into(),
        };
        Some(Line::new("clock", json!({ "phase": phase, "paused": paused }), text))
    }
}

/// On standard error, as it is about this machine's files rather than the world.
pub fn note_first_use(welcome: &Welcome) {
    if welcome.first_use {
        output::note(&format!("first visit: this server's fingerprint is now pinned as {}", welcome.fingerprint));
    }
}

pub fn answered(order: &str, number: u64, outcome: &Result<Option<String>, Refusal>, reason: Option<&str>) -> Line {
    let (fields, text) = match outcome {
        Ok(None) => (json!({ "done": true }), "done".into()),
        Ok(Some(status)) => (json!({ "done": true, "status": status }), status.clone()),
        Err(Refusal::OutcomeUnknown) => (json!({ "done": null }), "it is unknown whether this was done".into()),
        Err(refusal) => {
            let mut fields = json!({ "done": false, "refusal": refusal.name() });
            reason.into_iter().for_each(|reason| fields["reason"] = reason.into());
            (fields, format!("refused, {}", reason.unwrap_or(refusal.name())))
        }
    };
    Line::new("answer", fields, format!("{order}: {text}")).with(json!({ "action": order, "number": number }))
}

fn joined(Welcome { server_name, player_name, world, world_name, fingerprint, .. }: &Welcome) -> Line {
    let fields = json!({
        "server": server_name,
        "name": player_name,
        "world": world,
        "world_name": world_name,
        "fingerprint": fingerprint.to_string(),
    });
    Line::new("joined", fields, format!("joined {server_name} as {player_name}; the world is {world_name}"))
}

fn trouble(kind: &'static str, why: &impl ToString, remedy: &str) -> Line {
    Line::new(kind, json!({ "reason": why.to_string() }), format!("{}; {remedy}", why.to_string()))
}

fn changed(replica: &Replica, change: &Change, frame: &FrameUpdate) -> Option<Line> {
    Some(match change {
        Change::Entered(id) => {
            let entity = replica.entity(*id)?;
            Line::about("enter", replica, entity, &format!("is in view {}", state(replica, entity)))
        }
        Change::Left(entity) => Line::about("leave", replica, entity, "left the view"),
        Change::Removed(entity, cause) => {
            Line::about("remove", replica, entity, &format!("is gone: {cause}")).with(json!({ "cause": cause.name() }))
        }
        Change::Moved(id) => moved(replica, replica.entity(*id)?),
        Change::Private { before } => {
            let (now, before) = (replica.private().get::<Sanity>()?, before.get::<Sanity>());
            let (sanity, max) = (whole(now.current), whole(now.max));
            let line = Line::new(
                "sanity",
                json!({ "sanity": sanity, "max_sanity": max }),
                format!("sanity {sanity} of {max}"),
            );
            (before != Some(now))
                .then(|| line.detail_if(before.is_some_and(|before| before.current / 1000 == now.current / 1000)))?
        }
        Change::Event { id, event } => happened(replica, *id, event, &frame.changes)?,
        Change::Notice { kind: NoticeKind::Chat, from, text } => {
            let id = frame.speaker(from);
            Line::new("chat", json!({ "from": from, "id": id, "text": text }), format!("chat <{from}> {text}"))
        }
        Change::Notice { text, .. } => {
            Line::new("announcement", json!({ "text": text }), format!("announcement: {text}"))
        }
        _ => return None,
    })
}

fn updated(replica: &Replica, entity: &Entity, before: &Components, [old, new]: [&Fields; 2]) -> Option<Line> {
    let only_in = |one: &Components, other: &Components| -> Vec<&str> {
        one.tags().filter(|tag| other.tags().all(|other| other != *tag)).map(|tag| replica.tag_name(tag)).collect()
    };
    let (gained, removed) = (only_in(&entity.components, before), only_in(before, &entity.components));
    let mut changed = differences(&traits(before), &traits(&entity.components));

    let mut words: Vec<_> = gained.iter().map(|tag| format!("+{tag}")).collect();
    words.extend(removed.iter().map(|tag| format!("-{tag}")));
    words.extend(changed.iter().map(|(key, value)| setting(key, value)));
    words.extend(added::words(old, new));
    changed.extend(differences(old, new));
    let line = Line::about("update", replica, entity, &words.join(" "));
    (!words.is_empty()).then(|| line.with(json!({ "tags_added": gained, "tags_removed": removed, "changed": changed })))
}

fn moved(replica: &Replica, entity: &Entity) -> Line {
    let text = match entity.motion.at(replica.tick()).heading {
        Some(heading) => format!("walks at {:.0}° from {}", degrees(heading), place(replica, entity)),
        None => format!("stands at {}", place(replica, entity)),
    };
    Line::about("move", replica, entity, &text).detail_if(!replica.has_tag(entity, "player"))
}

fn happened(replica: &Replica, id: EntityId, event: &Event, frame: &[Change]) -> Option<Line> {
    // A last blow and a death's animation name an entity that the same frame has removed.
    let name = |id| {
        let gone = frame.iter().find_map(|change| match change {
            Change::Removed(entity, _) if entity.id == id => Some(label(replica, entity)),
            _ => None,
        });
        gone.unwrap_or_else(|| label_of(replica, id))
    };
    let (fields, text) = match event {
        Event::Animation(name) => (json!({ "event": "animation", "name": name }), format!("animation {name}")),
        Event::Sound(name) => (json!({ "event": "sound", "name": name }), format!("sound {name}")),
        Event::Speech(key) => (json!({ "event": "speech", "key": key }), format!("says {key}")),
        Event::Effect { name, at } => {
            let [x, z] = at.to_units();
            (json!({ "event": "effect", "name": name, "x": x, "z": z }), format!("effect {name}"))
        }
        Event::Float { text, colour } => {
            (json!({ "event": "float", "text": text, "colour": colour }), format!("shows {text}"))
        }
        Event::Cheer => (json!({ "event": "cheer" }), "cheers".into()),
        Event::Coach => (json!({ "event": "coach" }), "coaches".into()),
        Event::Blow { target, damage } => {
            let damage = whole(*damage);
            (
                json!({ "event": "blow", "target": target, "damage": damage }),
                format!("strikes {} for {damage}", name(*target)),
            )
        }
        _ => return None,
    };
    Some(Line::new("event", fields, format!("{} {text}", name(id))).with(json!({ "id": id })))
}
