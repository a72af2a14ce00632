//! Importing files again after they have changed, and the account of each.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::Home;

fn write(home: &Home, name: &str, text: &str) {
    fs::create_dir_all(home.path().join(name).parent().unwrap()).unwrap();
    fs::write(home.path().join(name), text).unwrap();
}

/// Returns how many files were created, updated and unchanged.
fn import(home: &Home, path: &str) -> Value {
    let counts = &home.json(&["import", path])["file_counts"];
    json!([counts["created"], counts["updated"], counts["unchanged"]])
}

fn memories(home: &Home) -> Vec<Value> {
    let mut all = home.json(&["list", "--project", "*"])["memories"].as_array().unwrap().clone();
    all.sort_by_key(|memory| memory["content"].to_string());
    all
}

fn wordings(home: &Home) -> Value {
    memories(home).iter().map(|memory| json!([memory["content"], memory["version"]])).collect()
}

#[test]
fn an_edited_rule_is_a_new_version_and_an_unchanged_file_undoes_nothing() {
    let home = Home::new();
    let rules =
        |tool| write(&home, "CLAUDE.md", &format!("# Install\nUse {tool}\n# Style\nBe brief\n"));
    rules("npm");
    assert_eq!(import(&home, "CLAUDE.md"), json!([1, 0, 0]));
    let id = memories(&home)[1]["id"].as_str().unwrap().to_owned();
    home.run(&["revise", &id, "--tags", "mine"]);
    for (tool, version) in [("pnpm", 3), ("npm", 4)] {
        rules(tool);
        assert_eq!(
            [import(&home, "CLAUDE.md"), import(&home, "CLAUDE.md")],
            [json!([0, 1, 0]), json!([0, 0, 1])]
        );
        assert_eq!(wordings(&home), json!([["Be brief", 1], [format!("Use {tool}"), version]]));
    }
    home.run(&["revise", &id, "Use bun"]);
    assert_eq!(import(&home, "CLAUDE.md"), json!([0, 0, 1]));
    let rule = &memories(&home)[1];
    assert_eq!(
        json!([rule["id"], rule["content"], rule["tags"]]),
        json!([id, "Use bun", ["mine"]])
    );

    home.run(&["forget", &id]);
    rules("yarn");
    assert_eq!(home.json(&["import", "CLAUDE.md"])["memories_in_trash"], 1);
    assert_eq!(home.json(&["import", "CLAUDE.md", "--restore"])["memories_updated"], 1);
    assert_eq!(wordings(&home)[1][0], "Use yarn");
}

#[test]
fn files_that_were_equal_part_ways_and_a_moved_folder_is_still_followed() {
    let home = Home::new();
    write(&home, "vault/a/todo.md", "Buy rope");
    write(&home, "vault/b/todo.md", "Buy rope");
    assert_eq!(import(&home, "vault"), json!([1, 0, 1]));
    write(&home, "vault/a/todo.md", "Buy tar");
    assert_eq!(
        [import(&home, "vault"), import(&home, "vault")],
        [json!([1, 1, 0]), json!([0, 0, 2])]
    );
    assert_eq!(wordings(&home), json!([["Buy rope", 1], ["Buy tar", 2]]));

    fs::rename(home.path().join("vault/a"), home.path().join("moved")).unwrap();
    assert_eq!(import(&home, "moved"), json!([0, 0, 1]));
    write(&home, "moved/todo.md", "Buy wax");
    assert_eq!(import(&home, "moved"), json!([0, 1, 0]));
    assert_eq!(wordings(&home), json!([["Buy rope", 1], ["Buy wax", 3]]));
}

#[test]
fn an_edit_of_a_markdown_export_is_taken_in_and_a_stale_one_is_not() {
    let home = Home::new();
    let id = home.json(&["remember", "Lunch is at noon"])["id"].as_str().unwrap().to_owned();
    home.run(&["export", "--format", "markdown", "--out", "out"]);
    home.run(&["revise", &id, "Lunch is at one"]);
    assert_eq!(import(&home, "out"), json!([0, 0, 1]));
    let file =
        fs::read_dir(home.path().join("out/global/fact")).unwrap().next().unwrap().unwrap().path();
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("noon", "two")).unwrap();
    assert_eq!(import(&home, "out"), json!([0, 1, 0]));
    assert_eq!(wordings(&home), json!([["Lunch is at two", 3]]));
}

#[test]
fn a_ticket_is_found_by_any_column_and_follows_the_next_export() {
    let home = Home::new();
    let export = |name, status| {
        write(
            &home,
            name,
            &format!(
                "Summary,Issue key,Status,Assignee,Description\nPump,DOCK-7,{status},Zoltan,It drips\nHull,DOCK-8,Open,,Rust\n"
            ),
        )
    };
    export("may.csv", "Open");
    export("june.csv", "Done");
    assert!(home.run(&["import", "may.csv"]).contains("Rows: 2 (2 created)."));
    assert!(home.run(&["import", "june.csv"]).contains("Rows: 2 (1 updated, 1 unchanged)."));
    assert_eq!(home.json(&["recall", "Zoltan"])["hits"][0]["excerpt"], "It drips");
    assert_eq!(memories(&home)[0]["metadata"]["status"], "Done");
}

#[test]
fn a_linked_folder_gives_its_documents_and_a_hit_names_the_page() {
    let home = Home::new();
    let pdf = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../transfer/tests/fixtures/documents/handbook.pdf");
    write(&home, "papers/menu.html", "<h1>Drinks</h1><p>Oolong is served cold");
    fs::copy(pdf, home.path().join("papers/handbook.pdf")).unwrap();
    home.run(&["link", "papers", "--project", "office"]);
    for (query, place) in [("Ines Duarte", "handbook › page "), ("oolong", "menu › Drinks")] {
        let found = home.run(&["recall", query, "--project", "office"]);
        assert!(found.contains(place), "{found}");
    }
}

#[test]
fn imported_notes_cast_doubt_on_each_other_only_if_their_dates_give_an_order() {
    let home = Home::new();
    let http = home.start();
    for (project, dates) in [("undated", ["", ""]), ("dated", ["2026-01-05", "2026-03-09"])] {
        let [first, second] = dates;
        let rows = format!(
            "content,date\nThe pump listens on 8081,{first}\nThe pump listens on 8082,{second}\n"
        );
        std::fs::write(home.path().join("pump.csv"), rows).unwrap();
        home.run(&["import", "pump.csv", "--project", project]);
    }
    lorekeep_testkit::eventually("all are compared", || {
        (http.get("/stats")["uncompared"] == 0).then_some(())
    });
    let conflicts =
        |project| http.get(&format!("/stats?project={project}"))["open_conflicts"].take();
    assert_eq!(["undated", "dated"].map(conflicts), [0, 1]);
}
