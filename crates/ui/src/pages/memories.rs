//! The list of memories, searched or in order of time.

use askama::Template;
use itertools::Itertools;
use lorekeep_search::text::{Query, TermCounts};
use lorekeep_types::ErrorCode::{InvalidArgument, NotFound, TooLarge};
use lorekeep_types::requests::{Facet, List, Order, Paging, Recall, Request, Status};
use lorekeep_types::{
    Choice, EVERY_PROJECT, Error, GLOBAL, Hit, Kind, Memory, Result, Tier, limits,
};
use serde_json::{Value, json};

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
const MAX_SCANNED_PAGES: usize = 10;
const SUGGESTED_TAGS: usize = 5;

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
    /// A search has none.
    total: Option<u64>,
    similar_tags: Vec<String>,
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

    fn weak_hits(&self) -> usize {
        self.found.rows.iter().filter(|row| row.weak).count()
    }

    fn is_trash(&self) -> bool {
        self.v.get("state") == "trash"
    }
}

pub(crate) fn list(v: &PageRequest<'_>) -> Result<Page> {
    let (found, problem) = match found(v) {
        Ok(found) => (found, None),
        // The filters stay on the page, to be put right.
        Err(Error { code: InvalidArgument | NotFound | TooLarge, message }) => {
            (Found::default(), Some(message))
        }
        Err(error) => return Err(error),
    };
    Page::new("Memories", &Memories { v, found, problem })
}

/// Returns the filters that the address sets. People write a tag with a `#`, which it seldom has.
fn filters(v: &PageRequest<'_>, keeps_hash: bool) -> Value {
    let given = CONTROLS.iter().chain(&CHIPS).filter(|name| !v.get(name).is_empty());
    let mut filters = Value::from_iter(
        [("project", EVERY_PROJECT)].into_iter().chain(given.map(|name| (*name, v.get(name)))),
    );
    if !keeps_hash {
        filters["tags"] =
            v.get("tags").split(',').map(|tag| tag.trim().trim_start_matches('#')).join(",").into();
    }
    filters
}

fn found(v: &PageRequest<'_>) -> Result<Found> {
    let find = match (v.get("q"), v.get("state")) {
        ("", _) => listed,
        (_, "" | "live") => searched,
        _ => scanned,
    };
    let mut found = find(v, filters(v, true))?;
    if found.rows.is_empty() && v.get("tags").contains('#') {
        found = find(v, filters(v, false))?;
    }
    if found.rows.is_empty() && !v.get("tags").is_empty() && v.may("stats:read") {
        found.similar_tags = similar_tags(v)?;
    }
    Ok(found)
}

fn similar_tags(v: &PageRequest<'_>) -> Result<Vec<String>> {
    let stats = v.engine.status().stats(v.who, Status { project: None, by: vec![Facet::Tag] })?;
    let typed = v.get("tags").trim_start_matches('#').to_lowercase();
    let known = stats.breakdowns.into_iter().flat_map(|own| own.counts).map(|count| count.name);
    let distance = |tag: &String| {
        (
            !tag.to_lowercase().contains(&typed),
            strsim::damerau_levenshtein(&tag.to_lowercase(), &typed),
        )
    };
    Ok(known
        .filter(|tag| tag != v.get("tags"))
        .sorted_by_cached_key(distance)
        .take(SUGGESTED_TAGS)
        .collect())
}

fn searched(v: &PageRequest<'_>, mut arguments: Value) -> Result<Found> {
    (arguments["query"], arguments["explain"], arguments["limit"]) =
        (v.get("q").into(), true.into(), HITS.into());
    let request: Recall = v.request(&["limit"], arguments)?;
    let search = |limit| v.engine.recall().peek(v.who, Recall { limit, ..request.clone() });
    // A recall in a project includes global memories, and a list does not.
    let is_listed = |hit: &Hit| {
        hit.project.is_some() || ["", GLOBAL, EVERY_PROJECT].contains(&v.get("project"))
    };
    let mut recalled = search(request.limit)?;
    if recalled.hits.len() == request.limit && !recalled.hits.iter().all(is_listed) {
        recalled = search(limits::HITS)?;
    }
    let query = Query::parse(v.get("q"));
    let hits = recalled.hits.into_iter().filter(is_listed).take(request.limit);
    let rows = hits.map(|hit| Row::of_hit(hit, &query)).collect_vec();
    let has_more = rows.len() == request.limit && request.limit < limits::HITS;
    let more = has_more.then(|| v.with("limit", limits::HITS));
    Ok(Found { rows, notes: recalled.notes, more, ..Found::default() })
}

fn list_request(v: &PageRequest<'_>, mut arguments: Value) -> Result<List> {
    if v.get("state") == "trash" {
        arguments["order"] = json!(Order::Deleted);
    }
    v.request(&["state", "cursor"], arguments)
}

fn listed(v: &PageRequest<'_>, arguments: Value) -> Result<Found> {
    let request = list_request(v, arguments)?;
    let total = Some(v.engine.memories().count(v.who, &request.selection)?);
    let page = v.engine.memories().list(v.who, request)?;
    let rows = page.memories.into_iter().map(Row::of_memory).collect();
    Ok(Found { rows, total, next_cursor: page.next_cursor, ..Found::default() })
}

/// Recall does not reach what has expired or is in the trash, so that is read through for all the words.
fn scanned(v: &PageRequest<'_>, arguments: Value) -> Result<Found> {
    let (mut request, query) = (list_request(v, arguments)?, Query::parse(v.get("q")));
    request.paging.limit = limits::HITS;
    let (mut found, terms) = (Found::default(), query.terms());
    let has_all = |memory: &Memory| {
        let own = TermCounts::of(memory.text.searched_fields());
        terms.iter().all(|term| own.count(*term) > 0)
    };
    for _ in 0..MAX_SCANNED_PAGES {
        let page = v.engine.memories().list(v.who, request.clone())?;
        found.rows.extend(
            page.memories.into_iter().filter(has_all).map(|memory| Row::of_match(memory, &query)),
        );
        found.next_cursor = page.next_cursor;
        match found.next_cursor.as_ref().filter(|_| found.rows.len() < HITS) {
            Some(cursor) => request.paging.after = Paging::parse(json!({"cursor": cursor}))?.after,
            None => return Ok(found),
        }
    }
    found.notes.push("There is more to search. The next page goes on.".to_owned());
    Ok(found)
}
