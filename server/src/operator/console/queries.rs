//! Commands that only look.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::ensure;
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_sim::text::{printable, quoted, suggestion};
use coldflame_sim::{Cost, MechanicStatus, Target, World, ZoneId, corpses};
use serde_json::{Value, json};

use super::worlds::{all_worlds, list_worlds};
use super::{Reply, table};
use crate::cluster::Cluster;
use crate::net::ServerInfo;
use crate::net::access::readable;
use crate::operator::shutdown::Shutdown;
use crate::settings::secret::Secret;
use crate::storage::Store;
use crate::tick::{Status, TickHandle};

/// What they look at.
pub(crate) struct Queries {
    pub(crate) tick: TickHandle,
    pub(crate) store: Store,
    pub(crate) info: ServerInfo,
    /// Where the HTTP API is, from this machine.
    pub(crate) url: String,
    pub(crate) token: Secret,
    pub(crate) shutdown: Shutdown,
    pub(crate) cluster: Option<Cluster>,
}

impl Queries {
    pub(super) async fn status(&self) -> anyhow::Result<Reply> {
        let (status, storage) = (self.tick.status().await?, self.store.status());
        let (name, fingerprint) =
            (self.info.settings.get().server.name.clone(), hex::encode(self.info.certificates.fingerprint()));
        let Status {
            tick,
            preset,
            phase,
            players,
            max_players,
            entities,
            awake,
            corpses,
            send_rate,
            ticks_late,
            tick_ms,
            ..
        } = &status;
        let flag = |holds: bool, text: &'static str| if holds { text } else { "" };
        let saving = match &storage.error {
            Some(error) => {
                format!("FAILING, last saved {:.0} s ago: {}", storage.last_save_age_seconds, printable(error))
            }
            None => format!(
                "saved {:.1} s ago, {:.1} MiB",
                storage.last_save_age_seconds,
                storage.bytes as f64 / f64::from(1 << 20)
            ),
        };
        let [has_day, has_corpses] =
            self.tick.read(|world| ["day", "corpses"].map(|rule| world.has_rule(rule))).await?;
        let phase = if has_day { format!(", {phase}") } else { String::new() };
        let corpses = if has_corpses { format!(", {corpses} corpses") } else { String::new() };
        let uptime = readable(Duration::from_secs(status.uptime_seconds));
        let countdown = self.shutdown.time_left().map(|left| left.as_secs_f64().ceil() as u64);
        let mut lines = vec![
            format!("server       {name} on {}, up {uptime}", self.info.address),
            format!("fingerprint  {fingerprint}"),
            format!("world        {preset}, tick {tick}{phase}{}", flag(status.paused, ", PAUSED")),
            format!("players      {players} of {max_players}, {} divergences", status.divergences),
            format!("entities     {entities}, {awake} awake{corpses}"),
            format!("tick         p50 {:.2} ms, p99 {:.2} ms, {ticks_late} late", tick_ms.p50, tick_ms.p99),
            format!(
                "send rate    {send_rate} a second{}",
                flag(status.overloaded, ", lowered because the server is OVERLOADED")
            ),
            format!("storage      {saving}"),
            format!(
                "history      reaches back {}, to tick {}",
                readable(Duration::from_secs(storage.history_seconds)),
                storage.history_first_tick
            ),
        ];
        lines.extend(countdown.map(|seconds| format!("shutdown     in {}", readable(Duration::from_secs(seconds)))));
        lines.extend(
            status.orphans.iter().map(|(prefab, count)| format!("orphans      {count} of the unknown prefab {prefab}")),
        );
        let mut data = json!(status);
        if let Some(cluster) = &self.cluster {
            let (error, refusal) = (cluster.trouble(), &status.travel_refusal);
            let travel =
                refusal.as_ref().map_or("travel is open".into(), |why| format!("NO TRAVEL: {}", printable(why)));
            lines.push(format!("cluster      this is {}, {travel}", cluster.world));
            lines.extend(error.iter().map(|error| format!("database     FAILING: {error}")));
            let risk = cluster.risk_of_loss();
            lines.extend(risk.map(|risk| format!("database     CAN LOSE COMMITS: {risk}")));
            data["cluster"] = json!({ "world": *cluster.world, "database_error": error, "database_risk": risk, "travel_refusal": refusal });
            data["cluster"]["worlds"] = list_worlds(cluster, &self.tick).await.map_or(json!([]), |listed| listed.data);
        }
        data["name"] = name.into();
        data["version"] = env!("CARGO_PKG_VERSION").into();
        data["fingerprint"] = fingerprint.into();
        data["shutdown_in_seconds"] = countdown.into();
        data["storage"] = json!(storage);
        Ok(Reply::new(lines.join("\n"), data))
    }

    pub(super) async fn entities(&self, prefab: Option<String>) -> anyhow::Result<Reply> {
        let list = move |world: &World| {
            if let Some(prefab) = &prefab {
                let hint = suggestion(prefab, world.catalog().prefab_names());
                ensure!(world.prefab_names().contains(prefab), "there is no prefab {}{hint}", quoted(prefab));
            }
            let wanted = world
                .entities()
                .filter(|entity| prefab.as_ref().is_none_or(|prefab| prefab == world.prefab_name(entity)));
            Ok(listing(
                ["id", "prefab", "zone", "x", "z", "label", "name", "mode", "tags"],
                wanted.map(|entity| world.summary(entity)).collect(),
            ))
        };
        self.tick.read_a_copy(list).await?
    }

    pub(super) async fn zones(&self) -> anyhow::Result<Reply> {
        let list = |world: &World| {
            let mut counts = BTreeMap::<ZoneId, (usize, usize)>::new();
            for entity in world.entities().filter(|entity| entity.holder().is_none()) {
                let (entities, players) = counts.entry(entity.zone()).or_default();
                (*entities, *players) = (*entities + 1, *players + usize::from(entity.is_player()));
            }
            let rows = world.zones().map(|(id, zone)| {
                let (entities, players) = counts.get(&id).copied().unwrap_or_default();
                json!({
                    "id": id, "name": zone.name(), "preset": zone.preset(), "label": zone.label(), "lasts": zone.lasts(),
                    "players": players, "entities": entities, "changed_tiles": zone.changed_tiles(),
                    "components": BTreeMap::from_iter(world.components(id.0)),
                })
            });
            listing(["name", "preset", "label", "lasts", "players", "entities", "changed_tiles"], rows.collect())
        };
        Ok(self.tick.read_a_copy(list).await?)
    }

    pub(super) async fn players(&self) -> anyhow::Result<Reply> {
        let (players, reductions) = tokio::try_join!(self.tick.players(), self.tick.reductions())?;
        let connected = self.tick.read(|world| {
            let summed_up = |(link, player)| Some((link, player, world.summary(world.entity(player)?)));
            players.into_iter().filter_map(summed_up).collect::<Vec<_>>()
        });
        let rows = connected.await?.into_iter().map(|(link, player, mut row)| {
            let reduction = reductions.get(&player);
            row["limited_to"] = reduction.map(|reduced| reduced.bytes_per_second).into();
            row["horizon"] = reduction.map(|reduced| reduced.horizon / coldflame_protocol::UNIT as u32).into();
            row["address"] = link.address().to_string().into();
            row["rtt_ms"] = (link.round_trip().as_micros() as f64 / 1000.0).into();
            row["connected_seconds"] = link.since.elapsed().as_secs().into();
            row
        });
        let columns = [
            "name",
            "prefab",
            "id",
            "zone",
            "x",
            "z",
            "health",
            "sanity",
            "address",
            "rtt_ms",
            "connected_seconds",
            "limited_to",
            "horizon",
        ];
        let Some(cluster) = &self.cluster else { return Ok(listing(columns, rows.collect())) };
        let mut rows: Vec<Value> = rows.collect();
        rows.iter_mut().for_each(|row| row["world"] = json!(*cluster.world));
        let worlds = all_worlds(cluster, &self.tick).await;
        // Another world's list may still have a player who has just come here.
        let mut listed: BTreeSet<_> = rows.iter().filter_map(|row| row["name"].as_str().map(str::to_owned)).collect();
        for world in worlds.iter().flatten().filter(|world| *world.name != *cluster.world) {
            let others = world.players.iter().filter(|name| listed.insert(name.to_string()));
            rows.extend(others.map(|name| json!({ "name": name, "world": world.name })));
        }
        let [name, prefab, id, zone, x, z, health, sanity, address, rtt, seconds, limit, horizon] = columns;
        let mut reply = listing(
            [name, "world", prefab, id, zone, x, z, health, sanity, address, rtt, seconds, limit, horizon],
            rows,
        );
        reply.text.extend(worlds.err().map(|error| format!("\nnote: the other worlds' players are missing: {error}")));
        Ok(reply)
    }

    pub(super) async fn inspect(&self, target: Target) -> anyhow::Result<Reply> {
        let look = move |world: &World| match world.find(&target) {
            Err(_) if target == "world".into() => Ok(world.own_details()),
            Err(error) => world.details_of_absent(&target).ok_or(error),
            Ok(entity) => world.check_unambiguous(&target).map(|()| world.details(entity)),
        };
        let details = self.tick.read(look).await??;
        Ok(Reply::new(format!("{details:#}"), details))
    }

    pub(super) async fn mods(&self) -> anyhow::Result<Reply> {
        const HANDLERS_SHOWN: usize = 3;
        let milliseconds = |cost: &Cost| cost.time.as_micros() as f64 / 1000.0;
        let (mut rows, mut costliest) = (Vec::new(), Vec::new());
        let with_handlers = |world: &World, status: MechanicStatus| {
            let handlers = world.costliest_handlers(&status.name).into_iter().take(HANDLERS_SHOWN);
            (Vec::from_iter(handlers.map(|(handler, cost)| (handler.to_owned(), cost))), status)
        };
        let all = move |world: &World| Vec::from_iter(world.mechanics().map(|status| with_handlers(world, status)));
        for (handlers, each) in self.tick.read(all).await? {
            let MechanicStatus { name, version, is_on, cost, backlog, backlog_ticks, retrying, .. } = each;
            let mut shown = Vec::new();
            for (handler, cost) in &handlers {
                let (Cost { calls, faults, steps, .. }, time_ms) = (cost, milliseconds(cost));
                shown.push(
                    json!({ "handler": handler, "calls": calls, "faults": faults, "steps": steps, "time_ms": time_ms }),
                );
                costliest.push([
                    name.clone(),
                    handler.clone(),
                    calls.to_string(),
                    faults.to_string(),
                    steps.to_string(),
                    time_ms.to_string(),
                ]);
            }
            rows.push(json!({
                "name": name, "version": version, "on": is_on, "calls": cost.calls, "faults": cost.faults,
                "steps": cost.steps, "time_ms": milliseconds(&cost), "backlog": backlog,
                "behind_ms": backlog_ticks * 1000 / u64::from(TICKS_PER_SECOND), "retrying": retrying, "costliest": shown,
            }));
        }
        let mut reply = listing(
            ["name", "version", "on", "calls", "faults", "steps", "time_ms", "backlog", "behind_ms", "retrying"],
            rows,
        );
        if !costliest.is_empty() {
            let head = ["mod", "costliest handlers", "calls", "faults", "steps", "time_ms"];
            reply.text += &format!("\n\n{}", super::table(head, costliest.into_iter()));
        }
        Ok(reply)
    }

    pub(super) async fn corpses(&self) -> anyhow::Result<Reply> {
        let count = |world: &World| {
            if !world.has_rule("corpses") {
                return Reply::failed(anyhow::anyhow!(
                    "this world's preset does not have `corpses` among its `mechanics`"
                ));
            }
            let mut by_source: BTreeMap<&str, usize> =
                corpses::sources(world).into_iter().map(|key| (key, 0)).collect();
            for key in corpses::all(world).filter_map(corpses::sources_of).flatten() {
                *by_source.entry(key).or_default() += 1;
            }
            let unheld =
                corpses::all(world).filter(|corpse| corpses::sources_of(corpse).is_some_and(<[_]>::is_empty)).count();
            let counts = by_source.iter().map(|(key, count)| format!("\n  {key}: {count}")).collect::<String>();
            let text = format!("{}{counts}\n  held by no source: {unheld}", corpses::summary(world));
            let (corpses, limit) = (corpses::count(world), corpses::limit(world));
            Reply::new(text, json!({ "corpses": corpses, "limit": limit, "sources": by_source, "unheld": unheld }))
        };
        Ok(self.tick.read(count).await?)
    }

    /// The token is in the fragment, which a browser sends to no server.
    pub(super) fn map_link(&self) -> Reply {
        let token = percent_encoding::utf8_percent_encode(self.token.reveal(), percent_encoding::NON_ALPHANUMERIC);
        let url = format!("{}/admin#token={token}", self.url);
        Reply::new(&url, json!({ "url": url }))
    }
}

/// A field of a summary as a cell of a table.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

pub(super) fn listing<const N: usize>(columns: [&str; N], rows: Vec<Value>) -> Reply {
    let text = table(columns, rows.iter().map(|row| columns.map(|column| cell(&row[column]))));
    Reply { data: Value::Array(rows), ..Reply::saying(text) }
}
