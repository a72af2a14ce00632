use lorekeep_testkit::eventually;
use lorekeep_types::Health;
use serde_json::{Value, json};

use crate::fixture::{Fixture, real_model};
use crate::recall::OTHERS;

fn filled<T: Into<Value>>(fixture: Fixture, memories: impl IntoIterator<Item = T>) -> Fixture {
    fixture.save_all(OTHERS).unwrap();
    fixture.save_all(memories).unwrap();
    fixture.wait_until_embedded();
    fixture
}

fn message(thread: &str, author: &str, content: &str) -> Value {
    json!({"kind": "message", "thread": thread, "author": author, "content": content, "at": "2026-01-05"})
}

#[test]
fn an_answer_is_found_through_the_question_before_it() {
    let messages = [
        message("a", "Ben", "What did you name the new puppy?"),
        message("a", "Ana", "We went with Biscuit."),
        message("b", "Ben", "Which route did you take to the coast?"),
        message("b", "Ana", "We went with the motorway."),
    ];
    let fixture = filled(Fixture::new(), messages);
    let hits = fixture.recall("what is Ana's dog called").hits;
    assert!(
        hits[..2].iter().any(|hit| hit.excerpt == "We went with Biscuit." && !hit.weak),
        "{hits:#?}"
    );
    let narrowed = fixture.excerpts("name of the puppy -Biscuit");
    assert!(
        !narrowed.iter().any(|excerpt| excerpt.contains("Biscuit")),
        "neighbours obey the filters"
    );
}

#[test]
fn naming_the_author_prefers_their_words() {
    let fixture = filled(
        Fixture::new(),
        [message("a", "Ana", "I love hiking"), message("b", "Ben", "I love hiking")],
    );
    for name in ["Ana", "Ben"] {
        assert_eq!(
            fixture.recall(format!("what does {name} enjoy")).hits[0].author.as_deref(),
            Some(name)
        );
    }
}

#[test]
fn a_date_in_the_query_prefers_that_time() {
    let outages = [
        ("The gateway went down", "2025-03-10"),
        ("The database went down", "2025-08-21"),
        ("The queue went down", "2026-01-07"),
    ];
    for fixture in [Fixture::new(), Fixture::keyword_only()] {
        let fixture = filled(
            fixture,
            outages.map(|(content, at)| json!({"content": content, "at": at, "kind": "event"})),
        );
        let queries = [
            ("what went down in March 2025", 0),
            ("what went down in August", 1),
            ("what went down last week", 2),
            ("what happened 5 days ago", 2),
        ];
        for (query, expected) in queries {
            let hit = &fixture.recall(json!({"query": query, "now": "2026-01-12"})).hits[0];
            assert!(hit.excerpt == outages[expected].0 && !hit.weak, "{query}: {hit:?}");
        }
    }
}

#[test]
fn typos_and_other_spellings_of_an_identifier_are_forgiven() {
    let notes = [
        "Kubernetes upgrades need a maintenance window",
        "Call parseOrderId before saving",
        "The rate limit is per tenant",
    ];
    for fixture in [Fixture::new(), Fixture::keyword_only()] {
        let fixture = filled(fixture, notes);
        for (query, expected) in [
            ("kubernets maintenence", 0),
            ("parse_order_id", 1),
            ("parse order id", 1),
            ("parseorderid", 1),
            ("ratelimit", 2),
        ] {
            assert_eq!(fixture.excerpts(query)[0], notes[expected], "{query}");
        }
        assert!(fixture.recall("upgardes").notes[0].contains("\"upgardes\" as \"upgrades\""));
        for kept in ["\"upgardes\"", "widow"] {
            assert!(
                !fixture.recall(kept).notes.iter().any(|note| note.starts_with("Read")),
                "{kept}"
            );
        }
    }
}

#[test]
fn a_pin_does_not_outrank_a_match_and_nonsense_is_weak() {
    let memories = [
        json!({"content": "Always answer in British English", "pinned": true, "importance": 1}),
        json!("Fixed the login loop in PAY-603"),
    ];
    let fixture = filled(Fixture::new(), memories);
    let best = &fixture.recall("when is lunch").hits[0];
    assert!(best.excerpt == OTHERS[0] && !best.weak);
    for nonsense in
        ["xylophone quartz blorp", "asdf qwer", "the mating habits of penguins", "PAY-655"]
    {
        assert!(fixture.recall(nonsense).hits.iter().all(|hit| hit.weak), "{nonsense}");
    }
}

#[test]
fn a_match_in_other_words_is_not_weak_in_a_small_store() {
    let fixture = filled(Fixture::new(), ["Invoices are archived each Friday"]);
    let best = &fixture.recall("when do bills get filed").hits[0];
    assert!(best.excerpt.starts_with("Invoices") && !best.weak, "{best:?}");
}

#[test]
fn a_pin_settles_a_tie() {
    let fixture = filled(
        Fixture::keyword_only(),
        [json!({"content": "oak one", "pinned": true, "kind": "event"}), json!("oak two")],
    );
    assert_eq!(fixture.excerpts("oak")[0], "oak one");
}

#[test]
fn the_signals_add_up_to_the_score() {
    let fixture = filled(Fixture::new(), ["The team dinner is on Monday"]);
    assert!(fixture.recall("team meal").hits[0].signals.is_empty());
    let hits = fixture.recall(json!({"query": "team meal", "explain": true})).hits;
    assert!(
        hits.is_sorted_by(|a, b| a.score >= b.score)
            && hits[0].signals.iter().any(|signal| signal.name == "tokens")
    );
    assert!(hits.iter().all(|hit| {
        (hit.signals.iter().map(|signal| signal.points).sum::<f32>() - hit.score).abs() < 1e-3
    }));
}

#[test]
fn quick_uses_no_model_and_deep_adds_the_cross_encoder_if_that_is_on() {
    let by_default = filled(Fixture::new(), ["The automobile needs petrol"]);
    let deep = by_default.recall(json!({"query": "car fuel", "depth": "deep", "explain": true}));
    assert!(deep.notes.is_empty() && by_default.stats().reranker.health == Health::Off);
    assert!(deep.hits[0].signals.iter().all(|signal| signal.name != "cross_encoder"));

    drop(by_default.engine);
    let fixture = Fixture::set_up(by_default.database, |options| {
        (options.embedder, options.has_reranker) = (real_model(), true);
    });
    fixture.wait_until_embedded();
    let at_depth =
        |depth| fixture.recall(json!({"query": "car fuel", "depth": depth, "explain": true}));
    assert!(at_depth("quick").hits.is_empty() && at_depth("quick").keyword_only);
    assert_eq!(
        (at_depth("standard").hits.len(), fixture.stats().reranker.health),
        (6, Health::Off)
    );
    let deep = eventually("the reranker is ready", || {
        Some(at_depth("deep")).filter(|deep| deep.notes.is_empty())
    });
    assert_eq!(deep.hits[0].excerpt, "The automobile needs petrol");
    assert!(deep.hits[0].signals.iter().any(|signal| signal.name == "cross_encoder"));
    let unreadable =
        fixture.recall(json!({"query": "где бензин", "depth": "deep", "explain": true}));
    assert!(unreadable.hits[0].signals.iter().all(|signal| signal.name != "cross_encoder"));
}

#[test]
fn a_question_about_a_stranger_is_not_answered_with_someone_elses_fact() {
    let notes =
        ["Maria is allergic to penicillin", "Mira lives in Porto", "PAY-655 is assigned to Bob"];
    for fixture in [Fixture::new(), Fixture::keyword_only()] {
        let fixture = filled(fixture, notes);
        for query in [
            "is Marika allergic to penicillin",
            "where does Marta live",
            "who is PAY-999 assigned to",
        ] {
            assert!(fixture.recall(query).hits.iter().all(|hit| hit.weak), "{query}");
        }
    }
}
