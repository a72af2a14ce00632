//! Reads the paths that a caller names, given where in the project it is.
//!
//! Paths are stored from the project's top, so that they mean the same in every clone.

use lorekeep_store::{Label, ProjectSet, Reader};
use lorekeep_types::{Result, path};

use super::target::Target;
use crate::base::Principal;

#[derive(Default)]
pub(crate) struct Location {
    /// These folders are known to be the project's top.
    roots: Vec<String>,
    /// The caller's folder is relative to the project's top, or absolute if there is no project.
    folder: String,
    /// Only paths in these projects count.
    projects: ProjectSet,
    /// The caller's working tree says what the path that it names was called before.
    former_paths: Vec<String>,
    former_folders: Vec<String>,
}

/// The labels of the memories that concern a path.
#[derive(Clone)]
pub(crate) struct NamedPath {
    /// This is the path as a save would store it.
    pub(crate) shown: String,
    /// These match memories about the path itself.
    pub(crate) exact: Vec<Label>,
    /// These match memories about a folder above it.
    pub(crate) above: Vec<Label>,
    /// These match memories about the path or anything in it.
    pub(crate) within: Vec<Label>,
}

impl NamedPath {
    pub(crate) fn all(&self) -> Vec<Label> {
        [&self.exact[..], &self.above, &self.within].concat()
    }
}

impl Location {
    pub(crate) fn of(reader: &Reader<'_>, who: &Principal, target: &Target) -> Result<Self> {
        let working = who.labels.path.as_ref().or(who.labels.project.as_ref());
        let working = working.map(|folder| path::normal(folder));
        let working =
            working.filter(|folder| who.labels.path.is_some() || path::is_absolute(folder));
        let identities = match target {
            Target::Unspecified | Target::Global => {
                let folder = working.filter(|folder| path::is_absolute(folder)).unwrap_or_default();
                return Ok(Self { folder, projects: target.readable(who), ..Self::default() });
            }
            Target::Known { project, unclaimed } => {
                reader.identities(project.key)?.into_iter().chain(unclaimed.clone()).collect()
            }
            Target::New { identity, .. } => Vec::from_iter(identity.clone()),
        };
        let worktree = who.labels.root.as_deref().map(path::normal);
        let roots = worktree.into_iter().chain(identities).filter(|root| path::is_absolute(root));
        let mut location =
            Self { roots: roots.collect(), projects: target.readable(who), ..Self::default() };
        let is_in_it = who.labels.project.is_none()
            || Target::resolve(reader, who, None).is_ok_and(|own| own.name() == target.name());
        let folder = working.filter(|_| is_in_it).map(|folder| location.shortened(folder));
        location.folder = folder.filter(|folder| !path::is_absolute(folder)).unwrap_or_default();
        if let Some(checkout) = who.labels.checkout.as_ref().filter(|_| is_in_it) {
            location.former_paths.clone_from(&checkout.former_paths);
            location.former_folders.clone_from(&checkout.former_folders);
        }
        Ok(location)
    }

    /// Returns the form in which a path is stored, or `None` for the project's top.
    pub(crate) fn stored(&self, given: &str) -> Option<String> {
        Some(path::from_top(given, &self.folder, &self.roots)).filter(|path| !path.is_empty())
    }

    /// The path defaults to the caller's folder. Returns `None` for the project's top.
    pub(crate) fn named(
        &self,
        reader: &Reader<'_>,
        given: Option<&str>,
    ) -> Result<Option<NamedPath>> {
        let given = given.unwrap_or(".");
        let Some(shown) = self.stored(given) else { return Ok(None) };
        // Another caller may have saved it under any of these spellings.
        let mut spellings = vec![shown.clone()];
        spellings.extend(self.roots.iter().map(|root| path::joined(root, &shown)));
        let normal = path::normal(given);
        let is_known = |labels: &[Label]| reader.is_any_labelled(labels, &self.projects);
        // A relative path is also read from the top if nothing is known under the caller's folder.
        if !path::is_dotted(given)
            && (path::is_absolute(&normal) || !is_known(&[Label::within(&shown)])?)
        {
            spellings.push(normal.clone());
        }
        if self.roots.is_empty() && path::is_absolute(&normal) {
            spellings.extend(path::endings(&normal).map(str::to_owned));
        }
        spellings.sort();
        spellings.dedup();
        let above = spellings.iter().flat_map(|path| path::ancestors(path).skip(1));
        let above = above.chain(self.former_folders.iter().map(String::as_str));
        let names = || spellings.iter().chain(&self.former_paths);
        let mut named = NamedPath {
            exact: names().flat_map(|path| [Label::path(path), Label::tied_to(path)]).collect(),
            above: above.map(Label::path).collect(),
            within: names().map(|path| Label::within(path)).collect(),
            shown,
        };
        // From the top, `db.rs` can only be short for a longer path if nothing is known under it.
        if self.folder.is_empty() && !path::is_dotted(given) && !is_known(&named.within)? {
            named.exact.push(Label::path_ending(&normal));
        }
        Ok(Some(named))
    }

    fn shortened(&self, whole: String) -> String {
        let below = self.roots.iter().find_map(|root| path::within(&whole, root));
        below.map(str::to_owned).unwrap_or(whole)
    }
}
