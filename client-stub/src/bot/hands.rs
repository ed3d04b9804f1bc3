//! What a person does with the screen and the keys, whatever the plan: pressing buttons, and acting on a stranger.

use coldflame_protocol::interface::Node;
use coldflame_protocol::schema::ActionSchema;
use coldflame_protocol::{Action, Fields, Kind, Replica};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::improvise;
use super::mix::Mix;
use super::sight::Sight;

/// The ticks from one press to the next, in which a person reads what it has brought.
const READING_TICKS: std::ops::Range<u64> = 30..90;

#[derive(Clone, Debug)]
pub(super) struct Hands {
    mix: Mix,
    press_at: u64,
}

impl Hands {
    pub(super) fn new(mix: Mix) -> Self {
        Self { mix, press_at: 0 }
    }

    pub(super) fn forget(&mut self) {
        self.press_at = 0;
    }

    /// Presses a button, if it is time to. The dead do so too.
    pub(super) fn press(&mut self, replica: &Replica, tick: u64, dice: &mut SmallRng) -> Option<Action> {
        if tick < self.press_at || !self.mix.presses() {
            return None;
        }
        self.press_at = tick.saturating_add(dice.random_range(READING_TICKS));
        let windows = replica.windows();
        let mut buttons = Vec::new();
        for window in &windows {
            let is_live = |node: &&Node| node.is_pressable() && node.disabled().is_none();
            buttons.extend(window.all().filter(is_live).map(|node| (window, node)));
        }
        // What is marked as a danger, such as leaving a match, would undo what the bot is there for.
        let weight = |style: Option<&str>| match style {
            Some("primary") => 8,
            Some("danger") => 0,
            _ => 1,
        };
        let (window, node) = buttons.choose_weighted(dice, |(_, node)| weight(node.get("style").as_text())).ok()?;
        Some(window.press(node, &Fields::new()))
    }

    /// Does one of the actions that a key aims and that are ready, while there is someone to aim at.
    pub(super) fn aim(&self, sight: &Sight<'_>, dice: &mut SmallRng) -> Option<Action> {
        let is_aimed = |action: &&ActionSchema| {
            !action.keys.is_empty()
                && action.target.is_none()
                && matches!(&action.arguments[..], [only] if only.kind == Kind::Point)
                && self.mix.allows(&action.name)
                && sight.can_do(action, None)
        };
        let action = sight.replica.schema().actions.iter().filter(is_aimed).choose(dice)?;
        let point = improvise::near(sight.position(sight.mark()?), sight, dice);
        Some(Action::Do { name: action.name.clone(), target: None, arguments: vec![point.into()] })
    }
}
