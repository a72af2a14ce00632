//! The names of projects, on each way in.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::support::{Home, rpc, tool_call};

#[test]
fn every_accepted_name_works_everywhere() {
    let home = Home::new();
    let http = home.start();
    let names = [
        "acme/api",
        "a\\b",
        "50%2F",
        "why?#&=+",
        "Acme, Inc.",
        "...",
        "../up",
        "null",
        "007",
        "İ 京都",
    ];
    for name in names {
        let encoded = utf8_percent_encode(name, NON_ALPHANUMERIC).to_string();
        home.run(&["project", "create", name]);
        http.tool("remember", json!({"content": "by argument", "project": name}));
        http.with("lorekeep-project", &encoded).tool("remember", json!({"content": "by header"}));
        home.run(&["project", "edit", name, "--description", "Described"]);
        home.run(&["project", "delete", name]);
        home.run(&["project", "restore", name]);
        let project = http.get(&format!("/projects/{encoded}"));
        assert_eq!([&project["name"], &project["memories"]], [&json!(name), &json!(2)]);
        assert_eq!(home.json(&["list", "--project", name])["memories"][0]["project"], name);
        assert_eq!(
            home.json(&["token", "create", name, "--projects", name])["projects"],
            json!([name])
        );
        assert_eq!(http.send("GET", &format!("/ui/project?name={encoded}"), "").0, 200);
        let uri = format!("lorekeep://projects/{encoded}/briefing");
        assert!(
            http.mcp(rpc("resources/read", json!({"uri": uri}))).to_string().contains("Described")
        );
    }
    assert_eq!(http.get("/projects")["projects"].as_array().unwrap().len(), names.len());
}

#[test]
fn a_name_that_could_not_be_used_is_refused_or_mended() {
    let home = Home::new();
    let http = home.start();
    home.run(&["project", "create", "oak"]);
    for name in [".", "..", "/srv/oak", "~/oak", "C:\\oak", "file:///oak"] {
        assert!(home.fail(&["project", "create", name]).contains("cannot be named"), "{name}");
        assert!(home.fail(&["project", "rename", "oak", name]).contains("cannot be named"));
    }
    let saved = http.mcp(tool_call("remember", json!({"content": "x", "project": ".."})));
    assert!(saved.to_string().contains("cannot be named"));
    let long = "long ".repeat(200);
    let rows = ["..", "/srv/elm", &format!("{long}1"), &format!("{long}2")]
        .map(|name| json!({"text": "x", "project": name}));
    std::fs::write(home.path().join("rows.json"), json!(rows).to_string()).unwrap();
    assert_eq!(home.json(&["import", "rows.json"])["memories_created"], 4);
    assert_eq!(home.json(&["import", "rows.json"])["memories_existing"], 4);
    for project in http.get("/projects")["projects"].as_array().unwrap() {
        home.run(&["project", "delete", project["name"].as_str().unwrap()]);
    }
    assert_eq!(http.get("/stats")["memories"], 0);
}

#[test]
fn a_name_that_leads_to_another_project_is_given_only_when_asked_to_take_it_over() {
    let home = Home::new();
    let http = home.start();
    http.with("lorekeep-project", "example.com/acme/oak").tool("remember", json!({"content": "x"}));
    home.run(&["project", "rename", "oak", "quercus"]);
    for name in ["elm", "ash"] {
        home.run(&["project", "create", name]);
    }
    home.run(&["project", "merge", "ash", "quercus"]);
    for name in ["OAK", "ash", "example.com/acme/oak"] {
        assert!(home.fail(&["project", "create", name]).contains("\"quercus\""), "{name}");
        assert!(home.fail(&["project", "rename", "elm", name]).contains("\"quercus\""));
    }
    // Its own former name is no other project's.
    home.run(&["project", "rename", "quercus", "oak"]);
    assert!(home.fail(&["project", "create", "oak", "--take-over"]).contains("already named"));
    home.run(&["project", "rename", "elm", "ash", "--take-over"]);
    assert_eq!(http.get("/projects/ash")["memories"], 0);
}

#[test]
fn a_restored_project_says_when_it_takes_its_name_back_from_another() {
    let home = Home::new();
    for words in ["create oak", "delete oak", "create oak", "rename oak elm"] {
        home.run(&Vec::from_iter(["project"].into_iter().chain(words.split(' '))));
    }
    assert!(home.run(&["project", "restore", "oak"]).contains("a former name of \"elm\""));
}
