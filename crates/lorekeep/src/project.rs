//! The identity of the project in a folder: its git remote, else its repository, else its path.
//!
//! `gix` reads git's files, which is quicker than running git and works without it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use gix_config::Source;
use gix_discover::path::{from_gitdir_file, from_plain_file_relative_to_file, without_dot_git_dir};
use lorekeep_transfer::Repository;
use lorekeep_types::Labels;

/// The labels that say where a client works: in the folder that it names, or else in ours.
pub(crate) fn of_client_in(folder: Option<PathBuf>) -> Labels {
    let chosen = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|dir| dir.is_dir());
    of_folder(chosen.or(folder).or_else(|| env::current_dir().ok()))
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
        Some((root, git)) => (Some(text(root)), Some(identity(&git))),
        None => (None, own),
    };
    Labels { project, root, path: Some(text(&folder)), ..Labels::default() }
}

fn identity(git: &Path) -> String {
    // Without `/.git`, a folder keeps its memories when it becomes a repository.
    remote(git).unwrap_or_else(|| text(&without_dot_git_dir(git.to_owned())))
}

fn text(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches(r"\\?\").to_owned()
}

/// Finds the git directory that all worktrees of the repository at `dir` share.
fn common_dir(dir: &Path) -> Option<PathBuf> {
    let git = dir.join(gix_discover::DOT_GIT_DIR);
    let git = if git.is_file() { from_gitdir_file(&git).ok()? } else { git };
    let common = from_plain_file_relative_to_file(&git.join("commondir")).and_then(Result::ok);
    fs::canonicalize(common.unwrap_or(git)).ok()
}

/// `origin` comes before the other remotes. Includes and `insteadOf` are not followed, since a project
/// must have one identity on every machine.
fn remote(git: &Path) -> Option<String> {
    let config = gix_config::File::from_path_no_includes(git.join("config"), Source::Local).ok()?;
    let mut remotes = Vec::from_iter(config.sections_by_name("remote")?);
    remotes.sort_by_key(|remote| {
        !remote.header().subsection_name().is_some_and(|name| name.eq_ignore_ascii_case(b"origin"))
    });
    let mut urls = remotes.iter().flat_map(|remote| remote.values("url"));
    urls.find_map(|url| normal_remote(&url.to_string()))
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
