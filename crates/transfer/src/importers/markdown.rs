//! Markdown and text. A note is one memory; a file of instructions for agents is one for each section.

use std::path::Path;

use itertools::Itertools;
use lorekeep_types::Kind;
use lorekeep_types::export::{Home, Origin};
use lorekeep_types::path::{ancestors, normal, within};

use super::columns::{Dates, with_fields};
use super::conversation::shortened;
use super::{basic_memory, claude_notes, decisions, notes};
use crate::batch::ImportBatch;
use crate::discovery::role_of;
use crate::error::Result;
use crate::input::file_type::name_of;
use crate::input::front_matter::{lenient_front_matter, opening_block};
use crate::input::rows::Row;
use crate::input::sections::{Section, sections};
use crate::options::Role;
use crate::private::without_private;

const INSTRUCTIONS: [&str; 4] = ["claude", "claude.local", "agents", "gemini"];
const PLACING_FIELDS: [&str; 5] = ["importance", "lorekeep", "path", "pinned", "project"];

pub(crate) fn read(text: &str, file: &Path, batch: &mut ImportBatch) -> Result<()> {
    let (mut fields, body) = lenient_front_matter(text).unwrap_or((Row::default(), text));
    // A repository's files come with a clone, so they do not get to say where they go or how they rank.
    fields
        .0
        .retain(|name, _| batch.file.role.is_none() || !PLACING_FIELDS.contains(&name.as_str()));
    // A file of our own export is named by its id, and says if it has a title.
    let own_id = fields.0.shift_remove("lorekeep");
    let has_body = !body.trim().is_empty();
    // Private spans go before the text is cut into sections, since a span may hold headings.
    let body = &*without_private(body);
    let is_for_its_folder = INSTRUCTIONS.contains(&notes::title_of(file).to_lowercase().as_str());
    let role =
        batch.file.role.or_else(|| own_id.is_none().then(|| role_by_looks(file, &fields, body))?);
    let gives_instructions = is_for_its_folder || role == Some(Role::Rule);
    let sections = match (has_body, gives_instructions) {
        (true, true) => sections(body),
        (true, false) => {
            vec![Section { title: None, content: body.trim_matches('\n').trim_end().to_owned() }]
        }
        (false, _) => vec![Section { title: None, content: properties_as_text(text, file) }],
    };
    // An upload has no folder, but a project has one set of rules of each name.
    if gives_instructions && batch.options.project.is_some() {
        batch.file.identity.get_or_insert_with(|| name_of(file));
    }
    let (home, path) = match own_id {
        // A file of our own export is global unless it names its project.
        Some(_) => (batch.default_home(), None),
        None => place_of(file, is_for_its_folder, batch),
    };
    let path = path.or_else(|| {
        folder_of_globs(&fields).filter(|_| role == Some(Role::Rule) && !is_for_its_folder)
    });
    batch.found("notes");
    for Section { title, content } in sections.into_iter().filter(|own| !own.content.is_empty()) {
        let mut draft = notes::draft(batch, file, title.as_deref().unwrap_or_default(), content);
        let memory = &mut draft.memory;
        memory.kind = if gives_instructions { Kind::Procedure } else { Kind::Fact };
        if let Some(id) = &own_id {
            (memory.text.title, memory.text.source) = (None, None);
            memory.id = id.as_str().and_then(|id| id.parse().ok()).unwrap_or(memory.id.clone());
            draft.hints.origin = Some(Origin::OwnId);
        }
        memory.text.title = title.as_deref().map(shortened).or(memory.text.title.take());
        memory.text.path = if gives_instructions { path.clone() } else { memory.text.path.take() };
        draft.home.clone_from(&home);
        let dates = Dates { order: batch.options.dates, has_serials: false };
        let draft = with_fields(batch, draft, fields.clone(), dates);
        match role {
            _ if batch.file.role.is_none() && basic_memory::is_a_note(&fields) => {
                basic_memory::add(batch, draft, file, &fields)?
            }
            Some(Role::Decision) => decisions::add(batch, draft, file, &fields)?,
            _ => batch.add_in_parts(draft)?,
        }
    }
    Ok(())
}

fn role_by_looks(file: &Path, fields: &Row, body: &str) -> Option<Role> {
    let is_a_rule = fields.has("globs")
        || fields.has("alwaysapply")
        || role_of(&normal(&file.to_string_lossy())) == Some(Role::Rule);
    if is_a_rule {
        Some(Role::Rule)
    } else {
        decisions::is_a_record(file, fields, body).then_some(Role::Decision)
    }
}

/// A note that is only properties says what it has to say in them.
fn properties_as_text(text: &str, file: &Path) -> String {
    let block = without_private(opening_block(text).map_or("", |(block, _)| block));
    format!("{}\n{block}", notes::title_of(file)).trim().to_owned()
}

/// Returns the file's project, and the folder that it gives instructions for.
fn place_of(
    file: &Path,
    is_for_its_folder: bool,
    batch: &mut ImportBatch,
) -> (Home, Option<String>) {
    if batch.file.is_from_disk
        && let Some(home) = claude_notes::home_of_note(file, batch)
    {
        return (home, None);
    }
    let (folder, is_free) =
        (file.parent().unwrap_or(file).to_string_lossy(), batch.options.project.is_none());
    match batch.file.path_here.clone().filter(|_| batch.file.role.is_some() || is_free) {
        Some(own) => (
            batch.home_of_file(),
            ancestors(&own).nth(1).filter(|_| is_for_its_folder).map(str::to_owned),
        ),
        None if is_for_its_folder
            && is_free
            && batch.file.is_from_disk
            && (batch.options.repository_of)(&folder).is_some() =>
        {
            batch.projects.of_folder(&folder)
        }
        None => (batch.default_home(), None),
    }
}

/// Returns the folder that holds all the files which a rule is for, unless that is the top.
fn folder_of_globs(fields: &Row) -> Option<String> {
    let globs = ["globs", "paths", "applyto", "apply_to"].map(|name| fields.list(name)).concat();
    let globs = globs
        .iter()
        .map(|glob| glob.trim_matches(['"', '\'', '[', ']', ' ']).trim_start_matches("./"));
    let globs = globs.collect_vec();
    let is_common = |folder: &&str| {
        !folder.contains(['*', '?', '{', '['])
            && globs.iter().all(|glob| within(glob, folder).is_some())
    };
    ancestors(globs.first().filter(|_| !fields.flag("alwaysapply"))?)
        .find(is_common)
        .map(str::to_owned)
}
