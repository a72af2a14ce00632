//! One request for a page: who asks, and what its address says.

use std::collections::BTreeMap;

use axum::extract::RawPathParams;
use axum::http::Uri;
use itertools::Itertools;
use lorekeep_engine::{Engine, Principal};
use lorekeep_server::{Options, code_facts};
use lorekeep_types::requests::{ById, Request};
use lorekeep_types::{Choice, Memory, MemoryId, Permission, Provenance, Result};
use serde_json::Value;

use crate::words::{headline, href};

const PAGING: [&str; 3] = ["cursor", "page", "earlier"];
const MAX_PAGES_BACK: usize = 40;
const ID_CHARS: usize = 13;

pub(crate) struct PageRequest<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) who: &'a Principal,
    pub(crate) path: &'a str,
    /// Where agents find this server.
    pub(crate) url: &'a str,
    /// Blanks are left out, since a form sends one for each field that was left alone.
    query: BTreeMap<String, String>,
    segments: &'a RawPathParams,
}

impl<'a> PageRequest<'a> {
    pub(crate) fn new(
        engine: &'a Engine,
        who: &'a Principal,
        options: &'a Options,
        uri: &'a Uri,
        segments: &'a RawPathParams,
    ) -> Self {
        let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let query = pairs.into_owned().filter(|(_, value)| !value.trim().is_empty()).collect();
        Self { engine, who, path: uri.path(), url: options.url(), query, segments }
    }

    /// Returns an empty string if the address does not have the value.
    pub(crate) fn get(&self, name: &str) -> &str {
        let in_path = self.segments.iter().find_map(|(own, value)| (own == name).then_some(value));
        in_path.or_else(|| self.query.get(name).map(String::as_str)).unwrap_or_default()
    }

    /// Takes the arguments in `names` from the address, where it has them, and the rest from `defaults`.
    pub(crate) fn request<R: Request>(&self, names: &[&str], mut defaults: Value) -> Result<R> {
        for name in names.iter().filter(|name| !self.get(name).is_empty()) {
            defaults[name] = self.get(name).into();
        }
        R::parse(defaults)
    }

    /// This page from its start, with one value changed or, if it is empty, removed.
    pub(crate) fn with(&self, name: impl AsRef<str>, value: impl ToString) -> String {
        let (name, value) = (name.as_ref(), value.to_string());
        self.with_all(&[(name, &value)])
    }

    fn with_all(&self, changed: &[(&str, &str)]) -> String {
        let is_kept =
            |own: &str| !PAGING.contains(&own) && changed.iter().all(|(name, _)| *name != own);
        let others = self.query.iter().map(|(own, value)| (own.as_str(), value.as_str()));
        let others = others.filter(|(own, _)| is_kept(own));
        href(self.path, &Vec::from_iter(others.chain(changed.iter().copied())))
    }

    pub(crate) fn page_number(&self) -> usize {
        self.get("page").parse().unwrap_or(1).clamp(1, u32::MAX as usize)
    }

    /// A cursor leads only forwards, so the address keeps those of the last few pages.
    pub(crate) fn next_page(&self, cursor: &str) -> String {
        let earlier = self.get("earlier").split(' ').take(MAX_PAGES_BACK);
        let earlier = [self.get("cursor")].into_iter().chain(earlier).join(" ");
        let number = (self.page_number() + 1).to_string();
        self.with_all(&[("cursor", cursor), ("page", &number), ("earlier", earlier.trim())])
    }

    /// There is none if the page before is the first, or is no longer known.
    pub(crate) fn previous_page(&self) -> Option<String> {
        let earlier = Some(self.get("earlier")).filter(|earlier| !earlier.is_empty())?;
        let (cursor, rest) = earlier.split_once(' ').unwrap_or((earlier, ""));
        let number = (self.page_number() - 1).to_string();
        Some(self.with_all(&[("cursor", cursor), ("page", &number), ("earlier", rest)]))
    }

    /// Takes the scope by its name, since templates call this.
    pub(crate) fn may(&self, scope: &str) -> bool {
        Permission::from_name(scope).is_some_and(|permission| self.who.may(permission))
    }

    pub(crate) fn project_names(&self) -> Vec<String> {
        let projects =
            self.engine.projects().list(self.who).map(|list| list.projects).unwrap_or_default();
        projects.into_iter().map(|project| project.name).collect()
    }

    pub(crate) fn memory(&self, id: &MemoryId) -> Result<Memory> {
        self.engine.memories().get(self.who, ById { id: id.clone() })
    }

    /// Says what was last found wrong with the memory's code, if anything was.
    pub(crate) fn finding(&self, id: impl ToString) -> Option<String> {
        let check =
            self.engine.reports().check_of(self.who, &id.to_string().parse().ok()?).ok()??;
        code_facts(&check, None).pop()
    }

    /// Puts the headline of each memory in place of its id.
    pub(crate) fn with_names(&self, sentence: &str) -> String {
        let named = |word: &str| {
            let id = word.trim_end_matches(|c: char| !c.is_alphanumeric());
            let memory = id
                .parse()
                .ok()
                .filter(|_| id.len() == ID_CHARS)
                .and_then(|id| self.memory(&id).ok());
            memory.map_or_else(
                || word.to_owned(),
                |memory| format!("“{}”{}", headline(&memory.text), &word[id.len()..]),
            )
        };
        sentence.split(' ').map(named).join(" ")
    }

    /// A token's work is its own, though it is labelled with the default user.
    pub(crate) fn author(&self, by: &Provenance) -> String {
        let token = by.token.as_ref().filter(|name| !name.starts_with('(') && by.user != by.token);
        let is_the_default =
            token.is_some() && self.who.bound_name().is_none() && by.user == self.who.labels().user;
        let parts = [
            (by.user.as_ref().filter(|_| !is_the_default), ""),
            (token, "token "),
            (by.client.as_ref(), "with "),
            (by.device.as_ref(), "on "),
        ];
        let said =
            parts.iter().filter_map(|(name, word)| Some(format!("{word}{}", (*name)?))).join(" ");
        if said.is_empty() { by.token.clone().unwrap_or_default() } else { said }
    }

    /// A link shows a memory's headline, or its id if it is gone.
    pub(crate) fn name_of(&self, id: &MemoryId) -> String {
        self.memory(id).map_or_else(|_| id.to_string(), |memory| headline(&memory.text))
    }
}
