//! Which name an account plays under. A character belongs to its account, whatever the login calls that today.

use std::collections::BTreeMap;

use coldflame_protocol::limits::NAME_CHARS_MAX;

use super::identities::{Identities, Identity};
use super::{Name, Visitor};

impl Identities {
    /// The name of the character that is the account's, or that the visitor's key proves to be. `visitor.name` is what
    /// the ticket calls the account, and `asked` is the name that the client gave.
    pub(super) fn name_of_account(&self, visitor: &Visitor, asked: &str) -> Option<Name> {
        let (joining, rows) = (self.joining.lock(), self.owners.rows());
        let is_the_keys =
            |row: &&Identity| row.account.is_none() && row.public_key.as_ref() == Some(&visitor.public_key);
        let of_key = Vec::from_iter(rows.values().filter(is_the_keys));

        let invited = of_key.iter().copied().filter(|row| row.was_invited()).max_by_key(|row| row.last_seen);
        let namesake = rows.get(&visitor.name.folded).filter(|row| row.is_open_to(visitor) && !row.is_set_aside);
        let of_account = || {
            let all = rows.values().chain(joining.values().map(|(holder, _)| holder));
            all.filter(|row| row.account == visitor.account).max_by_key(|row| (!row.is_set_aside, row.last_seen))
        };
        // People share devices, so of a key's several names none is guessed at.
        let from_before_tickets = || match of_key[..] {
            [only] => Some(only),
            _ => rows.get(&Name::new(asked).ok()?.folded).filter(is_the_keys),
        };
        Name::new(&invited.or(namesake).or_else(of_account).or_else(from_before_tickets)?.name).ok()
    }

    /// Whether nobody has the name, or is on the way in with it.
    pub(super) fn is_unused(&self, name: &Name) -> bool {
        let joining = self.joining.lock();
        !joining.contains_key(&name.folded) && !self.owners.rows().contains_key(&name.folded)
    }
}

/// `ann`, `ann-2`, `ann-3` and so on. With a space, the console could not tell `ann 2` from `ann` and a number.
pub(super) fn numbered(name: &Name) -> impl Iterator<Item = Name> {
    let others = (2..=u32::MAX).map_while(|number| {
        let ending = format!("-{number}");
        let start = String::from_iter(name.shown.chars().take(NAME_CHARS_MAX - ending.len()));
        Name::new(&format!("{start}{ending}")).or_else(|_| Name::new(&format!("player{ending}"))).ok()
    });
    std::iter::once(name.clone()).chain(others)
}

/// Gives the folded names that have changed. They stay the account's, so nobody else gets their characters.
pub(super) fn set_others_aside(rows: &mut BTreeMap<String, Identity>, account: &str, current: &str) -> Vec<String> {
    let mut changed = Vec::new();
    for (folded, row) in rows {
        if row.account.as_deref() == Some(account) && folded != current {
            row.is_set_aside = true;
            changed.push(folded.clone());
        }
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numbered_name_is_always_a_name() {
        let second = |name: &str| numbered(&Name::new(name).unwrap()).nth(1).unwrap().shown;
        assert_eq!(second("John Smith"), "John Smith-2");
        assert_eq!(second(&"é".repeat(32)), "é".repeat(30) + "-2");
        assert_eq!(second(&("1".repeat(31) + "a")), "player-2");
    }
}
