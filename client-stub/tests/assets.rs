//! Fetching assets from a scripted server.

mod mock;

use coldflame_stub::protocol::AssetId;
use coldflame_stub::protocol::limits::{ASSET_PIECE_BYTES, FETCHES_MAX};
use coldflame_stub::protocol::message::{ClientMessage, ServerMessage};
use coldflame_stub::{AssetError, Update};
use mock::{Mock, Visitor, checksum, soon};

fn asset(length: usize) -> (AssetId, Vec<u8>) {
    let bytes = Vec::from_iter((0..length).map(|index| (index % 251) as u8));
    (AssetId(ring::digest::digest(&ring::digest::SHA256, &bytes).as_ref().try_into().unwrap()), bytes)
}

/// Answers so many fetches with these bytes, and gives the offsets that they asked for, in pieces.
async fn serve(visitor: &mut Visitor, whole: &[u8], fetches: usize) -> Vec<usize> {
    let mut pieces = Vec::new();
    for _ in 0..fetches {
        let ClientMessage::Fetch { id, offset } = visitor.receive().await else { panic!("no fetch") };
        let bytes = whole[offset as usize..].iter().take(ASSET_PIECE_BYTES).copied().collect();
        visitor.send(ServerMessage::Asset { id, offset, total: whole.len() as u64, bytes }).await;
        pieces.push(offset as usize / ASSET_PIECE_BYTES);
    }
    pieces
}

#[tokio::test]
async fn an_asset_is_fetched_once_and_again_only_if_its_file_is_damaged() {
    let (mock, dir, (id, bytes)) = (Mock::start(), tempfile::tempdir().unwrap(), asset(20 * ASSET_PIECE_BYTES + 1));
    for (is_damaged, fetches) in [(false, 21), (false, 0), (true, 21)] {
        if is_damaged {
            std::fs::write(dir.path().join(id.to_string()), b"scribble").unwrap();
        }
        let (mut client, mut visitor) = mock.joined(mock.options().asset_dir(dir.path())).await;
        let (fetched, pieces) =
            soon(async { tokio::join!(client.fetch(id), serve(&mut visitor, &bytes, fetches)) }).await;
        assert_eq!((&*fetched.unwrap(), pieces), (&bytes[..], Vec::from_iter(0..fetches)));
    }
}

#[tokio::test]
async fn what_is_unknown_or_not_what_was_asked_for_is_an_error_and_is_not_kept() {
    let (mock, dir) = (Mock::start(), tempfile::tempdir().unwrap());
    let (mut client, mut visitor) = mock.joined(mock.options().asset_dir(dir.path())).await;
    for (length, sent, error) in [(5, &b""[..], AssetError::Unknown), (6, b"forged", AssetError::Corrupt)] {
        let (fetched, _) =
            soon(async { tokio::join!(client.fetch(asset(length).0), serve(&mut visitor, sent, 1)) }).await;
        assert_eq!(fetched, Err(error));
    }
    assert_eq!(dir.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn frames_go_on_during_a_download_which_outlasts_its_connection() {
    let (mock, dir) = (Mock::start(), tempfile::tempdir().unwrap());
    let (id, bytes) = asset((FETCHES_MAX + 3) * ASSET_PIECE_BYTES);
    let (mut client, mut visitor) = mock.joined(mock.options().asset_dir(dir.path())).await;
    assert_eq!(client.asset(id), None);
    serve(&mut visitor, &bytes, 1).await;
    for _ in 0..FETCHES_MAX {
        assert!(matches!(visitor.receive().await, ClientMessage::Fetch { .. }));
    }
    visitor.frame(&[checksum()]).await;
    soon(client.wait_until(|replica| replica.checksums_verified() == 2)).await.unwrap();

    drop(visitor);
    let mut visitor = soon(mock.admit()).await;
    assert_eq!(serve(&mut visitor, &bytes, FETCHES_MAX + 2).await, Vec::from_iter(1..FETCHES_MAX + 3));
    while soon(client.next()).await.unwrap() != Update::Asset(id) {}
    assert_eq!(client.asset(id), Some(Ok(bytes.into())));
}
