use serde_json::{Value, json};

use crate::calls::{each, sorted};
use crate::fixture::Fixture;
use crate::recall::OTHERS;

fn relate(fixture: &Fixture, edges: &[&str]) {
    for edge in edges {
        let [from, relation, to] = edge.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{edge}")
        };
        fixture.call("relate", json!({"from": from, "relation": relation, "to": to}));
    }
}

fn edges(explored: &Value) -> Vec<String> {
    let spell = |edge: &Value| {
        format!("{} {} {}", edge["from"], edge["relation"], edge["to"]).replace('"', "")
    };
    explored["edges"].as_array().unwrap().iter().map(spell).collect()
}

#[test]
fn a_walk_keeps_to_its_depth_and_direction_and_survives_cycles() {
    let fixture = Fixture::keyword_only();
    relate(
        &fixture,
        &["web calls api", "api calls ledger", "ledger reads db", "db feeds web", "mira owns api"],
    );
    let reached = |request: Value| each(&fixture.call("explore", request)["entities"], "name");
    assert_eq!(reached(json!({"entity": "API", "depth": 1})), ["api", "web", "ledger", "mira"]);
    assert_eq!(
        reached(json!({"entity": "api", "direction": "out", "depth": 5})),
        ["api", "ledger", "db", "web"]
    );
    assert_eq!(
        reached(json!({"entity": "api", "direction": "incoming", "relation": "Calls"})),
        ["api", "web"]
    );
    assert_eq!(reached(json!({}))[0], "api");
    let pages = [0, 2, 4].map(|offset| {
        edges(&fixture.call("explore", json!({"entity": "api", "limit": 2, "offset": offset})))
    });
    assert_eq!(
        sorted(pages.concat()),
        sorted(edges(&fixture.call("explore", json!({"entity": "api"}))))
    );
    assert_eq!(pages.concat().len(), 5);
    assert!(
        fixture
            .refusal("explore", json!({"entity": "ledgr"}))
            .message
            .contains("Did you mean \"ledger\"")
    );
}

#[test]
fn an_edge_is_added_once_and_its_removal_can_be_undone() {
    let fixture = Fixture::keyword_only();
    let edge = json!({"from": "a1", "relation": "Depends on", "to": "b1", "edge_properties": {"since": 2024}});
    assert_eq!(fixture.call("relate", edge.clone())["created"], json!(["a1", "b1"]));
    assert_eq!(fixture.call("relate", edge)["edge_change"], "exists");
    let removal = json!({"from": "a1", "relation": "depends_on", "to": "b1", "remove": true});
    assert_eq!(fixture.call("relate", removal)["edge_change"], "removed");
    assert!(edges(&fixture.call("explore", json!({"entity": "a1"}))).is_empty());
    let again = fixture.call("relate", json!({"from": "a1", "relation": "depends-on", "to": "b1"}));
    assert_eq!(again["edge"]["properties"], json!({"since": 2024}));
    for wrong in [
        json!({"from": "a1", "relation": "owns", "to": "b1", "remove": true}),
        json!({"from": "new", "relation": "owns"}),
        json!({"from": "new", "to": "b1"}),
        json!({"from": "new", "aliases": ["B1"]}),
    ] {
        fixture.refusal("relate", wrong);
    }
    assert_eq!(fixture.stats().entities, 2);
}

#[test]
fn memories_are_linked_by_about_and_by_mention_also_to_an_entity_tracked_later() {
    let fixture = Fixture::keyword_only();
    let mention = fixture.save("The PG replica lags in src/sync/pull.rs, see parseLag").id;
    fixture.save(json!({"content": "It is vacuumed nightly", "about": ["Postgres"]}));
    fixture.save("The upgrade is done");
    fixture.call("relate", json!({"from": "postgres", "type": "Database", "aliases": "pg", "properties": {"major": 17}}));
    let memories = |name: &str| {
        each(
            &fixture.call("explore", json!({"entity": name}))["entities"][0]["memories"],
            "excerpt",
        )
    };
    assert_eq!(memories("pg").len(), 2);
    assert_eq!(memories("pg")[0], "It is vacuumed nightly");
    assert_eq!((memories("src/sync/pull.rs").len(), memories("parseLag").len()), (1, 1));
    let links = &fixture.call("inspect", json!({"id": mention}))["links"];
    assert_eq!(
        (&links["entities"], &links["identifiers"]),
        (&json!(["Postgres"]), &json!(["src/sync/pull.rs", "parseLag"]))
    );
    assert_eq!(fixture.excerpts(json!({"about": "pg"})), ["It is vacuumed nightly"]);
    fixture.call("revise", json!({"id": mention, "content": "The replica lags"}));
    assert_eq!(memories("pg").len(), 1);
}

#[test]
fn merging_entities_keeps_their_edges_properties_and_memories() {
    let fixture = Fixture::keyword_only();
    relate(&fixture, &["api reads pg", "api reads postgres", "pg feeds bi", "pg same postgres"]);
    fixture.call(
        "relate",
        json!({"from": "pg", "type": "database", "properties": {"major": 16, "port": 5432}}),
    );
    fixture.call("relate", json!({"from": "postgres", "properties": {"major": 17}}));
    fixture.save(json!({"content": "It is vacuumed nightly", "about": "pg"}));
    let merged =
        &fixture.call("relate", json!({"from": "pg", "to": "postgres", "merge": true}))["entity"];
    assert_eq!((&merged["type"], &merged["aliases"]), (&json!("database"), &json!(["pg"])));
    assert_eq!(merged["properties"], json!({"major": 17, "major (pg)": 16, "port": 5432}));
    fixture.call("edit_entity", json!({"entity": "pg", "name": "PostgreSQL"}));
    let explored = fixture.call("explore", json!({"entity": "postgres"}));
    assert_eq!(edges(&explored), ["api reads PostgreSQL", "PostgreSQL feeds bi"]);
    assert_eq!(each(&explored["entities"][0]["memories"], "excerpt"), ["It is vacuumed nightly"]);
    fixture.call("delete_entity", json!({"entity": "pg"}));
    assert_eq!((fixture.stats().entities, fixture.stats().memories), (2, 1));
}

#[test]
fn each_project_has_its_own_graph_beside_the_global_one() {
    let mut fixture = Fixture::keyword_only();
    fixture.call("relate", json!({"from": "mira", "type": "person"}));
    for project in ["oak", "elm"] {
        fixture.enter(project);
        relate(&fixture, &["mira owns api", &format!("api calls {project}-db")]);
    }
    assert_eq!(
        edges(&fixture.call("explore", json!({"entity": "mira"}))),
        ["mira owns api", "api calls elm-db"]
    );
    fixture.call("merge_project", json!({"project": "oak", "into": "elm"}));
    let merged = sorted(edges(&fixture.call("explore", json!({"entity": "mira"}))));
    assert_eq!(merged, ["api calls elm-db", "api calls oak-db", "mira owns api"]);
}

#[test]
fn a_deep_recall_follows_the_graph() {
    let fixture = Fixture::new();
    fixture.save_all(OTHERS).unwrap();
    fixture.save_all((0..30).map(|n| format!("Checkout was slow in load test {n}"))).unwrap();
    let far = fixture.save("Tallybook locks its tables at midnight").id;
    relate(&fixture, &["checkout depends_on tallybook"]);
    fixture.wait_until_embedded();
    let find = |depth| {
        let hits = fixture.recall(json!({"query": "why is checkout slow", "depth": depth})).hits;
        hits.into_iter().enumerate().find(|(_, hit)| hit.id == far)
    };
    assert!(find("standard").is_none());
    let (position, hit) = find("deep").unwrap();
    assert!(position > 0 && hit.via.unwrap() == "checkout depends_on tallybook");
}

#[test]
fn what_a_project_says_of_a_global_entity_stays_in_the_project() {
    let mut fixture = Fixture::keyword_only();
    relate(&fixture, &["mira likes redis"]);
    fixture.enter("oak");
    relate(&fixture, &["api uses redis"]);
    let removal = json!({"from": "mira", "relation": "likes", "to": "redis", "remove": true});
    assert!(fixture.refusal("relate", removal).message.contains("global"));
    fixture.call(
        "relate",
        json!({"from": "redis", "aliases": "oak-cache", "properties": {"host": "oak.internal"}}),
    );
    assert_eq!(edges(&fixture.call("explore", json!({"entity": "oak-cache"}))), ["api uses redis"]);
    assert_eq!(edges(&fixture.call("explore", json!({"entity": "redis"}))).len(), 2);
    fixture.enter("elm");
    let seen = fixture.call("explore", json!({"entity": "redis"}));
    assert!(!seen.to_string().contains("oak") && edges(&seen) == ["mira likes redis"], "{seen}");
}

#[test]
fn of_many_names_that_share_their_words_only_those_mentioned_are_linked() {
    let fixture = Fixture::keyword_only();
    for (side, number) in
        ["north", "south"].into_iter().flat_map(|side| (1..=6).map(move |n| (side, n)))
    {
        fixture.call("relate", json!({"from": format!("{side} pier {number}"), "type": "place"}));
    }
    let id = fixture.save("Tugs move from north pier 1 to south pier 5, by any pier").id;
    let links = fixture.call("inspect", json!({"id": id}))["links"].take();
    assert_eq!(links["entities"], json!(["north pier 1", "south pier 5"]));
}
