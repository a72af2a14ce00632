use lorekeep_store::Location;
use lorekeep_testkit::{eventually, run_sql};
use lorekeep_types::Relation::{self, Contradiction, Duplicate};
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::Fixture;

/// Each pair is saved in a project of its own.
fn relation(fixture: &Fixture, earlier: &Value, later: &Value) -> Option<Relation> {
    let project = format!("p{}", fixture.stats().memories);
    fixture.save(json!({"content": earlier, "project": project}));
    let similar = fixture.save(json!({"content": later, "project": project})).similar;
    similar.first().map(|other| other.relation)
}

#[test]
fn near_duplicates_and_contradictions_are_told_apart() {
    let (with_model, by_keyword) = (Fixture::new(), Fixture::keyword_only());
    let by_wording = [
        ("Staging listens on 8081", "Staging listens on 8082", Some(Contradiction)),
        ("The export is encrypted", "The export is not encrypted", Some(Contradiction)),
        (
            "Invoices are archived each Friday",
            "invoices are archived each friday.",
            Some(Duplicate),
        ),
        ("Staging listens on 8081", "Production listens on 443", None),
        ("Mira likes tea", "Mira also likes coffee", None),
    ];
    let by_meaning = [
        (
            "Tomas's favourite editor is Vim",
            "Tomas's favourite editor is Helix",
            Some(Contradiction),
        ),
        (
            "Always run tests before committing",
            "Never run tests before committing",
            Some(Contradiction),
        ),
        (
            "The cache is enabled in production",
            "The cache is disabled in production",
            Some(Contradiction),
        ),
        ("Deploys need two approvals", "Deploys need one approval", Some(Contradiction)),
        ("Mira lives in Porto", "Mira moved to Graz", Some(Contradiction)),
        ("The office closes at the weekend", "The office is shut on weekends", Some(Duplicate)),
    ];
    for (fixture, pairs) in
        [(&with_model, &by_wording[..]), (&by_keyword, &by_wording), (&with_model, &by_meaning)]
    {
        for (earlier, later, expected) in pairs {
            let found = relation(fixture, &json!(earlier), &json!(later));
            assert_eq!(found.filter(|found| *found != Relation::Related), *expected, "{later}");
        }
    }
}

#[test]
fn nearly_every_change_is_asked_about_and_few_related_notes_are_doubted() {
    let (fixture, pairs) =
        (Fixture::new(), serde_json::from_str::<Value>(include_str!("changes.json")).unwrap());
    let relations = |set: &str| {
        let pairs = pairs[set].as_array().unwrap().iter();
        Vec::from_iter(pairs.map(|pair| relation(&fixture, &pair["earlier"], &pair["later"])))
    };
    let (changed, related) = (relations("changed"), relations("related"));
    let count = |all: &[_], relation| all.iter().filter(|found| **found == relation).count();
    assert!(count(&changed, None) <= 2 && count(&changed, Some(Contradiction)) >= 5, "{changed:?}");
    assert!(count(&related, Some(Contradiction)) <= 2, "{related:?}");
}

#[test]
fn a_conflict_stays_open_until_it_is_settled_in_any_way() {
    let fixture = Fixture::keyword_only();
    let earlier = fixture.save("Staging listens on 8081").id;
    let later = fixture.save("Staging listens on 8082").id;
    let open = || fixture.call("conflicts", json!({}));
    assert_eq!(
        (&open()[0]["earlier"]["id"], &open()[0]["later"]["id"]),
        (&json!(earlier), &json!(later))
    );
    assert_eq!(
        fixture.call("inspect", json!({"id": earlier}))["links"]["conflicts"][0]["id"],
        json!(later)
    );
    for (settle, undo) in [
        (("forget", json!({"id": earlier})), ("undelete", json!({"id": earlier}))),
        (
            ("revise", json!({"id": later, "supersedes": earlier})),
            ("revise", json!({"id": later, "clear": "supersedes"})),
        ),
        (
            ("revise", json!({"id": later, "content": "Tea is at four"})),
            ("revise", json!({"id": later, "restore": 1})),
        ),
    ] {
        fixture.call(settle.0, settle.1);
        assert_eq!(open(), json!([]), "{}", settle.0);
        fixture.call(undo.0, undo.1);
        assert_eq!(fixture.stats().open_conflicts, 1);
    }
    let conflict = open()[0]["id"].clone();
    for (keep, first, superseded) in
        [("earlier", &earlier, true), ("later", &later, true), ("both", &later, false)]
    {
        fixture.call("resolve", json!({"conflict": conflict, "keep": keep}));
        let hits = fixture.recall("staging").hits;
        assert_eq!((&hits[0].id, hits[1].superseded, open()), (first, superseded, json!([])));
    }
    assert_eq!(each(&fixture.call("conflicts", json!({"state": "resolved"})), "kept"), ["both"]);
}

#[test]
fn a_successor_that_has_expired_settles_no_conflict() {
    let fixture = Fixture::keyword_only();
    let earlier = fixture.save("Staging listens on 8081").id;
    fixture.save("Staging listens on 8082");
    fixture
        .save(json!({"content": "Closed for now", "supersedes": earlier, "expires": "2100-01-01"}));
    assert_eq!(fixture.stats().open_conflicts, 0);
    fixture.clock.skip_days(100 * 365);
    assert_eq!(fixture.stats().open_conflicts, 1);
    assert_eq!(each(&fixture.call("conflicts", json!({})), "relation"), ["contradiction"]);
}

#[test]
fn reopening_takes_back_a_ruling_and_the_pin_that_came_with_it() {
    let fixture = Fixture::new();
    fixture.save(json!({"content": "Staging listens on 8081", "pinned": true}));
    let later = fixture.save(json!({"content": "Staging listens on 8082"})).id;
    let conflict = fixture.call("conflicts", json!({}))[0]["id"].clone();
    for keep in ["later", "earlier", "both"] {
        fixture.call("resolve", json!({"conflict": conflict, "keep": keep}));
        assert_eq!(fixture.stats().open_conflicts, 0);
        fixture.call("reopen", json!({"conflict": conflict}));
        let stats = fixture.stats();
        assert_eq!((stats.open_conflicts, stats.pinned), (1, 1), "{keep}");
        let hits = fixture.recall("staging").hits;
        assert!(hits.iter().all(|hit| !hit.superseded), "{keep}");
        assert!(hits.iter().any(|hit| hit.outdated_by.as_ref() == Some(&later)), "{keep}");
    }
}

#[test]
fn a_batch_is_compared_in_the_background_and_messages_never() {
    for fixture in [Fixture::new(), Fixture::keyword_only()] {
        let batch = [("message", 1), ("message", 2), ("fact", 3), ("fact", 4)];
        fixture
            .save_all(batch.map(
                |(kind, n)| json!({"content": format!("Staging listens on 808{n}"), "kind": kind}),
            ))
            .unwrap();
        let open = eventually("there is a conflict", || {
            Some(fixture.call("conflicts", json!({}))).filter(|open| open[0].is_object())
        });
        assert_eq!(open.as_array().unwrap().len(), 1);
        assert_eq!(open[0]["later"]["excerpt"], "Staging listens on 8084");
    }
}

#[test]
fn a_search_for_near_matches_that_fails_is_done_again_by_a_job() {
    let fixture = Fixture::keyword_only();
    let rename = |from: &str, to: &str| {
        let sql = format!("ALTER TABLE {from} RENAME TO {to}");
        match fixture.database.location() {
            Location::Sqlite(path) => {
                rusqlite::Connection::open(path).unwrap().execute_batch(&sql).unwrap()
            }
            Location::Postgres(_) => drop(run_sql(&fixture.database.url(), &sql)),
        }
    };
    fixture.save("Staging listens on 8081");
    rename("conflicts", "missing");
    assert_eq!(fixture.save("Staging listens on 8082").similar, []);
    rename("missing", "conflicts");
    fixture.clock.skip_days(1);
    eventually("the conflict is found", || (fixture.stats().open_conflicts == 1).then_some(()));
}
