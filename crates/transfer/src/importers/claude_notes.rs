//! Finds the project of the notes that Claude Code keeps in `~/.claude/projects`.

use std::path::{Path, PathBuf};

use lorekeep_types::export::Home;
use lorekeep_types::quoted;

use super::conversation::home_of;
use crate::batch::ImportBatch;
use crate::input::claude_code::{entries, spelled};
use crate::input::file_type::name_of;

/// Returns `None` for a file that is not one of Claude Code's own notes.
pub(super) fn home_of_note(file: &Path, batch: &mut ImportBatch) -> Option<Home> {
    let notes = file.ancestors().skip(1).filter(|folder| name_of(folder) == "memory");
    let project =
        notes.filter_map(Path::parent).find(|folder| batch.claude_code.is_a_project(folder))?;
    if !batch.claude_code.homes.contains_key(project) {
        let home = home_of_project(project, batch);
        batch.claude_code.homes.insert(project.to_owned(), home);
    }
    batch.claude_code.homes.get(project).cloned()
}

fn home_of_project(project: &Path, batch: &mut ImportBatch) -> Home {
    let (name, worked_in) = (name_of(project), batch.claude_code.worked_in(project).to_vec());
    let known = batch.options.projects.iter().flat_map(|project| &project.identities);
    // A session may have started in a folder below the one that the notes are for.
    let mut candidates =
        worked_in.iter().chain(known).flat_map(|folder| Path::new(folder).ancestors());
    let folder = candidates
        .find(|folder| spelled(folder).eq_ignore_ascii_case(&name))
        .map(Path::to_owned)
        .or_else(|| worked_in.first().map(PathBuf::from))
        .or_else(|| on_this_machine(project.ancestors().last()?, &name));
    if folder.is_some() || batch.options.project.is_some() {
        return home_of(batch, folder.as_deref().and_then(Path::to_str));
    }
    let own = name.trim_start_matches('-');
    batch.note(format!(
        "No transcript says which folder {} stands for, so its notes are in the project {}. `lorekeep project merge` moves them.",
        quoted(&name),
        quoted(own)
    ));
    batch.projects.named(own)
}

/// The folder, at or below this one, that is spelled as `name`.
fn on_this_machine(folder: &Path, name: &str) -> Option<PathBuf> {
    let rest = name.strip_prefix(&spelled(folder))?;
    if rest.is_empty() {
        return folder.is_dir().then(|| folder.to_owned());
    }
    entries(folder).iter().find_map(|entry| on_this_machine(entry, name))
}
