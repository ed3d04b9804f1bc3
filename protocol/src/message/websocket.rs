//! How a WebSocket carries the streams. Each binary message is one byte, its channel, and then bytes of that stream.

/// The channel of the control stream, which is the only one that a client writes to.
pub const CONTROL: u8 = 0;

/// The channel of the present view stream.
pub const VIEW: u8 = 1;

/// The channel of the first bytes of a new view stream, which ends the one before.
pub const NEW_VIEW: u8 = 2;

/// A close code is this plus the [reason](crate::CloseReason).
pub const CLOSE_CODE_BASE: u16 = 4000;

/// The header in which a client on the server's own machine states the address of its own end of the connection.
/// Through a proxy or a tunnel the server sees another, and so does not take that client for a local one.
pub const SOURCE_HEADER: &str = "coldflame-source";

/// The text whose SHA-256 is the binding of a [join statement](super::join_statement) on WebSocket, where the client
/// sees no certificate of the server's. `host` and `port` are what it has dialled, with an IPv6 address in brackets.
pub fn binding_text(host: &str, port: u16) -> String {
    format!("coldflame websocket\0{}:{port}", host.to_ascii_lowercase())
}
