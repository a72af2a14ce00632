use jiff::Timestamp;
use serde_json::Value;

use super::Request;
use crate::args::{Args, missing, wrong};
use crate::memory::check_metadata;
use crate::param::Shape;
use crate::time::Edge;
use crate::{Choice, Error, GLOBAL, Kind, Param, Result, Scope, Text, limits, quoted};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Remember {
    pub text: Text,
    pub kind: Kind,
    pub project: Option<String>,
    pub scope: Option<Scope>,
    pub at: Option<Timestamp>,
    pub pinned: bool,
    pub importance: Option<f64>,
}

impl Request for Remember {
    const PARAMS: &'static [Param] = &[
        Param::new("content", Shape::Text, "What to keep, worded to make sense on its own later.")
            .required(),
        Param::new("title", Shape::Text, "A short heading."),
        Param::new("kind", Shape::OneOf(Kind::NAMES), "Default: fact."),
        Param::new("tags", Shape::List, "Labels to filter by."),
        Param::new("keywords", Shape::List, "Other words someone might search for."),
        Param::new("project", Shape::Text, "Default: the current project."),
        Param::new("scope", Shape::OneOf(Scope::NAMES), "global applies in every project."),
        Param::new("at", Shape::Text, "When it happened (2026-03-14 or RFC 3339). Default: now."),
        Param::new("pinned", Shape::Flag, "Mark as always worth keeping at hand."),
        Param::new("importance", Shape::Number, "0 to 1. Default: 0.5."),
        Param::new("metadata", Shape::Object, "Any JSON to keep with it."),
        Param::new("author", Shape::Text, "Who said it.").unlisted(),
        Param::new("thread", Shape::Text, "The conversation that it is part of.").unlisted(),
        Param::new("source", Shape::Text, "Where it came from.").unlisted(),
    ];

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::new(arguments, Self::PARAMS)?;
        let text = Text {
            content: args
                .text("content", limits::CONTENT_BYTES, "Split it into several memories.")?
                .ok_or_else(|| missing("content", "Pass the text to remember."))?,
            title: args.text("title", limits::TITLE_BYTES, "Move the rest to content.")?,
            tags: args.names("tags")?.unwrap_or_default(),
            keywords: args.names("keywords")?.unwrap_or_default(),
            metadata: args.object("metadata")?,
            author: args.name("author")?,
            thread: args.name("thread")?,
            source: args.name("source")?,
        };
        check_metadata(&text.metadata)?;
        let request = Self {
            text,
            kind: args.choice("kind")?.unwrap_or_default(),
            project: args.name("project")?,
            scope: args.choice("scope")?,
            at: args.time("at", Edge::Start)?,
            pinned: args.flag("pinned")?,
            importance: args.number("importance", 0.0..=1.0)?,
        };
        if let (Some(Scope::Project), Some(name)) = (request.scope, &request.project)
            && name.eq_ignore_ascii_case(GLOBAL)
        {
            return Err(Error::invalid(format!(
                "scope is \"project\", but project {} means no project. Name a project, or drop scope.",
                quoted(name)
            )));
        }
        Ok(request)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Batch(pub Vec<Remember>);

impl Request for Batch {
    const PARAMS: &'static [Param] =
        &[Param::new("memories", Shape::List, "The memories, in order.").required()];

    fn parse(arguments: Value) -> Result<Self> {
        let items = match Args::new(arguments, Self::PARAMS)?.take("memories") {
            Some(Value::Array(items)) => items,
            Some(other) => return Err(wrong("memories", "a list of objects", &other)),
            None => return Err(missing("memories", r#"Send {"memories": [{"content": "…"}]}."#)),
        };
        if items.len() > limits::BATCH {
            return Err(Error::too_large(format!(
                "The batch has {} memories; the limit is {}. Send it in several batches.",
                items.len(),
                limits::BATCH
            )));
        }
        let parse = |(index, item)| Remember::parse(item).map_err(|error| error.in_batch_at(index));
        items.into_iter().enumerate().map(parse).collect::<Result<_>>().map(Self)
    }
}
