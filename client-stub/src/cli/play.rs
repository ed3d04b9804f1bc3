//! The `play` command. Each line waits for the one before to finish, so a script does what it says, in order.

use std::io::{self, BufRead, IsTerminal, Read};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use coldflame_stub::protocol::{Action, Change, TICKS_PER_SECOND};
use coldflame_stub::{ActError, Client, Update};
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use crate::args::WatchArgs;
use crate::journey::{Goal, Journey, Progress};
use crate::narrate::{Line, Narrator, answered};
use crate::order::{Order, help};
use crate::watch::visit;
use crate::{describe, output, windows};

/// Far more than any order needs. The rest of a longer line is skipped.
const LINE_BYTES_MAX: u64 = 4096;

/// How long an action waits for a lost connection to be made again.
const RECONNECT_PATIENCE: Duration = Duration::from_secs(30);

/// How often a journey steers: twice a tick, so that it stops within a step of its goal.
const STEERING_INTERVAL: Duration = Duration::from_micros(500_000 / TICKS_PER_SECOND as u64);

pub async fn play(args: WatchArgs) -> Result<ExitCode> {
    let narrator = Narrator::new(args.player.server.json, args.all);
    visit(&args.player, args.duration, async |client| {
        Player { client, narrator, line: String::new(), task: Task::Idle, had_errors: false }.run().await
    })
    .await
}

/// What the present line is waiting for.
enum Task {
    Idle,
    Connection { action: Action, give_up: Instant },
    Answer(u64),
    Time(Instant),
    Arrival(Journey),
}

struct Player<'a> {
    client: &'a mut Client,
    narrator: Narrator,
    line: String,
    task: Task,
    had_errors: bool,
}

impl Player<'_> {
    async fn run(mut self) -> Result<ExitCode> {
        let (is_typed, mut lines) = (io::stdin().is_terminal(), read_lines());
        loop {
            let (is_listening, alarm) = match self.task {
                Task::Idle => (true, None),
                Task::Answer(_) => (false, None),
                // A person may change their mind; a script means each line to finish.
                Task::Time(end) => (is_typed, Some(end)),
                Task::Arrival(_) | Task::Connection { .. } => (is_typed, Some(Instant::now() + STEERING_INTERVAL)),
            };
            tokio::select! {
                biased;
                update = self.client.next() => self.hear(&update?)?,
                line = lines.recv(), if is_listening => {
                    let Some(line) = line else { break };
                    if !self.obey(line)? {
                        break;
                    }
                }
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {}
            }
            self.advance()?;
        }
        Ok(if self.had_errors && !is_typed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn hear(&mut self, update: &Update) -> io::Result<()> {
        self.narrator.tell(self.client.replica(), update)?;
        let Task::Answer(awaited) = self.task else { return Ok(()) };
        match update {
            Update::Frame(frame) => frame.changes.iter().try_for_each(|change| match change {
                Change::Answer { number, outcome } if *number == awaited => {
                    self.task = Task::Idle;
                    let line = answered(&self.line, *number, outcome, self.client.reason(*number));
                    self.narrator.say(self.client.replica(), line)
                }
                _ => Ok(()),
            }),
            Update::Disconnected(_) => self.fail("the connection was lost, so it is unknown whether this was done"),
            _ => Ok(()),
        }
    }

    /// Gives whether to go on.
    fn obey(&mut self, line: String) -> io::Result<bool> {
        let replica = self.client.replica();
        let order = match Order::parse(&line, replica) {
            Ok(None) => return Ok(true),
            Ok(Some(order)) => order,
            Err(problem) => return self.complain(&line, &problem).map(|()| true),
        };
        let (was_walking, walks_anew) = (
            matches!(self.task, Task::Arrival(_)),
            matches!(order, Order::Act(Action::Walk(_) | Action::Stop) | Order::GoTo(_) | Order::Approach(_)),
        );
        self.task = match order {
            Order::Act(action) => sending(action),
            Order::GoTo(place) => Task::Arrival(Journey::new(Goal::Place(place))),
            Order::Approach(id) => Task::Arrival(Journey::new(Goal::Entity(id))),
            Order::Wait(time) => Task::Time(Instant::now() + time),
            Order::Look(ids) => {
                for entity in ids.into_iter().filter_map(|id| replica.entity(id)) {
                    self.narrator
                        .say(replica, Line::about("look", replica, entity, &describe::state(replica, entity)))?;
                }
                return Ok(true);
            }
            Order::Windows => {
                return windows::all(replica)
                    .into_iter()
                    .try_for_each(|line| self.narrator.say(replica, line))
                    .map(|()| true);
            }
            Order::Help if self.narrator.is_json() => {
                return self
                    .narrator
                    .say(replica, Line::new("help", json!({ "text": help(replica) }), String::new()))
                    .map(|()| true);
            }
            Order::Help => return help(replica).lines().try_for_each(output::print).map(|()| true),
            Order::Quit => return Ok(false),
        };
        if was_walking && !walks_anew {
            self.client.act(Action::Stop).ok();
        }
        self.line = line;
        Ok(true)
    }

    fn advance(&mut self) -> Result<()> {
        match &mut self.task {
            Task::Time(end) if Instant::now() >= *end => self.task = Task::Idle,
            Task::Connection { action, give_up } => match self.client.act(action.clone()) {
                Ok(number) => self.task = Task::Answer(number),
                Err(ActError::NotConnected) if Instant::now() < *give_up => {}
                Err(ActError::NotConnected) => bail!("the server has been gone for {} s", RECONNECT_PATIENCE.as_secs()),
                Err(error) => self.fail(&error.to_string())?,
            },
            Task::Arrival(journey) => {
                let here = self.client.predicted_position();
                match here.map_or(Progress::Failed("the player is not in the world"), |here| {
                    journey.steer(self.client.replica(), here)
                }) {
                    // A turn that cannot be sent shows as a lack of progress.
                    Progress::Going(turn) => drop(turn.map(|turn| self.client.act(turn))),
                    Progress::Arrived => {
                        self.task = sending(Action::Stop);
                        self.advance()?;
                    }
                    Progress::Failed(problem) => {
                        self.fail(problem)?;
                        (self.line, self.task) = ("stop".into(), sending(Action::Stop));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn fail(&mut self, problem: &str) -> io::Result<()> {
        self.task = Task::Idle;
        self.complain(&self.line.clone(), problem)
    }

    fn complain(&mut self, line: &str, problem: &str) -> io::Result<()> {
        self.had_errors = true;
        if self.narrator.is_json() {
            let fields = json!({ "action": line, "reason": problem });
            return self.narrator.say(self.client.replica(), Line::new("error", fields, String::new()));
        }
        output::note(&format!("error: {line}: {problem}"));
        Ok(())
    }
}

fn sending(action: Action) -> Task {
    Task::Connection { action, give_up: Instant::now() + RECONNECT_PATIENCE }
}

/// On a thread of its own, since a read of standard input cannot be cancelled.
fn read_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(line)) = read_line(&mut input)
            && sender.blocking_send(line).is_ok()
        {}
    });
    lines
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    let length = input.by_ref().take(LINE_BYTES_MAX).read_until(b'\n', &mut bytes)?;
    if length as u64 == LINE_BYTES_MAX && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((length > 0).then(|| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_however_they_were_saved() {
        let input = format!("\u{feff}stop \r\n\r\n{}\nquit", "x".repeat(9000));
        let mut input = input.as_bytes();
        let lines = Vec::from_iter(std::iter::from_fn(|| read_line(&mut input).unwrap()));
        assert_eq!(lines, ["stop", "", &"x".repeat(4096), "quit"]);
    }
}
