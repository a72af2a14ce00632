//! One memory: what it says, what it is linked to, and how it has changed.

use askama::Template;
use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_server::deadline;
use lorekeep_types::details::{DUE, due, evidence};
use lorekeep_types::requests::{Inspect, ListVersions};
use lorekeep_types::{Inspected, Kind, Lifecycle, Links, Memory, MemoryId, Result};
use serde_json::{Value, json};

use crate::diff::Diff;
use crate::frame::Page;
use crate::highlight::Highlighter;
use crate::markdown;
use crate::page_request::PageRequest;
use crate::words::{self, headline, plain};

const VERSIONS_A_PAGE: u32 = 20;

#[derive(Template)]
#[template(path = "memory.html")]
struct Shown<'a> {
    v: &'a PageRequest<'a>,
    memory: Memory,
    links: Links,
    standing: Lifecycle,
}

impl Shown<'_> {
    fn detail(&self, name: &str) -> String {
        self.memory.text.details.get(name).map(plain).unwrap_or_default()
    }

    fn content_html(&self) -> String {
        let content = &self.memory.text.content;
        match self.memory.kind {
            Kind::Snippet if !content.trim_start().starts_with("```") => {
                Highlighter::new().block(content, &self.detail("language"))
            }
            _ => markdown::to_html(content),
        }
    }

    /// A browser would change the line breaks of the bare text.
    fn content_json(&self) -> String {
        json!(self.memory.text.content).to_string()
    }

    fn references(&self) -> [(&str, Vec<MemoryId>); 2] {
        let Memory { text, supersedes, .. } = &self.memory;
        [("Evidence", evidence(&text.details)), ("Supersedes", supersedes.clone())]
    }

    fn due(&self) -> Option<String> {
        due(&self.memory.text.details).map(deadline)
    }

    fn permission_expires(&self) -> Option<Timestamp> {
        self.detail("permission_expires").parse().ok()
    }

    /// Lists the details that the page has no special place for.
    fn other_details(&self) -> impl Iterator<Item = (&String, &Value)> {
        let is_special =
            |name: &str| self.memory.kind == Kind::Agent || ["evidence", DUE].contains(&name);
        self.memory.text.details.iter().filter(move |(name, _)| !is_special(name))
    }

    /// Each is also a filter of the list.
    fn origins(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let (text, by) = (&self.memory.text, &self.memory.created_by);
        let all = [
            ("author", &text.author),
            ("thread", &text.thread),
            ("source", &text.source),
            ("user", &by.user),
            ("client", &by.client),
            ("device", &by.device),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)))
    }
}

pub(crate) fn show(v: &PageRequest<'_>) -> Result<Page> {
    let Inspected { memory, links, standing, .. } =
        v.engine.memories().peek(v.who, Inspect::of(v.get("id").parse()?))?;
    Page::new(headline(&memory.text), &Shown { v, memory, links, standing })
}

#[derive(Template)]
#[template(path = "history.html")]
struct History<'a> {
    v: &'a PageRequest<'a>,
    memory: &'a Memory,
    steps: Vec<Step<'a>>,
    next_cursor: Option<String>,
}

impl History<'_> {
    /// Says what restoring this version would change.
    fn effect_of(&self, version: &Memory) -> String {
        let effect = |field: String| match field.as_str() {
            "pinned" => if version.pinned { "pins it" } else { "unpins it" }.to_owned(),
            "project" => format!("moves it to {}", version.project.as_deref().unwrap_or("global")),
            _ => format!("changes its {}", field.replace('_', " ")),
        };
        // Restoring never changes the audience, and the scope follows from the project and the path.
        let fields = version.differences(self.memory).into_iter();
        fields
            .filter(|field| !["audience", "scope"].contains(&field.as_str()))
            .map(effect)
            .join(", ")
    }
}

struct Step<'a> {
    version: &'a Memory,
    /// Each field that it changed.
    changes: Vec<(String, Diff)>,
}

pub(crate) fn history(v: &PageRequest<'_>) -> Result<Page> {
    let id = v.get("id").parse()?;
    let memory = v.memory(&id)?;
    let last = v.get("cursor").parse().unwrap_or(u32::MAX).min(memory.version);
    // The one before the page is read too, for the oldest to be compared with.
    let before_page = last.saturating_sub(VERSIONS_A_PAGE);
    let mut versions = Vec::new();
    for number in before_page.max(1)..=last {
        let one = ListVersions { limit: 1, ..ListVersions::from_version(id.clone(), number) };
        let found = v.engine.memories().versions(v.who, one)?.versions.pop();
        versions.extend(found.filter(|found| found.version == number));
    }
    let step = |index: usize| {
        let version = &versions[index];
        let before = versions[..index].last();
        let (old, new) = (json!(before), json!(version));
        let fields =
            before.map_or_else(|| vec!["content".to_owned()], |before| version.differences(before));
        let change = |field: String| {
            let diff = Diff::new(&spelled_out(&old[&field]), &spelled_out(&new[&field]));
            (field, diff)
        };
        Step { version, changes: fields.into_iter().map(change).collect() }
    };
    let on_page = (0..versions.len()).rev().filter(|index| versions[*index].version > before_page);
    let next_cursor = (before_page > 0).then(|| before_page.to_string());
    let history = History { v, memory: &memory, steps: on_page.map(step).collect(), next_cursor };
    Page::new(format!("History of {}", headline(&memory.text)), &history)
}

fn spelled_out(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| format!("{name}: {}\n", plain(value))).collect()
        }
        other => plain(other),
    }
}
