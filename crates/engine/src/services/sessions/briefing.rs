//! Gathers what an agent should know before it starts. The server cuts it to the budget.

use std::collections::HashSet;

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{Candidates, Filter, Label, Reader, Record};
use lorekeep_types::details::{Progress, Stage};
use lorekeep_types::requests::{Recall, StartSession};
use lorekeep_types::{
    Briefing, Choice, Hit, Kind, Permission, Relation, Result, Scope, Section, Topic, quoted,
};

use crate::base::{Database, Principal};
use crate::domain::hits;
use crate::domain::projects::{Location, NamedPath, Target, near_name_hint};
use crate::domain::view::View;
use crate::services::graph::present_entity;
use crate::services::recall::{RecallService, SearchScope};

/// No memory takes fewer tokens than this to show.
const MIN_TOKENS_PER_MEMORY: usize = 20;
const MAX_PER_SECTION: usize = 200;
const MAX_TASK_HITS: usize = 8;
const MAX_RECENT: usize = 8;
const MAX_ENTITIES: usize = 12;
const HANDOFF_BYTES: usize = 16_000;

/// Messages stay out, and checkpoints have sections of their own.
fn briefed_kinds() -> Vec<Kind> {
    let is_briefed = |kind: &Kind| !matches!(kind, Kind::Message | Kind::Checkpoint);
    Kind::ALL.iter().copied().filter(is_briefed).collect()
}

pub(super) fn gather(
    db: &Database,
    recall: &RecallService<'_>,
    who: &Principal,
    request: &StartSession,
) -> Result<Briefing> {
    who.require(Permission::Read)?;
    let (now, mut briefing) = (db.now(), Briefing::default());
    let (target, path) = db.read(|reader| locate(reader, who, request, &mut briefing))?;
    let target = if target == Target::Unspecified { Target::Global } else { target };
    let filter = Filter {
        projects: target.readable(who),
        kinds: briefed_kinds(),
        without: vec![Label::detail("status", Progress::Closed.name())],
        paths: path.as_ref().map(NamedPath::all),
        now: Some(now),
        ..Filter::default()
    };
    let task_hits = task_hits(recall, request, &filter, now)?;
    db.read(|reader| {
        let projects = filter.projects.as_deref();
        let mut superseded = reader.supersessions(None, projects, now)?;
        // A note for another path replaces nothing here.
        let here = Filter { kinds: Vec::new(), without: Vec::new(), ..filter.clone() };
        let here = reader.candidates(&here)?;
        let successors: HashSet<_> =
            here.among(superseded.iter().map(|(_, new)| *new))?.into_iter().collect();
        superseded.retain(|(_, new)| successors.contains(new));
        let mut builder = Sections {
            view: View { reader, projects, now },
            taken: superseded.into_iter().map(|(old, _)| old).collect(),
            sections: Vec::new(),
            max_per_section: request
                .budget
                .map_or(40, |tokens| (tokens / MIN_TOKENS_PER_MEMORY).clamp(1, MAX_PER_SECTION)),
        };
        let own = target.exactly(who).unwrap_or_default().into_iter().filter(|key| who.sees(*key));
        let (own, kinds) = (Some(own.collect()), vec![Kind::Checkpoint]);
        builder.checkpoints(&Filter { projects: own, kinds, ..filter.clone() })?;
        builder.pins(&filter)?;
        let mut admitted = reader.candidates(&filter)?;
        admitted.keep_admitted();
        let unshown = builder.notes(&admitted, path.as_ref(), task_hits)?;
        if unshown > 0 {
            briefing.notes.push(format!(
                "Notes on particular paths: {unshown}. recall with path brings them up."
            ));
        }
        let position = |topic| Topic::ALL.iter().position(|other| *other == topic);
        briefing.sections = builder.sections;
        briefing.sections.sort_by_key(|section| position(section.topic));
        briefing.entities =
            reader.top_entities(projects, MAX_ENTITIES)?.into_iter().map(present_entity).collect();
        briefing.open_conflicts = reader.count_open_conflicts(projects, now)?;
        Ok(briefing)
    })
}

fn task_hits(
    recall: &RecallService<'_>,
    request: &StartSession,
    filter: &Filter,
    now: Timestamp,
) -> Result<Vec<Hit>> {
    let Some(task) = &request.task else { return Ok(Vec::new()) };
    // A task is prose, in which quotes and minus signs are not syntax.
    let words = task.split(|c: char| c.is_whitespace() || matches!(c, '"' | '“' | '”'));
    let query = words.map(|word| word.trim_start_matches('-')).join(" ");
    if query.trim().is_empty() {
        return Ok(Vec::new());
    }
    let (limit, budget) = (2 * MAX_TASK_HITS, request.budget);
    let request = Recall { query: Some(query), limit, budget, ..Recall::default() };
    let covered = filter.projects.clone();
    let scope = SearchScope { filter: filter.clone(), now, covered, ..SearchScope::default() };
    let mut hits = recall.search_in(&request, |_| Ok(scope))?.hits;
    hits.retain(|hit| !hit.weak);
    Ok(hits)
}

fn locate(
    reader: &Reader<'_>,
    who: &Principal,
    request: &StartSession,
    briefing: &mut Briefing,
) -> Result<(Target, Option<NamedPath>)> {
    let (project, path) = (request.project.as_deref(), request.path.as_deref());
    let target = Target::resolve_with_path(reader, who, project, path)?;
    match &target {
        Target::Known { project, .. } => briefing.description.clone_from(&project.description),
        Target::New { name, identity: None } => {
            let hint = near_name_hint(reader, who, name)?;
            briefing.notes.push(format!("No project is named {}.{hint}", quoted(name)));
        }
        Target::Unspecified => {
            briefing.notes.push("Only global memories are here; pass project for more.".to_owned())
        }
        _ => {}
    }
    briefing.project = target.name().map(str::to_owned);
    let path = match (path, target.name()) {
        (None, None) => None,
        (given, _) => Location::of(reader, who, &target)?.named(reader, given)?,
    };
    briefing.path = path.as_ref().map(|path| path.shown.clone());
    Ok((target, path))
}

struct Sections<'a> {
    view: View<'a>,
    /// These are in a section already, or must not be in any.
    taken: Vec<MemoryKey>,
    sections: Vec<Section>,
    max_per_section: usize,
}

impl<'a> Sections<'a> {
    /// Adds the last handoff, and the last for this path if that is another. Then adds the last
    /// summary, and any checkpoint that came after it.
    fn checkpoints(&mut self, here: &Filter) -> Result<()> {
        let anywhere = Filter { paths: None, ..here.clone() };
        let last = |filter: &Filter, label: Label| -> Result<Option<Record>> {
            let candidates = self.untaken(self.view.reader.candidates(filter)?.having(&[label])?);
            Ok(self.view.reader.memories(candidates.last_asserted(1)?)?.pop())
        };
        let stage = |stage: Stage| Label::detail("stage", stage.name());
        let mut handoffs = Vec::from_iter(last(here, stage(Stage::Handoff))?);
        handoffs.extend(last(&anywhere, stage(Stage::Handoff))?);
        handoffs.dedup();
        let summary = last(&anywhere, stage(Stage::Summary))?;
        let ended_at = summary.iter().chain(&handoffs).map(|record| record.asserted_at).max();
        let progress = last(here, stage(Stage::Progress))?
            .filter(|record| Some(record.asserted_at) > ended_at);
        self.push(Topic::Handoff, &handoffs, HANDOFF_BYTES, 0)?;
        let checkpoints: Vec<_> = progress.into_iter().chain(summary).collect();
        self.push(Topic::Checkpoint, &checkpoints, 2 * hits::OPENING_BYTES, 0)
    }

    fn pins(&mut self, here: &Filter) -> Result<()> {
        let mut anywhere =
            Filter { paths: None, labels: vec![vec![Label::pinned()]], ..here.clone() };
        anywhere.kinds.push(Kind::Checkpoint);
        self.add(Topic::Pinned, &[self.view.reader.candidates(&anywhere)?])
    }

    /// Returns how many notes were left out for being about a file that was not named.
    fn notes(
        &mut self,
        all: &Candidates<'a>,
        path: Option<&NamedPath>,
        task_hits: Vec<Hit>,
    ) -> Result<u64> {
        if let Some(NamedPath { exact, above, within, .. }) = path {
            self.add(Topic::Path, &[all.having(exact)?, all.having(above)?, all.having(within)?])?;
        }
        self.add_hits(Topic::Task, all, task_hits)?;
        self.add(Topic::Open, &[all.of_kinds(&[Kind::Issue, Kind::Task])])?;
        self.add(Topic::Decisions, &[all.of_kinds(&[Kind::Decision])])?;
        let of_files = [Label::scope(Scope::File)];
        let unshown = self.untaken(all.having(&of_files)?).count()?;
        let all = all.without(&of_files)?;

        self.add(Topic::Preferences, &[all.of_kinds(&[Kind::Preference])])?;
        self.add(Topic::Procedures, &[all.of_kinds(&[Kind::Procedure, Kind::Pattern])])?;
        let other_kinds = [Kind::Fact, Kind::Observation, Kind::Event, Kind::Reflection];
        let rest = self.untaken(all.of_kinds(&other_kinds));
        let recent = self.view.reader.memories(rest.latest(MAX_RECENT)?)?;
        self.push(Topic::Recent, &recent, hits::OPENING_BYTES, 0)?;
        Ok(if path.is_some() { 0 } else { unshown })
    }

    fn untaken(&self, mut candidates: Candidates<'a>) -> Candidates<'a> {
        candidates.leave_out(self.taken.iter().copied());
        candidates
    }

    /// Fills a section from each group in turn.
    fn add(&mut self, topic: Topic, groups: &[Candidates<'a>]) -> Result<()> {
        let (mut keys, mut omitted) = (Vec::new(), 0);
        for group in groups {
            let (group, room) = (self.untaken(group.clone()), self.max_per_section - keys.len());
            let found = group.most_important(room)?;
            if found.len() == room {
                omitted += group.count()? as usize - room;
            }
            self.taken.extend(&found);
            keys.extend(found);
        }
        self.push(topic, &self.view.reader.memories(keys)?, hits::OPENING_BYTES, omitted)
    }

    /// `found` comes from an earlier snapshot, so only what is still among `all` is taken.
    fn add_hits(&mut self, topic: Topic, all: &Candidates<'a>, found: Vec<Hit>) -> Result<()> {
        let mut hits = Vec::new();
        for hit in found {
            let key = all.among(self.view.reader.memory(&hit.id)?.map(|record| record.key))?.pop();
            let key = key.filter(|key| !self.taken.contains(key) && hits.len() < MAX_TASK_HITS);
            if let Some(key) = key {
                self.taken.push(key);
                hits.push(hit);
            }
        }
        self.sections.extend((!hits.is_empty()).then_some(Section { topic, hits, omitted: 0 }));
        Ok(())
    }

    fn push(
        &mut self,
        topic: Topic,
        records: &[Record],
        bytes: usize,
        omitted: usize,
    ) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let View { reader, projects, now } = self.view;
        let keys = records.iter().map(|record| record.key).collect_vec();
        let mut hits =
            records.iter().map(|record| hits::opening_of(record, bytes, now)).collect_vec();
        let conflicts = reader.open_conflicts_of(&keys, projects, now)?;
        for (hit, key) in hits.iter_mut().zip(&keys) {
            let contradiction = conflicts.iter().rfind(|conflict| {
                conflict.earlier == *key && conflict.relation == Relation::Contradiction
            });
            let later = reader.memories(contradiction.map(|conflict| conflict.later))?.pop();
            hit.outdated_by = later.map(|record| record.memory.id);
        }
        self.taken.extend(keys);
        self.sections.push(Section { topic, hits, omitted });
        Ok(())
    }
}
