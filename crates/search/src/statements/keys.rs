//! Reduces claims and questions to what they are compared and looked up by. Topics are stored, so a
//! change here needs a migration.

use lorekeep_types::Claim;

use crate::script::stem;
use crate::sentences::is_among;
use crate::stop_words::is_stop_word;
use crate::terms::Term;
use crate::words::lower_words;

/// Stems that speak of the same matter as the first.
const FAMILIES: [&str; 4] = [
    "like love enjoy ador prefer dislik hate avoid",
    "live move reloc base locat resid",
    "use switch migrat upgrad",
    "favourit favorit",
];
/// A question with more telling words than this asks for more than a fact.
const LONGEST_QUESTION: usize = 8;

/// The stems of the words that carry meaning, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Telling(pub(super) Vec<String>);

impl Telling {
    pub fn of(text: &str) -> Self {
        Self::from_words(lower_words(text))
    }

    fn from_words(words: impl Iterator<Item = String>) -> Self {
        let words = words.filter(|word| !is_stop_word(word));
        Self(words.map(|word| stem(&word).into_owned()).collect())
    }

    /// "I" and "my" stand for the user.
    pub fn of_question(text: &str) -> Self {
        let named =
            |word: String| if is_among(&word, "i me my") { Claim::USER.to_owned() } else { word };
        Self::from_words(lower_words(text).map(named))
    }

    /// With each stem replaced by the first of its family.
    pub fn broadly(mut self) -> Self {
        for stem in &mut self.0 {
            let family = FAMILIES.iter().find(|family| is_among(stem, family));
            if let Some((first, _)) = family.and_then(|family| family.split_once(' ')) {
                first.clone_into(stem);
            }
        }
        self
    }

    /// The share of its stems that the other has too; 0 if it has none.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.0.iter().filter(|stem| other.0.contains(stem)).count() as f32
            / self.0.len().max(1) as f32
    }

    pub fn has_numbers_beyond(&self, other: &Self) -> bool {
        self.0.iter().any(|stem| stem.contains(char::is_numeric) && !other.0.contains(stem))
    }
}

fn topic_of(subject: &[String], matter: &[String]) -> Term {
    Term::of(&format!("{}\n{}", subject.join(" "), matter.join(" ")))
}

/// The same for all claims that could bear each other out or be at odds.
pub fn topic(claim: &Claim) -> Term {
    let mut subject = Telling::of(&claim.subject).broadly().0;
    // "IT" and "Will" are stop words, and "Plan A" is not "Plan".
    subject.extend(lower_words(&claim.subject).last().filter(|word| is_stop_word(word)));
    topic_of(&subject, &Telling::of(&claim.predicate).broadly().0)
}

/// The same for claims that say the same in the same words.
pub fn identity(claim: &Claim) -> String {
    format!("{}\n{}\n{}\n{}", claim.subject, claim.predicate, claim.object, claim.is_denial)
        .to_lowercase()
}

/// The topics that a question names in full, with at most one word to spare: "what *port* does
/// staging listen on".
pub fn topics_asked(question: &str) -> Vec<Term> {
    let stems = Telling::of_question(question).broadly().0;
    if stems.len() > LONGEST_QUESTION {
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
