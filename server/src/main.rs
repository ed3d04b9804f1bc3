//! The `coldflame` command.

fn main() -> std::process::ExitCode {
    coldflame_server::main(coldflame_sim::Callbacks::default())
}
