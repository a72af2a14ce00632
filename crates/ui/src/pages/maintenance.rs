//! The runs of maintenance, what the next would do, and what they have superseded.

use askama::Template;
use itertools::Itertools;
use lorekeep_types::{Hit, Result, Run, Runs, Supersession, Supersessions, Tally};
use serde_json::json;

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words::{self, number};

#[derive(Template)]
#[template(path = "runs.html")]
struct List<'a> {
    v: &'a PageRequest<'a>,
    page: Runs,
}

#[derive(Template)]
#[template(path = "run.html")]
struct Shown<'a> {
    v: &'a PageRequest<'a>,
    run: Run,
}

#[derive(Template)]
#[template(path = "superseded.html")]
struct Superseded<'a> {
    v: &'a PageRequest<'a>,
    page: Supersessions,
}

fn sides(pair: &Supersession) -> [(&'static str, &Hit); 2] {
    [("Superseded", &pair.superseded), ("By", &pair.by)]
}

fn summary(run: &Run) -> String {
    let Tally { demoted, consolidated, resolved, reflected, trashed, purged } = run.tally;
    let parts = [
        (demoted, "demoted"),
        (consolidated, "consolidated"),
        (resolved, "settled"),
        (reflected, "reflected on"),
        (trashed, "trashed"),
        (purged, "erased"),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    parts.map(|(count, what)| format!("{} {what}", number(count))).join(", ")
}

pub(crate) fn list(v: &PageRequest<'_>) -> Result<Page> {
    let paging = v.request(&["cursor"], json!({}))?;
    Page::new("Maintenance", &List { v, page: v.engine.maintenance().runs(v.who, paging)? })
}

pub(crate) fn superseded(v: &PageRequest<'_>) -> Result<Page> {
    let page = v.engine.maintenance().supersessions(v.who, v.request(&["cursor"], json!({}))?)?;
    Page::new("Superseded by maintenance", &Superseded { v, page })
}

pub(crate) fn preview(v: &PageRequest<'_>) -> Result<Page> {
    let skip = v.get("cursor").parse::<u32>().unwrap_or_default();
    let request = v.request(&["now", "jobs"], json!({"dry_run": true, "skip": skip}))?;
    let mut run = v.engine.maintenance().run(v.who, request)?;
    let next = u64::from(skip) + Run::MAX_CHANGES as u64;
    run.next_cursor = (next < run.tally.total()).then(|| next.to_string());
    Page::new("Preview of maintenance", &Shown { v, run })
}

pub(crate) fn show(v: &PageRequest<'_>) -> Result<Page> {
    let run = v.engine.maintenance().read_run(v.who, v.request(&["run", "cursor"], json!({}))?)?;
    Page::new("Maintenance run", &Shown { v, run })
}
