//! The arguments that `remember` and `revise` share.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::rules::{
    bare, brief, file_path, memory_ids, sentences, shown_as_one, unlimited, unlisted, verbatim,
};
use crate::arguments::{Time, missing};
use crate::choice::choice;
use crate::texts::texts;
use crate::{Audience, Error, GLOBAL, Kind, MemoryId, Object, Result, Scope, limits, quoted};

/// What can be said of a memory besides its content. The path and the details are as they were given,
/// since their meaning depends on the caller's folder and on the kind.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fields {
    /// 2 or 3 questions or situations in which it will be needed, in other words.
    #[schemars(transform = sentences(limits::CUES, limits::CUE_BYTES))]
    #[schemars(transform = brief("2 or 3 questions or situations in which it will be needed."))]
    pub cues: Option<Vec<String>>,
    /// A short heading.
    #[schemars(transform = verbatim(limits::TITLE_BYTES, "Move the rest to content."))]
    #[schemars(transform = bare)]
    pub title: Option<String>,
    /// Default: fact.
    #[schemars(transform = bare)]
    pub kind: Option<Kind>,
    /// Labels to filter by.
    #[schemars(transform = bare)]
    pub tags: Option<Vec<String>>,
    /// Other words someone might search for.
    #[schemars(transform = bare)]
    pub keywords: Option<Vec<String>>,
    /// Default: the current project.
    #[schemars(transform = bare)]
    pub project: Option<String>,
    /// global applies in every project.
    #[schemars(transform = bare)]
    pub scope: Option<Scope>,
    /// private: only for you. Default for an invited user: private for preferences, messages and global
    /// memories. Otherwise: shared.
    #[schemars(transform = bare)]
    pub audience: Option<Audience>,
    /// The file or folder that it applies to.
    #[schemars(transform = file_path)]
    #[schemars(transform = brief("The file or folder it is about."))]
    pub path: Option<String>,
    /// When it happened (2026-03-14 or RFC 3339). Default: now.
    #[schemars(with = "Option<Time>")]
    #[schemars(transform = brief("When it happened."))]
    pub at: Option<Timestamp>,
    /// Hidden from this date on.
    #[schemars(with = "Option<Time>")]
    #[schemars(transform = bare)]
    pub expires: Option<Timestamp>,
    /// Put it in every briefing.
    pub pinned: Option<bool>,
    /// 0 to 1. Default: 0.5.
    #[schemars(transform = brief("0 to 1."))]
    pub importance: Option<f64>,
    /// Id of the memory that it replaces.
    #[schemars(transform = memory_ids(limits::TAGS), transform = shown_as_one)]
    #[schemars(transform = brief("Id of the memory it replaces."))]
    pub supersedes: Option<Vec<MemoryId>>,
    /// Entities that it concerns.
    #[schemars(transform = brief("Entities."))]
    pub about: Option<Vec<String>>,
    /// Any JSON to keep with it.
    #[schemars(transform = bare)]
    pub metadata: Option<Object>,
    /// task, issue: status (open, done, …), due. snippet: type, language. agent: system_prompt, model,
    /// tools, permission (read-only, read-write), permission_expires. fact, preference: subject,
    /// predicate, object, valid_from, valid_until. reflection: evidence (ids).
    #[schemars(transform = unlimited)]
    #[schemars(transform = brief("task, issue: status, due. snippet: language. fact: subject, predicate, object."))]
    pub details: Option<Object>,
    /// Who said it.
    #[schemars(transform = unlisted)]
    pub author: Option<String>,
    /// The conversation that it is part of.
    #[schemars(transform = unlisted)]
    pub thread: Option<String>,
    /// Where it came from.
    #[schemars(transform = unlisted)]
    pub source: Option<String>,
}

texts! {
    Fields => title, tags, keywords, cues, path, about, metadata, details, author, thread, source;
}

impl Fields {
    pub(super) fn validate(&self) -> Result<()> {
        match (self.scope, &self.project, &self.path) {
            (Some(Scope::Project), Some(name), _) if name.eq_ignore_ascii_case(GLOBAL) => {
                Err(Error::invalid(format!(
                    "scope is \"project\", but project {} means no project. Name a project, or drop scope.",
                    quoted(name)
                )))
            }
            (Some(Scope::Global), _, Some(_)) => Err(Error::invalid(
                "scope is \"global\", which applies everywhere, but there is a path. Drop one of them.",
            )),
            _ => Ok(()),
        }
    }

    pub fn no_path_for_file_scope() -> Error {
        missing("path", "With scope \"file\", pass the file that the memory applies to.")
    }
}

choice! {
    /// A field that can go back to having no value, or its default.
    Clearable {
        Title = "title",
        Tags = "tags",
        Keywords = "keywords",
        Cues = "cues",
        Path = "path",
        Expires = "expires",
        Pinned = "pinned",
        Importance = "importance",
        Supersedes = "supersedes",
        About = "about",
        Metadata = "metadata",
        Details = "details",
        Author = "author",
        Thread = "thread",
        Source = "source",
    }
}
