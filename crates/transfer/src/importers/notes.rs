//! What every memory that comes from a note or a document has.

use std::path::Path;

use jiff::Timestamp;
use lorekeep_types::Scope;

use super::conversation::shortened;
use crate::batch::{Draft, ImportBatch};
use crate::input::file_type::{name_of, stem};
use crate::input::times;
use crate::options::Role;
use crate::private::without_private;

pub(super) fn title_of(file: &Path) -> String {
    without_private(&stem(file)).into_owned()
}

/// `place` is the heading or the page, by which a later import finds the memory again.
pub(super) fn draft(batch: &mut ImportBatch, file: &Path, place: &str, content: String) -> Draft {
    let (title, mut draft) =
        (title_of(file), Draft { home: batch.home_of_file(), ..batch.draft(content) });
    // A daily note is named after its day. With a short year, the name could as well be a version.
    let has_a_year = title.as_bytes().windows(4).any(|bytes| bytes.iter().all(u8::is_ascii_digit));
    let day = times::parse(&title, batch.options.dates).ok().filter(|_| has_a_year);
    draft.set_times(day.or_else(|| time_modified(batch.file.is_from_disk.then_some(file)?)), None);
    // A copy of the file has another time, and is the same note.
    draft.is_dated = day.is_some();
    draft.hints.origin =
        batch.file.identity.clone().map(|identity| batch.origin(&format!("{identity}\n{place}")));
    let (memory, is_a_doc) = (&mut draft.memory, batch.file.role == Some(Role::Doc));
    memory.scope = if is_a_doc { Scope::File } else { Scope::Project };
    memory.text.path = batch.file.path_here.clone().filter(|_| is_a_doc);
    (memory.text.title, memory.text.source) = (Some(shortened(&title)), Some(name_of(file)));
    draft
}

/// The time is in whole seconds.
fn time_modified(file: &Path) -> Option<Timestamp> {
    let time = Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
    Timestamp::from_second(time.as_second()).ok()
}
