//! `import`: reads all of a file to check it, and only then sends it, in batches.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use lorekeep_server::{Audience, Render};
use lorekeep_transfer::{DateOrder, ExportReader, Haul, Options};
use lorekeep_types::export::Exported;
use lorekeep_types::{Imported, Projects, Stats, limits};
use serde::Serialize;
use serde_json::{Value, json};

use super::{print, progress};
use crate::cli::Import;
use crate::client::Client;
use crate::config::read_key;
use crate::project::repository_of;

/// So that other writes get their turn in between.
const BATCH_BYTES: usize = 1 << 20;
/// Of each list, unless the output is JSON.
const LINES_SHOWN: usize = 20;

/// What was found.
#[derive(Default, Serialize)]
struct Contents {
    formats: Vec<&'static str>,
    records: u64,
    /// With those in the trash.
    memories: u64,
    trashed: u64,
    versions: u64,
    projects: u64,
    sessions: u64,
    entities: u64,
    edges: u64,
    policies: u64,
    unreadable: Vec<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    imported: &'a Imported,
    policies_skipped: u64,
    #[serde(flatten)]
    contents: &'a Contents,
}

impl Contents {
    fn count(&mut self, record: &Exported) {
        self.records += 1;
        match record {
            Exported::Memory(exported) => {
                self.memories += 1;
                self.trashed += u64::from(exported.memory.deleted_at.is_some());
            }
            Exported::Version { .. } => self.versions += 1,
            Exported::Project { .. } => self.projects += 1,
            Exported::Session { .. } => self.sessions += 1,
            Exported::Entity { .. } => self.entities += 1,
            Exported::Edge { .. } => self.edges += 1,
            Exported::Policy { .. } => self.policies += 1,
            _ => {}
        }
    }

    fn told(&self, outcome: &str) -> String {
        let counts = [
            ("in the trash", self.trashed),
            ("past versions", self.versions),
            ("projects", self.projects),
            ("sessions", self.sessions),
            ("entities", self.entities),
            ("edges", self.edges),
            ("policies", self.policies),
        ];
        let counts = counts.iter().filter(|(_, count)| *count > 0);
        let counts = String::from_iter(counts.map(|(name, count)| format!(", {name}: {count}")));
        let mut lines = vec![format!(
            "Read as {}. Memories: {}{counts}.\n{outcome}",
            self.formats.join(", "),
            self.memories
        )];
        for (heading, list) in [("Could not be read:", &self.unreadable), ("Notes:", &self.notes)] {
            lines.extend((!list.is_empty()).then(|| heading.to_owned()));
            lines.extend(
                list.iter().take(LINES_SHOWN).map(|line| format!("  {}", line.replace('\n', " "))),
            );
            lines.extend(
                list.len()
                    .checked_sub(LINES_SHOWN + 1)
                    .map(|more| format!("  and {} more; --json lists all", more + 1)),
            );
        }
        lines.join("\n")
    }
}

pub(super) fn run(mut client: Client, request: &Import) -> Result<()> {
    let (path, mut contents) = (&request.path, Contents::default());
    let foreign = read(&mut client, request, &mut contents)
        .with_context(|| format!("cannot import {}, and nothing was changed", path.display()))?;
    if request.dry_run {
        let mut data = json!(contents);
        data["dry_run"] = true.into();
        return print(request.format, &data, |_| {
            contents.told("Nothing was imported, since this is a dry run.")
        });
    }
    // Another store's policy could delete what this one has.
    let skips_policies = contents.policies > 0 && {
        let stats: Stats = client.call("GET", "/stats", None)?;
        stats.memories + stats.trashed + stats.expired > 0
    };
    let as_saves = foreign.is_some();
    let records: Box<dyn Iterator<Item = Result<Exported>>> = match foreign {
        Some(records) => Box::new(records.into_iter().map(Ok)),
        None => Box::new(ExportReader::new(File::open(path)?)?.map(|record| Ok(record?))),
    };
    let bar = progress::bar();
    bar.set_length(contents.records);
    let records = bar
        .wrap_iter(records)
        .filter(|record| !(skips_policies && matches!(record, Ok(Exported::Policy { .. }))));
    let imported = send(&mut client, records, as_saves).with_context(|| {
        format!("the import of {} stopped partway. Run it again to add the rest", path.display())
    })?;
    bar.finish_and_clear();
    let note = "Its retention policies were left out, as the store had memories already. `lorekeep policy list` shows those in force.";
    contents.notes.extend(skips_policies.then(|| note.to_owned()));
    let policies_skipped = if skips_policies { contents.policies } else { 0 };
    let data = Report { imported: &imported, policies_skipped, contents: &contents };
    print(request.format, &data, |_| contents.told(&imported.render(Audience::Person)))
}

/// `None` for an export of our own, which may be of any size and so is not kept in memory.
fn read(
    client: &mut Client,
    request: &Import,
    contents: &mut Contents,
) -> Result<Option<Vec<Exported>>> {
    let (path, sort) = (&request.path, fs::metadata(&request.path)?.file_type());
    if !sort.is_file() && !sort.is_dir() {
        bail!("it is not a file or a folder");
    }
    if lorekeep_transfer::is_export(path) {
        if request.project.is_some() {
            bail!("a Lorekeep export keeps its own projects. Drop --project");
        }
        contents.formats.push("a Lorekeep export");
        ExportReader::new(File::open(path)?)?
            .try_for_each(|record| record.map(|record| contents.count(&record)))?;
        return Ok(None);
    }
    let mut haul = Haul::new(options(client, request)?);
    let spinner = progress::spinner("Reading");
    lorekeep_transfer::read(path, &mut haul).map_err(|cause| anyhow!(cause))?;
    drop(spinner);
    let records = haul.records();
    records.iter().for_each(|record| contents.count(record));
    if let Some(first) = haul.unreadable.first().filter(|_| records.is_empty()) {
        bail!("nothing in it can be read ({first})");
    }
    (contents.formats, contents.unreadable, contents.notes) =
        (Vec::from_iter(haul.formats), haul.unreadable, haul.notes);
    Ok(Some(records))
}

fn options(client: &mut Client, request: &Import) -> Result<Options> {
    let from_file = |file: &Path| read_key(file).map(|key| key.reveal());
    Ok(Options {
        project: request.project.clone(),
        key: request.key_file.as_deref().map(from_file).transpose()?.or(request.key.clone()),
        dates: request
            .dates
            .as_deref()
            .map(|order| if order == "dmy" { DateOrder::DayFirst } else { DateOrder::MonthFirst }),
        projects: client.call::<Projects>("GET", "/projects", None)?.projects,
        repository_of,
        // The store keeps microseconds.
        now: Timestamp::from_microsecond(Timestamp::now().as_microsecond())?,
    })
}

fn send(
    client: &mut Client,
    records: impl Iterator<Item = Result<Exported>>,
    as_saves: bool,
) -> Result<Imported> {
    let (mut left, mut total) = (records.peekable(), Imported::default());
    while left.peek().is_some() {
        let (mut batch, mut bytes) = (Vec::<Value>::new(), 0);
        while batch.len() < limits::BATCH
            && bytes < BATCH_BYTES
            && let Some(record) = left.next().transpose()?
        {
            bytes += serde_json::to_vec(&record)?.len();
            batch.push(serde_json::to_value(record)?);
        }
        let done: Imported = client.call(
            "POST",
            "/import",
            Some(&json!({"records": batch, "as_saves": as_saves})),
        )?;
        total.memories_created += done.memories_created;
        total.memories_existing += done.memories_existing;
        total.memories_repeated += done.memories_repeated;
        total.others_created += done.others_created;
        total.credentials_masked += done.credentials_masked;
    }
    Ok(total)
}
