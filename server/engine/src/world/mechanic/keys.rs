//! The names of the keys and buttons that an action can have. Keys go by their place, as a browser's `code` does.

use crate::text::{quoted, suggestion};

const NAMED: &str = "Space Enter Tab Backspace CapsLock ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight \
    ArrowUp ArrowDown ArrowLeft ArrowRight Insert Delete Home End PageUp PageDown \
    Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash \
    NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter \
    PadA PadB PadX PadY PadLB PadRB PadLT PadRT PadSelect PadStart PadL3 PadR3 PadUp PadDown PadLeft PadRight";

fn all() -> Vec<String> {
    let mut all = Vec::from_iter(NAMED.split(' ').map(str::to_owned));
    all.extend(('A'..='Z').map(|letter| format!("Key{letter}")));
    for (name, numbers) in [("Digit", 0..=9), ("Numpad", 0..=9), ("F", 1..=12), ("Mouse", 1..=5)] {
        all.extend(numbers.map(|number| format!("{name}{number}")));
    }
    all
}

/// The name as clients know it. Its case does not matter, and a letter or a digit alone is short for its key.
pub(super) fn spelled_out(name: &str) -> Result<String, String> {
    let (all, forms) = (all(), ["", "Key", "Digit"].map(|start| format!("{start}{name}")));
    all.iter().find(|known| forms.iter().any(|form| form.eq_ignore_ascii_case(known))).cloned().ok_or_else(|| {
        let hint = suggestion(name, all.iter().map(String::as_str));
        format!("{} is no key, as `R`, `Space`, `ShiftLeft`, `Mouse1` and `PadA` are{hint}", quoted(name))
    })
}
