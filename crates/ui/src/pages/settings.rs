//! What only an admin may see: access, retention, defaults, and the data as files.

use askama::Template;
use lorekeep_types::requests::Disposal;
use lorekeep_types::{
    Backup, Choice, Defaults, Grant, Kind, Policy, Result, Tier, TokenInfo, limits,
};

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
#[template(path = "retention.html")]
struct Retention<'a> {
    v: &'a PageRequest<'a>,
    policies: Vec<Policy>,
}

pub(crate) fn retention(v: &PageRequest<'_>) -> Result<Page> {
    let policies = v.engine.maintenance().policies(v.who)?.policies;
    Page::new("Retention", &Retention { v, policies })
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
}

fn megabytes(backup: &Backup) -> String {
    format!("{:.1} MB", backup.bytes as f64 / 1e6)
}

pub(crate) fn data(v: &PageRequest<'_>) -> Result<Page> {
    Page::new("Data", &Data { v, backups: v.engine.backups().list(v.who)?.backups })
}
