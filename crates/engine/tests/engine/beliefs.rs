//! Facts, the persona, and why something is believed.

use lorekeep_types::{ErrorCode, Labels};
use serde_json::{Value, json};

use crate::calls::{each, sorted};
use crate::fixture::Fixture;

fn persona(fixture: &Fixture) -> Vec<String> {
    sorted(each(&fixture.call("insights", json!({}))["persona"], "statement"))
}

fn only_belief(fixture: &Fixture, filter: Value) -> Value {
    let mut beliefs = fixture.call("beliefs", filter)["beliefs"].take();
    assert_eq!(beliefs.as_array().unwrap().len(), 1, "{beliefs}");
    beliefs[0].take()
}

#[test]
fn later_evidence_wins_and_what_can_hold_together_does() {
    let cases: [(&[&str], &[&str]); 14] = [
        (&["Mira lives in Porto", "Mira moved to Graz"], &["Mira moved to Graz"]),
        (
            &["Mira lives in Porto", "Mira moved to Graz", "Mira lives in Porto"],
            &["Mira lives in Porto"],
        ),
        (&["Mira works at Acme", "Mira no longer works at Acme"], &[]),
        (&["I like coffee", "I like rowing"], &["user likes coffee", "user likes rowing"]),
        (&["I like coffee", "I hate coffee"], &["user dislikes coffee"]),
        (&["I prefer dark mode", "The user prefers light mode"], &["user prefers light mode"]),
        (
            &["I prefer small commits", "I prefer signed tags"],
            &["user prefers signed tags", "user prefers small commits"],
        ),
        (&["I prefer Zed over Helix", "These days, I prefer Helix"], &["user prefers Helix"]),
        (
            &[
                "I prefer ruff for linting",
                "I prefer pytest for tests",
                "I prefer pylint for linting",
            ],
            &["user prefers pylint for linting", "user prefers pytest for tests"],
        ),
        (
            &["My favourite colour is blue", "My favorite colour is green"],
            &["user's favorite colour is green"],
        ),
        (
            &[
                "Staging listens on 8081 for HTTP",
                "Port-wise: nothing. Staging listens on 9090 for metrics",
            ],
            &["Staging listens on 8081 for HTTP"],
        ),
        (
            &["The API uses Python 3.11", "The API uses Redis", "The API uses Python 3.12"],
            &["API uses Python 3.12", "API uses Redis"],
        ),
        (&["We use Terraform", "We use Pulumi instead of Terraform"], &["we use Pulumi"]),
        (&["The offset is 5 degrees", "The offset is -5 degrees"], &["offset is -5 degrees"]),
    ];
    let fixture = Fixture::keyword_only();
    for (index, (notes, expected)) in cases.into_iter().enumerate() {
        let project = format!("case {index}");
        for note in notes {
            fixture.clock.skip_days(1);
            fixture.save(json!({"content": note, "project": project}));
        }
        assert_eq!(fixture.believed(json!({"project": project})), expected, "{notes:?}");
    }
}

#[test]
fn only_what_is_at_odds_with_a_belief_ends_it() {
    let both_hold = [
        ["I live in Berlin", "I moved to Neovim"],
        ["Alice lives in Berlin", "Alice moved to Engineering"],
        ["The API uses S3", "The API uses EC2"],
        ["The billing service runs on Kubernetes", "The billing service runs on port 8080"],
        ["Alice works at Google", "Alice works for Bob"],
        ["The staging server listens on 8081", "The staging server listens on 9090 for metrics"],
        ["I prefer short commit messages", "I prefer detailed code reviews"],
        ["I prefer tabs in Go", "I prefer spaces in Python"],
        ["I prefer dark chocolate", "I prefer light themes"],
        ["I prefer pytest for Python", "I prefer type hints for Python"],
    ];
    let first_ends = [
        ["We use MySQL", "We migrated from MySQL to Postgres"],
        ["Mira lives in Porto", "Mira moved from Porto to Graz"],
        ["Alice works at Google", "Alice left Google"],
        ["I am vegan", "I am pescatarian now"],
        ["I prefer Java", "I no longer like Java"],
        ["The default branch is main", "The default branch is trunk"],
    ];
    let fixture = Fixture::keyword_only();
    let cases = both_hold.map(|pair| (pair, 0)).into_iter().chain(first_ends.map(|pair| (pair, 1)));
    for (index, (pair, ended)) in cases.enumerate() {
        let project = format!("case {index}");
        pair.iter()
            .for_each(|note| drop(fixture.save(json!({"content": note, "project": project}))));
        let [past, current] = ["past", "current"]
            .map(|state| fixture.believed(json!({"project": project, "state": state})).len());
        assert!(
            past == ended && (ended == 1 || current == 2),
            "{pair:?}: {past} past, {current} current"
        );
    }
    for (title, port) in [("Staging", 8081), ("Production", 9090)] {
        fixture.save(json!({"content": format!("The port is {port}"), "title": title}));
    }
    assert_eq!(fixture.believed(json!({"project": "global"})).len(), 2);
}

#[test]
fn a_stated_fact_goes_when_its_memory_no_longer_says_so() {
    let fixture = Fixture::keyword_only();
    let details = json!({"subject": "Mira", "predicate": "lives in", "object": "Porto"});
    let id = fixture.save(json!({"content": "Mira lives in Porto", "details": details})).id;
    for (content, object, confidence) in
        [("Since long, Mira lives in Porto", "Porto", 1.0), ("Mira lives in Graz", "Graz", 0.7)]
    {
        fixture.call("revise", json!({"id": id, "content": content}));
        let belief = only_belief(&fixture, json!({}));
        assert_eq!(
            (&belief["object"], &belief["confidence"]),
            (&json!(object), &json!(confidence))
        );
    }
}

#[test]
fn a_belief_follows_its_evidence_through_every_change() {
    let fixture = Fixture::keyword_only();
    let porto = fixture.save(json!({"content": "Mira lives in Porto", "at": "2026-01-10"})).id;
    let graz = fixture.save(json!({"content": "Mira moved to Graz", "at": "2026-06-02"})).id;
    let past = only_belief(&fixture, json!({"state": "past"}));
    assert_eq!(
        [&past["valid_from"], &past["valid_until"]],
        ["2026-01-10T00:00:00Z", "2026-06-02T00:00:00Z"]
    );
    assert_eq!(
        (each(&past["supporting"], "id"), each(&past["contrary"], "id")),
        (vec![porto.to_string()], vec![graz.to_string()])
    );
    let steps = [
        ("forget", json!({"id": graz}), "Mira lives in Porto"),
        ("undelete", json!({"id": graz}), "Mira moved to Graz"),
        ("revise", json!({"id": graz, "content": "Mira moved to Linz"}), "Mira moved to Linz"),
        ("revise", json!({"id": graz, "at": "2025-01-01"}), "Mira lives in Porto"),
        ("revise", json!({"id": porto, "expires": "2026-02-01"}), "Mira moved to Linz"),
        ("revise", json!({"id": porto, "clear": "expires"}), "Mira lives in Porto"),
        ("revise", json!({"id": graz, "supersedes": porto}), "Mira moved to Linz"),
        ("purge", json!({"id": graz}), "Mira lives in Porto"),
    ];
    for (operation, arguments, expected) in steps {
        fixture.call(operation, arguments.clone());
        assert_eq!(fixture.believed(json!({})), [expected], "{operation} {arguments}");
    }
    fixture.save(json!({"content": "She has left the country", "supersedes": porto}));
    assert_eq!(fixture.believed(json!({})), [""; 0]);
}

#[test]
fn a_stated_fact_holds_for_the_time_that_it_names() {
    let fixture = Fixture::keyword_only();
    for (object, from, until) in [
        ("Ana", "2020-01-01", "2020-12-31"),
        ("Ben", "2021-01-01", "2200-01-01"),
        ("Cem", "2200-01-02", "2300-01-01"),
    ] {
        let details = json!({"subject": "ledger", "predicate": "is owned by", "object": object, "valid_from": from, "valid_until": until});
        fixture.save(json!({"content": format!("Handover to {object}"), "details": details}));
    }
    let states = ["past", "current", "future"]
        .map(|state| only_belief(&fixture, json!({"state": state}))["object"].take());
    assert_eq!(states, ["Ana", "Ben", "Cem"]);
    assert_eq!(only_belief(&fixture, json!({}))["confidence"], 1.0);
    let refusal = |details: Value| {
        fixture.refusal("remember", json!({"content": "x", "details": details})).message
    };
    assert!(refusal(json!({"subject": "ledger"})).contains("go together"));
    assert!(refusal(json!({"status": "open"})).contains("Set kind to task"));
}

#[test]
fn recall_uses_facts_to_answer_and_to_put_the_current_one_first() {
    let fixture = Fixture::keyword_only();
    let details = json!({"subject": "ledger", "predicate": "is owned by", "object": "Ben"});
    let handover = fixture
        .save(json!({"content": "Handover is done, with thanks to everyone", "details": details}))
        .id;
    let hit =
        fixture.recall(json!({"query": "who owns the ledger?", "explain": true})).hits.remove(0);
    assert_eq!((hit.id, hit.weak), (handover, false));

    let old = fixture.save(json!({"content": "I live in Porto, and the river is lovely.", "kind": "message", "author": "Mira", "at": "2026-01-10"})).id;
    let new = fixture.save(json!({"content": "Big news! I relocated to Graz.", "kind": "message", "author": "Mira", "at": "2026-06-02"})).id;
    let hits = fixture.recall("where does Mira live").hits;
    assert_eq!((&hits[0].id, &hits[1].id, &hits[1].outdated_by), (&new, &old, &Some(new.clone())));
    assert_eq!(fixture.recall("where did Mira live in March 2026").hits[0].id, old);
    assert_eq!(
        fixture.excerpts(json!({"query": "where does Mira live", "until": "2026-03-01"})).len(),
        1
    );
}

#[test]
fn confidence_grows_with_evidence_and_a_person_has_the_last_word() {
    let fixture = Fixture::keyword_only();
    fixture.save("The user likes coffee");
    let first = only_belief(&fixture, json!({"sort": "trait"}));
    let again = fixture.save("I really love coffee.").id;
    let both = fixture.call("belief", json!({"belief": first["id"]}));
    assert_eq!(
        [&first["confidence"], &both["confidence"], &both["evidence_count"]],
        [&json!(0.7), &json!(0.91), &json!(2)]
    );

    let corrected =
        fixture.call("judge_belief", json!({"belief": first["id"], "object": "green tea"}));
    assert_eq!(persona(&fixture), ["user likes green tea"]);
    assert_eq!(
        each(&corrected["history"], "statement"),
        ["user likes coffee", "user likes green tea"]
    );
    assert_eq!(each(&corrected["supporting"], "quote"), ["user likes green tea"]);
    assert_eq!(each(&corrected["contrary"], "id")[0], again.as_str());
    fixture.call("forget", json!({"id": corrected["supporting"][0]["id"]}));
    assert_eq!(persona(&fixture), ["user likes coffee"]);

    assert_eq!(
        fixture.call("judge_belief", json!({"belief": first["id"], "dismissed": true}))["state"],
        "dismissed"
    );
    fixture.call("revise", json!({"id": again, "content": "I really love coffee. Black."}));
    assert_eq!((persona(&fixture).len(), fixture.stats().memories), (0, 2));
    assert_eq!(fixture.believed(json!({"state": "dismissed"})), ["user likes coffee"]);
    fixture.call("judge_belief", json!({"belief": first["id"], "dismissed": false}));
    assert_eq!(persona(&fixture), ["user likes coffee"]);
}

#[test]
fn projects_files_and_users_do_not_overrule_each_other() {
    let mut fixture = Fixture::keyword_only();
    for (project, path, port) in [("oak", None, 1), ("elm", None, 2), ("oak", Some("a.toml"), 3)] {
        fixture.save(json!({"content": format!("Staging listens on 808{port}"), "project": project, "path": path}));
    }
    for (user, theme) in [("ana", "dark"), ("ben", "light")] {
        fixture.connect(Labels { user: Some(user.into()), ..Labels::default() });
        fixture.save(format!("I prefer {theme} mode"));
    }
    assert_eq!(fixture.believed(json!({})).len(), 5);
    assert_eq!(
        sorted(each(&fixture.call("insights", json!({}))["persona"], "user")),
        ["ana", "ben"]
    );

    let foreign = fixture.call("beliefs", json!({"project": "elm", "sort": "fact"}))["beliefs"][0]
        ["id"]
        .take();
    fixture.switch_to_token(json!({"name": "limited", "projects": ["oak"]}));
    assert_eq!(
        fixture.believed(json!({"project": "*"})),
        ["Staging listens on 8081", "Staging listens on 8083"]
    );
    assert!(
        !fixture
            .call("insights", json!({"query": "staging listens on", "project": "*"}))
            .to_string()
            .contains("8082")
    );
    assert_eq!(persona(&fixture), [""; 0]);
    for (operation, arguments) in [
        ("belief", json!({"belief": foreign})),
        ("judge_belief", json!({"belief": foreign, "dismissed": true})),
    ] {
        assert_eq!(fixture.refusal(operation, arguments).code, ErrorCode::NotFound);
    }
}

#[test]
fn pages_of_beliefs_have_each_once() {
    let fixture = Fixture::keyword_only();
    fixture
        .save_all(
            (0..460).map(|n| format!("Worker{} listens on 80{}", n % 230, "!".repeat(n / 230))),
        )
        .unwrap();
    let (mut seen, mut cursor) = (Vec::new(), Value::Null);
    while seen.is_empty() || !cursor.is_null() {
        let mut page = fixture.call("beliefs", json!({"limit": 100, "cursor": cursor}));
        seen.extend(each(&page["beliefs"], "subject"));
        cursor = page["next_cursor"].take();
    }
    assert_eq!(sorted(seen), sorted((0..230).map(|n| format!("Worker{n}")).collect()));
    assert_eq!(fixture.believed(json!({"subject": "worker7"})), ["Worker7 listens on 80"]);
}

#[test]
fn why_gives_the_belief_with_its_evidence_scores_and_history() {
    let fixture = Fixture::new();
    let ids = [
        ("Mira lives in Porto", "2026-01-10"),
        ("Mira moved to Graz", "2026-06-02"),
        ("Mira likes rowing", "2026-06-03"),
    ]
    .map(|(content, at)| fixture.save(json!({"content": content, "at": at})).id.to_string());
    for query in ["where does Mira live?", "Why do we believe Mira lives in Porto?"] {
        let why = fixture.call("insights", json!({"query": query}));
        let belief = &why["beliefs"][0];
        assert_eq!(each(&why["beliefs"], "statement"), ["Mira moved to Graz"], "{query}");
        assert_eq!(
            [each(&belief["supporting"], "id"), each(&belief["contrary"], "id")],
            [&ids[1..2], &ids[..1]]
        );
        assert_eq!(
            each(&belief["history"], "statement"),
            ["Mira lives in Porto", "Mira moved to Graz"]
        );
        assert!(
            ["score", "strength", "admission"]
                .iter()
                .all(|score| belief["supporting"][0][score].is_number())
        );
    }
    assert_eq!(
        fixture.call("insights", json!({"query": "quantum marmalade"}))["beliefs"],
        json!([])
    );
}

#[test]
fn why_also_answers_for_a_memory_from_which_no_statement_was_read() {
    let fixture = Fixture::new();
    let old = fixture.save("Never deploy on a Friday").id;
    let new =
        fixture.save(json!({"content": "Deploy on Fridays until noon", "supersedes": old})).id;
    fixture.call("revise", json!({"id": new, "content": "Deploy on Fridays until three"}));
    let belief =
        fixture.call("insights", json!({"query": "can we deploy on Friday?"}))["beliefs"][0].take();
    assert_eq!(
        [&belief["sort"], &belief["supporting"][0]["id"], &belief["contrary"][0]["id"]],
        ["memory", new.as_str(), old.as_str()]
    );
    assert_eq!(
        each(&belief["history"], "statement"),
        [
            "Never deploy on a Friday",
            "Deploy on Fridays until noon",
            "Deploy on Fridays until three"
        ]
    );
}

#[test]
fn inspect_shows_what_a_memory_is_evidence_of_and_what_could_be_said_of_it() {
    let fixture = Fixture::keyword_only();
    fixture
        .save(json!({"content": "An older note", "tags": ["billing", "secret"], "project": "oak"}));
    fixture.save(json!({"content": "A note elsewhere", "tags": ["export"], "project": "elm"}));
    let id = fixture.save(json!({"content": "The billing export depends on Paylark. Ask Priya about that.", "project": "oak"})).id;
    let inspected = fixture.call("inspect", json!({"id": id}));
    assert_eq!(
        each(&inspected["links"]["beliefs"], "statement"),
        ["billing export depends on Paylark"]
    );
    assert_eq!(
        [
            &inspected["suggested"]["tags"],
            &inspected["suggested"]["people"],
            &inspected["memory"]["tags"]
        ],
        [&json!(["billing", "paylark"]), &json!(["Priya"]), &json!([])]
    );
}

#[test]
fn a_verdict_on_another_users_belief_changes_only_that_users() {
    let mut fixture = Fixture::keyword_only();
    let act_as = |fixture: &mut Fixture, user: Option<&str>| {
        fixture.connect(Labels { user: user.map(Into::into), ..Labels::default() });
    };
    let homes = |fixture: &Fixture| {
        let beliefs = fixture.call("beliefs", json!({}))["beliefs"].take();
        let pairs = each(&beliefs, "user").into_iter().zip(each(&beliefs, "object"));
        sorted(pairs.map(|(user, town)| format!("{user} {town}")).collect())
    };
    let judge = |fixture: &Fixture, town: &str, mut verdict: Value| {
        let all = fixture.call("beliefs", json!({}))["beliefs"].take();
        let belief = all.as_array().unwrap().iter().find(|belief| belief["object"] == town);
        verdict["belief"] = belief.unwrap()["id"].clone();
        fixture.call("judge_belief", verdict)
    };
    act_as(&mut fixture, Some("ben"));
    fixture.save("I live in Graz");
    // So far his is the only one, and is shown without his name.
    act_as(&mut fixture, Some("ana"));
    judge(&fixture, "Graz", json!({"object": "Linz"}));
    fixture.save("I live in Porto");
    act_as(&mut fixture, None);
    fixture.save("I live in Oslo");
    act_as(&mut fixture, Some("ana"));
    assert_eq!(homes(&fixture), ["ana Porto", "ben Linz", "null Oslo"]);

    judge(&fixture, "Oslo", json!({"object": "Bergen"}));
    judge(&fixture, "Porto", json!({"object": "Faro"}));
    let corrected = judge(&fixture, "Linz", json!({"object": "Faro"}));
    assert_eq!(homes(&fixture), ["ana Faro", "ben Faro", "null Bergen"]);
    let memory = fixture.call("get", json!({"id": corrected["supporting"][0]["id"]}));
    assert_eq!([&memory["content"], &memory["user"]], ["ben lives in Faro", "ana"]);

    fixture.call("forget", json!({"id": memory["id"]}));
    judge(&fixture, "Bergen", json!({"dismissed": true}));
    let left = homes(&fixture);
    assert!(
        left[..2] == ["ana Faro", "ben Linz"] && !left.contains(&"null Bergen".into()),
        "{left:?}"
    );
}
