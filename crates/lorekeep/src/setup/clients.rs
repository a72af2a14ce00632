//! The agents that can be set up, and where each keeps its settings.

use std::path::{Path, PathBuf};

use lorekeep_platform::IS_WINDOWS;
use serde_json::{Value, json};

use super::wanted::Server;
use crate::hook::HookClient;

type FindFile = fn(&Path, &Path) -> PathBuf;

pub(crate) struct Client {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// It is taken to be installed if its folder is there, or this program.
    pub(super) program: &'static str,
    /// Takes the home folder.
    pub(super) folder: fn(&Path) -> PathBuf,
    /// Other editions of it have these folders instead.
    pub(super) other_folders: fn(&Path) -> Vec<PathBuf>,
    /// The file that lists its servers. Takes the home folder and its own.
    pub(super) servers_file: FindFile,
    pub(super) servers: Servers,
    /// The file that has its hooks is found in the same way.
    pub(super) hooks: Option<(HookClient, FindFile)>,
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

/// Windows gives an app from its store a private copy of the settings folder.
fn claude_from_the_store() -> Vec<PathBuf> {
    let packages = dirs::data_local_dir().and_then(|local| local.join("Packages").read_dir().ok());
    let packages = packages.into_iter().flatten().flatten();
    let own =
        packages.filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
    own.map(|package| package.path().join("LocalCache").join("Roaming").join("Claude")).collect()
}

const USUAL: Client = Client {
    name: "",
    title: "",
    program: "",
    folder: Path::to_owned,
    other_folders: |_| Vec::new(),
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
        hooks: Some((HookClient::ClaudeCode, |_, own| own.join("settings.json"))),
        ..USUAL
    },
    Client {
        name: "codex",
        title: "Codex",
        program: "codex",
        folder: |home| chosen("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
        servers_file: |_, own| own.join("config.toml"),
        servers: Servers::Toml,
        hooks: Some((HookClient::Codex, |_, own| own.join("hooks.json"))),
        advice: Some(
            "Codex runs hooks only once you trust them: start it, and review them with /hooks.",
        ),
        ..USUAL
    },
    Client {
        name: "gemini",
        title: "Gemini CLI",
        program: "gemini",
        folder: |home| chosen("GEMINI_CLI_HOME").unwrap_or_else(|| home.to_owned()).join(".gemini"),
        servers_file: |_, own| own.join("settings.json"),
        hooks: Some((HookClient::Gemini, |_, own| own.join("settings.json"))),
        ..USUAL
    },
    Client {
        name: "antigravity",
        title: "Antigravity",
        program: "agy",
        folder: |home| home.join(".gemini").join("config"),
        servers_file: |_, own| own.join("mcp_config.json"),
        ..USUAL
    },
    Client {
        name: "cursor",
        title: "Cursor",
        program: "cursor",
        folder: |home| home.join(".cursor"),
        hooks: Some((HookClient::Cursor, |_, own| own.join("hooks.json"))),
        ..USUAL
    },
    Client {
        name: "claude-desktop",
        title: "Claude Desktop",
        folder: |home| settings(home).join("Claude"),
        other_folders: |_| claude_from_the_store(),
        servers_file: |_, own| own.join("claude_desktop_config.json"),
        ..USUAL
    },
    Client {
        name: "vscode",
        title: "VS Code",
        folder: |home| settings(home).join("Code").join("User"),
        servers: Servers::Json("servers", typed),
        hooks: Some((HookClient::Vscode, |home, _| {
            home.join(".copilot").join("hooks").join("lorekeep.json")
        })),
        ..USUAL
    },
    Client {
        name: "windsurf",
        title: "Windsurf",
        program: "windsurf",
        folder: |home| home.join(".codeium").join("windsurf"),
        other_folders: |home| {
            vec![if IS_WINDOWS { settings(home) } else { dot_config(home) }.join("devin")]
        },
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
            if IS_WINDOWS { settings(home).join("Zed") } else { dot_config(home).join("zed") }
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

/// Returns the folder in which the agent of this name keeps its settings.
pub(crate) fn folder_of(name: &str) -> Option<PathBuf> {
    Some((CLIENTS.iter().find(|client| client.name == name)?.folder)(&std::env::home_dir()?))
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    CLIENTS.iter().map(|client| client.name)
}
