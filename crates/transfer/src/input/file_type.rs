//! What a file's name says that it is.

use std::path::Path;

const PACKED_ENDINGS: [&str; 2] = [".gz", ".zst"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileType {
    /// Markdown or plain text.
    Prose,
    /// PDF, Word or HTML.
    Document,
    /// JSON or CSV.
    Data,
    Archive,
    Other,
}

impl FileType {
    pub fn of(file: &Path) -> Self {
        match extension(file).as_str() {
            "md" | "markdown" | "mdc" | "txt" | "text" => Self::Prose,
            "pdf" | "doc" | "docx" | "htm" | "html" | "xhtml" => Self::Document,
            "json" | "jsonl" | "ndjson" | "csv" | "tsv" => Self::Data,
            "zip" => Self::Archive,
            _ => Self::Other,
        }
    }
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the name without any `.gz` or `.zst`.
pub(crate) fn unpacked_name(file: &Path) -> String {
    let mut name = name_of(file);
    let lower = name.to_ascii_lowercase();
    name.truncate(PACKED_ENDINGS.into_iter().fold(lower.as_str(), str::trim_end_matches).len());
    name
}

pub(crate) fn stem(file: &Path) -> String {
    Path::new(&unpacked_name(file)).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the extension of the unpacked file, in lower case.
pub(crate) fn extension(file: &Path) -> String {
    unpacked_name(file).rsplit_once('.').map(|(_, end)| end.to_lowercase()).unwrap_or_default()
}
