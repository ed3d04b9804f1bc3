//! The commands that only look: `watch` and `dump`.

use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use coldflame_stub::Client;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::sleep;

use crate::args::{PlayerArgs, WatchArgs};
use crate::narrate::{Narrator, note_first_use};
use crate::{describe, interrupted, output};

/// Longer than leaving takes.
const STUCK_AFTER: Duration = Duration::from_secs(3);

pub async fn watch(args: WatchArgs) -> Result<ExitCode> {
    let mut narrator = Narrator::new(args.player.server.json, args.all);
    visit(&args.player, args.duration, async |client| {
        loop {
            let update = client.next().await?;
            narrator.tell(client.replica(), &update)?;
        }
    })
    .await
}

pub async fn dump(args: PlayerArgs) -> Result<ExitCode> {
    visit(&args, None, async |client| {
        let replica = client.replica();
        let entities = Value::from_iter(replica.entities().map(|entity| describe::fields(replica, entity)));
        let text = if args.server.json { format!("{entities}") } else { format!("{entities:#}") };
        // JSON has no raw line breaks within its strings.
        text.lines().try_for_each(output::print)?;
        Ok(ExitCode::SUCCESS)
    })
    .await
}

/// Joins, does `stay` until it ends, the time is up or a signal comes, and then leaves properly.
pub async fn visit(
    args: &PlayerArgs,
    duration: Option<Duration>,
    stay: impl AsyncFnOnce(&mut Client) -> Result<ExitCode>,
) -> Result<ExitCode> {
    let mut interruption = pin!(interrupted());
    let mut client = tokio::select! {
        biased;
        () = &mut interruption => return Ok(ExitCode::SUCCESS),
        client = Client::connect(args.options()?) => client?,
    };
    note_first_use(client.welcome());
    let (end, ended) = oneshot::channel();
    // On the worker, as this thread may be stuck writing to a reader that has stopped.
    tokio::spawn(async move {
        tokio::select! {
            () = interrupted() => {}
            () = sleep(duration.unwrap_or_default()), if duration.is_some() => {}
        }
        end.send(()).ok();
        sleep(STUCK_AFTER).await;
        std::process::exit(0);
    });
    let result = tokio::select! {
        biased;
        () = interruption => Ok(ExitCode::SUCCESS),
        _ = ended => Ok(ExitCode::SUCCESS),
        result = stay(&mut client) => result,
    };
    client.leave().await;
    result
}
