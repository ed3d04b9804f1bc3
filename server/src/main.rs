//! The `coldflame` command.

/// Serving many connections is mostly waiting for memory. This allocator keeps it compact, and on huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    coldflame_server::Builder::new().main()
}
