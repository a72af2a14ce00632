//! Decides, by their names alone, which files of a folder or an archive are read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::input::file_type::{FileType, extension, name_of, stem};

pub(super) const WORKING_FILE: &str =
    "it is a tool's result, or another working file of Claude Code";

/// Returns why a file or a folder of this name is left out with all that it holds.
pub(super) fn why_hidden(name: &str) -> Option<&'static str> {
    match name {
        "node_modules" => Some("it holds installed packages"),
        // Word keeps `~$name` beside an open document.
        _ if name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" => {
            Some("it is hidden")
        }
        _ => None,
    }
}

pub(super) struct Selection {
    files: HashSet<PathBuf>,
    /// These folders hold an export of ChatGPT or Claude.
    chat_exports: HashSet<PathBuf>,
}

impl Selection {
    pub(super) fn among(files: impl Iterator<Item = PathBuf>) -> Self {
        let files = HashSet::from_iter(files);
        let chats = files.iter().filter(|file| has_conversations(file));
        Self {
            chat_exports: chats.filter_map(|file| file.parent().map(Path::to_owned)).collect(),
            files,
        }
    }

    pub(super) fn why_skipped(&self, file: &Path) -> Option<&'static str> {
        let (name, has) =
            (name_of(file), |name: &str| self.files.contains(&file.with_file_name(name)));
        let is_beside_chats =
            file.parent().is_some_and(|folder| self.chat_exports.contains(folder))
                && ["chat.html", "user.json", "users.json"].into_iter().any(has);
        let is_read_with_chats =
            has_conversations(file) || ["memories.json", "projects.json"].contains(&name.as_str());
        if FileType::of(file) == FileType::Other {
            Some("files of its type are not imported")
        } else if is_beside_chats
            && (name == "chat.html" || extension(file) == "json" && !is_read_with_chats)
        {
            Some("it is a chat export's copy of the conversations, or data on the account")
        } else if name.strip_suffix(".zst").is_some_and(has)
            || name == "memories.jsonl.gz" && has("memories.json")
        {
            Some("the file beside it has the same")
        } else {
            None
        }
    }
}

/// A large export has `conversations-000.json` and so on.
fn has_conversations(file: &Path) -> bool {
    extension(file) == "json"
        && stem(file).trim_end_matches(|c: char| c == '-' || c.is_ascii_digit()) == "conversations"
}
