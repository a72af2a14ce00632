use serde_json::Value;

use super::{PROJECT, Paging, Request, budget};
use crate::args::{Args, missing};
use crate::choice::choice;
use crate::memory::check_metadata;
use crate::param::Shape;
use crate::{Choice, Error, Object, Param, Result};

const ENTITY: Param = Param::text("entity", "Its name, or an alias.").required();

/// `Depends on` and `depends-on` are both `depends_on`.
pub fn as_word(text: &str) -> String {
    let parts = text.split(|c: char| c.is_whitespace() || c == '-');
    let word = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
    if word.is_empty() { text.to_owned() } else { word.to_lowercase() }
}

fn word(args: &mut Args, name: &str) -> Result<Option<String>> {
    Ok(args.name(name)?.as_deref().map(as_word))
}

fn properties(args: &mut Args, name: &str) -> Result<Object> {
    let properties = args.object(name)?.unwrap_or_default();
    check_metadata(name, &properties)?;
    Ok(properties)
}

/// What a [`Relate`] does besides tracking `from`.
#[derive(Debug, Clone, PartialEq)]
pub enum Link {
    Add { relation: String, to: String, to_type: Option<String>, properties: Object },
    Remove { relation: String, to: String },
    MergeInto(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Relate {
    pub project: Option<String>,
    pub from: String,
    pub entity_type: Option<String>,
    pub aliases: Vec<String>,
    /// Laid over those that it has; `null` removes one.
    pub properties: Object,
    pub link: Option<Link>,
}

impl Request for Relate {
    fn params() -> Vec<Param> {
        vec![
            Param::text("from", "An entity's name.").required(),
            Param::text("relation", "Such as depends_on or owns."),
            Param::text("to", "The entity at the other end.").bare(),
            Param::text("type", "Of from: person, service, file, …"),
            Param::text("to_type", "The type of the entity at the other end.").bare(),
            Param::new("aliases", Shape::List, "Other names of from."),
            Param::new("properties", Shape::Object, "Of from; null removes one."),
            Param::new("edge_properties", Shape::Object, "Of the edge.").unlisted(),
            Param::new("remove", Shape::Flag, "Remove this edge."),
            Param::new("merge", Shape::Flag, "from is the same thing as to: merge them."),
            PROJECT.bare(),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        let from = args.required_name("from", "Pass the name of an entity.")?;
        let (relation, to) = (word(&mut args, "relation")?, args.name("to")?);
        let link = match (relation, to, args.flag("remove")?, args.flag("merge")?) {
            (None, None, false, false) => None,
            (_, None, ..) => return Err(missing("to", "Pass the entity at the other end.")),
            (None, Some(to), false, true) => Some(Link::MergeInto(to)),
            (.., true) => {
                return Err(Error::invalid("merge takes only from and to. Drop the rest."));
            }
            (None, ..) => return Err(missing("relation", "Say how the two are related.")),
            (Some(relation), Some(to), true, _) => Some(Link::Remove { relation, to }),
            (Some(relation), Some(to), false, _) => Some(Link::Add {
                relation,
                to,
                to_type: word(&mut args, "to_type")?,
                properties: properties(&mut args, "edge_properties")?,
            }),
        };
        Ok(Self {
            project: args.name("project")?,
            from,
            entity_type: word(&mut args, "type")?,
            aliases: args.names("aliases")?.unwrap_or_default(),
            properties: properties(&mut args, "properties")?,
            link,
        })
    }
}

choice! {
    #[derive(Default)]
    Direction { #[default] Both = "both", Outgoing = "outgoing", Incoming = "incoming" }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Explore {
    pub project: Option<String>,
    /// Without one, the best connected entities.
    pub entity: Option<String>,
    pub depth: usize,
    pub direction: Direction,
    pub relation: Option<String>,
    pub offset: usize,
    pub limit: usize,
    /// In tokens.
    pub budget: Option<usize>,
}

impl Explore {
    /// A walk stops when it has reached this many entities.
    pub const REACH: usize = 2000;
}

impl Request for Explore {
    fn params() -> Vec<Param> {
        vec![
            Param::text("entity", "A name, path or identifier. Omit for the main entities."),
            Param::new("depth", Shape::Count(0, 5), "Edges to follow, 0 to 5. Default: 2."),
            Param::new("direction", Shape::OneOf(Direction::NAMES), "Default: both.").bare(),
            Param::text("relation", "Follow only this one."),
            Param::new("offset", Shape::Count(0, Self::REACH), "Entities to skip."),
            Param::new("limit", Shape::Count(1, 1000), "Most entities. Default: 100.").unlisted(),
            budget("Most tokens in the reply. Default: 1500.").bare(),
            PROJECT.bare(),
        ]
    }

    fn parse(mut arguments: Value) -> Result<Self> {
        if let Some(direction) = arguments.get_mut("direction")
            && let Some(short @ ("in" | "out")) = direction.as_str()
        {
            *direction = if short == "in" { "incoming" } else { "outgoing" }.into();
        }
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            project: args.name("project")?,
            entity: args.name("entity")?,
            depth: args.count("depth")?.unwrap_or(2),
            direction: args.choice("direction")?.unwrap_or_default(),
            relation: word(&mut args, "relation")?,
            offset: args.count("offset")?.unwrap_or(0),
            limit: args.count("limit")?.unwrap_or(100),
            budget: args.count("budget")?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ListEntities {
    pub project: Option<String>,
    pub entity_type: Option<String>,
    pub paging: Paging,
}

impl Request for ListEntities {
    fn params() -> Vec<Param> {
        [[PROJECT, Param::text("type", "Only this type.")], Paging::PARAMS].concat()
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            project: args.name("project")?,
            entity_type: word(&mut args, "type")?,
            paging: Paging::read(&mut args)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct NamedEntity {
    pub project: Option<String>,
    pub entity: String,
}

impl NamedEntity {
    fn read(args: &mut Args) -> Result<Self> {
        let entity = args.required_name("entity", "Pass the name of an entity.")?;
        Ok(Self { project: args.name("project")?, entity })
    }
}

impl Request for NamedEntity {
    fn params() -> Vec<Param> {
        vec![ENTITY, PROJECT]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Self::read(&mut Args::of::<Self>(arguments)?)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct EditEntity {
    pub which: NamedEntity,
    pub name: Option<String>,
    pub entity_type: Option<String>,
    pub aliases: Option<Vec<String>>,
    pub properties: Object,
}

impl Request for EditEntity {
    fn params() -> Vec<Param> {
        vec![
            ENTITY,
            PROJECT,
            Param::text("name", "A new name. The old one becomes an alias."),
            Param::text("type", "A new type."),
            Param::new("aliases", Shape::List, "Replace those that it has."),
            Param::new("properties", Shape::Object, "Laid over its own; null removes one."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            which: NamedEntity::read(&mut args)?,
            name: args.name("name")?,
            entity_type: word(&mut args, "type")?,
            aliases: args.names("aliases")?,
            properties: properties(&mut args, "properties")?,
        })
    }
}
