//! Markdown and text. A note is one memory; a file of instructions for agents is one for each section.

use std::path::Path;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::path::{ancestors, within};
use lorekeep_types::{Kind, Scope};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::conversation::shortened;
use super::{claude_notes, decisions, plain};
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::delimited::column_name;
use crate::input::front_matter::{front_matter, opening_block};
use crate::input::rows::Row;
use crate::options::Role;
use crate::private::without_private;

const INSTRUCTIONS: [&str; 4] = ["claude", "claude.local", "agents", "gemini"];
const PLACING_FIELDS: [&str; 5] = ["importance", "lorekeep", "path", "pinned", "project"];

pub(crate) fn read(text: &str, file: &Path, batch: &mut ImportBatch) -> Result<()> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem =
        Path::new(name.trim_end_matches(".gz")).file_stem().unwrap_or_default().to_string_lossy();
    let role = batch.role;
    let loose = || loose_front_matter(text).filter(|_| role.is_some());
    let (mut fields, body) = front_matter(text).or_else(loose).unwrap_or((Row::default(), text));
    // A repository's files come with a clone, so they do not get to say where they go or how they rank.
    fields.0.retain(|name, _| role.is_none() || !PLACING_FIELDS.contains(&name.as_str()));
    // A file of our own export is named by its id, and says if it has a title.
    let own_id = fields.0.shift_remove("lorekeep");
    // Private spans go before the text is cut into sections, since a span may hold headings.
    let (stem, body) = (without_private(&stem), &*without_private(body));
    let is_for_its_folder = INSTRUCTIONS.contains(&stem.to_lowercase().as_str());
    let gives_instructions = is_for_its_folder || role == Some(Role::Rule);
    let modified = batch.is_from_disk.then_some(file).and_then(time_modified);
    // A daily note is named after its day.
    let day = crate::input::times::parse(&stem, batch.options.dates).ok();
    let folder = file.parent().unwrap_or(file).to_string_lossy();
    let is_in_a_project = is_for_its_folder
        && batch.options.project.is_none()
        && (batch.options.repository_of)(&folder).is_some();
    let of_claude_code =
        batch.is_from_disk.then(|| claude_notes::home_of_note(file, batch)).flatten();
    let path_here =
        batch.path_here.clone().filter(|_| role.is_some() || batch.options.project.is_none());
    let (home, path) = match (of_claude_code, path_here) {
        (Some(home), _) => (home, None),
        // A file of our own export is global unless it names its project.
        (_, Some(own)) if own_id.is_none() => (
            batch.home_of_file(),
            match role {
                _ if is_for_its_folder => ancestors(&own).nth(1).map(str::to_owned),
                Some(Role::Rule) => folder_of_globs(&fields),
                Some(Role::Doc) => Some(own),
                _ => None,
            },
        ),
        _ if is_in_a_project => batch.projects.of_folder(&folder),
        _ => (batch.default_home(), None),
    };
    let parts = if gives_instructions { sections(body) } else { vec![(None, body)] };
    for (heading, content) in parts {
        let content = content.trim_matches('\n').trim_end().to_owned();
        let mut draft = Draft { home: home.clone(), ..batch.draft(content) };
        draft.set_times(day.or(modified), None);
        // A copy of the file has another time, and is the same note.
        draft.is_dated = day.is_some();
        let memory = &mut draft.memory;
        memory.scope = if role == Some(Role::Doc) { Scope::File } else { Scope::Project };
        memory.text.path = path.clone();
        memory.kind = if gives_instructions { Kind::Procedure } else { Kind::Fact };
        memory.text.title = heading.as_deref().or(own_id.is_none().then_some(&stem)).map(shortened);
        memory.text.source = own_id.is_none().then(|| name.to_string());
        if let Some(id) = own_id.as_ref().and_then(|id| id.as_str()?.parse().ok()) {
            memory.id = id;
        }
        let draft = plain::with_fields(batch, draft, fields.clone(), batch.options.dates)?;
        match role {
            Some(Role::Decision) => decisions::add(batch, draft, &name, &fields)?,
            _ => batch.add_in_parts(draft)?,
        }
    }
    batch.formats.insert("notes");
    Ok(())
}

/// The time is in whole seconds.
fn time_modified(file: &Path) -> Option<Timestamp> {
    let time = Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
    Timestamp::from_second(time.as_second()).ok()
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

/// Cursor writes `globs: *.ts`, which is not YAML.
fn loose_front_matter(text: &str) -> Option<(Row, &str)> {
    let (block, body) = opening_block(text)?;
    let field = |line: &str| {
        line.split_once(':').map(|(name, value)| (column_name(name), value.trim().into()))
    };
    Some((
        Row(block
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(field)
            .collect::<Option<_>>()?),
        body,
    ))
}

/// Each section's title is its heading, after the headings above it.
fn sections(text: &str) -> Vec<(Option<String>, &str)> {
    let (mut sections, mut above, mut start, mut is_in_heading) =
        (Vec::new(), Vec::<(_, String)>::new(), 0, false);
    let title = |above: &[(_, String)]| {
        Some(above.iter().map(|(_, name)| name.trim()).join(" › "))
            .filter(|title| !title.is_empty())
    };
    for (event, span) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                sections.push((title(&above), &text[start.min(span.start)..span.start]));
                above.retain(|(own, _)| *own < level);
                above.push((level, String::new()));
                (start, is_in_heading) = (span.end, true);
            }
            Event::End(TagEnd::Heading(_)) => is_in_heading = false,
            Event::Text(words) | Event::Code(words) if is_in_heading => {
                above.last_mut().into_iter().for_each(|(_, name)| *name += &words)
            }
            _ => {}
        }
    }
    sections.push((title(&above), &text[start..]));
    sections
}
