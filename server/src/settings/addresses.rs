//! Settings that name where the server and its proxies are.

use std::net::IpAddr;

use axum::http::Uri;
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

/// It has to fit in a message that sends a player on.
const URL_BYTES_MAX: usize = 512;

/// The address of a page, which ends in a slash, or `""` for none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct PageUrl(pub(crate) Option<Uri>);

impl TryFrom<String> for PageUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.is_empty() {
            return Ok(Self(None));
        }
        let is_plain = text.len() <= URL_BYTES_MAX && !text.contains(['?', '#', '@']);
        let is_web = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && url.host() != Some("");
        match format!("{}/", text.trim_end_matches('/')).parse() {
            Ok(url) if is_plain && is_web(&url) => Ok(Self(Some(url))),
            _ => Err("expected the page's address, such as https://example.org/game/"),
        }
    }
}

impl From<PageUrl> for String {
    fn from(url: PageUrl) -> Self {
        url.0.map(|url| url.to_string()).unwrap_or_default()
    }
}

/// A proxy's address, or a network of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Proxy(pub(crate) IpNet);

impl TryFrom<String> for Proxy {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.parse().map(|ip: IpAddr| ip.to_canonical().into()).or_else(|_| text.parse::<IpNet>()) {
            Ok(network) if network.prefix_len() == 0 => {
                Err("that would let anyone choose an address; name the proxy's")
            }
            Ok(network) => Ok(Self(network)),
            Err(_) => Err("expected an address or a network, such as 127.0.0.1 or 10.0.0.0/8"),
        }
    }
}

impl From<Proxy> for String {
    fn from(proxy: Proxy) -> Self {
        proxy.0.to_string()
    }
}
