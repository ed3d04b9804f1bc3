//! Coldflame's wire protocol, free of I/O. Most games want the `coldflame-stub` client library, which drives this
//! crate over QUIC. The bytes are specified in the project's `docs/protocol.md`.
//!
//! A client shakes hands and sends [`Action`]s with the types in [`message`]. The server describes what the client
//! can see in [`Frame`]s, which a [`FrameQueue`] puts in order and a [`Replica`] applies:
//!
//! ```
//! use coldflame_protocol::frame::{FrameBuilder, Record, Table};
//! use coldflame_protocol::{Change, EntityId, FrameQueue, Placement, Position, PrefabId, Replica, ViewHeader};
//!
//! // What a server writes on a view stream.
//! let mut stream = Vec::new();
//! ViewHeader { epoch: 1, first_frame: 0, tick: 90, clock_ms: 3000 }.encode(&mut stream);
//! let mut frame = FrameBuilder::default();
//! frame.push(&Record::Name { table: Table::Prefab, name: "pigman" });
//! let placement = Placement::standing(Position::from_units(3, 4));
//! frame.push(&Record::Enter { id: EntityId(7), prefab: PrefabId(0), placement, components: &[] });
//! frame.finish(0, 0, &mut stream);
//!
//! // What a client does with it.
//! let (mut queue, mut replica, mut changes) = (FrameQueue::default(), Replica::default(), Vec::new());
//! queue.receive_stream(&stream)?;
//! while let Some(frame) = queue.pop() {
//!     replica.apply(&frame, &mut changes)?;
//! }
//! assert_eq!(changes, [Change::Entered(EntityId(7))]);
//! assert_eq!(replica.prefab_name(replica.entity(EntityId(7)).unwrap().prefab), "pigman");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod asset;
mod change;
mod checksum;
mod codec;
pub mod collision;
pub mod component;
mod event;
pub mod frame;
mod ids;
pub mod interface;
pub mod limits;
pub mod look;
pub mod message;
mod motion;
mod named;
mod patch;
pub mod prediction;
mod replica;
pub mod schema;
mod splice;
pub mod tiles;
mod value;
mod view_stream;
mod vocabulary;
pub mod way;

pub use asset::AssetId;
pub use change::{Change, Divergence};
pub use checksum::{Checksum, PrivateHasher};
pub use codec::DecodeError;
pub use collision::{Obstacle, walk};
pub use component::Components;
pub use event::Event;
pub use ids::{EntityId, PrefabId, TagId};
pub use message::Action;
pub use motion::{Heading, Motion, Placement, Position, UNIT, WALKER_RADIUS};
pub use named::{BUILT_IN_COMPONENTS, Fields, Held};
pub use replica::{Entity, Replica};
pub use splice::Splice;
pub use value::{Kind, Value};
pub use view_stream::{Frame, FrameQueue, ViewHeader, encode_datagram};
pub use vocabulary::{CloseReason, NoticeKind, Pose, Refusal, RemovalCause, TorchMode};
pub use way::{Way, crosses_wall};

/// The version of the protocol. It changes only if older clients could no longer play; additions leave it alone.
pub const VERSION: u16 = 1;

/// The TLS application protocol of native clients. It has no version, so that a mismatch can be explained.
pub const ALPN: &[u8] = b"coldflame";

/// The game's default UDP port.
pub const DEFAULT_PORT: u16 = 11999;

/// The rate at which the world runs.
pub const TICKS_PER_SECOND: u32 = 30;
