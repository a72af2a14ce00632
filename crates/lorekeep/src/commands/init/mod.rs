//! `init`: shows what a repository has already written down, takes that in, and recalls some of it.

mod find;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use lorekeep_server::{Recipient, Render, one_line, printable};
use lorekeep_transfer::{Contents, ImportBatch, Options};
use lorekeep_types::export::Exported;
use lorekeep_types::{Imported, Kind, Recalled, Stats, quoted};
use serde::Serialize;
use serde_json::json;

use super::here::enter_enabled;
use super::{progress, upload};
use crate::cli::{Init, Source};
use crate::client::Client;
use crate::code::Code;
use crate::output::{is_confirmed, print, say};
use crate::place::Place;
use find::{Found, find};

const FILES_SHOWN: usize = 5;
const RECALL_TOKENS: usize = 400;
/// After this long, the first recall is made with what has been embedded.
const EMBEDDING_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize)]
struct Report {
    project: String,
    files: BTreeMap<Source, Vec<String>>,
    #[serde(flatten)]
    contents: Contents,
    /// This and the recall are absent if nothing was taken in.
    #[serde(flatten)]
    imported: Option<Imported>,
    recall: Option<FirstRecall>,
}

#[derive(Serialize)]
struct FirstRecall {
    query: String,
    #[serde(flatten)]
    reply: Recalled,
}

pub(super) fn run(mut client: Client, request: &Init) -> Result<()> {
    let place = enter_enabled(&mut client)?;
    let git = place.repository.as_ref();
    let git = git
        .context("this folder is not in a git repository. `lorekeep import` takes in any folder")?;
    let spinner = progress::spinner("Reading");
    let mut found = find(&place, git, client.folder())?;
    found.retain(|found| !request.skip.contains(&found.source));
    let options = upload::options(&mut client, Some(&place))?;
    let project =
        options.here.as_ref().context("the server gives this folder no project")?.project.clone();
    let mut batch = ImportBatch::new(Options { project: Some(project.clone()), ..options });
    let read = found.iter().try_for_each(|Found { role, file, .. }| {
        lorekeep_transfer::read_found(file, *role, &mut batch)
    });
    let (contents, records) = read.and_then(|()| batch.finish()).map_err(|cause| anyhow!(cause))?;
    drop(spinner);

    let files = by_source(&found, &git.root);
    let mut report = Report { project, files, contents, imported: None, recall: None };
    let is_for_a_person = !request.format.json;
    if is_for_a_person {
        say(&printable(&report.preview()))?;
    }
    let is_asked = is_for_a_person && !request.yes;
    if !records.is_empty() && !request.dry_run && (!is_asked || is_confirmed("Take these in?")?) {
        let query = first_query(&records);
        let imported = upload::send(&mut client, records.into_iter().map(Ok), true, false);
        let mut imported = imported.context("it stopped partway. Run it again to add the rest")?;
        report.contents.settle(&mut imported);
        report.imported = Some(imported);
        report.recall = query.map(|query| first_recall(&mut client, &place, query)).transpose()?;
    }
    print(request.format, &report, Report::outcome)
}

fn by_source(found: &[Found], root: &Path) -> BTreeMap<Source, Vec<String>> {
    let name =
        |found: &Found| found.file.strip_prefix(root).unwrap_or(&found.file).display().to_string();
    let groups = found.chunk_by(|one, other| one.source == other.source);
    groups.map(|group| (group[0].source, group.iter().map(name).collect())).collect()
}

/// Asks about the latest decision, or else about the first thing that was read.
fn first_query(records: &[Exported]) -> Option<String> {
    let memories = || {
        records.iter().filter_map(|record| {
            if let Exported::Memory(own) = record { Some(&own.memory) } else { None }
        })
    };
    let decision = memories().rfind(|memory| memory.kind == Kind::Decision);
    let text = &decision.or_else(|| memories().next())?.text;
    let heading = text.title.as_deref().filter(|_| decision.is_some());
    let line =
        heading.or_else(|| text.content.lines().find(|line| line.contains(char::is_alphabetic)))?;
    let words = line
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| word.contains(char::is_alphabetic));
    Some(words.skip_while(|word| word.eq_ignore_ascii_case("adr")).take(8).join(" "))
}

fn first_recall(client: &mut Client, place: &Place, query: String) -> Result<FirstRecall> {
    let (deadline, _spinner) = (Instant::now() + EMBEDDING_TIMEOUT, progress::spinner("Embedding"));
    while client.get::<Stats>("/stats")?.pending > 0 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(200));
    }
    let code = Code::of(place, client.folder());
    code.describe_read(client, None);
    let reply = client
        .post("/search", &json!({"query": query, "only_good": true, "budget": RECALL_TOKENS}))?;
    Ok(FirstRecall { query, reply: code.checked(reply, RECALL_TOKENS) })
}

impl Report {
    fn preview(&self) -> String {
        if self.files.is_empty() {
            return "This repository has no decision records, rule files, docs or past conversations.".to_owned();
        }
        let mut lines = vec![format!("For the project {}:", quoted(&self.project))];
        for (source, files) in &self.files {
            lines.push(format!("{} ({}):", heading(*source), files.len()));
            lines.extend(
                files.iter().take(FILES_SHOWN).map(|file| format!("  {}", one_line(file, 200))),
            );
            lines.extend(
                (files.len() > FILES_SHOWN)
                    .then(|| format!("  and {} more", files.len() - FILES_SHOWN)),
            );
        }
        lines.push(
            self.contents
                .report("--skip leaves out a group, and --dry-run --json lists every file."),
        );
        lines.join("\n")
    }

    fn outcome(&self) -> String {
        let Some(imported) = &self.imported else { return "Nothing was taken in.".to_owned() };
        let recall = self.recall.as_ref().map(|FirstRecall { query, reply }| {
            format!("\n\n$ lorekeep recall {query:?}\n{}", reply.render(Recipient::Person))
        });
        format!("\n{}{}", imported.render(Recipient::Person), recall.unwrap_or_default())
    }
}

fn heading(source: Source) -> &'static str {
    match source {
        Source::Decisions => "Decision records",
        Source::Rules => "Rule files",
        Source::Docs => "Docs",
        Source::AgentMemory => "Agents' own memory files",
        Source::Conversations => "Past conversations",
    }
}
