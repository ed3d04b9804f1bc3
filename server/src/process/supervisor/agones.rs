//! The Agones SDK's lifecycle, over the sidecar's HTTP port.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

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

#[derive(Clone)]
pub(crate) struct Agones {
    agent: ureq::Agent,
    port: u16,
    was_allocated: Arc<AtomicBool>,
}

impl Agones {
    pub(super) fn from_environment() -> Option<Self> {
        let port = std::env::var("AGONES_SDK_HTTP_PORT").ok()?;
        let port = port.parse().inspect_err(|_| warn!(port, "AGONES_SDK_HTTP_PORT is not a port; ignoring it")).ok()?;
        Some(Self {
            agent: ureq::Agent::config_builder().proxy(None).timeout_global(Some(CALL_TIMEOUT)).build().into(),
            port,
            was_allocated: Arc::default(),
        })
    }

    pub(crate) fn was_allocated(&self) -> bool {
        self.was_allocated.load(Ordering::Relaxed)
    }

    /// Says that the server is ready, and then keeps saying that it is healthy and how many are playing.
    pub(super) async fn report(self, tick: TickHandle, info: ServerInfo) {
        // An allocation carries annotations, so the fingerprint has to be there before one can be made.
        let fingerprint = || json!({ "key": "fingerprint", "value": hex::encode(info.certificates.fingerprint()) });
        let mut annotated = fingerprint();
        self.call_until_answered("PUT", "/metadata/annotation", annotated.clone()).await;
        self.call_until_answered("POST", "/ready", json!({})).await;
        info!("told Agones that the server is ready");
        let (mut reported, mut was_failing) = (None, false);
        loop {
            let mut outcome = Ok(());
            if tick.is_healthy() {
                outcome = self.call("POST", "/health", json!({})).await.map(drop);
            }
            // A reload can lower the limit below those who are playing, and Agones refuses a count over the capacity.
            let players = tick.metrics().players.get();
            let counter = (players, players.max(info.settings.get().server.max_players.0.into()));
            if reported != Some(counter) {
                let body = json!({ "count": counter.0.to_string(), "capacity": counter.1.to_string() });
                let counted = self.call("PATCH", "/v1beta1/counters/players", body).await;
                reported = counted.is_ok().then_some(counter);
                outcome = outcome.and(counted.map(drop));
            }
            if let Some(renewed) = Some(fingerprint()).filter(|now| *now != annotated) {
                let told = self.call("PUT", "/metadata/annotation", renewed.clone()).await;
                outcome = outcome.and(told.map(|_| annotated = renewed));
            }
            if !self.was_allocated() {
                outcome = outcome.and(self.look_for_allocation().await);
            }
            if let (Err(error), false) = (&outcome, std::mem::replace(&mut was_failing, outcome.is_err())) {
                warn!(error, "a report to Agones failed; trying again");
            }
            sleep(if was_failing { RETRY_GAP } else { REPORT_GAP }).await;
        }
    }

    /// A server that is handed out but never joined would otherwise stay for ever.
    async fn look_for_allocation(&self) -> Result<(), String> {
        let own = self.call("GET", "/gameserver", Value::Null).await?;
        self.was_allocated.store(own["status"]["state"] == "Allocated", Ordering::Relaxed);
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
