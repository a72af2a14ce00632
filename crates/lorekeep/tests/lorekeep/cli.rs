use std::fs;

use crate::support::{Home, Http, succeed};

#[test]
fn remember_and_recall_start_the_server_themselves() {
    let home = Home::new();
    let saved = home.json(&[
        "remember",
        "Never",
        "push",
        "with",
        "--tags",
        "git,safety",
        "--kind",
        "Decision",
        "--",
        "--force",
    ]);
    let text = home.run(&["recall", "--force", "--tag", "git"]);
    assert!(
        text.starts_with(&format!("[{}]", saved["id"].as_str().unwrap()))
            && text.contains("Never push with --force"),
        "{text}"
    );
    assert!(
        home.fail(&["remember", "--tgs", "git", "text"]).contains("\"--tgs\" is not an option")
    );
    assert_eq!(home.json(&["recall"])["hits"][0]["kind"], "decision");
}

#[test]
fn piped_text_is_saved_exactly_or_refused() {
    let home = Home::new();
    let pipe = |bytes: &[u8]| {
        fs::write(home.path().join("input"), bytes).unwrap();
        let mut command = home.command(&["remember", "--json"]);
        command.stdin(fs::File::open(home.path().join("input")).unwrap());
        command
    };
    for (bytes, cause) in
        [(&b"caf\xe9"[..], "UTF-8"), (&[b'x'; 300_000], "256 KiB"), (b"", "empty")]
    {
        assert!(String::from_utf8(pipe(bytes).output().unwrap().stderr).unwrap().contains(cause));
    }
    assert!(!home.is_running());
    let http = home.start();
    let saved: serde_json::Value =
        serde_json::from_str(&succeed(&mut pipe(b"two\r\nlines\n"))).unwrap();
    assert_eq!(
        http.get(&format!("/memories/{}", saved["id"].as_str().unwrap()))["content"],
        "two\r\nlines\n"
    );
}

#[test]
fn tokens_are_created_listed_rotated_and_revoked() {
    let home = Home::new();
    let url = home.start().url;
    let status = |token: &str| Http::new(&url, token.trim()).send("GET", "/api/v1/stats", "").0;
    let name = "ci/nightly ✓";
    let first = home.run(&["token", "create", name, "--scopes", "stats:read"]);
    let listed = home.run(&["token", "list"]);
    assert!(status(&first) == 200 && listed.contains(name) && !listed.contains("lk_"), "{listed}");
    let second = home.run(&["token", "rotate", name]);
    assert_eq!((status(&first), status(&second)), (401, 200));
    home.run(&["token", "revoke", name]);
    assert_eq!(status(&second), 401);
    assert!(home.fail(&["token", "revoke", "ownr"]).contains("Did you mean \"owner\""));
}

#[test]
fn the_help_fits_a_screen_and_leaves_the_settings_to_their_own_page() {
    let home = Home::new();
    let help = home.run(&["--help"]);
    assert!(help.lines().count() <= 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    assert!(!home.run(&["recall", "--help"]).contains("--data-dir"));
    home.write_config("adr = \"mistyped\"");
    assert!(home.run(&["settings"]).contains("--data-dir"));
}
