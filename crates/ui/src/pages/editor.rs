//! The form for a new memory, or for changing one.

use askama::Template;
use lorekeep_types::details::{Grant, Progress, SnippetType};
use lorekeep_types::{Choice, Kind, Permission, Result, Text};
use serde_json::{Value, json};

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words::{self, plain};

#[derive(Template)]
#[template(path = "editor.html")]
struct Editor<'a> {
    v: &'a PageRequest<'a>,
    memory: Value,
}

impl Editor<'_> {
    /// Finds a field's value by the name of its control, such as `details.status`.
    fn value(&self, name: &str) -> String {
        match name.split('.').fold(&self.memory, |value, part| &value[part]) {
            Value::Object(object) if object.is_empty() => String::new(),
            object @ Value::Object(_) => format!("{object:#}"),
            Value::Array(cues) if name == "cues" => {
                Vec::from_iter(cues.iter().map(plain)).join("\n")
            }
            other => plain(other),
        }
    }

    fn linked_file(&self) -> Option<&str> {
        self.memory["metadata"][Text::LINKED_FILE].as_str()
    }

    fn is_new(&self) -> bool {
        self.memory["id"].is_null()
    }
}

pub(crate) fn blank(v: &PageRequest<'_>) -> Result<Page> {
    v.who.require(Permission::Write)?;
    let memory = json!({"project": v.get("project"), "kind": v.get("kind")});
    Page::new("New memory", &Editor { v, memory })
}

pub(crate) fn filled(v: &PageRequest<'_>) -> Result<Page> {
    v.who.require(Permission::Write)?;
    Page::new("Edit memory", &Editor { v, memory: json!(v.memory(&v.get("id").parse()?)?) })
}
