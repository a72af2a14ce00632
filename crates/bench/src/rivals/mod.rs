//! Sets Lorekeep beside other memory servers: over MCP on stdio, in one run, on the same memories.

mod contender;
mod embedding;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use itertools::Itertools;

use crate::labels::Question;
use crate::mcp::Client;
use crate::options::Options;
use crate::sets::Name;
use crate::speed::Texts;
use crate::times::Times;
use contender::Contender;

const MEMORIES: usize = 10_000;
const WARM_UP: usize = 20;
const SAVES: usize = 100;
/// ONNX Runtime's threads spin for a while after a call, which slows the first calls of the next server.
const CALLS_IN_A_TURN: usize = 20;
const COLD_STARTS: usize = 3;
/// A reply is searched for this many of a memory's first letters and digits.
const OPENING_CHARS: usize = 48;

#[derive(Args)]
pub(crate) struct Plan {
    /// The folder that `scripts/rivals` has filled
    #[arg(long, default_value = "target/rivals")]
    rivals: PathBuf,
}

/// What has been measured of one server.
#[derive(Default)]
struct Results {
    recalls: Times,
    saves: Times,
    cold_starts: Times,
    megabytes: f64,
    reply_bytes: usize,
    right_first: usize,
}

pub(crate) fn run(options: &Options, plan: &Plan) -> Result<()> {
    let (texts, coding) = (Texts::load(&options.data)?, Name::Coding.load(&options.data)?);
    let notes = coding.items.iter().map(|item| item.memory["content"].as_str().unwrap_or_default());
    let memories =
        notes.chain(texts.sentences.iter().map(String::as_str)).take(MEMORIES).collect_vec();
    // The others take no dates, so all get the notes without theirs, the earliest first and after the rest.
    let date = |index: &usize| coding.items.get(*index).and_then(|item| item.memory["at"].as_str());
    let in_order =
        (0..memories.len()).sorted_by_key(date).map(|index| memories[index]).collect_vec();
    let questions = coding.questions.iter().filter(|own| !own.relevant.is_empty()).collect_vec();

    let (scratch, rivals) = (tempfile::tempdir()?, std::path::absolute(&plan.rivals)?);
    let stores = std::path::absolute(options.store.as_deref().unwrap_or(scratch.path()))?;
    let all = Contender::all(&options.binary()?, &rivals);
    let mut copies = Vec::new();
    for contender in &all {
        copies.push(copy_of_filled(contender, &stores, &in_order)?);
    }
    let mut results = Vec::from_iter(all.iter().map(|_| Results::default()));
    let mut clients = Vec::new();
    for ((contender, folder), own) in all.iter().zip(&copies).zip(&mut results) {
        clients.push(start_from_cold(contender, folder.path(), &texts.questions[0], own)?);
    }
    // All take turns, so that noise falls on them alike.
    let mut each = |call: &dyn Fn(&Contender, &mut Client, &mut Results) -> Result<()>| {
        let mut sides = all.iter().zip(&mut clients).zip(&mut results);
        sides.try_for_each(|((contender, client), own)| call(contender, client, own))
    };
    for text in &texts.spare()[..WARM_UP] {
        each(&|contender, client, _| contender.recall(client, text).map(drop))?;
    }
    for queries in texts.questions.chunks(CALLS_IN_A_TURN) {
        each(&|contender, client, own| {
            queries.iter().try_for_each(|query| {
                own.recalls.time(|| contender.recall(client, query)).map(drop)
            })
        })?;
    }
    let openings =
        memories.iter().map(|text| plain(text).chars().take(OPENING_CHARS).collect()).collect_vec();
    for question in &questions {
        each(&|contender, client, own| {
            let reply = contender.recall(client, &question.text)?;
            own.reply_bytes += reply.len();
            own.right_first += usize::from(has_right_first(&reply, question, &openings));
            Ok(())
        })?;
    }
    for saved in texts.spare()[WARM_UP..][..SAVES].chunks(CALLS_IN_A_TURN) {
        each(&|contender, client, own| {
            saved.iter().try_for_each(|text| own.saves.time(|| contender.save(client, text)))
        })?;
    }
    for (((contender, client), folder), own) in
        all.iter().zip(clients).zip(&copies).zip(&mut results)
    {
        own.megabytes = contender.resident_megabytes(&client, folder.path())?;
        drop(client);
        contender.stop(folder.path())?;
    }
    print(&all, &results, questions.len());
    embedding::against_onnx_runtime(&rivals, &texts.questions)
}

/// Fills the server's store unless that was done before, and returns a copy for the measures to change.
fn copy_of_filled(
    contender: &Contender,
    stores: &Path,
    memories: &[&str],
) -> Result<tempfile::TempDir> {
    let filled = stores.join(format!("rivals-{}", contender.name));
    if !filled.exists() {
        fs::create_dir_all(stores)?;
        let (folder, started) = (tempfile::tempdir_in(stores)?, Instant::now());
        contender
            .fill(folder.path(), memories)
            .with_context(|| format!("cannot fill {}", contender.name))?;
        eprintln!("Filled {} in {:.0?}.", contender.name, started.elapsed());
        fs::rename(folder.keep(), &filled)?;
    }
    let copy = tempfile::tempdir_in(stores)?;
    for entry in walkdir::WalkDir::new(&filled).min_depth(1) {
        let entry = entry?;
        let target = copy.path().join(entry.path().strip_prefix(&filled)?);
        if entry.file_type().is_dir() {
            fs::create_dir(target)?
        } else {
            fs::copy(entry.path(), target).map(drop)?
        }
    }
    Ok(copy)
}

/// Times each start until its first recall is answered, and returns the last client.
fn start_from_cold(
    contender: &Contender,
    folder: &Path,
    query: &str,
    results: &mut Results,
) -> Result<Client> {
    loop {
        let client = results.cold_starts.time(|| {
            let mut client = contender.start(folder)?;
            contender.recall(&mut client, query).map(|_| client)
        })?;
        if results.cold_starts.count() == COLD_STARTS {
            return Ok(client);
        }
        drop(client);
        contender.stop(folder)?;
    }
}

/// Each server lays its reply out in its own way, so only letters and digits are compared.
fn plain(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}

fn has_right_first(reply: &str, question: &Question, openings: &[String]) -> bool {
    // A server may quote the query before its hits.
    let reply = plain(reply).replacen(&plain(&question.text), "", 1);
    let whole =
        openings.iter().enumerate().filter(|(_, opening)| opening.len() >= OPENING_CHARS / 2);
    let first = whole.filter_map(|(index, opening)| Some((reply.find(opening)?, index))).min();
    first.is_some_and(|(_, index)| question.relevant.contains(&index))
}

fn print(all: &[Contender], results: &[Results], questions: usize) {
    println!(
        "| | {} |\n|---|{}",
        all.iter().map(|own| own.name).join(" | "),
        "---|".repeat(all.len())
    );
    let row = |measure: &str, value: &dyn Fn(&Results) -> String| {
        println!("| {measure} | {} |", results.iter().map(value).join(" | "));
    };
    row("Recall p50", &|own| format!("{:.1} ms", own.recalls.median()));
    row("Recall p99", &|own| format!("{:.1} ms", own.recalls.percentile(99)));
    row("Save p50", &|own| format!("{:.1} ms", own.saves.median()));
    row("From cold to a first recall", &|own| format!("{:.2} s", own.cold_starts.median() / 1e3));
    row("Resident memory", &|own| format!("{:.0} MB", own.megabytes));
    row("Tokens in a reply", &|own| (own.reply_bytes / questions / 4).to_string());
    row("The right coding note is first", &|own| format!("{} of {questions}", own.right_first));
}

#[test]
fn the_first_hit_is_found_whatever_the_layout() {
    let texts = [
        "The ferry leaves at noon, from the north pier",
        "The ferry is painted in every third spring",
    ];
    let question = Question { text: texts[0].into(), relevant: vec![1], ..Question::default() };
    let is_right = |reply: String| has_right_first(&reply, &question, &texts.map(plain));
    assert!(is_right(format!(
        "Results for '{}': <b>{}</b> <b>{}</b>",
        texts[0], texts[1], texts[0]
    )));
    assert!(!is_right(format!("For '{}':\n1. {}\n2. {}", texts[0], texts[0], texts[1])));
    assert!(!is_right("Nothing".to_owned()));
}
