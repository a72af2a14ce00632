//! What agents and programs are shown, word for word. A change to any of it must be meant:
//! `INSTA_UPDATE=always` records it, for the diff to show.

use std::fmt::Write;

use insta::assert_snapshot;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::support::{Home, Http, initialize, rpc, tool_call};

const PROFILES: [&str; 7] =
    ["pamie", "epimneme", "persistent-memory", "braimory", "pervault", "server-memory", "chatgpt"];

/// Calls and their replies, with what differs from run to run replaced.
struct Transcript {
    http: Http,
    text: String,
    /// The ids that replies have shown. `<1>` stands for the first, in calls too.
    ids: Vec<String>,
}

impl Transcript {
    fn new(home: &Home) -> Self {
        Self { http: home.start(), text: String::new(), ids: Vec::new() }
    }

    /// A line is `TOOL ARGUMENTS` or `METHOD PATH [BODY]`. Comments and blank lines are copied.
    fn play(mut self, script: &str) -> String {
        for line in script.lines() {
            if line.is_empty() || line.starts_with('#') {
                writeln!(self.text, "{line}").unwrap();
                continue;
            }
            let reply = self.call(line);
            let reply = self.redacted(&reply);
            writeln!(self.text, "> {line}\n{reply}\n").unwrap();
        }
        self.text
    }

    fn call(&self, line: &str) -> String {
        let id = |found: &Captures<'_>| self.ids[found[1].parse::<usize>().unwrap() - 1].clone();
        let line = Regex::new(r"<(\d+)>").unwrap().replace_all(line, id);
        let (first, rest) = line.split_once(' ').unwrap();
        if rest.starts_with('/') {
            let (path, body) = rest.split_once(' ').unwrap_or((rest, ""));
            let (status, reply) = self.http.send(first, &format!("/api/v1{path}"), body);
            return format!("{status} {reply}");
        }
        let reply = self.http.mcp(tool_call(first, serde_json::from_str(rest).unwrap()));
        match reply["result"]["content"][0]["text"].as_str() {
            Some(text) if reply["result"]["isError"] == true => format!("Error: {text}"),
            Some(text) => text.to_owned(),
            None => reply["error"].to_string(),
        }
    }

    fn redacted(&mut self, reply: &str) -> String {
        let number = |found: &Captures<'_>| {
            if !self.ids.iter().any(|id| *id == found[0]) {
                self.ids.push(found[0].to_owned());
            }
            format!("<{}>", self.ids.iter().position(|id| *id == found[0]).unwrap() + 1)
        };
        let reply =
            Regex::new(r"\b[ms][0-9a-hjkmnp-tv-z]{12}\b").unwrap().replace_all(reply, number);
        // The scripts' own dates are before 2020.
        let now = Regex::new(r"20[2-9]\d-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+)?(Z| UTC)?)?").unwrap();
        // Uses are written in the background.
        let reply = Regex::new(r"uses \d+").unwrap().replace_all(&reply, "uses <n>");
        now.replace_all(&reply, "<now>").replace(env!("CARGO_PKG_VERSION"), "<version>")
    }
}

fn pretty(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap().replace(env!("CARGO_PKG_VERSION"), "<version>")
}

fn home() -> Home {
    Home::new().with("LOREKEEP_USER", "ana").with("LOREKEEP_DEVICE", "laptop")
}

#[test]
fn the_text_of_each_tool() {
    assert_snapshot!("tools", Transcript::new(&home()).play(include_str!("snapshots/tools.txt")));
}

#[test]
fn the_common_errors() {
    assert_snapshot!("errors", Transcript::new(&home()).play(include_str!("snapshots/errors.txt")));
}

#[test]
fn what_a_client_is_told_when_it_connects() {
    let home = home();
    let http = home.start();
    assert_snapshot!("initialize", pretty(&http.mcp(initialize("2025-06-18"))["result"]));
    let list = rpc("tools/list", json!({})).to_string();
    assert_snapshot!("tools_list", pretty(&http.send("POST", "/mcp", &list).1["result"]));
    for profile in PROFILES {
        let (status, reply) = http.send("POST", &format!("/compat/{profile}/mcp"), &list);
        assert_eq!(status, 200, "{reply}");
        assert_snapshot!(format!("tools_list_{profile}"), pretty(&reply["result"]));
    }
}

#[test]
fn the_openapi_document() {
    let home = home();
    let http = home.start();
    assert_snapshot!(
        "openapi",
        pretty(&http.send("GET", "/openapi.json", "").1).replace(&http.url, "<url>")
    );
}
