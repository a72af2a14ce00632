//! The grammar that statements about people and about things share.

use lorekeep_types::Claim;

use crate::facts::pieces::{Piece, is_unpunctuated, joined};
use crate::language::english::statements::*;

pub(super) fn is_plain(sentence: &[Piece<'_>]) -> bool {
    let is_may = |piece: &Piece<'_>| piece.text == "May";
    let has_quotes =
        |piece: &Piece<'_>| !piece.text.starts_with('`') && piece.text.contains(['"', '“', '”']);
    !sentence.iter().any(|piece| {
        (piece.is(HEDGES) && !is_may(piece)) || piece.punctuation.contains('?') || has_quotes(piece)
    })
}

/// How many of the pieces are adverbs, and whether those deny what follows.
pub(super) fn adverbs(pieces: &[Piece<'_>]) -> (usize, bool) {
    let (mut length, mut is_denial) = (0, false);
    loop {
        match &pieces[length..] {
            [no, longer, ..] if no.is("no") && longer.is("longer") => {
                (length, is_denial) = (length + 2, true)
            }
            [word, ..] if word.is(DENIALS) => (length, is_denial) = (length + 1, true),
            [word, ..] if word.is(ADVERBS) => length += 1,
            _ => return (length, is_denial),
        }
    }
}

/// Returns the length of the phrase, if the pieces start with it. A `/` separates a word's forms.
pub(super) fn starts_with(pieces: &[Piece<'_>], phrase: &str) -> Option<usize> {
    let mut length = 0;
    for word in phrase.split(' ') {
        let piece = pieces.get(length).filter(|piece| piece.punctuation.is_empty())?;
        word.split('/').find(|form| *form == piece.lower)?;
        length += 1;
    }
    Some(length)
}

/// Reads an object, and what it is said to replace, up to the end of the clause. Returns a claim
/// with only those and how many pieces they take, or `None` if they make no sense alone.
pub(super) fn object(pieces: &[Piece<'_>], max_words: usize) -> Option<(Claim, usize)> {
    let end = (1..pieces.len())
        .find(|end| is_a_break(&pieces[..*end], &pieces[*end..]))
        .unwrap_or(pieces.len());
    let (mut own, rest) = pieces.split_at(end);
    // What follows would take some of it back.
    if rest.first().is_some_and(|next| next.is("though although only")) {
        return None;
    }
    while let [start @ .., last] = own
        && last.is(TRAILING_ADVERBS)
    {
        own = start;
    }
    for ending in TRAILING_PHRASES {
        if let [start @ .., a, b] = own
            && ending.split(' ').eq([a.lower.as_str(), b.lower.as_str()])
        {
            own = start;
        }
    }
    let other =
        ["instead of", "rather than", "not"].iter().find_map(|phrase| starts_with(rest, phrase));
    let instead_of =
        other.and_then(|length| object(&rest[length..], max_words)).map(|(other, _)| other.object);
    let text = joined(own);
    let is_whole = text.matches('`').count().is_multiple_of(2)
        && text.matches('(').count() == text.matches(')').count();
    let dangles =
        own.last()?.is(PREPOSITIONS) || own.last()?.is(DETERMINERS) || own.last()?.is("and or");
    // "A safe, inviting place" is not "a safe".
    let is_cut_short = matches!(own, [.., article, last] if article.is("a an") && last.punctuation == "," && !rest.is_empty());
    // In "User likes are stored in Redis", what looked like the verb was a noun.
    let is_a_verb = own[0].is(AUXILIARIES);
    let stands_alone = !is_a_verb
        && own.len() <= max_words
        && !own.iter().any(|piece| piece.is(POINTERS) && !piece.is_technical());
    (is_whole && stands_alone && !dangles && !is_cut_short)
        .then(|| (Claim { object: text, instead_of, ..Claim::default() }, end))
}

fn is_a_break(before: &[Piece<'_>], after: &[Piece<'_>]) -> bool {
    let (Some(last), [next, rest @ ..]) = (before.last(), after) else { return false };
    let opens_a_clause = |pieces: &[Piece<'_>]| {
        let mut starts = (0..pieces.len().min(5)).take_while(|at| is_unpunctuated(&pieces[..*at]));
        pieces.first().is_some_and(|first| first.is(CLAUSE_SUBJECTS))
            || starts.any(|start| verb(&pieces[start..]).is_some())
            || matches!(pieces, [article, _, verb, next, ..] if article.is("a an the") && verb.lower.ends_with('s') && !next.is(PREPOSITIONS))
    };
    let is_a_name_called = rest.is_empty() && next.is_capitalised() && !last.is_capitalised();
    match last.punctuation {
        "" if next.is("and") => opens_a_clause(rest),
        "" => {
            next.is(CONJUNCTIONS)
                || (next.text.starts_with('(')
                    && after.last().is_some_and(|end| end.text.ends_with(')')))
                || ["instead of", "rather than"]
                    .iter()
                    .any(|phrase| starts_with(after, phrase).is_some())
        }
        // The items of a list go on to an "and" or an "or", or are numbers.
        "," => {
            let is_a_list = after.iter().take(7).any(|piece| piece.is("and or"))
                || (last.is_technical() && next.is_technical());
            !is_a_list
                || is_a_name_called
                || next.is(LIST_ENDERS)
                || (next.is("and")
                    && !before[..before.len() - 1].iter().any(|piece| piece.punctuation == ","))
                || opens_a_clause(after)
        }
        _ => true,
    }
}

pub(super) struct Verb {
    pub(super) predicate: String,
    pub(super) is_denial: bool,
    pub(super) length: usize,
}

pub(super) fn verb(pieces: &[Piece<'_>]) -> Option<Verb> {
    let (start, mut is_denial) = adverbs(pieces);
    let (first, rest) = pieces[start..].split_first()?;
    if !first.is("is are isn't aren't") {
        let length = THING_VERBS.iter().find_map(|verb| starts_with(&pieces[start..], verb))?;
        let predicate = joined(&pieces[start..start + length]).to_lowercase();
        return Some(Verb { predicate, is_denial, length: start + length });
    }
    let (skipped, is_denied) = adverbs(rest);
    is_denial |= is_denied || first.lower.ends_with("n't");
    let mut predicate = first.lower.trim_end_matches("n't").to_owned();
    let mut length = start + 1 + skipped;
    if let [participle, preposition, ..] = &pieces[length..]
        && (participle.lower.ends_with("ed") || participle.is(PARTICIPLES))
        && participle.punctuation.is_empty()
        && preposition.is(PREPOSITIONS)
    {
        predicate = format!("{predicate} {} {}", participle.lower, preposition.lower);
        length += 2;
    }
    first.punctuation.is_empty().then_some(Verb { predicate, is_denial, length })
}
