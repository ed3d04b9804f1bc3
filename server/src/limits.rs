//! The server's limits, each with its reason. Those of the wire are in `coldflame_protocol::limits`, those of the world
//! in `coldflame_engine::limits`, and those that operators can change in the settings.

use std::time::Duration;

// Connections

/// From a client's first packet to its welcome. A handshake takes three round trips, and some may be lost.
pub(crate) const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// The time between pings to a client that is joining, which is less than QUIC's first wait for a lost packet.
pub(crate) const JOIN_NUDGE_GAP: Duration = Duration::from_millis(200);

/// Handshakes under way, at some 60 KiB each. A full server's players all come back at once after a restart.
pub(crate) const HANDSHAKES_MAX: usize = 1024;

/// With this many under way, a client must first prove that it receives at its address, which costs it a round trip.
pub(crate) const HANDSHAKES_BEFORE_VALIDATION: usize = 64;

/// Handshakes under way from one IPv4 /24 or IPv6 /48, so that one subscriber's many addresses cannot hold them all.
pub(crate) const HANDSHAKES_PER_NETWORK_MAX: usize = 128;

/// How many times an address's connections such a network gets, so that it cannot fill the server either.
pub(crate) const CONNECTIONS_NETWORK_SHARE: usize = 8;

/// Lines in the log about clients that are refused for one reason: one in this time, after a burst of so many.
pub(crate) const REFUSAL_LINES: (Duration, u32) = (Duration::from_secs(1), 10);

/// The same for reasons such as `full`, after which clients try again and again.
pub(crate) const RETRIED_REFUSAL_LINES: (Duration, u32) = (Duration::from_secs(10), 2);

/// How long before `server.idle_seconds` are up a player is warned, unless that is over half of them.
pub(crate) const IDLE_WARNING: Duration = Duration::from_secs(30);

/// Streams that a client may have open: the control stream, and for a browser HTTP/3's request and three of its own.
pub(crate) const BIDIRECTIONAL_STREAMS_MAX: u8 = 2;
pub(crate) const UNIDIRECTIONAL_STREAMS_MAX: u8 = 4;

/// What a client may send ahead of being read: several seconds of actions at the limit.
pub(crate) const RECEIVE_WINDOW_BYTES: u32 = 16 * 1024;

/// The most that is held for one client until it is acknowledged. At a round trip of 100 ms it carries 1.3 MB a second.
pub(crate) const SEND_WINDOW_BYTES: u64 = 128 * 1024;

/// The least of that on WebSocket, which is a second's worth on the thinnest link that can play.
pub(crate) const WEBSOCKET_WINDOW_BYTES_MIN: u64 = 8 * 1024;

/// Pongs that wait for room, beyond which a client is not read. It is minutes' worth of honest pings.
pub(crate) const UNSENT_MESSAGE_BYTES_MAX: usize = 2048;

/// The bytes a second at which a client's assets begin, and the least and the most that its link can make of that.
pub(crate) const DOWNLOAD_RATE_FIRST: u32 = 64 * 1024;
pub(crate) const DOWNLOAD_RATE_MIN: u32 = 2 * 1024;
pub(crate) const DOWNLOAD_RATE_MAX: u32 = 4 * 1024 * 1024;

/// What a fetch costs of that besides its bytes, so that those for nothing cannot come without end.
pub(crate) const FETCH_COST_BYTES: usize = 512;

/// After a WebSocket's client has falsely claimed to be local, how long no such claim is believed.
pub(crate) const FALSE_SOURCE_PAUSE: Duration = Duration::from_secs(60);

/// How long a client may hold back an acknowledgement, so that one covers three or four packets.
pub(crate) const ACK_DELAY: Duration = Duration::from_millis(100);

/// Loss with no queue behind it is a radio's rather than a crowd's, so it shrinks the congestion window no further than
/// this. It is half of what a new connection starts with, and holds a game's packets and their repeats.
pub(crate) const UNQUEUED_WINDOW_BYTES_MIN: u64 = 6000;

/// Datagrams that wait in either direction. A repeat that has to wait is of no use.
pub(crate) const DATAGRAM_BUFFER_BYTES: usize = 2048;

/// The UDP socket's buffers, which take a packet from and to every client at once. The system may allow less.
pub(crate) const SOCKET_BUFFER_BYTES: usize = 4 * 1024 * 1024;

/// When the socket's buffer is full, how long a loop waits for room, and how often before it drops the packet.
pub(crate) const FULL_SOCKET_PAUSE: Duration = Duration::from_micros(250);
pub(crate) const FULL_SOCKET_TRIES: u32 = 8;

/// Packets that have been read and wait for one loop, which is two from each of its clients at once.
pub(crate) const WAITING_PACKET_BYTES_MAX: usize = 4 * 1024 * 1024;

/// Up to so many connections, every packet and timer is seen to at once. Each further one lets them wait a little
/// longer, up to a quarter of a tick, so that many share a wake-up. Frames never wait.
pub(crate) const SLACK_CONNECTIONS_MIN: usize = 32;
pub(crate) const SLACK_FOR_EACH_CONNECTION: Duration = Duration::from_micros(20);
pub(crate) const SLACK_MAX: Duration = Duration::from_millis(8);

/// From so long before a tick until it begins, the socket is read this often, so that actions are in time for it.
pub(crate) const TICK_LEAD: Duration = Duration::from_millis(1);
pub(crate) const NAP_BEFORE_TICK: Duration = Duration::from_micros(500);

/// How long a client has to read why it is being closed.
pub(crate) const GOODBYE_GRACE: Duration = Duration::from_secs(3);

/// The same when the server stops, which someone is waiting for.
pub(crate) const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

/// How long a client that has its goodbye is left to close the connection itself. A browser may drop what it has received
/// but not yet handed to the page when the server closes first.
pub(crate) const CLOSE_PATIENCE: Duration = Duration::from_millis(250);

/// A stop that has taken this long can be cut short by a signal. Wrappers such as `timeout` send theirs twice at once.
pub(crate) const STOP_PATIENCE: Duration = Duration::from_secs(5);

/// A stop gives up on the disk after this long. The largest world is saved in a few seconds.
pub(crate) const STOP_TIMEOUT: Duration = Duration::from_secs(60);

// Messages from a client

/// Seconds' worth of actions that may arrive at once, as they do after a stall.
pub(crate) const ACTION_BURST_SECONDS: u32 = 2;

/// Messages a second, of any kind and refused or not, beyond which a client is dropped: twice what is served.
pub(crate) const MESSAGES_PER_SECOND_MAX: u32 = 120;

/// Seconds' worth of those that may arrive at once, which is more than the longest outage holds back.
pub(crate) const MESSAGE_BURST_SECONDS: u32 = 8;

/// All that a WebSocket's client may send, which is twice the longest actions at their limit, and for how many seconds
/// that may arrive at once.
pub(crate) const WEBSOCKET_KIB_PER_SECOND_MAX: u32 = 256;
pub(crate) const WEBSOCKET_BURST_SECONDS: u32 = 2;

/// The least time between fresh views that a client asks for, as each costs a hundred frames' work.
pub(crate) const RESYNC_GAP: Duration = Duration::from_secs(1);

/// The time between looks for guests to forget. Each goes through all names.
pub(crate) const GUEST_SWEEP_GAP: Duration = Duration::from_secs(60);

/// Commands from chat that wait for the console.
pub(crate) const CHAT_COMMANDS_MAX: usize = 64;

/// The lines of an answer that are sent to chat. `help` fits, and so does the game page's log.
pub(crate) const CHAT_ANSWER_LINES_MAX: usize = 90;

// The tick

/// Requests that wait for the tick, and the most that one tick takes. A sender waits when it is full.
pub(crate) const INBOX_REQUESTS_MAX: usize = 16 * 1024;

/// Operators' commands in one request to the tick, so that a long script does not make it late.
pub(crate) const COMMANDS_PER_TICK_MAX: usize = 1000;

/// After a stall, ticks that are run back to back. The rest are given up, and the world is that much behind the clock.
pub(crate) const CATCH_UP_TICKS_MAX: u32 = 15;

/// The server is unhealthy once no tick has ended for this long.
pub(crate) const TICK_STALL: Duration = Duration::from_secs(5);

/// Mechanics' faults that are logged, each with its traceback. The metrics count them all.
pub(crate) const FAULT_LINES_PER_SECOND_MAX: u32 = 1;

/// Lines that mechanics write in the log, which is enough to follow one that writes on every tick.
pub(crate) const MECHANIC_LINES_PER_SECOND_MAX: u32 = 50;

/// Lines of chat and deaths in the log, which is more than anyone can read. History has them all.
pub(crate) const PLAYER_LINES_PER_SECOND_MAX: u32 = 20;

/// Lines about players whose views are reduced. `players` lists them all.
pub(crate) const REDUCTION_LINES_PER_SECOND_MAX: u32 = 1;

/// Seconds' worth of any of these that may come at once.
pub(crate) const LOG_BURST_SECONDS: u32 = 10;

// Who gets in

/// Names that a server remembers, besides invited ones. Each keeps a character in every snapshot.
pub(crate) const IDENTITIES_MAX: usize = 100_000;

/// The time over which an address's new names are counted, so that one client cannot use them all up.
pub(crate) const NEW_NAMES_PERIOD: Duration = Duration::from_secs(3600);

/// The networks that new names are counted in: the bits of an IPv4 and of an IPv6 prefix, and how many times an
/// address's limit each gets. They are a subscriber, a site and a provider.
pub(crate) const NEW_NAMES_SHARES: [(u8, u8, u32); 3] = [(32, 64, 1), (24, 48, 4), (16, 32, 16)];

/// Keys that sign tickets. A forged ticket is tried against each.
pub(crate) const TICKET_KEYS_MAX: usize = 32;

/// A shared secret that is shorter than its hash can be guessed from one ticket.
pub(crate) const TICKET_SECRET_BYTES_MIN: usize = 32;

/// How far the clocks of the login and the server may differ.
pub(crate) const TICKET_CLOCK_SLACK: Duration = Duration::from_secs(5);

/// A ticket cannot be taken back, so it must not last long.
pub(crate) const TICKET_LIFETIME_MAX: Duration = Duration::from_secs(24 * 3600);

/// How long one from the `ticket` command lasts: enough to paste it somewhere.
pub(crate) const TICKET_LIFETIME_DEFAULT: Duration = Duration::from_secs(600);

/// How long after a connection has ended its client can come back on the same ticket. It outlasts a restart.
pub(crate) const TICKET_RETURN: Duration = Duration::from_secs(600);

/// How long an invitation lasts unless the operator says: time enough to answer a letter.
pub(crate) const INVITATION_LIFETIME_DEFAULT: Duration = Duration::from_secs(7 * 24 * 3600);

/// Bans, mutes, invitations, and names on the allow list. Every join is checked against each ban.
pub(crate) const LIST_ENTRIES_MAX: usize = 10_000;

/// The first wrong password delays the answers to its address by this, and each further one doubles the delay.
pub(crate) const GUESS_DELAY_FIRST: Duration = Duration::from_millis(250);

/// The longest such delay, which leaves a player behind the same address time to get in.
pub(crate) const GUESS_DELAY_MAX: Duration = Duration::from_secs(2);

/// An address is forgiven this long after its last wrong guess.
pub(crate) const GUESS_MEMORY: Duration = Duration::from_secs(60);

/// Addresses whose guesses are remembered. While that many are, everyone's answer is delayed.
pub(crate) const GUESSERS_MAX: usize = 10_000;

/// The reason of a kick or a ban, which has to fit a close frame.
pub(crate) const REASON_CHARS_MAX: usize = 200;

// Linked worlds

/// How long the cluster's database may take over one statement before the connection is given up.
pub(crate) const CLUSTER_TIMEOUT: Duration = Duration::from_secs(3);

/// How long a world that is cut off can keep a lock from the others. It is less than they will wait.
pub(crate) const CLUSTER_LOCK_MAX: Duration = Duration::from_secs(2);

/// How long a join, a ban or a stop waits for the database before it goes on without.
pub(crate) const CLUSTER_PATIENCE: Duration = Duration::from_secs(2);

/// The pause after the database has failed.
pub(crate) const CLUSTER_RETRY: Duration = Duration::from_millis(500);

/// The tries at the database by a world that cannot start without it.
pub(crate) const CLUSTER_FIRST_TRIES: u32 = 6;

/// How often a world asks for the others' chat and bans. It asks, as a pooler would not pass notifications on.
pub(crate) const CLUSTER_POLL: Duration = Duration::from_millis(250);

/// A world is down once its heartbeat, which comes each second, is this old. That allows for one wait for a lock.
pub(crate) const CLUSTER_STALE: Duration = Duration::from_secs(5);

/// A traveller counts as stuck after this long. A journey takes under a second, and a restart a few.
pub(crate) const CLUSTER_STUCK: Duration = Duration::from_secs(30);

/// How often a world counts those, and deletes what is old.
pub(crate) const CLUSTER_HOUSEKEEPING: Duration = Duration::from_secs(10);

/// Old crossings that it deletes at a time, which is more than a world makes in between.
pub(crate) const CROSSINGS_PER_PRUNE: u64 = 10_000;

/// Joins and commands that wait for the database: one for each handshake, and some.
pub(crate) const CLUSTER_ERRANDS_MAX: usize = 2 * HANDSHAKES_MAX;

/// How long `send` waits to hear that the character has left.
pub(crate) const SEND_PATIENCE: Duration = Duration::from_secs(10);

/// Entries of the shared lists in one answer of the database.
pub(crate) const RECORDS_PER_READ: usize = 1000;

/// Those in one transaction, for which every other world's chat has to wait.
pub(crate) const RECORDS_PER_WRITE: usize = 200;

/// The changes to those lists that are read again on a new connection: more than a failover loses.
pub(crate) const RECORDS_READ_AGAIN: u64 = 10_000;

/// Lines for the other worlds, or from them, that wait. Further ones are dropped.
pub(crate) const NOTICES_WAITING_MAX: usize = 1000;

/// How long the database keeps one, which is far longer than a world takes to read it.
pub(crate) const NOTICE_LIFETIME: Duration = Duration::from_secs(60);

/// Seconds' worth of the other worlds' chat that may come at once.
pub(crate) const RELAYED_CHAT_BURST_SECONDS: u32 = 4;

// Saves and backups

/// Labelled saves, each of which is a whole world that is never deleted.
pub(crate) const LABELS_MAX: usize = 100;

/// A label, which is typed and listed.
pub(crate) const LABEL_CHARS_MAX: usize = 64;

/// The wait after a scheduled backup has failed.
pub(crate) const BACKUP_RETRY: Duration = Duration::from_secs(300);

// Files and HTTP

/// Settings, content, keys and secrets. The built-in content is 7 KiB, and every snapshot holds a copy.
pub(crate) const FILE_BYTES_MAX: u64 = 4 * 1024 * 1024;

/// The mods of one server. Each may take its share of a tick.
pub(crate) const MODS_MAX: usize = 64;

/// All the text of one mod, of which every snapshot holds a copy.
pub(crate) const MOD_BYTES_MAX: usize = 4 * 1024 * 1024;

/// One picture or sound, which each player has to fetch.
pub(crate) const ASSET_BYTES_MAX: u64 = 32 * 1024 * 1024;

/// All the pictures and sounds in a mod's folder, which the server holds in memory.
pub(crate) const MOD_ASSET_BYTES_MAX: usize = 512 * 1024 * 1024;

/// The files and folders in a mod's folder, read or not, so that a wrong path does not search a whole disk.
pub(crate) const MOD_ENTRIES_MAX: usize = 4096;

/// How deep a mod's folders go.
pub(crate) const MOD_DEPTH_MAX: usize = 8;

/// The name that `mod new` gives, which is typed in settings and commands.
pub(crate) const NEW_MOD_NAME_BYTES_MAX: usize = 32;

/// How often `--watch` looks. It reloads once two looks agree, as an editor saves in several steps.
pub(crate) const WATCH_QUIET: Duration = Duration::from_millis(200);

/// A scenario, which is held in memory whole: some two million lines.
pub(crate) const SCENARIO_BYTES_MAX: u64 = 64 * 1024 * 1024;

/// One line of the console. The longest real one is an announcement.
pub(crate) const LINE_BYTES_MAX: usize = 4096;

/// Commands in one HTTP request; `ctl` sends longer scripts in several.
pub(crate) const COMMANDS_PER_REQUEST_MAX: usize = 1000;

/// An HTTP request's body, which holds that many of the longest lines.
pub(crate) const HTTP_BODY_BYTES_MAX: usize = 5 * 1024 * 1024;

/// Open HTTP connections on one listener from other machines, and as many again from this one, so that `ctl` gets in.
pub(crate) const HTTP_CONNECTIONS_MAX: usize = 256;

/// The same on the players' listener, where a full server's players all come back at once. A WebSocket leaves these
/// for the limits of connections.
pub(crate) const PUBLIC_CONNECTIONS_MAX: usize = HANDSHAKES_MAX;

/// Those from one other machine, which may be a proxy.
pub(crate) const HTTP_CONNECTIONS_PER_ADDRESS_MAX: usize = 128;

/// The same on the players' listener, unless the machine is a named proxy. A browser loads the page over six, and the
/// 32 players that one address may have can all open the link at once.
pub(crate) const PUBLIC_CONNECTIONS_PER_ADDRESS_MAX: usize = 256;

/// An HTTP connection is asked to close at this age. At twice that it is cut, unless it has shown the token.
pub(crate) const HTTP_CONNECTION_AGE_MAX: Duration = Duration::from_secs(30);

/// How long an HTTP connection may take over a request's head, or idle between requests.
pub(crate) const HTTP_HEAD_TIMEOUT: Duration = Duration::from_secs(10);

/// How long the game's page waits for the tick to give its title and its preview, before it is sent without.
pub(crate) const PREVIEW_PATIENCE: Duration = Duration::from_secs(1);

/// How often the files of a certificate for HTTPS are read, to find a renewed one.
pub(crate) const CERTIFICATE_FILE_LOOK: Duration = Duration::from_secs(5);

/// The longest that one attempt to get a certificate may take. It is usually a few seconds.
pub(crate) const ACME_ATTEMPT_MAX: Duration = Duration::from_secs(120);

/// The first wait after one has failed, and the longest that doubling makes of it. Authorities allow few failures.
pub(crate) const ACME_RETRY_FIRST: Duration = Duration::from_secs(120);
pub(crate) const ACME_RETRY_MAX: Duration = Duration::from_secs(3600);

/// How often the date is compared with that of the next renewal.
pub(crate) const ACME_CLOCK_LOOK: Duration = Duration::from_secs(600);

/// Log lines that wait to be written. Further ones are dropped, so that a blocked log never holds up the tick.
pub(crate) const LOG_LINES_MAX: usize = 16 * 1024;

/// How long one chart of the world serves every open map, so that more watchers cost the tick no more.
pub(crate) const CHART_LIFETIME: Duration = Duration::from_millis(500);

/// The most chunks that the operator's map asks about at once. Packing them all takes some tens of milliseconds.
pub(crate) const CHUNKS_ASKED_MAX: usize = 256;

// History

/// The events that `history` lists unless it is told otherwise, and the most that one answer holds.
pub(crate) const EVENTS_LISTED: usize = 1000;
pub(crate) const EVENTS_LISTED_MAX: usize = 10_000;

/// The kinds that one search names. Each is a seek in every block of events.
pub(crate) const EVENT_KINDS_MAX: usize = 32;

/// The spans that a timeline counts events in: one for each pixel of a wide screen.
pub(crate) const TIMELINE_SPANS_MAX: usize = 2000;

/// Readers of the live feed. Each makes a search whenever the journal is written.
pub(crate) const FEEDS_MAX: usize = 32;
