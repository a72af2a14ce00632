//! What one memory says of one subject. Beliefs are worked out from these.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::choice::choice;

choice! {
    /// How something came to be known.
    #[derive(Default)]
    Origin {
        /// Whoever saved the memory spelled it out.
        Stated = "stated",
        /// Derived by rules.
        #[default]
        Rules = "rules",
        /// Derived by the LLM.
        Llm = "llm",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub subject: String,
    pub predicate: String,
    pub object: String,
    /// It says that this does not hold, or no longer does.
    pub is_denial: bool,
    /// The object that it takes the place of.
    pub instead_of: Option<String>,
    pub from: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// It is part of what someone is like.
    pub is_trait: bool,
    pub origin: Origin,
    /// The bytes of the content that say so.
    pub quote: Range<usize>,
    /// The types of its subject and object, if it is also an edge of the graph.
    pub link: Option<[String; 2]>,
}

impl Claim {
    /// The subject of what is said in the first person, when no author is named.
    pub const USER: &str = "user";

    /// Under this key, a correction's metadata names the user whose belief it is. It is null for no
    /// named user.
    pub const CORRECTS_USER: &str = "corrects_user";

    /// Both "user" and "user's editor" are subjects of the user's.
    pub fn is_of_the_user(&self) -> bool {
        self.subject.split('\'').next() == Some(Self::USER)
    }

    pub fn statement(&self) -> String {
        format!("{} {} {}", self.subject, self.predicate, self.object)
    }
}
