use jiff::Timestamp;

use super::PROJECT;
use crate::args::{Args, missing};
use crate::memory::check_metadata;
use crate::param::Shape;
use crate::time::Edge;
use crate::{Choice, Error, GLOBAL, Kind, MemoryId, Object, Param, Result, Scope, limits, quoted};

/// What can be said of a memory, when saving it or changing it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fields {
    pub content: Option<String>,
    pub title: Option<String>,
    pub kind: Option<Kind>,
    pub tags: Option<Vec<String>>,
    pub keywords: Option<Vec<String>>,
    pub project: Option<String>,
    pub scope: Option<Scope>,
    /// As it was given, since its meaning depends on the caller's folder.
    pub path: Option<String>,
    pub at: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub pinned: Option<bool>,
    pub importance: Option<f64>,
    pub supersedes: Option<Vec<MemoryId>>,
    pub about: Option<Vec<String>>,
    pub metadata: Option<Object>,
    /// Unchecked, since what is valid depends on the kind.
    pub details: Option<Object>,
    pub author: Option<String>,
    pub thread: Option<String>,
    pub source: Option<String>,
}

impl Fields {
    pub(super) const CONTENT: Param =
        Param::text("content", "What to keep, worded to make sense on its own later.");

    /// All but the content.
    pub(super) const PARAMS: [Param; 18] = [
        Param::text("title", "A short heading.").bare(),
        Param::new("kind", Shape::OneOf(Kind::NAMES), "Default: fact."),
        Param::new("tags", Shape::List, "Labels to filter by."),
        Param::new("keywords", Shape::List, "Other words someone might search for."),
        PROJECT,
        Param::new("scope", Shape::OneOf(Scope::NAMES), "global applies in every project."),
        Param::text("path", "The file or folder that it applies to."),
        Param::new("at", Shape::Time, "When it happened (2026-03-14 or RFC 3339). Default: now."),
        Param::new("expires", Shape::Time, "Hidden from this date on."),
        Param::new("pinned", Shape::Flag, "Put it in every briefing."),
        Param::new("importance", Shape::Share, "0 to 1. Default: 0.5."),
        Param::text("supersedes", "Id of the memory that it replaces."),
        Param::new("about", Shape::List, "Entities that it concerns."),
        Param::new("metadata", Shape::Object, "Any JSON to keep with it.").bare(),
        Param::new(
            "details",
            Shape::Object,
            "task, issue: status (open, done, …). snippet: type, language. agent: system_prompt, \
             model, tools, permission (read-only, read-write), permission_expires. fact, preference: \
             subject, predicate, object, valid_from, valid_until. reflection: evidence (ids).",
        ),
        Param::text("author", "Who said it.").unlisted(),
        Param::text("thread", "The conversation that it is part of.").unlisted(),
        Param::text("source", "Where it came from.").unlisted(),
    ];

    pub(super) fn read(args: &mut Args) -> Result<Self> {
        let fields = Self {
            content: args.text(
                "content",
                limits::CONTENT_BYTES,
                "Split it into several memories.",
            )?,
            title: args.text("title", limits::TITLE_BYTES, "Move the rest to content.")?,
            kind: args.choice("kind")?,
            tags: args.names("tags")?,
            keywords: args.names("keywords")?,
            project: args.name("project")?,
            scope: args.choice("scope")?,
            path: args.path("path")?,
            at: args.time("at", Edge::Start)?,
            expires: args.time("expires", Edge::Start)?,
            pinned: args.maybe_flag("pinned")?,
            importance: args.share("importance")?,
            supersedes: args.ids("supersedes", limits::TAGS)?,
            about: args.names("about")?,
            metadata: args.object("metadata")?,
            details: args.object("details")?,
            author: args.name("author")?,
            thread: args.name("thread")?,
            source: args.name("source")?,
        };
        fields.metadata.iter().try_for_each(|metadata| check_metadata("metadata", metadata))?;
        match (fields.scope, &fields.project, &fields.path) {
            (Some(Scope::Project), Some(name), _) if name.eq_ignore_ascii_case(GLOBAL) => {
                Err(Error::invalid(format!(
                    "scope is \"project\", but project {} means no project. Name a project, or drop scope.",
                    quoted(name)
                )))
            }
            (Some(Scope::Global), _, Some(_)) => Err(Error::invalid(
                "scope is \"global\", which applies everywhere, but there is a path. Drop one of them.",
            )),
            _ => Ok(fields),
        }
    }

    pub fn no_path_for_file_scope() -> Error {
        missing("path", "With scope \"file\", pass the file that the memory applies to.")
    }
}
