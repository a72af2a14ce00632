//! Other products' tools and routes, against scripts of calls and of the shapes that must come back.
//!
//! A call is a tool or a method and a path, with JSON. After it, `=` is its `structuredContent`, `j` its
//! text or body as JSON, `~` its text and `!` its error. In a string, `*` is any text, and `$name` an id,
//! which later lines can use. `"#"` is a number, `"?"` anything, and `"@name"` a shape that a `let` line
//! has named. An object must have just those fields, unless it has `"…"`.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, BufReader};

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Bridge, Home, Http, TOKEN, initialize, rpc, tool_call};

#[derive(Default)]
struct Names {
    ids: HashMap<String, String>,
    shapes: HashMap<String, Value>,
}

impl Names {
    fn filled(&self, text: &str) -> String {
        self.ids
            .iter()
            .fold(text.to_owned(), |text, (name, id)| text.replace(&format!("${name}"), id))
    }

    fn is_like(&mut self, text: &str, pattern: &str) -> bool {
        let pattern = regex::escape(&self.filled(pattern)).replace(r"\*", ".*");
        let pattern = Regex::new(r"\\\$(\w+)")
            .unwrap()
            .replace_all(&pattern, "(?P<$1>(?:mem_)?[0-9a-f-]{32,36})");
        let pattern = Regex::new(&format!("(?s)^{pattern}$")).unwrap();
        let found = pattern.captures(text);
        let ids = found.iter().flat_map(|found| {
            pattern.capture_names().flatten().map(|name| (name.to_owned(), found[name].to_owned()))
        });
        self.ids.extend(ids);
        found.is_some()
    }

    fn fits(&mut self, found: &Value, shape: &Value) -> bool {
        match (found, shape) {
            (_, any) if any == "?" => true,
            (_, number) if number == "#" => found.is_number(),
            (_, Value::String(name)) if name.starts_with('@') => {
                self.fits(found, &self.shapes[&name[1..]].clone())
            }
            (Value::String(text), Value::String(pattern)) => self.is_like(text, pattern),
            (Value::Array(found), Value::Array(items)) => {
                found.len() == items.len()
                    && found.iter().zip(items).all(|(found, item)| self.fits(found, item))
            }
            (Value::Object(found), Value::Object(fields)) => {
                (fields.contains_key("…") || found.len() == fields.len())
                    && fields.iter().all(|(name, field)| {
                        name == "…" || found.get(name).is_some_and(|found| self.fits(found, field))
                    })
            }
            _ => found == shape,
        }
    }
}

pub(crate) fn mcp(http: &Http, profile: &str, message: Value) -> Value {
    http.send("POST", &format!("/compat/{profile}/mcp"), message.to_string()).1
}

fn follows_its_script(profile: &str, script: &str) {
    let home = Home::with_model();
    let http = home.start();
    home.wait_until_embedded();
    let (mut names, mut called, mut reply, mut faults) =
        (Names::default(), BTreeSet::new(), Value::Null, Vec::new());
    let segment = Regex::new(r"\{\w+\}").unwrap();
    for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (word, rest) = line.split_once(' ').unwrap();
        let json = |text: &str| {
            serde_json::from_str::<Value>(text).unwrap_or_else(|error| panic!("{line}: {error}"))
        };
        let (text, is_error) =
            (reply["content"][0]["text"].as_str().unwrap_or_default(), reply["isError"] == true);
        let holds = match word {
            "let" => rest.split_once(' ').is_some_and(|(name, shape)| {
                names.shapes.insert(name.to_owned(), json(shape)).is_none()
            }),
            "=" => names.fits(&reply["structuredContent"], &json(rest)),
            "j" => {
                !is_error
                    && names.fits(&serde_json::from_str(text).unwrap_or(reply.clone()), &json(rest))
            }
            "~" | "!" => is_error == (word == "!") && names.is_like(text, &rest.replace('⏎', "\n")),
            "GET" | "POST" | "PUT" | "PATCH" | "DELETE" => {
                let (path, body) = rest.split_once(' ').unwrap_or((rest, ""));
                let routes = lorekeep_profiles::named(profile)
                    .unwrap()
                    .paths()
                    .filter(|(method, _)| *method == word);
                let is_it = |route: &&str| {
                    let pattern = segment.replace_all(route, "[^/]+");
                    Regex::new(&format!(r"^{pattern}(\?|$)")).unwrap().is_match(path)
                };
                called.extend(
                    routes
                        .map(|(_, route)| route)
                        .find(is_it)
                        .map(|route| format!("{word} {route}")),
                );
                reply = http
                    .send(
                        word,
                        &names.filled(&if path.starts_with("/api/v1") {
                            path.to_owned()
                        } else {
                            format!("/compat/{profile}{path}")
                        }),
                        names.filled(body),
                    )
                    .1;
                true
            }
            method if method.contains('/') => {
                reply = mcp(&http, profile, rpc(method, json(rest)))["result"].take();
                true
            }
            tool => {
                called.insert(tool.to_owned());
                reply = mcp(&http, profile, tool_call(tool, json(&names.filled(rest))))["result"]
                    .take();
                home.wait_until_embedded();
                true
            }
        };
        faults.extend((!holds).then(|| format!("{line}\n    {reply}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let tools = mcp(&http, profile, rpc("tools/list", json!({})))["result"]["tools"].take();
    let tools =
        tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned());
    let routes = lorekeep_profiles::named(profile)
        .unwrap()
        .paths()
        .map(|(method, path)| format!("{method} {path}"));
    assert_eq!(called, tools.chain(routes).collect());
}

#[test]
fn pamie() {
    follows_its_script("pamie", include_str!("pamie.txt"));
}

#[test]
fn epimneme() {
    follows_its_script("epimneme", include_str!("epimneme.txt"));
}

#[test]
fn persistent_memory() {
    follows_its_script("persistent-memory", include_str!("persistent-memory.txt"));
}

#[test]
fn braimory() {
    follows_its_script("braimory", include_str!("braimory.txt"));
}

#[test]
fn pervault() {
    follows_its_script("pervault", include_str!("pervault.txt"));
}

#[test]
fn server_memory() {
    follows_its_script("server-memory", include_str!("server-memory.txt"));
}

#[test]
fn a_profile_is_at_its_own_paths_when_served_and_over_stdio_when_asked_for() {
    let home = Home::new();
    let http = Http::new(
        home.json(&["start", "--token", TOKEN, "--profile", "epimneme"])["url"].as_str().unwrap(),
        TOKEN,
    );
    assert_eq!(http.mcp(initialize("2025-06-18"))["result"]["serverInfo"]["name"], "epimneme");
    assert_eq!(http.send("POST", "/api/memories", r#"{"content": "Oaks shed late"}"#).0, 200);
    assert_eq!(http.without("authorization").send("GET", "/health", "").1["status"], "healthy");
    assert_eq!(http.without("authorization").send("GET", "/api/stats", "").0, 401);
    assert!(Bridge::new(&home).tool("status", json!({})).contains("1 memor"));
    let mut bridge = Bridge::spawn(&mut home.command(&["mcp", "--profile", "braimory"]));
    assert!(bridge.tool("browse_recent", json!({})).contains("Oaks shed late"));
    assert!(home.fail(&["mcp", "--profile", "pamy"]).contains("pamie"));
    assert_eq!(http.send("POST", "/compat/pamy/mcp", "{}").0, 404);

    let stream = http.open("GET", "/compat/pamie/sse", b"").unwrap().into_body().into_reader();
    let mut events = BufReader::new(stream)
        .lines()
        .filter_map(|line| Some(line.unwrap().strip_prefix("data: ")?.to_owned()));
    http.send("POST", &events.next().unwrap(), tool_call("context_recent", json!({})).to_string());
    assert!(events.next().unwrap().contains("Oaks shed late"));
}

#[test]
fn each_products_own_headers_work() {
    let home = Home::new();
    let bare = home.start().without("authorization");
    for header in ["x-brain-key", "x-pervault-token"] {
        let status =
            |token| bare.with(header, token).send("GET", "/compat/pervault/core/stats", "").0;
        assert_eq!([status(TOKEN), status("wrong")], [200, 401]);
    }
    let ada =
        bare.with("x-brain-key", TOKEN).with("x-user-id", "ada").with("x-device-name", "desk");
    let settings =
        mcp(&ada, "persistent-memory", tool_call("settings_get", json!({})))["result"]["content"]
            [0]["text"]
            .take();
    assert_eq!(
        serde_json::from_str::<Value>(settings.as_str().unwrap()).unwrap(),
        json!({"defaultUser": "ada", "defaultDevice": "desk"})
    );
    let reader =
        Http::new(&bare.url, home.run(&["token", "create", "r", "--scopes", "memory:read"]).trim());
    assert_eq!(
        mcp(&reader, "pamie", tool_call("context_save", json!({"body": "x"})))["error"]["code"],
        -32003
    );
}
