//! Defines the service, and exports.

use lorekeep_store::{ExportPart, Reader};
use lorekeep_types::export::Exported;
use lorekeep_types::requests::{Export, Selection, State};
use lorekeep_types::{EVERY_PROJECT, Permission, Result};

use crate::base::{Database, Masker, Principal};
use crate::domain::edit::Editor;
use crate::domain::projects::Target;
use crate::domain::selection::selected;
use crate::domain::tasks::TaskRunner;
use crate::domain::usage::UsageLog;
use crate::models::embedding::Embeddings;

pub struct TransferService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) masker: Masker,
    pub(crate) editor: &'a Editor,
    pub(crate) embeddings: &'a Embeddings,
    pub(crate) tasks: &'a TaskRunner,
    pub(crate) usage: &'a UsageLog,
}

impl TransferService<'_> {
    /// Emits all that the caller sees, as of one instant, but no token, grant, audit entry or vector.
    pub fn export(
        &self,
        who: &Principal,
        emit: &mut dyn FnMut(Exported) -> Result<()>,
    ) -> Result<()> {
        self.export_part(who, Export::default(), emit)
    }

    /// Emits the memories that are selected, with their versions and the links between them. A whole
    /// project also brings its graph, its sessions and its policies.
    pub fn export_part(
        &self,
        who: &Principal,
        Export { selection }: Export,
        emit: &mut dyn FnMut(Exported) -> Result<()>,
    ) -> Result<()> {
        who.require_to_export()?;
        let emit = &mut |record| match record {
            Exported::Policy { .. } if !who.may(Permission::Admin) => Ok(()),
            record => emit(record),
        };
        // A full disk must not stand in the way of getting the memories out.
        if let Err(error) = self.usage.flush().and_then(|()| self.db.audit(who, "export", None)) {
            tracing::warn!(%error, "an export is not in the audit log");
        }
        // An export holds no tasks, so no import could finish one.
        if let Err(error) = self.tasks.finish_matching(|_| true) {
            tracing::warn!(%error, "an export has a large change that is only partly made");
        }
        self.db.read(|reader| match self.part(reader, who, selection)? {
            Some(part) => reader.export_part(&part, &who.visible(), emit),
            None => reader.export(&who.visible(), emit),
        })
    }

    /// Returns `None` for the whole store.
    fn part(
        &self,
        reader: &Reader<'_>,
        who: &Principal,
        mut selection: Selection,
    ) -> Result<Option<ExportPart>> {
        let project = selection.project.get_or_insert_with(|| EVERY_PROJECT.to_owned()).clone();
        let state = selection.state.take().unwrap_or(State::All);
        let has_filters = state != State::All
            || selection != Selection { project: Some(project.clone()), ..Selection::default() };
        let projects = Target::existing(reader, who, Some(&project))?.exactly(who);
        let projects = projects.keys().map(<[_]>::to_vec);
        if projects.is_none() && !has_filters {
            return Ok(None);
        }
        let memories = selected(reader, who, &selection, self.db.now())?.selected(state)?;
        Ok(Some(ExportPart {
            memories,
            whole_projects: projects.filter(|_| !has_filters).unwrap_or_default(),
        }))
    }
}
