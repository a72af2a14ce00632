//! Seeded random operations. Most make sense for what the model holds, and some must be refused.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::operations::{
    BulkChange, Draft, FUTURE, GLOBAL, Id, Operation, PAST, PRIVATE, Revision, SHARED, Selection,
    Word,
};
use crate::plain::{Home, Memory, Model, Principal, Trashed};

/// None means that the model has nothing for it to work on.
type Make = fn(&mut Generator) -> Option<Operation>;

/// Each kind of write, with its weight.
pub(crate) const WRITES: &[(&str, u32, Make)] = &[
    ("save", 40, |g| Some(Operation::Save(g.draft()))),
    ("save-again", 24, |g| g.draft_again().map(Operation::Save)),
    ("save-other-metadata", 10, |g| g.other_metadata().map(Operation::Save)),
    ("save-lookalike", 8, |g| g.lookalike().map(Operation::Save)),
    ("supersede", 14, |g| g.supersede()),
    ("batch", 6, |g| Some(g.batch())),
    ("fill", 4, |g| g.fill()),
    ("large-change", 8, |g| g.large_change()),
    ("update", 16, |g| g.update()),
    ("move", 10, |g| g.relocate()),
    ("audience", 8, |g| g.change_audience()),
    ("pin", 8, |g| g.pin()),
    ("restore", 8, |g| g.restore()),
    ("forget", 8, |g| g.id().map(Operation::Forget)),
    ("undelete", 5, |g| {
        g.memory(|it| it.trashed.is_some()).map(|it| Operation::Undelete(it.id.clone()))
    }),
    ("purge", 3, |g| g.id().map(Operation::Purge)),
    ("bulk-tag", 8, |g| g.bulk_tag()),
    ("bulk-delete", 4, |g| g.bulk(BulkChange::Delete)),
    ("bulk-purge", 3, |g| g.bulk(BulkChange::Purge)),
    ("create-project", 2, |g| Some(Operation::CreateProject(g.name_to_give()))),
    ("rename-project", 2, |g| {
        Some(Operation::RenameProject { project: g.project(), name: g.name_to_give() })
    }),
    ("delete-project", 3, |g| Some(Operation::DeleteProject(g.project()))),
    ("restore-project", 5, |g| g.trashed_project().map(Operation::RestoreProject)),
    ("merge-project", 3, |g| {
        Some(Operation::MergeProject { project: g.project(), into: g.project() })
    }),
    ("purge-project", 2, |g| Some(g.purge_project())),
    ("import", 3, |g| Some(g.import())),
];

pub(crate) const SERVICES: [Word; 5] = ["nginx", "redis", "grafana", "postfix", "caddy"];
const KINDS: [Word; 7] =
    ["fact", "fact", "decision", "preference", "observation", "message", "event"];
const TAGS: [Word; 3] = ["red", "green", "blue"];
const FEW_PROJECTS: usize = 3;
/// A project is filled with so many memories that changing it takes the server several steps.
const FILLING: std::ops::Range<usize> = 220..420;

pub(crate) struct Generator<'a> {
    pub(crate) model: &'a Model,
    pub(crate) who: &'a Principal,
    pub(crate) dice: &'a mut Rng,
    /// Every name and text starts with this, which tells the tenants' data apart.
    pub(crate) tenant: Word,
    pub(crate) has_global: bool,
}

impl<'a> Generator<'a> {
    pub(crate) fn one_in(&mut self, n: u32) -> bool {
        self.dice.u32(..n) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.dice.usize(..items.len())]
    }

    fn sometimes<T: Copy>(&mut self, one_in: u32, items: &[T]) -> Option<T> {
        self.one_in(one_in).then(|| self.pick(items))
    }

    /// Mostly one that the principal can reach, and seldom one of the many that fill a project.
    pub(crate) fn memory(&mut self, is_wanted: impl Fn(&Memory) -> bool) -> Option<&'a Memory> {
        let is_any_good = self.one_in(8);
        let is_likely = |it: &Memory| self.who.sees(it.now()) && !is_filling(it);
        let fitting =
            self.model.memories.iter().filter(|it| is_wanted(it) && (is_any_good || is_likely(it)));
        self.dice.choice(fitting.collect::<Vec<_>>())
    }

    fn live_memory(&mut self) -> Option<&'a Memory> {
        let is_any_good = self.one_in(10);
        self.memory(|memory| is_any_good || memory.trashed.is_none())
    }

    pub(crate) fn id(&mut self) -> Option<Id> {
        if self.one_in(20) {
            return self.dice.choice(&self.model.purged).cloned();
        }
        self.live_memory().map(|memory| memory.id.clone())
    }

    fn new_name(&mut self) -> String {
        format!("{}-{}", self.tenant, self.dice.u32(..))
    }

    fn trashed_project(&mut self) -> Option<String> {
        self.dice.choice(&self.model.trash).map(|index| self.model.projects[*index].name.clone())
    }

    /// Mostly the name of a live project. Else a former name, or one that leads nowhere now.
    fn project(&mut self) -> String {
        let (model, is_any_good) = (self.model, self.one_in(8));
        let live = (0..model.projects.len()).filter(|index| model.projects[*index].is_live);
        if self.who.homes.is_none() && live.clone().count() < FEW_PROJECTS && self.one_in(3) {
            return self.new_name();
        }
        let reachable = live.filter(|index| is_any_good || self.who.covers(Some(*index)));
        let project = self.dice.choice(reachable.collect::<Vec<_>>()).map(|it| &model.projects[it]);
        let name = match self.dice.u32(..30) {
            0 => self.trashed_project(),
            1..4 => project.and_then(|it| self.dice.choice(&it.former_names).cloned()),
            _ => None,
        };
        name.or(project.map(|it| it.name.clone())).unwrap_or_else(|| self.new_name())
    }

    pub(crate) fn project_or_global(&mut self) -> String {
        if self.has_global && self.one_in(6) { GLOBAL.into() } else { self.project() }
    }

    fn name_of(&self, home: Home) -> String {
        self.model.name_of(home).unwrap_or(GLOBAL).into()
    }

    fn present_name(&mut self) -> String {
        let name = self.project();
        self.model.project_called(&name).map_or(name, |index| self.name_of(Some(index)))
    }

    fn name_to_give(&mut self) -> String {
        if self.one_in(3) { self.project() } else { self.new_name() }
    }

    /// Texts are much alike, so that whatever merges or supersedes on a guess is tempted to.
    fn content(&mut self) -> String {
        let (service, port) = (self.pick(&SERVICES), self.dice.u16(..));
        format!("{}: {service} listens on port {port}", self.tenant)
    }

    fn filling(&mut self) -> String {
        format!("{} parcel {}", self.tenant, self.dice.u16(..))
    }

    fn metadata(&mut self) -> BTreeMap<Word, Word> {
        [(self.pick(&["user_id", "user_id", "ticket"]), self.pick(&["u1", "u2", "u3"]))].into()
    }

    fn draft(&mut self) -> Draft {
        let (project, kind) = (self.project_or_global(), self.pick(&KINDS));
        Draft {
            kind,
            audience: self.sometimes(5, &[PRIVATE, SHARED]),
            content: self.content(),
            title: self.sometimes(8, &["Ports", "Network"]),
            tags: self.sometimes(2, &TAGS).into_iter().collect(),
            metadata: if self.one_in(2) { self.metadata() } else { BTreeMap::new() },
            importance: self.sometimes(6, &[0.3, 0.5, 0.9]),
            at: self.sometimes(2, &PAST).filter(|_| matches!(kind, "message" | "event")),
            expires: self.sometimes(10, &[PAST[0], FUTURE]),
            pinned: self.sometimes(6, &[true]),
            path: self.sometimes(10, &["src/db.rs", "src/web.rs"]).filter(|_| project != GLOBAL),
            project,
            supersedes: None,
        }
    }

    /// A save that says all that a memory does.
    fn copy(&self, memory: &Memory) -> Draft {
        let now = memory.now();
        Draft {
            project: self.name_of(now.home),
            audience: Some(now.audience()),
            kind: now.kind,
            content: now.content.clone(),
            title: now.title,
            path: now.path,
            tags: now.tags.clone(),
            metadata: now.metadata.clone(),
            at: now.at,
            ..Draft::default()
        }
    }

    /// A repeat, or a save that differs from one in a single respect.
    fn draft_again(&mut self) -> Option<Draft> {
        let mut draft = self.live_memory().map(|memory| self.copy(memory))?;
        match self.dice.u32(..14) {
            0..4 => draft.metadata = self.metadata(),
            4 => draft.tags = vec![self.pick(&TAGS)],
            5 => draft.importance = Some(self.pick(&[0.3, 0.5, 0.9])),
            6 => draft.expires = Some(self.pick(&[PAST[0], FUTURE])),
            7 => draft.pinned = Some(true),
            8 => draft.title = Some("Another title"),
            9 => draft.at = draft.at.and(self.sometimes(2, &PAST)),
            10 if draft.path.is_none() => draft.project = self.project_or_global(),
            _ => {}
        }
        Some(draft)
    }

    /// The same words about someone else.
    fn other_metadata(&mut self) -> Option<Draft> {
        let memory = self.memory(|it| it.trashed.is_none() && !it.now().metadata.is_empty())?;
        let mut draft = self.copy(memory);
        draft
            .metadata
            .values_mut()
            .for_each(|value| *value = if *value == "u1" { "u2" } else { "u1" });
        Some(draft)
    }

    /// The same words with a full stop, which maintenance may take for a copy.
    fn lookalike(&mut self) -> Option<Draft> {
        let mut draft = self.live_memory().map(|memory| self.copy(memory))?;
        draft.content.push('.');
        if self.one_in(3) {
            draft.metadata = self.metadata();
        }
        Some(draft)
    }

    fn supersede(&mut self) -> Option<Operation> {
        let wants_pin = self.one_in(3);
        let old = if wants_pin { self.memory(|it| it.now().pinned) } else { self.live_memory() }?;
        let (home, supersedes, is_anywhere) =
            (old.now().home, Some(old.id.clone()), self.one_in(5));
        if self.one_in(2) {
            let new = self.memory(|new| is_anywhere || new.now().home == home)?;
            return Some(self.revise(new, Revision { supersedes, ..Revision::default() }));
        }
        let project = if is_anywhere { self.project_or_global() } else { self.name_of(home) };
        Some(Operation::Save(Draft { project, path: None, supersedes, ..self.draft() }))
    }

    fn batch(&mut self) -> Operation {
        let mut drafts: Vec<_> = (0..self.dice.usize(1..6)).map(|_| self.draft()).collect();
        if self.one_in(2) {
            drafts.push(drafts[0].clone());
        }
        Operation::Batch(drafts)
    }

    /// One filled project at a time is enough, and keeps the rounds short.
    fn has_room(&self) -> bool {
        self.model.memories.iter().filter(|memory| is_filling(memory)).count() < FILLING.start / 2
    }

    fn fill(&mut self) -> Option<Operation> {
        let (project, count) = (self.project(), self.dice.usize(FILLING));
        let draft = |_| Draft {
            project: project.clone(),
            kind: "event",
            audience: self.sometimes(4, &[PRIVATE]).filter(|_| self.who.is_bound),
            content: self.filling(),
            tags: vec![self.pick(&TAGS)],
            ..Draft::default()
        };
        let drafts = (0..count).map(draft).collect();
        self.has_room().then_some(Operation::Batch(drafts))
    }

    /// Half of all updates name the version that they expect, and some of those are outdated.
    fn revise(&mut self, memory: &Memory, revision: Revision) -> Operation {
        let version =
            self.sometimes(2, &[0, 0, 0, 1]).map(|behind| (memory.now().number - behind).max(1));
        Operation::Revise(memory.id.clone(), Revision { version, ..revision })
    }

    fn update(&mut self) -> Option<Operation> {
        let (memory, mut revision) = (self.live_memory()?, Revision::default());
        match self.dice.u32(..6) {
            0 => revision.tags = Some(vec![self.pick(&TAGS)]),
            1 => revision.metadata = Some(self.metadata()),
            2 => revision.expires = Some(self.pick(&[PAST[0], FUTURE])),
            _ => revision.content = Some(self.content()),
        }
        Some(self.revise(memory, revision))
    }

    fn relocate(&mut self) -> Option<Operation> {
        let memory = self.live_memory()?;
        let has_path = memory.now().path.is_some();
        let project = Some(if has_path { self.project() } else { self.project_or_global() });
        Some(self.revise(memory, Revision { project, ..Revision::default() }))
    }

    fn change_audience(&mut self) -> Option<Operation> {
        let (memory, audience) = (self.live_memory()?, Some(self.pick(&[PRIVATE, SHARED])));
        Some(self.revise(memory, Revision { audience, ..Revision::default() }))
    }

    fn pin(&mut self) -> Option<Operation> {
        let (memory, pinned) = (self.live_memory()?, Some(!self.one_in(3)));
        Some(self.revise(memory, Revision { pinned, ..Revision::default() }))
    }

    fn restore(&mut self) -> Option<Operation> {
        let memory = self.memory(|memory| memory.now().number > 1 || memory.trashed.is_some())?;
        let restore = Some(self.dice.u32(1..=memory.now().number));
        Some(self.revise(memory, Revision { restore, ..Revision::default() }))
    }

    pub(crate) fn selection(&mut self) -> Option<Selection> {
        if self.one_in(4) {
            let ids = (0..self.dice.usize(1..5)).map(|_| self.id()).collect::<Option<_>>()?;
            return Some(Selection { ids: Some(ids), ..Selection::default() });
        }
        Some(Selection {
            ids: None,
            project: Some(self.project_or_global()),
            kind: self.sometimes(3, &["event", "event", "fact"]),
            tags: self.sometimes(4, &TAGS),
            metadata: self.one_in(8).then(|| self.metadata()),
            state: self.sometimes(2, &["live", "expired", "trash", "all"]),
        })
    }

    fn bulk(&mut self, change: BulkChange) -> Option<Operation> {
        Some(Operation::Bulk { selection: self.selection()?, change, dry_run: self.one_in(4) })
    }

    fn bulk_tag(&mut self) -> Option<Operation> {
        let change = if self.one_in(3) { BulkChange::RemoveTag } else { BulkChange::AddTag };
        let tag = self.pick(&TAGS);
        self.bulk(change(tag))
    }

    /// A change to all of a filled project. Most leave it filled, since filling takes long.
    fn large_change(&mut self) -> Option<Operation> {
        let fillings = self.model.memories.iter().filter(|memory| is_filling(memory));
        let memory = self.dice.choice(fillings.collect::<Vec<_>>())?;
        let project = self.model.name_of(memory.now().home)?.to_owned();
        let bulk = |change, state| {
            let selection = Selection {
                project: Some(project.clone()),
                state: Some(state),
                ..Selection::default()
            };
            Operation::Bulk { selection, change, dry_run: false }
        };
        Some(match (memory.trashed, self.dice.u32(..12)) {
            (Some(Trashed::WithProject), 0..3) | (None, 0) => Operation::PurgeProject(project),
            (Some(Trashed::WithProject), _) => Operation::RestoreProject(project),
            (Some(Trashed::Alone), _) => bulk(BulkChange::Purge, "trash"),
            (None, 1) => bulk(BulkChange::Purge, "all"),
            (None, 2) => bulk(BulkChange::Delete, "live"),
            (None, 3..6) => Operation::DeleteProject(project),
            (None, 6..9) => Operation::MergeProject { project, into: self.project() },
            (None, 9) => bulk(BulkChange::RemoveTag(self.pick(&TAGS)), "live"),
            (None, _) => bulk(BulkChange::AddTag(self.pick(&TAGS)), "live"),
        })
    }

    fn purge_project(&mut self) -> Operation {
        let trashed = self.trashed_project().filter(|_| !self.one_in(3));
        Operation::PurgeProject(trashed.unwrap_or_else(|| self.project()))
    }

    fn import(&mut self) -> Operation {
        let is_large = self.has_room() && self.one_in(2);
        let count = self.dice.usize(if is_large { FILLING } else { 1..5 });
        let note = |_| (format!("i{:016x}", self.dice.u64(..)), self.filling());
        let mut notes: Vec<_> = (0..count).map(note).collect();
        notes.extend(self.live_memory().map(|known| (known.id.clone(), self.filling())));
        Operation::Import { project: self.present_name(), notes }
    }
}

fn is_filling(memory: &Memory) -> bool {
    memory.now().content.contains("parcel")
}
