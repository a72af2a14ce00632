//! The layout of `~/.claude/projects`. It has a folder for each place that Claude Code was run in, with:
//!
//! - `SESSION.jsonl`, a transcript;
//! - `SESSION/`, with what tools returned (which can hold credentials) and other working files;
//! - `memory/`, with Claude Code's own notes on that place.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lorekeep_types::export::Home;

use super::file_type::name_of;
use super::json::json_lines;

/// A transcript names its folder on the first row that has a message, which is among these.
const OPENING_LINES: usize = 50;

/// What is known of the folders that have been looked at.
#[derive(Default)]
pub(crate) struct ClaudeCodeFolders {
    /// The working folders that are named by the transcripts in each folder.
    worked_in: HashMap<PathBuf, Vec<String>>,
    pub(crate) homes: HashMap<PathBuf, Home>,
}

impl ClaudeCodeFolders {
    pub(crate) fn worked_in(&mut self, folder: &Path) -> &[String] {
        self.worked_in.entry(folder.to_owned()).or_insert_with(|| {
            let is_a_log =
                |file: &PathBuf| file.extension() == Some("jsonl".as_ref()) && file.is_file();
            let logs = entries(folder).into_iter().filter(is_a_log);
            logs.filter_map(|file| working_folder(&file)).collect()
        })
    }

    /// Claude Code deletes old transcripts, so its name and place may be all that tells.
    pub(crate) fn is_a_project(&mut self, folder: &Path) -> bool {
        let name = name_of(folder);
        let is_a_path = name.starts_with('-') || name.get(1..3) == Some("--");
        is_a_path && folder.parent().is_some_and(|above| name_of(above) == "projects")
            || !self.worked_in(folder).is_empty()
    }

    /// Whether it is a working file of a session, and not something that was said.
    pub(crate) fn is_a_working_file(&mut self, file: &Path) -> bool {
        let is_a_log = file.extension() == Some("jsonl".as_ref());
        let is_an_index = name_of(file) == "sessions-index.json";
        is_an_index && file.parent().is_some_and(|folder| self.is_a_project(folder))
            || file.ancestors().skip(1).any(|folder| {
                let mut above = folder.ancestors().skip(1);
                match name_of(folder).as_str() {
                    "tool-results" => above.take(2).any(|above| self.is_a_project(above)),
                    name if is_a_log || !is_a_uuid(name) => false,
                    _ => above.next().is_some_and(|above| self.is_a_project(above)),
                }
            })
    }
}

pub(crate) fn working_folder(transcript: &Path) -> Option<String> {
    let lines = BufReader::new(File::open(transcript).ok()?).lines().map_while(Result::ok);
    lines.take(OPENING_LINES).find_map(|line| {
        let row = json_lines(&line).next()?.1.ok()?;
        row.text("cwd").filter(|_| row.has("sessionId"))
    })
}

/// Spells a path as Claude Code does in the name of its folder.
pub(crate) fn spelled(folder: &Path) -> String {
    folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// Lists a folder in order of name.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).sorted().collect()
}

fn is_a_uuid(name: &str) -> bool {
    name.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}
