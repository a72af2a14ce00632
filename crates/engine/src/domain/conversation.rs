//! Knows what the caller's conversation holds already: what it was shown, and the files of
//! instructions that its agent loads by itself.

use lorekeep_types::{Memory, Seen};

use crate::base::Principal;

/// Each client's name starts like this, and it loads these files.
const LOADED_FILES: [(&str, &[&str]); 4] = [
    ("claude-code", &["CLAUDE.md", "CLAUDE.local.md", "MEMORY.md"]),
    ("codex", &["AGENTS.md"]),
    ("cursor", &["AGENTS.md"]),
    ("gemini", &["GEMINI.md"]),
];

#[derive(Clone, Default)]
pub(crate) struct Conversation {
    seen: Seen,
    /// An imported memory has its file's name as its `source`.
    pub(crate) loaded_files: &'static [&'static str],
}

impl Conversation {
    pub(crate) fn of(who: &Principal) -> Self {
        let client = who.labels.client.as_deref().unwrap_or_default();
        let known = LOADED_FILES.iter().find(|(name, _)| client.starts_with(name));
        let loaded_files = known.map_or(&[][..], |(_, files)| files);
        Self { seen: who.labels.seen.clone().unwrap_or_default(), loaded_files }
    }

    pub(crate) fn has(&self, memory: &Memory) -> bool {
        let source = memory.text.source.as_deref().unwrap_or_default();
        self.seen.has(&memory.id, memory.updated_at)
            || self.loaded_files.iter().any(|file| file.eq_ignore_ascii_case(source))
    }
}
