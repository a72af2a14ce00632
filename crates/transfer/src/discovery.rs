//! Finds what a repository, and the agents that have worked in it, have already written down.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::input::claude_code::{entries, spelled, working_folder};
use crate::input::decode::unpacked;
use crate::input::file_type::{extension, name_of};
use crate::input::json::json_lines;
use crate::options::Role;

const DECISION_FOLDERS: [&str; 6] =
    ["adr", "adrs", "architecture-decisions", "decision-log", "decision-records", "decisions"];
const RULE_FILES: [&str; 9] = [
    ".clinerules",
    ".cursorrules",
    ".windsurfrules",
    "agents.md",
    "claude.local.md",
    "claude.md",
    "conventions.md",
    "copilot-instructions.md",
    "gemini.md",
];
const RULE_FOLDERS: [&str; 6] = [
    "/.claude/rules/",
    "/.clinerules/",
    "/.cursor/rules/",
    "/.github/instructions/",
    "/.roo/rules/",
    "/.windsurf/rules/",
];
const MEMORY_FOLDERS: [&str; 2] = ["/.serena/memories/", "/memory-bank/"];
const DOC_FOLDERS: [&str; 4] = ["doc", "docs", "documentation", "wiki"];
/// What is in these is not the repository's own, or is not meant to be read.
const FOREIGN_FOLDERS: [&str; 7] =
    ["fixtures", "node_modules", "testdata", "third-party", "third_party", "vendor", "vendored"];
/// Files whose names start like these are the same in every project, or only list its past.
const FORMALITIES: [&str; 8] =
    ["authors", "change", "code_of_conduct", "copying", "history", "licen", "news", "notice"];

/// The files that agents keep outside a repository.
#[derive(Default)]
pub struct AgentFiles {
    pub notes: Vec<PathBuf>,
    pub transcripts: Vec<PathBuf>,
}

/// Takes a path from a repository's top. Returns `None` for a file that is not worth remembering.
pub fn role_of(path: &str) -> Option<Role> {
    let path = format!("/{}", path.to_lowercase());
    let (folder, name) = path.rsplit_once('/')?;
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_under = |names: &[&str]| folder.split('/').any(|own| names.contains(&own));
    let is_within = |folders: &[&str]| folders.iter().any(|own| path.contains(own));
    let is_markdown = ["md", "markdown", "mdc", "mdx"].contains(&extension);
    let is_numbered = stem
        .strip_prefix("adr")
        .is_some_and(|rest| rest.trim_start_matches(['-', '_']).starts_with(char::is_numeric));
    if is_under(&FOREIGN_FOLDERS) {
        None
    } else if RULE_FILES.contains(&name) || is_markdown && is_within(&RULE_FOLDERS) {
        Some(Role::Rule)
    } else if !is_markdown && !["adoc", "rst"].contains(&extension) {
        None
    } else if is_within(&MEMORY_FOLDERS) {
        Some(Role::AgentMemory)
    } else if is_under(&DECISION_FOLDERS) || is_numbered {
        (!["index", "readme"].contains(&stem) && !stem.ends_with("template"))
            .then_some(Role::Decision)
    } else if is_under(&DOC_FOLDERS) || stem == "readme" {
        Some(Role::Doc)
    } else {
        (folder.is_empty() && !FORMALITIES.iter().any(|start| stem.starts_with(start)))
            .then_some(Role::Doc)
    }
}

/// `settings` is Claude Code's own folder. `is_ours` says whether a working folder belongs to the
/// repository at `root`.
pub fn of_claude_code(settings: &Path, root: &Path, is_ours: impl Fn(&str) -> bool) -> AgentFiles {
    let mut found = AgentFiles::default();
    for project in entries(&settings.join("projects")) {
        let logs = entries(&project).into_iter().filter(|file| has_extension(file, "jsonl"));
        let logs =
            Vec::from_iter(logs.filter_map(|file| Some((is_ours(&working_folder(&file)?), file))));
        // Two folders can be spelled alike, so the name counts only once the transcripts are deleted.
        let is_named = logs.is_empty() && name_of(&project) == spelled(root);
        if is_named || logs.iter().any(|(is_ours, _)| *is_ours) {
            found.notes.extend(files_below(&project.join("memory"), "md"));
        }
        found
            .transcripts
            .extend(logs.into_iter().filter(|(is_ours, _)| *is_ours).map(|(_, file)| file));
    }
    found
}

/// `settings` is Codex's own folder. The rollouts of its subagents are left out.
pub fn of_codex(settings: &Path, is_ours: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let worked_in = |file: &Path| {
        let first = BufReader::new(unpacked(File::open(file).ok()?)).lines().next()?.ok()?;
        let session = json_lines(&first).next()?.1.ok()?.inner("payload");
        session.text("cwd").filter(|_| !session.inner("source").has("subagent"))
    };
    let rollouts =
        ["sessions", "archived_sessions"].map(|name| files_below(&settings.join(name), "jsonl"));
    rollouts
        .concat()
        .into_iter()
        .filter(|file| worked_in(file).is_some_and(|folder| is_ours(&folder)))
        .collect()
}

fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let found = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    found.map(walkdir::DirEntry::into_path).filter(|file| has_extension(file, extension)).collect()
}

fn has_extension(file: &Path, wanted: &str) -> bool {
    extension(file) == wanted && file.is_file()
}
