//! A year of daily use.

use serde_json::json;

use crate::calls::each;
use crate::fixture::Fixture;
use crate::maintenance::state;

const DAYS: usize = 365;
const PROJECTS: [&str; 3] = ["oak", "elm", "global"];
const NAMES: [&str; 7] =
    ["Paylark", "Swiftmoor", "Levywise", "Norvapay", "Mailpit", "Kestrel", "Orchard"];

/// One in fifty restates the one before it, and one in fifty gives it another value.
fn note(number: usize) -> serde_json::Value {
    let subject = number - usize::from(matches!(number % 50, 10 | 30));
    let content = match number % 50 {
        9 | 10 => format!(
            "Reports for tenant{subject} are mailed weekly{}",
            if number == subject { "" } else { "." }
        ),
        29 | 30 => format!("The metrics port of worker{subject} is {}", 20_000 + number),
        _ => format!(
            "Ticket{number} touched area{} and step{} of {}",
            number % 101,
            number % 97,
            NAMES[number % 7]
        ),
    };
    let kind = if subject.is_multiple_of(40) { "decision" } else { "fact" };
    // Memories in one batch have the same time unless they give their own.
    let at = (number % 50 == 29).then_some("2020-01-01");
    // Copies must agree in every field, so each has the keywords of both.
    let numbers =
        if matches!(number % 50, 9 | 10) { subject..=subject + 1 } else { number..=number };
    let keywords = Vec::from_iter(numbers.map(|number| format!("key{number}")));
    json!({"content": content, "at": at, "kind": kind, "project": PROJECTS[subject % 3], "keywords": keywords})
}

#[test]
fn after_a_year_every_memory_is_retrievable_and_has_had_its_turn() {
    let fixture = Fixture::keyword_only();
    // Each step takes several times as long on PostgreSQL.
    let memories = if fixture.stats().database == "sqlite" { 10_000 } else { 2_000 };
    let (mut ids, mut totals) = (Vec::new(), [0; 3]);
    for day in 0..DAYS {
        let saved = fixture.save_all((ids.len()..memories * (day + 1) / DAYS).map(note)).unwrap();
        ids.extend(saved.into_iter().map(|saved| saved.id));
        for number in [1, (day * 7919 % ids.len()).max(3)] {
            fixture.recall(format!("key{number}"));
        }
        fixture.clock.skip_days(1);
        // Reflecting takes most of a run's time, and would most days find nothing new.
        let jobs = (day % 14 != 0).then_some("retention, consolidation, tiers");
        let run = fixture.call("maintain", json!({"jobs": jobs}));
        for (total, what) in totals.iter_mut().zip(["consolidated", "resolved", "reflected"]) {
            *total += run[what].as_u64().unwrap();
        }
    }
    assert!(
        totals[0] >= memories as u64 * 19 / 1000 && totals[1] == 0 && totals[2] >= 21,
        "{totals:?}"
    );
    assert_eq!((fixture.stats().memories, fixture.stats().trashed), (memories as u64, 0));
    let tier = |number: usize| fixture.call("get", json!({"id": ids[number]}))["tier"].take();
    assert_eq!([0, 1, 2, memories - 1].map(tier), ["working", "hot", "archive", "hot"]);

    fixture.clock.skip_days(200);
    let before = state(&fixture);
    let run = fixture.call("maintain", json!({}));
    let tiers = fixture.call("stats", json!({"by": "tier"}))["breakdowns"][0]["counts"].take();
    assert!(
        tiers[0]["name"] == "archive"
            && tiers[0]["memories"].as_u64() > Some(memories as u64 * 39 / 40 - 450),
        "{tiers}"
    );
    assert_eq!(fixture.call("maintain", json!({}))["changes"], json!([]));
    assert_eq!(fixture.call("undo", json!({"run": run["id"]}))["skipped"], 0);
    assert!(state(&fixture) == before);

    for (batch, ids) in ids.chunks(20).enumerate() {
        let keys: Vec<_> =
            (0..ids.len()).map(|index| format!("key{}", 20 * batch + index)).collect();
        let found = each(
            &fixture.call("recall", json!({"query": keys.join(" "), "limit": 50}))["hits"],
            "id",
        );
        assert!(ids.iter().all(|id| found.contains(&id.to_string())), "{keys:?}");
    }
}
