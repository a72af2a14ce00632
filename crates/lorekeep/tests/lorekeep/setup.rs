//! `setup`, in a home of its own.

use std::fs;

use serde_json::{Value, json};

use crate::support::{BINARY, Bridge, Home};

const FILES: [(&str, &str); 15] = [
    (
        ".claude.json",
        "{\n  \"numStartups\": 1e3,\n  \"mcpServers\": {\n    \"other\": {\"command\": \"x\"}\n  }\n}",
    ),
    (
        ".claude/settings.json",
        r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo mine"}]}]}}"#,
    ),
    (
        ".codex/config.toml",
        "# mine\r\nmodel = \"m\" # why\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n",
    ),
    (".gemini/settings.json", "\u{FEFF}{\r\n\t// mine\r\n\t\"theme\": \"dark\"\r\n}\r\n"),
    (".cursor/mcp.json", ""),
    (".config/Claude/claude_desktop_config.json", "{\"mcpServers\": {}}"),
    (".config/Code/User/mcp.json", "{\n  \"inputs\": [], /* mine */\n}\n"),
    (".codeium/windsurf/mcp_config.json", "{}"),
    (
        ".continue/config.yaml",
        "name: x # mine\nmcpServers:\n- name: other\n  command: x\nmodels: []\n",
    ),
    (".config/zed/settings.json", "// mine\n{\n  \"vim_mode\": true,\n}\n"),
    (".config/opencode/opencode.jsonc", "{\"$schema\": \"x\"}"),
    (".gemini/config/mcp_config.json", "{}"),
    (".config/devin/mcp_config.json", "{}"),
    (".local/share/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json", "{}"),
    (".claude/unrelated", "mine"),
];

fn write(home: &Home, name: &str, text: &str) {
    let path = home.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path().join(name)).unwrap()
}

fn json(home: &Home, name: &str) -> Value {
    serde_json::from_str(&read(home, name)).unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn every_agent_is_set_up_once_keeps_its_own_lines_and_is_put_back_byte_for_byte() {
    let home = Home::new();
    FILES.iter().for_each(|(name, text)| write(&home, name, text));
    let all = || FILES.map(|(name, _)| read(&home, name));
    let before = all();
    assert!(
        home.run(&["setup", "--dry-run"]).contains("+[mcp_servers.lorekeep]") && all() == before
    );
    home.run(&["setup", "--recall", "--capture"]);
    home.run(&["setup"]);
    let after = all();
    assert!(!home.run(&["setup"]).contains("is set up") && all() == after);
    for ((name, old), new) in FILES.iter().zip(&after).take(14) {
        assert!(
            new.contains(BINARY)
                && !new.contains("--recall")
                && new.contains("mine") == old.contains("mine"),
            "{new}"
        );
        assert_eq!(
            (
                new.starts_with('\u{FEFF}'),
                new.replace("\r\n", "").contains('\n') && old.contains('\r')
            ),
            (old.starts_with('\u{FEFF}'), false)
        );
        assert_eq!(read(&home, &format!("{name}.before-lorekeep")), *old);
    }
    let findings = home.json(&["doctor"])["findings"].take();
    assert_eq!(
        findings
            .as_array()
            .unwrap()
            .iter()
            .filter(|finding| finding["detail"].as_str().unwrap().starts_with("it has the tools")
                && finding["verdict"] == "ok")
            .count(),
        11
    );

    home.run(&["setup", "--undo"]);
    assert_eq!(all(), before);
    for made in [
        ".codex/hooks.json",
        ".copilot/hooks/lorekeep.json",
        ".cursor/hooks.json",
        ".claude.json.before-lorekeep",
    ] {
        assert!(!home.path().join(made).exists(), "{made}");
    }
}

#[test]
fn what_it_writes_runs_without_the_environment_from_any_folder() {
    let home = Home::new();
    let folder = home.path().join("it's $(here)");
    write(&home, "it's $(here)/config.toml", "embedder = 'none'\naddr = '127.0.0.1:0'");
    home.run(&["setup", "claude-code", "--data-dir", folder.to_str().unwrap()]);
    let entry = json(&home, ".claude.json")["mcpServers"]["lorekeep"].take();
    let mut server = std::process::Command::new(entry["command"].as_str().unwrap());
    server
        .env_clear()
        .current_dir(home.path())
        .args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    Bridge::spawn(&mut server)
        .tool("remember", json!({"content": "Oaks shed late", "pinned": true, "scope": "global"}));
    let hook =
        json(&home, ".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
            .take();
    let line =
        format!(r#"echo '{{"hook_event_name": "SessionStart"}}' | {}"#, hook.as_str().unwrap());
    let briefing = crate::support::succeed(
        std::process::Command::new("/bin/sh").env_clear().args(["-c", &line]),
    );
    home.run(&["stop", "--data-dir", folder.to_str().unwrap()]);
    assert!(briefing.contains("Oaks shed late"));
}

#[test]
fn an_undo_keeps_what_was_added_since_and_a_second_run_what_was_added_to_our_entry() {
    let home = Home::new();
    write(&home, ".cursor/mcp.json", "{}");
    home.run(&["setup"]);
    let mut settings = json(&home, ".cursor/mcp.json");
    settings["mcpServers"]["later"] = json!({"url": "u"});
    settings["mcpServers"]["lorekeep"]["env"] = json!({"A": "b"});
    settings["mcpServers"]["lorekeep"]["command"] = "/moved/lorekeep".into();
    write(&home, ".cursor/mcp.json", &settings.to_string());
    assert!(
        String::from_utf8(home.command(&["doctor"]).output().unwrap().stdout)
            .unwrap()
            .contains("/moved/lorekeep, which is not there")
    );
    home.run(&["setup"]);
    settings["mcpServers"]["lorekeep"]["command"] = BINARY.into();
    assert_eq!(json(&home, ".cursor/mcp.json"), settings);
    home.run(&["setup", "--undo"]);
    assert_eq!(json(&home, ".cursor/mcp.json"), json!({"mcpServers": {"later": {"url": "u"}}}));
}

#[test]
fn a_file_that_cannot_be_parsed_is_refused_and_the_other_agents_are_set_up() {
    let broken = [
        (".claude/settings.json", "{\"a\": 1 \"b\": 2}"),
        (".gemini/settings.json", "{\"mcpServers\": []}"),
        (".codex/config.toml", "model = "),
        (".continue/config.yaml", "mcpServers: other"),
    ];
    let home = Home::new();
    assert!(home.fail(&["setup"]).contains("no agent was found"));
    broken
        .iter()
        .chain(&[(".cursor/mcp.json", "{}")])
        .for_each(|(name, text)| write(&home, name, text));
    let said = home.fail(&["setup"]);
    assert!(
        broken.iter().all(|(name, text)| said.contains(name) && read(&home, name) == *text),
        "{said}"
    );
    assert!(
        read(&home, ".cursor/mcp.json").contains("lorekeep")
            && !home.path().join(".claude.json").exists()
    );
}

#[test]
fn our_entry_in_yaml_is_updated_in_place_and_keeps_its_other_fields() {
    let (home, name) = (Home::new(), ".continue/config.yaml");
    let own = "name: x\nmcpServers:\n  - name: lorekeep # mine\n    command: /gone/lorekeep\n    args:\n      - mcp\n";
    write(&home, name, &format!("{own}    env:\n      A: b\n  - name: other\n"));
    home.run(&["setup", "continue", "--yes"]);
    let text = read(&home, name);
    assert!(text.starts_with("name: x\nmcpServers:\n  - name: lorekeep # mine\n"), "{text}");
    assert!(text.ends_with("\n    env:\n      A: b\n  - name: other\n"), "{text}");
    assert!(text.contains("args: [\"mcp\"") && !text.contains("/gone"), "{text}");
}

#[test]
fn a_link_stays_a_link_and_a_remote_entry_stays_remote() {
    let home = Home::new();
    write(&home, "dotfiles/mcp.json", "{}");
    write(
        &home,
        ".codex/config.toml",
        "mcp_servers = { lorekeep = { url = 'https://memory.test/mcp' } }",
    );
    fs::create_dir(home.path().join(".cursor")).unwrap();
    std::os::unix::fs::symlink("../dotfiles/mcp.json", home.path().join(".cursor/mcp.json"))
        .unwrap();
    home.run(&["setup", "--no-hooks"]);
    assert!(
        read(&home, "dotfiles/mcp.json").contains("lorekeep")
            && !read(&home, ".codex/config.toml").contains("command")
    );
}

#[test]
fn another_programs_entry_of_our_name_is_never_overwritten_or_removed() {
    let entries = [
        (
            ".cursor/mcp.json",
            r#"{"mcpServers": {"lorekeep": {"command": "uvx", "args": ["lorekeep", "serve"]}}}"#,
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.lorekeep]\ncommand = 'lorekeep'\nargs = ['serve', '--transport', 'stdio']\n",
        ),
        (
            ".continue/config.yaml",
            "mcpServers:\n- name: lorekeep\n  command: lorekeep\n  args: [mcp, serve]\n",
        ),
    ];
    let home = Home::new();
    entries.iter().for_each(|(name, text)| write(&home, name, text));
    assert_eq!(home.fail(&["setup"]).matches("runs another program").count(), 3);
    home.run(&["setup", "--undo"]);
    assert!(entries.iter().all(|(name, text)| read(&home, name) == *text));
    assert!(home.run(&["doctor"]).contains("runs another program, `uvx lorekeep`"));
}

#[test]
fn only_the_edition_that_is_installed_is_set_up() {
    let home = Home::new();
    let elsewhere = home.path().join("elsewhere");
    let home = home.with("GEMINI_CLI_HOME", elsewhere);
    write(&home, ".config/devin/other", "");
    home.run(&["setup", "windsurf", "gemini"]);
    for name in [".config/devin/mcp_config.json", "elsewhere/.gemini/settings.json"] {
        assert_eq!(json(&home, name)["mcpServers"]["lorekeep"]["command"], BINARY);
    }
    assert!(!home.path().join(".codeium").exists() && !home.path().join(".gemini").exists());
}

#[test]
fn the_plugin_has_the_hooks_that_setup_installs() {
    let home = Home::new();
    home.run(&["setup", "claude-code"]);
    let own = json(&home, ".claude/settings.json")["hooks"].take();
    let command = own["Stop"][0]["hooks"][0]["command"].to_string();
    let expected = own.to_string().replace(&command, r#""lorekeep hook claude-code --plugin""#);
    let plugin: Value =
        serde_json::from_str(include_str!("../../../../plugin/hooks/hooks.json")).unwrap();
    assert_eq!(plugin["hooks"].to_string(), expected);
}
