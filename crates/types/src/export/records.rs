//! The records of an export. They name things as people do, never by a store's own keys.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::hints::Hints;
use super::memory::{MemoryFormat, boxed};
use crate::arguments::require;
use crate::requests::{Disposal, Keep, Remember, Request};
use crate::{
    Claim, EVERY_PROJECT, GLOBAL, Kind, Memory, MemoryId, Object, Provenance, Relation, Result,
    Suggested, TextVisitor, Texts, Tier, limits,
};

/// Projects in the trash may share a name with each other and with one that is not.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProjectRef {
    pub name: String,
    pub deleted_at: Option<Timestamp>,
    /// With this, it is a user's private part of the project, or of the global scope if the name is `global`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub private_to: Option<String>,
}

impl ProjectRef {
    pub fn shared(name: String, deleted_at: Option<Timestamp>) -> Self {
        Self { name, deleted_at, private_to: None }
    }

    /// Returns the user's private part of a project or of the global scope.
    pub fn private(home: Home, user: &str) -> Self {
        let whole = home.unwrap_or_else(|| Self::shared(GLOBAL.to_owned(), None));
        Self { private_to: Some(user.to_owned()), ..whole }
    }

    /// Returns the project of which this may be a private part.
    pub fn whole(&self) -> Home {
        let is_global = self.private_to.is_some() && self.name == GLOBAL;
        (!is_global).then(|| Self::shared(self.name.clone(), self.deleted_at))
    }
}

/// `None` is the shared global scope.
pub type Home = Option<ProjectRef>;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntityRef {
    pub home: Home,
    pub name: String,
}

/// In an export, each record comes after those that it refers to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Exported {
    Project {
        project: ProjectRef,
        description: Option<String>,
        persistent: bool,
        created_at: Timestamp,
        identities: Vec<String>,
    },
    Policy {
        home: Home,
        every_project: bool,
        kind: Option<Kind>,
        source: Option<String>,
        tier: Option<Tier>,
        days: u32,
        action: Disposal,
    },
    Memory(Box<ExportedMemory>),
    /// A past version of a memory, which held until `ended_at`.
    Version {
        home: Home,
        #[serde(serialize_with = "MemoryFormat::serialize", deserialize_with = "boxed")]
        memory: Box<Memory>,
        asserted_at: Timestamp,
        ended_at: Timestamp,
    },
    /// Another id that leads to a memory.
    Alias {
        alias: MemoryId,
        of: MemoryId,
    },
    Supersession {
        old: MemoryId,
        new: MemoryId,
        recorded_at: Timestamp,
        by_maintenance: bool,
    },
    Conflict {
        earlier: MemoryId,
        later: MemoryId,
        relation: Relation,
        similarity: f32,
        created_at: Timestamp,
        kept: Option<Keep>,
        left_to_people: bool,
    },
    Entity {
        entity: EntityRef,
        entity_type: String,
        aliases: Vec<String>,
        properties: Object,
        tracked: bool,
        created_at: Timestamp,
    },
    /// `derived` is the claim from which the LLM made it.
    Edge {
        home: Home,
        from: EntityRef,
        relation: String,
        to: EntityRef,
        properties: Object,
        created_at: Timestamp,
        removed_at: Option<Timestamp>,
        derived: Option<String>,
    },
    Session {
        id: String,
        home: Home,
        task: Option<String>,
        path: Option<String>,
        by: Provenance,
        started_at: Timestamp,
        ended_at: Option<Timestamp>,
        summary: Option<MemoryId>,
        handoff: Option<MemoryId>,
    },
    Reflection {
        home: Home,
        topic: String,
        cited: Vec<MemoryId>,
        /// The LLM wrote this, from the memories in `evidence`.
        text: Option<String>,
        evidence: Vec<MemoryId>,
        created_at: Timestamp,
        dismissed: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportedMemory {
    pub home: Home,
    #[serde(with = "MemoryFormat")]
    pub memory: Memory,
    pub asserted_at: Timestamp,
    /// Its place among the memories of its thread.
    pub position: Option<u32>,
    pub used_at: Timestamp,
    pub uses: u32,
    pub stability: f64,
    pub novelty: f64,
    /// Rules would not bring these back: the LLM's claims, and those marked `true` as dismissed.
    pub claims: Vec<(Claim, bool)>,
    /// Only the LLM's suggestions are kept.
    pub suggested: Option<Suggested>,
    #[serde(default, skip_serializing_if = "Hints::is_empty")]
    pub hints: Hints,
}

impl Exported {
    /// Lists the projects that the record refers to.
    pub fn projects(&self) -> impl Iterator<Item = &ProjectRef> {
        let homes = match self {
            Self::Memory(exported) => vec![&exported.home],
            Self::Entity { entity, .. } => vec![&entity.home],
            Self::Edge { home, from, to, .. } => vec![home, &from.home, &to.home],
            Self::Policy { home, .. }
            | Self::Version { home, .. }
            | Self::Session { home, .. }
            | Self::Reflection { home, .. } => vec![home],
            Self::Project { .. }
            | Self::Alias { .. }
            | Self::Supersession { .. }
            | Self::Conflict { .. } => Vec::new(),
        };
        homes.into_iter().flatten()
    }

    /// Holds it to the rules of a save, as a file may have been written by another program.
    pub fn check(&self) -> Result<()> {
        let is_a_name = |name: &str| {
            (1..=limits::NAME_BYTES).contains(&name.trim().len())
                && !name.contains(char::is_control)
        };
        let is_sound = match self {
            Self::Memory(exported) => {
                check_memory(&exported.memory)?;
                let keywords = &exported.hints.keywords;
                require(
                    keywords.len() <= limits::TAGS
                        && keywords.iter().all(|keyword| is_a_name(keyword)),
                    "Its hints have keywords that a save would refuse.",
                )?;
                exported.stability > 0.0 && (0.0..=1.0).contains(&exported.novelty)
            }
            Self::Version { memory, .. } => return check_memory(memory),
            Self::Project { project: ProjectRef { name, private_to, .. }, .. } => {
                private_to.is_none()
                    && !name.is_empty()
                    && !name.eq_ignore_ascii_case(GLOBAL)
                    && name != EVERY_PROJECT
            }
            Self::Policy { days, .. } => *days > 0,
            Self::Entity { entity, aliases, .. } => {
                aliases.iter().chain([&entity.name]).all(|name| is_a_name(name))
            }
            Self::Alias { alias: one, of: other }
            | Self::Supersession { old: one, new: other, .. }
            | Self::Conflict { earlier: one, later: other, .. } => one != other,
            Self::Session { id, .. } => id.parse::<MemoryId>().is_ok(),
            Self::Reflection { cited, .. } => !cited.is_empty(),
            Self::Edge { relation, .. } => is_a_name(relation),
        };
        let mut users = self.projects().filter_map(|project| project.private_to.as_deref());
        require(
            is_sound && users.all(is_a_name),
            "It has a name, an id or a number that is out of bounds.",
        )
    }
}

fn check_memory(memory: &Memory) -> Result<()> {
    let mut fields = json!(memory.text);
    (fields["kind"], fields["importance"]) = (json!(memory.kind), json!(memory.importance));
    Remember::parse(fields)?;
    let tie = json!(memory.tie).to_string();
    limits::check_size("Its tie", tie.len(), limits::CHECKOUT_BYTES, "Remove it.")?;
    require(memory.version > 0, "Versions count from 1.")
}

impl Texts for Exported {
    fn each_text(&mut self, visit: TextVisitor<'_>) {
        match self {
            Self::Memory(exported) => {
                exported.memory.each_text(visit);
                for (claim, _) in &mut exported.claims {
                    [&mut claim.subject, &mut claim.object].into_iter().for_each(&mut *visit);
                }
                if let Some(suggested) = &mut exported.suggested {
                    suggested.summary.each_text(visit);
                }
            }
            Self::Version { memory, .. } => memory.each_text(visit),
            Self::Project { description, .. } => description.each_text(visit),
            Self::Session { task, path, .. } => [task, path].into_iter().flatten().for_each(visit),
            Self::Reflection { topic, text, .. } => {
                topic.each_text(visit);
                text.each_text(visit);
            }
            Self::Entity { entity, entity_type, aliases, properties, .. } => {
                [&mut entity.name, entity_type].into_iter().for_each(&mut *visit);
                aliases.each_text(visit);
                properties.each_text(visit);
            }
            Self::Edge { from, relation, to, properties, .. } => {
                [&mut from.name, relation, &mut to.name].into_iter().for_each(&mut *visit);
                properties.each_text(visit);
            }
            Self::Policy { .. }
            | Self::Alias { .. }
            | Self::Supersession { .. }
            | Self::Conflict { .. } => {}
        }
    }
}
