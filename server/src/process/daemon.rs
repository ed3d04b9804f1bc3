//! Starts the server's parts, and stops them in order.

use std::io::Write;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use coldflame_sim::Command;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{oneshot, watch};
use tracing::{info, warn};

use crate::cluster::{self, Cluster, Database, Joining};
use crate::limits::{SHUTDOWN_GRACE, TICK_STALL};
use crate::net::access::{Gate, Keeping, Tickets};
use crate::net::{self, Certificates, ChatCommands, Loops, QuicSettings, Reception, ServerInfo};
use crate::operator::backups::Backups;
use crate::operator::console::{Console, Past, People, Queries, Upkeep};
use crate::operator::control_file::ControlFile;
use crate::operator::http::{Audience, Front};
use crate::operator::reload::{Reloader, report_orphans};
use crate::operator::shutdown::Shutdown;
use crate::operator::{console, http, logging};
use crate::process::lifetime::{self, Cause, Signals};
use crate::process::linking::Linked;
use crate::process::listeners;
use crate::process::modding::{Look, reload_on_save};
use crate::process::supervisor::{self, Agones};
use crate::process::world::{self, Opening, WAY_OUT};
use crate::settings::secret::{Secret, random_bytes};
use crate::settings::{ContentText, LiveSettings, Settings, Sources};
use crate::storage::{Opened, Store};
use crate::tick::{self, Pulse, TickHandle};

/// The settings by which a test copy would reach what belongs to its original.
const NOT_FOR_A_COPY: [&str; 5] =
    ["cluster.database", "cluster.database_file", "cluster.world", "backup.target_dir", "http.domain"];

pub(super) fn run(mut sources: Sources, opening: Opening) -> anyhow::Result<()> {
    if opening.intent.test_copy {
        sources.flags.extend(NOT_FOR_A_COPY.map(|key| (key.to_owned(), String::new())));
    }
    let settings = sources.load()?;
    let _log = logging::start(&settings.log);
    let network = network_runtime(&settings)?;
    let operator = Builder::new_current_thread().enable_all().build()?;
    let outcome = operator.block_on(async {
        let mut signals = Signals::listen()?;
        let mut running = start(settings, sources, opening, &network).await?;
        let agones = supervisor::announce_ready(&running.tick, &running.info);
        let history = running.info.settings.get().server.data_dir.join("console-history");
        let _terminal = console::open_terminal(Arc::clone(&running.console), history);
        let cause = running.until_stopped(&mut signals, agones.as_ref()).await?;
        let fenced = running.gate.cluster.as_ref().and_then(Cluster::fenced);
        let stopped = tokio::select! {
            stopped = running.stop() => stopped,
            () = signals.give_up() => return Err(anyhow!("gave up on the last save; the next start replays the journal")),
        };
        if let Some(agones) = agones.filter(|_| cause != Cause::Signal) {
            agones.shut_down(&mut signals).await;
        }
        match fenced {
            // Even if the last save has failed, the exit status has to keep a supervisor from a restart.
            Some(why) => {
                if let Err(error) = stopped {
                    warn!("{error:#}");
                }
                Err(why.into())
            }
            None => stopped,
        }
    });
    network.shutdown_background();
    operator.shutdown_background();
    outcome
}

struct Running {
    tick: TickHandle,
    store: Store,
    info: ServerInfo,
    gate: Arc<Gate>,
    console: Arc<Console>,
    reloader: Arc<Reloader>,
    shutdown: Shutdown,
    reception: Arc<Reception>,
    loops: Loops,
    tick_ended: oneshot::Receiver<anyhow::Result<()>>,
    _control_file: ControlFile,
}

async fn start(settings: Settings, sources: Sources, opening: Opening, network: &Runtime) -> anyhow::Result<Running> {
    let first_look = opening.watch.then(|| Look::take(&sources, &settings));
    // All that can be refused quickly comes before the world, which is slow to load and lasts once it is made.
    let content = ContentText::read(&settings, &sources)?;
    content.check()?;
    Database::parse(settings.cluster.database.reveal())?;
    let socket = net::bind(settings.network.listen)?;
    let operator_listener = listeners::for_the_operator(&settings.http)?;
    let public_listener = listeners::for_players(&settings.http)?;
    let (game_address, http_address) = (socket.local_addr()?, operator_listener.local_addr()?);
    let page_address = public_listener.as_ref().unwrap_or(&operator_listener).local_addr()?;
    let page_has_tls = public_listener.is_some() && settings.http.has_tls();

    let Opened { world, first_commands, journal, store } =
        world::open(&settings, &content, opening, sources.callbacks.clone()).await?;
    // A clean stop ends a pause for want of players, so one that outlasts it is an operator's.
    // After a crash there is no telling.
    let has_crashed = matches!(first_commands.first(), Some(Command::Skip { .. }));
    let is_paused_while_empty = world.is_paused() && settings.server.pause_when_empty && has_crashed && !opening.paused;
    if opening.paused || world.is_paused() && !is_paused_while_empty {
        warn!("the world is paused; `resume` starts it");
    }
    let own_certificate = lasting_key(&store, "certificate", Certificates::make_lasting).await?;
    let restart_key = lasting_key(&store, "restart", || Ok(random_bytes().to_vec())).await?;
    let own_token = Secret::new(hex::encode(lasting_key(&store, "token", || Ok(random_bytes().to_vec())).await?));
    let ticket_key = lasting_key(&store, "ticket", || Ok(random_bytes().to_vec())).await?;
    let joining = Joining::begin(&settings.cluster, opening.intent, &store, &own_certificate).await?;
    let cluster = joining.as_ref().map(|joining| joining.cluster.clone());
    let tickets = Tickets::new(joining.as_ref().map_or(ticket_key, |joining| joining.secret().to_vec()));
    let gate = Arc::new(Gate::load(Keeping { store: store.clone(), cluster: cluster.clone() }, tickets)?);
    let certificates = Arc::new(Certificates::new(&own_certificate, &settings.network)?);
    let quic = QuicSettings::new(Arc::clone(&certificates) as _, &restart_key)?;

    let token = Some(settings.http.token.clone()).filter(Secret::is_set).unwrap_or(own_token);
    let url = format!("http://{}", from_this_machine(http_address));
    let control_file = ControlFile::write(&settings.server.data_dir, &url, &token)?;
    let in_force = watch::Sender::new(Arc::new(settings));
    let settings = LiveSettings::of(&in_force);
    let info = ServerInfo {
        address: game_address,
        page_address,
        page_has_tls,
        certificates,
        settings: settings.clone(),
        assigned: Arc::default(),
    };
    let mut host = coldflame_host::Start::default();
    (host.first_commands, host.is_paused_while_empty) = (first_commands, is_paused_while_empty);
    let pulse = Arc::new(Pulse::new(network.metrics().num_workers()));
    let mut start = tick::Start {
        world,
        host,
        journal,
        travel: None,
        settings: settings.clone(),
        network: network.handle().clone(),
        pulse: Arc::clone(&pulse),
    };
    let linked = match joining {
        Some(joining) => Some(Linked::new(joining, &store, &gate, &mut start).await?),
        None => None,
    };
    let (tick, tick_ended) = tick::spawn(start)?;
    if let Some(linked) = linked {
        linked.start(&tick, &gate, &info).await?;
    }
    report_orphans(&tick).await?;
    let (chat_commands, from_chat) = ChatCommands::new(console::is_command);
    let reception =
        Reception::new(info.clone(), Arc::clone(&gate), tick.clone(), chat_commands, network.handle().clone());
    let loops = Loops::start(socket, quic, Arc::clone(&reception), pulse)?;
    network.spawn(net::dismiss_idle(tick.clone(), Arc::clone(&gate), settings.clone()));
    tokio::spawn(net::forget_guests(tick.clone(), Arc::clone(&gate), settings.clone()));
    let backups = Backups { tick: tick.clone(), store: store.clone(), settings: settings.clone() };
    tokio::spawn(backups.clone().run_on_schedule());

    let reloader =
        Reloader::new(sources.clone(), in_force, Arc::clone(&info.certificates), Arc::clone(&gate), tick.clone());
    let (reloader, shutdown) = (Arc::new(reloader), Shutdown::default());
    if let Some(first_look) = first_look {
        tokio::spawn(reload_on_save(first_look, sources, Arc::clone(&reloader)));
    }
    let console = Arc::new(Console::new(
        tick.clone(),
        Queries {
            tick: tick.clone(),
            store: store.clone(),
            info: info.clone(),
            url: url.clone(),
            token: token.clone(),
            shutdown: shutdown.clone(),
            cluster,
        },
        People { gate: Arc::clone(&gate), tick: tick.clone(), settings: settings.clone() },
        Upkeep {
            tick: tick.clone(),
            store: store.clone(),
            reloader: Arc::clone(&reloader),
            shutdown: shutdown.clone(),
            backups,
        },
        Past::new(tick.clone(), store.clone(), Arc::clone(&gate)),
    ));
    tokio::spawn(console::obey_chat(Arc::clone(&console), from_chat));
    let front = Front::new(Arc::clone(&reception), public_listener.is_some());
    if let Some(listener) = public_listener {
        let _on_the_networks_threads = network.enter();
        let tls = http::https::start(&settings.get().http, &store)?;
        http::spawn(listener, front.public_routes(), Audience::Players(tls, settings.clone()))?;
    }
    let probes = http::probe_routes(&tick, shutdown.clone(), store.clone(), settings.clone());
    let operator_routes =
        http::operator_routes(Arc::clone(&console), tick.clone(), store.clone(), Arc::clone(&gate), &token, settings);
    http::spawn(operator_listener, operator_routes.merge(probes).merge(front.local_routes()), Audience::Operator)?;

    let fingerprint = hex::encode(info.certificates.fingerprint());
    info!(game = %game_address, fingerprint, "serving; to play in a browser, open {url}/");
    let mut ready = format!("ready game={game_address} http={http_address} fingerprint={fingerprint}");
    if page_address != http_address {
        info!("the link to share is {}", info.link());
        ready += &format!(" public={page_address} link={}", info.link());
    }
    // Nobody may be reading, which is no reason to stop.
    writeln!(std::io::stdout(), "{ready}").ok();
    Ok(Running {
        tick,
        store,
        info,
        gate,
        console,
        reloader,
        shutdown,
        reception,
        loops,
        tick_ended,
        _control_file: control_file,
    })
}

impl Running {
    async fn until_stopped(&mut self, signals: &mut Signals, agones: Option<&Agones>) -> anyhow::Result<Cause> {
        tokio::select! {
            () = lifetime::signalled(signals, &self.reloader) => Ok(Cause::Signal),
            () = self.shutdown.until_due(&self.tick) => Ok(Cause::Operator),
            () = lifetime::left_empty(&self.gate, self.tick.metrics(), &self.info.settings, agones) => Ok(Cause::Empty),
            () = lifetime::fenced(&self.gate) => Ok(Cause::Fenced),
            _ = &mut self.tick_ended => Err(anyhow!("the tick loop has failed; {WAY_OUT}")),
        }
    }

    async fn stop(self) -> anyhow::Result<()> {
        supervisor::announce_stopping();
        let stop_the_tick = async {
            if self.gate.cluster.as_ref().and_then(Cluster::fenced).is_some()
                && let Err(error) = cluster::set_aside(&self.store).await
            {
                warn!("{error}");
            }
            self.gate.note_stop(&self.tick).await;
            self.tick.stop().await;
        };
        let heard = tokio::time::timeout(TICK_STALL, stop_the_tick).await;
        ensure!(heard.is_ok(), "the tick has stalled, so there is no last save; {WAY_OUT}");
        let saved = self.tick_ended.await.context("the tick loop has failed")?;
        if let Some(cluster) = &self.gate.cluster {
            cluster.sign_off().await;
        }
        tokio::time::timeout(SHUTDOWN_GRACE, self.reception.emptied()).await.ok();
        tokio::time::timeout(SHUTDOWN_GRACE / 10, self.loops.close()).await.ok();
        saved.inspect(|()| info!("saved and stopped")).context("the last save failed")
    }
}

/// A key that is made at the first start and stored with the world, so that a backup has it.
async fn lasting_key(store: &Store, name: &str, make: fn() -> anyhow::Result<Vec<u8>>) -> anyhow::Result<Vec<u8>> {
    const TABLE: &str = "keys";
    if let Some((_, key)) = store.records(TABLE)?.into_iter().find(|(stored, _)| stored == name) {
        return Ok(key);
    }
    let key = make()?;
    store
        .put(TABLE, name.to_owned(), Some(key.clone()))
        .await
        .map_err(|error| anyhow!("cannot store the server's keys: {error}"))?;
    Ok(key)
}

/// For WebSocket, the players' page, and whatever a QUIC connection has to wait for.
fn network_runtime(settings: &Settings) -> std::io::Result<Runtime> {
    let threads = match settings.network.threads.0 {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        threads => threads as usize,
    };
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(threads).on_thread_start(net::yield_to_the_tick).thread_name("network").enable_all().build()
}

fn from_this_machine(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
