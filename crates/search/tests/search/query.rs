use lorekeep_search::text::{Phrase, Query, TermCounts};
use proptest::prelude::*;

fn texts(phrases: &[Phrase]) -> Vec<&str> {
    phrases.iter().map(|phrase| phrase.text.as_str()).collect()
}

#[test]
fn phrases_and_exclusions_are_taken_out() {
    let query = Query::parse(r#"deploy "blue green" -staging -"dry run" “on call”?"#);
    assert_eq!(query.text, "deploy blue green on call?");
    assert_eq!(texts(&query.required), ["blue green", "on call"]);
    assert_eq!(texts(&query.excluded), ["staging", "dry run"]);
}

#[test]
fn anything_else_is_text() {
    for input in [
        r#"27"monitor"#,
        "blue-green",
        "--force",
        "commit -m",
        "-5 degrees",
        "a - b",
        r#""open"#,
        r#""""#,
    ] {
        let query = Query::parse(input);
        assert_eq!(query.text, input);
        assert!(query.required.is_empty() && query.excluded.is_empty(), "{input}");
    }
}

#[test]
fn a_phrase_needs_its_words_together_and_in_order() {
    let phrase = &Query::parse(r#""blue green""#).required[0];
    assert_eq!(phrase.find("a Blue-Green deploy"), Some(2..12));
    assert_eq!(phrase.find("green blue"), None);
    assert_eq!(phrase.find("blue and green"), None);
    assert_eq!(phrase.find("blue greenhouse"), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_term_of_a_query_comes_from_its_text(input in "[-\"“” a-cé京'.+#\u{301}]{0,24}|\\PC{0,24}") {
        let query = Query::parse(&input);
        let counts = TermCounts::of([query.text.as_str()]);
        prop_assert!(query.terms().iter().all(|term| counts.count(*term) > 0));
    }

    #[test]
    fn a_text_is_indexed_under_the_terms_of_its_own_phrase(text in "[a-cA-C1京の][-a-cA-Cst1 é京の'./_+#]{0,20}") {
        let phrase = &Query::parse(&format!("\"{text}\"")).required[0];
        let counts = TermCounts::of([text.as_str()]);
        prop_assert!(phrase.find(&text).is_some());
        prop_assert!(phrase.terms().iter().all(|term| counts.count(*term) > 0));
    }
}
