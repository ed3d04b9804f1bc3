//! The three-way merge of an entry that two worlds have changed at once.

use serde_json::Value;

/// Whom an entry is about. Of two entries that differ in these, no mixture makes sense.
fn owner(entry: &Value) -> Option<[&Value; 3]> {
    (!entry.is_null()).then(|| ["name", "public_key", "account"].map(|field| &entry[field]))
}

/// Whether each side has given the entry another owner. The cluster's then stands.
pub(super) fn is_clash(base: &Value, ours: &Value, theirs: &Value) -> bool {
    owner(ours) != owner(theirs) && owner(ours) != owner(base) && owner(theirs) != owner(base)
}

/// `base` is what both started from, and `null` is no entry. Each field keeps its change, and ours is the later one.
pub(super) fn merge(base: &Value, mut ours: Value, theirs: &Value) -> Value {
    if ours == *base || owner(theirs) != owner(base) && owner(theirs) != owner(&ours) {
        return theirs.clone();
    }
    if owner(&ours) == owner(theirs)
        && let Some(fields) = ours.as_object_mut()
    {
        let unchanged = fields.iter_mut().filter(|(field, value)| **value == base[field.as_str()]);
        unchanged.for_each(|(field, value)| value.clone_from(&theirs[field.as_str()]));
    }
    ours
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn changes_to_different_fields_both_hold_but_no_role_passes_to_another_owner() {
        let ann = |key: Option<&str>, role: Option<&str>, seen: u64| json!({ "name": "ann", "public_key": key, "role": role, "last_seen": seen });
        let (one, two, admin, none) = (Some("1"), Some("2"), Some("admin"), Value::Null);
        for (base, ours, theirs, merged, clashes) in [
            (ann(one, admin, 1), ann(one, admin, 2), ann(one, None, 1), ann(one, None, 2), false),
            (ann(one, None, 1), ann(None, None, 1), ann(one, admin, 1), ann(None, None, 1), false),
            (ann(one, None, 1), ann(one, admin, 1), ann(two, None, 2), ann(two, None, 2), false),
            (ann(one, None, 1), ann(one, None, 2), none.clone(), none.clone(), false),
            (ann(one, None, 1), none.clone(), ann(one, None, 2), none.clone(), false),
            (none.clone(), ann(one, admin, 1), ann(two, None, 2), ann(two, None, 2), true),
            (none.clone(), ann(one, None, 1), none.clone(), ann(one, None, 1), false),
        ] {
            assert_eq!(is_clash(&base, &ours, &theirs), clashes, "{base} {ours} {theirs}");
            assert_eq!(merge(&base, ours, &theirs), merged, "{base} {theirs}");
        }
    }
}
