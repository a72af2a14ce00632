//! What the importers have read from some files, as the records of an export.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use lorekeep_search::aging::Usage;
use lorekeep_types::derived_id::IdInputs;
use lorekeep_types::export::{EntityRef, Exported, ExportedMemory, Home};
use lorekeep_types::requests::{Remember, Request, as_word};
use lorekeep_types::{
    Kind, Memory, MemoryId, Object, Scope, Text, Zone, details, former, limits, quoted,
};
use serde_json::json;

use crate::error::Result;
use crate::input::claude_code::ClaudeCodeFolders;
use crate::input::rows::Row;
use crate::options::{Options, Role};
use crate::private::remove_private;
use crate::projects::Projects;

pub struct ImportBatch {
    /// What the files were found to be.
    pub formats: BTreeSet<&'static str>,
    /// Each entry says what was left out, and why.
    pub unreadable: Vec<String>,
    /// What was changed on the way.
    pub notes: Vec<String>,
    pub(crate) options: Options,
    pub(crate) projects: Projects,
    /// The file that is being read, if there are several.
    pub(crate) file: Option<String>,
    /// An upload is not from the disk, so its name must lead to nothing on this machine.
    pub(crate) is_from_disk: bool,
    /// The path of that file from the top of the worktree that the import is run in, if it lies there.
    pub(crate) path_here: Option<String>,
    pub(crate) role: Option<Role>,
    /// The decisions that were read so far, by the name of the file that replaces them.
    pub(crate) superseded_by: HashMap<String, Vec<MemoryId>>,
    pub(crate) claude_code: ClaudeCodeFolders,
    records: Vec<Exported>,
    links: Vec<Exported>,
    /// Each entity's name as written, by its name in lower case.
    entities: HashMap<EntityRef, String>,
    /// Each memory's id, with the id that is derived from what it says.
    ids: HashMap<MemoryId, MemoryId>,
    /// How often this file has had each message or event.
    occurrences: HashMap<MemoryId, u32>,
}

/// A memory that an importer is still filling in.
pub(crate) struct Draft {
    pub(crate) memory: Memory,
    pub(crate) home: Home,
    /// Whether its time is one that the record itself gave.
    pub(crate) is_dated: bool,
    pub(crate) used_at: Option<Timestamp>,
    pub(crate) uses: u32,
    pub(crate) claims: Vec<lorekeep_types::Claim>,
}

impl Draft {
    /// Makes the old id lead to this memory, and keeps it for the old product's tools to show.
    pub(crate) fn set_former_id(&mut self, id: &str) {
        self.memory.id = former::memory_id(id);
        self.memory.text.metadata.insert(former::ID.to_owned(), id.into());
    }

    pub(crate) fn set_times(&mut self, created: Option<Timestamp>, updated: Option<Timestamp>) {
        self.is_dated |= created.or(updated).is_some();
        let created = created.or(updated).unwrap_or(self.memory.at);
        (self.memory.at, self.memory.created_at) = (created, created);
        self.memory.updated_at = updated.unwrap_or(created).max(created);
    }
}

impl ImportBatch {
    pub fn new(options: Options) -> Self {
        Self {
            formats: BTreeSet::new(),
            unreadable: Vec::new(),
            notes: Vec::new(),
            projects: Projects::new(&options),
            options,
            file: None,
            is_from_disk: false,
            path_here: None,
            role: None,
            superseded_by: HashMap::new(),
            records: Vec::new(),
            links: Vec::new(),
            entities: HashMap::new(),
            ids: HashMap::new(),
            occurrences: HashMap::new(),
            claude_code: ClaudeCodeFolders::default(),
        }
    }

    /// Takes the records out, each after those that it refers to.
    pub fn records(&mut self) -> Vec<Exported> {
        let rest: Vec<_> = self.records.drain(..).chain(self.links.drain(..)).collect();
        let mut records = self.projects.records(rest.iter().flat_map(Exported::projects).collect());
        records.extend(rest);
        records
    }

    /// What a second file says again is a copy, and was not said twice.
    pub(crate) fn start_file(&mut self) {
        self.occurrences.clear();
    }

    pub(crate) fn draft(&mut self, content: String) -> Draft {
        let text = Text { content, ..Text::default() };
        Draft {
            memory: Memory::new(MemoryId::from_random(0), text, self.options.now),
            home: self.default_home(),
            is_dated: false,
            used_at: None,
            uses: 0,
            claims: Vec::new(),
        }
    }

    pub(crate) fn default_home(&mut self) -> Home {
        self.options.project.as_ref().and_then(|name| self.projects.named(name))
    }

    /// Other programs' data says which of it is global, but a note or a table does not.
    pub(crate) fn home_of_file(&mut self) -> Home {
        let is_here = self.options.project.is_none() && self.path_here.is_some();
        match self.options.here.as_ref().filter(|_| is_here) {
            Some(here) => self.projects.named(&here.project),
            None => self.default_home(),
        }
    }

    /// A row that cannot be read is reported, and the rest go on.
    pub(crate) fn read_rows<'a>(
        &mut self,
        what: &str,
        rows: impl IntoIterator<Item = &'a Row>,
        mut read: impl FnMut(&mut Self, &Row) -> Result<()>,
    ) {
        for (number, row) in (1..).zip(rows) {
            if let Err(why) = read(self, row) {
                let name =
                    row.text("id").map_or_else(|| format!("number {number}"), |id| quoted(&id));
                self.skip(&format!("{what} {name}"), &why);
            }
        }
    }

    pub(crate) fn skip(&mut self, what: &str, why: &str) {
        let file = self.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        self.unreadable.push(format!("{file}{what}: {}", why.trim_end_matches('.')));
    }

    /// A memory with no former id gets one from all that it says, so that a second import finds it.
    /// So does a memory whose former id belongs to another record.
    fn identify(&mut self, memory: &mut Memory, is_dated: bool) {
        let brought = Some(memory.id.clone()).filter(|id| *id != MemoryId::from_random(0));
        let inputs = IdInputs { project: memory.project.as_deref(), is_dated, earlier: 0 };
        let mut derived = inputs.id(memory);
        if brought.is_none() && matches!(memory.kind, Kind::Message | Kind::Event) {
            let times = self.occurrences.entry(derived.clone()).or_default();
            if *times > 0 {
                derived = IdInputs { earlier: *times, ..inputs }.id(memory);
            }
            *times += 1;
        }
        let is_its_own = |id: &MemoryId| self.ids.get(id).is_none_or(|known| *known == derived);
        memory.id = brought.filter(is_its_own).unwrap_or_else(|| derived.clone());
        self.ids.insert(memory.id.clone(), derived);
    }

    pub(crate) fn add(&mut self, draft: Draft) -> Result<MemoryId> {
        let Draft { memory, home, is_dated, used_at, uses, claims } = draft;
        let mut memory = self.validated(memory, &home)?;
        self.identify(&mut memory, is_dated);
        let (id, usage) = (memory.id.clone(), Usage::new(used_at.unwrap_or(memory.updated_at)));
        let links = memory.supersedes.iter().map(|old| Exported::Supersession {
            old: old.clone(),
            new: id.clone(),
            recorded_at: memory.updated_at,
            by_maintenance: false,
        });
        self.links.extend(links);
        self.records.push(Exported::Memory(Box::new(ExportedMemory {
            home,
            asserted_at: if memory.version > 1 { memory.updated_at } else { memory.at },
            memory,
            position: None,
            used_at: usage.used_at,
            uses,
            stability: usage.stability,
            novelty: 1.0,
            claims: claims.into_iter().map(|claim| (claim, false)).collect(),
            suggested: None,
        })));
        Ok(id)
    }

    /// Splits a text that is too long for one memory into several.
    pub(crate) fn add_in_parts(&mut self, mut draft: Draft) -> Result<()> {
        let whole = std::mem::take(&mut draft.memory.text.content);
        let mut rest = whole.as_str();
        while !rest.trim().is_empty() {
            let most = &rest[..rest.floor_char_boundary(limits::CONTENT_BYTES)];
            let cut = most.rfind('\n').filter(|at| most.len() < rest.len() && *at > most.len() / 2);
            let (part, after) = rest.split_at(cut.map_or(most.len(), |at| at + 1));
            let mut memory = draft.memory.clone();
            (memory.text.content, rest) = (part.to_owned(), after);
            if !part.trim().is_empty() {
                self.add(Draft { memory, home: draft.home.clone(), claims: Vec::new(), ..draft })?;
            }
        }
        Ok(())
    }

    /// `versions` are oldest first, each with its `updated_at`; the last is the current one.
    pub(crate) fn add_with_history(&mut self, mut versions: Vec<Draft>) -> Result<MemoryId> {
        let first = versions.first().ok_or("it has no version")?.memory.clone();
        let mut own_ids = Vec::new();
        for (number, Draft { memory, .. }) in (1..).zip(&mut versions) {
            own_ids.push(std::mem::replace(&mut memory.id, first.id.clone()));
            (memory.version, memory.at, memory.created_at) = (number, first.at, first.created_at);
        }
        let mut past = Vec::new();
        for (Draft { memory, home, .. }, next) in versions.iter().zip(&versions[1..]) {
            let (asserted_at, ended_at) =
                (memory.updated_at, next.memory.updated_at.max(memory.updated_at));
            let memory = Memory { deleted_at: None, delete_reason: None, ..memory.clone() };
            past.push((home.clone(), self.validated(memory, home)?, asserted_at, ended_at));
        }
        let id = self.add(versions.pop().ok_or("it has no version")?)?;
        self.records.extend(past.into_iter().map(|(home, memory, asserted_at, ended_at)| {
            let memory = Box::new(Memory { id: id.clone(), ..memory });
            Exported::Version { home, memory, asserted_at, ended_at }
        }));
        own_ids.retain(|own| *own != first.id);
        self.records
            .extend(own_ids.into_iter().map(|alias| Exported::Alias { alias, of: id.clone() }));
        Ok(id)
    }

    /// Checks and normalises a memory as a save would.
    fn validated(&self, mut memory: Memory, home: &Home) -> Result<Memory> {
        remove_private(&mut memory.text);
        let mut fields = json!(memory.text);
        (fields["kind"], fields["importance"]) = (json!(memory.kind), json!(memory.importance));
        memory.text =
            Zone::UTC.enter(|| Remember::parse(fields)).map_err(|error| error.message)?.text();
        memory.text.details = Zone::UTC
            .enter(|| details::merged(memory.kind, &Object::new(), &memory.text.details))
            .map_err(|error| error.message)?;
        memory.project = home.as_ref().map(|home| home.name.clone());
        memory.scope = match (home.is_some(), memory.text.path.is_some()) {
            (true, true) if memory.scope == Scope::Project => Scope::Project,
            (_, true) => Scope::File,
            (true, false) => Scope::Project,
            (false, false) => Scope::Global,
        };
        Ok(memory)
    }

    pub(crate) fn has(&self, id: &MemoryId) -> bool {
        self.ids.contains_key(id)
    }

    /// Adds a record that may refer to any memory or entity, and so must come after them.
    pub(crate) fn link(&mut self, record: Exported) -> Result<()> {
        record.check().map_err(|error| error.message)?;
        self.links.push(record);
        Ok(())
    }

    /// Names ignore case here, so one that differs from another only by that gets its type added.
    pub(crate) fn add_entity(
        &mut self,
        home: Home,
        name: &str,
        type_name: &str,
        mut properties: Object,
        at: Option<Timestamp>,
    ) -> Result<EntityRef> {
        let key = |name: &str| EntityRef { home: home.clone(), name: name.to_lowercase() };
        let mut own = name.trim().to_owned();
        remove_private(&mut properties);
        if self.entities.get(&key(&own)).is_some_and(|known| *known != own) {
            own = format!("{own} ({type_name})");
            let (old, new) = (quoted(name), quoted(&own));
            self.notes.push(format!(
                "The entity {old} is now {new}, since another differs from it only by case."
            ));
        }
        let entity = EntityRef { home: home.clone(), name: own.clone() };
        let entity_type = word_for(type_name, &mut properties);
        let created_at = at.unwrap_or(self.options.now);
        let record = Exported::Entity {
            entity: entity.clone(),
            entity_type,
            aliases: Vec::new(),
            properties,
            tracked: true,
            created_at,
        };
        record.check().map_err(|error| error.message)?;
        if self.entities.insert(key(&own), own).is_none() {
            self.records.push(record);
        }
        Ok(entity)
    }

    /// Finds the entity, or creates it if it is new.
    pub(crate) fn entity(&mut self, home: Home, name: &str) -> Result<EntityRef> {
        let key = EntityRef { home: home.clone(), name: name.trim().to_lowercase() };
        match self.entities.get(&key) {
            Some(name) => Ok(EntityRef { home, name: name.clone() }),
            None => self.add_entity(home, name, "concept", Object::new(), None),
        }
    }

    pub(crate) fn add_edge(
        &mut self,
        from: EntityRef,
        spelling: &str,
        to: EntityRef,
        mut properties: Object,
        at: Option<Timestamp>,
    ) -> Result<()> {
        remove_private(&mut properties);
        let home = from.home.clone().or(to.home.clone());
        let relation = word_for(spelling, &mut properties);
        let created_at = at.unwrap_or(self.options.now);
        self.link(Exported::Edge {
            home,
            from,
            relation,
            to,
            properties,
            created_at,
            removed_at: None,
            derived: None,
        })
    }
}

/// Makes a word of a type or a relation. If that changes it, the properties keep its spelling.
fn word_for(spelling: &str, properties: &mut Object) -> String {
    let word = as_word(spelling);
    if word != spelling {
        properties.insert(former::SPELLING.to_owned(), spelling.into());
    }
    word
}
