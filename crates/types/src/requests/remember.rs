use jiff::Timestamp;
use serde_json::Value;

use super::{Fields, Request};
use crate::args::{Args, missing};
use crate::param::Shape;
use crate::{Kind, MemoryId, Object, Param, Result, Scope, Text, details};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Remember {
    /// Its path and details are as they were given.
    pub text: Text,
    pub kind: Kind,
    pub project: Option<String>,
    pub scope: Option<Scope>,
    pub at: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub pinned: bool,
    pub importance: Option<f64>,
    pub supersedes: Vec<MemoryId>,
}

impl Request for Remember {
    fn params() -> Vec<Param> {
        [&[Fields::CONTENT.required()], &Fields::PARAMS[..]].concat()
    }

    fn parse(arguments: Value) -> Result<Self> {
        let fields = Fields::read(&mut Args::of::<Self>(arguments)?)?;
        let request = Self {
            text: Text {
                content: fields
                    .content
                    .ok_or_else(|| missing("content", "Pass the text to remember."))?,
                title: fields.title,
                tags: fields.tags.unwrap_or_default(),
                keywords: fields.keywords.unwrap_or_default(),
                path: fields.path,
                about: fields.about.unwrap_or_default(),
                metadata: fields.metadata.unwrap_or_default(),
                details: fields.details.unwrap_or_default(),
                author: fields.author,
                thread: fields.thread,
                source: fields.source,
            },
            kind: fields.kind.unwrap_or_default(),
            project: fields.project,
            scope: fields.scope,
            at: fields.at,
            expires: fields.expires,
            pinned: fields.pinned.unwrap_or_default(),
            importance: fields.importance,
            supersedes: fields.supersedes.unwrap_or_default(),
        };
        if request.scope == Some(Scope::File) && request.text.path.is_none() {
            return Err(Fields::no_path_for_file_scope());
        }
        details::merged(request.kind, &Object::new(), &request.text.details)?;
        Ok(request)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Batch(pub Vec<Remember>);

impl Request for Batch {
    fn params() -> Vec<Param> {
        let items = Shape::Items(Remember::params);
        vec![Param::new("memories", items, "Up to 1,000 memories, in order.").required()]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let items = Args::of::<Self>(arguments)?
            .batch("memories", r#"Send {"memories": [{"content": "…"}]}."#)?;
        let parse = |(index, item)| Remember::parse(item).map_err(|error| error.in_batch_at(index));
        items.into_iter().enumerate().map(parse).collect::<Result<_>>().map(Self)
    }
}
