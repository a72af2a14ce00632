use lorekeep_types::Labels;
use serde_json::json;

use crate::calls::sorted;
use crate::fixture::Fixture;

fn enter(fixture: &mut Fixture, root: &str, folder: &str) {
    let [project, root, path] =
        ["example.com/acme/mono", root, folder].map(|text| Some(text.to_owned()));
    fixture.connect(Labels { project, root, path, ..Labels::default() });
}

fn monorepo() -> Fixture {
    let mut fixture = Fixture::keyword_only();
    enter(&mut fixture, "/work/mono", "/work/mono");
    fixture.save("root note");
    fixture.save(json!({"content": "api note", "path": "packages/api", "scope": "project"}));
    fixture.save(json!({"content": "old note", "path": "/work/mono/packages/api-old/"}));
    enter(&mut fixture, "/work/mono", "/work/mono/packages/api");
    assert_eq!(
        fixture.save(json!({"content": "db note", "path": "src/db.rs"})).path.unwrap(),
        "packages/api/src/db.rs"
    );
    fixture
}

#[test]
fn a_path_brings_its_own_notes_and_those_above_it_by_whole_components() {
    let fixture = monorepo();
    let at = |path: &str| fixture.excerpts(json!({"path": path}));
    for spelling in [
        "src/db.rs",
        "./src/../src/db.rs",
        "packages/api/src/db.rs",
        "/work/mono/packages/api/src/db.rs",
    ] {
        assert_eq!(at(spelling), ["db note", "api note", "root note"], "{spelling}");
    }
    assert_eq!(at("src/db.rs.bak"), ["api note", "root note"]);
    assert_eq!(at("../api-old/main.rs"), ["old note", "root note"]);
    assert_eq!(at("."), ["api note", "db note", "root note"]);
    assert_eq!(fixture.excerpts("note").len(), 4, "with no path, nothing is left out");
}

#[test]
fn a_clone_on_windows_finds_the_same_notes() {
    let mut fixture = monorepo();
    enter(&mut fixture, r"C:\Users\Mira\mono", r"C:\Users\Mira\mono\packages\web");
    for spelling in [
        r"c:\users\mira\MONO\packages\api\src\db.rs",
        r"..\api\src\db.rs",
        r"\\?\C:\Users\Mira\mono\packages\api\src\db.rs",
    ] {
        assert_eq!(fixture.excerpts(json!({"path": spelling}))[0], "db note", "{spelling}");
    }
    assert_eq!(
        fixture.save(json!({"content": "ui", "path": r"src\App.tsx"})).path.unwrap(),
        "packages/web/src/App.tsx"
    );
    assert_eq!(fixture.excerpts(json!({"path": "src/db.rs"})), ["root note"]);
}

#[test]
fn a_files_notes_surface_when_it_is_named_whatever_the_query() {
    let mut fixture = monorepo();
    fixture.save_all((0..30).map(|n| format!("migration number {n} adds a column"))).unwrap();
    enter(&mut fixture, "/work/mono", "/work/mono");
    for request in [
        json!({"query": "add a migration", "path": "packages/api/src/db.rs"}),
        json!({"query": "add a migration", "path": "db.rs"}),
        json!({"query": "add a migration column in db.rs"}),
    ] {
        let hits = fixture.recall(request.clone()).hits;
        assert!(hits[..2].iter().any(|hit| hit.excerpt == "db note" && !hit.weak), "{request}");
    }
    assert!(!fixture.excerpts("add a migration").contains(&"db note".to_owned()));
}

#[test]
fn a_folder_outside_git_takes_in_its_subfolders_and_not_its_namesakes() {
    let mut fixture = Fixture::keyword_only();
    for (top, inside, outside) in [
        ("/a/api", "/a/api/src", "/a/api-old"),
        (r"D:\Code\Shop", "d:/code/shop/src", r"D:\Code\Shop2"),
    ] {
        fixture.enter(top);
        fixture.save(format!("note of {top}"));
        fixture.enter(inside);
        assert_eq!(fixture.excerpts("note"), [format!("note of {top}")]);
        assert_eq!(
            fixture.save(json!({"content": "x", "path": "main.rs"})).path.unwrap(),
            "src/main.rs"
        );
        fixture.enter(outside);
        assert!(fixture.excerpts("note").is_empty());
    }
    fixture.connect(Labels::default());
    let by_path_alone = fixture.excerpts(json!({"path": "/a/api/src/main.rs"}));
    assert_eq!(by_path_alone, ["x", "note of /a/api"]);
}

#[test]
fn a_memory_moves_between_scopes() {
    let fixture = monorepo();
    let id = fixture.save("wanderer").id;
    let place = |change: serde_json::Value| {
        let mut change = change;
        change["id"] = json!(id);
        let memory = fixture.call("revise", change);
        format!("{} {} {}", memory["scope"], memory["project"], memory["path"]).replace('"', "")
    };
    assert_eq!(place(json!({"path": "src/a.rs"})), "file mono packages/api/src/a.rs");
    assert_eq!(place(json!({"project": "other"})), "file other packages/api/src/a.rs");
    assert_eq!(place(json!({"scope": "project"})), "project other null");
    assert_eq!(place(json!({"scope": "global"})), "global null null");
    assert_eq!(place(json!({"scope": "project"})), "project mono null");
    assert_eq!(place(json!({"restore": 2})), "file mono packages/api/src/a.rs");
    assert_eq!(place(json!({"clear": "path"})), "project mono null");
    assert!(fixture.excerpts(json!({"query": "wanderer", "project": "other"})).is_empty());
    assert_eq!(sorted(fixture.listed(json!({"scope": "file"}))), ["db note", "old note"]);
    for wrong in [
        json!({"content": "x", "scope": "file"}),
        json!({"content": "x", "scope": "file", "path": "/work/mono"}),
    ] {
        assert!(fixture.refusal("remember", wrong).message.contains("path"));
    }
}
