//! Maintenance may supersede a memory only with one that says the same.
//!
//! It is free not to, so the model takes over each link that it made and was allowed to make.

use serde_json::Value;

use super::{items, text};
use crate::plain::{Memory, Model, Principal};

/// Returns how many links were new. Any other change is left for the comparison of states to find.
pub(crate) fn adopt_links(model: &mut Model, export: &Value) -> usize {
    let mut adopted = 0;
    let records =
        items(export).iter().filter(|it| matches!(text(&it["type"]), "memory" | "version"));
    let mut written: Vec<_> = records.map(|record| &record["memory"]).collect();
    written.retain(|version| version["updated_by"]["token"] == "(maintenance)");
    written.sort_by_key(|version| version["version"].as_u64());
    for version in written {
        let is_behind = |it: &Memory| {
            it.id == text(&version["id"]) && version["version"] == it.now().number + 1
        };
        let Some(index) = model.memories.iter().position(is_behind) else { continue };
        let kept = &model.memories[index];
        let links = items(&version["supersedes"]).iter().map(|old| text(old).to_owned());
        let new_links: Vec<_> = links.filter(|old| !kept.now().supersedes.contains(old)).collect();
        for old in &new_links {
            let hidden = model.memory(old).unwrap_or_else(|| panic!("maintenance linked to {old}"));
            let [old, new] =
                [hidden, kept].map(|memory| model.shown(&Principal::owner(), memory, memory.now()));
            assert!(says_all_of(kept, hidden), "maintenance hid {old} behind {new}");
        }
        adopted += new_links.len();
        model.memories[index].copies.extend(new_links.clone());
        model.memories[index].change(|version| version.supersedes.extend(new_links));
    }
    adopted
}

fn says_all_of(kept: &Memory, hidden: &Memory) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let (new, old) = (kept.now(), hidden.now());
    letters(&new.content) == letters(&old.content)
        && (new.home, new.private_to, new.kind, new.title, new.path, kept.user)
            == (old.home, old.private_to, old.kind, old.title, old.path, hidden.user)
        && old.metadata.iter().all(|(key, value)| new.metadata.get(key) == Some(value))
        && old.tags.iter().all(|tag| new.tags.contains(tag))
        && (new.expires.is_none() || new.expires == old.expires)
        && new.importance >= old.importance
        && !old.pinned
        && [kept, hidden].map(Memory::state) == ["live"; 2]
}
