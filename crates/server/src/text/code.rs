//! What has become of the code that a memory is about.

use lorekeep_types::{CodeCheck, CodeEdit, CodeState, Hit, Tie, TiedNotes};

use super::layout::{Recipient, Render, counted, date, one_line, page_of};

/// Words a check for a heading line. The memory's own path is `shown` there already.
pub fn code_facts(check: &CodeCheck, shown: Option<&str>) -> Vec<String> {
    let branch = check.unmerged_branch.as_ref();
    let branch = branch.map(|name| format!("from unmerged branch {}", one_line(name, 60)));
    branch.into_iter().chain(check.is_flagged().then(|| finding(check, shown))).collect()
}

fn finding(check: &CodeCheck, shown: Option<&str>) -> String {
    let path = check.path.as_deref().filter(|path| Some(*path) != shown);
    let subject = check.symbol.as_deref().into_iter().chain(path).map(|name| one_line(name, 120));
    let mut words = vec![Vec::from_iter(subject).join(" in "), check.state.to_string()];
    words.extend(check.moved_to.as_ref().map(|path| format!("to {}", one_line(path, 120))));
    words.extend(check.edit.as_ref().and_then(amount).map(|amount| format!("({amount})")));
    words.extend(match check.since {
        _ if check.is_uncommitted => Some("since the last commit".to_owned()),
        Some(time) if check.state == CodeState::Moved => Some(format!("on {}", date(time))),
        since => since.map(|time| format!("since {}", date(time))),
    });
    words.join(" ").trim_start().to_owned()
}

fn amount(edit: &CodeEdit) -> Option<String> {
    let CodeEdit { lines_before, lines_now, added, removed } = *edit;
    let before = counted(lines_before as u64, "line", "lines");
    match added.zip(removed) {
        Some((0, 0)) => None,
        Some((added, removed)) => Some(format!("+{added} -{removed} of {before}")),
        None => Some(format!("{before}, now {lines_now}")),
    }
}

/// Tells an agent what to do about the marks, if there are any.
pub(super) fn advice<'a>(
    hits: impl IntoIterator<Item = &'a Hit>,
    recipient: Recipient,
) -> Option<String> {
    let has_marks = hits.into_iter().filter_map(Hit::checked).any(CodeCheck::is_flagged);
    let advice = "Where the code differs, check the note: revise it, or pass still_holds.";
    (has_marks && recipient == Recipient::Agent).then(|| advice.to_owned())
}

pub(super) fn tied_to(tie: &Tie) -> String {
    let files = tie.files().iter().map(|file| {
        let symbols = Vec::from_iter(file.symbols.iter().map(|symbol| symbol.name.as_str()));
        if symbols.is_empty() {
            file.path.clone()
        } else {
            format!("{} ({})", file.path, symbols.join(", "))
        }
    });
    Vec::from_iter([tie.place()].into_iter().chain(files)).join("; ")
}

impl Render for TiedNotes {
    fn render(&self, _: Recipient) -> String {
        let lines = self.notes.iter().map(|note| {
            let tie = note.tie.as_ref().map_or_else(|| date(note.at).to_string(), tied_to);
            format!("[{}] {}", note.id, one_line(&tie, 400))
        });
        page_of(lines, "No memory is tied to code.", self.next_cursor.as_deref())
    }
}
