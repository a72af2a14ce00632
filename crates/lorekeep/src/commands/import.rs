//! `import`: reads all of a file to check it, and only then sends it, in batches.

use lorekeep_checkout::Repository;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use lorekeep_server::{Recipient, Render};
use lorekeep_transfer::{Contents, DateOrder, ExportReader, ImportBatch, Options};
use lorekeep_types::Imported;
use lorekeep_types::export::Exported;
use serde::Serialize;
use serde_json::json;

use super::here::enter;
use super::{progress, upload};
use crate::cli::Import;
use crate::client::Client;
use crate::config::read_key;
use crate::output::print;

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    imported: &'a Imported,
    policies_skipped: u64,
    #[serde(flatten)]
    contents: &'a Contents,
}

pub(super) fn run(mut client: Client, request: &Import) -> Result<()> {
    let path = &request.path;
    let (mut contents, foreign) = read(&mut client, request)
        .with_context(|| format!("cannot import {}, and nothing was changed", path.display()))?;
    if request.dry_run {
        let mut data = json!(contents);
        data["dry_run"] = true.into();
        return print(request.format, &data, |_| {
            contents.report("Nothing was imported, since this is a dry run.")
        });
    }
    let skips_policies = contents.skips_policies(|| client.get("/stats"))?;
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
    let imported =
        upload::send(&mut client, records, as_saves, request.restore).with_context(|| {
            format!(
                "the import of {} stopped partway. Run it again to add the rest",
                path.display()
            )
        })?;
    bar.finish_and_clear();
    let policies_skipped = if skips_policies { contents.policies } else { 0 };
    let data = Report { imported: &imported, policies_skipped, contents: &contents };
    print(request.format, &data, |_| contents.report(&imported.render(Recipient::Person)))
}

/// Returns no records for an export of our own, which may be of any size and so is not kept in
/// memory.
fn read(client: &mut Client, request: &Import) -> Result<(Contents, Option<Vec<Exported>>)> {
    let (path, sort) = (&request.path, fs::metadata(&request.path)?.file_type());
    ensure!(sort.is_file() || sort.is_dir(), "it is not a file or a folder");
    if lorekeep_transfer::is_export(path) {
        ensure!(
            request.project.is_none(),
            "a Lorekeep export keeps its own projects. Drop --project"
        );
        let mut contents = Contents::of_export();
        ExportReader::new(File::open(path)?)?
            .try_for_each(|record| record.map(|record| contents.count(&record)))?;
        return Ok((contents, None));
    }
    let mut batch = ImportBatch::new(options(client, request)?);
    let spinner = progress::spinner("Reading");
    lorekeep_transfer::read(path, &mut batch).map_err(|cause| anyhow!(cause))?;
    drop(spinner);
    let (contents, records) = Contents::of_batch(batch).map_err(|cause| anyhow!(cause))?;
    Ok((contents, Some(records)))
}

fn options(client: &mut Client, request: &Import) -> Result<Options> {
    let from_file = |file: &Path| read_key(file).map(|key| key.reveal());
    let order = |name| if name == "dmy" { DateOrder::DayFirst } else { DateOrder::MonthFirst };
    let place = request.project.is_none().then(|| enter(client)).transpose()?;
    let is_within = |git: &Repository| {
        fs::canonicalize(&request.path).is_ok_and(|path| path.starts_with(&git.root))
    };
    let place = place.filter(|place| place.repository.as_ref().is_some_and(is_within));
    match &place {
        Some(place) => place.require_enabled()?,
        None => drop(client.enter(None)?),
    }
    Ok(Options {
        project: request.project.clone(),
        key: request.key_file.as_deref().map(from_file).transpose()?.or(request.key.clone()),
        dates: request.dates.as_deref().map(order),
        ..upload::options(client, place.as_ref())?
    })
}
