//! Labels: everything that a memory can be filtered on by equality.

use std::collections::HashSet;

use itertools::Itertools;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::requests::Facet;
use lorekeep_types::{Choice, Kind, Memory, Scope, details, path};
use serde_json::Value;

use crate::encryption::LookupKey;
use crate::error::Result;
use crate::model::{ProjectSet, Record};
use crate::sql::{in_projects, params};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    /// This keeps a tag apart from a path that is spelled the same.
    namespace: &'static str,
    value: String,
}

impl Label {
    /// Every label except metadata ignores case.
    fn new(namespace: &'static str, value: &str) -> Self {
        Self { namespace, value: value.to_lowercase() }
    }

    pub fn facet(facet: Facet, value: &str) -> Self {
        Self::new(facet.name(), value)
    }

    /// The label is the same for `7` and `"7"`, and for objects whose keys differ only in order.
    pub fn metadata(name: &str, value: &Value) -> Self {
        let mut value = value.clone();
        value.sort_all_objects();
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Self { namespace: "metadata", value: format!("{}:{name}{value}", name.len()) }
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

    /// A task or an issue with a due date has this label.
    pub fn due() -> Self {
        Self::new("due", "")
    }

    /// The scope `project` has no label, since most memories have it.
    pub fn scope(scope: Scope) -> Self {
        Self::new("scope", scope.name())
    }

    /// Matches exactly this path.
    pub fn path(path: &str) -> Self {
        Self::new("path", path)
    }

    /// Matches this path and every path below it. The empty folder matches any path.
    pub fn within(folder: &str) -> Self {
        Self::new("within", folder)
    }

    /// Matches the paths that end with these components.
    pub fn path_ending(ending: &str) -> Self {
        Self::new("path ending", ending)
    }

    /// Matches the memories whose tie has exactly this path.
    pub fn tied_to(path: &str) -> Self {
        Self::new("tied to", path)
    }

    /// Only checkpoints have this label.
    pub fn branch(name: &str) -> Self {
        Self::new("branch", name)
    }

    /// Only checkpoints have this label.
    pub fn worktree(id: &str) -> Self {
        Self::new("worktree", id)
    }

    /// The labels that tell the memory from another with the same text.
    pub(super) fn identifying(memory: &Memory) -> Vec<Self> {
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
        let details = details::filtered_values(&text.details);
        labels.extend(details.map(|(name, value)| Self::detail(name, value)));
        labels.extend(text.about.iter().map(|entity| Self::about(entity)));
        labels.extend(memory.pinned.then(Self::pinned));
        labels.extend(details::due(&text.details).map(|_| Self::due()));
        labels.extend((memory.scope != Scope::Project).then(|| Self::scope(memory.scope)));
        if let Some(own) = &text.path {
            labels.push(Self::path(own));
            labels.extend(path::ancestors(own).chain([""]).map(Self::within));
            labels.extend(path::endings(own).map(Self::path_ending));
        }
        if let Some(tie) = &memory.tie {
            labels.extend(tie.files().iter().map(|file| Self::tied_to(&file.path)));
            if memory.kind == Kind::Checkpoint {
                labels.extend(tie.branch.as_deref().map(Self::branch));
                labels.push(Self::worktree(&tie.worktree));
            }
        }
        labels
    }
}

/// The memory's values for the facets that are text.
pub(super) fn facets(memory: &Memory) -> impl Iterator<Item = (Facet, &str)> {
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
    /// Lists the memories, in any project or state, that have any of the labels, unless there are more
    /// than `limit`.
    pub(crate) fn labelled(
        &self,
        labels: &[Label],
        limit: usize,
    ) -> Result<Option<HashSet<MemoryKey>>> {
        let mut memories = HashSet::new();
        for label in labels {
            let sql = "SELECT memory_id FROM labels WHERE label_key = ?1 LIMIT ?2";
            let key = self.label_key(label);
            memories.extend(self.sql.values::<MemoryKey>(sql, params![&key, limit + 1])?);
            if memories.len() > limit {
                return Ok(None);
            }
        }
        Ok(Some(memories))
    }

    /// Finds the first label that at most `limit` memories have, and lists those memories.
    pub(super) fn with_rare_label(
        &self,
        labels: &[Label],
        limit: usize,
    ) -> Result<Option<HashSet<MemoryKey>>> {
        let listed = labels.chunks(1).map(|label| self.labelled(label, limit));
        listed.filter_map(Result::transpose).next().transpose()
    }

    /// Tests whether the memory `m.id` has any of the labels.
    pub(crate) fn has_label_sql(&self, labels: &[Label]) -> String {
        let keys = labels.iter().map(|label| self.sql.blob_literal(&self.label_key(label)));
        let keys = keys.chain(["NULL".to_owned()]).join(", ");
        // A subquery of one value holds every planner to look-ups by key.
        format!(
            "((SELECT 1 FROM labels l WHERE l.memory_id = m.id AND l.label_key IN ({keys}) LIMIT 1) IS NOT NULL)"
        )
    }

    /// Whether a memory in `projects`, in any state, has any of the labels.
    pub fn is_any_labelled(&self, labels: &[Label], projects: &ProjectSet) -> Result<bool> {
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

    /// Keeps the names that are tags of some live memory in `projects`.
    pub fn tags_among(&self, names: Vec<String>, projects: &ProjectSet) -> Result<Vec<String>> {
        let keys: Vec<_> =
            names.iter().map(|name| self.label_key(&Label::facet(Facet::Tag, name))).collect();
        let params: Vec<_> = keys.iter().map(Into::into).collect();
        let rows = (1..=keys.len()).map(|number| format!("(?{number})")).join(", ");
        // One memory is enough for each tag, however many have it.
        let sql = format!(
            "WITH wanted (label_key) AS (VALUES {rows}) SELECT label_key FROM wanted w
             WHERE (SELECT 1 FROM labels l CROSS JOIN memories m
                WHERE l.label_key = w.label_key AND m.id = l.memory_id AND {} LIMIT 1) = 1",
            self.is_live_in_sql(projects)?
        );
        let used: Vec<LookupKey> =
            if keys.is_empty() { Vec::new() } else { self.sql.values(&sql, &params)? };
        Ok(names
            .into_iter()
            .zip(&keys)
            .filter(|(_, key)| used.contains(key))
            .map(|(name, _)| name)
            .collect())
    }

    pub(crate) fn label_key(&self, label: &Label) -> LookupKey {
        self.codec.key(&["label", label.namespace, &label.value])
    }
}

impl Writer<'_> {
    /// `old` is the version that the table has now, if any.
    pub(crate) fn update_labels(&self, old: Option<&Memory>, new: &Record) -> Result<()> {
        let before = old.map(Label::all_of).unwrap_or_default();
        let after = Label::all_of(&new.memory);
        if before == after {
            return Ok(());
        }
        if old.is_some() {
            self.sql.execute("DELETE FROM labels WHERE memory_id = ?1", params![new.key])?;
        }
        for label in &after {
            let facet = Facet::from_name(label.namespace).map(Facet::name);
            let sql = "INSERT INTO labels (label_key, memory_id, facet) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
            self.sql.execute(sql, params![&self.label_key(label), new.key, facet])?;
        }
        Ok(())
    }
}
