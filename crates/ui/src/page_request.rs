//! One request for a page: who asks, and what its address says.

use std::collections::BTreeMap;

use axum::extract::RawPathParams;
use axum::http::Uri;
use lorekeep_engine::{Engine, Principal};
use lorekeep_server::Options;
use lorekeep_types::requests::{ById, Request};
use lorekeep_types::{Choice, Memory, MemoryId, Permission, Result};
use serde_json::Value;

use crate::words::{headline, href};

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
        let others = self.query.iter().filter(|(own, _)| *own != name && *own != "cursor");
        let others = others.map(|(own, value)| (own.as_str(), value.as_str()));
        href(self.path, &Vec::from_iter(others.chain([(name, value.as_str())])))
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

    /// A link shows a memory's headline, or its id if it is gone.
    pub(crate) fn name_of(&self, id: &MemoryId) -> String {
        self.memory(id).map_or_else(|_| id.to_string(), |memory| headline(&memory.text))
    }
}
