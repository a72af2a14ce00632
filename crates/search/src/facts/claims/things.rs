//! Facts about things: "Staging listens on 8081", "Access tokens are signed with ES256".

use lorekeep_types::Claim;

use super::clauses::{Verb, object, verb};
use crate::facts::pieces::{Piece, joined};
use crate::language::english::statements::*;

const MAX_SUBJECT_WORDS: usize = 5;
const MAX_OBJECT_WORDS: usize = 14;

/// After the first sentence, a subject may refer to something earlier, so it must be a name.
pub(super) fn claims(sentence: &[Piece<'_>], is_first: bool) -> Vec<Claim> {
    let has_verb_at = |start: &usize| verb(&sentence[*start..]).is_some();
    let Some(length) = (1..sentence.len().min(MAX_SUBJECT_WORDS + 2)).find(has_verb_at) else {
        return Vec::new();
    };
    let Some(subject) = subject(&sentence[..length], is_first) else { return Vec::new() };
    if sentence.iter().any(|piece| piece.is("but")) {
        return Vec::new();
    }
    let (mut claims, mut rest) = (Vec::new(), &sentence[length..]);
    while let Some((claim, length)) = predicate_and_object(&subject, rest) {
        claims.push(claim);
        match &rest[length..] {
            [and, more @ ..] if and.is("and") => rest = more,
            _ => break,
        }
    }
    claims
}

fn subject(pieces: &[Piece<'_>], is_first: bool) -> Option<String> {
    let (first, others) = pieces.split_first()?;
    if first.is("we") && others.is_empty() {
        return is_first.then(|| "we".to_owned());
    }
    let own = if first.is(SUBJECT_DETERMINERS) { others } else { pieces };
    let is_noun_like = |(index, piece): (usize, &Piece<'_>)| {
        let is_joint = piece.is("of in on for") && index > 0 && index + 1 < own.len();
        let is_article = piece.is("the") && index > 0 && own[index - 1].is(PREPOSITIONS);
        let grammar = [POINTERS, DETERMINERS, PREPOSITIONS, NOT_IN_A_SUBJECT];
        piece.punctuation.is_empty()
            && !piece.text.starts_with('(')
            && (is_joint || is_article || !grammar.iter().any(|list| piece.is(list)))
    };
    let is_an_act =
        first.lower.ends_with("ed") && others.first().is_some_and(|next| next.is(DETERMINERS));
    let is_named = own.iter().any(Piece::is_technical) || others.iter().any(Piece::is_capitalised);
    let is_fit =
        (1..=MAX_SUBJECT_WORDS).contains(&own.len()) && own.iter().enumerate().all(is_noun_like);
    (is_fit && !is_an_act && !first.is(IMPERATIVES) && (is_first || is_named)).then(|| joined(own))
}

/// The claim that a verb and its object make, and how many pieces they take.
fn predicate_and_object(subject: &str, pieces: &[Piece<'_>]) -> Option<(Claim, usize)> {
    let Verb { mut predicate, is_denial, mut length } = verb(pieces)?;
    let mut origin = None;
    if let Some(change) =
        predicate.strip_suffix(" from").filter(|verb| verb.ends_with("ed") && !verb.contains(' '))
    {
        let to = length + pieces[length..].iter().take(5).position(|piece| piece.is("to"))?;
        (origin, length, predicate) =
            (Some(joined(&pieces[length..to])), to + 1, format!("{change} to"));
    }
    if (subject, predicate.as_str()) == ("we", "moved to") {
        "switched to".clone_into(&mut predicate);
    }
    let (mut claim, more) = object(&pieces[length..], MAX_OBJECT_WORDS)?;
    claim.instead_of = claim.instead_of.or(origin);
    let first = &pieces[length];
    let is_bare = matches!(predicate.as_str(), "is" | "are");
    let is_perfect = matches!(predicate.as_str(), "has" | "have")
        && (first.is(PERFECT_PARTICIPLES) || first.is(PARTICIPLES) || first.lower.ends_with("ed"));
    let follows_a_noun =
        !predicate.contains(' ') && !is_bare && predicate.ends_with('s') && first.is(PAST_VERBS);
    let is_vague =
        is_bare && (first.is(OPINIONS) || first.lower.ends_with("ing") || subject == "we");
    let claim = Claim { subject: subject.to_owned(), predicate, is_denial, ..claim };
    (!is_perfect && !is_vague && !follows_a_noun).then_some((claim, length + more))
}
