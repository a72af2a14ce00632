//! What the store holds, and what needs attention.

use std::fmt::Display;

use askama::Template;
use lorekeep_engine::Inbox;
use lorekeep_types::requests::{Facet, Status};
use lorekeep_types::{Choice, Count, EVERY_PROJECT, Health, Result, Stats, Tier};
use serde_json::json;

use crate::cards::card;
use crate::charts::{Bar, Growth, bars};
use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::rows::Row;
use crate::words::{self, counted};

const BARS: usize = 5;
const LATEST: usize = 5;
const INBOX_ITEMS: usize = 3;
const LONG_INBOX_ITEMS: usize = 20;

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview<'a> {
    v: &'a PageRequest<'a>,
    /// Without the scope for them, only the latest memories are shown.
    figures: Option<Figures>,
    latest: Vec<Row>,
    inbox: Vec<Box<dyn Display + 'a>>,
    /// This many items wait, of which `inbox` has the first.
    waiting: u64,
    may_be_more: bool,
}

struct Figures {
    stats: Stats,
    growth: Option<Growth>,
    /// Each chart has a heading, and the filter that its bars lead to.
    charts: [(&'static str, &'static str, Vec<Bar>); 3],
    /// Each notice has the address of the page on which to deal with it.
    attention: Vec<(String, Option<&'static str>)>,
}

#[derive(Template)]
#[template(path = "welcome.html")]
struct Welcome<'a> {
    v: &'a PageRequest<'a>,
}

pub(crate) fn show(v: &PageRequest<'_>) -> Result<Page> {
    let figures = v.may("stats:read").then(|| figures(v)).transpose()?;
    let mut latest = Vec::new();
    if v.may("memory:read") || figures.is_none() {
        let request = v.request(&[], json!({"project": EVERY_PROJECT, "limit": LATEST}))?;
        let page = v.engine.memories().list(v.who, request)?;
        latest.extend(page.memories.into_iter().map(Row::of_memory));
    }
    let is_empty = |stats: &Stats| stats.memories + stats.trashed + stats.entities == 0;
    if figures.as_ref().map_or(latest.is_empty(), |figures| is_empty(&figures.stats)) {
        return Page::new("Overview", &Welcome { v });
    }
    let Inbox { items, total, may_be_more } = match v.may("memory:read") {
        true if v.get("inbox") == "long" => v.engine.inbox().list(v.who, LONG_INBOX_ITEMS)?,
        true => v.engine.inbox().list(v.who, INBOX_ITEMS)?,
        false => Inbox::default(),
    };
    let inbox = items.into_iter().map(|item| card(v, item)).collect();
    Page::new("Overview", &Overview { v, figures, latest, inbox, waiting: total, may_be_more })
}

fn figures(v: &PageRequest<'_>) -> Result<Figures> {
    let request = Status { project: None, by: vec![Facet::Date, Facet::Tier, Facet::Kind] };
    let stats = v.engine.status().stats(v.who, request)?;
    let by = |facet| {
        stats.breakdowns.iter().find(|own| own.by == facet).map_or(&[][..], |own| &own.counts)
    };
    let tier = |name: &&str| {
        let count = by(Facet::Tier).iter().find(|count| count.name == *name);
        Count { name: (*name).to_owned(), memories: count.map_or(0, |count| count.memories) }
    };
    let today = v.who.labels().timezone.day(v.engine.now());
    let largest = |counts: &[Count]| bars(&counts[..counts.len().min(BARS)]);
    Ok(Figures {
        growth: Growth::new(by(Facet::Date), stats.memories, today),
        charts: [
            ("Tiers", "tier", bars(&Vec::from_iter(Tier::NAMES.iter().map(tier)))),
            ("Commonest kinds", "kind", largest(by(Facet::Kind))),
            ("Largest projects", "project", largest(&stats.projects)),
        ],
        attention: attention(&stats, stuck_folders(v)?),
        stats,
    })
}

fn stuck_folders(v: &PageRequest<'_>) -> Result<u64> {
    let all = v.may("memory:read").then(|| v.engine.reports().folders(v.who)).transpose()?;
    Ok(all.iter().flat_map(|all| &all.folders).filter(|own| !own.warnings.is_empty()).count()
        as u64)
}

fn attention(stats: &Stats, stuck_folders: u64) -> Vec<(String, Option<&'static str>)> {
    let llm_failed = stats.llm.as_ref().map_or(0, |llm| llm.failed);
    let mut items = Vec::new();
    let mut note = |count: u64, one, many, rest, page| {
        items.extend((count > 0).then(|| (format!("{} {rest}", counted(count, one, many)), page)));
    };
    let expired = Some("/ui/memories?state=expired");
    note(stats.expired, "memory has", "memories have", "expired", expired);
    let folders = Some("/ui/projects/folders");
    note(stuck_folders, "linked folder is", "linked folders are", "not up to date", folders);
    let not_embedded = "could not be embedded, and will be tried again";
    note(stats.failed, "memory", "memories", not_embedded, None);
    note(llm_failed, "job", "jobs", "of the LLM failed, and will be tried again", None);
    let llm = stats.llm.as_ref().map(|llm| &llm.model);
    for model in [&stats.embedder, &stats.reranker].into_iter().chain(llm) {
        if let Health::Failing { error } = &model.health {
            items.push((format!("{} is unavailable: {error}", model.name), None));
        }
    }
    items
}
