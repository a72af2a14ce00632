//! Runs git, and takes its word for what became of each file.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// What the commits after some point did to one file.
pub(super) struct Fate {
    /// There is none if it was deleted.
    pub(super) path: Option<String>,
    pub(super) is_touched: bool,
}

pub(super) fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["-c", "core.quotePath=false", "-c", "gc.auto=0"]);
    command
}

pub(super) fn run(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = command(folder).args(arguments).output().context("cannot run git")?;
    ensure!(
        output.status.success(),
        "git {arguments:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Follows files from the commit `from` to HEAD, commit by commit, with git's own detection of renames.
pub(super) fn fates(folder: &Path, from: &str, paths: &[String]) -> Result<Vec<Fate>> {
    let mut fates = Vec::from_iter(
        paths.iter().map(|path| Fate { path: Some(path.clone()), is_touched: false }),
    );
    let mut present: HashMap<_, _> = paths.iter().cloned().zip(0..).collect();
    let range = format!("{from}..HEAD");
    let log = run(
        folder,
        &["log", "--first-parent", "--reverse", "-M", "-l0", "--name-status", "--format=", &range],
    )?;
    for line in log.lines() {
        let mut fields = line.split('\t');
        let (Some(status), Some(old), new) = (fields.next(), fields.next(), fields.next()) else {
            continue;
        };
        let Some(index) = present.remove(old) else { continue };
        let path = (status != "D").then(|| new.unwrap_or(old).to_owned());
        present.extend(path.clone().map(|path| (path, index)));
        fates[index] = Fate { path, is_touched: true };
    }
    Ok(fates)
}
