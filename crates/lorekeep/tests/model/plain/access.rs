//! Who may do what, and what exists for them (docs/access.md).

use std::fmt;

use serde::Serialize;

use super::{Home, Memory, Model, Outcome, Refusal, refuse_if};
use crate::operations::{GLOBAL, Word};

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
    pub(crate) scopes: &'static [Scope],
    /// None is every project.
    pub(crate) homes: Option<Vec<Home>>,
}

impl Principal {
    pub(crate) fn owner() -> Self {
        let (name, token) = ("owner".into(), "the-token-of-the-owner-of-this-store".into());
        Self { name, token, user: "mira", scopes: &[Scope::Admin], homes: None }
    }

    pub(crate) fn covers(&self, home: Home) -> bool {
        self.homes.as_ref().is_none_or(|homes| homes.contains(&home))
    }

    pub(crate) fn needs(&self, scopes: &[Scope]) -> Outcome<()> {
        let has = |scope| self.scopes.contains(scope);
        refuse_if(!has(&Scope::Admin) && !scopes.iter().all(has), Refusal::Forbidden)
    }
}

impl fmt::Display for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} as {}", self.name, self.user)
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
        let is_it = |memory: &Memory| memory.id == id && who.covers(memory.now().home);
        self.memories.iter().position(is_it).ok_or(Refusal::NotFound)
    }

    pub(crate) fn find(&self, who: &Principal, id: &str) -> Outcome<&Memory> {
        Ok(&self.memories[self.position(who, id)?])
    }

    /// What a recall or a briefing in this home draws on.
    pub(crate) fn recallable(&self, who: &Principal, home: Home) -> Vec<&Memory> {
        let is_in_view = |own: Home| who.covers(own) && (own == home || own.is_none());
        let live = self.memories.iter().filter(|memory| memory.state() == "live");
        live.filter(|memory| is_in_view(memory.now().home)).collect()
    }
}
