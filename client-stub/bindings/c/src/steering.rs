//! Turns a direction that a game gives for every picture into as few actions as it takes.

use std::f64::consts::PI;
use std::time::{Duration, Instant};

use coldflame_stub::protocol::{Action, Change, Heading};
use coldflame_stub::{Client, FrameUpdate};

/// A stick that never rests then leaves a third of the 60 actions a second for the rest.
const TURN_INTERVAL: Duration = Duration::from_millis(25);

/// How soon a walk that was refused is tried again.
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

pub struct Steering {
    wanted: Action,
    /// What the server was last told, unless that may no longer hold.
    sent: Option<Action>,
    not_before: Instant,
    /// The client library bounds these.
    unanswered: Vec<u64>,
}

impl Steering {
    pub fn new() -> Self {
        Self { wanted: Action::Stop, sent: None, not_before: Instant::now(), unanswered: Vec::new() }
    }

    pub fn want(&mut self, x: f64, z: f64) {
        let heading = Heading((z.atan2(x) * 128.0 / PI).round() as i32 as u8);
        self.wanted = if x == 0.0 && z == 0.0 { Action::Stop } else { Action::Walk(heading) };
    }

    pub fn send(&mut self, client: &mut Client) {
        let (now, replica) = (Instant::now(), client.replica());
        if replica.player().is_some_and(|player| replica.has_tag(player, "dead")) {
            self.sent = Some(Action::Stop);
        } else if self.sent.as_ref() != Some(&self.wanted)
            && now >= self.not_before
            && let Ok(number) = client.act(self.wanted.clone())
        {
            (self.sent, self.not_before) = (Some(self.wanted.clone()), now + TURN_INTERVAL);
            self.unanswered.push(number);
        }
    }

    /// Takes the answers to its own actions out of the frame.
    pub fn follow(&mut self, frame: &mut FrameUpdate) {
        if frame.fresh {
            self.sent = None;
        }
        frame.changes.retain(|change| {
            let Change::Answer { number, outcome } = change else { return true };
            let Some(place) = self.unanswered.iter().position(|own| own == number) else { return true };
            self.unanswered.swap_remove(place);
            if outcome.is_err() {
                (self.sent, self.not_before) = (None, Instant::now() + RETRY_INTERVAL);
            }
            false
        });
    }
}
