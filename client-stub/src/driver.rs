//! The task behind a client: one session after another, for as long as the server will have it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use coldflame_protocol::limits::{NAME_CHARS_MAX, PASSWORD_BYTES_MAX, TICKET_BYTES_MAX};
use coldflame_protocol::message::Destination;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep_until};

use crate::address::Address;
use crate::inbox::{Inbound, Inbox};
use crate::limits::{FALLBACK_AFTER, HOPS_MAX};
use crate::link::Link;
use crate::session::Session;
use crate::transport::Dialler;
use crate::trust::{KnownServers, Pin};
use crate::{Error, Fingerprint, Identity, Impairment, Options};

/// The longest name or character that is sent for the server to judge. More would not fit in a join.
const NAME_BYTES_MAX: usize = 512;

/// Ends when the game drops its client, or with [`Inbound::Ended`].
pub(crate) async fn drive(options: Options, link: Arc<Mutex<Link>>, inbox: Inbox) {
    if let Err(error) = keep_connected(options, &link, &inbox).await {
        inbox.send(Inbound::Ended(Box::new(error))).await;
    }
}

async fn keep_connected(options: Options, link: &Arc<Mutex<Link>>, inbox: &Inbox) -> Result<(), Error> {
    let (mut driver, mut session) = tokio::select! {
        first = Box::pin(Driver::join_first(options, link.clone(), inbox)) => first?,
        () = inbox.abandoned() => return Ok(()),
    };
    while let Some(error) = session.run(inbox, link).await {
        let next = async {
            match error {
                Error::Moved(to) if !driver.options.reconnect => driver.follow(Err(Error::Moved(to)), inbox).await,
                Error::Moved(to) => {
                    driver.turn_to(driver.dialler.clone(), to, inbox).await?;
                    driver.join_again(Duration::ZERO, inbox).await
                }
                error if driver.options.reconnect && error.is_temporary() => {
                    inbox.send(Inbound::Lost(Box::new(error))).await;
                    driver.join_again(backoff(Duration::ZERO, rand::random()), inbox).await
                }
                error => Err(error),
            }
        };
        session = tokio::select! {
            biased;
            next = Box::pin(next) => next?,
            () = inbox.abandoned() => break,
        };
    }
    Ok(())
}

struct Driver {
    options: Options,
    identity: Identity,
    dialler: Dialler,
    /// In a cluster: the world that it first dialled, and the last that sent it on.
    fallbacks: Vec<Dialler>,
}

impl Driver {
    async fn join_first(options: Options, link: Arc<Mutex<Link>>, inbox: &Inbox) -> Result<(Self, Session), Error> {
        let address = Address::parse(&options.address)?;
        check_lengths(&options)?;
        let is_websocket = matches!(address, Address::Page(_));
        if is_websocket {
            check_for_websocket(&options)?;
        }
        let identity = match options.identity.clone() {
            Some(identity) => identity,
            None => {
                let (dir, name) = (identity_dir(&options)?, options.name.clone());
                on_disk(move || Identity::stored(&dir, &name)).await?
            }
        };
        let pin = match options.fingerprint {
            Some(fingerprint) => Some(Pin { fingerprint, known_at: None }),
            None if is_websocket => None,
            None => {
                let (known, address) = (KnownServers::new(&identity_dir(&options)?), address.clone());
                on_disk(move || known.pin(&address)).await?
            }
        };
        let mut dialler = Dialler { address, pin, link, world: String::new() };
        let dialled = dialler.clone().dial().await?;
        let mut first_use = false;
        if dialler.pin.is_none() && !is_websocket {
            let (known, address) = (KnownServers::new(&identity_dir(&options)?), dialler.address.clone());
            let (pin, is_new) = on_disk(move || known.remember(&address, dialled.fingerprint)).await?;
            pin.check(&dialler.address, dialled.fingerprint)?;
            (dialler.pin, first_use) = (Some(pin), is_new);
        }
        let joined = Session::join(dialled, &options, &identity, first_use).await;
        let mut driver = Self { options, identity, dialler, fallbacks: Vec::new() };
        let session = driver.follow(joined, inbox).await?;
        Ok((driver, session))
    }

    /// Goes where it is sent, and tries each world once.
    async fn follow(&mut self, mut joined: Result<Session, Error>, inbox: &Inbox) -> Result<Session, Error> {
        for _ in 0..HOPS_MAX {
            let Err(Error::Moved(to)) = joined else { break };
            self.turn_to(self.dialler.clone(), to, inbox).await?;
            joined = Session::join(self.dialler.clone().dial().await?, &self.options, &self.identity, false).await;
        }
        joined
    }

    /// A server that has proved its key vouches for the next one's, so nothing is taken on trust, nor written down.
    async fn turn_to(&mut self, from: Dialler, mut to: Box<Destination>, inbox: &Inbox) -> Result<(), Error> {
        let address = from.address.follow(&to).map_err(|error| Error::Protocol(error.to_string()))?;
        to.address = address.to_string();
        let pin = Some(Pin { fingerprint: Fingerprint(to.fingerprint), known_at: None });
        self.dialler = Dialler { address, pin, link: from.link.clone(), world: to.world.clone() };
        self.fallbacks.truncate(1);
        self.fallbacks.push(from);
        inbox.send(Inbound::Moved(to)).await;
        Ok(())
    }

    /// Attempts overlap. One that QUIC has backed off from would be slow to find a server that is back, and one that
    /// was cut short could never finish on a slow link.
    async fn join_again(&mut self, first_wait: Duration, inbox: &Inbox) -> Result<Session, Error> {
        let (lost, mut hops) = (Instant::now(), 0);
        let (mut attempts, mut next_attempt, mut next_fallback) =
            (JoinSet::new(), lost + first_wait, lost + FALLBACK_AFTER);
        let attempt = |dialler: Dialler| async move { (dialler.clone().dial().await, dialler) };
        loop {
            let (dialled, dialler) = tokio::select! {
                () = sleep_until(next_attempt) => {
                    attempts.spawn(attempt(self.dialler.clone()));
                    next_attempt = Instant::now() + backoff(lost.elapsed(), rand::random());
                    continue;
                }
                // The character may have been brought back, or its world may have another address by now.
                () = sleep_until(next_fallback), if !self.fallbacks.is_empty() => {
                    let mut others = Vec::from_iter(self.fallbacks.iter().filter(|each| each.address != self.dialler.address));
                    others.dedup_by_key(|other| other.address.clone());
                    others.into_iter().for_each(|other| drop(attempts.spawn(attempt(other.clone()))));
                    next_fallback = Instant::now() + FALLBACK_AFTER + backoff(lost.elapsed(), rand::random());
                    continue;
                }
                Some(Ok(attempt)) = attempts.join_next() => attempt,
            };
            let is_fallback = dialler.address != self.dialler.address;
            let joined = match dialled {
                Ok(dialled) => {
                    if !is_fallback {
                        attempts.shutdown().await;
                    }
                    Session::join(dialled, &self.options, &self.identity, false).await
                }
                Err(_) if is_fallback => continue,
                Err(error) => Err(error),
            };
            match joined {
                Err(Error::Moved(to)) => {
                    self.turn_to(dialler, to, inbox).await?;
                    hops += 1;
                    next_attempt = if hops <= HOPS_MAX { Instant::now() } else { next_attempt };
                }
                Err(error) if error.is_temporary() => tracing::debug!(%error, "not back yet"),
                decided => {
                    if is_fallback {
                        self.fallbacks.truncate(1);
                        self.fallbacks.push(std::mem::replace(&mut self.dialler, dialler));
                        inbox.send(Inbound::Moved(Box::new(self.dialler.destination()))).await;
                    }
                    return decided;
                }
            }
        }
    }
}

/// The wait before the next attempt: under a second while a restart is likely, then up to ten.
///
/// `chance`, from 0 to 1, spreads out the clients that a server lost all at once.
fn backoff(since_lost: Duration, chance: f64) -> Duration {
    let seconds = since_lost.as_secs_f64();
    let longest = if seconds < 30.0 { seconds.clamp(0.2, 0.9) } else { (seconds / 20.0).min(10.0) };
    Duration::from_secs_f64(longest * (1.0 + chance) / 2.0)
}

fn check_lengths(options: &Options) -> Result<(), Error> {
    let problem = if options.name.len() > NAME_BYTES_MAX {
        format!("the name is too long; it can have {NAME_CHARS_MAX} characters")
    } else if options.character.len() > NAME_BYTES_MAX {
        "the character's name is too long".into()
    } else if options.password.len() > PASSWORD_BYTES_MAX {
        format!("the password is too long; it can have {PASSWORD_BYTES_MAX} bytes")
    } else if options.ticket.len() > TICKET_BYTES_MAX {
        format!("the ticket is too long; it can have {TICKET_BYTES_MAX} bytes")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(problem))
}

/// Refuses what could only be ignored.
fn check_for_websocket(options: &Options) -> Result<(), Error> {
    let problem = if options.fingerprint.is_some() {
        "a fingerprint cannot be checked over WebSocket; leave it out, or give the server's HOST:PORT"
    } else if options.impairment.seed(0) != Impairment::default() {
        "a bad link is made of UDP packets, and so cannot be had over WebSocket"
    } else {
        return Ok(());
    };
    Err(Error::Invalid(problem.into()))
}

fn identity_dir(options: &Options) -> Result<PathBuf, Error> {
    options.identity_dir.clone().map_or_else(Identity::default_dir, Ok)
}

async fn on_disk<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<T, Error> {
    spawn_blocking(work).await.map_err(|error| Error::Lost(error.to_string()))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attempts_are_under_a_second_apart_at_first_and_never_far_apart() {
        let wait = |lost_ms, chance| backoff(Duration::from_millis(lost_ms), chance).as_millis();
        assert_eq!([wait(0, 0.0), wait(0, 1.0)], [100, 200]);
        assert_eq!([wait(29_999, 0.0), wait(29_999, 1.0)], [450, 900]);
        assert_eq!([wait(60_000, 1.0), wait(86_400_000, 1.0)], [3000, 10_000]);
    }
}
