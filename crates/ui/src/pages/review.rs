//! What was derived from memories and is for a person to judge: conflicts, beliefs and reflections.

use askama::Template;
use lorekeep_types::requests::BeliefState;
use lorekeep_types::{
    Beliefs, Choice, Conflicts, EVERY_PROJECT, Kind, Memories, Reflections, Result,
};
use serde_json::json;

use crate::cards::ConflictCard;
use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words;

const A_PAGE: usize = 20;

#[derive(Template)]
#[template(path = "conflicts.html")]
struct ConflictList<'a> {
    v: &'a PageRequest<'a>,
    cards: Vec<ConflictCard<'a>>,
    next_cursor: Option<String>,
}

pub(crate) fn conflicts(v: &PageRequest<'_>) -> Result<Page> {
    let defaults = json!({"project": EVERY_PROJECT, "limit": A_PAGE});
    let request = v.request(&["project", "state", "cursor"], defaults)?;
    let Conflicts { conflicts, next_cursor } = v.engine.conflicts().list(v.who, request)?;
    let cards = conflicts.into_iter().map(|conflict| ConflictCard { v, conflict }).collect();
    Page::new("Conflicts", &ConflictList { v, cards, next_cursor })
}

#[derive(Template)]
#[template(path = "beliefs.html")]
struct BeliefList<'a> {
    v: &'a PageRequest<'a>,
    page: Beliefs,
    /// The persona has these in their own words, whether or not a trait was read from them.
    preferences: Memories,
}

pub(crate) fn beliefs(v: &PageRequest<'_>) -> Result<Page> {
    let defaults = json!({"project": EVERY_PROJECT, "sort": "trait", "limit": A_PAGE});
    let request = v.request(&["project", "sort", "state", "cursor"], defaults)?;
    let title = if v.get("sort") == "fact" { "Facts" } else { "Persona" };
    let mut preferences = Memories { memories: Vec::new(), next_cursor: None };
    if v.get("sort") != "fact"
        && v.get("cursor").is_empty()
        && ["", "current"].contains(&v.get("state"))
    {
        let defaults = json!({"project": EVERY_PROJECT, "kind": Kind::Preference, "limit": A_PAGE});
        preferences = v.engine.memories().list(v.who, v.request(&["project"], defaults)?)?;
    }
    Page::new(
        title,
        &BeliefList { v, page: v.engine.insights().beliefs(v.who, request)?, preferences },
    )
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
