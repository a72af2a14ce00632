use lorekeep_engine::InboxItem;
use lorekeep_testkit::eventually;
use lorekeep_types::Saved;
use serde_json::json;

use crate::fixture::Fixture;

/// Returns the total, and the text of each item: for a conflict, that of its later side.
fn inbox(fixture: &Fixture, limit: usize) -> (u64, Vec<String>) {
    let inbox = fixture.engine.inbox().list(&fixture.who, limit).unwrap();
    let text = |item| match item {
        InboxItem::Conflict(conflict) => conflict.later.excerpt,
        InboxItem::Finding(finding) => finding.memory.excerpt,
        InboxItem::Overdue(task) => task.excerpt,
    };
    (inbox.total, inbox.items.into_iter().map(text).collect())
}

#[test]
fn only_open_tasks_that_are_past_their_date_are_listed() {
    let fixture = Fixture::new();
    let task = |content, status, due| {
        let details = json!({"status": status, "due": due});
        fixture.save(json!({"content": content, "kind": "task", "details": details})).id
    };
    task("Paint the hull", "blocked", "2001-03-01");
    task("Renew the licence", "open", "2001-02-01");
    task("Order rope", "done", "2001-01-01");
    task("Retire the ferry", "open", "2999-01-01");
    let replaced = task("Hire a cook", "open", "2001-01-01");
    fixture.save(json!({"content": "The galley stays shut", "supersedes": [replaced]}));
    assert_eq!(inbox(&fixture, 5), (2, vec!["Renew the licence".into(), "Paint the hull".into()]));
}

#[test]
fn what_is_pinned_comes_first_and_then_what_is_used_most() {
    let fixture = Fixture::new();
    for (project, pinned) in [("pinned", true), ("used", false), ("idle", false)] {
        for port in [8081, 8082] {
            let content = format!("The {project} gateway listens on {port}");
            fixture.save(json!({"content": content, "project": project, "pinned": pinned}));
        }
    }
    let used = fixture.call("conflicts", json!({"project": "used"}))[0]["earlier"]["id"].clone();
    fixture.call("inspect", json!({"id": used}));
    let first = ["pinned", "used"].map(|name| format!("The {name} gateway listens on 8082"));
    eventually("the use is recorded", || (inbox(&fixture, 2) == (3, first.to_vec())).then_some(()));
}

#[test]
fn beyond_a_thousand_conflicts_the_total_is_a_lower_bound() {
    let fixture = Fixture::keyword_only();
    let notes = (0..46).map(|n| json!({"content": format!("Note{n}"), "kind": "message"}));
    let saved = fixture.save_all(notes).unwrap();
    for (index, later) in saved.iter().enumerate().skip(1) {
        let conflict = |earlier: &Saved| json!({"type": "conflict", "earlier": earlier.id, "later": later.id, "relation": "contradiction", "similarity": 0.9, "created_at": "2001-01-01T00:00:00Z", "left_to_people": true});
        fixture.call(
            "import",
            json!({"records": Vec::from_iter(saved[..index].iter().map(conflict))}),
        );
    }
    let inbox = fixture.engine.inbox().list(&fixture.who, 5).unwrap();
    assert_eq!(
        (inbox.total, inbox.may_be_more, fixture.stats().open_conflicts),
        (1000, true, 1035)
    );

    // Each note is in 45 conflicts, and any two share one.
    fixture.call("forget", json!({"id": saved[0].id}));
    fixture.call("revise", json!({"id": saved[20].id, "expires": "2100-01-01"}));
    fixture.save(json!({"content": "Later", "kind": "message", "supersedes": saved[45].id}));
    assert_eq!(fixture.stats().open_conflicts, 1035 - 45 - 44);
    fixture.clock.skip_days(100 * 365);
    assert_eq!(fixture.stats().open_conflicts, 1035 - 45 - 44 - 43);
}
