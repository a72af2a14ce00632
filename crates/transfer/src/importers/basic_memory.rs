//! The notes of basic-memory. Each is a memory and an entity, and its links are edges.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use lorekeep_types::Object;
use regex::Regex;

use super::notes::title_of;
use crate::batch::{Draft, ImportBatch};
use crate::error::Result;
use crate::input::rows::Row;

const DEFAULT_PROJECT: &str = "main";
const PLAIN_LINK: &str = "links_to";

/// A website's pages have a `permalink` too, but it is a URL's path.
pub(super) fn is_a_note(fields: &Row) -> bool {
    fields.has("type")
        && fields.text("title").is_some()
        && fields.text("permalink").is_some_and(|link| !link.starts_with('/'))
}

pub(super) fn add(
    batch: &mut ImportBatch,
    mut draft: Draft,
    file: &Path,
    fields: &Row,
) -> Result<()> {
    batch.found("basic-memory");
    let (title, permalink) = (fields.require("title")?, fields.require("permalink")?);
    // A permalink is the note's path, which newer versions start with the project.
    let has_project = permalink.split('/').count()
        > Path::new(batch.contents.ledger.file_name()).components().count();
    let project = permalink
        .split('/')
        .next()
        .filter(|name| has_project && batch.has_several_files && *name != DEFAULT_PROJECT);
    if let Some(project) = project.filter(|_| draft.home.is_none()) {
        draft.home = batch.projects.named(project);
    }
    if let Ok(Some(modified)) = fields.time("modified") {
        draft.memory.updated_at = modified.max(draft.memory.created_at);
    }
    let (home, content) = (draft.home.clone(), draft.memory.text.content.clone());
    let type_name = fields.text("type").unwrap_or_else(|| "note".to_owned());
    let entity = batch.add_entity(home.clone(), &title, &type_name, Object::new(), None).ok();
    let text = &mut draft.memory.text;
    text.tags.extend(observation_tags(&content));
    text.about.extend(entity.iter().map(|entity| entity.name.clone()));
    batch.add_in_parts(draft)?;
    let Some(entity) = entity else { return Ok(()) };
    for name in [&title, &permalink, &title_of(file)] {
        batch.names.insert(slug(name), entity.name.clone());
    }
    for (relation, target) in links(&content) {
        let (from, home) = (entity.clone(), home.clone());
        // The note that it leads to may be read later.
        batch.defer(move |batch| {
            let name = batch.names.get(&slug(&target)).cloned().unwrap_or(target);
            let to = batch.entity(home, &name)?;
            if to == from {
                Ok(())
            } else {
                batch.add_edge(from, &relation, to, Object::new(), None)
            }
        });
    }
    Ok(())
}

/// A link may give a note's title, its path or its permalink, which all end alike.
fn slug(name: &str) -> String {
    let last = name.rsplit('/').next().unwrap_or(name).trim_end_matches(".md");
    last.to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .join("-")
}

fn list_item(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix(['-', '*'])?.strip_prefix(' ')
}

fn observation_tags(content: &str) -> impl Iterator<Item = String> {
    let words = content.lines().filter_map(list_item).flat_map(str::split_whitespace);
    let tags = words
        .filter_map(|word| word.strip_prefix('#'))
        .filter(|tag| tag.starts_with(char::is_alphabetic));
    tags.map(|tag| tag.trim_end_matches(|c: char| c.is_ascii_punctuation()).to_owned())
}

/// Returns each relation with its target. One is written `- relation [[Target]]`, or is a link in the text.
fn links(content: &str) -> Vec<(String, String)> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]").expect("the pattern is sound")
    });
    let mut links = Vec::new();
    for line in content.lines() {
        let before =
            list_item(line).and_then(|item| item.split_once("[[")).map(|(before, _)| before.trim());
        let is_a_relation = |words: &&str| {
            words.starts_with('"') || !words.is_empty() && !words.contains([' ', '['])
        };
        let mut relation = before.filter(is_a_relation).map(|words| words.trim_matches('"'));
        for found in LINK.captures_iter(line) {
            links.push((
                relation.take().unwrap_or(PLAIN_LINK).to_owned(),
                found[1].trim().to_owned(),
            ));
        }
    }
    links.into_iter().unique().collect()
}
