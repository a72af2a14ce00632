//! One whole memory, in pages.

use lorekeep_types::{Error, GLOBAL, Memory, Result};

use super::{date, one_line};

/// Measured as JSON, in which a control character takes six bytes, so that a reply stays under
/// 10 KB on the wire.
const PAGE_BYTES: usize = 9000;

/// The content comes last and byte for byte, so the pages can be joined again.
pub(crate) fn page(memory: &Memory, number: usize) -> Result<String> {
    let whole = format!(
        "{}\ncontent ({} bytes):\n{}",
        fields(memory),
        memory.text.content.len(),
        memory.text.content
    );
    let pages = pages(&whole);
    let Some(text) = number.checked_sub(1).and_then(|index| pages.get(index)) else {
        return Err(Error::invalid(format!(
            "page is {number}, but this memory has {}. Ask for an earlier one.",
            pages.len()
        )));
    };
    let paging = match pages.len() {
        1 => String::new(),
        last if number == last => format!(" · page {number} of {last}"),
        last => {
            format!(" · page {number} of {last}; inspect with page {} continues it", number + 1)
        }
    };
    Ok(format!("[{}] {} {}{paging}\n{text}", memory.id, date(memory.at), memory.kind))
}

fn fields(memory: &Memory) -> String {
    let text = &memory.text;
    let list = |names: &[String]| Some(names.join(", ")).filter(|list| !list.is_empty());
    let metadata = serde_json::to_string(&text.metadata).ok().filter(|_| !text.metadata.is_empty());
    let fields = [
        ("in the trash since", memory.deleted_at.map(|time| format!("{time:.0}"))),
        ("forgotten because", memory.delete_reason.clone()),
        ("title", text.title.clone()),
        ("project", Some(memory.project.as_deref().unwrap_or(GLOBAL).to_owned())),
        ("tags", list(&text.tags)),
        ("keywords", list(&text.keywords)),
        ("author", text.author.clone()),
        ("thread", text.thread.clone()),
        ("source", text.source.clone()),
        ("pinned", memory.pinned.then(|| "yes".to_owned())),
        ("importance", Some(memory.importance.to_string())),
        ("at", Some(format!("{:.0}", memory.at))),
        ("version", Some(format!("{}, recorded {:.0}", memory.version, memory.updated_at))),
        ("metadata", metadata),
    ];
    let line = |(name, value): (&str, Option<String>)| {
        value.map(|value| format!("{name}: {}", one_line(&value, value.len())))
    };
    fields.into_iter().filter_map(line).collect::<Vec<_>>().join("\n")
}

fn pages(text: &str) -> Vec<&str> {
    let (mut pages, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (offset, c) in text.char_indices() {
        let cost = match c {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..' ' => 6,
            _ => c.len_utf8(),
        };
        if bytes + cost > PAGE_BYTES {
            pages.push(&text[start..offset]);
            (start, bytes) = (offset, 0);
        }
        bytes += cost;
    }
    pages.push(&text[start..]);
    pages
}
