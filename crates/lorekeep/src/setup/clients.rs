//! The agents that can be set up, and where each keeps its settings.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::wanted::Server;
use crate::hook::{HookClient, HookExtras};

pub(crate) struct Client {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// It is taken to be installed if its folder is there, or this program.
    pub(super) program: &'static str,
    /// Takes the home folder.
    pub(super) folder: fn(&Path) -> PathBuf,
    /// The file that lists its servers. Takes the home folder and its own.
    pub(super) servers_file: fn(&Path, &Path) -> PathBuf,
    pub(super) servers: Servers,
    /// Its hooks are in the file of this name, in its folder.
    pub(super) hooks: Option<(HookClient, &'static str)>,
    /// What is left for the person to do.
    pub(crate) advice: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(super) enum Servers {
    /// The servers are under this key, and the function makes the entry for one.
    Json(&'static str, fn(&Server) -> Value),
    Toml,
    Yaml,
}

fn plain(Server { program, arguments }: &Server) -> Value {
    json!({"command": program, "args": arguments})
}

fn typed(Server { program, arguments }: &Server) -> Value {
    json!({"type": "stdio", "command": program, "args": arguments})
}

fn chosen(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// The platform's folder for settings.
fn settings(home: &Path) -> PathBuf {
    dirs::config_dir().unwrap_or_else(|| home.join(".config"))
}

/// Some programs use `~/.config` on every platform.
fn dot_config(home: &Path) -> PathBuf {
    chosen("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"))
}

const USUAL: Client = Client {
    name: "",
    title: "",
    program: "",
    folder: Path::to_owned,
    servers_file: |_, own| own.join("mcp.json"),
    servers: Servers::Json("mcpServers", plain),
    hooks: None,
    advice: None,
};

pub(crate) const CLIENTS: &[Client] = &[
    Client {
        name: "claude-code",
        title: "Claude Code",
        program: "claude",
        folder: |home| chosen("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")),
        servers_file: |home, _| {
            chosen("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.to_owned()).join(".claude.json")
        },
        servers: Servers::Json("mcpServers", typed),
        hooks: Some((HookClient::ClaudeCode, "settings.json")),
        ..USUAL
    },
    Client {
        name: "codex",
        title: "Codex",
        program: "codex",
        folder: |home| chosen("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
        servers_file: |_, own| own.join("config.toml"),
        servers: Servers::Toml,
        hooks: Some((HookClient::Codex, "hooks.json")),
        advice: Some(
            "Codex runs hooks only once you trust them: start it, and review them with /hooks.",
        ),
    },
    Client {
        name: "gemini",
        title: "Gemini CLI",
        program: "gemini",
        folder: |home| home.join(".gemini"),
        servers_file: |_, own| own.join("settings.json"),
        hooks: Some((HookClient::Gemini, "settings.json")),
        ..USUAL
    },
    Client {
        name: "cursor",
        title: "Cursor",
        program: "cursor",
        folder: |home| home.join(".cursor"),
        hooks: Some((HookClient::Cursor, "hooks.json")),
        ..USUAL
    },
    Client {
        name: "claude-desktop",
        title: "Claude Desktop",
        folder: |home| settings(home).join("Claude"),
        servers_file: |_, own| own.join("claude_desktop_config.json"),
        ..USUAL
    },
    Client {
        name: "vscode",
        title: "VS Code",
        folder: |home| settings(home).join("Code").join("User"),
        servers: Servers::Json("servers", typed),
        ..USUAL
    },
    Client {
        name: "windsurf",
        title: "Windsurf",
        program: "windsurf",
        folder: |home| home.join(".codeium").join("windsurf"),
        servers_file: |_, own| own.join("mcp_config.json"),
        ..USUAL
    },
    Client {
        name: "continue",
        title: "Continue",
        folder: |home| home.join(".continue"),
        servers_file: |_, own| own.join("config.yaml"),
        servers: Servers::Yaml,
        ..USUAL
    },
    Client {
        name: "zed",
        title: "Zed",
        folder: |home| {
            if cfg!(windows) { settings(home).join("Zed") } else { dot_config(home).join("zed") }
        },
        servers_file: |_, own| own.join("settings.json"),
        servers: Servers::Json("context_servers", plain),
        ..USUAL
    },
    Client {
        name: "opencode",
        title: "OpenCode",
        program: "opencode",
        folder: |home| dot_config(home).join("opencode"),
        servers_file: |_, own| {
            let with_comments = own.join("opencode.jsonc");
            if with_comments.exists() { with_comments } else { own.join("opencode.json") }
        },
        servers: Servers::Json(
            "mcp",
            |Server { program, arguments }| json!({"type": "local", "command": Vec::from_iter([program].into_iter().chain(arguments))}),
        ),
        ..USUAL
    },
];

/// Each event that a hook is wanted for, with its entry.
pub(super) fn hook_entries(
    client: HookClient,
    command: &str,
    extras: HookExtras,
) -> Vec<(&'static str, Value)> {
    let entry = |tools: Option<&str>| {
        let timeout = if client == HookClient::Gemini { 10_000 } else { 10 };
        let hooks = json!([{"type": "command", "command": command, "timeout": timeout}]);
        match (client, tools) {
            (HookClient::Cursor, _) => json!({"command": command}),
            (_, Some(tools)) => {
                json!({"matcher": format!("^({tools}|.*lorekeep.*)$"), "hooks": hooks})
            }
            (_, None) => json!({"hooks": hooks}),
        }
    };
    // Before a tool runs, the agent's own edit has not yet changed the file.
    let ([start, prompt, tool, stop], tools) = match client {
        HookClient::ClaudeCode => (
            ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"],
            "Read|Edit|MultiEdit|Write|NotebookEdit|Bash",
        ),
        HookClient::Codex => {
            (["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"], "Bash|apply_patch")
        }
        HookClient::Gemini => (
            ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent"],
            "read_file|write_file|replace|run_shell_command",
        ),
        HookClient::Cursor => (["sessionStart", "beforeSubmitPrompt", "postToolUse", "stop"], ""),
    };
    let is_cursor = client == HookClient::Cursor;
    let events = [
        (start, true),
        ("PostCompact", client == HookClient::ClaudeCode),
        ("PreCompress", client == HookClient::Gemini),
        ("preCompact", is_cursor),
        (prompt, extras.capture || extras.recall && !is_cursor),
        (tool, true),
        ("SubagentStart", matches!(client, HookClient::ClaudeCode | HookClient::Codex)),
        ("afterAgentResponse", extras.capture && is_cursor),
        (stop, !extras.no_reminder || extras.capture && !is_cursor),
    ];
    let wanted = events.into_iter().filter(|(_, is_wanted)| *is_wanted);
    wanted.map(|(event, _)| (event, entry((event == tool).then_some(tools)))).collect()
}

/// Returns the folder in which the agent of this name keeps its settings.
pub(crate) fn folder_of(name: &str) -> Option<PathBuf> {
    Some((CLIENTS.iter().find(|client| client.name == name)?.folder)(&dirs::home_dir()?))
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    CLIENTS.iter().map(|client| client.name)
}
