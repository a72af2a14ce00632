//! The layout of `~/.claude/projects`. It has a folder for each place that Claude Code was run in, with:
//!
//! - `SESSION.jsonl`, a transcript;
//! - `SESSION/`, with what tools returned (which can hold credentials) and other working files;
//! - `memory/`, with Claude Code's own notes on that place.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use lorekeep_types::export::Home;
use lorekeep_types::quoted;

use super::transcripts::home_of;
use crate::Haul;
use crate::input::rows::json_lines;

/// Of a transcript. Its folder is named on the first row that has a message.
const OPENING_LINES: usize = 50;

/// What is known of the folders that have been looked at.
#[derive(Default)]
pub(crate) struct Layout {
    /// The working folders that the transcripts in each name.
    worked_in: HashMap<PathBuf, Vec<String>>,
    homes: HashMap<PathBuf, Home>,
}

impl Layout {
    fn worked_in(&mut self, folder: &Path) -> &[String] {
        self.worked_in.entry(folder.to_owned()).or_insert_with(|| {
            let is_a_log =
                |file: &PathBuf| file.extension() == Some("jsonl".as_ref()) && file.is_file();
            entries(folder)
                .into_iter()
                .filter(is_a_log)
                .filter_map(|file| working_folder(&file))
                .collect()
        })
    }

    /// Claude Code deletes old transcripts, so its name and place may be all that tells.
    fn is_a_project(&mut self, folder: &Path) -> bool {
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
                    name => {
                        !is_a_log
                            && is_a_uuid(name)
                            && above.next().is_some_and(|above| self.is_a_project(above))
                    }
                }
            })
    }
}

/// The project of one of Claude Code's own notes. `None` for any other file.
pub(super) fn home_of_note(file: &Path, haul: &mut Haul) -> Option<Home> {
    let notes = file.ancestors().skip(1).filter(|folder| name_of(folder) == "memory");
    let project = notes.filter_map(Path::parent).find(|folder| haul.layout.is_a_project(folder))?;
    if !haul.layout.homes.contains_key(project) {
        let home = home_of_project(project, haul);
        haul.layout.homes.insert(project.to_owned(), home);
    }
    haul.layout.homes.get(project).cloned()
}

fn home_of_project(project: &Path, haul: &mut Haul) -> Home {
    let (name, worked_in) = (name_of(project), haul.layout.worked_in(project).to_vec());
    let known = haul.options.projects.iter().flat_map(|project| &project.identities);
    // A session may have started in a folder below the one that the notes are for.
    let mut candidates =
        worked_in.iter().chain(known).flat_map(|folder| Path::new(folder).ancestors());
    let folder = candidates
        .find(|folder| spelled(folder).eq_ignore_ascii_case(&name))
        .map(Path::to_owned)
        .or_else(|| worked_in.first().map(PathBuf::from))
        .or_else(|| on_this_machine(project.ancestors().last()?, &name));
    if folder.is_some() || haul.options.project.is_some() {
        return home_of(haul, folder.as_deref().and_then(Path::to_str));
    }
    let own = name.trim_start_matches('-');
    haul.notes.push(format!(
        "No transcript says which folder {} stands for, so its notes are in the project {}. `lorekeep project merge` moves them.",
        quoted(&name),
        quoted(own)
    ));
    haul.places.named(own)
}

/// As Claude Code names its folder for a path.
fn spelled(folder: &Path) -> String {
    folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// The folder, at or below this one, that is spelled as `name`.
fn on_this_machine(folder: &Path, name: &str) -> Option<PathBuf> {
    let rest = name.strip_prefix(&spelled(folder))?;
    if rest.is_empty() {
        return folder.is_dir().then(|| folder.to_owned());
    }
    entries(folder).iter().find_map(|entry| on_this_machine(entry, name))
}

fn working_folder(transcript: &Path) -> Option<String> {
    let lines = BufReader::new(File::open(transcript).ok()?).lines().map_while(Result::ok);
    lines.take(OPENING_LINES).find_map(|line| {
        let row = json_lines(&line).next()?.1.ok()?;
        row.text("cwd").filter(|_| row.has("sessionId"))
    })
}

/// In order of name.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
    paths.sort();
    paths
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_a_uuid(name: &str) -> bool {
    name.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}
