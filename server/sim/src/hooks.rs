//! How saved state names a function.

use coldflame_engine::saved;
use coldflame_protocol::Value;
use serde::Serialize;

/// The name of a persist source's rule or of a vanish hook, and what to pass it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HookCall {
    pub(crate) key: String,
    pub(crate) parameters: Vec<String>,
}

saved!(HookCall { 1: key, 2: parameters });

impl HookCall {
    /// The one that is registered under `key`.
    pub fn new(key: impl Into<String>, parameters: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { key: key.into(), parameters: parameters.into_iter().map(Into::into).collect() }
    }

    /// One with no parameters.
    pub fn plain(key: impl Into<String>) -> Self {
        Self { key: key.into(), parameters: Vec::new() }
    }

    pub(crate) fn arguments(&self) -> Vec<Value> {
        self.parameters.iter().map(|parameter| parameter.as_str().into()).collect()
    }
}
