//! Measures how quickly and how rightly notes are checked against a repository's code.

mod generate;
mod git;
mod notes;
mod timing;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use serde_json::Value;

use crate::options::Binary;
use crate::server::Server;
use notes::{Note, save_notes};

#[derive(Args)]
pub(crate) struct Plan {
    #[command(flatten)]
    binary: Binary,
    /// Use a clone of this repository instead of a generated one
    #[arg(long)]
    repository: Option<PathBuf>,
    #[arg(long, default_value_t = 50_000, conflicts_with = "repository")]
    files: usize,
    #[arg(long, default_value_t = 20_000, conflicts_with = "repository")]
    commits: usize,
    #[arg(long, default_value_t = 2000)]
    notes: usize,
}

pub(crate) fn run(plan: &Plan) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join("repository");
    std::fs::create_dir(&folder)?;
    match &plan.repository {
        Some(source) => git::run(
            &folder,
            &["clone", "--quiet", &std::path::absolute(source)?.to_string_lossy(), "."],
        )
        .map(drop)?,
        None => generate::generate(&folder, plan.files, plan.commits)?,
    }
    let server = Server::start(&plan.binary.path()?, &scratch.path().join("data"))?;
    let notes = save_notes(&server, &folder, plan.notes)?;
    server.wait_until_compared()?;
    let files = git::run(&folder, &["ls-files"])?.lines().count();
    let commits = git::run(&folder, &["rev-list", "--count", "HEAD"])?;
    println!("{files} files, {} commits, {} notes\n", commits.trim(), notes.len());
    let report = timing::run(&server, &folder, &scratch.path().join("data"), &notes)?;
    print_accuracy(&folder, &notes, &report);
    Ok(())
}

fn print_accuracy(folder: &Path, notes: &[Note], report: &Value) {
    let findings = report["notes"].as_array().into_iter().flatten();
    let findings: HashMap<_, _> =
        findings.map(|own| (own["id"].as_str().unwrap_or_default(), own)).collect();
    let row = |name: &str,
               is_meant: &dyn Fn(&Note) -> bool,
               is_counted: &dyn Fn(&Note, &Value) -> bool| {
        let meant = notes.iter().filter(|note| is_meant(note)).collect_vec();
        let counted = meant
            .iter()
            .filter(|note| findings.get(note.id.as_str()).is_some_and(|own| is_counted(note, own)));
        println!("| {name} | {} of {} |", counted.count(), meant.len());
    };
    let is_dead = |note: &Note| !folder.join(&note.path).exists();
    let has_left = |_: &Note, found: &Value| found["state"] == "moved" || found["state"] == "gone";
    println!("\n| Against `git log -M` | Notes |\n|---|---|");
    row("Dead paths that are flagged as moved or gone", &is_dead, &has_left);
    row(
        "Moves that are followed to the right file",
        &|note| is_dead(note) && note.fate.path.is_some(),
        &|note, found| found["moved_to"].as_str() == note.fate.path.as_deref(),
    );
    row(
        "Moves that are found where git sees a deletion",
        &|note| is_dead(note) && note.fate.path.is_none(),
        &|_, found| found["state"] == "moved",
    );
    row(
        "Edited files that are flagged",
        &|note| !is_dead(note) && note.fate.is_touched,
        &|_, found| found["state"] == "changed",
    );
    row("Untouched files that are flagged", &|note| !note.fate.is_touched, &|_, found| {
        found["state"] != "current"
    });
}
