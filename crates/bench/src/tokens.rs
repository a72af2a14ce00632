//! Measures how much an agent is sent, with hooks on, about the coding notes. A token is four bytes.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::labels::Question;
use crate::mcp::Client;
use crate::metrics::percent;
use crate::options::Options;
use crate::server::Server;
use crate::sets::Name;
use crate::trial::Trial;

const PARTS: [&str; 5] =
    ["`tools/list`", "Instructions", "Briefing", "Prompt's matches", "`session_start`"];

pub(crate) fn run(options: &Options) -> Result<()> {
    for name in [Name::Coding, Name::Cues] {
        let (trial, scratch) = (Trial::prepare(options, name)?, tempfile::tempdir()?);
        let questions =
            trial.set.questions.iter().filter(|question| !question.is_for_fitting).collect_vec();
        // A folder adopts the project of its name.
        let folder = scratch.path().join(&questions[0].project);
        std::fs::create_dir(&folder)?;
        let (mut starts, mut recalls) = (Vec::new(), Vec::new());
        for question in questions {
            let (sizes, mut agent) = start(&trial.server, &folder, question)?;
            starts.push(sizes);
            if let [answer] = question.relevant[..] {
                let text = agent.tool("recall", json!({"query": question.text}))?;
                let mut ids =
                    text.lines().filter_map(|line| line.strip_prefix('[')?.split(']').next());
                let is_shown =
                    ids.any(|id| trial.item(id).is_some_and(|item| item.session == answer));
                recalls.push((text.len(), is_shown));
            }
        }
        println!(
            "\n### {}\n\n| Tokens | Median | Mean | Most |\n|---|---|---|---|",
            trial.set.title
        );
        for (index, part) in PARTS.iter().enumerate() {
            row(part, starts.iter().map(|sizes| sizes[index]));
        }
        row("All before any work", starts.iter().map(|sizes| sizes.iter().sum()));
        row("A recall that has one answer", recalls.iter().map(|(bytes, _)| *bytes));
        println!("\nThe answer is in {}.", percent(recalls.iter().map(|(_, is_shown)| *is_shown)));
        println!("`tools/list` has {} bytes.", starts[0][0]);
    }
    Ok(())
}

fn row(name: &str, bytes: impl Iterator<Item = usize>) {
    let tokens = bytes.map(|bytes| bytes.div_ceil(4)).sorted().collect_vec();
    let (count, sum) = (tokens.len(), tokens.iter().sum::<usize>());
    println!("| {name} | {} | {} | {} |", tokens[count / 2], sum / count, tokens[count - 1]);
}

/// Starts a conversation whose first prompt is the question, and returns the bytes of each of [`PARTS`].
fn start(
    server: &Server,
    folder: &Path,
    question: &Question,
) -> Result<([usize; PARTS.len()], Client)> {
    let hook = |event: &str| -> Result<usize> {
        let mut command = server.command(&["hook", "claude-code", "--recall"]);
        let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let input = json!({"hook_event_name": event, "session_id": question.text, "cwd": folder, "prompt": question.text});
        hook.stdin.take().context("it has no stdin")?.write_all(input.to_string().as_bytes())?;
        let reply: Value = serde_json::from_slice(&hook.wait_with_output()?.stdout)?;
        Ok(reply["hookSpecificOutput"]["additionalContext"].as_str().map_or(0, str::len))
    };
    let mut command = server.command(&["mcp"]);
    command.current_dir(folder);
    let mut agent = Client::start(command)?;
    let sizes = [
        json!({"jsonrpc": "2.0", "id": 1, "result": agent.ask("tools/list", json!({}))?})
            .to_string()
            .len(),
        agent.greeting["instructions"].as_str().map_or(0, str::len),
        hook("SessionStart")?,
        hook("UserPromptSubmit")?,
        agent.tool("session_start", json!({"task": question.text}))?.len(),
    ];
    Ok((sizes, agent))
}
