//! One tick, from its inputs to its outputs.

use std::time::Duration;

use coldflame_engine::Playback;
use coldflame_engine::{
    Changes, Command, CommandError, Done, HistoryEvent, Prepared, RestorePlan, Restored, World, restore,
};
use coldflame_protocol::{CloseReason, EntityId, NoticeKind};

use crate::chat::ChatBudget;
use crate::cluster::Cluster;
use crate::latency::Halted;
use crate::replication::Replicator;
use crate::sessions::Sessions;
use crate::{Config, Event, Goodbye, Input, Outputs, Reduction, SessionId, Start};

/// The world, and the clients that play in it. The same inputs at the same times give the same outputs.
pub struct Host {
    pub(crate) world: World,
    pub(crate) sessions: Sessions,
    pub(crate) halted: Halted,
    pub(crate) chat: ChatBudget,
    pub(crate) replicator: Replicator,
    pub(crate) config: Config,
    pub(crate) cluster: Option<Box<Cluster>>,
    /// Those of the step that is under way.
    pub(crate) outputs: Outputs,
    /// The world was paused for want of players, not by an operator.
    is_paused_while_empty: bool,
    is_stopping: bool,
}

/// A part of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Taking the inputs, and applying their commands.
    Commands,
    /// Advancing the world.
    Simulation,
    /// Making frames and packets.
    Replication,
}

impl Host {
    /// Takes a world that is between two ticks. Nobody is connected yet, so any players in it leave.
    pub fn new(mut world: World, config: Config, start: Start) -> Self {
        world.set_playback(Playback::Live);
        let Start { mut first_commands, is_paused_while_empty, cluster } = start;
        let skips = first_commands.iter().take_while(|command| matches!(command, Command::Skip { .. })).count();
        let mut later_commands = first_commands.split_off(skips);
        later_commands.extend(world.accounts().map(|(name, _)| Command::Leave { name: name.to_owned() }));
        let (sessions, halted, chat, outputs) = Default::default();
        let replicator = Replicator::new(&world);
        let mut host = Self {
            world,
            sessions,
            halted,
            chat,
            replicator,
            config,
            cluster: None,
            outputs,
            is_paused_while_empty,
            is_stopping: false,
        };
        host.outputs.journal.tick = host.world.tick();
        first_commands.into_iter().for_each(|command| host.apply_or_log(command));
        // Before anything is made, as a restored backup may give it the id of something that has left.
        host.link(cluster);
        later_commands.into_iter().for_each(|command| host.apply_or_log(command));
        host.correct();
        host
    }

    /// Runs one tick. `now` is the time on the clock that clients are told, and never goes back.
    pub fn step(&mut self, now: Duration, inputs: impl IntoIterator<Item = Input>) -> Outputs {
        self.step_in_phases(now, inputs, |_| {})
    }

    /// As [`Self::step`], and says when each phase has ended, for a caller that times them.
    pub fn step_in_phases(
        &mut self,
        now: Duration,
        inputs: impl IntoIterator<Item = Input>,
        mut ended: impl FnMut(Phase),
    ) -> Outputs {
        self.begin_cluster_step(now);
        inputs.into_iter().for_each(|input| self.take(input, now));
        self.send_messages();
        self.chat.tick(self.config.chat_lines_per_second);
        self.resume_halted();
        self.release_lingering();
        self.pause_while_empty();
        ended(Phase::Commands);

        let mut changes = self.world.advance();
        self.report_calls(&mut changes);
        self.end_cluster_step(std::mem::take(&mut changes.travel_requests));
        ended(Phase::Simulation);

        self.drop_sessions_of_removed_players(&changes);
        self.update_budgets();
        self.replicator.publish(&self.world, &changes, now.as_millis() as u64);
        self.send_frames(changes.tick);
        ended(Phase::Replication);

        let outputs = std::mem::take(&mut self.outputs);
        self.outputs.journal.tick = self.world.tick();
        outputs
    }

    /// The world, as the last step left it.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Has the world note its steps for a restore, or stop.
    pub fn watch_steps(&mut self, on: bool) {
        restore::watch_steps(&mut self.world, on);
    }

    /// Brings the plan up to the present. Its command has to be the first input of the next step.
    pub fn finish_restore(&mut self, plan: RestorePlan) -> Result<(Command, Restored), String> {
        plan.finish(&mut self.world)
    }

    /// Each session and its player's entity, by rising id.
    pub fn sessions(&self) -> impl ExactSizeIterator<Item = (SessionId, EntityId)> {
        self.sessions.iter().map(|(id, session)| (id, session.player))
    }

    /// The bytes of frames that wait for room on the session's link.
    pub fn backlog_bytes(&self, session: SessionId) -> usize {
        self.sessions.get(session).map_or(0, |session| self.replicator.outbox(session.viewer).backlog_bytes())
    }

    /// Set if the session's view is reduced.
    pub fn reduction(&self, session: SessionId) -> Option<Reduction> {
        self.sessions.get(session)?.reduction
    }

    /// How many sessions' views are.
    pub fn reduced_count(&self) -> usize {
        self.sessions.reduced_count
    }

    fn take(&mut self, input: Input, now: Duration) {
        match input {
            Input::Join(session, applicant) => self.take_applicant(session, applicant),
            Input::Act { session, epoch, number, action, shown_tick } => {
                self.act(session, epoch, number, action, shown_tick)
            }
            Input::Answer { session, epoch, number, outcome } => self.answer(session, epoch, number, outcome),
            Input::Tell { name, text } => self.tell(&name, &text),
            Input::Relay { kind, from, text } => {
                self.replicator.tell_all(kind, &from, &text);
                self.world.history_mut().push(heard_by_all(kind, from, text));
            }
            Input::Cluster(input) => self.take_cluster_input(*input),
            Input::Resync { session, epoch } => self.resync(session, epoch),
            Input::Link(session, state) => self.watch_link(session, state, now),
            Input::Left(session) => {
                self.forget_waiter(session);
                self.quit(session);
            }
            Input::Command(command) => {
                let checked = command.targets().into_iter().try_for_each(|target| self.world.check_unambiguous(target));
                let outcome =
                    checked.and_then(|()| self.check_belongs_here(&command)).and_then(|()| self.apply(command));
                self.outputs.outcomes.push(outcome);
            }
            Input::Prepared(mut prepared) => {
                let outcome = self.apply_prepared(&mut prepared);
                self.outputs.outcomes.push(outcome);
                self.outputs.spent.push(*prepared);
            }
            Input::Note(event, input) => self.take_noted(*event, input.map(|input| *input), now),
            Input::Configure(config) => self.config = config,
            Input::Stop => {
                self.is_stopping = true;
                let goodbye = Goodbye::new(CloseReason::Shutdown, "the server is shutting down");
                self.end_all_sessions(&goodbye);
                self.stop_travel(&goodbye);
            }
        }
    }

    fn take_noted(&mut self, mut event: HistoryEvent, input: Option<Input>, now: Duration) {
        if let Some(Input::Command(command)) = &input {
            event.locate(&self.world, command);
        }
        let (place, outcomes) = (self.world.history_mut().len(), self.outputs.outcomes.len());
        input.into_iter().for_each(|input| self.take(input, now));
        if self.outputs.outcomes[outcomes..].iter().all(|done| done.as_ref().is_ok_and(|done| done.refusal.is_none())) {
            self.world.history_mut().insert(place, event);
        }
    }

    pub(crate) fn apply(&mut self, command: Command) -> Result<Done, CommandError> {
        if matches!(command, Command::Rollback { .. }) {
            return self.apply_prepared(&mut self.world.preparer().prepare(command)?);
        }
        self.world.apply(&command).inspect(|_| self.record(command))
    }

    fn apply_prepared(&mut self, prepared: &mut Prepared) -> Result<Done, CommandError> {
        self.check_can_correct(prepared.crossed())?;
        self.world.apply_prepared(prepared).inspect(|_| self.record(prepared.command().clone()))
    }

    /// Every command that the world has carried out comes here, so that nothing escapes the journal.
    fn record(&mut self, command: Command) {
        let is_rollback = matches!(command, Command::Rollback { .. });
        self.is_paused_while_empty &= !matches!(command, Command::Pause | Command::Resume);
        self.outputs.journal.commands.push(command);
        if is_rollback {
            // Nobody has really come or gone.
            let history = std::mem::take(self.world.history_mut());
            self.correct();
            self.rejoin_after_rollback();
            *self.world.history_mut() = history;
        }
    }

    /// A replay has to know which of the mechanics' calls failed before it makes any, so that goes in front.
    fn report_calls(&mut self, changes: &mut Changes) {
        self.outputs.journal.commands.splice(..0, changes.stops.drain(..));
        self.outputs.journal.history = std::mem::take(&mut changes.history);
        for notice in
            changes.notices.iter().filter(|notice| notice.kind == NoticeKind::Announcement && notice.to.is_none())
        {
            self.outputs.journal.history.push(heard_by_all(notice.kind, String::new(), notice.text.clone()));
        }
        self.outputs.events.extend(changes.lines.drain(..).map(Event::Logged));
        self.outputs.events.extend(changes.faults.drain(..).map(Event::Fault));
    }

    /// Applies a command of the host's own, which has nobody to answer to.
    pub(crate) fn apply_or_log(&mut self, command: Command) {
        if let Err(error) = self.apply(command.clone()) {
            self.outputs.events.push(Event::CommandFailed { line: command.to_string(), error });
        }
    }

    /// A clean stop ends such a pause, so that one which outlasts a stop is known to be an operator's.
    fn pause_while_empty(&mut self) {
        let should_pause = self.config.pause_when_empty && self.sessions.is_empty() && !self.is_stopping;
        if should_pause && !self.world.is_paused() {
            self.apply_or_log(Command::Pause);
            self.is_paused_while_empty = true;
        } else if self.is_paused_while_empty && !should_pause {
            self.apply_or_log(Command::Resume);
        }
    }
}

/// The event of an announcement, or of another world's chat. That is no `chat`, or programs that follow every world
/// would get each line twice.
fn heard_by_all(kind: NoticeKind, from: String, text: String) -> HistoryEvent {
    let mut event = HistoryEvent::new(if kind == NoticeKind::Chat { "linked-chat" } else { "announcement" }, text);
    event.player = Some(from).filter(|name| !name.is_empty());
    event
}
