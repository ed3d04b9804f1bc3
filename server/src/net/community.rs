//! What this world's players have to do with those of the other worlds of its cluster.

use std::sync::Arc;
use std::time::Instant;

use coldflame_host::{ClusterInput, Goodbye};
use coldflame_protocol::{CloseReason, NoticeKind};
use coldflame_sim::limits::ANNOUNCEMENT_CHARS_MAX;
use coldflame_sim::text::is_plain;
use tokio::sync::mpsc::Receiver;

use super::access::{Gate, Name};
use crate::cluster::{Cluster, News, Notice};
use crate::limits::{CLUSTER_POLL, RELAYED_CHAT_BURST_SECONDS};
use crate::rate::Allowance;
use crate::settings::LiveSettings;
use crate::tick::{Stopped, TickHandle};

/// Keeps the cluster told of who is connected.
pub(crate) async fn report_players(cluster: Cluster, tick: TickHandle) {
    while let Ok(players) = tick.players().await {
        cluster.set_players(players.iter().map(|(link, _)| link.name.clone()).collect());
        tokio::time::sleep(CLUSTER_POLL).await;
    }
}

/// Passes on what the other worlds say, and acts on their bans.
pub(crate) async fn follow_news(
    mut news: Receiver<News>,
    gate: Arc<Gate>,
    tick: TickHandle,
    settings: LiveSettings,
) -> Result<(), Stopped> {
    let mut chat = ChatBudget::default();
    while let Some(news) = news.recv().await {
        match news {
            News::List(name) if Gate::BARRING_LISTS.contains(&name) => _ = gate.enforce(&tick, &settings.get()).await?,
            News::List(_) => {}
            News::Notice(Notice::Chat { from, text }) => {
                if Name::new(&from).is_ok() && chat.spend(settings.get().server.chat_lines_per_second.0) {
                    tick.relay(NoticeKind::Chat, from, plain(&text)).await?;
                }
            }
            News::Notice(Notice::Announcement { text }) => {
                tick.relay(NoticeKind::Announcement, String::new(), plain(&text)).await?;
            }
            News::Notice(Notice::Tell { name, text }) => tick.tell(&name, plain(&text)).await?,
            News::Notice(Notice::SentOn { name }) => tick.tell_of_cluster(ClusterInput::SentOn { name }).await?,
            News::Notice(Notice::TurnedBack { name, from, to, reason }) => {
                if gate.cluster.as_ref().is_some_and(|cluster| *cluster.world == to) {
                    let (from, reason) = (plain(&from), plain(&reason));
                    tick.tell_of_cluster(ClusterInput::TurnedBack { name, from, reason }).await?;
                }
            }
            News::Notice(Notice::Kick { name, text }) => {
                let links = tick.players().await?.into_iter().filter(|(link, _)| link.name == name);
                links.for_each(|(link, _)| link.dismiss(Goodbye::new(CloseReason::Kicked, plain(&text))));
            }
        }
    }
    Ok(())
}

fn plain(text: &str) -> String {
    text.chars().filter(|character| is_plain(*character)).take(ANNOUNCEMENT_CHARS_MAX).collect()
}

/// All the other worlds together get as many lines as this one's own players, or chat would grow with the cluster.
#[derive(Default)]
struct ChatBudget(Option<(u32, Allowance)>);

impl ChatBudget {
    fn spend(&mut self, lines_per_second: u32) -> bool {
        let now = Instant::now();
        self.0.take_if(|(rate, _)| *rate != lines_per_second);
        let fresh = || (lines_per_second, Allowance::new(lines_per_second, RELAYED_CHAT_BURST_SECONDS, now));
        lines_per_second == 0 || self.0.get_or_insert_with(fresh).1.spend(now)
    }
}
