//! The identity of the project in a folder: its git remote, else its repository, else its path.
//!
//! Git's files are read directly, which is quicker than running git and works without it.

use std::fs;
use std::path::{Path, PathBuf};

use lorekeep_transfer::Repository;
use lorekeep_types::Labels;

/// The labels that say where this process works.
pub(crate) fn of_current_folder() -> Labels {
    of_client_in(std::env::current_dir().ok())
}

/// For a client that says which folder it is in.
pub(crate) fn of_client_in(folder: Option<PathBuf>) -> Labels {
    let chosen =
        std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|folder| folder.is_dir());
    of_folder(chosen.or(folder))
}

/// The git worktree that a folder is in, if it is on this machine.
pub(crate) fn repository_of(folder: &str) -> Option<Repository> {
    let Labels { project, root, .. } = of_folder(Some(folder.into()));
    Some(Repository { root: root?, identity: project? })
}

fn of_folder(folder: Option<PathBuf>) -> Labels {
    let Some(folder) = folder.and_then(|folder| fs::canonicalize(folder).ok()) else {
        return Labels::default();
    };
    let home = dirs::home_dir().and_then(|home| fs::canonicalize(home).ok());
    // A repository of dotfiles in the home folder does not make all below it one project.
    let mut candidates = folder
        .ancestors()
        .take_while(|dir| Some(*dir) != home.as_deref() && dir.parent().is_some())
        .peekable();
    let own = candidates.peek().map(|folder| text(folder));
    let (root, project) = match candidates.find_map(|dir| Some((dir, common_dir(dir)?))) {
        Some((root, git)) => (Some(text(root)), identity(&git)),
        None => (None, own),
    };
    Labels { project, root, path: Some(text(&folder)), ..Labels::default() }
}

fn identity(git: &Path) -> Option<String> {
    let remote = fs::read(git.join("config"))
        .ok()
        .and_then(|config| remote(&String::from_utf8_lossy(&config)));
    // Without `/.git`, so that a folder keeps its memories when it becomes a repository.
    remote.or_else(|| Some(text(if git.ends_with(".git") { git.parent()? } else { git })))
}

fn text(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches(r"\\?\").to_owned()
}

/// The git directory that all worktrees of the repository at `dir` share.
fn common_dir(dir: &Path) -> Option<PathBuf> {
    let mut git = dir.join(".git");
    if git.is_file() {
        git = dir.join(fs::read_to_string(&git).ok()?.strip_prefix("gitdir:")?.trim());
    }
    if let Ok(common) = fs::read_to_string(git.join("commondir")) {
        git = git.join(common.trim());
    }
    fs::canonicalize(git).ok()
}

/// `origin`, else the first.
fn remote(config: &str) -> Option<String> {
    let (mut section, mut remotes) = (String::new(), Vec::new());
    for line in config.lines().map(|line| line.trim().trim_start_matches('\u{FEFF}')) {
        if let Some((header, _)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            section = header.to_lowercase();
        } else if let Some((key, value)) = line.split_once('=')
            && section.starts_with("remote ")
            && key.trim().eq_ignore_ascii_case("url")
        {
            let url = value.split(" #").next()?.split(" ;").next()?.trim().trim_matches('"');
            remotes.extend(normal_remote(url).map(|url| (section != "remote \"origin\"", url)));
        }
    }
    remotes.into_iter().min_by_key(|(is_other, _)| *is_other).map(|(_, url)| url)
}

/// `https://user:secret@Example.com:8443/Acme/Shop.git` and `git@example.com:acme/shop` both give
/// `example.com/acme/shop`. A remote on this machine gives the path that its own folder would.
fn normal_remote(url: &str) -> Option<String> {
    let local = url.strip_prefix("file://").unwrap_or(url);
    if Path::new(local).is_absolute() {
        let repository = fs::canonicalize(local).unwrap_or_else(|_| local.into());
        return Some(text(&repository).trim_end_matches("/.git").to_owned());
    }
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once('/')?,
        None => url.rsplit_once('@').map_or(url, |(_, rest)| rest).split_once(':')?,
    };
    let host = host.split(':').next()?;
    let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
    Some(format!("{host}/{path}").to_lowercase())
}
