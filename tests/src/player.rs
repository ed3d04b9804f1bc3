//! A library client for tests that are not async.

use std::sync::LazyLock;
use std::time::Instant;

use coldflame_protocol::component::Component;
use coldflame_protocol::{Action, Change, EntityId, Position, Refusal, Replica};
use coldflame_stub::{Client, Error, Options, Update};
use tokio::runtime::{Builder, Runtime};

use crate::DEADLINE;

static NETWORK: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a runtime"));

/// A client that remembers what it was told. Its replica moves on only while one of its methods waits.
#[derive(Debug)]
pub struct Player {
    /// The client itself.
    pub client: Client,
    /// Every change so far, with its tick.
    pub changes: Vec<(u64, Change)>,
}

impl Player {
    /// Joins, and returns with the first view.
    #[track_caller]
    pub fn join(options: Options) -> Self {
        Self::try_join(options).unwrap_or_else(|error| panic!("could not join: {error}"))
    }

    /// As [`join`](Self::join), for a join that may be refused.
    #[track_caller]
    pub fn try_join(options: Options) -> Result<Self, Error> {
        let client = before(Instant::now() + DEADLINE, Client::connect(options)).expect("gave up joining")?;
        Ok(Self { client, changes: Vec::new() })
    }

    /// What it sees.
    pub fn replica(&self) -> &Replica {
        self.client.replica()
    }

    /// Its own entity.
    #[track_caller]
    pub fn id(&self) -> EntityId {
        self.replica().player().expect("a player sees itself").id
    }

    /// Where an entity in view is.
    #[track_caller]
    pub fn position(&self, id: EntityId) -> Position {
        self.replica().position(self.replica().entity(id).expect("it is in view"))
    }

    /// The entity's component, if the entity is in view and has one.
    pub fn component<'a, C: Component<'a>>(&'a self, id: EntityId) -> Option<C> {
        self.replica().entity(id)?.components.get()
    }

    /// Whether the entity is in view and has the tag.
    pub fn has_tag(&self, id: EntityId, tag: &str) -> bool {
        self.replica().entity(id).is_some_and(|entity| self.replica().has_tag(entity, tag))
    }

    /// The entities of a prefab that are in view, by rising id.
    pub fn all(&self, prefab: &str) -> Vec<EntityId> {
        let entities = self.replica().entities().filter(|entity| self.replica().prefab_name(entity.prefab) == prefab);
        entities.map(|entity| entity.id).collect()
    }

    /// Takes updates until `wanted` gives something for one, or the client ends.
    #[track_caller]
    pub fn wait_for_update<T>(
        &mut self,
        what: &str,
        mut wanted: impl FnMut(&Self, &Update) -> Option<T>,
    ) -> Result<T, Error> {
        let deadline = Instant::now() + DEADLINE;
        loop {
            let update = before(deadline, self.client.next()).filter(|_| Instant::now() < deadline);
            let Some(update) = update.transpose()? else { panic!("gave up waiting for {what}") };
            if let Update::Frame(frame) = &update {
                self.changes.extend(frame.changes.iter().map(|change| (frame.tick, change.clone())));
            }
            if let Some(found) = wanted(self, &update) {
                return Ok(found);
            }
        }
    }

    /// Takes updates until `ask` has an answer, which it may have already.
    #[track_caller]
    pub fn wait_for<T>(&mut self, what: &str, mut ask: impl FnMut(&Self) -> Option<T>) -> T {
        if let Some(answer) = ask(self) {
            return answer;
        }
        match self.wait_for_update(what, |player, _| ask(player)) {
            Ok(answer) => answer,
            Err(error) => panic!("while waiting for {what}: {error}"),
        }
    }

    /// Takes updates until the condition holds, and gives the tick at which it does.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&Self) -> bool) -> u64 {
        self.wait_for(what, |player| holds(player).then(|| player.replica().tick()))
    }

    /// Waits until an entity of the prefab is in view, and gives the oldest.
    #[track_caller]
    pub fn wait_for_prefab(&mut self, prefab: &str) -> EntityId {
        self.wait_for(prefab, |player| player.all(prefab).first().copied())
    }

    /// The tick of the first change, past or to come, that is `wanted`.
    #[track_caller]
    pub fn wait_for_change(&mut self, what: &str, wanted: impl Fn(&Change) -> bool) -> u64 {
        self.wait_for(what, |player| player.changes.iter().find(|(_, change)| wanted(change)).map(|(tick, _)| *tick))
    }

    /// Waits until the replica has reached the tick.
    #[track_caller]
    pub fn wait_for_tick(&mut self, tick: u64) {
        self.wait_until("a later tick", |player| player.replica().tick() >= tick);
    }

    /// Waits until the client has ended for good, and gives the reason.
    #[track_caller]
    pub fn wait_for_end(&mut self) -> Error {
        self.wait_for_update("the client to end", |_, _| None::<()>).expect_err("no update is wanted")
    }

    /// Sends an action and waits for its answer.
    #[track_caller]
    pub fn act(&mut self, action: Action) -> Result<Option<String>, Refusal> {
        let (sent, first) = (self.client.act(action).expect("the action can be sent"), self.changes.len());
        self.wait_for("an answer", |player| {
            player.changes[first..].iter().find_map(|(_, change)| match change {
                Change::Answer { number, outcome } if *number == sent => Some(outcome.clone()),
                _ => None,
            })
        })
    }

    /// Leaves, and tells the server.
    pub fn leave(self) {
        NETWORK.block_on(self.client.leave());
    }
}

fn before<T>(deadline: Instant, future: impl Future<Output = T>) -> Option<T> {
    NETWORK.block_on(async { tokio::time::timeout_at(deadline.into(), future).await.ok() })
}
