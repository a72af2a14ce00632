//! Tiers, strength, admission and retention.

use lorekeep_types::{ErrorCode, MemoryId};
use serde_json::{Value, json};

use crate::calls::{each, sorted};
use crate::fixture::Fixture;

fn tier(fixture: &Fixture, id: &MemoryId) -> String {
    fixture.call("get", json!({"id": id}))["tier"].as_str().unwrap().to_owned()
}

fn standing(fixture: &Fixture, id: &MemoryId) -> Value {
    fixture.call("inspect", json!({"id": id}))["standing"].take()
}

#[test]
fn a_year_of_daily_runs_comes_to_the_same_as_one_run() {
    let outcome = |is_daily: bool| {
        let fixture = Fixture::keyword_only();
        let notes = [
            json!({"content": "The boiler code is taped inside", "pinned": true}),
            json!("Wifi password hangs by the door"),
            json!("Spare bulbs are under the stairs"),
        ];
        let ids = notes.map(|note| fixture.save(note).id);
        for day in 1..=365 {
            fixture.clock.skip_days(1);
            if day % 30 == 0 {
                fixture.recall("wifi password");
            }
            if is_daily || day == 365 {
                fixture.call("maintain", json!({}));
            }
        }
        let tiers = ids.each_ref().map(|id| tier(&fixture, id));
        assert_eq!((fixture.stats().memories, fixture.stats().trashed), (3, 0));
        assert_eq!(fixture.excerpts("spare bulbs")[0], "Spare bulbs are under the stairs");
        tiers
    };
    assert_eq!([outcome(true), outcome(false)], [["working", "hot", "archive"]; 2]);
}

#[test]
fn what_is_exempt_is_neither_demoted_nor_cleaned_up() {
    let fixture = Fixture::keyword_only();
    fixture.call("create_project", json!({"name": "vault", "persistent": true}));
    let exempt = [
        json!({"pinned": true}),
        json!({"importance": 0.8}),
        json!({"kind": "decision"}),
        json!({"kind": "procedure"}),
        json!({"project": "vault"}),
    ];
    for (index, mut note) in exempt.into_iter().enumerate() {
        note["content"] = format!("exempt{index}").into();
        fixture.save(note);
    }
    let plain = fixture.save("an ordinary note").id;
    fixture.call("create_policy", json!({"project": "*", "days": 30}));
    fixture.clock.skip_days(400);
    assert_eq!(each(&fixture.call("maintain", json!({}))["changes"], "id"), [plain.as_str()]);
    assert_eq!(fixture.listed(json!({"tier": "working"})).len(), 5);
}

#[test]
fn use_promotes_and_spaced_use_lasts_longer_than_cramming() {
    let fixture = Fixture::keyword_only();
    let [spaced, crammed] =
        ["Otters hold hands", "Herons stand still"].map(|note| fixture.save(note).id);
    (0..4).for_each(|_| drop(fixture.recall("herons")));
    for _ in 0..4 {
        fixture.clock.skip_days(40);
        fixture.recall("otters");
    }
    fixture.call("maintain", json!({}));
    assert_eq!([tier(&fixture, &spaced), tier(&fixture, &crammed)], ["working", "cold"]);
    let [spaced_days, crammed_days] =
        [&spaced, &crammed].map(|id| standing(&fixture, id)["stability"].as_f64().unwrap());
    assert!(spaced_days > 4.0 * crammed_days, "{spaced_days} {crammed_days}");
    fixture.call("maintain", json!({}));
    let memory = fixture.call("get", json!({"id": crammed}));
    assert_eq!(
        (&memory["tier"], &memory["version"], &memory["updated_at"]),
        (&json!("working"), &json!(1), &memory["created_at"])
    );
}

#[test]
fn a_future_now_moves_tiers_but_deletes_nothing() {
    let fixture = Fixture::keyword_only();
    let id = fixture.save("an ordinary note").id;
    fixture.call("create_policy", json!({"project": "*", "days": 30}));
    let preview = fixture.call("maintain", json!({"now": "2100-01-01", "dry_run": true}));
    assert_eq!(
        (&preview["demoted"], &preview["id"], tier(&fixture, &id).as_str()),
        (&json!(1), &Value::Null, "working")
    );
    assert_eq!(
        fixture.call("maintain", json!({"now": "2100-01-01"}))["changes"],
        preview["changes"]
    );
    assert_eq!((tier(&fixture, &id).as_str(), fixture.stats().trashed), ("archive", 0));
}

#[test]
fn a_policy_takes_only_what_it_names_and_only_to_the_trash() {
    let fixture = Fixture::keyword_only();
    assert_eq!(fixture.call("policies", json!({})), json!([]));
    for (content, project, kind, source) in [
        ("due", "oak", "event", "Hook"),
        ("other project", "elm", "event", "hook"),
        ("other kind", "oak", "fact", "hook"),
        ("other source", "oak", "event", "chat"),
        ("in use", "oak", "event", "hook"),
    ] {
        fixture
            .save(json!({"content": content, "project": project, "kind": kind, "source": source}));
    }
    fixture.call(
        "create_policy",
        json!({"project": "oak", "kind": "event", "source": "hook", "tier": "cold", "days": 60}),
    );
    fixture.clock.skip_days(50);
    fixture.call("maintain", json!({}));
    fixture.recall(json!({"query": "\"in use\"", "project": "oak"}));
    fixture.clock.skip_days(11);
    fixture.call("maintain", json!({}));
    fixture.clock.skip_days(1000);
    fixture.call("maintain", json!({"jobs": "tiers"}));
    fixture.call("maintain", json!({}));
    assert_eq!(fixture.listed(json!({"state": "trash", "project": "*"})), ["due"]);

    let purge =
        fixture.call("create_policy", json!({"project": "oak", "action": "purge", "days": 30}));
    assert_eq!(fixture.call("maintain", json!({}))["purged"], 1);
    assert_eq!((fixture.stats().memories, fixture.stats().trashed), (4, 0));
    fixture.call("delete_policy", json!({"policy": purge["id"]}));
    assert_eq!(
        fixture.refusal("delete_policy", json!({"policy": purge["id"]})).code,
        ErrorCode::NotFound
    );
    assert_eq!(
        fixture.refusal("create_policy", json!({"project": "oka", "days": 1})).code,
        ErrorCode::NotFound
    );
    assert!(
        fixture
            .refusal("create_policy", json!({"project": "oak", "source": "", "days": 1}))
            .message
            .contains("source is empty")
    );
}

#[test]
fn a_slight_memory_stays_out_of_briefings_but_not_out_of_recall() {
    let fixture = Fixture::keyword_only();
    let [slight, _] =
        ["ok thanks", "Invoices are archived each Friday"].map(|note| fixture.save(note).id);
    let sections = fixture.call("briefing", json!({}))["sections"].take();
    assert_eq!(
        sorted(each(&sections[0]["hits"], "excerpt")),
        ["Invoices are archived each Friday"]
    );
    assert_eq!(fixture.excerpts("thanks"), ["ok thanks"]);
    assert_eq!(
        standing(&fixture, &slight)["admission"],
        json!({"score": 0.0, "novelty": 1.0, "specificity": 0.0, "kind": 0.8})
    );
    let stats = fixture.stats();
    assert_eq!((stats.low_admission, stats.admission.unwrap().specificity), (1, 0.5));
    fixture
        .call("revise", json!({"id": slight, "content": "Thanks go to Priya for the 2025 audit"}));
    assert_eq!(fixture.stats().low_admission, 0);
}
