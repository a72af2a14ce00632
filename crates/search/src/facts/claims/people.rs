//! What people are like: their tastes, where they live and work, and how they want things done.

use lorekeep_types::{Claim, Kind};

use super::clauses::{adverbs, is_plain, object, starts_with};
use crate::facts::pieces::{Piece, is_unpunctuated, joined};
use crate::language::english::statements::*;
use crate::language::is_among;

const MAX_OBJECT_WORDS: usize = 9;
const MAX_INSTRUCTION_WORDS: usize = 20;

pub(super) fn claims(sentence: &[Piece<'_>], speaker: &str, kind: Kind) -> Vec<Claim> {
    let sentence = &expanded(sentence);
    let opens_a_clause = |start: &usize| {
        let Some(before) = sentence[..*start].last() else { return true };
        let follows_a_pause = !before.punctuation.is_empty() && before.punctuation != ":";
        sentence[..*start].iter().all(|piece| piece.is(OPENERS))
            || (sentence[*start].is("i my") && (follows_a_pause || before.is("and but")))
    };
    let starts = (0..sentence.len()).filter(opens_a_clause);
    starts.flat_map(|start| clause_claims(&sentence[start..], speaker, kind, start == 0)).collect()
}

/// "I'm" becomes "I am".
fn expanded<'a>(sentence: &[Piece<'a>]) -> Vec<Piece<'a>> {
    let expand = |piece: &Piece<'a>| match piece.lower.as_str() {
        "i'm" => vec![Piece::new("I"), Piece::new("am")],
        "i've" => vec![Piece::new("I"), Piece::new("have")],
        _ => vec![piece.clone()],
    };
    sentence.iter().flat_map(expand).collect()
}

fn clause_claims(clause: &[Piece<'_>], speaker: &str, kind: Kind, is_first: bool) -> Vec<Claim> {
    let is_a_note = kind != Kind::Message;
    let (subject, length) = match clause {
        [i, ..] if i.is("i") => (speaker.to_owned(), 1),
        [the, user, ..] if is_a_note && the.is("the") && user.is("user") => {
            (Claim::USER.to_owned(), 2)
        }
        [user, ..] if is_a_note && user.is("user") => (Claim::USER.to_owned(), 1),
        [my, rest @ ..] if my.is("my") => return possessive_claims(speaker, rest, kind),
        [the, whose, rest @ ..] if is_a_note && the.is("the") && whose.is("user's") => {
            return possessive_claims(Claim::USER, rest, kind);
        }
        [whose, rest @ ..]
            if is_a_note
                && whose.is_capitalised()
                && !whose.is(POINTERS)
                && whose.lower.ends_with("'s") =>
        {
            let name = whose.text.trim_end_matches('s').trim_end_matches(['\'', '’']);
            let owner = if whose.is("user's") { Claim::USER } else { name };
            return possessive_claims(owner, rest, kind);
        }
        // "Prefers tabs" leaves out its subject.
        [verb, ..] if is_a_note && is_first && verb.is(BARE_VERBS) => (speaker.to_owned(), 0),
        _ if is_a_note && let Some(subject) = named_subject(clause, kind) => subject,
        _ => return Vec::new(),
    };
    if !is_unpunctuated(&clause[..length]) {
        return Vec::new();
    }
    let is_the_speaker = subject == speaker || subject == Claim::USER;
    let (mut claims, mut rest) = (Vec::new(), &clause[length..]);
    while let Some((claim, length)) = predicate_and_object(rest, kind) {
        // "Docker prefers IPv6" says nothing of anyone's character.
        let may_be_software =
            kind != Kind::Preference && is_among(&claim.predicate, "prefers avoids");
        let is_trait = is_the_speaker || (claim.is_trait && !may_be_software);
        claims.push(Claim { subject: subject.clone(), is_trait, ..claim });
        match &rest[length..] {
            [and, more @ ..] if and.is("and but") => rest = more,
            _ => break,
        }
    }
    claims
}

/// Reads a subject that is a name or, in a preference, a group like "the frontend team".
fn named_subject(clause: &[Piece<'_>], kind: Kind) -> Option<(String, usize)> {
    let start = usize::from(clause.first()?.is("the our"));
    let length = (start + 1..clause.len().min(start + 4))
        .find(|end| predicate_and_object(&clause[*end..], kind).is_some())?;
    let name = &clause[start..length];
    let is_a_name =
        start == 0 && name.iter().all(|piece| piece.is_capitalised() && !piece.is_technical());
    let is_grammar = |piece: &Piece<'_>| {
        [POINTERS, ORDERS, OPENERS, QUANTIFIERS].iter().any(|list| piece.is(list))
    };
    let is_a_group = kind == Kind::Preference && start == 1;
    // "Tools like grep" has no verb.
    let has_verb = !clause[length].is("like love work");
    ((is_a_name || is_a_group) && has_verb && !name.iter().any(is_grammar))
        .then(|| (joined(name), length))
}

/// Reads what follows a possessive, such as "favourite colour is blue" or "sister lives in Graz".
fn possessive_claims(owner: &str, pieces: &[Piece<'_>], kind: Kind) -> Vec<Claim> {
    let owned = |length| format!("{owner}'s {}", joined(&pieces[..length]));
    let claim = match (pieces, pieces.iter().take(5).position(|piece| piece.is("is are"))) {
        ([kin, rest @ ..], _) if kin.is(KIN) && kin.punctuation.is_empty() => {
            predicate_and_object(rest, kind).map(|(claim, _)| Claim { subject: owned(1), ..claim })
        }
        ([first, ..], Some(length)) => {
            let is_a_favourite = first.is("favourite favorite preferred") && length > 1;
            let is_vague = |piece: &Piece<'_>| piece.is(POINTERS) || piece.is("part thing of");
            let is_clear =
                is_unpunctuated(&pieces[..=length]) && !pieces[..=length].iter().any(is_vague);
            let (skipped, is_denial) = adverbs(&pieces[length + 1..]);
            let claim = object(&pieces[length + 1 + skipped..], MAX_OBJECT_WORDS);
            let claim = claim
                .filter(|_| is_clear && (is_a_favourite || (length == 1 && first.is(ATTRIBUTES))));
            let (subject, predicate) = (owned(length), pieces[length].lower.clone());
            claim.map(|(claim, _)| Claim { subject, predicate, is_denial, is_trait: true, ..claim })
        }
        _ => None,
    };
    Vec::from_iter(claim)
}

/// Reads a claim without its subject, and returns how many pieces it takes.
fn predicate_and_object(pieces: &[Piece<'_>], kind: Kind) -> Option<(Claim, usize)> {
    let (start, mut is_denial) = adverbs(pieces);
    let mut rest = pieces[start..].to_vec();
    let mut skipped = start;
    if rest.first()?.is("am is have has") {
        let (length, is_denied) = adverbs(&rest[1..]);
        rest.drain(1..=length);
        (skipped, is_denial) = (skipped + length, is_denial || is_denied);
    }
    if let [be, quality, more @ ..] =
        &rest.iter().filter(|piece| !piece.is("a")).collect::<Vec<_>>()[..]
        && be.is("am is")
        && quality.is(TRAITS)
        && (!quality.punctuation.is_empty()
            || more.first().is_none_or(|next| next.is("and now anymore")))
    {
        let (predicate, object) = ("is".to_owned(), quality.lower.clone());
        let claim = Claim { predicate, object, is_denial, is_trait: true, ..Claim::default() };
        return Some((claim, pieces.len() - more.len()));
    }
    let mut origin = None;
    if starts_with(&rest, "moved/relocated from").is_some()
        && let Some(to) = rest.iter().take(6).position(|piece| piece.is("to"))
    {
        origin = Some(joined(&rest[2..to]));
        skipped += rest.drain(1..to).len();
    }
    let wants = [("wants/expects", "wants", Complement::Any)];
    let mut verbs = PERSON_VERBS.iter().chain(wants.iter().filter(|_| kind == Kind::Preference));
    let (length, mut predicate, expected) = verbs.find_map(|(phrase, predicate, object)| {
        Some((starts_with(&rest, phrase)?, *predicate, *object))
    })?;
    let max_words = if kind == Kind::Message { MAX_OBJECT_WORDS } else { 2 * MAX_OBJECT_WORDS };
    let (mut claim, more) = match expected {
        Complement::Name => name(&rest[length..])?,
        _ => object(&rest[length..], max_words)?,
    };
    let own = &rest[length..length + more];
    let is_at_hand = own[0].is(IN_PASSING)
        || (own[0].is("the a an") && !own.get(1).is_some_and(Piece::is_capitalised))
        || own.iter().any(|piece| piece.is("my our"));
    if (expected == Complement::Liked && kind == Kind::Message && is_at_hand)
        || (expected == Complement::Role && !own[0].is("a an"))
    {
        return None;
    }
    // "Doesn't like" is a dislike, but "no longer likes" is only the end of a liking.
    let has_ended =
        pieces.iter().take(skipped + length + more).any(|piece| piece.is("longer anymore"));
    if predicate == "likes" && is_denial && !has_ended {
        (predicate, is_denial) = ("dislikes", false);
    }
    match predicate {
        LEFT if is_denial => return None,
        LEFT => (predicate, is_denial) = ("works at", true),
        "moved to" if own[0].is(NOT_PLACES) || own[0].is_technical() => predicate = "switched to",
        _ => {}
    }
    claim.instead_of = claim.instead_of.or(origin);
    if predicate == "prefers" {
        claim = split_at_over(claim);
    }
    let is_trait = expected == Complement::Liked || matches!(predicate, "wants" | "is allergic to");
    let claim = Claim { predicate: predicate.to_owned(), is_denial, is_trait, ..claim };
    Some((claim, skipped + length + more))
}

/// Reads a run of capitalised words, with any time that follows it.
fn name(pieces: &[Piece<'_>]) -> Option<(Claim, usize)> {
    let mut length = 0;
    while pieces.get(length).is_some_and(|piece| piece.is_capitalised() && !piece.is(POINTERS))
        && (length == 0 || pieces[length - 1].punctuation.is_empty())
    {
        length += 1;
    }
    match pieces.get(length).filter(|_| length > 0 && is_unpunctuated(&pieces[..length])) {
        Some(next) if next.is("since until") => object(pieces, MAX_OBJECT_WORDS),
        Some(next) if !next.is(AFTER_A_NAME) => None,
        _ => object(&pieces[..length], MAX_OBJECT_WORDS),
    }
}

/// "tea over coffee" is tea, instead of coffee.
fn split_at_over(claim: Claim) -> Claim {
    let Some((object, other)) = claim.object.split_once(" over ") else { return claim };
    let purpose_start = [" for ", " in "].iter().find_map(|word| other.find(word));
    let (other, purpose) = other.split_at(purpose_start.unwrap_or(other.len()));
    Claim { object: format!("{object}{purpose}"), instead_of: Some(other.to_owned()), ..claim }
}

/// Reads a preference that is worded as an order: "Use pnpm", "Never push to main".
pub(super) fn instruction(sentence: &[Piece<'_>], speaker: &str) -> Option<Claim> {
    let brief =
        ORDER_VERBS.iter().filter(|_| is_plain(sentence)).find_map(|(phrase, predicate)| {
            let (claim, _) = object(&sentence[starts_with(sentence, phrase)?..], MAX_OBJECT_WORDS)?;
            Some(split_at_over(Claim { predicate: (*predicate).to_owned(), ..claim }))
        });
    let verbatim = || {
        let first =
            sentence.first().filter(|first| first.is(ORDERS) || first.is("use prefer avoid no"))?;
        let is_whole = (2..=MAX_INSTRUCTION_WORDS).contains(&sentence.len())
            && !sentence.last()?.punctuation.contains([':', '?'])
            && !sentence.iter().take(4).any(|piece| piece.is("is are"))
            && !sentence.windows(2).any(|pair| {
                pair[0].lower.ends_with('s') && !pair[0].is("always") && pair[1].is("me")
            });
        let object = format!("{}{} {}", first.lower, first.punctuation, joined(&sentence[1..]));
        is_whole.then(|| Claim { predicate: "asks:".to_owned(), object, ..Claim::default() })
    };
    Some(Claim { subject: speaker.to_owned(), is_trait: true, ..brief.or_else(verbatim)? })
}
