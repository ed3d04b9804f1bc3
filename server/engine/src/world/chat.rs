//! Text for all players: chat, limited in length and rate, and the operator's announcements.

use coldflame_protocol::limits::CHAT_CHARS_MAX;
use coldflame_protocol::{EntityId, NoticeKind, Refusal};

use super::{Notice, World};
use crate::command::CommandError;
use crate::limits::ANNOUNCEMENT_CHARS_MAX;
use crate::state::{Entity, Player};
use crate::text::is_plain;

/// Scripts such as Khmer and Hebrew need these. None reorders more than its neighbours, as an override would.
const HARMLESS_MARKS: [char; 4] = ['\u{61c}', '\u{200b}', '\u{200e}', '\u{200f}'];

fn check(text: &str, chars_max: usize) -> Result<String, Refusal> {
    let text = text.trim().replace('\t', " ");
    if text.chars().count() > chars_max {
        return Err(Refusal::TooLong);
    }
    let mut shown = text.chars().filter(|character| !HARMLESS_MARKS.contains(character));
    let is_fit = shown.clone().all(is_plain) && shown.any(|character| !character.is_whitespace());
    if is_fit { Ok(text) } else { Err(Refusal::BadText) }
}

/// A line that a player has typed, trimmed.
pub(crate) fn check_line(text: &str) -> Result<String, Refusal> {
    check(text, CHAT_CHARS_MAX)
}

/// Each line costs some ticks, and a player may owe a few lines' worth. It counts ticks, so chat works in a pause.
pub(crate) fn say(world: &mut World, id: EntityId, text: &str) -> Result<(), CommandError> {
    let text = check_line(text)?;
    let (rules, now) = (world.catalog().engine, world.tick());
    let from = world.entity(id).and_then(Entity::player_name).unwrap_or_default().to_owned();
    let player = world.get_mut::<Player>(id).ok_or(Refusal::WrongKind)?;
    let paid_at = player.chat_paid_at.max(now).saturating_add(rules.seconds_per_line.ticks());
    if paid_at - now > rules.seconds_per_line.ticks() * u64::from(rules.burst.0) {
        return Err(Refusal::TooFast.into());
    }
    player.chat_paid_at = paid_at;
    world.ask("chat", id, &mut [text.as_str().into()])?;
    world.record("chat", Some(id), id, |_| text.clone());
    world.outputs.notices.push(Notice { kind: NoticeKind::Chat, from, speaker: Some(id), text, to: None });
    Ok(())
}

pub(crate) fn announce(world: &mut World, text: &str) -> Result<(), String> {
    let text = check(text, ANNOUNCEMENT_CHARS_MAX)
        .map_err(|_| format!("an announcement is 1 to {ANNOUNCEMENT_CHARS_MAX} characters of plain text"))?;
    let (kind, from) = (NoticeKind::Announcement, String::new());
    world.outputs.notices.push(Notice { kind, from, speaker: None, text, to: None });
    Ok(())
}
