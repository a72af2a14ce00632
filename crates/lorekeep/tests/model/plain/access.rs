//! Who may do what, and what exists for them (docs/access.md, docs/teams.md).

use std::fmt;

use serde::Serialize;

use super::{Home, Memory, Model, Outcome, Refusal, Version, refuse_if};
use crate::operations::{GLOBAL, PRIVATE, Word};

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Scope {
    #[serde(rename = "memory:read")]
    Read,
    #[serde(rename = "memory:write")]
    Write,
    #[serde(rename = "memory:delete")]
    Delete,
    #[serde(rename = "admin")]
    Admin,
}

#[derive(Clone)]
pub(crate) struct Principal {
    pub(crate) name: String,
    pub(crate) token: String,
    /// Sent as `Lorekeep-User`.
    pub(crate) user: Word,
    /// Its token stands for that user, and is not only labelled so.
    pub(crate) is_bound: bool,
    pub(crate) scopes: &'static [Scope],
    /// None is every project.
    pub(crate) homes: Option<Vec<Home>>,
}

impl Principal {
    pub(crate) fn owner() -> Self {
        let (name, token) = ("owner".into(), "the-token-of-the-owner-of-this-store".into());
        Self { name, token, user: "mira", is_bound: false, scopes: &[Scope::Admin], homes: None }
    }

    pub(crate) fn covers(&self, home: Home) -> bool {
        self.homes.as_ref().is_none_or(|homes| homes.contains(&home))
    }

    pub(crate) fn sees(&self, version: &Version) -> bool {
        self.covers(version.home)
            && version.private_to.is_none_or(|user| self.is_bound && user == self.user)
    }

    /// To whom a write with this `audience` is private.
    pub(super) fn private_to(&self, audience: Word) -> Outcome<Option<Word>> {
        refuse_if(audience == PRIVATE && !self.is_bound, Refusal::Forbidden)?;
        Ok((audience == PRIVATE).then_some(self.user))
    }

    pub(crate) fn needs(&self, scopes: &[Scope]) -> Outcome<()> {
        let has = |scope| self.scopes.contains(scope);
        refuse_if(!has(&Scope::Admin) && !scopes.iter().all(has), Refusal::Forbidden)
    }
}

impl fmt::Display for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.name, if self.is_bound { "for" } else { "as" }, self.user)
    }
}

impl Model {
    /// The live project with this name, or else with this former name.
    pub(crate) fn project_called(&self, name: &str) -> Option<usize> {
        self.project_named(name).or_else(|| {
            let had_it = |names: &[String]| names.iter().any(|former| former == name);
            self.projects.iter().position(|it| it.is_live && had_it(&it.former_names))
        })
    }

    pub(super) fn project_named(&self, name: &str) -> Option<usize> {
        self.projects.iter().position(|project| project.is_live && project.name == name)
    }

    /// Where a `project` argument leads.
    pub(crate) fn find_home(&self, who: &Principal, name: &str) -> Outcome<Home> {
        let home = if name == GLOBAL { Some(None) } else { self.project_called(name).map(Some) };
        let refusal = if who.homes.is_some() { Refusal::Forbidden } else { Refusal::NotFound };
        home.filter(|home| who.covers(*home)).ok_or(refusal)
    }

    /// The place in the list of a memory that exists for this principal.
    pub(super) fn position(&self, who: &Principal, id: &str) -> Outcome<usize> {
        let is_it = |memory: &Memory| memory.id == id && who.sees(memory.now());
        self.memories.iter().position(is_it).ok_or(Refusal::NotFound)
    }

    pub(crate) fn find(&self, who: &Principal, id: &str) -> Outcome<&Memory> {
        Ok(&self.memories[self.position(who, id)?])
    }

    /// Whether a link to this memory is kept from the principal. A purged one is, from a limited token.
    pub(super) fn hides(&self, who: &Principal, id: &str) -> bool {
        self.memory(id).map_or(who.homes.is_some(), |memory| !who.sees(memory.now()))
    }

    /// What a recall or a briefing in this home draws on.
    pub(crate) fn recallable(&self, who: &Principal, home: Home) -> Vec<&Memory> {
        let is_in_view = |now: &Version| who.sees(now) && (now.home == home || now.home.is_none());
        let live = self.memories.iter().filter(|memory| memory.state() == "live");
        live.filter(|memory| is_in_view(memory.now())).collect()
    }
}
