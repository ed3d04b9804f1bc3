//! Fetching assets: from the folder that keeps them, or else from the server, piece by piece.
//!
//! It runs beside the connection, whether or not the game polls. Disks and hashes are left to other threads, so that no
//! frame waits for them.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coldflame_protocol::AssetId;
use coldflame_protocol::limits::{ASSET_PIECE_BYTES, FETCHES_MAX};
use coldflame_protocol::message::ClientMessage;
use ring::digest::{SHA256, digest};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use crate::AssetError;
use crate::inbox::{Inbound, Inbox, Outbound};
use crate::limits::ASSET_BYTES_MAX;
use crate::session::encoded;

/// An asset's bytes, or why there are none.
pub(crate) type Fetched = Result<Arc<[u8]>, AssetError>;

/// From the connection to the fetcher.
#[derive(Debug)]
pub(crate) enum Supply {
    /// A session has begun. What the last one left unanswered never will be.
    Session(mpsc::Sender<Outbound>),
    Piece {
        id: AssetId,
        offset: u64,
        total: u64,
        bytes: Vec<u8>,
    },
}

struct Download {
    id: AssetId,
    bytes: Vec<u8>,
    /// Known from the first piece on.
    total: Option<u64>,
    /// Where the first piece begins that has not been asked for.
    asked: u64,
}

impl Download {
    /// Says whether the asset is whole.
    fn add(&mut self, offset: u64, total: u64, bytes: &[u8]) -> Result<bool, AssetError> {
        if total == 0 {
            return Err(AssetError::Unknown);
        } else if total > ASSET_BYTES_MAX {
            return Err(AssetError::TooLarge);
        }
        let length = total.saturating_sub(offset).min(ASSET_PIECE_BYTES as u64);
        if *self.total.get_or_insert(total) != total
            || offset != self.bytes.len() as u64
            || bytes.len() as u64 != length
        {
            return Err(AssetError::Corrupt);
        }
        self.bytes.extend_from_slice(bytes);
        Ok(self.bytes.len() as u64 == total)
    }
}

pub(crate) struct Fetcher {
    dir: Option<PathBuf>,
    inbox: Inbox,
    outbox: Option<mpsc::Sender<Outbound>>,
    /// In the order that the game asked.
    downloads: VecDeque<Download>,
    unanswered: usize,
}

impl Fetcher {
    pub(crate) fn new(dir: Option<PathBuf>, inbox: Inbox) -> Self {
        Self { dir, inbox, outbox: None, downloads: VecDeque::new(), unanswered: 0 }
    }

    /// Ends when the game drops its client.
    pub(crate) async fn run(
        mut self,
        mut wishes: mpsc::UnboundedReceiver<AssetId>,
        mut supply: mpsc::Receiver<Supply>,
    ) {
        loop {
            tokio::select! {
                biased;
                Some(supply) = supply.recv() => self.take(supply).await,
                wish = wishes.recv() => match wish {
                    Some(id) => self.start(id).await,
                    None => return,
                },
            }
            self.ask().await;
        }
    }

    async fn start(&mut self, id: AssetId) {
        let dir = self.dir.clone();
        let read = move || std::fs::read(dir?.join(id.to_string())).ok().filter(|bytes| is_intact(id, bytes));
        match spawn_blocking(read).await {
            Ok(Some(bytes)) => self.inbox.send(Inbound::Asset(id, Ok(bytes.into()))).await,
            _ => self.downloads.push_back(Download { id, bytes: Vec::new(), total: None, asked: 0 }),
        }
    }

    async fn take(&mut self, supply: Supply) {
        match supply {
            Supply::Session(outbox) => {
                (self.outbox, self.unanswered) = (Some(outbox), 0);
                for download in &mut self.downloads {
                    download.asked = download.bytes.len() as u64;
                }
            }
            Supply::Piece { id, offset, total, bytes } => {
                self.unanswered = self.unanswered.saturating_sub(1);
                let Some(index) = self.downloads.iter().position(|download| download.id == id) else { return };
                let progress = self.downloads[index].add(offset, total, &bytes);
                if progress != Ok(false)
                    && let Some(download) = self.downloads.remove(index)
                {
                    let fetched = match progress {
                        Ok(_) => self.keep(download).await,
                        Err(error) => Err(error),
                    };
                    self.inbox.send(Inbound::Asset(id, fetched)).await;
                }
            }
        }
    }

    async fn keep(&self, Download { id, bytes, .. }: Download) -> Fetched {
        let dir = self.dir.clone();
        let check_and_store = move || {
            if !is_intact(id, &bytes) {
                return Err(AssetError::Corrupt);
            }
            if let Some(Err(error)) = dir.map(|dir| store(&dir, id, &bytes)) {
                tracing::warn!(%error, "an asset could not be stored, and will be fetched again next time");
            }
            Ok(bytes.into())
        };
        spawn_blocking(check_and_store).await.unwrap_or(Err(AssetError::Ended))
    }

    /// Keeps as many pieces on their way as the server allows.
    async fn ask(&mut self) {
        let Some(outbox) = &self.outbox else { return };
        for download in &mut self.downloads {
            while self.unanswered < FETCHES_MAX && download.asked < download.total.unwrap_or(1) {
                let fetch = encoded(&ClientMessage::Fetch { id: download.id, offset: download.asked });
                if outbox.send(Outbound::Message(fetch)).await.is_err() {
                    return;
                }
                download.asked += ASSET_PIECE_BYTES as u64;
                self.unanswered += 1;
            }
        }
    }
}

fn is_intact(id: AssetId, bytes: &[u8]) -> bool {
    digest(&SHA256, bytes).as_ref() == id.0
}

/// Whole or not at all, as other clients may be reading the same folder.
fn store(dir: &Path, id: AssetId, bytes: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(bytes)?;
    file.persist(dir.join(id.to_string()))?;
    Ok(())
}
