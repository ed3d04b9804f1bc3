//! Linked worlds on virtual time: the real hosts, with disks, a store and clients that are simulated and that fail.
//!
//! `SIMULATOR_SEEDS=0..10000 cargo test --workspace --test travel exactly_once -- --nocapture` runs more seeds.

mod cases;
mod chaos;
mod cluster;
mod goods;
mod machine;
mod returns;
mod rivals;
mod store;

use cluster::Safeguard;

#[test]
fn everything_exists_exactly_once_whatever_fails() {
    let seeds = std::env::var("SIMULATOR_SEEDS").unwrap_or_else(|_| "0..48".into());
    let (first, end) = seeds.split_once("..").expect("SIMULATOR_SEEDS is FIRST..END");
    let mut counts = chaos::Counts::new();
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        if let Err(fault) = chaos::run(seed, None, &mut counts) {
            panic!("{fault}\nrepeat it with SIMULATOR_SEEDS={seed}..{}", seed + 1);
        }
    }
    println!("{counts:?}");
}

#[track_caller]
fn something_is(harm: &str, without: Safeguard) {
    let does_harm = |seed: &u64| {
        chaos::run(*seed, Some(without), &mut chaos::Counts::new()).is_err_and(|fault| fault.contains(harm))
    };
    let seed = (0..200).find(does_harm).expect("the simulator did not notice");
    assert_eq!(chaos::run(seed, None, &mut chaos::Counts::new()), Ok(()), "seed {seed} fails anyway");
    println!("without the {without:?}, something is {harm} with seed {seed}");
}

#[test]
fn without_the_sync_something_is_doubled() {
    something_is("doubled", Safeguard::Sync);
}

#[test]
fn without_the_claim_something_is_doubled() {
    something_is("doubled", Safeguard::Claim);
}

#[test]
fn without_the_correction_something_is_doubled() {
    something_is("doubled", Safeguard::Correction);
}

#[test]
fn without_an_identity_something_is_lost() {
    something_is("lost", Safeguard::Identity);
}
