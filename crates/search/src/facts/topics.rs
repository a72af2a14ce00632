//! Reduces claims and questions to what they are compared and looked up by. Topics are stored, so a
//! change here needs a migration.

use lorekeep_types::Claim;

use super::stems::ContentStems;
use crate::language::is_stop_word;
use crate::text::{Term, lower_words};

/// A question with more content words than this asks for more than a fact.
const MAX_QUESTION_WORDS: usize = 8;

fn topic_of(subject: &[String], matter: &[String]) -> Term {
    Term::of(&format!("{}\n{}", subject.join(" "), matter.join(" ")))
}

/// All claims that could support or contradict each other have the same topic.
pub fn topic(claim: &Claim) -> Term {
    let mut subject = ContentStems::of(&claim.subject).merge_synonyms().0;
    // "IT" and "Will" are stop words, and "Plan A" is not "Plan".
    subject.extend(lower_words(&claim.subject).last().filter(|word| is_stop_word(word)));
    topic_of(&subject, &ContentStems::of(&claim.predicate).merge_synonyms().0)
}

/// Claims that say the same in the same words have the same identity.
pub fn identity(claim: &Claim) -> String {
    format!("{}\n{}\n{}\n{}", claim.subject, claim.predicate, claim.object, claim.is_denial)
        .to_lowercase()
}

/// The topics that a question names in full, with at most one word to spare: "what *port* does
/// staging listen on".
pub fn topics_asked(question: &str) -> Vec<Term> {
    let stems = ContentStems::of_question(question).merge_synonyms().0;
    if stems.len() > MAX_QUESTION_WORDS {
        return Vec::new();
    }
    let mut topics = vec![topic_of(&stems, &[])];
    for position in 0..stems.len() {
        let mut subject = stems.clone();
        let matter = [subject.remove(position)];
        topics.push(topic_of(&subject, &matter));
        for spared in (0..subject.len()).filter(|_| subject.len() > 1) {
            topics.push(topic_of(&[&subject[..spared], &subject[spared + 1..]].concat(), &matter));
        }
    }
    topics
}
