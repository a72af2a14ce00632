//! Which notes the judge may be asked about. This goes by their fields, never by their wording.

use lorekeep_types::{Claim, Kind, Memory};

use crate::facts::claims;
use crate::rank::candidate::Candidate;

/// One passage does not speak for a longer text than this.
const MAX_NOTE_BYTES: usize = 1500;

pub fn is_long(chunk: &Candidate<'_>) -> bool {
    chunk.memory.text.content.len() > MAX_NOTE_BYTES
}

/// Whether a caller should be asked about the two. What was said or logged is never replaced.
pub fn can_be_compared(one: &Candidate<'_>, other: &Candidate<'_>) -> bool {
    let paths = one.memory.text.path.as_ref().zip(other.memory.text.path.as_ref());
    [one, other].iter().all(|chunk| !matches!(chunk.memory.kind, Kind::Message | Kind::Checkpoint))
        && paths.is_none_or(|(one, other)| one == other)
}

/// Whether the judge's guess alone may count against `earlier`.
pub fn can_replace(earlier: &Candidate<'_>, later: &Candidate<'_>) -> bool {
    let (old, new) = (earlier.memory, later.memory);
    let (old_tags, new_tags) = (&old.text.tags, &new.text.tags);
    let share_a_tag =
        old_tags.iter().any(|old| new_tags.iter().any(|new| old.eq_ignore_ascii_case(new)));
    earlier.time() < later.time()
        && earlier.key != later.key
        && [earlier, later]
            .iter()
            .all(|chunk| describes_a_state(chunk.memory.kind) && !is_long(chunk))
        && (old.kind, new.kind) != (Kind::Issue, Kind::Issue)
        && old.text.path == new.text.path
        && (old.project == new.project || old.project.is_none() || new.project.is_none())
        && (share_a_tag || old_tags.is_empty() || new_tags.is_empty())
        && !are_about_different_people(old, new)
}

fn describes_a_state(kind: Kind) -> bool {
    !matches!(kind, Kind::Message | Kind::Event | Kind::Checkpoint | Kind::Reflection | Kind::Task)
}

fn are_about_different_people(old: &Memory, new: &Memory) -> bool {
    let writer = |memory: &Memory| memory.text.author.clone().or(memory.created_by.user.clone());
    let is_of_the_writer =
        |claim: &Claim| claim.is_of_the_user() || old.text.author.as_ref() == Some(&claim.subject);
    let [one, other] = [old, new].map(|memory| memory.text.metadata.get(Claim::CORRECTS_USER));
    // A correction is written by whoever made it, and records whose belief it is.
    if let Some((one, other)) = one.zip(other) {
        return one != other;
    }
    writer(old) != writer(new)
        && (old.kind == Kind::Preference || claims(old).iter().any(is_of_the_writer))
}
