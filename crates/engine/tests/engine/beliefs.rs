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
fn a_belief_is_past_exactly_while_its_note_is_marked() {
    let pairs = [
        ["Staging listens on 8081", "Staging listens on 8082"],
        ["Mira works at Acme", "Mira no longer works at Acme"],
        ["We use Terraform", "We use Pulumi instead of Terraform"],
        ["I prefer dark mode", "The user prefers light mode"],
        ["I like coffee", "I like rowing"],
        ["Billing listens on 7001", "Reports listens on 7002"],
        ["I live in Berlin", "I moved to Neovim"],
    ];
    let (fixture, mut marked) = (Fixture::new(), Vec::new());
    for pair @ [project, _] in pairs {
        let [earlier, _] =
            pair.map(|note| fixture.save(json!({"content": note, "project": project})).id);
        let hit = fixture.recall(json!({"project": project})).hits.remove(1);
        let belief = fixture.call("inspect", json!({"id": earlier}))["links"]["beliefs"][0].take();
        assert_eq!(belief["possibly_outdated_by"], json!(hit.outdated_by), "{pair:?}");
        assert_eq!(belief["state"] == "past", hit.outdated_by.is_some(), "{pair:?}");
        marked.push(hit.outdated_by.is_some());
    }
    assert!(marked[0] && !marked[4], "{marked:?}");
}

#[test]
fn a_message_ends_a_belief_only_by_denying_or_naming_it() {
    let cases: [([&str; 2], &[&str]); 3] = [
        (["I work at Acme", "I no longer work at Acme"], &[]),
        (["I live in Porto", "I moved from Porto to Graz"], &["Mira moved to Graz"]),
        (["I like coffee", "I like rowing"], &["Mira likes coffee", "Mira likes rowing"]),
    ];
    let fixture = Fixture::keyword_only();
    for (said @ [project, _], expected) in cases {
        for content in said {
            fixture.save(json!({"content": content, "kind": "message", "author": "Mira", "project": project}));
        }
        assert_eq!(fixture.believed(json!({"project": project})), expected, "{said:?}");
    }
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
    let fixture = Fixture::new();
    let porto = fixture.save(json!({"content": "Mira lives in Porto", "at": "2026-01-10"})).id;
    let graz = fixture.save(json!({"content": "Mira lives in Graz", "at": "2026-06-02"})).id;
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
        ("undelete", json!({"id": graz}), "Mira lives in Graz"),
        ("revise", json!({"id": graz, "content": "Mira lives in Linz"}), "Mira lives in Linz"),
        ("revise", json!({"id": graz, "at": "2025-01-01"}), "Mira lives in Porto"),
        ("revise", json!({"id": porto, "expires": "2026-02-01"}), "Mira lives in Linz"),
        ("revise", json!({"id": porto, "clear": "expires"}), "Mira lives in Porto"),
        ("revise", json!({"id": graz, "supersedes": porto}), "Mira lives in Linz"),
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
fn recall_uses_facts_to_answer() {
    let fixture = Fixture::keyword_only();
    let details = json!({"subject": "ledger", "predicate": "is owned by", "object": "Ben"});
    let handover = fixture
        .save(json!({"content": "Handover is done, with thanks to everyone", "details": details}))
        .id;
    let hit =
        fixture.recall(json!({"query": "who owns the ledger?", "explain": true})).hits.remove(0);
    assert_eq!((hit.id, hit.weak), (handover, false));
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
        ("Mira lives in Graz", "2026-06-02"),
        ("Mira likes rowing", "2026-06-03"),
    ]
    .map(|(content, at)| fixture.save(json!({"content": content, "at": at})).id.to_string());
    for query in ["where does Mira live?", "Why do we believe Mira lives in Porto?"] {
        let why = fixture.call("insights", json!({"query": query}));
        let belief = &why["beliefs"][0];
        assert_eq!(each(&why["beliefs"], "statement"), ["Mira lives in Graz"], "{query}");
        assert_eq!(
            [each(&belief["supporting"], "id"), each(&belief["contrary"], "id")],
            [&ids[1..2], &ids[..1]]
        );
        assert_eq!(
            each(&belief["history"], "statement"),
            ["Mira lives in Porto", "Mira lives in Graz"]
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
