//! Network namespaces, which stand in for machines. They need Linux and root.

use std::process::Command;
use std::sync::Arc;

use crate::{Process, run};

/// It lasts as long as its clones do. The default is the test's own.
#[derive(Clone, Debug, Default)]
pub struct Namespace(Option<Arc<Process>>);

impl Namespace {
    /// A new one, with that address on a link to the bridge `hub` in the test's own.
    #[track_caller]
    pub fn on_hub(link: &str, address: &str) -> Self {
        let mut holder = Process::start(Command::new("unshare").args(["--net", "sh", "-c", "echo && exec cat"]));
        holder.wait_for_line("that it has a namespace", |_| true);
        let here = Self::default();
        here.ip(&format!("link add name {link} up master hub type veth peer name eth0 netns {}", holder.id()));
        let there = Self(Some(Arc::new(holder)));
        there.ip(&format!("address add {address}/24 dev eth0"));
        ["eth0", "lo"].iter().for_each(|device| there.ip(&format!("link set dev {device} up")));
        there
    }

    /// Runs `ip` in it.
    #[track_caller]
    pub fn ip(&self, line: &str) {
        let mut command = Command::new("ip");
        command.args(line.split(' '));
        run(&mut self.enter(command), "").success();
    }

    /// The same program and arguments, to be run in it.
    pub fn enter(&self, command: Command) -> Command {
        let Some(holder) = &self.0 else { return command };
        let mut entering = Command::new("nsenter");
        entering.args(["--net", "--target", &holder.id().to_string()]);
        entering.arg(command.get_program()).args(command.get_args());
        command.get_envs().for_each(|(removed, _)| _ = entering.env_remove(removed));
        entering
    }
}
