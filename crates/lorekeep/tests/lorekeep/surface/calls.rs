//! What no schema describes, learnt by making the calls in `tests/surface/calls.txt`.

use std::collections::HashMap;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::record::Surface;
use super::shapes::{add_sample, fields, list, text, type_of};
use crate::profiles::mcp;
use crate::support::oauth::OAuth;
use crate::support::{Home, Http, tool_call};

pub(super) struct Calls<'a> {
    pub(super) surface: &'a mut Surface,
    pub(super) home: &'a Home,
    pub(super) http: &'a Http,
    /// Another server, which is sent wrong and partial calls that may change what it holds.
    pub(super) spare: &'a Http,
    pub(super) names: HashMap<String, String>,
}

impl Calls<'_> {
    pub(super) fn make_all(&mut self, script: &str) {
        let client = OAuth::register(self.http, "Surface");
        add_sample(self.surface, "route POST /oauth/token gives", &client.tokens(&[]));
        self.names.insert("client".to_owned(), client.id);
        for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (call, naming) = line.split_once(" => ").unwrap_or((line, ""));
            let reply = match call.split_once(' ').unwrap() {
                ("TOOL", rest) => self.tool(rest),
                ("RUN", rest) => self.command(rest),
                ("SET", rest) => self.setting(rest),
                (method, rest) => self.route(method, rest),
            };
            if let Some((name, pointer)) = naming.split_once(' ') {
                let value = reply.pointer(pointer).unwrap_or_else(|| panic!("{line}: {reply}"));
                self.names.insert(name.to_owned(), text(value).to_owned());
            }
        }
    }

    fn filled(&self, text: &str) -> String {
        let name = Regex::new(r"\{(\w+)\}").unwrap();
        name.replace_all(text, |found: &Captures<'_>| self.names[&found[1]].clone()).into()
    }

    fn tool(&mut self, call: &str) -> Value {
        let [profile, tool, arguments] = Vec::from_iter(call.splitn(3, ' '))[..] else {
            panic!("{call} lacks a part")
        };
        let arguments = serde_json::from_str(&self.filled(arguments)).unwrap();
        let result = mcp(self.http, profile, tool_call(tool, arguments))["result"].take();
        assert_eq!(result["isError"], false, "{call}: {result}");
        let as_text = &result["content"][0]["text"];
        let as_text = serde_json::from_str(text(as_text)).unwrap_or(as_text.clone());
        let mut reply = json!({"text": as_text});
        if let Some(structured) = result.get("structuredContent") {
            reply["structured"] = structured.clone();
        }
        for (part, value) in fields(&reply) {
            add_sample(self.surface, &format!("tool {profile} {tool} gives {part}"), value);
        }
        self.home.wait_until_embedded();
        reply
    }

    fn route(&mut self, method: &str, call: &str) -> Value {
        let (route, body) = call.split_once(' ').unwrap_or((call, ""));
        let (path, body) = (self.filled(route), self.filled(body));
        let mut response = self.http.open(method, &path, body.as_bytes()).unwrap();
        let key = format!("route {method} {route}");
        let status = response.status().as_str().to_owned();
        let media_type = response.body().mime_type().unwrap_or("nothing").to_owned();
        let is_json = media_type == "application/json" && method != "HEAD";
        let reply = if is_json { response.body_mut().read_json().unwrap() } else { Value::Null };
        // Its schema has all of this already.
        if self.surface.0.contains_key(&format!("{key} takes")) && path.starts_with("/api/v1") {
            assert_eq!(status, "200", "{call}: {reply}");
        } else {
            self.surface.add(&format!("{key} gives status"), &status);
            match is_json {
                true => add_sample(self.surface, &format!("{key} gives body"), &reply),
                false => _ = self.surface.add(&format!("{key} gives body"), &media_type),
            }
        }
        if let (true, Ok(arguments)) = (path.starts_with("/compat"), serde_json::from_str(&body)) {
            let ask = |body: &Value| self.spare.send(method, &path, body.to_string());
            self.surface.add(&format!("{key} takes"), "object");
            add_arguments(self.surface, &format!("{key} takes"), (&arguments, ""), &ask);
        }
        if method != "GET" {
            self.home.wait_until_embedded();
        }
        reply
    }

    fn command(&mut self, call: &str) -> Value {
        let output = self.home.command(&Vec::from_iter(self.filled(call).split(' '))).output();
        let (output, key) = (output.unwrap(), format!("command {call} gives"));
        self.surface.add(&format!("{key} status"), &output.status.code().unwrap().to_string());
        let reply = serde_json::from_slice(&output.stdout).unwrap_or_default();
        if call.contains("--json") {
            add_sample(self.surface, &format!("{key} output"), &reply);
        }
        reply
    }

    fn setting(&mut self, call: &str) -> Value {
        let (name, values) = call.split_once(' ').unwrap();
        let flag = format!("--{}", name.replace('_', "-"));
        let accepts = |value: &&str| {
            self.home.command(&["status", &flag, value]).output().unwrap().status.success()
        };
        assert!(!accepts(&"no such choice"), "status does not check {name}");
        for value in Vec::from_iter(values.split(' ').filter(accepts)) {
            self.surface.add(&format!("setting {name} takes {value}"), "text");
        }
        Value::Null
    }
}

/// Adds those arguments of the object at `pointer` that the route reads. These routes ignore an
/// argument that they do not know, so it is known only if a wrong value for it is refused by name.
fn add_arguments(
    surface: &mut Surface,
    key: &str,
    (body, pointer): (&Value, &str),
    ask: &dyn Fn(&Value) -> (u16, Value),
) {
    let choices = Regex::new("one of (.*), not ").unwrap();
    for (name, value) in fields(body.pointer(pointer).unwrap()) {
        let (key, pointer) = (format!("{key} {name}"), format!("{pointer}/{name}"));
        let refusal = |other: Value| {
            let mut body = body.clone();
            *body.pointer_mut(&pointer).unwrap() = other;
            let (status, reply) = ask(&body);
            let message = reply["error"].as_str().unwrap_or_default().to_owned();
            (status == 400 && message.contains(name)).then_some(message)
        };
        if refusal(json!([[{}]])).is_none() {
            continue;
        }
        let item = surface.add(&key, &type_of(value).unwrap());
        item.required = refusal(Value::Null).is_some();
        let rule = refusal(json!("no such choice")).unwrap_or_default();
        if let Some(found) = choices.captures(&rule) {
            item.choices = found[1].split(", ").map(str::to_owned).collect();
        }
        if list(value).first().is_some_and(Value::is_object) {
            add_arguments(surface, &key, (body, &format!("{pointer}/0")), ask);
        }
    }
}
