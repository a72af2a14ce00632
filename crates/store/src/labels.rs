//! Labels: everything that a memory can be filtered on by equality.

use std::collections::HashSet;

use lorekeep_search::MemoryKey;
use lorekeep_types::requests::Facet;
use lorekeep_types::{Choice, Memory, Scope, details, path};
use serde_json::Value;

use crate::codec::LookupKey;
use crate::sql::{in_projects, params};
use crate::{ProjectKey, Reader, Record, Result, Writer};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    /// Keeps labels of different sorts apart.
    sort: &'static str,
    value: String,
}

impl Label {
    /// All but metadata ignore case.
    fn new(sort: &'static str, value: &str) -> Self {
        Self { sort, value: value.to_lowercase() }
    }

    pub fn facet(facet: Facet, value: &str) -> Self {
        Self::new(facet.name(), value)
    }

    /// Equal for `7` and `"7"`, and for objects whose keys differ only in order.
    pub fn metadata(name: &str, value: &Value) -> Self {
        let mut value = value.clone();
        value.sort_all_objects();
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Self { sort: "metadata", value: format!("{}:{name}{value}", name.len()) }
    }

    pub fn detail(name: &str, value: &str) -> Self {
        Self::new("detail", &format!("{name}={value}"))
    }

    pub fn about(entity: &str) -> Self {
        Self::new("about", entity)
    }

    pub fn pinned() -> Self {
        Self::new("pinned", "")
    }

    /// The scope `project` has no label, since most memories have it.
    pub fn scope(scope: Scope) -> Self {
        Self::new("scope", scope.name())
    }

    /// Its path is exactly this.
    pub fn path(path: &str) -> Self {
        Self::new("path", path)
    }

    /// Its path is this or in this. The empty path takes in every other.
    pub fn within(folder: &str) -> Self {
        Self::new("within", folder)
    }

    /// Its path ends with these components.
    pub fn path_ending(ending: &str) -> Self {
        Self::new("path ending", ending)
    }

    /// Those that tell it from another memory with the same text.
    pub(crate) fn identifying(memory: &Memory) -> Vec<Self> {
        let identifies = |(facet, _): &(Facet, &str)| {
            matches!(facet, Facet::User | Facet::Author | Facet::Thread | Facet::Source)
        };
        let facets = facets(memory).filter(identifies);
        let metadata = memory.text.metadata.iter().map(|(name, value)| Self::metadata(name, value));
        metadata.chain(facets.map(|(facet, value)| Self::facet(facet, value))).collect()
    }

    pub fn all_of(memory: &Memory) -> Vec<Self> {
        let text = &memory.text;
        let mut labels: Vec<_> =
            facets(memory).map(|(facet, value)| Self::facet(facet, value)).collect();
        labels.extend(text.metadata.iter().map(|(name, value)| Self::metadata(name, value)));
        labels.extend(
            details::filtered_values(&text.details).map(|(name, value)| Self::detail(name, value)),
        );
        labels.extend(text.about.iter().map(|entity| Self::about(entity)));
        labels.extend(memory.pinned.then(Self::pinned));
        labels.extend((memory.scope != Scope::Project).then(|| Self::scope(memory.scope)));
        if let Some(own) = &text.path {
            labels.push(Self::path(own));
            labels.extend(path::ancestors(own).chain([""]).map(Self::within));
            labels.extend(path::endings(own).map(Self::path_ending));
        }
        labels
    }
}

/// Its values for the facets that are text.
pub(crate) fn facets(memory: &Memory) -> impl Iterator<Item = (Facet, &str)> {
    let (text, by) = (&memory.text, &memory.created_by);
    let fields = [
        (Facet::Source, &text.source),
        (Facet::Author, &text.author),
        (Facet::Thread, &text.thread),
        (Facet::User, &by.user),
        (Facet::Device, &by.device),
        (Facet::Client, &by.client),
        (Facet::Token, &by.token),
        (Facet::Session, &by.session),
    ];
    let fields = fields.into_iter().filter_map(|(facet, value)| Some((facet, value.as_deref()?)));
    text.tags.iter().map(|tag| (Facet::Tag, tag.as_str())).chain(fields)
}

impl Reader<'_> {
    /// The memories, in any project or state, that have any of these. `None` if there are over `limit`.
    pub(crate) fn labelled(
        &self,
        labels: &[Label],
        limit: usize,
    ) -> Result<Option<HashSet<MemoryKey>>> {
        let mut memories = HashSet::new();
        for label in labels {
            let sql = "SELECT memory_id FROM labels WHERE label_key = ?1 LIMIT ?2";
            memories.extend(self.sql.memory_keys(sql, params![&self.label_key(label), limit + 1])?);
            if memories.len() > limit {
                return Ok(None);
            }
        }
        Ok(Some(memories))
    }

    /// The memories that have the first of these labels that at most `limit` have.
    pub(crate) fn with_rare_label(
        &self,
        labels: &[Label],
        limit: usize,
    ) -> Result<Option<HashSet<MemoryKey>>> {
        let listed = labels.chunks(1).map(|label| self.labelled(label, limit));
        listed.filter_map(Result::transpose).next().transpose()
    }

    /// SQL for whether the memory `m.id` has any of these.
    pub(crate) fn has_label(&self, labels: &[Label]) -> String {
        let keys = labels.iter().map(|label| self.sql.blob_literal(&self.label_key(label)));
        let keys: Vec<_> = keys.chain(["NULL".to_owned()]).collect();
        // A subquery of one value holds every planner to look-ups by key.
        format!(
            "((SELECT 1 FROM labels l WHERE l.memory_id = m.id AND l.label_key IN ({}) LIMIT 1) IS NOT NULL)",
            keys.join(", ")
        )
    }

    /// Whether a memory in `projects`, in any state, has any of these.
    pub fn is_any_labelled(
        &self,
        labels: &[Label],
        projects: Option<&[ProjectKey]>,
    ) -> Result<bool> {
        let sql = format!(
            "SELECT 1 FROM labels l CROSS JOIN memories m WHERE l.label_key = ?1 AND m.id = l.memory_id AND {}",
            in_projects("m.project_id", projects)
        );
        for label in labels {
            if self.sql.exists(&sql, params![&self.label_key(label)])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Those of the names that are tags of some memory in `projects`, outside the trash.
    pub fn tags_among(
        &self,
        mut names: Vec<String>,
        projects: Option<&[ProjectKey]>,
    ) -> Result<Vec<String>> {
        let key = |name: &String| self.label_key(&Label::facet(Facet::Tag, name));
        let keys: Vec<_> = names.iter().map(key).collect();
        let places: Vec<_> = (1..=keys.len())
            .map(|number| format!("?{number}"))
            .chain(["NULL".to_owned()])
            .collect();
        let sql = format!(
            "SELECT DISTINCT l.label_key FROM labels l CROSS JOIN memories m
             WHERE l.label_key IN ({}) AND m.id = l.memory_id AND {} AND {}",
            places.join(", "),
            self.is_live("m")?,
            in_projects("m.project_id", projects)
        );
        let params: Vec<_> = keys.iter().map(Into::into).collect();
        let used = self.sql.all(&sql, &params, |mut row| Ok(row.blob()?.to_vec()))?;
        names.retain(|name| used.iter().any(|used| *used == key(name)));
        Ok(names)
    }

    pub(crate) fn label_key(&self, label: &Label) -> LookupKey {
        self.codec.key(&["label", label.sort, &label.value])
    }
}

impl Writer<'_> {
    /// `old` is the version that the table has now, if any.
    pub(crate) fn update_labels(&self, old: Option<&Memory>, new: &Record) -> Result<()> {
        let (before, after) =
            (old.map(Label::all_of).unwrap_or_default(), Label::all_of(&new.memory));
        if before == after {
            return Ok(());
        }
        if old.is_some() {
            self.sql.execute("DELETE FROM labels WHERE memory_id = ?1", params![new.key.0])?;
        }
        for label in &after {
            let facet = Facet::from_name(label.sort).map(Facet::name);
            self.sql.execute(
                "INSERT INTO labels (label_key, memory_id, facet) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                params![&self.label_key(label), new.key.0, facet],
            )?;
        }
        Ok(())
    }
}
