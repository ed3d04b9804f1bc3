//! The limit: the same messages with QUIC's encryption and nothing else, sent in batches from one thread.

use std::io::IoSlice;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use ring::aead::quic::{AES_128, HeaderProtectionKey};
use ring::aead::{AES_128_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use rustix::net::addr::SocketAddrArg;
use rustix::net::{MMsgHdr, SendAncillaryBuffer, SendFlags, sendmmsg};

use crate::bare_quinn::{Clients, Traffic, block_on};

/// A client's index stands for the connection id, and then comes the packet's number.
const HEADER_BYTES: usize = 12;

/// A bot's actions and pings.
const INPUT_GAP: Duration = Duration::from_millis(667);

/// Each client has keys of its own. Header protection is computed, for its cost, and left off.
struct Keys(LessSafeKey, HeaderProtectionKey);

impl Keys {
    fn of(index: u64) -> Self {
        let secret = u128::from(index).to_le_bytes();
        let key = UnboundKey::new(&AES_128_GCM, &secret).expect("16 bytes");
        Self(LessSafeKey::new(key), HeaderProtectionKey::new(&AES_128, &secret).expect("16 bytes"))
    }

    fn seal(&self, index: u64, number: u32, message_bytes: usize) -> Vec<u8> {
        let mut packet = [&index.to_le_bytes()[..], &number.to_le_bytes(), &vec![0; message_bytes]].concat();
        let (header, body) = packet.split_at_mut(HEADER_BYTES);
        let tag = self.0.seal_in_place_separate_tag(nonce(header), Aad::from(&*header), body).expect("it is small");
        std::hint::black_box(self.1.new_mask(tag.as_ref()).expect("16 bytes"));
        packet.extend(tag.as_ref());
        packet
    }

    fn open(&self, packet: &mut [u8]) {
        std::hint::black_box(self.1.new_mask(&packet[packet.len() - 16..]).expect("16 bytes"));
        let (header, body) = packet.split_at_mut(HEADER_BYTES);
        self.0.open_in_place(nonce(header), Aad::from(&*header), body).expect("it is the client's");
    }
}

fn nonce(header: &[u8]) -> Nonce {
    Nonce::try_assume_unique_for_key(header).expect("12 bytes")
}

/// Prints its address, and serves until it is killed.
pub fn serve(traffic: Traffic) -> anyhow::Result<()> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.set_nonblocking(true)?;
    println!("{} none", socket.local_addr()?);
    let (mut clients, mut random, started) = (Vec::new(), StdRng::seed_from_u64(1), Instant::now());
    for tick in 1.. {
        std::thread::sleep((Duration::from_secs(tick.into()) / 30).saturating_sub(started.elapsed()));
        let mut buffer = [0; 1200];
        while let Ok((length, from)) = socket.recv_from(&mut buffer) {
            let index = u64::from_le_bytes(buffer[..8].try_into()?);
            clients.resize_with(clients.len().max(index as usize + 1), || None);
            clients[index as usize]
                .get_or_insert_with(|| (Keys::of(index), from.as_any()))
                .0
                .open(&mut buffer[..length]);
        }
        let due = (0..).zip(&clients).filter(|_| random.random_bool((traffic.messages_per_second / 30.0).min(1.0)));
        let due = due.filter_map(|(index, client)| Some((index, client.as_ref()?)));
        let packets =
            Vec::from_iter(due.map(|(index, (keys, to))| (to, keys.seal(index, tick, traffic.message_bytes))));
        let mut parts = Vec::from_iter(
            packets.iter().map(|(to, bytes)| (to, [IoSlice::new(bytes)], SendAncillaryBuffer::default())),
        );
        let mut batch =
            Vec::from_iter(parts.iter_mut().map(|(to, bytes, none)| MMsgHdr::new_with_addr(to, bytes, none)));
        let mut sent = 0;
        while sent < batch.len() {
            sent += sendmmsg(&socket, &mut batch[sent..], SendFlags::empty())?;
        }
    }
    Ok(())
}

/// Runs the clients, and prints the packets a second that each received and sent.
pub fn connect(clients: Clients) -> anyhow::Result<()> {
    block_on(clients.run(play))
}

async fn play(server: SocketAddr, index: u64, end: tokio::time::Instant) -> anyhow::Result<[u64; 2]> {
    let (socket, keys) = (tokio::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).await?, Keys::of(index));
    let (mut inputs, mut buffer, [mut received, mut sent]) = (tokio::time::interval(INPUT_GAP), [0; 1200], [0; 2]);
    while tokio::time::Instant::now() < end {
        tokio::select! {
            length = socket.recv(&mut buffer) => {
                keys.open(&mut buffer[..length?]);
                received += 1;
            }
            _ = inputs.tick() => {
                sent += 1;
                socket.send_to(&keys.seal(index, u32::MAX - sent as u32, 6), server).await?;
            }
        }
    }
    Ok([received, sent])
}
