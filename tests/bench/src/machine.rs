//! What Linux says of processes, and which core they run on.

use std::fs::read_to_string;

use anyhow::Context;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub fn describe() -> String {
    let processors = read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model =
        processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": ")).map(|(_, model)| model);
    format!(
        "{} cores of {}",
        std::thread::available_parallelism().map_or(0, usize::from),
        model.unwrap_or("an unknown kind")
    )
}

/// Starts a process on the first or second core that this one may use: it inherits the starting thread's.
pub fn on_core<T>(index: usize, start: impl FnOnce() -> T) -> anyhow::Result<T> {
    let (all, mut one) = (sched_getaffinity(None)?, CpuSet::new());
    one.set((0..CpuSet::MAX_CPU).filter(|core| all.is_set(*core)).nth(index).context("the benchmarks need two cores")?);
    sched_setaffinity(None, &one)?;
    let started = start();
    sched_setaffinity(None, &all)?;
    Ok(started)
}

/// The time that all its threads have run, in the kernel too.
pub fn cpu_seconds(process: u32) -> anyhow::Result<f64> {
    let stat = read_to_string(format!("/proc/{process}/stat"))?;
    let fields = stat.rsplit_once(") ").context("a malformed stat")?.1.split(' ');
    let ticks: u64 = fields.skip(11).take(2).map(str::parse::<u64>).sum::<Result<_, _>>()?;
    Ok(ticks as f64 / rustix::param::clock_ticks_per_second() as f64)
}

/// `VmRSS` is what it holds now, and `VmHWM` the most that it has held.
pub fn memory_mib(process: u32, field: &str) -> anyhow::Result<f64> {
    let status = read_to_string(format!("/proc/{process}/status"))?;
    let kib = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')?.trim().strip_suffix(" kB"));
    Ok(kib.context("a malformed status")?.parse::<f64>()? / 1024.0)
}
