//! Brings one linked folder up to date.

use anyhow::Result;
use lorekeep_types::{LinkMode, Zone};

use super::choices::Choices;
use super::registry::Link;
use super::report::Report;
use super::{follow, mirror};
use crate::client::Client;
use crate::place::Place;

pub(crate) fn sync(client: &mut Client, link: &Link, choices: Choices) -> Report {
    let mut report =
        Report { folder: link.folder.clone(), project: link.project.clone(), ..Report::default() };
    // A file must mean the same on every machine, so a bare date in it is in UTC.
    client.labels.timezone = Zone::UTC;
    report.error = Zone::UTC
        .enter(|| run(client, link, choices, &mut report))
        .err()
        .map(|error| format!("{error:#}"));
    report
}

fn run(client: &mut Client, link: &Link, choices: Choices, report: &mut Report) -> Result<()> {
    let Some(_only_one) = link.lock(client.folder())? else { return Ok(()) };
    let nearest = link.folder.ancestors().find(|folder| folder.is_dir());
    let place = Place::of(nearest.map(Into::into), client.folder())?;
    place.require_enabled()?;
    match link.mode {
        LinkMode::Follow => follow::run(client, link, choices, report),
        _ => mirror::run(
            client,
            link,
            place.repository.map(|git| git.root).as_deref(),
            choices,
            report,
        ),
    }
}
