//! Operations on all the memories that pass some filters.

use serde_json::Value;

use super::by_id::{IN_TRASH, REASON, reason};
use super::{Filters, Paging, Request};
use crate::args::Args;
use crate::choice::choice;
use crate::param::Shape;
use crate::{Choice, EVERY_PROJECT, Error, MemoryId, Param, Result, add_new, limits};

choice! {
    #[derive(Default)]
    State {
        /// Neither expired nor in the trash.
        #[default]
        Live = "live",
        Expired = "expired",
        Trash = "trash",
        All = "all",
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    pub ids: Option<Vec<MemoryId>>,
    /// Unlike in a recall, without the global memories.
    pub project: Option<String>,
    /// Memories about this path or anything in it.
    pub path: Option<String>,
    pub filters: Filters,
    pub state: Option<State>,
}

const DRY_RUN: Param = Param::new("dry_run", Shape::Flag, "Only count what would change.");

impl Selection {
    fn params(more: &[Param]) -> Vec<Param> {
        let own = [
            Param::new("ids", Shape::List, "Only these memories; up to 1,000."),
            Param::text(
                "project",
                "Only this project, or `global`; * is all. Default: the current one, if any.",
            ),
            Param::text("path", "Only memories about this file, or anything in this folder."),
            Param::new(
                "state",
                Shape::OneOf(State::NAMES),
                "Default: live, which is neither expired nor in the trash.",
            ),
        ];
        [&own[..], &Filters::params(), more].concat()
    }

    fn read(args: &mut Args) -> Result<Self> {
        Ok(Self {
            ids: args.ids("ids", limits::BATCH)?,
            project: args.name("project")?,
            path: args.path("path")?,
            filters: Filters::read(args)?,
            state: args.choice("state")?,
        })
    }

    fn read_narrow(args: &mut Args) -> Result<Self> {
        args.refuse_blanks(&Self::params(&[]))?;
        let selection = Self::read(args)?;
        let is_narrow = selection.ids.is_some()
            || selection.project.as_ref().is_some_and(|project| project != EVERY_PROJECT)
            || selection.path.is_some()
            || selection.filters != Filters::default()
            || matches!(selection.state, Some(State::Expired | State::Trash));
        if !is_narrow {
            return Err(Error::invalid(
                "The filter is empty, and would select every memory. Pass ids, or a filter such as \
                 project, tags or until.",
            ));
        }
        Ok(selection)
    }
}

choice! {
    /// The time that a list goes by.
    #[derive(Default)]
    Order { #[default] At = "at", Updated = "updated_at" }
}

#[derive(Debug, Clone, PartialEq)]
pub struct List {
    pub selection: Selection,
    pub order: Order,
    pub paging: Paging,
}

impl Request for List {
    fn params() -> Vec<Param> {
        let order =
            Param::new("order", Shape::OneOf(Order::NAMES), "The time to go by. Default: at.");
        Selection::params(&[&[order], &Paging::PARAMS[..]].concat())
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            selection: Selection::read(&mut args)?,
            order: args.choice("order")?.unwrap_or_default(),
            paging: Paging::read(&mut args)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct BulkTag {
    pub selection: Selection,
    pub change: TagChange,
    pub dry_run: bool,
}

/// Applied in this order.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct TagChange {
    pub set: Option<Vec<String>>,
    pub remove: Vec<String>,
    pub add: Vec<String>,
}

impl TagChange {
    /// Fails if there would be too many.
    pub fn applied_to(&self, tags: &[String]) -> Result<Vec<String>> {
        let mut tags = self.set.as_deref().unwrap_or(tags).to_vec();
        tags.retain(|tag| {
            !self.remove.iter().any(|gone| gone.to_lowercase() == tag.to_lowercase())
        });
        add_new("tags", &mut tags, &self.add).map(|()| tags)
    }
}

impl Request for BulkTag {
    fn params() -> Vec<Param> {
        Selection::params(&[
            Param::new("add", Shape::List, "Tags to add."),
            Param::new("remove", Shape::List, "Tags to remove."),
            Param::new("set", Shape::List, "Tags to replace all others with."),
            DRY_RUN,
        ])
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        let selection = Selection::read_narrow(&mut args)?;
        let change = TagChange {
            set: args.names("set")?,
            remove: args.names("remove")?.unwrap_or_default(),
            add: args.names("add")?.unwrap_or_default(),
        };
        if change.set.is_none() && change.remove.is_empty() && change.add.is_empty() {
            return Err(Error::invalid(
                "Nothing to change. Pass add, remove or set; tags only selects memories.",
            ));
        }
        Ok(Self { selection, change, dry_run: args.flag("dry_run")? })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct BulkDelete {
    pub selection: Selection,
    pub reason: Option<String>,
    pub purge: bool,
    pub in_trash: Option<bool>,
    pub dry_run: bool,
}

impl Request for BulkDelete {
    fn params() -> Vec<Param> {
        let purge = "Erase them for good instead of moving them to the trash. Needs admin.";
        Selection::params(&[REASON, Param::new("purge", Shape::Flag, purge), IN_TRASH, DRY_RUN])
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            selection: Selection::read_narrow(&mut args)?,
            reason: reason(&mut args)?,
            purge: args.flag("purge")?,
            in_trash: args.maybe_flag("in_trash")?,
            dry_run: args.flag("dry_run")?,
        })
    }
}
