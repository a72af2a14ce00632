//! Imports a file that a browser sends.

use std::path::Path;

use axum::extract::{Query, Request, State};
use axum::{Extension, Json};
use lorekeep_engine::{Engine, Principal};
use lorekeep_server::failure::Failure;
use lorekeep_server::http::body;
use lorekeep_server::{App, Recipient, Render};
use lorekeep_transfer::{Contents, DateOrder, ExportReader, ImportBatch, Options};
use lorekeep_types::export::{Exported, Import};
use lorekeep_types::requests::Status;
use lorekeep_types::{Error, Imported, Permission, Result, limits, quoted};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Upload {
    /// This is the name of the file.
    name: String,
    project: Option<String>,
    dates: Option<DateOrder>,
    #[serde(default)]
    dry_run: bool,
    #[serde(default)]
    restore: bool,
}

pub(crate) async fn import(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
    request: Request,
) -> Result<Json<Value>, Failure> {
    who.require(Permission::Admin)?;
    let (parts, body) = request.into_parts();
    let (bytes, permit) = body::read(&app, &parts.headers, body).await?;
    let Query(upload) = Query::<Upload>::try_from_uri(&parts.uri)
        .map_err(|error| Error::invalid(format!("{error}.")))?;
    let report =
        app.call_or_write(true, move |engine| (upload.run(engine, &who, &bytes), permit).0).await?;
    Ok(Json(json!({"report": report})))
}

impl Upload {
    fn run(&self, engine: &Engine, who: &Principal, bytes: &[u8]) -> Result<String> {
        let options = Options {
            project: self.project.clone(),
            dates: self.dates,
            projects: engine.projects().list(who)?.projects,
            ..Options::new(engine.now())
        };
        let as_saves = !lorekeep_transfer::starts_an_export(bytes);
        let read = if as_saves { self.foreign(bytes, options) } else { self.own(bytes) };
        let (mut contents, mut records) = read.map_err(|cause| {
            let name = quoted(&self.name);
            Error::invalid(format!("{name} cannot be imported, and nothing was changed: {cause}."))
        })?;
        if self.dry_run {
            return Ok(contents.report("Nothing has been imported yet."));
        }
        if contents.skips_policies(|| engine.status().stats(who, Status::default()))? {
            records.retain(|record| !matches!(record, Exported::Policy { .. }));
        }
        let mut imported = Imported::default();
        for batch in records.chunks(limits::BATCH) {
            let request = Import { records: batch.into(), as_saves, restore: self.restore };
            let more = engine.transfer().import(who, request).map_err(|error| {
                let before = imported.render(Recipient::Person);
                let message =
                    format!("{error} Before that: {before} Importing again adds only the rest.");
                Error { message, ..error }
            })?;
            imported += more;
        }
        Ok(contents.report(&imported.render(Recipient::Person)))
    }

    fn foreign(&self, bytes: &[u8], options: Options) -> Result<(Contents, Vec<Exported>), String> {
        let mut batch = ImportBatch::new(options);
        lorekeep_transfer::read_bytes(bytes, Path::new(&self.name), &mut batch)?;
        let (contents, records) = Contents::of_batch(batch)?;
        records.iter().try_for_each(Exported::check).map_err(|error| error.message)?;
        Ok((contents, records))
    }

    fn own(&self, bytes: &[u8]) -> Result<(Contents, Vec<Exported>), String> {
        if self.project.is_some() {
            return Err("a Lorekeep export keeps its own projects. Leave the project empty".into());
        }
        let records: Vec<_> = ExportReader::new(bytes)
            .and_then(Iterator::collect)
            .map_err(|fault| fault.to_string())?;
        let mut contents = Contents::of_export();
        records.iter().for_each(|record| contents.count(record));
        Ok((contents, records))
    }
}
