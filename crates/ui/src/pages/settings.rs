//! What only an admin may see: access, people, retention, defaults, and the data as files.

use askama::Template;
use jiff::Timestamp;
use lorekeep_types::requests::Disposal;
use lorekeep_types::{
    Backup, Choice, Defaults, Grant, Kind, Permission, Policy, Result, Tier, TokenInfo, Users,
    limits,
};
use serde_json::json;

use crate::frame::Page;
use crate::page_request::PageRequest;
use crate::words;

#[derive(Template)]
#[template(path = "access.html")]
struct Access<'a> {
    v: &'a PageRequest<'a>,
    tokens: Vec<TokenInfo>,
    grants: Vec<Grant>,
}

pub(crate) fn access(v: &PageRequest<'_>) -> Result<Page> {
    let tokens = v.engine.tokens().list(v.who)?;
    let grants = v.engine.oauth().grants(v.who)?.grants;
    Page::new("Access", &Access { v, tokens, grants })
}

#[derive(Template)]
#[template(path = "people.html")]
struct People<'a> {
    v: &'a PageRequest<'a>,
    page: Users,
}

pub(crate) fn people(v: &PageRequest<'_>) -> Result<Page> {
    let page = v.engine.users().list(v.who, v.request(&["cursor"], json!({}))?)?;
    Page::new("People", &People { v, page })
}

#[derive(Template)]
#[template(path = "retention.html")]
struct Retention<'a> {
    v: &'a PageRequest<'a>,
    policies: Vec<Policy>,
    next_run: Option<Timestamp>,
}

pub(crate) fn retention(v: &PageRequest<'_>) -> Result<Page> {
    let policies = v.engine.maintenance().policies(v.who)?.policies;
    let next_run = v.engine.maintenance().next_retention(v.who)?;
    Page::new("Retention", &Retention { v, policies, next_run })
}

#[derive(Template)]
#[template(path = "defaults.html")]
struct DefaultsForm<'a> {
    v: &'a PageRequest<'a>,
    defaults: Defaults,
}

pub(crate) fn defaults(v: &PageRequest<'_>) -> Result<Page> {
    Page::new("Defaults", &DefaultsForm { v, defaults: v.engine.defaults().get(v.who)? })
}

#[derive(Template)]
#[template(path = "data.html")]
struct Data<'a> {
    v: &'a PageRequest<'a>,
    backups: Vec<Backup>,
    problem: Option<String>,
}

fn megabytes(backup: &Backup) -> String {
    format!("{:.1} MB", backup.bytes as f64 / 1e6)
}

pub(crate) fn data(v: &PageRequest<'_>) -> Result<Page> {
    v.who.require(Permission::Admin)?;
    // Import and export work even if the backup folder does not.
    let (backups, problem) = match v.engine.backups().list(v.who) {
        Ok(list) => (list.backups, None),
        Err(error) => (Vec::new(), Some(error.message)),
    };
    Page::new("Data", &Data { v, backups, problem })
}
