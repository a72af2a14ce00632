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

fn total(run: &Run) -> u64 {
    let Tally { demoted, consolidated, resolved, reflected, trashed, purged } = run.tally;
    demoted + consolidated + resolved + reflected + trashed + purged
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
    let run = v
        .engine
        .maintenance()
        .run(v.who, v.request(&["now", "jobs"], json!({"dry_run": true}))?)?;
    Page::new("Preview of maintenance", &Shown { v, run })
}

pub(crate) fn show(v: &PageRequest<'_>) -> Result<Page> {
    let run = v.engine.maintenance().read_run(v.who, v.request(&["run", "cursor"], json!({}))?)?;
    Page::new("Maintenance run", &Shown { v, run })
}
