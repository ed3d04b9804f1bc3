//! How much memory a process holds. Only Linux says.

/// In KiB.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    /// What it holds now.
    pub resident_kib: u64,
    /// The most that it has held.
    pub peak_kib: u64,
}

impl Memory {
    /// That of a running process.
    #[track_caller]
    pub fn of(process: u32) -> Self {
        let status = procfs::process::Process::new(process.cast_signed()).and_then(|process| process.status());
        let (resident_kib, peak_kib) =
            status.ok().and_then(|status| status.vmrss.zip(status.vmhwm)).expect("the process is running");
        Self { resident_kib, peak_kib }
    }
}
