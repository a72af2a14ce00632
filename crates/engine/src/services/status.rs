//! Reports what the store holds and how its models are, and checks it for damage.

use std::collections::HashMap;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_store::{
    Filter, JobKind, Label, LifecycleTotals, Project, ProjectKey, ProjectSet, Reader,
};
use lorekeep_types::details::Progress;
use lorekeep_types::requests::{Facet, Paging, Status};
use lorekeep_types::{
    Choice, Count, Error, GLOBAL, Health, Kind, Overview, Permission, Result, Stats, StoreChecked,
};

use crate::base::{Database, Principal};
use crate::domain::hits;
use crate::domain::projects::{Target, visible_projects};
use crate::domain::view::View;
use crate::models::embedding::Embeddings;
use crate::models::reranking::Reranking;
use crate::services::llm::LlmWorker;
use crate::services::projects::describe_project;
use crate::services::sessions::present_session;

/// A breakdown has at most this many values.
const MAX_COUNTS: usize = 1000;
const OVERVIEW_TAGS: usize = 10;
const OVERVIEW_DECISIONS: usize = 5;

/// Reports on the store and the models, and queues the work that the models have missed.
pub struct StatusService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) embeddings: &'a Embeddings,
    pub(crate) reranking: &'a Reranking,
    pub(crate) llm: Option<&'a LlmWorker>,
}

impl StatusService<'_> {
    /// Queues every memory that lacks vectors, and retries now whatever has failed.
    pub fn backfill_embeddings(&self, who: &Principal) -> Result<Stats> {
        who.require(Permission::Admin)?;
        self.embeddings.backfill(&self.db.store)?;
        self.db.audit(who, "backfill", None)?;
        self.stats(who, Status::default())
    }

    /// Queues what was saved before there was an LLM, and retries whatever has failed.
    pub fn backfill_llm(&self, who: &Principal) -> Result<Stats> {
        who.require(Permission::Admin)?;
        let message = "No LLM is set up. Set llm to ollama:MODEL or openai:MODEL, and restart.";
        self.llm.ok_or_else(|| Error::conflict(message))?.backfill()?;
        self.db.audit(who, "backfill_llm", None)?;
        self.stats(who, Status::default())
    }

    /// Fails while the store cannot be read.
    pub fn check_ready(&self) -> Result<()> {
        self.db.read(|reader| reader.corpus(&ProjectSet::Only(Vec::new())))?;
        Ok(())
    }

    /// Reads all that an export would hold, checks the counts, and has the database check its own pages.
    pub fn check_store(&self, who: &Principal) -> Result<StoreChecked> {
        who.require(Permission::Admin)?;
        self.db.store.check_pages()?;
        let mut records = 0;
        self.db.read(|reader| {
            reader.check_totals()?;
            reader.export(&ProjectSet::All, &mut |_| {
                records += 1;
                Ok::<_, Error>(())
            })
        })?;
        Ok(StoreChecked { records })
    }

    pub fn stats(&self, who: &Principal, request: Status) -> Result<Stats> {
        who.require(Permission::Stats)?;
        // Tags and names are users' text.
        let is_text =
            |by: &Facet| !matches!(by, Facet::Kind | Facet::Tier | Facet::Date | Facet::Month);
        if request.by.iter().any(is_text) {
            who.require(Permission::Read)?;
        }
        let (upgrade, now) = (self.embeddings.upgrade_progress(), self.db.now());
        let embedder = self.embeddings.status();
        self.db.read(|reader| {
            let target = match request.project.as_deref() {
                None => Target::Unspecified,
                named => Target::existing(reader, who, named)?,
            };
            let counted = &target.exactly(who);
            let visible = visible_projects(reader, who)?.into_iter();
            let mut names: HashMap<_, _> =
                visible.map(|project| (project.key, project.name)).collect();
            names.insert(ProjectKey::GLOBAL, GLOBAL.to_owned());
            let tally = reader.project_counts(counted)?;
            let mut count = |key, memories| Some(Count { name: names.remove(&key)?, memories });
            let mut projects =
                tally.iter().filter_map(|tally| count(tally.project, tally.live)).collect_vec();
            projects.sort_by(|a, b| b.memories.cmp(&a.memories).then_with(|| a.name.cmp(&b.name)));
            let backlog = self.embeddings.backlog(reader, counted)?;
            let LifecycleTotals { uses, low_admission, mean_admission } =
                reader.lifecycle_totals(counted)?;
            let pins = Filter {
                projects: counted.clone(),
                labels: vec![vec![Label::pinned()]],
                ..Filter::default()
            };
            let current = Target::resolve(reader, who, None).ok();
            let breakdowns = request.by.iter().map(|by| reader.breakdown(*by, counted, MAX_COUNTS));
            let memories: u64 = tally.iter().map(|tally| tally.live).sum();
            // A move that cannot download its model may never end, so nobody should wait for it.
            let moving =
                upgrade.as_ref().filter(|(next, _)| !matches!(next.health, Health::Failing { .. }));
            let to_move =
                moving.map_or(0, |(_, embedded)| memories.saturating_sub(*embedded).max(1));
            Ok(Stats {
                memories,
                pending: backlog.pending.max(to_move),
                failed: backlog.failed,
                uncompared: reader.backlog(JobKind::Compare, counted)?.pending,
                expired: reader.count_expired(counted, now)?,
                low_admission,
                admission: mean_admission,
                pinned: reader.candidates(&pins)?.count()?,
                uses,
                trashed: tally.iter().map(|tally| tally.trashed).sum(),
                entities: reader.count_entities(counted)?,
                open_conflicts: reader.count_open_conflicts(&target.readable(who), now)?,
                open_sessions: reader.count_open_sessions(counted)?,
                projects,
                breakdowns: breakdowns.collect::<Result<_, _>>()?,
                overview: match target {
                    Target::Known { project, .. } if who.may(Permission::Read) => {
                        Some(overview(reader, who, project, now)?)
                    }
                    _ => None,
                },
                current_project: current.as_ref().and_then(Target::name).map(str::to_owned),
                embedder,
                next_embedder: upgrade.map(|(next, _)| next),
                reranker: self.reranking.status(),
                llm: self.llm.map(|llm| llm.status(reader, counted)).transpose()?,
                database: if self.db.store.is_shared() { "postgres" } else { "sqlite" }.to_owned(),
                encrypted: self.db.store.is_encrypted(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
            })
        })
    }
}

fn overview(
    reader: &Reader<'_>,
    who: &Principal,
    project: Project,
    now: Timestamp,
) -> Result<Overview> {
    let parts = who.parts_of([project.key]);
    let view = View::new(reader, &parts, now).shown_to(who);
    let (projects, mut current) = (view.projects, reader.candidates(&view.filter())?);
    current.keep_unsuperseded()?;
    let decisions =
        reader.memories(current.of_kinds(&[Kind::Decision]).last_asserted(OVERVIEW_DECISIONS)?)?;
    let last_session = reader.sessions(projects, None, Paging::first(1))?.into_iter().next();
    let last_session = last_session.map(|session| present_session(reader, who, session, now));
    let open = Label::detail("status", Progress::Open.name());
    Ok(Overview {
        project: describe_project(reader, who, project)?,
        kinds: reader.breakdown(Facet::Kind, projects, MAX_COUNTS)?.counts,
        tags: reader.breakdown(Facet::Tag, projects, OVERVIEW_TAGS)?.counts,
        open_issues_and_tasks: current.having(&[open])?.count()?,
        last_session: last_session.transpose()?,
        decisions: hits::openings(view, &decisions)?,
    })
}
