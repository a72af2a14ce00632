//! Exports some of a store's memories, with nothing that refers to the rest, so that the file imports by itself.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use lorekeep_types::MemoryId;
use lorekeep_types::export::{EntityRef, Exported, Home};

use crate::error::{Result, StoreError};
use crate::model::{ProjectKey, ProjectSet, SelectedMemory};
use crate::transaction::Reader;

pub struct ExportPart {
    /// They are in the order of saving.
    pub memories: Vec<SelectedMemory>,
    /// The graph, the sessions and the policies of these are exported too.
    pub whole_projects: Vec<ProjectKey>,
}

struct RecordFilter {
    whole: HashSet<Home>,
    /// These have a memory in the export, or are whole.
    homes: HashSet<Home>,
    /// The memories that have passed so far.
    ids: HashSet<MemoryId>,
    /// A global entity passes only once a project's edge turns out to lead to it.
    global_entities: HashMap<EntityRef, Exported>,
}

impl Reader<'_> {
    pub fn export_part<E: From<StoreError>>(
        &self,
        part: &ExportPart,
        visible: &ProjectSet,
        emit: &mut dyn FnMut(Exported) -> Result<(), E>,
    ) -> Result<(), E> {
        let home = |key| self.home(key);
        let (whole, used) = (
            || part.whole_projects.iter().copied(),
            part.memories.iter().flat_map(|memory| [memory.project, memory.project.shared()]),
        );
        let mut filter = RecordFilter {
            whole: whole().map(home).collect::<Result<_>>()?,
            homes: whole().chain(used).unique().map(home).collect::<Result<_>>()?,
            ids: HashSet::new(),
            global_entities: HashMap::new(),
        };
        let keys = part.memories.iter().map(|memory| memory.key).collect_vec();
        self.export_with(&keys, visible, &mut |record| {
            filter.passing(record).into_iter().try_for_each(&mut *emit)
        })
    }
}

impl RecordFilter {
    /// Returns the record if it belongs in the export, after any that it needs.
    fn passing(&mut self, mut record: Exported) -> Vec<Exported> {
        let mut needed = Vec::new();
        let passes = match &mut record {
            Exported::Project { project, .. } => self.homes.contains(&Some(project.clone())),
            Exported::Policy { home, every_project, .. } => {
                !*every_project && self.whole.contains(home)
            }
            Exported::Memory(exported) => self.ids.insert(exported.memory.id.clone()),
            // What a memory said while it was in another project stays with that.
            Exported::Version { home, .. } => self.homes.contains(home),
            Exported::Alias { of, .. } => self.ids.contains(of),
            Exported::Supersession { old: one, new: other, .. }
            | Exported::Conflict { earlier: one, later: other, .. } => {
                self.ids.contains(one) && self.ids.contains(other)
            }
            Exported::Entity { entity, .. }
                if entity.home.is_none() && !self.whole.contains(&None) =>
            {
                self.global_entities.insert(entity.clone(), record);
                return needed;
            }
            Exported::Entity { entity, .. } => self.whole.contains(&entity.home),
            Exported::Edge { home, from, to, .. } => {
                let is_at_hand =
                    |end: &EntityRef| end.home.is_none() || self.whole.contains(&end.home);
                let passes = self.whole.contains(home) && is_at_hand(from) && is_at_hand(to);
                let ends = [from, to].into_iter().filter(|_| passes);
                needed.extend(ends.filter_map(|end| self.global_entities.remove(end)));
                passes
            }
            Exported::Session { home, summary, handoff, .. } => {
                for checkpoint in [summary, handoff] {
                    checkpoint.take_if(|id| !self.ids.contains(id));
                }
                self.whole.contains(home)
            }
            Exported::Reflection { home, cited, .. } => {
                self.homes.contains(home) && cited.iter().all(|id| self.ids.contains(id))
            }
        };
        needed.extend(passes.then_some(record));
        needed
    }
}
