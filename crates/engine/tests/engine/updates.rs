use serde_json::{Value, json};

use crate::fixture::Fixture;
use crate::recall::OTHERS;

fn both() -> [Fixture; 2] {
    [Fixture::new(), Fixture::keyword_only()].map(|fixture| {
        fixture.save_all(OTHERS).unwrap();
        fixture.wait_until_embedded();
        fixture
    })
}

#[test]
fn a_changed_value_or_a_negation_is_kept_pointed_out_and_ranked_first() {
    let pairs = [
        ("Staging listens on 8081", "Staging listens on 8082", "which port does staging use"),
        (
            "The export is encrypted at rest",
            "The export is not encrypted at rest",
            "is the export encrypted",
        ),
    ];
    for fixture in both() {
        for (earlier, later, query) in pairs {
            let (earlier, later) = (fixture.save(earlier), fixture.save(later));
            assert_eq!(later.similar[0].id, earlier.id);
            let hits = fixture.recall(query).hits;
            assert_eq!((&hits[0].id, &hits[0].outdated_by), (&later.id, &None));
            assert_eq!((&hits[1].id, &hits[1].outdated_by), (&earlier.id, &Some(later.id)));
        }
    }
}

#[test]
fn saying_the_old_fact_again_makes_it_the_current_one() {
    for fixture in both() {
        for port in [8081, 8082, 8083, 8081] {
            fixture.save(format!("Staging listens on {port}"));
        }
        assert_eq!(
            fixture.excerpts("staging port")[..3],
            [8081, 8083, 8082].map(|port| format!("Staging listens on {port}"))
        );
    }
}

#[test]
fn the_current_fact_comes_first_unless_the_query_names_an_earlier_time() {
    const PORTO: &str = "Mira lives in Porto";
    const GRAZ: &str = "Mira lives in Graz";
    for fixture in both() {
        // Saved in the other order: what counts is when each happened.
        fixture.save(json!({"content": GRAZ, "at": "2026-06-10"}));
        fixture.save(json!({"content": PORTO, "at": "2026-01-10"}));
        let ask = |query: &str| {
            fixture.excerpts(json!({"query": query, "now": "2026-09-01"}))[..2].to_vec()
        };
        for query in
            ["where does Mira live", "where does Mira live now", "where did Mira live in July"]
        {
            assert_eq!(ask(query), [GRAZ, PORTO], "{query}");
        }
        for query in [
            "where did Mira live in January",
            "where did Mira live in March 2026",
            "where did Mira live before June",
            "where did Mira live originally",
        ] {
            assert_eq!(ask(query), [PORTO, GRAZ], "{query}");
        }
    }
}

#[test]
fn a_like_statement_about_something_else_outdates_nothing() {
    for fixture in both() {
        let notes = [
            "Billing listens on 7001",
            "Reports listens on 7002",
            "Ravi is allergic to peanuts",
            "Ravi plays the cello",
        ];
        for note in notes {
            fixture.save(json!({"content": note, "project": "oak"}));
        }
        fixture.save(json!({"content": "Billing listens on 9001", "project": "other"}));
        for query in [
            "which port does billing listen on",
            "what listens where",
            "what is Ravi allergic to",
            "Ravi",
        ] {
            assert!(
                (fixture.recall(json!({"query": query, "project": "*"})).hits.iter())
                    .all(|hit| hit.outdated_by.is_none()),
                "{query}"
            );
        }
    }
}

/// Telling a change from an addition is a judgement, so this holds a rate rather than each case.
#[test]
fn most_changes_are_told_from_mere_additions() {
    let (fixture, cases) =
        (Fixture::new(), serde_json::from_str::<Value>(include_str!("changes.json")).unwrap());
    let pairs = |group: &str| cases[group].as_array().unwrap();
    for (side, at) in [("earlier", "2026-02-01"), ("later", "2026-07-01")] {
        fixture
            .save_all(
                pairs("changed")
                    .iter()
                    .chain(pairs("related"))
                    .map(|pair| json!({"content": pair[side], "at": at})),
            )
            .unwrap();
    }
    fixture.wait_until_compared();
    let misses = |group: &str, first: &str| -> Vec<_> {
        pairs(group)
            .iter()
            .filter(|pair| fixture.excerpts(pair["query"].clone())[0] != pair[first])
            .map(|pair| &pair["query"])
            .collect()
    };
    let (missed, mistaken) = (misses("changed", "later"), misses("related", "earlier"));
    assert!(missed.len() <= 4 && mistaken.len() <= 3, "missed {missed:#?}, mistaken {mistaken:#?}");
}

#[test]
fn a_later_note_about_another_person_number_or_heading_does_not_come_first() {
    let headed =
        |name: &str, heading: &str, content: &str| json!({name: heading, "content": content});
    let cases = [
        (
            json!("Alice's birthday is on 3 May"),
            json!("Bob's birthday is on 9 June"),
            "when is alice's birthday?",
        ),
        (
            json!("Alice's locker is number 3"),
            json!("Alice's phone is 555-0101"),
            "which is Alice's locker",
        ),
        (
            json!("Server 1 has 16 GB of RAM"),
            json!("Server 2 has 64 GB of RAM"),
            "how much RAM does server 1 have",
        ),
        (
            json!("Invoice 1041 was paid, 300 EUR"),
            json!("Invoice 1042 was paid, 450 EUR"),
            "is invoice 1041 paid",
        ),
        (
            headed("title", "Billing", "Listens on port 8081"),
            headed("title", "Search", "Listens on port 9000"),
            "billing port",
        ),
        (
            headed("tags", "staging", "It runs Postgres 14"),
            headed("tags", "production", "It runs Postgres 16"),
            "staging postgres",
        ),
    ];
    let check = |fixture: &Fixture, (earlier, later, query): (Value, Value, &str)| {
        let (earlier, _) = (fixture.save(earlier), fixture.save(later));
        let best = &fixture.recall(query).hits[0];
        assert_eq!((&best.id, &best.outdated_by), (&earlier.id, &None), "{query}");
    };
    for fixture in both() {
        cases.iter().for_each(|case| check(&fixture, case.clone()));
    }
    check(
        &Fixture::new(),
        (json!("Mira likes tea"), json!("Mira moved to Graz"), "what does Mira like"),
    );
}

#[test]
fn a_change_is_seen_in_small_words_in_word_order_and_in_a_longer_note() {
    let long = format!(
        "The deploy target is eu-west-1.\n{}",
        "Rollbacks take a minute and need no approval. ".repeat(15)
    );
    let cases = [
        (
            "Run migrations before the release",
            "Run migrations after the release",
            "when to run migrations",
        ),
        ("Use pnpm instead of yarn", "Use yarn instead of pnpm", "pnpm or yarn"),
        (
            "The original images are stored in bucket img-a",
            "The original images are now stored in bucket img-b",
            "where are the original images",
        ),
        (&long, "The deploy target moved to us-east-2", "what is the deploy target"),
        ("Staging listens on 8081", "Staging listens on 8082", "is staging on 8081"),
    ];
    for (earlier, later, query) in cases {
        let fixture = Fixture::new();
        let (earlier, later) = (fixture.save(earlier), fixture.save(later));
        assert_eq!(later.similar[0].id, earlier.id, "{query}");
        assert_eq!(fixture.recall(query).hits[0].id, later.id, "{query}");
    }
}

#[test]
fn a_long_note_outdates_another_only_as_an_edited_copy() {
    const BUILT: &str = "The harbour wall was built between 1841 and 1848 from granite that came by barge \
        from the island quarries. It is 600 metres long and shelters about 200 boats. The engineers sank \
        timber piles through the mud to the rock, and laid the blocks on them at low water. Storms breached \
        it twice during the work, and the cost rose to three times the estimate that the town had approved.";
    const MENDED: &str = "The harbour wall is now mended each spring by a crew of six, who work from a \
        floating platform. They replace the mortar that the winter has washed out, and bolt down any granite \
        blocks that have shifted. Since 1990 the port authority has paid for this instead of the town. Boats \
        are moved to the inner basin for the three weeks that the work usually takes, and pay no dues.";
    let fixture = Fixture::new();
    let built = fixture.save(BUILT).id;
    fixture.save(MENDED);
    let best = &fixture.recall("what was the harbour wall built from").hits[0];
    assert_eq!((&best.id, fixture.stats().open_conflicts), (&built, 0));

    let edited = fixture.save(BUILT.replace("200 boats", "350 boats"));
    assert_eq!((&edited.similar[0].id, fixture.stats().open_conflicts), (&built, 1));
}
