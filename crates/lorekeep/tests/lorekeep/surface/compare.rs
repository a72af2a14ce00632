//! Finds the differences between two surfaces that would break a program written against the first.

use std::collections::BTreeSet;

use super::record::{Item, Surface};

/// One sentence for each. Additions are none, but for a required argument of something old.
pub(super) fn breaks(then: &Surface, now: &Surface) -> Vec<String> {
    let (then, now) = (then.spelled_out().0, now.spelled_out().0);
    let changed = then.iter().filter_map(|(key, old)| match now.get(key) {
        // What went with its parent needs no line of its own.
        None if then.contains_key(parent(key)) && !now.contains_key(parent(key)) => None,
        None => Some(format!("{key}: is gone")),
        Some(new) if is_reply(key) && gives_as_before(old, new) => None,
        Some(new) if !is_reply(key) && takes_as_before(old, new) => None,
        Some(new) => Some(format!("{key}: was `{old}`, and is `{new}`")),
    });
    let demanded = now.iter().filter(|(key, new)| {
        new.required && !is_reply(key) && !then.contains_key(*key) && then.contains_key(parent(key))
    });
    changed.chain(demanded.map(|(key, _)| format!("{key}: is new, and required"))).collect()
}

fn parent(key: &str) -> &str {
    key.rsplit_once(' ').unwrap_or_default().0
}

fn is_reply(key: &str) -> bool {
    key.split(' ').find(|word| ["takes", "gives"].contains(word)) == Some("gives")
}

fn takes_as_before(old: &Item, new: &Item) -> bool {
    covers(&new.types, &old.types)
        && covers(&new.choices, &old.choices)
        && (old.required || !new.required)
        && new.least.unwrap_or(f64::MIN) <= old.least.unwrap_or(f64::MIN)
        && new.most.unwrap_or(f64::MAX) >= old.most.unwrap_or(f64::MAX)
}

fn gives_as_before(old: &Item, new: &Item) -> bool {
    covers(&old.types, &new.types)
        && (old.choices.is_empty() || covers(&new.choices, &old.choices))
        && (new.required || !old.required)
}

/// An empty set stands for anything, and `[]` for any list.
fn covers(wide: &BTreeSet<String>, narrow: &BTreeSet<String>) -> bool {
    let is_covered = |name: &String| {
        wide.contains(name)
            || wide.contains(&name.replace("integer", "number"))
            || (name.ends_with("[]") && wide.contains("[]"))
    };
    wide.is_empty() || (!narrow.is_empty() && narrow.iter().all(is_covered))
}

/// Judges one item that changes from the first text to the second.
fn is_a_break(direction: &str, (old, new): (&str, &str)) -> bool {
    let surface = |item| Surface::parse(&format!("tool own find {direction} limit: {item}"));
    !breaks(&surface(old), &surface(new)).is_empty()
}

#[test]
fn an_argument_may_take_more_and_never_less() {
    let narrowings = [
        ("number", "integer"),
        ("any", "string"),
        ("[]", "string[]"),
        ("null or string", "string"),
        ("string", "string; required"),
        ("string", "string; one of a b"),
        ("string; one of a b", "string; one of a"),
        ("integer; from 0", "integer; from 1"),
        ("integer; to 200", "integer; to 100"),
        ("integer", "integer; to 100"),
    ];
    for (wide, narrow) in narrowings {
        assert!(is_a_break("takes", (wide, narrow)), "{wide} to {narrow}");
        assert!(!is_a_break("takes", (narrow, wide)), "{narrow} to {wide}");
    }
}

#[test]
fn a_reply_may_promise_more_and_never_less() {
    let weakenings = [
        ("string", "null or string"),
        ("integer", "number"),
        ("string", "any"),
        ("string[]", "[]"),
        ("string; required", "string"),
        ("string; one of a b", "string; one of a"),
    ];
    for (strong, weak) in weakenings {
        assert!(is_a_break("gives", (strong, weak)), "{strong} to {weak}");
        assert!(!is_a_break("gives", (weak, strong)), "{weak} to {strong}");
    }
}

#[test]
fn another_type_is_a_break_either_way() {
    for (one, other) in [("string", "integer"), ("string", "string[]"), ("string[]", "object[]")] {
        for direction in ["takes", "gives"] {
            assert!(is_a_break(direction, (one, other)) && is_a_break(direction, (other, one)));
        }
    }
}

#[test]
fn additions_pass_but_for_a_required_argument_and_removals_do_not() {
    let old = "tool own find takes: object\ntool own find gives: object\n";
    let additions = "tool own find takes limit: integer
        tool own find takes near: object
        tool own find takes near place: string; required
        tool own find gives count: integer; required
        tool own save takes: object
        tool own save takes content: string; required";
    let (then, now) = (Surface::parse(old), Surface::parse(&format!("{old}{additions}")));
    assert_eq!(breaks(&then, &now), [""; 0]);
    let gone = ["find gives count", "find takes limit", "find takes near", "save takes"];
    assert_eq!(breaks(&now, &then), gone.map(|key| format!("tool own {key}: is gone")));
    let demanding = Surface::parse(&format!("{old}tool own find takes user: string; required"));
    assert_eq!(breaks(&then, &demanding), ["tool own find takes user: is new, and required"]);
}

#[test]
fn a_named_type_is_compared_by_its_fields() {
    let text = "route GET /notes gives: Note[]
        type Note id: string; required
        type Note parent: Note or null";
    let (then, changed) =
        (Surface::parse(text), |old, new| Surface::parse(&text.replace(old, new)));
    assert_eq!(breaks(&then, &changed("Note", "Memo")), [""; 0]);
    assert_eq!(breaks(&then, &changed(" id:", " key:")), ["route GET /notes gives id: is gone"]);
}
