//! What only an admin may see: access, retention, defaults, and the data as files.

use askama::Template;
use lorekeep_types::requests::Disposal;
use lorekeep_types::{
    Backup, Choice, Defaults, Grant, Kind, Policy, Result, Tier, TokenInfo, limits,
};

use crate::ui::frame::Page;
use crate::ui::visit::Visit;
use crate::ui::words;

#[derive(Template)]
#[template(path = "ui/access.html")]
struct Access<'a> {
    v: &'a Visit<'a>,
    tokens: Vec<TokenInfo>,
    grants: Vec<Grant>,
}

pub(in crate::ui) fn access(v: &Visit<'_>) -> Result<Page> {
    Page::new(
        "Access",
        &Access { v, tokens: v.engine.tokens(v.who)?, grants: v.engine.grants(v.who)?.grants },
    )
}

#[derive(Template)]
#[template(path = "ui/retention.html")]
struct Retention<'a> {
    v: &'a Visit<'a>,
    policies: Vec<Policy>,
}

pub(in crate::ui) fn retention(v: &Visit<'_>) -> Result<Page> {
    Page::new("Retention", &Retention { v, policies: v.engine.policies(v.who)?.policies })
}

#[derive(Template)]
#[template(path = "ui/defaults.html")]
struct DefaultsForm<'a> {
    v: &'a Visit<'a>,
    defaults: Defaults,
}

pub(in crate::ui) fn defaults(v: &Visit<'_>) -> Result<Page> {
    Page::new("Defaults", &DefaultsForm { v, defaults: v.engine.defaults(v.who)? })
}

#[derive(Template)]
#[template(path = "ui/data.html")]
struct Data<'a> {
    v: &'a Visit<'a>,
    backups: Vec<Backup>,
}

fn megabytes(backup: &Backup) -> String {
    format!("{:.1} MB", backup.bytes as f64 / 1e6)
}

pub(in crate::ui) fn data(v: &Visit<'_>) -> Result<Page> {
    Page::new("Data", &Data { v, backups: v.engine.backups(v.who)?.backups })
}
