//! What a save asks, and that every reply gives the same answer on what is still true.

use std::collections::BTreeMap;

use lorekeep_types::MemoryId;
use serde_json::{Value, json};

use crate::calls::each;
use crate::fixture::Fixture;

const CHANGED_DECISIONS: [[&str; 2]; 10] = [
    ["The job queue is Redis", "The job queue is RabbitMQ"],
    ["Releases go out on Mondays", "Releases now go out on Thursdays"],
    ["Sessions last 30 minutes", "Sessions last 8 hours"],
    ["We test with Mocha", "We replaced Mocha with Vitest"],
    ["Logs are kept for 14 days", "Log retention was raised to 90 days"],
    ["Ana reviews all migrations", "Ben has taken over reviewing migrations from Ana"],
    ["Images are stored on the local disk", "Uploaded images moved to S3"],
    ["The API is versioned by header", "The API is versioned in the path"],
    ["Feature branches are merged with a merge commit", "We squash feature branches from now on"],
    ["The admin pages need no second factor", "The admin pages require a second factor"],
];

/// Maps each hit that is marked to the memory that outdates it.
fn marks<'a>(hits: impl IntoIterator<Item = &'a Value>) -> BTreeMap<String, String> {
    let mark = |hit: &Value| {
        Some((hit["id"].as_str()?.to_owned(), hit["outdated_by"].as_str()?.to_owned()))
    };
    hits.into_iter().filter_map(mark).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn briefed(fixture: &Fixture) -> Vec<Value> {
    let sections = fixture.call("briefing", json!({}))["sections"].take();
    items(&sections).iter().flat_map(|section| items(&section["hits"])).cloned().collect()
}

/// Checks that a search, a listing, the briefing and the open conflicts agree, and returns their marks.
#[track_caller]
fn agreed_doubts(fixture: &Fixture, query: &str) -> BTreeMap<String, String> {
    let doubts = marks(&briefed(fixture));
    for request in [json!({"limit": 200}), json!({"query": query, "limit": 200})] {
        let hits = fixture.call("recall", request)["hits"].take();
        assert_eq!(marks(items(&hits).iter().filter(|hit| hit["superseded"] == false)), doubts);
    }
    let conflicts = fixture.call("insights", json!({}))["conflicts"].take();
    let contradictions =
        items(&conflicts).iter().filter(|pair| pair["relation"] == "contradiction");
    assert_eq!(marks(contradictions.map(|pair| &pair["earlier"])), doubts);
    doubts
}

fn two_ports(fixture: &Fixture) -> [MemoryId; 2] {
    [8081, 8082].map(|port| fixture.save(format!("Staging listens on {port}")).id)
}

#[test]
fn a_change_in_other_words_is_asked_about_and_comes_first() {
    for (earlier, later, query) in [
        ("We install with npm", "Switched to pnpm", "which package manager do we install with"),
        ("Deploys go to Heroku", "The app runs on Fly.io now", "where is the app hosted"),
    ] {
        let fixture = Fixture::new();
        let (earlier, later) = (fixture.save(earlier), fixture.save(later));
        assert_eq!(later.similar.first().map(|other| &other.id), Some(&earlier.id), "{query}");
        assert_eq!(fixture.recall(query).hits[0].id, later.id, "{query}");
    }
}

#[test]
fn a_note_on_a_sibling_outdates_nothing_and_an_unrelated_one_asks_nothing() {
    let fixture = Fixture::new();
    let production = fixture.save("Production listens on 8080").id;
    fixture.save("Staging listens on 9090");
    assert_eq!(agreed_doubts(&fixture, "which port"), BTreeMap::new());
    assert_eq!(fixture.recall("which port does production listen on").hits[0].id, production);
    assert_eq!(fixture.save("Mira is allergic to peanuts").similar, []);
}

#[test]
fn recall_the_briefing_and_insights_give_one_answer() {
    let fixture = Fixture::new();
    let save = |side: usize| {
        CHANGED_DECISIONS
            .map(|pair| fixture.save(json!({"content": pair[side], "kind": "decision"})))
    };
    let (earlier, later) = (save(0), save(1));
    let (doubts, order) =
        (agreed_doubts(&fixture, "what did we decide"), each(&json!(briefed(&fixture)), "id"));
    let position = |id: &String| order.iter().position(|shown| shown == id).unwrap();
    assert!(
        !doubts.is_empty() && doubts.iter().all(|(old, new)| position(new) < position(old)),
        "{doubts:?}"
    );

    for (earlier, later) in earlier.iter().zip(&later) {
        assert!(later.similar.iter().any(|other| other.id == earlier.id), "{:?}", later.similar);
        fixture.call("revise", json!({"id": later.id, "supersedes": earlier.id}));
    }
    assert_eq!(
        (agreed_doubts(&fixture, "what did we decide").len(), briefed(&fixture).len()),
        (0, 10)
    );
}

#[test]
fn two_that_were_said_to_hold_together_are_never_questioned_again() {
    for is_by_conflict in [true, false] {
        let fixture = Fixture::new();
        let [earlier, later] = two_ports(&fixture);
        assert_eq!(agreed_doubts(&fixture, "staging").len(), 1);
        match is_by_conflict {
            true => fixture.call(
                "resolve",
                json!({"conflict": fixture.call("conflicts", json!({}))[0]["id"], "keep": "both"}),
            ),
            false => fixture.call("revise", json!({"id": later, "both_hold": earlier})),
        };
        let reworded =
            fixture.call("revise", json!({"id": later, "content": "Staging listens on 8083"}));
        fixture.call("maintain", json!({}));
        assert_eq!(
            (&reworded["similar"], agreed_doubts(&fixture, "staging").len()),
            (&json!([]), 0)
        );
        assert_eq!(fixture.recall("does staging listen on 8081").hits[0].id, earlier);
        assert_eq!(fixture.believed(json!({})).len(), 2);
    }
}

#[test]
fn both_hold_takes_back_a_supersession_and_refuses_what_cannot_be() {
    let fixture = Fixture::keyword_only();
    let old = fixture.save("Tea is at four").id;
    let new = fixture.save(json!({"content": "Lunch is served upstairs", "supersedes": old})).id;
    assert_eq!(
        fixture.call("revise", json!({"id": new, "both_hold": old}))["supersedes"],
        json!([])
    );
    for (mut arguments, problem) in [
        (json!({"both_hold": old, "supersedes": old}), "also in id or supersedes"),
        (json!({"both_hold": new}), "also in id or supersedes"),
        (json!({"both_hold": "m0000000000", "title": "Lost"}), "m0000000000"),
    ] {
        arguments["id"] = json!(new);
        assert!(fixture.refusal("revise", arguments).message.contains(problem), "{problem}");
    }
    assert_eq!(fixture.call("get", json!({"id": new}))["title"], Value::Null);
}

#[test]
fn a_doubt_follows_the_order_of_time_when_that_changes() {
    let fixture = Fixture::new();
    let [first, second] = two_ports(&fixture).map(|id| id.to_string());
    fixture.save("Staging listens on 8081");
    assert_eq!(agreed_doubts(&fixture, "staging"), [(second.clone(), first.clone())].into());
    fixture.call("revise", json!({"id": first, "at": "2020-01-01"}));
    assert_eq!(agreed_doubts(&fixture, "staging"), [(first, second)].into());
}

#[test]
fn a_corrected_belief_is_marked_wherever_its_notes_appear() {
    let fixture = Fixture::keyword_only();
    let alone = fixture.save("Mira lives in Porto").id;
    let among_others = fixture.save("Mira lives in Porto. Her spare key is under the mat.").id;
    let belief = fixture.call("beliefs", json!({}))["beliefs"].take();
    let belief = items(&belief).iter().find(|belief| belief["object"] == "Porto").unwrap();
    let corrected = fixture.call("judge_belief", json!({"belief": belief["id"], "object": "Graz"}));
    let correction = corrected["supporting"][0]["id"].as_str().unwrap().to_owned();
    assert_eq!(
        agreed_doubts(&fixture, "Mira"),
        [(among_others.to_string(), correction.clone())].into()
    );
    let hits = fixture.recall("where does Mira live").hits;
    assert_eq!(hits[0].id.as_str(), correction);
    assert!(hits.iter().any(|hit| hit.id == alone && hit.superseded));
}

#[test]
fn the_persona_has_every_live_preference() {
    let fixture = Fixture::new();
    let prefer = |content: &str| {
        fixture.save(json!({"content": content, "kind": "preference"})).id.to_string()
    };
    let mut live = Vec::from_iter(
        [
            "I prefer small pull requests with one purpose each",
            "Wants commit messages in the imperative",
            "Antworten bitte auf Deutsch",
            "I prefer dark mode",
            "I prefer light mode",
        ]
        .map(prefer),
    );
    let superseded = prefer("Ask before adding a dependency");
    live.push(fixture.save(json!({"content": "Small libraries need no asking", "kind": "preference", "supersedes": superseded})).id.to_string());
    let persona = fixture.call("insights", json!({}))["persona"].take();
    let evidence =
        Vec::from_iter(items(&persona).iter().map(|belief| &belief["supporting"][0]["id"]));
    assert!(
        evidence.len() == live.len() && live.iter().all(|id| evidence.contains(&&json!(id))),
        "{persona}"
    );
    assert!(each(&persona, "statement").contains(&"Antworten bitte auf Deutsch".to_owned()));
    assert_eq!(
        [&persona[5]["statement"], &persona[5]["possibly_outdated_by"]],
        ["I prefer dark mode", &live[4]]
    );
}

#[test]
fn what_rules_make_up_is_shown_only_if_it_is_precise() {
    let fixture = Fixture::keyword_only();
    fixture.save_all([
        "The kitchen is painted in Sage Mist",
        "Pet insurance is with Pawsure, renews on 18 September and has a £120 excess",
        "Book the minibus to Otley by phone, at least two days before any outing is planned",
        "After her fall, the physiotherapist in Otley prescribed daily balance exercises for six weeks",
        "Parking behind the market in Otley costs nothing on Sundays, though spaces fill early",
    ]).unwrap();
    assert_eq!(
        fixture.believed(json!({})),
        ["Pet insurance has a £120 excess", "kitchen is painted in Sage Mist"]
    );
    fixture.call("maintain", json!({}));
    assert_eq!(each(&fixture.call("reflections", json!({})), "topic"), ["Otley"]);
    assert_eq!(fixture.call("insights", json!({}))["reflections"], json!([]));
}
