//! Small sets of named values that travel as one byte. A later server may add to any of them.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $code:literal $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(from = "u8", into = "u8")]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
            /// A value from a later release.
            Unknown(u8),
        }

        impl $name {
            /// The name by which people and JSON know it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::Unknown(_) => "unknown",
                }
            }

            /// The value of that name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl From<u8> for $name {
            fn from(code: u8) -> Self {
                match code {
                    $($code => Self::$variant,)*
                    _ => Self::Unknown(code),
                }
            }
        }

        impl From<$name> for u8 {
            fn from(value: $name) -> u8 {
                match value {
                    $($name::$variant => $code,)*
                    $name::Unknown(code) => code,
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}

vocabulary! {
    /// Why an entity is no longer in the world.
    RemovalCause {
        /// An operator removed it, its parent went, or it was a player who left.
        Removed = 0 "removed",
        /// It slept until its countdown ended.
        Vanished = 1 "vanished",
        /// It was killed.
        Died = 2 "died",
        /// It was a corpse that nothing kept.
        Eroded = 3 "eroded",
    }
}

vocabulary! {
    /// How a torch behaves.
    TorchMode {
        /// It turns on and off.
        Normal = 0 "normal",
        /// It springs back on.
        StuckOn = 1 "stuck-on",
        /// It springs back off.
        StuckOff = 2 "stuck-off",
        /// Only the world can turn it.
        Broken = 3 "broken",
    }
}

vocabulary! {
    /// How a torch looks at rest.
    Pose {
        /// Normal and off.
        IdleOff = 0 "idle_off",
        /// Normal and on.
        IdleOn = 1 "idle_on",
        /// Stuck on.
        StuckIdleOn = 2 "stuck_idle_on",
        /// Stuck off.
        StuckIdleOff = 3 "stuck_idle_off",
        /// Broken, whether on or off.
        BrokenIdle = 4 "broken_idle",
    }
}

vocabulary! {
    /// Why an action is not known to be done. With any but [`OutcomeUnknown`](Self::OutcomeUnknown), it changed nothing.
    Refusal {
        /// The target is out of reach.
        TooFar = 0 "too-far",
        /// The torch is broken.
        Broken = 1 "broken",
        /// The torch was turned a moment ago.
        Cooldown = 2 "cooldown",
        /// This character has no whistle.
        NotACoach = 3 "not-a-coach",
        /// The target is not in the world.
        Gone = 4 "gone",
        /// The target is not in the player's view.
        Unseen = 5 "unseen",
        /// That cannot be done to such a target.
        WrongKind = 6 "wrong-kind",
        /// It came too soon after the one before.
        TooFast = 7 "too-fast",
        /// The player is dead.
        Dead = 8 "dead",
        /// The player leads as many as one can.
        TooManyFollowers = 9 "too-many-followers",
        /// The target follows someone else.
        Taken = 10 "taken",
        /// The text is over its limit.
        TooLong = 11 "too-long",
        /// The text is empty or has control characters.
        BadText = 12 "bad-text",
        /// The world is paused.
        Paused = 13 "paused",
        /// It was chosen in a view that a fresh one has replaced.
        Stale = 14 "stale",
        /// This server does not know the action.
        Unsupported = 15 "unsupported",
        /// A mechanic or mod said no, and gave its reason in words.
        Declined = 16 "declined",
        /// The arguments are not those that the action takes.
        BadArguments = 17 "bad-arguments",
        /// The mechanic or mod failed, and what it had done was undone.
        Fault = 18 "fault",
        /// A wall is between the player and the target.
        Blocked = 19 "blocked",
        /// The client's own word for an answer that was lost with the connection. The action may have been done.
        OutcomeUnknown = 20 "outcome-unknown",
    }
}

vocabulary! {
    /// Who a line of text for all players comes from.
    NoticeKind {
        /// A player.
        Chat = 0 "chat",
        /// The operator.
        Announcement = 1 "announcement",
    }
}

vocabulary! {
    /// Why a connection ends. Its code is also the QUIC application error code.
    CloseReason {
        /// The client is done.
        Left = 0 "left",
        /// The server is stopping, and may be back soon.
        Shutdown = 1 "shutdown",
        /// The two ends speak different versions.
        WrongVersion = 2 "wrong-version",
        /// Every place is taken.
        Full = 3 "full",
        /// The password is missing or wrong.
        WrongPassword = 4 "wrong-password",
        /// The name belongs to another key.
        NameTaken = 5 "name-taken",
        /// The name is empty, too long, or not plain text.
        BadName = 6 "bad-name",
        /// The world has no such character.
        UnknownCharacter = 7 "unknown-character",
        /// The identity or address is banned.
        Banned = 8 "banned",
        /// The server admits only those on its allow list.
        NotAllowed = 9 "not-allowed",
        /// An operator threw the player out.
        Kicked = 10 "kicked",
        /// The same player joined from elsewhere.
        Replaced = 11 "replaced",
        /// The client did not read its frames.
        TooSlow = 12 "too-slow",
        /// The client sent far more than the limit.
        Flooding = 13 "flooding",
        /// The other end broke the protocol.
        ProtocolError = 14 "protocol-error",
        /// The handshake took too long.
        TimedOut = 15 "timed-out",
        /// The server cannot take this connection just now.
        Busy = 16 "busy",
        /// The ticket is missing, has expired, or is not one that the server trusts.
        BadTicket = 17 "bad-ticket",
        /// The player did nothing for longer than the server allows.
        Idle = 18 "idle",
        /// The player's character is in another world, and the client has been told where.
        Moved = 19 "moved",
    }
}

impl CloseReason {
    /// Whether a client should connect again by itself.
    pub fn is_temporary(self) -> bool {
        matches!(self, Self::Shutdown | Self::Full | Self::TooSlow | Self::TimedOut | Self::Busy)
    }
}
