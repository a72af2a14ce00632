//! Requests on entities and edges.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::paging::Paging;
use crate::arguments::rules::{bare, brief, if_missing, token_budget, unlisted, word};
use crate::arguments::{Request, deserialized, missing, number};
use crate::choice::choice;
use crate::texts::texts;
use crate::{Audience, Error, Object, Result, TextVisitor, Texts};

texts! {
    EditEntity => name, entity_type, aliases, properties;
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Relate {
    /// An entity's name.
    #[schemars(transform = if_missing("Pass the name of an entity."))]
    #[schemars(transform = bare)]
    pub from: String,
    /// Such as depends_on or owns.
    #[schemars(transform = word)]
    relation: Option<String>,
    /// The entity at the other end, or the one to merge into.
    #[schemars(transform = bare)]
    to: Option<String>,
    /// from's type: person, service, file, …
    #[serde(rename = "type")]
    #[schemars(transform = word)]
    #[schemars(transform = brief("Of from."))]
    pub entity_type: Option<String>,
    /// The type of the entity at the other end.
    #[schemars(transform = word, transform = bare)]
    to_type: Option<String>,
    /// Other names of from.
    #[serde(default)]
    #[schemars(transform = bare)]
    pub aliases: Vec<String>,
    /// from's properties; null removes one.
    #[serde(default)]
    #[schemars(transform = bare)]
    pub properties: Object,
    /// The edge's properties.
    #[serde(default)]
    #[schemars(transform = unlisted)]
    edge_properties: Object,
    /// Remove this edge.
    #[serde(default)]
    #[schemars(transform = bare)]
    remove: bool,
    /// from is the same thing as to: merge them.
    #[serde(default)]
    #[schemars(transform = brief("from and to are one thing."))]
    merge: bool,
    /// Whose graph to change. Default: an invited user's own in the global scope, and otherwise the shared one.
    #[schemars(transform = unlisted)]
    pub audience: Option<Audience>,
    /// Default: the current project.
    #[schemars(transform = bare)]
    pub project: Option<String>,
}

/// What a [`Relate`] does besides tracking `from`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Link<'a> {
    Add { relation: &'a str, to: &'a str, to_type: Option<&'a str>, properties: &'a Object },
    Remove { relation: &'a str, to: &'a str },
    MergeInto(&'a str),
}

impl Relate {
    pub fn link(&self) -> Result<Option<Link<'_>>> {
        let (to_type, properties) = (self.to_type.as_deref(), &self.edge_properties);
        match (self.relation.as_deref(), self.to.as_deref(), self.remove, self.merge) {
            (None, None, false, false) => Ok(None),
            (_, None, ..) => Err(missing("to", "Pass the entity at the other end.")),
            (None, Some(to), false, true) => Ok(Some(Link::MergeInto(to))),
            (.., true) => Err(Error::invalid("merge takes only from and to. Drop the rest.")),
            (None, ..) => Err(missing("relation", "Say how the two are related.")),
            (Some(relation), Some(to), true, _) => Ok(Some(Link::Remove { relation, to })),
            (Some(relation), Some(to), ..) => {
                Ok(Some(Link::Add { relation, to, to_type, properties }))
            }
        }
    }
}

impl Request for Relate {
    fn validate(&mut self) -> Result<()> {
        self.link().map(drop)
    }
}

impl Texts for Relate {
    fn each_text(&mut self, visit: TextVisitor<'_>) {
        let mut stored: Vec<&mut dyn Texts> =
            vec![&mut self.from, &mut self.entity_type, &mut self.aliases, &mut self.properties];
        if self.to.is_some() && !self.remove && !self.merge {
            let Self { relation, to, to_type, edge_properties, .. } = self;
            stored.extend::<[&mut dyn Texts; _]>([relation, to, to_type, edge_properties]);
        }
        stored.into_iter().for_each(|texts| texts.each_text(visit));
    }
}

choice! {
    #[derive(Default)]
    Direction { #[default] Both = "both", Outgoing = "outgoing", Incoming = "incoming" }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Explore {
    /// A name, path or identifier. Omit for the main entities.
    #[schemars(transform = brief("Omit for the main ones."))]
    pub entity: Option<String>,
    /// Edges to follow, 0 to 5. Default: 2.
    #[serde(default = "number::<2>")]
    #[schemars(range(max = 5))]
    #[schemars(transform = bare)]
    pub depth: usize,
    /// Default: both.
    #[serde(default)]
    #[schemars(transform = bare)]
    pub direction: Direction,
    /// Follow only this one.
    #[schemars(transform = word)]
    #[schemars(transform = bare)]
    pub relation: Option<String>,
    /// Entities to skip.
    #[serde(default)]
    #[schemars(range(max = Explore::MAX_ENTITIES))]
    #[schemars(transform = bare)]
    pub offset: usize,
    /// Most entities. Default: 100.
    #[serde(default = "number::<100>")]
    #[schemars(range(min = 1, max = Explore::MAX_LIMIT), transform = unlisted)]
    pub limit: usize,
    /// Most tokens in the reply. Default: 1500.
    #[schemars(transform = token_budget, transform = bare)]
    pub budget: Option<usize>,
    /// Default: the current project.
    #[schemars(transform = bare)]
    pub project: Option<String>,
}

impl Explore {
    /// A walk stops when it has reached this many entities.
    pub const MAX_ENTITIES: usize = 2000;
    pub const MAX_LIMIT: usize = 1000;
}

impl Request for Explore {
    fn parse(mut arguments: Value) -> Result<Self> {
        if let Some(direction) = arguments.get_mut("direction")
            && let Some(short @ ("in" | "out")) = direction.as_str()
        {
            *direction = if short == "in" { "incoming" } else { "outgoing" }.into();
        }
        deserialized(arguments)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListEntities {
    /// Default: the current project.
    pub project: Option<String>,
    /// Only this type.
    #[serde(rename = "type")]
    #[schemars(transform = word)]
    pub entity_type: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedEntity {
    /// Its name, or an alias.
    #[schemars(transform = if_missing("Pass the name of an entity."))]
    pub entity: String,
    /// Default: the current project.
    pub project: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct EditEntity {
    #[serde(flatten)]
    pub which: NamedEntity,
    /// A new name. The old one becomes an alias.
    pub name: Option<String>,
    /// A new type.
    #[serde(rename = "type")]
    #[schemars(transform = word)]
    pub entity_type: Option<String>,
    /// Replace those that it has.
    pub aliases: Option<Vec<String>>,
    /// Laid over its own; null removes one.
    #[serde(default)]
    pub properties: Object,
}

impl Request for ListEntities {}
impl Request for NamedEntity {}
impl Request for EditEntity {}
