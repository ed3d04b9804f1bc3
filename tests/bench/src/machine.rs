//! What Linux says of processes, and which core they run on.

use anyhow::Context;
use procfs::process::Process;
use procfs::{CpuInfo, Current};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub fn describe() -> String {
    let processors = CpuInfo::current().ok();
    let model = processors.as_ref().and_then(|processors| processors.model_name(0));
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
    let stat = Process::new(process.cast_signed())?.stat()?;
    Ok((stat.utime + stat.stime) as f64 / procfs::ticks_per_second() as f64)
}

pub fn peak_memory_mib(process: u32) -> f64 {
    coldflame_tests::Memory::of(process).peak_kib as f64 / 1024.0
}
