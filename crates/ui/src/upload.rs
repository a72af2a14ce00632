//! Imports a file that a browser sends, or shows what that would do.

use std::path::Path;

use axum::extract::{Query, Request, State};
use axum::{Extension, Json};
use lorekeep_engine::{Engine, Principal};
use lorekeep_server::failure::Failure;
use lorekeep_server::http::body;
use lorekeep_server::{App, Recipient, Render, one_line};
use lorekeep_transfer::{Contents, DateOrder, ExportReader, ImportBatch, Options, Part};
use lorekeep_types::export::{Exported, Import};
use lorekeep_types::requests::Status;
use lorekeep_types::{Error, ErrorCode, Imported, Memory, Permission, Result, limits, quoted};
use serde::{Deserialize, Serialize};

use crate::words;

const SAMPLES: usize = 3;
const SAMPLE_BYTES: usize = 240;
/// The readers word their refusals for the command line.
const FLAGS: [(&str, &str); 3] = [
    ("with --text-column", "under “Text column”"),
    ("Pass --dates dmy or --dates mdy", "Choose what 01/02/2026 means"),
    (
        "import it with the name of its encoding, as in --encoding windows-1252",
        "choose its encoding",
    ),
];

#[derive(Default, Serialize)]
pub(crate) struct Answer {
    report: String,
    /// A dry run says here why the file cannot be imported.
    problem: Option<String>,
    /// A table has these, of which any may hold the text.
    columns: Vec<String>,
    /// A dry run shows the first memories that it would make.
    samples: Vec<Sample>,
}

#[derive(Serialize)]
struct Sample {
    text: String,
    facts: Vec<String>,
}

impl Sample {
    fn of(record: &Exported) -> Option<Self> {
        let Exported::Memory(exported) = record else { return None };
        let Memory { text, kind, at, .. } = &exported.memory;
        let mut facts = vec![words::spelled(kind), words::local(at, "%e %B %Y")];
        facts.extend(text.title.iter().map(|title| one_line(title, SAMPLE_BYTES)));
        facts.extend(text.tags.iter().map(|tag| format!("#{tag}")));
        Some(Self { text: one_line(&text.content, SAMPLE_BYTES), facts })
    }
}

#[derive(Deserialize)]
struct Upload {
    /// This is the name of the file.
    name: String,
    project: Option<String>,
    dates: Option<DateOrder>,
    text_column: Option<String>,
    encoding: Option<String>,
    #[serde(default)]
    dry_run: bool,
    #[serde(default)]
    restore: bool,
}

pub(crate) async fn import(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
    request: Request,
) -> Result<Json<Answer>, Failure> {
    who.require(Permission::Admin)?;
    let (parts, body) = request.into_parts();
    let (bytes, permit) = body::read(&app, &parts.headers, body).await?;
    let Query(upload) = Query::<Upload>::try_from_uri(&parts.uri)
        .map_err(|error| Error::invalid(format!("{error}.")))?;
    let run = move |engine: &Engine| (upload.answer(engine, &who, &bytes), permit).0;
    Ok(Json(app.call_or_write(true, run).await?))
}

impl Upload {
    /// A file that cannot be imported still has a preview, whose choices may put that right.
    fn answer(&self, engine: &Engine, who: &Principal, bytes: &[u8]) -> Result<Answer> {
        let mut answer = Answer::default();
        match self.run(engine, who, bytes, &mut answer) {
            Ok(report) => answer.report = report,
            Err(error) => {
                let message = FLAGS
                    .iter()
                    .fold(error.message, |text, (flag, field)| text.replace(flag, field));
                if !self.dry_run || error.code != ErrorCode::InvalidArgument {
                    return Err(Error { message, ..error });
                }
                answer.problem = Some(message);
            }
        }
        Ok(answer)
    }

    fn run(
        &self,
        engine: &Engine,
        who: &Principal,
        bytes: &[u8],
        answer: &mut Answer,
    ) -> Result<String> {
        let Answer { columns, samples, .. } = answer;
        let skips_policies = !engine.status().stats(who, Status::default())?.is_empty();
        let (as_saves, mut imported) =
            (!lorekeep_transfer::starts_an_export(bytes), Imported::default());
        let mut send = |records: Vec<Exported>| {
            let room = if self.dry_run { SAMPLES - samples.len() } else { 0 };
            samples.extend(records.iter().filter_map(Sample::of).take(room));
            for batch in records.chunks(limits::BATCH).filter(|_| !self.dry_run) {
                let request = Import { records: batch.into(), as_saves, restore: self.restore };
                imported += engine.transfer().import(who, request)?;
            }
            Ok::<_, Error>(())
        };
        let read = if as_saves {
            let options = Options { skips_policies, ..self.options(engine, who)? };
            let read = |batch: &mut ImportBatch| {
                let outcome = lorekeep_transfer::read_bytes(bytes, Path::new(&self.name), batch);
                *columns = std::mem::take(&mut batch.columns);
                outcome
            };
            lorekeep_transfer::read_in_parts(options, read, |part: Part| send(part.records))
        } else {
            match self.read_export(bytes, skips_policies) {
                Ok((contents, records)) => send(records).map(|()| Ok(contents)),
                Err(cause) => Ok(Err(cause)),
            }
        };
        let (name, before) = (quoted(&self.name), imported.render(Recipient::Person));
        let mut contents = match read {
            Ok(Ok(contents)) => contents,
            Ok(Err(cause)) if imported.outcomes.is_empty() => {
                return Err(Error::invalid(format!(
                    "{name} cannot be imported, and nothing was changed: {cause}."
                )));
            }
            Ok(Err(cause)) => {
                return Err(Error::invalid(format!(
                    "{name} cannot be read to its end: {cause}. Before that: {before}"
                )));
            }
            Err(error) => {
                let message =
                    format!("{error} Before that: {before} Importing again adds only the rest.");
                return Err(Error { message, ..error });
            }
        };
        contents.settle(&mut imported);
        Ok(contents.report(if self.dry_run { "Nothing has been imported yet." } else { &before }))
    }

    fn options(&self, engine: &Engine, who: &Principal) -> Result<Options> {
        let encoding = self.encoding.as_deref().map(str::parse).transpose();
        Ok(Options {
            project: self.project.clone(),
            dates: self.dates,
            text_column: self.text_column.clone(),
            encoding: encoding.map_err(|cause| Error::invalid(format!("{cause}.")))?,
            projects: engine.projects().list(who)?.projects,
            ..Options::new(engine.now())
        })
    }

    fn read_export(
        &self,
        bytes: &[u8],
        skips_policies: bool,
    ) -> Result<(Contents, Vec<Exported>), String> {
        if self.project.is_some() {
            return Err("a Lorekeep export keeps its own projects. Leave the project empty".into());
        }
        let mut records: Vec<_> = ExportReader::new(bytes)
            .and_then(Iterator::collect)
            .map_err(|fault| fault.to_string())?;
        let mut contents = Contents::of_export();
        records.iter().for_each(|record| contents.count(record));
        if skips_policies {
            contents.skip_policies();
            records.retain(|record| !matches!(record, Exported::Policy { .. }));
        }
        Ok((contents, records))
    }
}
