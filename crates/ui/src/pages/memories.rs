//! The list of memories, searched or in order of time.

use askama::Template;
use lorekeep_search::text::Query;
use lorekeep_types::ErrorCode::{InvalidArgument, NotFound, TooLarge};
use lorekeep_types::requests::{List, Recall};
use lorekeep_types::{Choice, EVERY_PROJECT, Error, Kind, Result, Tier, limits};
use serde_json::json;

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::rows::Row;
use crate::words;

/// The form has a control for each of these filters.
const CONTROLS: [&str; 7] = ["project", "kind", "tags", "tier", "pinned", "since", "until"];
/// Only links set these filters.
const CHIPS: [&str; 9] =
    ["about", "path", "source", "author", "thread", "user", "device", "client", "session"];
const HITS: usize = 30;

#[derive(Template)]
#[template(path = "memories.html")]
struct Memories<'a> {
    v: &'a PageRequest<'a>,
    found: Found,
    problem: Option<String>,
}

#[derive(Default)]
struct Found {
    rows: Vec<Row>,
    notes: Vec<String>,
    next_cursor: Option<String>,
    /// The address that shows more hits.
    more: Option<String>,
}

impl Memories<'_> {
    fn chips(&self) -> impl Iterator<Item = &'static str> {
        CHIPS.into_iter().filter(|name| !self.v.get(name).is_empty())
    }

    fn is_narrowed(&self) -> bool {
        CONTROLS.iter().chain(&CHIPS).chain(&["q"]).any(|name| !self.v.get(name).is_empty())
    }

    fn is_trash(&self) -> bool {
        self.v.get("state") == "trash"
    }
}

pub(crate) fn list(v: &PageRequest<'_>) -> Result<Page> {
    let is_searched = !v.get("q").is_empty() && matches!(v.get("state"), "" | "live");
    let (found, problem) = match if is_searched { searched(v) } else { listed(v) } {
        Ok(found) => (found, None),
        // The filters stay on the page, to be put right.
        Err(Error { code: InvalidArgument | NotFound | TooLarge, message }) => {
            (Found::default(), Some(message))
        }
        Err(error) => return Err(error),
    };
    Page::new("Memories", &Memories { v, found, problem })
}

fn searched(v: &PageRequest<'_>) -> Result<Found> {
    let defaults =
        json!({"query": v.get("q"), "project": EVERY_PROJECT, "limit": HITS, "explain": true});
    let request: Recall = v.request(&[&CONTROLS[..], &CHIPS, &["limit"]].concat(), defaults)?;
    let (recalled, query) =
        (v.engine.recall().peek(v.who, request.clone())?, Query::parse(v.get("q")));
    let has_more = recalled.hits.len() == request.limit && request.limit < limits::HITS;
    Ok(Found {
        rows: recalled.hits.into_iter().map(|hit| Row::of_hit(hit, &query)).collect(),
        notes: recalled.notes,
        next_cursor: None,
        more: has_more.then(|| v.with("limit", limits::HITS)),
    })
}

fn listed(v: &PageRequest<'_>) -> Result<Found> {
    let names = [&CONTROLS[..], &CHIPS, &["state", "cursor"]].concat();
    let request: List = v.request(&names, json!({"project": EVERY_PROJECT}))?;
    let page = v.engine.memories().list(v.who, request)?;
    let note = "Memories that have expired or are in the trash can be filtered, but not searched.";
    Ok(Found {
        rows: page.memories.into_iter().map(Row::of_memory).collect(),
        notes: Vec::from_iter((!v.get("q").is_empty()).then(|| note.to_owned())),
        next_cursor: page.next_cursor,
        more: None,
    })
}
