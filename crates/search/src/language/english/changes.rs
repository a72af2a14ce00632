//! The words by which `rank::updates` tells that a note replaces another. A `+` joins a pair.

use crate::language::definition::Words;

/// These are past forms, which report a change rather than describe how to make one.
pub(crate) const CHANGES: Words = "moved relocated migrated switched replaced replaces superseded \
    supersedes changed updated upgraded downgraded bumped raised lowered increased reduced doubled \
    halved extended shortened renamed reverted dropped removed retired deprecated discontinued \
    stopped quit postponed rescheduled cancelled canceled anymore nowadays correction cutover";
pub(crate) const CHANGE_PAIRS: Words = "no+longer now+on took+over given+up gave+up as+of is+now \
    are+now we+now";
/// After "before", these name a change.
pub(crate) const CHANGE_NOUNS: Words = "move moving switch change migration upgrade that";
/// These can be true of several things at once, so another does not replace the first.
pub(crate) const ADDITIVE: Words = "also additionally allergic likes loves enjoys dislikes hates \
    knows speaks plays visited depends";
pub(crate) const NEGATIONS: Words = "not no never cannot don't doesn't isn't aren't won't can't \
    wasn't shouldn't mustn't";
pub(crate) const OPPOSITES: Words = "enable+disable enabled+disabled on+off true+false \
    allowed+forbidden allow+deny required+optional public+private open+closed before+after \
    include+exclude included+excluded use+avoid prefer+avoid synchronous+asynchronous sync+async";
pub(crate) const NUMBERS: Words = "single two three four five six seven eight nine ten eleven \
    twelve twenty thirty hundred";
pub(crate) const LOOKING_BACK: Words = "originally original previously formerly initially earlier \
    former";
pub(crate) const PRONOUNS: Words = "i we he she they it you";
pub(crate) const NEGATING_PREFIXES: Words = "un dis non-";
pub(crate) const YES_NO_OPENERS: Words = "is are does do";
