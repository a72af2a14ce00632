//! `import`: sends a file or a folder in batches, and reports on all of it.

use lorekeep_checkout::Repository;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use lorekeep_server::{Recipient, Render};
use lorekeep_transfer::{Contents, DateOrder, ExportReader, ImportBatch, Options, Part};
use lorekeep_types::export::Exported;
use lorekeep_types::{Imported, Stats};
use serde::Serialize;
use serde_json::json;

use super::here::enter;
use super::progress::{self, Share};
use super::upload;
use crate::cli::Import;
use crate::client::Client;
use crate::config::read_key;
use crate::output::print;

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    imported: &'a Imported,
    #[serde(flatten)]
    contents: &'a Contents,
}

pub(super) fn run(mut client: Client, request: &Import) -> Result<()> {
    let sort = fs::metadata(&request.path).with_context(|| refusal(request))?.file_type();
    ensure!(sort.is_file() || sort.is_dir(), "{}: it is not a file or a folder", refusal(request));
    let (contents, imported) = match lorekeep_transfer::is_export(&request.path) {
        true => import_export(&mut client, request)?,
        false => import_files(&mut client, request)?,
    };
    if request.dry_run {
        let mut data = json!(contents);
        data["dry_run"] = true.into();
        return print(request.format, &data, |_| {
            contents.report("Nothing was imported, since this is a dry run.")
        });
    }
    let data = Report { imported: &imported, contents: &contents };
    print(request.format, &data, |_| contents.report(&imported.render(Recipient::Person)))
}

fn refusal(request: &Import) -> String {
    format!("cannot import {}, and nothing was changed", request.path.display())
}

fn interruption(request: &Import) -> String {
    format!(
        "the import of {} stopped partway. Run it again to add the rest",
        request.path.display()
    )
}

/// An export of our own is read twice, so that none of it is sent unless all of it is sound.
fn import_export(client: &mut Client, request: &Import) -> Result<(Contents, Imported)> {
    let records = || anyhow::Ok(ExportReader::new(File::open(&request.path)?)?);
    let mut contents = Contents::of_export();
    let mut check = || {
        ensure!(
            request.project.is_none(),
            "a Lorekeep export keeps its own projects. Drop --project"
        );
        Ok(records()?.try_for_each(|record| record.map(|record| contents.count(&record)))?)
    };
    check().with_context(|| refusal(request))?;
    if request.dry_run {
        return Ok((contents, Imported::default()));
    }
    let skips_policies = !client.get::<Stats>("/stats")?.is_empty();
    if skips_policies {
        contents.skip_policies();
    }
    let bar = progress::bar();
    bar.set_length(contents.records);
    let records = bar.wrap_iter(records()?.map(|record| Ok(record?)));
    let records =
        records.filter(|record| !(skips_policies && matches!(record, Ok(Exported::Policy { .. }))));
    let imported = upload::send(client, records, false, request.restore)
        .with_context(|| interruption(request))?;
    Ok((contents, imported))
}

fn import_files(client: &mut Client, request: &Import) -> Result<(Contents, Imported)> {
    let options = options(client, request).with_context(|| refusal(request))?;
    let (mut imported, mut progress) = (Imported::default(), Share::start());
    let read = |batch: &mut ImportBatch| lorekeep_transfer::read(&request.path, batch);
    let send = |part: Part| {
        if !request.dry_run {
            imported +=
                upload::send(client, part.records.into_iter().map(Ok), true, request.restore)?;
        }
        progress.set(part.progress);
        anyhow::Ok(())
    };
    let read = lorekeep_transfer::read_in_parts(options, read, send)
        .with_context(|| interruption(request))?;
    let failure =
        || if imported.outcomes.is_empty() { refusal(request) } else { interruption(request) };
    let mut contents = read.map_err(|cause| anyhow!(cause).context(failure()))?;
    contents.settle(&mut imported);
    Ok((contents, imported))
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
        encoding: request.encoding,
        text_column: request.text_column.clone(),
        ..upload::options(client, place.as_ref())?
    })
}
