//! Reads from a tool's call which files the agent is at, and what sort of work it is.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value;

use crate::conversation::{Activity, is_a_save};

const PATH_FIELDS: [&str; 6] =
    ["file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path"];
const COMMAND_FIELDS: [&str; 4] = ["command", "cmd", "input", "patch"];
/// In a patch of Codex's, each of these is followed by a path.
const PATCH_HEADERS: [&str; 3] = ["*** Update File: ", "*** Add File: ", "*** Delete File: "];
const MAX_FILES: usize = 3;
const MAX_WORDS: usize = 100;

pub(super) struct ToolUse {
    pub(super) activity: Activity,
    /// The paths are absolute.
    pub(super) files: Vec<PathBuf>,
}

impl ToolUse {
    /// Relative paths start from `folder`.
    pub(super) fn of(name: &str, input: &Value, folder: &Path) -> Self {
        // Each agent puts its own prefix before the name of a server's tool.
        let mut endings =
            name.match_indices(['_', ':']).map(|(at, _)| &name[at + 1..]).chain([name]);
        if name.contains("lorekeep") || endings.clone().any(is_a_save) {
            let activity =
                if endings.any(is_a_save) { Activity::Saved } else { Activity::UsedATool };
            return Self { activity, files: Vec::new() };
        }
        let folder = &folder.join(input["workdir"].as_str().unwrap_or_default());
        let command = COMMAND_FIELDS
            .iter()
            .map(|field| &input[field])
            .chain([input])
            .find_map(command_text)
            .unwrap_or_default();
        let patched = command
            .lines()
            .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)));
        let patched = patched.map(str::trim).collect_vec();
        let named = PATH_FIELDS.iter().find_map(|field| input[field].as_str());
        let listed = input["files"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut files = named
            .into_iter()
            .chain(listed)
            .chain(patched.iter().copied())
            .map(|path| folder.join(path))
            .filter(|path| !path.is_dir())
            .collect_vec();
        let is_an_edit = !patched.is_empty()
            || !files.is_empty()
                && ["edit", "write", "replace"]
                    .iter()
                    .any(|word| name.to_lowercase().contains(word));
        if files.is_empty() {
            files = files_in(&command, folder);
        }
        let activity = match is_an_edit {
            true => Activity::Edited,
            false
                if command.contains("lorekeep remember")
                    || command.contains("lorekeep session end") =>
            {
                Activity::Saved
            }
            false => Activity::UsedATool,
        };
        Self { activity, files: files.into_iter().unique().take(MAX_FILES).collect() }
    }
}

/// A command is one string, or a list of words.
fn command_text(value: &Value) -> Option<String> {
    let words = value.as_array().map(|words| words.iter().filter_map(Value::as_str).join("\n"));
    value.as_str().map(str::to_owned).or(words)
}

/// Lists the words of a shell command that are files. Programs and system files have no notes, so an
/// absolute path counts only if it lies in `folder`.
fn files_in(command: &str, folder: &Path) -> Vec<PathBuf> {
    let bare = command
        .split(|c: char| c.is_whitespace() || "\"'`;|&()<>".contains(c))
        .filter(|word| !word.is_empty());
    let quoted = shlex::split(command).unwrap_or_default();
    let words =
        bare.take(MAX_WORDS).chain(quoted.iter().take(MAX_WORDS).map(String::as_str)).collect_vec();
    let entered = words
        .iter()
        .tuple_windows()
        .find(|(first, _)| **first == "cd")
        .map(|(_, next)| folder.join(next));
    let start = entered.as_deref().unwrap_or(folder);
    let files = words.iter().map(|word| start.join(word));
    files
        .filter(|file| (file.starts_with(start) || file.starts_with(folder)) && file.is_file())
        .collect()
}
