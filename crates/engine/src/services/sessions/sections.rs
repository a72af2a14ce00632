//! Fills the sections of a briefing, so that no memory is in two of them.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::text::{Query, file_names};
use lorekeep_store::{Candidates, Filter, Label, Record};
use lorekeep_types::details::Stage;
use lorekeep_types::requests::Facet;
use lorekeep_types::{Choice, Hit, Kind, Result, Scope, Section, Tie, Topic, UNCONFIRMED};

use crate::base::Principal;
use crate::domain::conversation::Conversation;
use crate::domain::due::due_before;
use crate::domain::edit::MIRROR_DEVICE;
use crate::domain::hits;
use crate::domain::projects::NamedPath;
use crate::domain::view::View;

pub(super) const MAX_TASK_HITS: usize = 4;
const MAX_PER_PATH_TERM: usize = 50;
const MAX_RECENT: usize = 8;
/// This reaches to the end of the day that is a week from now.
const SOON: SignedDuration = SignedDuration::from_hours(8 * 24);
const HANDOFF_BYTES: usize = 16_000;

pub(super) struct Sections<'a> {
    pub(super) view: View<'a>,
    pub(super) conversation: &'a Conversation,
    /// These apply to the path, whatever their kind.
    pub(super) here: Candidates<'a>,
    /// These are in a section already, or must not be in any.
    pub(super) taken: Vec<MemoryKey>,
    pub(super) sections: Vec<Section>,
    pub(super) max_per_section: usize,
}

impl<'a> Sections<'a> {
    /// Adds the caller's own handoffs and checkpoints. A teammate's last handoff comes after them.
    pub(super) fn checkpoints(&mut self, here: &Filter, who: &Principal) -> Result<()> {
        let (tie, mut own, mut others) = (who.labels.tie(), here.clone(), here.clone());
        let user = who.bound_name().map(|name| Label::facet(Facet::User, name));
        own.labels.extend(user.clone().map(|user| vec![user]));
        others.without.extend(user.clone());
        let (mut handoffs, mut checkpoints) = self.last_checkpoints(&own, tie)?;
        if user.is_some() {
            let (their_handoffs, their_checkpoints) = self.last_checkpoints(&others, tie)?;
            if handoffs.is_empty() && checkpoints.is_empty() {
                checkpoints = their_checkpoints;
            }
            handoffs.extend(their_handoffs.into_iter().next());
        }
        self.push(Topic::Handoff, &handoffs, HANDOFF_BYTES, 0)?;
        self.push(Topic::Checkpoint, &checkpoints, 2 * hits::OPENING_BYTES, 0)
    }

    /// Returns the last handoff of the caller's worktree and branch, the last for this path, and the last of
    /// all. Also returns the last summary, and any checkpoint that came after it.
    fn last_checkpoints(
        &self,
        here: &Filter,
        tie: Option<&Tie>,
    ) -> Result<(Vec<Record>, Vec<Record>)> {
        let anywhere = Filter { paths: None, ..here.clone() };
        let last = |filter: &Filter, stage: Stage, labels: &[Label]| -> Result<Option<Record>> {
            let mut filter = filter.clone();
            let stage = Label::detail("stage", stage.name());
            filter.labels.extend(labels.iter().cloned().chain([stage]).map(|label| vec![label]));
            let candidates = self.untaken(self.view.reader.candidates(&filter)?);
            Ok(self.view.reader.memories(candidates.last_asserted(1)?)?.pop())
        };
        let branch = Vec::from_iter(tie.and_then(|tie| tie.branch.as_deref()).map(Label::branch));
        let own = [&branch[..], tie.map(|tie| Label::worktree(&tie.worktree)).as_slice()].concat();
        // The lists of labels are empty outside git, and then match anything.
        let nearest = |filter: &Filter, stage: Stage| -> Result<Option<Record>> {
            let found = [&own[..], &branch, &[]]
                .into_iter()
                .dedup()
                .map(|labels| last(filter, stage, labels));
            let found = found.filter_map(Result::transpose).next().transpose()?;
            // What a mirror has brought from another machine names no branch, and may be for this one.
            let mirrored = last(filter, stage, &[Label::facet(Facet::Device, MIRROR_DEVICE)])?;
            Ok(mirrored.into_iter().chain(found).max_by_key(|record| record.asserted_at))
        };
        let handoffs = [
            nearest(here, Stage::Handoff)?,
            last(&anywhere, Stage::Handoff, &branch)?,
            last(&anywhere, Stage::Handoff, &[])?,
        ];
        let handoffs = handoffs.into_iter().flatten().unique_by(|record| record.key).collect_vec();
        let summary = nearest(&anywhere, Stage::Summary)?;
        // What ended on another branch does not end the work on this one.
        let ends =
            summary.iter().chain(handoffs.iter().take(if tie.is_some() { 1 } else { usize::MAX }));
        let ended_at = ends.map(|record| record.asserted_at).max();
        let progress =
            nearest(here, Stage::Progress)?.filter(|record| Some(record.asserted_at) > ended_at);
        Ok((handoffs, progress.into_iter().chain(summary).collect()))
    }

    pub(super) fn pins(&mut self, here: &Filter) -> Result<()> {
        let mut anywhere =
            Filter { paths: None, labels: vec![vec![Label::pinned()]], ..here.clone() };
        anywhere.kinds.push(Kind::Checkpoint);
        self.add(Topic::Pinned, &[self.view.reader.candidates(&anywhere)?])
    }

    /// A global note is briefed in a project only if it is a preference or a procedure, or is for the
    /// path or the task. Returns how many notes were left out for being about a file that was not named.
    pub(super) fn notes(
        &mut self,
        all: &Candidates<'a>,
        own: &Candidates<'a>,
        path: Option<&NamedPath>,
        task_hits: Vec<Hit>,
    ) -> Result<u64> {
        path.map_or(Ok(()), |path| self.on_path(all, own, path))?;
        self.add_hits(Topic::Task, all, task_hits)?;
        let due = self.due_soon(all)?;
        self.add_after(
            Topic::Open,
            due,
            &[own.of_kinds(&[Kind::Task]), own.of_kinds(&[Kind::Issue])],
        )?;
        self.add(Topic::Decisions, &[own.of_kinds(&[Kind::Decision])])?;
        let of_files = [Label::scope(Scope::File)];
        let unshown = self.untaken(all.having(&of_files)?).count()?;
        let (all, own) = (all.without(&of_files)?, own.without(&of_files)?);

        let unconfirmed = own.having(&[Label::facet(Facet::Tag, UNCONFIRMED)])?;
        self.add(Topic::Preferences, &[unconfirmed, all.of_kinds(&[Kind::Preference])])?;
        self.add(
            Topic::Procedures,
            &[all.of_kinds(&[Kind::Procedure]), own.of_kinds(&[Kind::Pattern])],
        )?;
        let other_kinds = [Kind::Fact, Kind::Observation, Kind::Event, Kind::Reflection];
        let rest = self.untaken(own.of_kinds(&other_kinds));
        let recent = self.view.reader.memories(rest.latest(MAX_RECENT)?)?;
        self.push(Topic::Recent, &recent, hits::OPENING_BYTES, 0)?;
        Ok(if path.is_some() { 0 } else { unshown })
    }

    pub(super) fn on_path(
        &mut self,
        all: &Candidates<'a>,
        own: &Candidates<'a>,
        path: &NamedPath,
    ) -> Result<()> {
        let NamedPath { shown, exact, above, within } = path;
        // A note that was saved outside a working tree has no tie, but may spell the path out.
        let is_a_file = file_names(shown).next() == Some(shown);
        let whole_path = Query::parse(shown).terms().pop().filter(|_| is_a_file);
        let postings =
            whole_path.map_or(Ok(Vec::new()), |term| own.postings(term, MAX_PER_PATH_TERM))?;
        let mut naming = own.clone();
        naming.keep_only(postings.iter().map(|posting| posting.memory));
        self.add(
            Topic::Path,
            &[all.having(exact)?, naming, all.having(above)?, all.having(within)?],
        )
    }

    fn untaken(&self, mut candidates: Candidates<'a>) -> Candidates<'a> {
        candidates.leave_out(self.taken.iter().copied());
        candidates
    }

    /// Fills a section from each group in turn.
    fn add(&mut self, topic: Topic, groups: &[Candidates<'a>]) -> Result<()> {
        self.add_after(topic, Vec::new(), groups)
    }

    /// Returns the tasks and issues that are overdue or soon due, the earliest first.
    fn due_soon(&self, all: &Candidates<'a>) -> Result<Vec<MemoryKey>> {
        let soon = self.view.now.checked_add(SOON).unwrap_or(Timestamp::MAX);
        let due = due_before(&self.untaken(all.clone()), soon)?.into_iter();
        Ok(due.take(self.max_per_section).map(|record| record.key).collect())
    }

    fn add_after(
        &mut self,
        topic: Topic,
        mut keys: Vec<MemoryKey>,
        groups: &[Candidates<'a>],
    ) -> Result<()> {
        let mut omitted = 0;
        self.taken.extend(&keys);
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
        let records = self.with_doubters_first(records)?;
        let mut hits = hits::openings_of(self.view, &records, bytes)?;
        for (hit, record) in hits.iter_mut().zip(&records) {
            hit.seen = self.conversation.has(&record.memory);
        }
        self.sections.push(Section { topic, hits, omitted });
        Ok(())
    }

    /// Takes these notes, and puts before each that is in doubt the note that may replace it.
    fn with_doubters_first(&mut self, records: &[Record]) -> Result<Vec<Record>> {
        let keys = Vec::from_iter(records.iter().map(|record| record.key));
        let replacements = self.view.replacements(&keys)?;
        let successors =
            self.untaken(self.here.clone()).records(replacements.iter().map(|found| found.new))?;
        let mut ordered = Vec::new();
        for record in records {
            let verdict = replacements.iter().rfind(|found| found.old == record.key);
            let known = records.iter().chain(&successors);
            ordered.extend(known.filter(|new| verdict.is_some_and(|found| found.new == new.key)));
            ordered.push(record);
        }
        let ordered = ordered.into_iter().unique_by(|record| record.key).cloned().collect_vec();
        self.taken.extend(ordered.iter().map(|record| record.key));
        Ok(ordered)
    }
}
