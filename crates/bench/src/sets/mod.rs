//! The data sets, each read into memories to save and questions to ask.
//!
//! Only `Item::memory` and a question's text, project and time reach the server.

mod coding;
mod locomo;
mod longmemeval;
mod mixed;
mod set;
mod xquad;

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

pub(crate) use coding::Query;
pub(crate) use set::{Set, read};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Name {
    Locomo,
    Longmemeval,
    Coding,
    /// The coding notes, with cues.
    Cues,
    Xquad,
    /// XQuAD's English paragraphs, asked about in its other languages.
    Across,
    /// The coding notes, with notes in other languages among them.
    Mixed,
}

impl Name {
    pub(crate) fn load(self, data: &Path) -> Result<Set> {
        match self {
            Self::Locomo => locomo::load(data),
            Self::Longmemeval => longmemeval::load(data),
            Self::Coding => coding::load(data),
            Self::Cues => coding::load_with_cues(data),
            Self::Xquad => xquad::load(data, false),
            Self::Mixed => mixed::load(data),
            Self::Across => xquad::load(data, true),
        }
    }

    pub(crate) fn slug(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
