//! The entries by which an agent runs our hooks, and how to know one again.

use std::path::Path;

use clap::ValueEnum;
use itertools::Itertools;
use serde_json::{Value, json};

use super::wanted::{NAME, Server};
use crate::hook::{HookClient, HookExtras};

const TIMEOUT_SECONDS: u32 = 10;
/// PowerShell takes each of these for a single quote.
const POWERSHELL_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

/// Lists each event that a hook is wanted for, with its entry.
pub(super) fn entries(
    client: HookClient,
    command: &Server,
    extras: HookExtras,
) -> anyhow::Result<Vec<(&'static str, Value)>> {
    let hook = hook(client, command, lorekeep_platform::IS_WINDOWS)?;
    let entry = |tools: Option<&str>| match (client, tools) {
        (HookClient::Cursor | HookClient::Vscode, _) => hook.clone(),
        (_, Some(tools)) => {
            json!({"matcher": format!("^({tools}|.*lorekeep.*)$"), "hooks": [hook]})
        }
        (_, None) => json!({"hooks": [hook]}),
    };
    // Before a tool runs, the agent's own edit has not yet changed the file.
    let usual = ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"];
    let ([start, prompt, tool, stop], tools) = match client {
        HookClient::ClaudeCode => (usual, "Read|Edit|MultiEdit|Write|NotebookEdit|Bash"),
        HookClient::Codex => (usual, "Bash|apply_patch"),
        HookClient::Vscode => (usual, ""),
        HookClient::Gemini => (
            ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent"],
            "read_file|write_file|replace|run_shell_command",
        ),
        HookClient::Cursor => (["sessionStart", "beforeSubmitPrompt", "postToolUse", "stop"], ""),
    };
    let (is_cursor, is_vscode) = (client == HookClient::Cursor, client == HookClient::Vscode);
    let events = [
        (start, true),
        ("PostCompact", client == HookClient::ClaudeCode),
        ("PreCompress", client == HookClient::Gemini),
        ("preCompact", is_cursor),
        ("PreCompact", is_vscode),
        (prompt, extras.capture || extras.recall && client.can_add_to_a_prompt()),
        (tool, true),
        ("SubagentStart", !is_cursor && client != HookClient::Gemini),
        ("afterAgentResponse", extras.capture && is_cursor),
        (stop, !is_vscode && (!extras.no_reminder || extras.capture && !is_cursor)),
    ];
    let wanted = events.into_iter().filter(|(_, is_wanted)| *is_wanted);
    Ok(wanted.map(|(event, _)| (event, entry((event == tool).then_some(tools)))).collect())
}

/// On Windows, Claude Code can do without a shell, and the others use PowerShell.
fn hook(client: HookClient, command: &Server, is_windows: bool) -> anyhow::Result<Value> {
    // Forward slashes work in every shell that Windows has.
    let portable = |word: &String| if is_windows { word.replace('\\', "/") } else { word.clone() };
    let words =
        [&command.program].into_iter().chain(&command.arguments).map(portable).collect_vec();
    let posix = shlex::try_join(words.iter().map(String::as_str))?;
    let mut hook = match client {
        HookClient::Cursor => json!({"command": posix}),
        HookClient::Gemini => {
            json!({"type": "command", "command": posix, "timeout": TIMEOUT_SECONDS * 1000})
        }
        _ => json!({"type": "command", "command": posix, "timeout": TIMEOUT_SECONDS}),
    };
    match client {
        _ if !is_windows => {}
        HookClient::ClaudeCode => {
            (hook["command"], hook["args"]) = (json!(words[0]), json!(words[1..]))
        }
        HookClient::Codex => hook["commandWindows"] = for_powershell(&words).into(),
        HookClient::Vscode => hook["windows"] = for_powershell(&words).into(),
        HookClient::Gemini | HookClient::Cursor => hook["command"] = for_powershell(&words).into(),
    }
    Ok(hook)
}

/// Plain words stay bare, so that `cmd.exe` can run them too.
fn for_powershell(words: &[String]) -> String {
    let is_plain = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c));
    let quoted = |word: &String| {
        let double = |word: String, quote| word.replace(quote, &String::from_iter([quote, quote]));
        if is_plain(word) {
            word.clone()
        } else {
            format!("'{}'", POWERSHELL_QUOTES.into_iter().fold(word.clone(), double))
        }
    };
    let call = if is_plain(&words[0]) { "" } else { "& " };
    format!("{call}{}", words.iter().map(quoted).join(" "))
}

/// Returns the command of a hook's entry, if it is ours.
pub(super) fn ours(hook: &Value) -> Option<Server> {
    let command = hook["command"].as_str()?;
    let mut words = match hook["args"].as_array() {
        Some(arguments) => [command]
            .into_iter()
            .chain(arguments.iter().filter_map(Value::as_str))
            .map(str::to_owned)
            .collect(),
        None => shlex::split(command.trim_start_matches("& "))?,
    }
    .into_iter();
    let hook = Server { program: words.next()?, arguments: words.collect() };
    let names_an_agent = |word: &String| HookClient::from_str(word, false).is_ok();
    let is_ours = Path::new(&hook.program).file_name()?.to_str()?.starts_with(NAME)
        && hook.arguments.first()? == "hook"
        && hook.arguments.iter().any(names_an_agent);
    is_ours.then_some(hook)
}

#[test]
fn on_windows_each_agent_gets_a_command_that_its_shell_can_run() -> anyhow::Result<()> {
    let command = |program: &str| Server {
        program: program.into(),
        arguments: vec!["hook".into(), "codex".into()],
    };
    let (plain, odd) = (command(r"C:\bin\lorekeep.exe"), command(r"C:\Jo O'Neil $x\lorekeep.exe"));
    let quoted = "& 'C:/Jo O''Neil $x/lorekeep.exe' hook codex";
    for (client, command, field, expected) in [
        (HookClient::ClaudeCode, &odd, "command", json!("C:/Jo O'Neil $x/lorekeep.exe")),
        (HookClient::ClaudeCode, &odd, "args", json!(["hook", "codex"])),
        (HookClient::Codex, &plain, "commandWindows", json!("C:/bin/lorekeep.exe hook codex")),
        (HookClient::Codex, &odd, "commandWindows", json!(quoted)),
        (HookClient::Vscode, &odd, "windows", json!(quoted)),
        (HookClient::Gemini, &odd, "command", json!(quoted)),
    ] {
        let entry = hook(client, command, true)?;
        assert_eq!(entry[field], expected);
        assert!(ours(&entry).is_some(), "{entry}");
    }
    Ok(())
}
