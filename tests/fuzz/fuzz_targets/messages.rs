//! A control stream, in both directions: how it is cut up changes nothing, and each message survives encoding.
#![no_main]

use std::fmt::Debug;

use coldflame_protocol::DecodeError;
use coldflame_protocol::message::{ClientMessage, MessageBuffer, ServerMessage};

type Take<M> = fn(&mut MessageBuffer) -> Result<Option<M>, DecodeError>;

fn read<M>(bytes: &[u8], piece_bytes: usize, take: Take<M>) -> (Vec<M>, Option<DecodeError>) {
    let (mut buffer, mut messages) = (MessageBuffer::default(), Vec::new());
    for piece in bytes.chunks(piece_bytes) {
        buffer.receive(piece);
        while let Some(taken) = take(&mut buffer).transpose() {
            match taken {
                Ok(message) => messages.push(message),
                Err(error) => return (messages, Some(error)),
            }
        }
    }
    (messages, None)
}

fn check<M: Debug + PartialEq>(bytes: &[u8], take: Take<M>, encode: fn(&M, &mut Vec<u8>)) {
    let whole = read(bytes, usize::MAX, take);
    assert_eq!(read(bytes, 3, take), whole);
    let mut again = Vec::new();
    whole.0.iter().for_each(|message| encode(message, &mut again));
    assert_eq!(read(&again, usize::MAX, take), (whole.0, None));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes, 3, MessageBuffer::preamble);
    check(bytes, MessageBuffer::client_message, ClientMessage::encode);
    check(bytes, MessageBuffer::server_message, ServerMessage::encode);
});
