use lorekeep_types::Labels;
use lorekeep_types::requests::NamedProject;
use serde_json::json;

use crate::calls::{each, sorted};
use crate::fixture::Fixture;

#[test]
fn a_project_sees_its_own_and_global_memories() {
    let mut fixture = Fixture::keyword_only();
    fixture
        .save_all([json!("tree of all"), json!({"content": "tree of elm", "project": "elm"})])
        .unwrap();
    assert_eq!(fixture.excerpts("tree").len(), 2, "with no project, everything is searched");
    fixture.enter("example.com/acme/oak");
    assert_eq!(fixture.save("tree of oak").project.as_deref(), Some("oak"));
    assert_eq!(fixture.save(json!({"content": "bush", "scope": "global"})).project, None);
    let mut found = fixture.excerpts("tree");
    found.sort();
    assert_eq!(found, ["tree of all", "tree of oak"]);
    assert_eq!(fixture.excerpts(json!({"query": "tree", "project": "global"})), ["tree of all"]);
}

#[test]
fn folders_of_one_name_are_different_projects() {
    let mut fixture = Fixture::keyword_only();
    let names = ["/a/api", "/b/api", "/c/b/api", "/a/api", "/x/global"].map(|folder| {
        fixture.enter(folder);
        fixture.save("note").project.unwrap()
    });
    assert_eq!(names, ["api", "b-api", "api-2", "api", "x-global"]);
}

#[test]
fn a_folder_takes_over_the_project_that_was_made_by_its_name() {
    let mut fixture = Fixture::keyword_only();
    fixture.save(json!({"content": "by name", "project": "API"}));
    fixture.enter("/a/api");
    assert_eq!(fixture.excerpts("name"), ["by name"]);
    assert_eq!(fixture.save("by folder").project.as_deref(), Some("API"));
    fixture.enter("/b/api");
    assert!(fixture.excerpts("name").is_empty());
}

#[test]
fn a_mistyped_project_is_pointed_out() {
    let fixture = Fixture::keyword_only();
    fixture.save(json!({"content": "note", "project": "storefront"}));
    let recalled = fixture.recall(json!({"query": "note", "project": "storefornt"}));
    assert!(recalled.hits.is_empty() && recalled.notes[0].contains("Did you mean \"storefront\""));
    let saved = fixture.save(json!({"content": "note", "project": "storefornt"}));
    assert_eq!(saved.notes, ["The project \"storefornt\" is new. Did you mean \"storefront\"?"]);
}

/// Makes two projects, each with a memory that has a history, a graph and a session.
fn oak_and_elm() -> Fixture {
    let mut fixture = Fixture::new();
    for tree in ["oak", "elm"] {
        fixture.enter(&format!("example.com/acme/{tree}"));
        let id = fixture
            .save(json!({"content": "draft", "thread": "chat", "about": format!("{tree} bark")}))
            .id;
        fixture
            .call("revise", json!({"id": id, "content": format!("The {tree} sheds its leaves")}));
        fixture.call(
            "relate",
            json!({"from": format!("{tree} bark"), "relation": "covers", "to": "trunk"}),
        );
        fixture.call("end", json!({"handoff": format!("Water the {tree}")}));
    }
    fixture.connect(Labels::default());
    fixture
}

fn all_that_is_said(fixture: &Fixture) -> String {
    let calls = [
        ("recall", json!({"query": "autumn foliage"})),
        ("recall", json!({"query": "oak elm", "depth": "quick"})),
        ("list", json!({})),
        ("explore", json!({})),
        ("entities", json!({})),
        ("sessions", json!({})),
        ("stats", json!({})),
    ];
    calls.map(|(operation, arguments)| fixture.call(operation, arguments).to_string()).concat()
}

#[test]
fn a_deleted_project_is_gone_from_every_index_and_can_be_restored() {
    let mut fixture = oak_and_elm();
    let (elm, forgotten) = (
        fixture.call("list", json!({"project": "elm"})),
        fixture.save(json!({"content": "x", "project": "oak"})).id,
    );
    fixture.call("forget", json!({"id": forgotten}));
    assert_eq!(fixture.call("delete_project", json!({"project": "oak"}))["affected"], 2);
    let said = all_that_is_said(&fixture);
    assert!(
        !said.contains("oak") && said.contains("elm sheds") && said.contains("elm bark"),
        "{said}"
    );
    assert_eq!(fixture.call("list", json!({"project": "elm"})), elm);
    assert!(
        fixture
            .refusal("undelete", json!({"id": forgotten}))
            .message
            .contains("Restore the project")
    );

    fixture.enter("example.com/acme/oak");
    assert_eq!(fixture.call("briefing", json!({}))["sections"], json!([]));
    assert_eq!(fixture.call("restore_project", json!({"project": "OAK"}))["affected"], 2);
    assert_eq!(
        sorted(fixture.excerpts("autumn foliage")),
        ["The oak sheds its leaves", "Water the oak"]
    );
    assert_eq!(fixture.call("explore", json!({}))["edges"][0]["from"], "oak bark");

    fixture.call("delete_project", json!({"project": "oak"}));
    assert_eq!(
        fixture.call("delete_project", json!({"project": "oak", "purge": true}))["affected"],
        3
    );
    assert_eq!(
        (fixture.stats().trashed, &fixture.call("projects", json!({}))["trash"]),
        (0, &json!([]))
    );
    assert_eq!(fixture.call("list", json!({"project": "elm"})), elm);
}

#[test]
fn a_renamed_or_merged_project_answers_to_its_old_name_and_folder() {
    let mut fixture = oak_and_elm();
    assert!(
        fixture
            .refusal("edit_project", json!({"project": "oak", "name": "Elm"}))
            .message
            .contains("merge")
    );
    let renamed = fixture
        .call("edit_project", json!({"project": "oak", "name": "Quercus", "persistent": true}));
    assert_eq!(renamed["identities"], json!(["example.com/acme/oak", "oak"]));
    assert_eq!(
        fixture.save(json!({"content": "acorn", "project": "Oak"})).project.unwrap(),
        "Quercus"
    );
    let token =
        lorekeep_types::requests::Request::parse(json!({"name": "ci", "projects": ["oak"]}))
            .unwrap();
    fixture.engine.tokens().create(&fixture.who, token).unwrap();

    let merged = fixture.call("merge_project", json!({"project": "quercus", "into": "elm"}));
    assert_eq!(
        (&merged["project"]["memories"], &merged["project"]["persistent"]),
        (&json!(5), &json!(true))
    );
    assert!(merged["notes"][0].as_str().unwrap().contains("\"ci\" does not cover"));
    assert_eq!(fixture.engine.tokens().list(&fixture.who).unwrap()[0].projects, Some(Vec::new()));
    assert_eq!(each(&fixture.call("projects", json!({}))["projects"], "name"), ["elm"]);
    fixture.enter("example.com/acme/oak");
    let hit = fixture.recall("\"oak sheds\"").hits.remove(0);
    assert_eq!(each(&fixture.call("versions", json!({"id": hit.id})), "project"), ["elm", "elm"]);
    assert_eq!(fixture.call("sessions", json!({})).as_array().unwrap().len(), 2);
    assert_eq!(
        fixture.call("explore", json!({"entity": "trunk"}))["edges"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_repository_keeps_its_memories_when_it_gets_a_remote() {
    let mut fixture = Fixture::keyword_only();
    let mut save_as = |identity: &str| {
        fixture.connect(Labels {
            project: Some(identity.into()),
            root: Some("/a/app".into()),
            ..Labels::default()
        });
        fixture.save("note").project.unwrap()
    };
    assert_eq!(
        ["/a/app", "example.com/acme/shop", "example.com/acme/blog"].map(&mut save_as),
        ["app", "app", "blog"]
    );
}

#[test]
fn a_limited_token_learns_nothing_of_another_project() {
    let mut fixture = oak_and_elm();
    let moved = fixture.save(json!({"content": "oak secret", "project": "oak"})).id;
    fixture.call("revise", json!({"id": moved, "content": "harmless", "project": "elm"}));
    let session = fixture.call("sessions", json!({"project": "oak"}))[0]["id"].clone();
    fixture.switch_to_token(json!({"name": "elm only", "projects": ["elm"]}));
    let mut said = all_that_is_said(&fixture);
    for (operation, arguments) in [
        ("versions", json!({"id": moved})),
        ("inspect", json!({"id": moved})),
        ("projects", json!({})),
        ("recall", json!({"project": "*"})),
        ("stats", json!({"by": "tag, thread"})),
    ] {
        said += &fixture.call(operation, arguments).to_string();
    }
    assert!(!said.contains("oak"), "{said}");
    for (operation, arguments) in [
        ("revise", json!({"id": moved, "restore": 1})),
        ("revise", json!({"id": moved, "project": "oak"})),
        ("revise", json!({"id": moved, "scope": "global"})),
        ("session", json!({"session": session})),
        ("explore", json!({"entity": "oak bark"})),
        ("relate", json!({"from": "x", "project": "oak"})),
        ("edit_project", json!({"project": "elm", "name": "oak"})),
        ("delete_project", json!({"project": "oak"})),
        ("purge", json!({"id": moved})),
    ] {
        assert!(fixture.try_call(operation, arguments.clone()).is_err(), "{operation} {arguments}");
    }
}

#[test]
fn a_purge_never_takes_another_project_than_the_one_that_was_meant() {
    let fixture = Fixture::keyword_only();
    let save = |content: &str, project: &str| {
        fixture.save(json!({"content": content, "project": project}))
    };
    for project in ["dup", "main", "oak"] {
        save(&format!("first of {project}"), project);
    }
    fixture.call("merge_project", json!({"project": "dup", "into": "main"}));
    assert!(
        fixture
            .refusal("delete_project", json!({"project": "dup", "purge": true}))
            .message
            .contains("\"main\"")
    );
    fixture.call("delete_project", json!({"project": "oak"}));
    assert!(
        save("second of oak", "oak").notes[0].ends_with("Another of that name is in the trash.")
    );
    fixture.call("delete_project", json!({"project": "oak", "purge": true}));
    assert_eq!(
        fixture.listed(json!({"state": "all"})),
        ["second of oak", "first of main", "first of dup"]
    );
}

#[test]
fn a_purged_project_takes_the_versions_that_were_in_it_and_strands_no_save() {
    let mut fixture = Fixture::new();
    let id = fixture.save(json!({"content": "secret", "project": "oak"})).id;
    fixture.call("revise", json!({"id": id, "content": "harmless", "project": "elm"}));
    let owner = fixture.who.clone();
    fixture.switch_to_token(json!({"name": "oak", "projects": ["oak", "global"]}));
    let stranded = std::mem::replace(&mut fixture.who, owner);
    fixture.call("delete_project", json!({"project": "oak", "purge": true}));
    assert_eq!(each(&fixture.call("versions", json!({"id": id})), "content"), ["harmless"]);
    assert_eq!(fixture.excerpts("innocuous"), ["harmless"]);
    fixture.who = stranded;
    assert!(
        fixture.refusal("remember", json!({"content": "not global"})).message.contains("deleted")
    );
}

#[test]
fn a_former_name_leads_to_the_last_project_that_had_it() {
    for (operation, argument, last) in
        [("edit_project", "name", "yew"), ("merge_project", "into", "fir")]
    {
        let fixture = Fixture::keyword_only();
        for name in ["elm", "fir", "oak"] {
            fixture.call("create_project", json!({"name": name}));
        }
        fixture.call("edit_project", json!({"project": "oak", "name": "ash"}));
        fixture.call("edit_project", json!({"project": "elm", "name": "oak", "take_over": true}));
        fixture.call(operation, json!({"project": "oak", argument: last}));
        assert_eq!(
            fixture
                .engine
                .projects()
                .get(&fixture.who, NamedProject { project: "oak".into() })
                .unwrap()
                .name,
            last
        );
    }
}
