//! The server's switchboard and host, its callers, and the packets between them.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use coldflame_host::{Config, Host, Start};
use coldflame_protocol::message::Features;
use coldflame_protocol::{ALPN, TICKS_PER_SECOND};
use coldflame_server::quic::{Datagram, Outlet, QuicSettings, Switchboard};
use coldflame_sim::{Callbacks, Content, World};
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{ClientConfig, Transmit};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};

use super::caller::Caller;
use super::office::Office;
use crate::oracle::Picture;

pub const SERVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1)), 1);

/// What befalls each packet, either way.
#[derive(Clone, Copy, Default)]
pub struct Weather {
    pub loss: f64,
    pub repeat: f64,
    /// The share that takes 40 ms longer.
    pub reorder: f64,
    pub delay_ms: u64,
    pub jitter_ms: u64,
}

/// What the server has sent, and to whom.
#[derive(Default)]
pub struct Sent(pub Vec<(SocketAddr, Vec<u8>)>);

impl Outlet for Sent {
    fn send(&mut self, transmit: &Transmit, bytes: &[u8]) {
        assert_eq!(transmit.src_ip, Some(SERVER.ip()), "it answers from the address that was dialled");
        self.0.push((transmit.destination, bytes.to_vec()));
    }
}

pub struct Stage {
    pub board: Switchboard<Office, Sent>,
    pub host: Host,
    pub callers: Vec<Caller>,
    pub weather: Weather,
    pub random: StdRng,
    pub now: Instant,
    pub packets: u64,
    started: Instant,
    ticks: u64,
    last_port: u16,
    config: ClientConfig,
    /// By when each arrives and its number: from where, to where, and its bytes.
    under_way: BTreeMap<(Instant, u64), (SocketAddr, SocketAddr, Vec<u8>)>,
}

impl Stage {
    pub fn new(weather: Weather, seed: u64) -> Self {
        let (mut random, (mut settings, config), now) = (StdRng::seed_from_u64(seed), settings(), Instant::now());
        settings.seed = Some(random.random());
        let world = World::new(Content::built_in(), Callbacks::default(), "empty", seed).unwrap();
        Self {
            board: Switchboard::new(settings, 0, 1, Office::default(), Sent::default()),
            host: Host::new(world, Config::default(), Start::default()),
            callers: Vec::new(),
            weather,
            random,
            now,
            packets: 0,
            started: now,
            ticks: 0,
            last_port: 0,
            config,
            under_way: BTreeMap::new(),
        }
    }

    pub fn new_address(&mut self) -> SocketAddr {
        self.last_port += 1;
        ([192, 0, 2, 2], self.last_port).into()
    }

    pub fn caller(&mut self, name: &str) -> Caller {
        Caller::new(name, self.new_address(), self.config.clone(), self.random.random(), self.now)
    }

    pub fn dial(&mut self, name: &str) {
        let caller = self.caller(name);
        self.callers.push(caller);
    }

    pub fn arrive(&mut self, from: SocketAddr, bytes: &[u8]) {
        self.board.receive(Datagram { arrived: self.now, from, to: Some(SERVER.ip()), ecn: None, bytes: bytes.into() });
    }

    pub fn run_until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        let deadline = self.ticks + 60 * u64::from(TICKS_PER_SECOND);
        while !is_done(self) {
            assert!(self.ticks < deadline, "a minute has passed without {what}");
            self.tick();
        }
    }

    /// Lets the time until the next tick pass, and runs that. Its packets leave in the switchboard's next turn.
    pub fn tick(&mut self) {
        self.ticks += 1;
        let clock = Duration::from_secs(self.ticks) / TICKS_PER_SECOND;
        while self.now < self.started + clock {
            self.exchange();
            let timers = self.callers.iter_mut().filter_map(|caller| caller.quic.poll_timeout());
            let arrival = self.under_way.first_key_value().map(|((at, _), _)| *at);
            let next = timers.chain(arrival).chain(self.board.deadline()).fold(self.started + clock, Instant::min);
            self.now = next.max(self.now + Duration::from_micros(100));
        }
        let office = self.board.door.clone();
        let mut books = office.0.borrow_mut();
        books.tick(&mut self.host, clock, self.now).into_iter().for_each(|key| self.board.wake(key));
        let world = self.host.world();
        for (session, player) in self.host.sessions() {
            let name = books.seats.get(&session).map(|seat| &seat.name);
            if let Some(caller) = self.callers.iter_mut().find(|caller| Some(&caller.name) == name) {
                let picture = Picture::of_world(world, player, Features::ALL, &mut caller.sightings);
                caller.expected.insert(world.tick() - 1, picture);
            }
        }
    }

    fn exchange(&mut self) {
        while let Some(first) = self.under_way.first_entry().filter(|first| first.key().0 <= self.now) {
            let (from, to, bytes) = first.remove();
            if to == SERVER {
                self.arrive(from, &bytes);
            } else if let Some(caller) = self.callers.iter_mut().find(|caller| caller.address == to) {
                caller.receive(&bytes, self.now);
            }
        }
        self.board.turn(self.now);
        while self.board.has_newcomers() {
            self.board.turn(self.now);
        }
        for (to, bytes) in std::mem::take(&mut self.board.outlet.0) {
            self.send(SERVER, to, &bytes);
        }
        for index in 0..self.callers.len() {
            for bytes in self.callers[index].turn(self.now) {
                self.send(self.callers[index].address, SERVER, &bytes);
            }
        }
    }

    fn send(&mut self, from: SocketAddr, to: SocketAddr, bytes: &[u8]) {
        let Weather { loss, repeat, reorder, delay_ms, jitter_ms } = self.weather;
        let copies = if self.random.random_bool(loss) { 0 } else { 1 + u8::from(self.random.random_bool(repeat)) };
        for _ in 0..copies {
            let late_ms = self.random.random_range(0..=jitter_ms) + 40 * u64::from(self.random.random_bool(reorder));
            self.packets += 1;
            let due = self.now + Duration::from_millis(delay_ms + late_ms);
            self.under_way.insert((due, self.packets), (from, to, bytes.to_vec()));
        }
    }
}

/// The key is a fixed Ed25519 one, so that no packet's length depends on chance.
fn settings() -> (QuicSettings, ClientConfig) {
    let pkcs8 = [hex::decode("302e020100300506032b657004220420").unwrap(), vec![1; 32]].concat();
    let key = PrivatePkcs8KeyDer::from(pkcs8);
    let pair = rcgen::KeyPair::from_pkcs8_der_and_sign_algo(&key, &rcgen::PKCS_ED25519).unwrap();
    let certificate = rcgen::CertificateParams::new(["localhost".into()]).unwrap().self_signed(&pair).unwrap();
    #[expect(deprecated, reason = "it is the provider that the product uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let certified = CertifiedKey::from_der(vec![certificate.der().clone()], key.into(), &provider).unwrap();

    let mut roots = rustls::RootCertStore::empty();
    roots.add(certificate.der().clone()).unwrap();
    let tls = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let mut tls = tls.with_root_certificates(roots).with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    tls.resumption = rustls::client::Resumption::disabled();
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).unwrap()));
    config.transport_config(coldflame_stub::transport_config());
    (QuicSettings::new(Arc::new(SingleCertAndKey::from(certified)), b"restart").unwrap(), config)
}
