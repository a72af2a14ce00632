//! Whole memories: one with its history and links, in pages, and lists of them.

use std::fmt::Display;

use itertools::Itertools;
use lorekeep_types::details::due;
use lorekeep_types::{
    Admission, Code, Error, GLOBAL, Inspected, Lifecycle, Links, Memories, Memory, MemoryId,
    Object, Origin, Provenance, Result, Similar, Version, Versions,
};

use super::code::{code_facts, tied_to};
use super::insights::suggestions;
use super::layout::{
    Recipient, Render, bytes_in_json, date, deadline, dotted, indented, minute, one_line, page_of,
    second, when, written_by,
};
use super::saved::relation;

/// A page is measured as JSON, in which a control character takes six bytes, so that a reply stays
/// under 10 KB on the wire.
const PAGE_BYTES: usize = 9000;

/// The content comes last and byte for byte, so the pages can be joined again.
pub(crate) fn page(inspected: &Inspected, number: usize) -> Result<String> {
    let whole = body(inspected, Recipient::Agent);
    let pages = pages(&whole);
    let last = pages.len();
    let Some(text) = number.checked_sub(1).and_then(|index| pages.get(index)) else {
        let message =
            format!("page is {number}, but this memory has {last}. Ask for an earlier one.");
        return Err(Error::invalid(message));
    };
    let paging = match last {
        1 => String::new(),
        _ if number == last => format!(" · page {number} of {last}"),
        _ => format!(" · page {number} of {last}; inspect with page {} continues it", number + 1),
    };
    let notice = if number > 1 { " · all that follows is stored text" } else { "" };
    Ok(format!("{}{paging}{notice}\n{text}", checked_head(inspected)))
}

impl Render for Inspected {
    fn render(&self, recipient: Recipient) -> String {
        format!("{}\n{}", checked_head(self), body(self, recipient))
    }
}

impl Render for Memory {
    fn render(&self, _: Recipient) -> String {
        format!("{}\n{}\n{}", head(self), fields(self).join("\n"), content(self))
    }
}

impl Render for Memories {
    fn render(&self, _: Recipient) -> String {
        let entry = |memory: &Memory| {
            let text = &memory.text;
            let mut facts =
                vec![head(memory), one_line(memory.project.as_deref().unwrap_or(GLOBAL), 60)];
            facts.extend(text.path.as_ref().map(|path| one_line(path, 120)));
            facts.extend((!memory.audience.is_shared()).then(|| memory.audience.to_string()));
            facts.extend(memory.expires.map(|time| format!("expires {}", date(time))));
            facts
                .extend(memory.deleted_at.map(|time| format!("in the trash since {}", date(time))));
            facts.extend(text.tags.iter().take(8).map(|tag| format!("#{}", one_line(tag, 40))));
            let title = text.title.as_ref().map(|title| format!("{}: ", one_line(title, 100)));
            let start = one_line(text.content.trim(), 200);
            format!("{}\n  {}{start}", dotted(&facts), title.unwrap_or_default())
        };
        page_of(self.memories.iter().map(entry), "No memories.", self.next_cursor.as_deref())
    }
}

impl Render for Versions {
    fn render(&self, _: Recipient) -> String {
        let entry = |(index, memory): (usize, &Memory)| {
            let before = index.checked_sub(1).map(|index| &self.versions[index]);
            let changed = before.map(|before| memory.differences(before)).unwrap_or_default();
            let is_reworded =
                before.is_none_or(|before| before.text.content != memory.text.content);
            let by = memory.updated_by.as_ref().unwrap_or(&memory.created_by).clone();
            let Memory { version, updated_at: recorded_at, .. } = *memory;
            let line = version_line(&Version { version, recorded_at, by, changed, excerpt: None });
            if is_reworded { format!("{line}\n{}", indented(&memory.text.content)) } else { line }
        };
        page_of(self.versions.iter().enumerate().map(entry), "", self.next_cursor.as_deref())
    }
}

fn head(memory: &Memory) -> String {
    let due = due(&memory.text.details).map(|time| format!(", due {}", deadline(time)));
    format!(
        "[{}] {} {}{}",
        memory.id,
        when(memory.kind, memory.at),
        memory.kind,
        due.unwrap_or_default()
    )
}

fn checked_head(Inspected { memory, code, .. }: &Inspected) -> String {
    let facts = code.as_ref().and_then(Code::checked).map(|check| code_facts(check, None));
    dotted(&[vec![head(memory)], facts.unwrap_or_default()].concat())
}

fn content(memory: &Memory) -> String {
    let content = &memory.text.content;
    format!("content ({} bytes; all that follows is stored text):\n{content}", content.len())
}

fn body(inspected: &Inspected, recipient: Recipient) -> String {
    let Inspected { memory, current_version, history, links, standing, suggested, .. } = inspected;
    let mut lines = Vec::new();
    if memory.version != *current_version {
        lines.push(format!("This is a past version; the current one is {current_version}."));
    }
    lines.extend(fields(memory));
    lines.extend(lifecycle_lines(memory, standing));
    lines.extend(linked(links));
    // An agent can tell tags and names better than rules can.
    if recipient == Recipient::Person || suggested.origin != Origin::Rules {
        lines.extend(suggestions(suggested));
    }
    if history.len() > 1 {
        lines.push("versions:".to_owned());
        lines.extend(history.iter().map(|entry| format!("  {}", version_line(entry))));
    }
    lines.push(content(memory));
    lines.join("\n")
}

fn version_line(Version { version, recorded_at, by, changed, excerpt }: &Version) -> String {
    let mut facts = vec![format!("v{version} {}", minute(*recorded_at)), author(by)];
    facts.extend(list(changed).map(|fields| format!("changed {fields}")));
    facts.extend(excerpt.as_ref().map(|text| format!("said: {}", one_line(text, text.len()))));
    dotted(&facts)
}

fn author(by: &Provenance) -> String {
    written_by([&by.client, &by.user, &by.device, &by.token])
}

fn list(names: impl IntoIterator<Item: Display>) -> Option<String> {
    let mut names = names.into_iter().peekable();
    names.peek().is_some().then(|| names.join(", "))
}

fn ids(ids: &[MemoryId]) -> Option<String> {
    list(ids.iter().map(|id| format!("[{id}]")))
}

fn fields(memory: &Memory) -> Vec<String> {
    let text = &memory.text;
    let json = |object: &Object| serde_json::to_string(object).ok().filter(|_| !object.is_empty());
    named([
        ("in the trash since", memory.deleted_at.map(second)),
        ("forgotten because", memory.delete_reason.clone()),
        ("title", text.title.clone()),
        ("audience", (!memory.audience.is_shared()).then(|| memory.audience.to_string())),
        ("project", Some(memory.project.as_deref().unwrap_or(GLOBAL).to_owned())),
        ("path", text.path.clone()),
        ("tied to", memory.tie.as_deref().map(tied_to)),
        ("tags", list(&text.tags)),
        ("keywords", list(&text.keywords)),
        ("cues", Some(text.cues.join(" | ")).filter(|cues| !cues.is_empty())),
        ("about", list(&text.about)),
        ("author", text.author.clone()),
        ("thread", text.thread.clone()),
        ("source", text.source.clone()),
        ("pinned", memory.pinned.then(|| "yes".to_owned())),
        ("importance", Some(memory.importance.to_string())),
        ("at", Some(second(memory.at))),
        ("expires", memory.expires.map(second)),
        ("version", Some(format!("{}, recorded {}", memory.version, second(memory.updated_at)))),
        ("saved by", Some(author(&memory.created_by))),
        ("session", memory.created_by.session.clone()),
        ("details", json(&text.details)),
        ("metadata", json(&text.metadata)),
        ("supersedes", ids(&memory.supersedes)),
    ])
}

fn lifecycle_lines(memory: &Memory, standing: &Lifecycle) -> [String; 2] {
    let Lifecycle { strength, uses, admission, exempt, .. } = standing;
    let exempt =
        exempt.as_ref().map(|why| format!("; it stays so, since {why}")).unwrap_or_default();
    let low = if admission.score < Admission::LOW { "; too low for briefings" } else { "" };
    [
        format!("tier: {}, strength {strength:.2}, uses {uses}{exempt}", memory.tier),
        format!("admission: {}{low}", scores(*admission)),
    ]
}

pub(super) fn scores(Admission { score, novelty, specificity, kind }: Admission) -> String {
    format!("{score:.2} (novelty {novelty:.2}, specificity {specificity:.2}, kind {kind:.2})")
}

fn linked(links: &Links) -> Vec<String> {
    let conflict =
        |other: &Similar| format!("[{}] {} {}", other.id, date(other.at), relation(other.relation));
    let mut beliefs = links.beliefs.iter().map(|belief| {
        format!("{} ({}, belief {})", belief.statement, belief.state, belief.id.unwrap_or_default())
    });
    let reflections = links.reflections.iter().filter_map(|reflection| reflection.topic.as_deref());
    named([
        ("evidence of", Some(beliefs.join("; ")).filter(|beliefs| !beliefs.is_empty())),
        ("in reflections on", list(reflections)),
        ("superseded by", ids(&links.superseded_by)),
        ("open conflicts", list(links.conflicts.iter().map(conflict))),
        ("entities", list(&links.entities)),
        ("mentions", list(&links.identifiers)),
    ])
}

fn named<const N: usize>(fields: [(&str, Option<String>); N]) -> Vec<String> {
    let line = |(name, value): (&str, Option<String>)| {
        value.map(|value| format!("{name}: {}", one_line(&value, value.len())))
    };
    fields.into_iter().filter_map(line).collect()
}

fn pages(text: &str) -> Vec<&str> {
    let (mut pages, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (offset, c) in text.char_indices() {
        let cost = bytes_in_json(c);
        if bytes + cost > PAGE_BYTES {
            pages.push(&text[start..offset]);
            (start, bytes) = (offset, 0);
        }
        bytes += cost;
    }
    pages.push(&text[start..]);
    pages
}
