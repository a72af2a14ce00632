//! Lists the files that `init` would take in.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use lorekeep_checkout::{Checkout, Repository};
use lorekeep_transfer::{Role, discovery};

use crate::cli::Source;
use crate::folder::DataFolder;
use crate::place::Place;
use crate::setup::folder_of;

/// People keep this one out of git, and their agent reads it all the same.
const IGNORED_RULES: &str = "CLAUDE.local.md";

pub(super) struct Found {
    pub(super) source: Source,
    /// A transcript has none.
    pub(super) role: Option<Role>,
    pub(super) file: PathBuf,
}

pub(super) fn find(place: &Place, git: &Repository, data: &DataFolder) -> Result<Vec<Found>> {
    let checkout = Checkout::open(&git.root, &git.root, &data.histories())?;
    let (own_name, known) =
        (place.control.project.as_ref().map(|(name, _)| name), RefCell::new(HashMap::new()));
    // A folder gives nothing if it is another project's or is turned off. Otherwise this says whether
    // its conversations may be taken.
    let allows_capture = |folder: &Path| -> Option<bool> {
        *known.borrow_mut().entry(folder.to_owned()).or_insert_with(|| {
            let existing = folder
                .ancestors()
                .find(|own| own.is_dir())
                .filter(|own| *own == folder || own.starts_with(&git.root));
            let Place { repository, control, .. } =
                Place::of(existing.map(Path::to_owned), data).ok()?;
            let is_ours = repository?.identity == git.identity
                && control.project.as_ref().map(|(name, _)| name) == own_name;
            (is_ours && control.disabled_by.is_none()).then_some(!control.forbids_capture)
        })
    };
    let mut found = Vec::new();
    for path in checkout.paths()?.chain([IGNORED_RULES]).unique() {
        let file = git.root.join(path);
        // A link could lead to any file on this machine.
        let is_wanted = || {
            file.symlink_metadata().is_ok_and(|own| own.is_file())
                && file.parent().and_then(allows_capture).is_some()
        };
        if let Some(role) = discovery::role_of(path).filter(|_| is_wanted()) {
            found.push(Found { source: source_of(role), role: Some(role), file });
        }
    }
    let is_ours = |folder: &str| allows_capture(Path::new(folder)) == Some(true);
    let claude = folder_of("claude-code")
        .map(|own| discovery::of_claude_code(&own, &git.root, is_ours))
        .unwrap_or_default();
    let codex =
        folder_of("codex").map(|own| discovery::of_codex(&own, is_ours)).unwrap_or_default();
    let role = Some(Role::AgentMemory);
    found.extend(claude.notes.into_iter().map(|file| Found {
        source: Source::AgentMemory,
        role,
        file,
    }));
    let transcripts = claude.transcripts.into_iter().chain(codex);
    found.extend(transcripts.map(|file| Found { source: Source::Conversations, role: None, file }));
    found.sort_by_key(|found| found.source);
    Ok(found)
}

fn source_of(role: Role) -> Source {
    match role {
        Role::Decision => Source::Decisions,
        Role::Rule => Source::Rules,
        Role::Doc => Source::Docs,
        Role::AgentMemory => Source::AgentMemory,
    }
}
