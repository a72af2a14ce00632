//! Times `check`, the checks in a recall, and the hook for a file.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::notes::{Note, agent_in};
use crate::server::Server;
use crate::times::Times;

const SAMPLES: usize = 300;

/// Returns what `check` reports.
pub(super) fn run(server: &Server, folder: &Path, data: &Path, notes: &[Note]) -> Result<Value> {
    let run = |arguments: &[&str], input: Value| -> Result<Value> {
        let mut command = server.command(arguments);
        command.current_dir(folder).env_remove("CLAUDE_PROJECT_DIR");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        // A command that reads no input may have ended already.
        _ = child.stdin.take().context("it has no stdin")?.write_all(input.to_string().as_bytes());
        Ok(serde_json::from_slice(&child.wait_with_output()?.stdout)?)
    };
    let (mut first, mut again) = (Times::default(), Times::default());
    std::fs::remove_dir_all(data.join("histories"))?;
    let report = first.time(|| run(&["check", "--json"], Value::Null))?;
    (0..3).try_for_each(|_| again.time(|| run(&["check", "--json"], Value::Null)).map(drop))?;
    println!("| `check` | Seconds |\n|---|---|");
    println!(
        "| The first | {:.2} |\n| Later ones | {:.2} |",
        first.median() / 1e3,
        again.median() / 1e3
    );

    let sample = || notes.iter().step_by(notes.len().div_ceil(SAMPLES));
    let project = server.get("/projects")?["projects"][0]["name"].take();
    let (mut inside, mut outside) = (agent_in(server, folder)?, agent_in(server, data)?);
    println!("\n| Milliseconds | p50 | p95 |\n|---|---|---|");
    for (name, limit) in [("A recall", None), ("A recall of ten hits", Some(10))] {
        let (mut checked, mut plain) = (Times::default(), Times::default());
        for note in sample() {
            let arguments = json!({"query": note.content, "project": project, "limit": limit});
            plain.time(|| outside.tool("recall", arguments.clone()))?;
            checked.time(|| inside.tool("recall", arguments))?;
        }
        print_row(&format!("{name}, outside the working tree"), &plain);
        print_row(&format!("{name}, with checks"), &checked);
    }

    let (mut hook, mut idle, mut given) = (Times::default(), Times::default(), 0);
    for (index, note) in sample().enumerate() {
        let Some(path) = &note.fate.path else { continue };
        let event = |name: &str| json!({"hook_event_name": name, "session_id": format!("s{}", index / 20), "cwd": folder, "tool_name": "Read", "tool_input": {"file_path": folder.join(path)}});
        let reply = hook.time(|| run(&["hook", "claude-code"], event("PreToolUse")))?;
        given += usize::from(reply.to_string().contains(&note.id));
        idle.time(|| run(&["hook", "claude-code"], event("Notification")))?;
    }
    ensure!(given > 0, "the hook gave no notes");
    print_row("A hook that has nothing to do", &idle);
    print_row("The hook for a file", &hook);
    println!("\nThe hook gave the note for {given} of {} files.", hook.count());
    Ok(report)
}

fn print_row(name: &str, times: &Times) {
    println!("| {name} | {:.1} | {:.1} |", times.median(), times.percentile(95));
}
