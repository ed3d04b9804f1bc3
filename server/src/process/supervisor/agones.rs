//! The Agones SDK's lifecycle, over the sidecar's HTTP port.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::time::sleep;
use tracing::{info, warn};

use crate::net::ServerInfo;
use crate::process::lifetime::Signals;
use crate::tick::TickHandle;

/// Health is due every 5 s, and three misses are fatal.
const REPORT_GAP: Duration = Duration::from_secs(2);
const RETRY_GAP: Duration = Duration::from_millis(500);
const CALL_TIMEOUT: Duration = Duration::from_secs(1);

/// How long a player whom an allocation has counted has to arrive.
const ARRIVAL_TIME: Duration = Duration::from_secs(15);

/// The server's last allocation: Agones's stamp of it, and when that was first seen.
type Allocation = Option<(Value, Instant)>;

#[derive(Clone)]
pub(crate) struct Agones {
    agent: ureq::Agent,
    port: u16,
    allocations: Arc<AtomicU64>,
}

impl Agones {
    pub(super) fn from_environment() -> Option<Self> {
        let port = std::env::var("AGONES_SDK_HTTP_PORT").ok()?;
        let port = port.parse().inspect_err(|_| warn!(port, "AGONES_SDK_HTTP_PORT is not a port; ignoring it")).ok()?;
        Some(Self {
            agent: ureq::Agent::config_builder().proxy(None).timeout_global(Some(CALL_TIMEOUT)).build().into(),
            port,
            allocations: Arc::default(),
        })
    }

    /// Rises whenever the server is seen to have been handed out.
    pub(crate) fn allocations(&self) -> u64 {
        self.allocations.load(Ordering::Relaxed)
    }

    /// Says that the server is ready, and then keeps saying that it is healthy and how many are playing.
    pub(super) async fn report(self, tick: TickHandle, info: ServerInfo) {
        // An allocation carries annotations, so the fingerprint has to be there before one can be made.
        let fingerprint = || json!({ "key": "fingerprint", "value": hex::encode(info.certificates.fingerprint()) });
        let mut annotated = fingerprint();
        self.call_until_answered("PUT", "/metadata/annotation", annotated.clone()).await;
        self.call_until_answered("POST", "/ready", json!({})).await;
        info!("told Agones that the server is ready");
        let (mut allocation, mut was_failing) = (None, false);
        loop {
            let mut outcome = Ok(());
            if tick.is_healthy() {
                outcome = self.call("POST", "/health", json!({})).await.map(drop);
            }
            outcome = outcome.and(self.keep_in_step(&tick, &info, &mut allocation).await);
            if let Some(renewed) = Some(fingerprint()).filter(|now| *now != annotated) {
                let told = self.call("PUT", "/metadata/annotation", renewed.clone()).await;
                outcome = outcome.and(told.map(|_| annotated = renewed));
            }
            if let (Err(error), false) = (&outcome, std::mem::replace(&mut was_failing, outcome.is_err())) {
                warn!(error, "a report to Agones failed; trying again");
            }
            sleep(if was_failing { RETRY_GAP } else { REPORT_GAP }).await;
        }
    }

    /// Learns where the server is and whether it was handed out, and corrects the count of its players.
    async fn keep_in_step(
        &self,
        tick: &TickHandle,
        info: &ServerInfo,
        allocation: &mut Allocation,
    ) -> Result<(), String> {
        let own = self.call("GET", "/gameserver", Value::Null).await?;
        let (status, stamp) = (&own["status"], &own["object_meta"]["annotations"]["agones.dev/last-allocated"]);
        let ports = status["ports"].as_array().into_iter().flatten();
        let port =
            ports.min_by_key(|port| port["name"] != "game").and_then(|port| port["port"].as_u64()?.try_into().ok());
        if let Some((host, port)) = status["address"].as_str().filter(|host| !host.is_empty()).zip(port) {
            info.assigned.get_or_init(|| (host.to_owned(), port));
        }
        if status["state"] == "Allocated" && allocation.as_ref().is_none_or(|(known, _)| known != stamp) {
            *allocation = Some((stamp.clone(), Instant::now()));
            self.allocations.fetch_add(1, Ordering::Relaxed);
        }

        let counted = ["count", "capacity"].map(|key| status["counters"]["players"][key].as_str()?.parse().ok());
        let are_arriving = allocation.as_ref().is_some_and(|(_, seen)| seen.elapsed() < ARRIVAL_TIME);
        let count = tick.metrics().players.get().max(counted[0].filter(|_| are_arriving).unwrap_or(0));
        // A reload can lower the limit below those who are playing, and Agones refuses a count over the capacity.
        let capacity = count.max(info.settings.get().server.max_players.0.into());
        if counted != [Some(count), Some(capacity)] {
            let body = json!({ "count": count.to_string(), "capacity": capacity.to_string() });
            self.call("PATCH", "/v1beta1/counters/players", body).await?;
        }
        Ok(())
    }

    /// Asks Agones to delete the server, and waits until it does: an exit before that would count as a crash.
    pub(crate) async fn shut_down(&self, signals: &mut Signals) {
        let ask = async {
            self.call_until_answered("POST", "/shutdown", json!({})).await;
            info!("told Agones to shut the server down; waiting for SIGTERM");
            std::future::pending::<()>().await;
        };
        tokio::select! {
            () = ask => {}
            () = signals.stop(|| {}) => {}
        }
    }

    /// The sidecar may start after the game does.
    async fn call_until_answered(&self, method: &'static str, path: &'static str, body: Value) {
        let mut has_warned = false;
        while let Err(error) = self.call(method, path, body.clone()).await {
            if !std::mem::replace(&mut has_warned, true) {
                warn!(error, "the Agones sidecar does not answer yet; trying again");
            }
            sleep(RETRY_GAP).await;
        }
    }

    async fn call(&self, method: &'static str, path: &'static str, body: Value) -> Result<Value, String> {
        let (agent, url) = (self.agent.clone(), format!("http://127.0.0.1:{}{path}", self.port));
        let exchange = move || {
            let request = ureq::http::Request::builder().method(method).uri(url);
            let mut response = match body {
                Value::Null => agent.run(request.body(())?),
                body => agent.run(request.header("content-type", "application/json").body(body.to_string())?),
            }?;
            Ok::<_, ureq::Error>(response.body_mut().read_json().unwrap_or_default())
        };
        let answer = tokio::task::spawn_blocking(exchange).await.map_err(|error| error.to_string())?;
        answer.map_err(|error| format!("{method} {path}: {error}"))
    }
}
