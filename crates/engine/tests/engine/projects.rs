use serde_json::json;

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
