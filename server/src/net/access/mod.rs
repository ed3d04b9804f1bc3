//! Who gets in: the password, tickets, invitations, bans, the allow list, and who owns which name. None of it is ever
//! rolled back.

mod accounts;
mod admission;
mod bans;
mod durations;
mod guesses;
mod identities;
mod invitations;
mod names;
mod newcomers;
mod proxies;
mod table;
mod tickets;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use parking_lot::Mutex;

use self::bans::Bans;
pub(crate) use self::bans::{Ban, Banned, Imposed, Sanction};
pub(crate) use self::durations::readable;
use self::guesses::Guesses;
use self::identities::Identities;
pub(crate) use self::identities::{Identity, Role};
use self::invitations::Invitations;
pub(crate) use self::names::Name;
use self::proxies::UnnamedProxies;
pub(crate) use self::table::Keeping;
use self::table::Table;
pub(crate) use self::tickets::Tickets;
use crate::cluster::{Cluster, List};
use crate::settings::Settings;
use crate::tick::{Link, Stopped, TickHandle};

pub(crate) struct Gate {
    pub(crate) identities: Identities,
    pub(crate) invitations: Invitations,
    pub(crate) unnamed_proxies: UnnamedProxies,
    /// The worlds that share all this, if there are any.
    pub(crate) cluster: Option<Cluster>,
    /// By folded name.
    allowed: Arc<Table<String>>,
    bans: Bans,
    mutes: Bans,
    tickets: Tickets,
    guesses: Guesses,
    visits: AtomicU64,
    /// Held from choosing a name to claiming it, so that no two choose the same.
    choosing: Mutex<()>,
}

/// All that a player can be known by.
#[derive(Clone)]
struct Visitor {
    name: Name,
    /// In hex.
    public_key: String,
    /// What a ticket vouches for.
    account: Option<String>,
    address: IpAddr,
    /// It has asked to be forgotten.
    is_guest: bool,
    /// The digest of an invitation for the name that has not been used yet.
    invitation: Option<String>,
}

impl Visitor {
    fn new(name: Name, public_key: String, address: IpAddr) -> Self {
        Self { name, public_key, account: None, address, is_guest: false, invitation: None }
    }
}

impl Gate {
    /// The lists that can put a player out.
    pub(super) const BARRING_LISTS: [&str; 2] = ["bans", "allowed"];

    pub(crate) fn load(keeping: Keeping, tickets: Tickets) -> anyhow::Result<Self> {
        Ok(Self {
            identities: Identities::load(&keeping)?,
            invitations: Invitations::load(&keeping)?,
            unnamed_proxies: UnnamedProxies::default(),
            allowed: Table::load("allowed", &keeping)?,
            bans: Bans::load(Sanction::Ban, &keeping)?,
            mutes: Bans::load(Sanction::Mute, &keeping)?,
            cluster: keeping.cluster,
            tickets,
            guesses: Guesses::default(),
            visits: AtomicU64::new(0),
            choosing: Mutex::new(()),
        })
    }

    /// Those that a cluster shares, with the names first.
    pub(crate) fn lists(&self) -> Vec<Arc<dyn List>> {
        vec![
            self.identities.owners.clone(),
            self.allowed.clone(),
            self.bans.0.clone(),
            self.mutes.0.clone(),
            self.invitations.0.clone(),
        ]
    }

    /// Takes in what the other worlds have changed. Says whether the lists are now known to be the latest.
    pub(crate) async fn catch_up(&self) -> bool {
        let Some(cluster) = &self.cluster else { return true };
        cluster.catch_up().await.is_ok()
    }

    /// How many times anyone has got in since the start.
    pub(crate) fn visits(&self) -> u64 {
        self.visits.load(Ordering::Relaxed)
    }

    /// A ticket that this server alone takes, for the account that has the name, if one does.
    pub(crate) fn make_ticket(
        &self,
        name: &Name,
        lifetime: Duration,
        is_reserved: bool,
        settings: &Settings,
    ) -> Result<String, String> {
        let account = self.identities.get(name).and_then(|known| known.account).unwrap_or_else(|| name.shown.clone());
        self.tickets.make(name, account, lifetime, is_reserved, &settings.access)
    }

    /// Notes that everyone is leaving, while the store still takes it.
    pub(crate) async fn note_stop(&self, tick: &TickHandle) {
        for (link, _) in tick.players().await.unwrap_or_default() {
            self.identities.note_leaving(&link.name, link.address().ip());
        }
    }

    /// Closes the connections of those who could not join now, and gives their names.
    pub(crate) async fn enforce(&self, tick: &TickHandle, settings: &Settings) -> Result<Vec<String>, Stopped> {
        let links = tick.players().await?.into_iter().map(|(link, _)| link);
        Ok(links.filter(|link| self.dismiss_if_barred(link, settings)).map(|link| link.name.clone()).collect())
    }

    /// Closes the connection if its player could not join now, and says whether it did.
    pub(crate) fn dismiss_if_barred(&self, link: &Link, settings: &Settings) -> bool {
        let checked = self.visitor_on(link).and_then(|visitor| self.check(&visitor, settings));
        checked.map_err(|why| link.dismiss(why)).is_err()
    }

    pub(super) fn mute_on(&self, link: &Link) -> Option<Ban> {
        self.mutes.on(&self.visitor_on(link).ok()?)
    }

    fn visitor_on(&self, link: &Link) -> Result<Visitor, Goodbye> {
        let name = parse_name(&link.name)?;
        let account = self.identities.get(&name).and_then(|known| known.account);
        Ok(Visitor { account, ..Visitor::new(name, hex::encode(link.public_key), link.address().ip()) })
    }

    /// Whether the bans and the allow list let this player be here, and if so whether the name is on that list.
    fn check(&self, visitor: &Visitor, settings: &Settings) -> Result<bool, Goodbye> {
        let is_on_allow_list = self.is_allowed(&visitor.name);
        if let Some(ban) = self.bans.on(visitor) {
            let terms = ban.terms(ban.time_left());
            return Err(Goodbye::new(CloseReason::Banned, format!("you are banned from this server{terms}")));
        }
        if settings.access.allow_list_only && !is_on_allow_list {
            return Err(Goodbye::new(CloseReason::NotAllowed, "this server admits only the names on its allow list"));
        }
        Ok(is_on_allow_list)
    }

    pub(crate) fn list(&self, sanction: Sanction) -> &Bans {
        if sanction == Sanction::Ban { &self.bans } else { &self.mutes }
    }

    pub(crate) async fn impose(
        &self,
        sanction: Sanction,
        whom: Banned,
        length: Option<Duration>,
        reason: String,
    ) -> Result<Imposed, String> {
        let owner = whom.name().and_then(|name| self.identities.get(name));
        self.list(sanction).add(&whom, owner, length, reason).await
    }

    pub(crate) fn is_allowed(&self, name: &Name) -> bool {
        self.allowed.rows().contains_key(&name.folded)
    }

    pub(crate) async fn allow(&self, name: Name) -> Result<(), String> {
        self.allowed.add(name.folded, name.shown).await
    }

    pub(crate) async fn disallow(&self, name: Name) -> Result<(), String> {
        self.allowed.rows().remove(&name.folded).ok_or("that name is not on the allow list; `allowed` lists them")?;
        let withdrawn = self.invitations.withdraw(&name).await;
        self.allowed.save(name.folded).await.and(withdrawn)
    }

    pub(crate) fn allowed(&self) -> Vec<String> {
        self.allowed.rows().values().cloned().collect()
    }
}

fn parse_name(name: &str) -> Result<Name, Goodbye> {
    Name::new(name).map_err(|text| Goodbye::new(CloseReason::BadName, text))
}
