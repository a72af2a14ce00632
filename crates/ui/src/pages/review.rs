//! What was derived from memories and is for a person to judge: conflicts, beliefs and reflections.

use askama::Template;
use lorekeep_types::requests::{BeliefState, Keep};
use lorekeep_types::{
    Beliefs, Choice, Conflict, Conflicts, EVERY_PROJECT, Hit, Kind, Memories, Reflections,
    Relation, Result,
};
use serde_json::json;

use crate::diff::{Diff, escaped};
use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words;

const A_PAGE: usize = 20;

#[derive(Template)]
#[template(path = "conflicts.html")]
struct ConflictList<'a> {
    v: &'a PageRequest<'a>,
    page: Conflicts,
}

impl ConflictList<'_> {
    /// Each side has its text as HTML, in which what the other lacks is marked.
    fn sides<'c>(&self, conflict: &'c Conflict) -> [(Keep, &'c Hit, String); 2] {
        // Two long texts may differ only after their excerpts.
        let whole = |hit: &Hit| match hit.partial.then(|| self.v.memory(&hit.id)) {
            Some(Ok(memory)) => memory.text.content,
            _ => hit.excerpt.clone(),
        };
        let diff = Diff::new(&whole(&conflict.earlier), &whole(&conflict.later));
        let opening = |hit: &Hit| escaped(&hit.excerpt) + if hit.partial { "…" } else { "" };
        let [before, after] = match diff.is_slight() {
            true => diff.apart(),
            false => [&conflict.earlier, &conflict.later].map(opening),
        };
        [(Keep::Earlier, &conflict.earlier, before), (Keep::Later, &conflict.later, after)]
    }
}

pub(crate) fn conflicts(v: &PageRequest<'_>) -> Result<Page> {
    let defaults = json!({"project": EVERY_PROJECT, "limit": A_PAGE});
    let request = v.request(&["project", "state", "cursor"], defaults)?;
    Page::new("Conflicts", &ConflictList { v, page: v.engine.conflicts().list(v.who, request)? })
}

#[derive(Template)]
#[template(path = "beliefs.html")]
struct BeliefList<'a> {
    v: &'a PageRequest<'a>,
    page: Beliefs,
}

pub(crate) fn beliefs(v: &PageRequest<'_>) -> Result<Page> {
    let defaults = json!({"project": EVERY_PROJECT, "sort": "trait", "limit": A_PAGE});
    let request = v.request(&["project", "sort", "state", "cursor"], defaults)?;
    let title = if v.get("sort") == "fact" { "Facts" } else { "Persona" };
    Page::new(title, &BeliefList { v, page: v.engine.insights().beliefs(v.who, request)? })
}

#[derive(Template)]
#[template(path = "reflections.html")]
struct ReflectionList<'a> {
    v: &'a PageRequest<'a>,
    page: Reflections,
    /// A correction is a memory, which takes the place of its reflection.
    corrected: Memories,
}

pub(crate) fn reflections(v: &PageRequest<'_>) -> Result<Page> {
    let defaults = json!({"project": EVERY_PROJECT, "limit": A_PAGE});
    let request = v.request(&["project", "dismissed", "cursor"], defaults)?;
    let page = v.engine.insights().reflections(v.who, request)?;
    let mut corrected = Memories { memories: Vec::new(), next_cursor: None };
    if v.get("cursor").is_empty() && v.get("dismissed").is_empty() {
        let defaults = json!({"project": EVERY_PROJECT, "kind": Kind::Reflection, "limit": A_PAGE});
        corrected = v.engine.memories().list(v.who, v.request(&["project"], defaults)?)?;
    }
    Page::new("Reflections", &ReflectionList { v, page, corrected })
}
