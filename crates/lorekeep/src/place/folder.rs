//! A client's folder, and the labels by which the server finds its project.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use lorekeep_checkout::{Repository, path_text};
use lorekeep_engine::SecretHash;
use lorekeep_types::Labels;

use super::control::Control;
use super::trust::Consent;
use crate::folder::DataFolder;

/// Every editor that is built on VS Code has this file in the folder where it is installed.
const EDITOR_FILE: &str = "resources/app/product.json";

#[derive(Default)]
pub(crate) struct Place {
    /// It is canonical. There is none if the folder does not exist.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) repository: Option<Repository>,
    pub(crate) control: Control,
    /// The folder's project is known by this, unless it is one that has none.
    identity: Option<String>,
    is_trusted: bool,
}

/// Returns the folder that a client works in: the one that it names, or else ours.
pub(crate) fn own_folder(named: Option<PathBuf>) -> Option<PathBuf> {
    let chosen = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|dir| dir.is_dir());
    chosen.or(named).or_else(|| env::current_dir().ok())
}

/// The git worktree that a folder is in, if it is on this machine.
pub(crate) fn repository_of(folder: &str) -> Option<lorekeep_transfer::Repository> {
    let Repository { root, identity, .. } = repository_around(&fs::canonicalize(folder).ok()?)?;
    Some(lorekeep_transfer::Repository { root: path_text(&root), identity })
}

/// Lists the folder and those above it that could be a project. A repository of dotfiles in the home folder
/// does not make all below it one.
fn enclosing(folder: &Path) -> Vec<&Path> {
    let home = std::env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    folder
        .ancestors()
        .take_while(|dir| Some(*dir) != home.as_deref() && dir.parent().is_some())
        .collect()
}

fn repository_around(folder: &Path) -> Option<Repository> {
    enclosing(folder).into_iter().find_map(Repository::at)
}

impl Place {
    pub(crate) fn of(folder: Option<PathBuf>, data: &DataFolder) -> Result<Self> {
        let Some(folder) = folder.and_then(|folder| fs::canonicalize(folder).ok()) else {
            return Ok(Self::default());
        };
        let (mut control, candidates) = (Control::of(&folder)?, enclosing(&folder));
        let repository = repository_around(&folder);
        // A file above a repository does not name it, since the paths of two would then be mixed.
        control.project.take_if(|(_, own)| {
            !candidates.contains(&own.as_path())
                || repository.as_ref().is_some_and(|git| !own.starts_with(&git.root))
        });
        let plain =
            control.project.as_ref().map(|(_, own)| own.as_path()).or(candidates.first().copied());
        let plain = plain.filter(|own| !own.join(EDITOR_FILE).is_file()).map(path_text);
        let identity = repository.as_ref().map(|git| git.identity.clone()).or(plain);
        let mut place =
            Self { folder: Some(folder), repository, control, identity, is_trusted: false };
        place.is_trusted = place.consent().map_or(Ok(false), |consent| consent.is_given(data))?;
        Ok(place)
    }

    /// Whether the folder is surely a project's, and not just where a program happened to be started.
    pub(crate) fn is_definite(&self) -> bool {
        self.repository.is_some() || self.control.project.is_some()
    }

    /// Returns the top of the worktree that an absolute path lies in, if that is another of this repository.
    pub(crate) fn other_worktree_at(&self, path: &str) -> Option<PathBuf> {
        let (own, path) =
            (self.repository.as_ref()?, Some(Path::new(path)).filter(|path| path.is_absolute())?);
        let other =
            repository_around(&path.ancestors().find_map(|folder| fs::canonicalize(folder).ok())?)?;
        (other.identity == own.identity && other.root != own.root).then_some(other.root)
    }

    pub(crate) fn require_enabled(&self) -> Result<()> {
        match &self.control.disabled_by {
            Some(file) => bail!("Lorekeep is turned off in this folder, by {}", file.display()),
            None => Ok(()),
        }
    }

    /// Paths are stored from this folder.
    fn top(&self) -> Option<&Path> {
        let named = self.control.project.as_ref().map(|(_, folder)| folder);
        self.repository.as_ref().map(|git| &git.root).or(named).map(PathBuf::as_path)
    }

    /// Replaces the labels that say where a client works.
    pub(crate) fn describe(&self, labels: &mut Labels) {
        let named = self.control.project.as_ref();
        let asked = named.filter(|_| !self.is_trusted);
        let trusted = named.filter(|_| self.is_trusted).map(|(name, _)| name);
        let clone = self
            .repository
            .as_ref()
            .and_then(|git| git.clone.as_ref())
            .filter(|_| !self.is_trusted);
        let below_top =
            |(_, folder): &(_, PathBuf)| folder.strip_prefix(self.top()?).ok().map(path_text);
        labels.project = trusted.or(self.identity.as_ref()).cloned();
        labels.root = self.top().map(path_text);
        labels.path = self.folder.as_deref().map(path_text);
        labels.name = asked.map(|(name, _)| name.clone());
        labels.name_path = asked.and_then(below_top).filter(|path| !path.is_empty());
        // Each project that a clone names follows a rename by itself.
        labels.clone = clone.map(|clone| match &labels.name {
            Some(name) => SecretHash::of(&format!("{clone} {name}")).to_string(),
            None => clone.clone(),
        });
        labels.checkout = None;
    }

    fn consent(&self) -> Option<Consent> {
        let (name, _) = self.control.project.as_ref()?;
        Some(Consent { identity: self.identity.clone()?, project: name.to_lowercase() })
    }

    /// Gives or withdraws consent to the project that the folder names, and returns that name.
    pub(crate) fn set_trusted(&self, data: &DataFolder, is_trusted: bool) -> Result<&str> {
        let asked = self.consent().zip(self.control.project.as_ref());
        let (consent, (name, _)) = asked
            .context("no .lorekeep.toml names a project here, so there is nothing to trust")?;
        consent.set(data, is_trusted).map(|()| name.as_str())
    }
}
