use lorekeep_types::ErrorCode;
use lorekeep_types::requests::{ListVersions, Request};
use serde_json::json;

use crate::calls::each;
use crate::fixture::Fixture;

#[test]
fn a_revision_changes_only_what_it_names_and_keeps_the_version_before() {
    let fixture = Fixture::new();
    let first = json!({"content": "Deploys go out on Tuesdays", "title": "Deploys", "tags": ["ops"], "pinned": true});
    let id = fixture.save(first).id;
    let revised = fixture
        .call("revise", json!({"id": id, "content": "Releases happen each Friday", "title": null}));
    assert_eq!((&revised["version"], &revised["changed"]), (&json!(2), &json!(["content"])));
    assert_eq!((&revised["title"], &revised["pinned"]), (&json!("Deploys"), &json!(true)));
    let found = fixture.recall("which weekday do we ship");
    assert_eq!(
        (found.hits.len(), found.hits[0].excerpt.as_str()),
        (1, "Releases happen each Friday")
    );
    assert!(found.notes.is_empty(), "it is embedded at once: {:?}", found.notes);
    assert!(fixture.recall(json!({"query": "Tuesdays", "depth": "quick"})).hits.is_empty());

    let cleared =
        fixture.call("revise", json!({"id": id, "clear": ["title", "pinned"], "tags": []}));
    assert_eq!(cleared["changed"], json!(["title", "tags", "pinned"]));
    assert_eq!(fixture.stats().pending, 0);
    let restored = fixture.call("revise", json!({"id": id, "restore": 1}));
    assert_eq!((&restored["version"], &restored["tags"]), (&json!(4), &json!(["ops"])));
    assert_eq!(each(&fixture.call("versions", json!({"id": id})), "version"), ["1", "2", "3", "4"]);
    let old = fixture.call("inspect", json!({"id": id, "version": 2}));
    assert_eq!(old["memory"]["content"], "Releases happen each Friday");
    assert_eq!(
        fixture.call("revise", json!({"id": id, "title": "Deploys"}))["version"],
        4,
        "no change, no version"
    );
}

#[test]
fn bad_revisions_are_refused_and_change_nothing() {
    let fixture = Fixture::keyword_only();
    let a = fixture.save("first").id;
    let b = fixture.save(json!({"content": "second", "supersedes": a})).id;
    let c = fixture.save(json!({"content": "third", "supersedes": [b]})).id;
    fixture.call("revise", json!({"id": a, "title": "A", "version": 1}));
    let before = fixture.call("list", json!({}));
    for (change, code, cause) in [
        (json!({"id": a, "title": "B", "version": 1}), ErrorCode::Conflict, "at version 2, not 1"),
        (json!({"id": a, "title": "B", "supersedes": c}), ErrorCode::InvalidArgument, "cycle"),
        (json!({"id": a, "supersedes": a}), ErrorCode::InvalidArgument, "cycle"),
        (json!({"id": a, "supersedes": "mnosuchmemory"}), ErrorCode::NotFound, "mnosuchmemory"),
        (json!({"id": "mnosuchmemory", "title": "B"}), ErrorCode::NotFound, "mnosuchmemory"),
        (json!({"id": a, "restore": 7}), ErrorCode::NotFound, "no version 7"),
        (json!({"id": a, "scope": "file", "project": "new"}), ErrorCode::InvalidArgument, "path"),
        (json!({"id": a, "kind": "rumour"}), ErrorCode::InvalidArgument, "rumour"),
        (json!({"id": a, "expires": "next friday"}), ErrorCode::InvalidArgument, "expires"),
        (json!({"id": a, "clear": ["content"]}), ErrorCode::InvalidArgument, "content"),
        (json!({"id": a, "clear": ["title"], "title": "B"}), ErrorCode::InvalidArgument, "both"),
        (json!({"id": a, "details": {"status": "done"}}), ErrorCode::InvalidArgument, "no details"),
        (json!({"id": a}), ErrorCode::InvalidArgument, "Nothing to change"),
    ] {
        let error = fixture.refusal("revise", change);
        assert!(error.code == code && error.message.contains(cause), "{error:?}");
    }
    assert_eq!(fixture.call("list", json!({})), before);
    assert_eq!(fixture.call("projects", json!({}))["projects"], json!([]));
}

#[test]
fn of_revisions_that_race_on_one_version_exactly_one_wins() {
    let fixture = Fixture::keyword_only();
    let id = fixture.save("contested").id;
    let wins = std::thread::scope(|scope| {
        let (fixture, id) = (&fixture, &id);
        let revise = |n| {
            scope.spawn(move || {
                fixture.try_call("revise", json!({"id": id, "title": n, "version": 1}))
            })
        };
        let threads: Vec<_> = (0..8).map(revise).collect();
        threads.into_iter().filter_map(|thread| thread.join().unwrap().ok()).count()
    });
    assert_eq!((wins, &fixture.call("get", json!({"id": id}))["version"]), (1, &json!(2)));
}

#[test]
fn a_forgotten_memory_comes_back_searchable_by_meaning() {
    let fixture = Fixture::new();
    let id = fixture.save("The bicycle has a flat tyre").id;
    fixture.call("forget", json!({"id": id, "reason": "fixed"}));
    assert!(
        fixture.refusal("revise", json!({"id": id, "title": "x"})).message.contains("restore 1")
    );
    assert_eq!(fixture.listed(json!({"state": "trash"})).len(), 1);
    let back = fixture.call("undelete", json!({"id": id}));
    assert_eq!((&back["undeleted"], &back["delete_reason"]), (&json!(true), &json!(null)));
    assert_eq!(fixture.recall("puncture").hits[0].id, id);
    assert_eq!(fixture.call("undelete", json!({"id": id}))["version"], 2);
}

#[test]
fn as_of_sees_the_versions_of_that_time_by_meaning_too() {
    let fixture = Fixture::new();
    let before = fixture.now();
    let id = fixture.save(json!({"content": "The bicycle has a flat tyre", "tags": ["broken"]})).id;
    let gone = fixture.save("The kettle is in the cupboard").id;
    let then = fixture.now();
    fixture.call("revise", json!({"id": id, "content": "The car needs petrol", "tags": ["fine"]}));
    fixture.call("forget", json!({"id": gone}));
    let between = fixture.now();
    fixture.call("undelete", json!({"id": gone}));
    fixture.save(json!({"content": "A later note on a puncture", "at": "2020-01-01"}));

    let at = |time, query: &str| fixture.excerpts(json!({"as_of": time, "query": query}));
    assert_eq!(
        at(then, "puncture"),
        ["The bicycle has a flat tyre", "The kettle is in the cupboard"]
    );
    assert_eq!(at(then, "\"flat tyre\""), ["The bicycle has a flat tyre"]);
    assert_eq!(at(then, "-tyre"), ["The kettle is in the cupboard"]);
    assert_eq!(at(between, ""), ["The car needs petrol"]);
    assert!(at(before, "puncture").is_empty());
    assert_eq!(fixture.recall(json!({"as_of": then, "tags": "broken"})).hits[0].version, 1);
    assert!(fixture.excerpts(json!({"as_of": then, "tags": "fine"})).is_empty());
}

#[test]
fn a_successor_comes_first_even_if_it_shares_no_word_with_the_query() {
    let fixture = Fixture::keyword_only();
    let old = fixture.save(json!({"content": "Jobs run on Celery", "at": "2026-01-10"})).id;
    let middle = fixture
        .save(json!({"content": "We adopted Dramatiq", "at": "2026-04-01", "supersedes": old}))
        .id;
    let new = fixture
        .save(json!({"content": "Temporal it is", "at": "2026-06-01", "supersedes": middle}))
        .id;
    let hits = fixture.recall("celery").hits;
    assert_eq!(hits.iter().map(|hit| &hit.id).collect::<Vec<_>>(), [&new, &middle, &old]);
    assert!(
        hits[2].superseded && hits[2].outdated_by == Some(middle.clone()) && !hits[0].superseded
    );
    assert_eq!(fixture.recall("celery in February 2026").hits[0].id, old);
    assert_eq!(
        fixture.call("inspect", json!({"id": old}))["links"]["superseded_by"],
        json!([middle])
    );
    fixture.call("forget", json!({"id": middle}));
    let hits = fixture.recall("celery").hits;
    assert!(hits.len() == 1 && !hits[0].superseded, "what is in the trash replaces nothing");
}

#[test]
fn going_back_to_an_earlier_value_turns_the_link_round() {
    let fixture = Fixture::keyword_only();
    let a = fixture.save("The port is 8081").id;
    let b = fixture.save(json!({"content": "The port is 8082", "supersedes": a})).id;
    assert!(fixture.save("The port is 8081").notes[0].contains("supersedes it"));
    assert_eq!(fixture.save(json!({"content": "The port is 8081", "supersedes": b})).id, a);
    let hits = fixture.recall("port").hits;
    assert!(hits[0].id == a && !hits[0].superseded && hits[1].superseded);
}

#[test]
fn expiry_hides_and_does_not_delete() {
    let fixture = Fixture::new();
    let tomorrow = fixture.now().checked_add(jiff::SignedDuration::from_hours(24)).unwrap();
    let id = fixture
        .save(json!({"content": "The code freeze is on", "expires": tomorrow, "pinned": true}))
        .id;
    let today = fixture.now();
    assert_eq!(fixture.excerpts("freeze").len(), 1);
    fixture.clock.skip_days(2);
    assert!(fixture.excerpts("freeze").is_empty() && fixture.excerpts(json!({})).is_empty());
    assert_eq!(fixture.call("briefing", json!({}))["sections"], json!([]));
    assert_eq!((fixture.stats().memories, fixture.stats().expired), (1, 1));
    assert_eq!(fixture.listed(json!({"state": "expired"})), ["The code freeze is on"]);
    assert_eq!(fixture.excerpts(json!({"query": "freeze", "as_of": today})).len(), 1);
    fixture.call("revise", json!({"id": id, "clear": "expires"}));
    assert_eq!(fixture.excerpts("freeze").len(), 1);
}

#[test]
fn tasks_close_snippets_have_a_language_and_a_grant_lapses() {
    let fixture = Fixture::keyword_only();
    let task = fixture.save(json!({"content": "Rotate the keys", "kind": "task"})).id;
    let with_status = |status: &str| fixture.excerpts(json!({"details": {"status": status}})).len();
    assert_eq!((with_status("open"), with_status("closed")), (1, 0));
    let closed = fixture.call("revise", json!({"id": task, "details": {"status": "Resolved"}}));
    assert_eq!(closed["details"], json!({"status": "done"}));
    assert_eq!((with_status("open"), with_status("closed"), with_status("done")), (0, 1, 1));

    fixture.save(json!({"content": "ls -la", "kind": "snippet", "details": {"type": "script", "language": "Bash"}}));
    assert_eq!(fixture.excerpts(json!({"details": {"language": "bash"}})), ["ls -la"]);
    let odd = json!({"content": "x", "kind": "snippet", "details": {"type": "poem"}});
    assert!(
        fixture
            .refusal("remember", odd)
            .message
            .contains("script, snippet, template, reference, tool")
    );

    let details = json!({"systemPrompt": "You review code.", "model": "m1", "tools": "read, grep"});
    let agent = fixture
        .save(json!({"content": "Reviews pull requests", "kind": "agent", "details": details}))
        .id;
    let permission = || fixture.call("get", json!({"id": agent}))["details"]["permission"].clone();
    assert_eq!(permission(), "read-only");
    let tomorrow = fixture.now().checked_add(jiff::SignedDuration::from_hours(24)).unwrap();
    let grant = json!({"permission": "read-write", "permission_expires": tomorrow});
    assert_eq!(
        fixture.call("revise", json!({"id": agent, "details": grant}))["details"]["tools"],
        json!(["read", "grep"])
    );
    assert_eq!(permission(), "read-write");
    fixture.clock.skip_days(2);
    assert_eq!(permission(), "read-only");
    assert_eq!(fixture.recall("reviews").hits[0].details["permission"], "read-only");
    fixture.call("revise", json!({"id": agent, "restore": 2}));
    assert_eq!(permission(), "read-only", "restoring a lapsed grant does not renew it");
}

#[test]
fn a_successor_takes_the_pin_and_the_reply_says_so() {
    let fixture = Fixture::keyword_only();
    let pinned = || {
        let sections = fixture.call("briefing", json!({}))["sections"].take();
        assert_eq!(sections[0]["topic"], "pinned");
        each(&sections[0]["hits"], "excerpt")
    };
    let rule = fixture.save(json!({"content": "Never deploy on Friday", "pinned": true})).id;
    let second =
        fixture.save(json!({"content": "Never deploy after Thursday noon", "supersedes": rule}));
    assert_eq!(
        second.notes,
        [format!("{} is now pinned, since it supersedes the pinned {rule}.", second.id)]
    );
    assert_eq!(pinned(), ["Never deploy after Thursday noon"]);

    let third = fixture.save("Deploy only on Mondays and Tuesdays").id;
    let revised = fixture.call("revise", json!({"id": third, "supersedes": second.id}));
    assert!(revised["pinned"] == true && revised["notes"][0].to_string().contains("is now pinned"));
    assert_eq!(pinned(), ["Deploy only on Mondays and Tuesdays"]);
    fixture.call("forget", json!({"id": third}));
    assert_eq!(pinned(), ["Never deploy after Thursday noon"]);
}

#[test]
fn a_long_history_comes_in_pages_and_a_short_one_whole() {
    let fixture = Fixture::keyword_only();
    let page = |arguments| {
        json!(
            fixture
                .engine
                .memories()
                .versions(&fixture.who, ListVersions::parse(arguments).unwrap())
                .unwrap()
        )
    };
    let id = fixture
        .save(json!({"content": "A heavy note", "metadata": {"scan": "x".repeat(60_000)}}))
        .id;
    assert_eq!(
        page(json!({"id": id})).as_object().unwrap().keys().collect::<Vec<_>>(),
        ["versions"]
    );
    for number in 2..=50 {
        fixture.call("revise", json!({"id": id, "title": format!("Draft {number}")}));
    }
    let first = page(json!({"id": id}));
    let second = page(json!({"id": id, "cursor": first["next_cursor"]}));
    assert!(first.to_string().len() < 2_200_000 && second["next_cursor"].is_null());
    let numbers =
        [each(&first["versions"], "version"), each(&second["versions"], "version")].concat();
    assert_eq!(numbers, Vec::from_iter((1..=50).map(|number| number.to_string())));
}

#[test]
fn erasing_is_refused_unless_the_state_is_the_one_expected() {
    let fixture = Fixture::keyword_only();
    let id = fixture.save(json!({"content": "Restored elsewhere", "project": "oak"})).id;
    let erasing = |in_trash: bool| {
        [
            ("purge", json!({"id": id, "in_trash": in_trash})),
            ("delete_all", json!({"ids": [id], "purge": true, "in_trash": in_trash})),
            ("delete_project", json!({"project": "oak", "purge": true, "in_trash": in_trash})),
        ]
    };
    for (operation, arguments) in erasing(true) {
        assert_eq!(fixture.refusal(operation, arguments).code, ErrorCode::Conflict, "{operation}");
    }
    fixture.call("delete_project", json!({"project": "oak"}));
    erasing(false)
        .into_iter()
        .for_each(|(operation, arguments)| drop(fixture.refusal(operation, arguments)));
    assert_eq!(fixture.call("purge", json!({"id": id, "in_trash": true}))["changed"], 1);
}
