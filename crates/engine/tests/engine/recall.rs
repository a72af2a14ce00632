use serde_json::json;

use crate::fixture::{Fixture, real_model};

pub(crate) const OTHERS: [&str; 5] = [
    "The team lunch is on Friday",
    "Releases are tagged from the main branch",
    "Nadia prefers tabs to spaces",
    "The cache is warmed after each deploy",
    "Coffee beans are ordered by the kilo",
];

#[test]
fn a_note_is_found_in_other_words_after_a_restart() {
    let fixture = Fixture::new();
    fixture.save_all(OTHERS).unwrap();
    fixture.save("Invoices are archived each Friday");
    fixture.wait_until_embedded();
    let fixture = fixture.restart(real_model());
    fixture.wait_until_embedded();
    for query in ["when friday invoices get filed away", "where do old bills go"] {
        assert_eq!(fixture.excerpts(query)[0], "Invoices are archived each Friday");
    }
}

#[test]
fn one_line_at_the_end_of_a_long_text_is_its_excerpt() {
    const LINE: &str = "My bicycle has a flat tyre.";
    for separator in ["\n", " "] {
        let fixture = Fixture::new();
        let sentence = |number| {
            format!(
                "Invoice {number} is billed monthly and charged to the customer account.{separator}"
            )
        };
        let id = fixture.save(format!("{}\n{LINE}", (0..273).map(sentence).collect::<String>())).id;
        fixture.save_all(OTHERS).unwrap();
        fixture.wait_until_embedded();
        let hit = &fixture.recall("puncture").hits[0];
        assert!(hit.id == id && hit.partial && hit.excerpt.contains(LINE), "{hit:?}");
    }
}

#[test]
fn punctuation_and_operators_are_text() {
    let notes = [
        (r#"27"monitor"#, r#"Ordered a 27"monitor for the desk"#),
        ("blue-green", "We deploy blue-green"),
        ("o'clock", "Standup is at nine o'clock"),
        ("a:b", "The ratio a:b is fixed"),
        ("(", "A stray ( broke the build"),
        ("NOT", "Do NOT restart it"),
        ("--force", "Never push with --force"),
        ("C++", "The engine is in C++"),
        ("v1.2", "Pinned to v1.2"),
    ];
    for fixture in [Fixture::keyword_only(), Fixture::new()] {
        let lookalikes = ["The driver is in C", "Upgraded from v2.1"];
        fixture
            .save_all(notes.map(|(_, note)| note).into_iter().chain(OTHERS).chain(lookalikes))
            .unwrap();
        fixture.wait_until_embedded();
        for (query, note) in notes {
            assert_eq!(fixture.excerpts(query)[0], note);
        }
        for query in [
            "\"",
            "\"\"",
            "-",
            "*",
            "a AND (b OR",
            "NEAR(",
            "'; DROP TABLE memories; --",
            "\0",
            "-\"",
            "%_",
        ] {
            assert!(fixture.try_recall(query).is_ok(), "{query}");
        }
    }
}

#[test]
fn other_scripts_and_accents_are_found_with_or_without_a_model() {
    for fixture in [Fixture::keyword_only(), Fixture::new()] {
        fixture
            .save_all(OTHERS.into_iter().chain(["明日は京都でredisの会議", "café", "東京の天気"]))
            .unwrap();
        fixture.wait_until_embedded();
        for (query, note) in [
            ("京都", "明日は京都でredisの会議"),
            ("redis", "明日は京都でredisの会議"),
            ("cafe", "café"),
        ] {
            assert_eq!(fixture.excerpts(query)[0], note);
        }
    }
}

#[test]
fn phrases_are_required_and_minus_words_excluded() {
    let fixture = Fixture::new();
    let long = format!(
        "The green light is blue. {} It runs on staging.",
        "More words follow here. ".repeat(60)
    );
    fixture.save_all(["A blue green deploy", "A green blue deploy", &long]).unwrap();
    fixture.wait_until_embedded();
    assert_eq!(fixture.excerpts(r#"deploy "blue green""#), ["A blue green deploy"]);
    assert_eq!(fixture.excerpts(r#"green -staging -"blue green""#), ["A green blue deploy"]);
    assert_eq!(fixture.excerpts("-deploys").len(), 1);
    assert!(fixture.recall(r#""deploy green""#).hits.is_empty());
    let loose = fixture.recall(r#"who said "deploy green""#);
    assert!(
        !loose.hits.is_empty()
            && loose.hits.iter().all(|hit| hit.weak)
            && loose.notes[0].contains("exact phrase")
    );
}

#[test]
fn filters_apply_before_the_limit() {
    let fixture = Fixture::new();
    let wanted = "A long aside that mentions a release only in passing";
    fixture.save(json!({
        "content": wanted, "kind": "decision", "tags": ["Rare", "x"], "metadata": {"ticket": 7}, "at": "2020-05-05T10:00:00Z",
    }));
    fixture
        .save_all(
            (0..400).map(|number| json!({"content": format!("release {number}"), "tags": ["x"]})),
        )
        .unwrap();
    fixture.wait_until_embedded();
    let filters = [
        json!({"kind": "decision"}),
        json!({"tags": ["rare", "x"]}),
        json!({"metadata": {"ticket": 7}}),
        json!({"since": "2020-05-05", "until": "2020-05-05"}),
    ];
    for mut request in filters {
        for query in [json!("release"), json!("shipping software"), json!(null)] {
            request["query"] = query;
            assert_eq!(fixture.excerpts(request.clone()), [wanted], "{request}");
        }
    }
    assert_eq!(fixture.excerpts(json!({"query": "release", "limit": 200})).len(), 200);
}

#[test]
fn without_a_query_the_latest_come_first() {
    let fixture = Fixture::keyword_only();
    let at = |content, at| json!({"content": content, "at": at});
    fixture
        .save_all([at("b", "2026-02-01"), at("a", "2026-01-01"), at("c", "2026-02-01")])
        .unwrap();
    assert_eq!(fixture.excerpts(json!({"limit": 2})), ["c", "b"]);
}

#[test]
fn title_tags_keywords_and_author_are_searched() {
    let fixture = Fixture::keyword_only();
    fixture.save(
        json!({"content": "x", "title": "Oak", "tags": "elm", "keywords": "ash", "author": "Fir"}),
    );
    assert!(["oak", "elm", "ash", "fir"].iter().all(|word| fixture.excerpts(*word) == ["x"]));
}

#[test]
fn a_commands_flag_is_looked_for_rather_than_excluded() {
    let fixture = Fixture::keyword_only();
    let notes = [
        "Never run `rm -rf` on the shared volume",
        "Build with -Wall",
        "The shared volume is for pre-release builds",
    ];
    fixture.save_all(notes).unwrap();
    assert_eq!(fixture.excerpts("rm -rf shared volume")[0], notes[0]);
    assert_eq!(fixture.excerpts("-Wall"), [notes[1]]);
    assert_eq!(fixture.excerpts("shared -release"), [notes[0]]);
}

#[test]
fn repeated_phrases_count_once_and_too_many_are_refused() {
    let fixture = Fixture::keyword_only();
    fixture.save("a note");
    assert_eq!(fixture.excerpts("\"a\" ".repeat(2000)), ["a note"]);
    let many: String = (0..17).map(|number| format!("-word{number} ")).collect();
    assert!(fixture.try_recall(many).unwrap_err().message.contains("the limit is 16"));
}
