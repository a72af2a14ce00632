//! A server with something of every sort in it, and the calls of the table.

use serde_json::{Value, json};

use crate::support::oauth::PASSWORD;
use crate::support::{Home, Http, tool_call};

/// In all that elm holds.
pub(super) const SECRET: &str = "zebrafinch";

pub(super) struct Row {
    pub(super) needs: &'static str,
    pub(super) method: &'static str,
    /// A tool has its name here, after its profile's if it has one.
    pub(super) path: &'static str,
    pub(super) arguments: &'static str,
}

pub(super) fn table() -> Vec<Row> {
    let lines =
        include_str!("table.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let row = |line: &'static str| {
        let (needs, call) = line.split_once(' ').unwrap();
        let mut words = call.trim().splitn(3, ' ');
        let mut next = || words.next().unwrap_or_default();
        Row { needs, method: next(), path: next(), arguments: next() }
    };
    lines.map(row).collect()
}

/// What stands for each `{name}` in the table.
pub(super) type Names = Vec<(String, String)>;

impl Row {
    pub(super) fn removes_a_project(&self) -> bool {
        self.method == "DELETE" && self.path.contains("/projects/")
    }

    /// The status and the reply.
    pub(super) fn call(&self, caller: &Http, names: &Names) -> (u16, Value) {
        let filled = |text: &str| {
            names.iter().fold(text.to_owned(), |text, (name, value)| {
                text.replace(&format!("{{{name}}}"), value)
            })
        };
        let (path, arguments) = (filled(self.path), filled(self.arguments));
        match self.method {
            "TOOL" => {
                let (profile, tool) = path.split_once('/').unwrap_or(("lorekeep", &path));
                let call = tool_call(tool, serde_json::from_str(&arguments).unwrap());
                caller.send("POST", &format!("/compat/{profile}/mcp"), call.to_string())
            }
            _ if path.ends_with("/sse") => {
                (caller.open("GET", &path, b"").unwrap().status().as_u16(), Value::Null)
            }
            method if path.starts_with("/ui") => {
                let mut page = caller.open(method, &path, arguments.as_bytes()).unwrap();
                let text = String::from_utf8_lossy(&page.body_mut().read_to_vec().unwrap())
                    .replace(&caller.url, "");
                (page.status().as_u16(), text.into())
            }
            method => caller.send(method, &path, arguments),
        }
    }
}

pub(super) fn start() -> (Home, Http) {
    let home =
        Home::new().with("LOREKEEP_PASSWORD", PASSWORD).with("LOREKEEP_AUTH_PROXIES", "127.0.0.1");
    let http = home.start();
    http.tool(
        "remember",
        json!({"content": "Staging has a port", "project": "oak", "about": ["Paylark"]}),
    );
    http.tool("remember", json!({"content": "Everyone knows Paylark", "about": ["Paylark"]}));
    (home, http)
}

/// With a `user`, all of it is private to them.
pub(super) fn fill(http: &Http, user: Option<&Http>, project: &str) -> Names {
    let (admin, http) = (http, user.unwrap_or(http));
    let post = |path, mut arguments: Value| {
        arguments["project"] = project.into();
        if user.is_some() {
            arguments["audience"] = "private".into();
        }
        http.api("POST", path, arguments)
    };
    let notes = [
        "Staging listens on 8081",
        "Staging listens on 8082",
        "I prefer zebrafinch tea",
        "Refunds go through Paylark within a day",
        "Webhooks from Paylark arrive out of order",
        "Keys for Paylark rotate quarterly",
        "Paylark rounds every fee upwards",
    ];
    let save = |content| json!({"content": content, "tags": [SECRET], "source": SECRET, "about": ["Paylark", SECRET], "pinned": true});
    let ids = notes.map(|note| post("/memories", save(note))["id"].take());
    post("/graph", json!({"from": "Paylark", "relation": SECRET, "to": "vault"}));
    // Only a session in the global scope is private.
    let home = if user.is_some() { "global" } else { project };
    http.api(
        "POST",
        "/sessions/end",
        json!({"summary": SECRET, "handoff": SECRET, "project": home}),
    );
    let session =
        http.api("POST", "/sessions", json!({"task": SECRET, "project": home}))["session"].take();
    let run = admin.api("POST", "/maintenance", json!({"jobs": "reflections"}))["id"].take();
    let first = |list: &str| http.get(&format!("/{list}?project={project}"))[list][0]["id"].take();
    let mode = if user.is_some() { "private_mirror" } else { "follow" };
    http.api(
        "POST",
        "/linked-folders",
        json!({"folder": SECRET, "project": project, "mode": mode}),
    );
    let at = &http.get(&format!("/memories/{}", ids[0].as_str().unwrap()))["at"];
    let check =
        json!({"state": "gone", "path": SECRET, "is_uncommitted": false, "is_obsolete": false});
    http.api("POST", "/reports", json!({"checks": [{"id": ids[0], "at": at, "check": check}]}));
    let names = json!({
        "log": http.get("/session-logs?project=*")["logs"][0]["id"], "folder": http.get("/linked-folders")["folders"][0]["id"],
        "id": ids[0], "project": project, "entity": "vault", "session": session, "run": run,
        "conflict": first("conflicts"), "belief": first("beliefs"), "reflection": first("reflections"),
        "user": "spare", "backup": admin.api("POST", "/backups", Value::Null)["name"], "*path": "mcp",
        "memory_id": lorekeep_types::former::as_uuid(ids[0].as_str().unwrap()), "profile": "pamie", "operation": "inspect", "stamp": "any", "name": "spare", "policy": 1, "grant": 999,
    });
    let spelled = |(key, value): (&String, &Value)| match value {
        Value::String(text) => (key.clone(), text.clone()),
        Value::Number(number) => (key.clone(), number.to_string()),
        other => panic!("{key} is {other}"),
    };
    names.as_object().unwrap().iter().map(spelled).collect()
}
