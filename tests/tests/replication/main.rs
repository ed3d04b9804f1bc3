//! Replication is right: first on virtual time, against a slow oracle and over faulty links, and then over real QUIC.
//!
//! `SIMULATOR_SEEDS=0..5000 cargo test --release --workspace --test replication random_play` runs more seeds.

mod action;
mod arena;
mod chaos;
mod client;
mod corners;
mod keep;
mod latency;
mod lingering;
mod link;
mod long_play;
mod mechanic;
mod messages;
mod oracle;
mod over_quic;
mod places;
mod prediction;
mod scores;
mod sessions;
mod sight;
mod survival;
mod thin;
mod tiles;
mod virtual_quic;

use std::panic::catch_unwind;

#[test]
fn random_play_on_bad_links_keeps_every_replica_right() {
    run_seeds(chaos::run);
}

#[test]
fn random_play_among_zones_and_walls_does_too() {
    run_seeds(places::run);
}

fn run_seeds(run: fn(u64) -> u64) {
    let seeds = std::env::var("SIMULATOR_SEEDS").unwrap_or_else(|_| "0..12".into());
    let (first, end) = seeds.split_once("..").expect("SIMULATOR_SEEDS is FIRST..END");
    let mut frames = 0;
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        frames += catch_unwind(|| run(seed))
            .unwrap_or_else(|_| panic!("seed {seed} failed; repeat it with SIMULATOR_SEEDS={seed}..{}", seed + 1));
    }
    println!("{frames} frames were compared");
}
