//! Counts, pending work and the health of the models.

use std::collections::HashMap;

use lorekeep_store::ProjectKey;
use lorekeep_types::requests::Status;
use lorekeep_types::{Error, ErrorCode, GLOBAL, Permission, ProjectCount, Result, Stats, quoted};

use crate::projects::{Target, near_name_hint, visible_projects};
use crate::{Engine, Principal};

impl Engine {
    /// Queues every memory that lacks vectors, and retries now whatever has failed.
    pub fn backfill_embeddings(&self, who: &Principal) -> Result<Stats> {
        who.require(Permission::Admin)?;
        self.embeddings.backfill(&self.store)?;
        self.stats(who, &Status::default())
    }

    pub fn stats(&self, who: &Principal, request: &Status) -> Result<Stats> {
        who.require(Permission::Stats)?;
        let embedder = self.embeddings.status();
        self.store.read(|reader| {
            let counted = match request.project.as_deref() {
                None => who.projects.clone(),
                Some(name) => match Target::resolve(reader, who, Some(name))? {
                    Target::Known { project, .. } => Some(vec![project.key]),
                    Target::Global | Target::Unspecified => Some(vec![ProjectKey::GLOBAL]),
                    Target::New { identity: Some(_), .. } => Some(Vec::new()),
                    Target::New { identity: None, .. } => {
                        let hint = near_name_hint(reader, who, name)?;
                        let message = format!(
                            "No project is named {}.{hint} Leave project out to list them.",
                            quoted(name)
                        );
                        return Err(Error::new(ErrorCode::NotFound, message));
                    }
                },
            };
            let names: HashMap<_, _> = visible_projects(reader, who)?
                .into_iter()
                .map(|project| (project.key, project.name))
                .collect();
            let tally = reader.tally(counted.as_deref())?;
            let mut projects: Vec<_> = (tally.iter())
                .map(|tally| ProjectCount {
                    name: names.get(&tally.project).map_or(GLOBAL, String::as_str).to_owned(),
                    memories: tally.live,
                })
                .collect();
            projects.sort_by(|a, b| b.memories.cmp(&a.memories).then_with(|| a.name.cmp(&b.name)));
            let backlog = self.embeddings.backlog(reader, counted.as_deref())?;
            let current = Target::resolve(reader, who, None).ok();
            Ok(Stats {
                memories: tally.iter().map(|tally| tally.live).sum(),
                pending: backlog.pending,
                failed: backlog.failed,
                trashed: tally.iter().map(|tally| tally.trashed).sum(),
                projects,
                current_project: current.as_ref().and_then(Target::name).map(str::to_owned),
                embedder,
                reranker: self.reranking.status(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
            })
        })
    }
}
