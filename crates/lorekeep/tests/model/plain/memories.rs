//! Writes to one memory (docs/memories.md).

use serde_json::{Value, json};

use super::Scope::{Admin, Delete, Read, Write};
use super::{Home, Memory, Model, Outcome, Principal, Refusal, Trashed, Version, refuse_if};
use crate::operations::{Draft, Id, PRIVATE, Revision, SHARED, Word};

const DEFAULT_IMPORTANCE: f64 = 0.5;

impl Model {
    pub(super) fn save(&mut self, who: &Principal, draft: &Draft, id: Option<&Id>) -> Outcome {
        who.needs(&[Write])?;
        let home = self.home_to_write(who, &draft.project)?;
        let old = draft.supersedes.as_ref().map(|old| self.find(who, old)).transpose()?;
        let is_personal =
            who.is_bound && (home.is_none() || matches!(draft.kind, "preference" | "message"));
        let is_private = is_personal || old.is_some_and(|old| old.now().private_to.is_some());
        let private_to =
            who.private_to(draft.audience.unwrap_or(if is_private { PRIVATE } else { SHARED }))?;
        if let Some(old) = &draft.supersedes {
            self.check_link(who, None, home, old)?;
        }
        self.register(home, &draft.project);
        let repeated =
            self.memories.iter().position(|memory| repeats(who, (home, private_to), draft, memory));
        let mut inherits_pin = false;
        if let Some(index) = repeated {
            self.memories[index].change(|version| absorb(version, draft));
        } else {
            let mut first = Version { private_to, ..first_version(home, draft) };
            inherits_pin = self.inherit_pin(&mut first, draft.supersedes.as_slice());
            let id = id.cloned().unwrap_or_default();
            self.memories.push(Memory {
                id,
                user: Some(who.user),
                versions: vec![first],
                ..Memory::default()
            });
        }
        let reply = json!({
            "id": self.memories[repeated.unwrap_or(self.memories.len() - 1)].id,
            "status": if repeated.is_some() { "exists" } else { "created" },
            "project": self.name_of(home), "audience": private_to.map_or(SHARED, |_| PRIVATE),
        });
        Ok(telling_of_pin(reply, inherits_pin))
    }

    pub(super) fn save_batch(&mut self, who: &Principal, drafts: &[Draft], ids: &[Id]) -> Outcome {
        let mut after = self.clone();
        let results =
            drafts.iter().enumerate().map(|(n, draft)| after.save(who, draft, ids.get(n)));
        let results = results.collect::<Outcome<Vec<_>>>()?;
        *self = after;
        Ok(json!({"results": results}))
    }

    pub(super) fn revise(&mut self, who: &Principal, id: &Id, revision: &Revision) -> Outcome {
        who.needs(&[Read, Write])?;
        let index = self.position(who, id)?;
        let memory = &self.memories[index];
        let (now, was_trashed) = (memory.now(), memory.trashed.is_some());
        refuse_if(!self.is_open(now.home), Refusal::Conflict)?;
        refuse_if(was_trashed && revision.restore.is_none(), Refusal::Conflict)?;
        refuse_if(revision.version.is_some_and(|it| it != now.number), Refusal::Conflict)?;
        let mut next = match revision.restore {
            Some(number) => Version { number: now.number, ..self.restored(who, memory, number)? },
            None => now.clone(),
        };
        lay_over(&mut next, revision);
        // Nobody can take away a link that it is not shown.
        for old in &now.supersedes {
            if self.hides(who, old) && !next.supersedes.contains(old) {
                next.supersedes.push(old.clone());
            }
        }
        if let Some(name) = &revision.project {
            next.home = self.home_to_write(who, name)?;
        }
        next.private_to = who.private_to(revision.audience.unwrap_or(now.audience()))?;
        let is_taken =
            next.private_to.is_some() && now.private_to.is_none() && memory.user != Some(who.user);
        refuse_if(is_taken, Refusal::Forbidden)?;
        let is_new = |old: &&Id| !now.supersedes.contains(old);
        let new_links: Vec<Id> = next.supersedes.iter().filter(is_new).cloned().collect();
        for old in &new_links {
            self.check_link(who, Some(id), next.home, old)?;
        }

        if let Some(name) = &revision.project {
            self.register(next.home, name);
        }
        let inherits_pin = self.inherit_pin(&mut next, &new_links);
        let now = self.memories[index].now();
        if (&next.content, next.home, next.private_to) != (&now.content, now.home, now.private_to) {
            self.release(id);
        }
        let memory = &mut self.memories[index];
        if memory.trashed.take().is_some() || next != *memory.now() {
            memory.add_version(next);
        }
        let memory = &self.memories[index];
        Ok(telling_of_pin(self.shown(who, memory, memory.now()), inherits_pin))
    }

    pub(super) fn forget(&mut self, who: &Principal, id: &Id) -> Outcome {
        who.needs(&[Delete])?;
        let index = self.position(who, id)?;
        let memory = &mut self.memories[index];
        let already_deleted = memory.trashed.is_some();
        memory.trashed.get_or_insert(Trashed::Alone);
        Ok(json!({"id": id, "version": memory.now().number, "already_deleted": already_deleted}))
    }

    pub(super) fn undelete(&mut self, who: &Principal, id: &Id) -> Outcome {
        who.needs(&[Read, Write])?;
        let index = self.position(who, id)?;
        refuse_if(!self.is_open(self.memories[index].now().home), Refusal::Conflict)?;
        self.memories[index].leave_trash();
        Ok(self.shown(who, &self.memories[index], self.memories[index].now()))
    }

    pub(super) fn purge(&mut self, who: &Principal, id: &Id) -> Outcome {
        who.needs(&[Admin])?;
        self.position(who, id)?;
        self.erase(|memory| memory.id == *id);
        Ok(json!({"matched": 1, "changed": 1}))
    }

    /// Returns how many it erased.
    pub(super) fn erase(&mut self, is_erased: impl Fn(&Memory) -> bool) -> usize {
        let before = self.purged.len();
        let erased = self.memories.extract_if(.., |memory| is_erased(memory));
        self.purged.extend(erased.map(|memory| memory.id));
        self.purged.len() - before
    }

    /// Ends what maintenance did to a memory that is no longer a copy (docs/maintenance.md).
    fn release(&mut self, id: &Id) {
        for successor in self.memories.iter_mut().filter(|memory| memory.copies.contains(id)) {
            successor.released.push(id.clone());
            if successor.trashed.is_none() {
                successor.add_version(successor.now().clone());
            }
        }
    }

    /// What going back to this version starts from.
    fn restored(&self, who: &Principal, memory: &Memory, number: u32) -> Outcome<Version> {
        let is_it = |version: &&Version| version.number == number && who.sees(version);
        let mut past = memory.versions.iter().find(is_it).ok_or(Refusal::NotFound)?.clone();
        if !self.is_open(past.home) {
            past.home = memory.now().home;
        }
        let is_kept =
            |old: &Id| memory.now().supersedes.contains(old) || self.memory(old).is_some();
        past.supersedes.retain(is_kept);
        Ok(past)
    }

    /// Whether `new`, in this home, may supersede `old`.
    fn check_link(&self, who: &Principal, new: Option<&Id>, home: Home, old: &Id) -> Outcome<()> {
        let theirs = self.find(who, old)?.now().home;
        refuse_if(home.is_some() && theirs.is_some() && home != theirs, Refusal::Invalid)?;
        refuse_if(new.is_some_and(|new| self.leads_to(old, new)), Refusal::Invalid)
    }

    /// Whether `from` is `to`, or supersedes it through any number of others.
    fn leads_to(&self, from: &Id, to: &Id) -> bool {
        let links = self.memory(from).map_or(&[][..], |memory| &memory.now().supersedes);
        from == to || links.iter().any(|next| self.leads_to(next, to))
    }

    /// Pins a successor of anything that is pinned, and says whether that changed it.
    fn inherit_pin(&self, successor: &mut Version, superseded: &[Id]) -> bool {
        let mut old = superseded.iter().filter_map(|id| self.memory(id));
        let inherits =
            !successor.pinned && old.any(|old| old.now().pinned && old.trashed.is_none());
        successor.pinned |= inherits;
        inherits
    }
}

fn telling_of_pin(mut reply: Value, is_inherited: bool) -> Value {
    if is_inherited {
        reply["notes"] = json!("pinned");
    }
    reply
}

/// Whether the save says this memory again, and merging it would overwrite nothing.
fn repeats(who: &Principal, place: (Home, Option<Word>), draft: &Draft, memory: &Memory) -> bool {
    let now = memory.now();
    let is_the_same = (place, draft.kind, &draft.content, draft.title, draft.path, Some(who.user))
        == ((now.home, now.private_to), now.kind, &now.content, now.title, now.path, memory.user);
    let is_another_occurrence =
        matches!(draft.kind, "message" | "event") && (draft.at.is_none() || draft.at != now.at);
    let overwrites = || {
        let chosen = Some(now.importance).filter(|own| *own != DEFAULT_IMPORTANCE);
        draft.importance.zip(chosen).is_some_and(|(new, old)| new != old)
            || (draft.expires.is_some() && draft.expires != now.expires && !now.has_expired())
            || draft
                .metadata
                .iter()
                .any(|(key, new)| now.metadata.get(key).is_some_and(|old| old != new))
    };
    is_the_same && memory.trashed.is_none() && !is_another_occurrence && !overwrites()
}

fn absorb(version: &mut Version, repeat: &Draft) {
    for tag in &repeat.tags {
        if !version.tags.contains(tag) {
            version.tags.push(tag);
        }
    }
    version.metadata.extend(&repeat.metadata);
    version.importance = repeat.importance.unwrap_or(version.importance);
    version.pinned |= repeat.pinned == Some(true);
    if version.has_expired() {
        version.expires = repeat.expires;
    }
}

pub(super) fn first_version(home: Home, draft: &Draft) -> Version {
    Version {
        number: 1,
        home,
        private_to: None,
        kind: draft.kind,
        content: draft.content.clone(),
        title: draft.title,
        path: draft.path,
        tags: draft.tags.clone(),
        metadata: draft.metadata.clone(),
        importance: draft.importance.unwrap_or(DEFAULT_IMPORTANCE),
        at: draft.at,
        expires: draft.expires,
        pinned: draft.pinned == Some(true),
        supersedes: draft.supersedes.iter().cloned().collect(),
    }
}

fn lay_over(version: &mut Version, revision: &Revision) {
    fn replace<T>(field: &mut T, given: Option<T>) {
        if let Some(given) = given {
            *field = given;
        }
    }
    replace(&mut version.content, revision.content.clone());
    replace(&mut version.tags, revision.tags.clone());
    replace(&mut version.metadata, revision.metadata.clone());
    replace(&mut version.expires, revision.expires.map(Some));
    replace(&mut version.pinned, revision.pinned);
    replace(&mut version.supersedes, revision.supersedes.clone().map(|old| vec![old]));
}
