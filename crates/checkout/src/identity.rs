//! What a repository is known by: its remote, else its folder, and besides that the clone itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use gix::config::Source;
use gix::discover::DOT_GIT_DIR;
use gix::discover::path::{
    from_gitdir_file, from_plain_file_relative_to_file, without_dot_git_dir,
};

use crate::lines::short_hash;

pub struct Repository {
    /// The top of the working tree.
    pub root: PathBuf,
    /// It is the same in every clone and worktree, unless there is no remote.
    pub identity: String,
    /// It stays the same when the remote is renamed or the folder moves, and differs for a copy or a fork.
    /// There is none on a file system that keeps no creation times.
    pub clone: Option<String>,
}

impl Repository {
    /// Returns `None` unless `root` is the top of a working tree.
    pub fn at(root: &Path) -> Option<Self> {
        let git = common_dir(root)?;
        let remotes = remotes(&git).unwrap_or_default();
        let named =
            |wanted: &str| remotes.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        let remote = named("origin").or(remotes.first()).map(|(_, url)| url.clone());
        // A clone becomes a fork by keeping its first remote as `upstream`.
        let upstream = named("upstream").map(|(_, url)| url);
        let clone = creation(&git)
            .map(|creation| short_hash(format!("{creation} {upstream:?}").as_bytes()));
        // Without `/.git`, a folder keeps its memories when it becomes a repository.
        let identity = remote.unwrap_or_else(|| path_text(&without_dot_git_dir(git)));
        Some(Self { root: root.to_owned(), identity, clone })
    }
}

/// Spells a path without Windows's long prefix.
pub fn path_text(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches(r"\\?\").to_owned()
}

/// Tells a folder from every other, even from a later one at the same path.
pub(crate) fn creation(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let inode = lorekeep_platform::inode(&metadata);
    Some(format!(
        "{inode} {}",
        metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()
    ))
}

/// Finds the git directory that all worktrees of the repository at `dir` share.
fn common_dir(dir: &Path) -> Option<PathBuf> {
    let git = dir.join(DOT_GIT_DIR);
    let git = if git.is_file() { from_gitdir_file(&git).ok()? } else { git };
    let common = from_plain_file_relative_to_file(&git.join("commondir")).and_then(Result::ok);
    fs::canonicalize(common.unwrap_or(git)).ok()
}

/// Lists each remote's name and address. Includes and `insteadOf` are not followed, since a project must
/// have one identity on every machine.
fn remotes(git: &Path) -> Option<Vec<(String, String)>> {
    let config =
        gix::config::File::from_path_no_includes(git.join("config"), Source::Local).ok()?;
    let remotes = config.sections_by_name("remote")?.filter_map(|remote| {
        let url = remote.values("url").iter().find_map(|url| normal_remote(&url.to_string()))?;
        Some((remote.header().subsection_name().map(ToString::to_string).unwrap_or_default(), url))
    });
    Some(remotes.collect())
}

/// `https://user:secret@Example.com:8443/Acme/Shop.git` and `git@example.com:acme/shop` both give
/// `example.com/acme/shop`. A remote on this machine gives the path that its own folder would.
fn normal_remote(url: &str) -> Option<String> {
    let local = url.strip_prefix("file://").unwrap_or(url);
    if Path::new(local).is_absolute() {
        let repository = fs::canonicalize(local).unwrap_or_else(|_| local.into());
        return Some(path_text(&repository).trim_end_matches("/.git").to_owned());
    }
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once('/')?,
        None => url.rsplit_once('@').map_or(url, |(_, rest)| rest).split_once(':')?,
    };
    let host = host.split(':').next()?;
    let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
    Some(format!("{host}/{path}").to_lowercase())
}
