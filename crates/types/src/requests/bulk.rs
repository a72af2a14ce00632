//! Requests on all the memories that pass some filters.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::filters::Filters;
use super::paging::Paging;
use crate::arguments::rules::{fields_of, file_path, memory_ids, refuse_blank, verbatim};
use crate::arguments::{Request, require};
use crate::choice::choice;
use crate::texts::texts;
use crate::{EVERY_PROJECT, MemoryId, Result, add_new, limits};

texts! {
    BulkDelete => reason;
    BulkTag => change;
    TagChange => set, add;
}

choice! {
    #[derive(Default)]
    State { #[default] Live = "live", Expired = "expired", Trash = "trash", All = "all" }
}

/// Unlike in a recall, a project here does not include the global memories.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Selection {
    /// Only these memories; up to 1,000.
    #[schemars(transform = memory_ids(limits::BATCH))]
    pub ids: Option<Vec<MemoryId>>,
    /// Only this project, or `global`; * is all. Default: the current one, if any.
    pub project: Option<String>,
    /// Only memories about this file, or anything in this folder.
    #[schemars(transform = file_path)]
    pub path: Option<String>,
    /// Default: live, which is neither expired nor in the trash.
    pub state: Option<State>,
    #[serde(flatten)]
    pub filters: Filters,
}

fn without_blanks(generator: &mut SchemaGenerator) -> Schema {
    fields_of::<Selection>(generator, refuse_blank)
}

impl Selection {
    /// A change must not reach every memory because its filter was forgotten.
    fn validate_for_change(&mut self) -> Result<()> {
        self.filters.validate()?;
        let is_narrow = self.ids.is_some()
            || self.project.as_ref().is_some_and(|project| project != EVERY_PROJECT)
            || self.path.is_some()
            || self.filters != Filters::default()
            || matches!(self.state, Some(State::Expired | State::Trash));
        require(
            is_narrow,
            "The filter is empty, and would select every memory. Pass ids, or a filter such as \
             project, tags or until.",
        )
    }
}

choice! {
    /// The time that a list goes by.
    #[derive(Default)]
    Order { #[default] At = "at", Updated = "updated_at", Deleted = "deleted_at" }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct List {
    #[serde(flatten)]
    pub selection: Selection,
    /// The time to go by. Default: at. With deleted_at, only the trash is listed.
    #[serde(default)]
    pub order: Order,
    #[serde(flatten)]
    pub paging: Paging,
}

/// With no argument, the whole store is exported, whatever the caller's folder.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Export {
    #[serde(flatten)]
    #[schemars(schema_with = "exported")]
    pub selection: Selection,
}

/// A filter that a script left empty must not hand over more than was meant.
fn exported(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = without_blanks(generator);
    let helps =
        [("project", "Only this project, or `global`. Default: all."), ("state", "Default: all.")];
    for (name, help) in helps {
        if let Some(known) = schema.pointer_mut(&format!("/properties/{name}/description")) {
            *known = help.into();
        }
    }
    schema
}

impl Request for Export {
    fn validate(&mut self) -> Result<()> {
        self.selection.filters.validate()
    }
}

impl Request for List {
    fn validate(&mut self) -> Result<()> {
        self.selection.filters.validate()
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct BulkTag {
    #[serde(flatten)]
    #[schemars(schema_with = "without_blanks")]
    pub selection: Selection,
    #[serde(flatten)]
    pub change: TagChange,
    /// Only count what would change.
    #[serde(default)]
    pub dry_run: bool,
}

impl Request for BulkTag {
    fn validate(&mut self) -> Result<()> {
        self.selection.validate_for_change()?;
        require(
            self.change != TagChange::default(),
            "Nothing to change. Pass add, remove or set; tags only selects memories.",
        )
    }
}

/// `set` is applied first, then `remove`, then `add`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TagChange {
    /// Tags to add.
    pub add: Vec<String>,
    /// Tags to remove.
    pub remove: Vec<String>,
    /// Tags to replace all others with.
    pub set: Option<Vec<String>>,
}

impl TagChange {
    /// It fails if the memory would have too many tags.
    pub fn applied_to(&self, tags: &[String]) -> Result<Vec<String>> {
        let mut tags = self.set.as_deref().unwrap_or(tags).to_vec();
        tags.retain(|tag| {
            !self.remove.iter().any(|gone| gone.to_lowercase() == tag.to_lowercase())
        });
        add_new("tags", &mut tags, &self.add).map(|()| tags)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct BulkDelete {
    #[serde(flatten)]
    #[schemars(schema_with = "without_blanks")]
    pub selection: Selection,
    /// Why, for whoever looks in the trash.
    #[schemars(transform = verbatim(limits::TITLE_BYTES, "Shorten it."))]
    pub reason: Option<String>,
    /// Erase them for good instead of moving them to the trash. Needs admin.
    #[serde(default)]
    pub purge: bool,
    /// Refuse unless it is in the trash; if false, unless it is not. Default: either.
    pub in_trash: Option<bool>,
    /// Only count what would change.
    #[serde(default)]
    pub dry_run: bool,
}

impl Request for BulkDelete {
    fn validate(&mut self) -> Result<()> {
        self.selection.validate_for_change()
    }
}
