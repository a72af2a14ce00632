//! Saves notes on files at points in a repository's history, and leaves it at its end.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;

use super::git::{self, Fate};
use crate::mcp::Client;
use crate::server::Server;

/// The notes are saved at this many commits, evenly spread.
const STOPS: usize = 10;

pub(super) struct Note {
    pub(super) id: String,
    pub(super) content: String,
    pub(super) path: String,
    pub(super) fate: Fate,
}

pub(super) fn agent_in(server: &Server, folder: &Path) -> Result<Client> {
    let mut command = server.command(&["mcp"]);
    command.current_dir(folder).env_remove("CLAUDE_PROJECT_DIR");
    Client::start(command)
}

pub(super) fn save_notes(server: &Server, folder: &Path, count: usize) -> Result<Vec<Note>> {
    let history = git::run(folder, &["rev-list", "--first-parent", "--reverse", "HEAD"])?;
    let (commits, mut rng, mut stops) =
        (history.lines().collect_vec(), Rng::with_seed(2), Vec::new());
    let mut agent = agent_in(server, folder)?;
    for commit in commits.iter().step_by(commits.len().div_ceil(STOPS)) {
        git::run(folder, &["checkout", "--quiet", "--force", "--detach", commit])?;
        let paths = rng.choose_multiple(
            git::run(folder, &["ls-files"])?.lines().map(str::to_owned),
            count / STOPS,
        );
        let mut saved = Vec::new();
        for path in &paths {
            let word = String::from_iter((0..9).map(|_| rng.lowercase()));
            let content = format!("The {word} step has to run before anything else here");
            let reply = agent.tool("remember", json!({"content": content, "path": path}))?;
            saved.push((
                reply.split(['[', ']']).nth(1).context("a save gave no id")?.to_owned(),
                content,
            ));
        }
        stops.push((commit, paths, saved));
    }
    git::run(
        folder,
        &[
            "checkout",
            "--quiet",
            "--force",
            "--detach",
            commits.last().context("it has no commit")?,
        ],
    )?;
    let mut notes = Vec::new();
    for (commit, paths, saved) in stops {
        let fates = git::fates(folder, commit, &paths)?;
        notes.extend(
            itertools::izip!(saved, paths, fates).map(|((id, content), path, fate)| Note {
                id,
                content,
                path,
                fate,
            }),
        );
    }
    ensure!(!notes.is_empty(), "the repository has no files");
    Ok(notes)
}
