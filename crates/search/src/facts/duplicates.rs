//! Tells which notes are copies of each other, and so can be merged with nobody looking.
//!
//! A small word or a comma can turn a sentence round ("few", "a few"; "no, deploy"), and no measure
//! of similarity sees that. So nothing inside a sentence may differ.

/// Whether the two differ at most in spacing, and in how they start and end.
pub fn is_duplicate(one: &str, other: &str) -> bool {
    normalised(one) == normalised(other)
}

fn normalised(text: &str) -> String {
    let text = text.trim();
    let text = text.strip_suffix(['.', '!']).unwrap_or(text);
    // Between lines, spacing can be syntax.
    if text.contains('\n') {
        return text.to_owned();
    }
    let mut words: Vec<_> = text.split_whitespace().map(str::to_owned).collect();
    if words.first().is_some_and(|first| first.eq_ignore_ascii_case("the")) {
        words.remove(0);
    }
    // A capital that only opens the sentence says nothing, unlike those of "US".
    if let Some(first) =
        words.first_mut().filter(|first| first.chars().skip(1).all(char::is_lowercase))
    {
        *first = first.to_lowercase();
    }
    words.join(" ")
}

#[test]
fn only_the_edges_and_the_spacing_of_a_sentence_may_differ() {
    assert!(is_duplicate(
        "Invoices are archived each Friday",
        "The invoices  are archived each Friday."
    ));
    let differing = [
        ("Few tests fail", "A few tests fail"),
        ("No, deploy on Friday", "No deploy on Friday"),
        ("Ana is the owner", "Ana is an owner"),
        ("US staff get a bonus", "Us staff get a bonus"),
        ("The limit is 10 MB", "The limit is 10 Mb"),
        ("It is ready", "It is ready?"),
        ("if a:\n  b\nc", "if a:\n  b\n  c"),
    ];
    for (one, other) in differing {
        assert!(!is_duplicate(one, other), "{one}");
    }
}
