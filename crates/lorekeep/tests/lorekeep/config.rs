use crate::support::{Home, Http};

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let accepted = |home: &Home, flags: &[&str]| {
        home.write_config("token = \"file\"");
        let started = home.json(&[&["start"], flags].concat());
        let works = |token: &&str| {
            Http::new(started["url"].as_str().unwrap(), token).send("GET", "/api/v1/stats", "").0
                == 200
        };
        ["flag", "variable", "file"].into_iter().filter(works).collect::<Vec<_>>()
    };
    assert_eq!(
        accepted(&Home::new().with("LOREKEEP_TOKEN", "variable"), &["--token", "flag"]),
        ["flag"]
    );
    assert_eq!(accepted(&Home::new().with("LOREKEEP_TOKEN", "variable"), &[]), ["variable"]);
    assert_eq!(accepted(&Home::new().with("LOREKEEP_TOKEN", ""), &[]), ["file"]);
}

#[test]
fn an_invalid_setting_stops_the_start_and_says_where_it_came_from() {
    let home = Home::new();
    assert!(
        home.fail(&["start", "--addr", "7411"])
            .contains("addr \"7411\" (from --addr) must be a host and a port")
    );
    assert!(
        Home::new().with("LOREKEEP_LOG", "loud").fail(&["serve"]).contains("(from LOREKEEP_LOG)")
    );
    let files = [
        ("adr = \"x\"", "Did you mean \"addr\""),
        ("\ntoken = hunter2", "line 2"),
        ("token = \"hunter2 hunter2\"", "without spaces"),
        ("url = \"https://me:hunter2@memory.test\"", "without credentials"),
        ("url = \"https://memory.test\"", "token is not"),
        ("[server]\naddr = \"x\"", "[server]"),
        ("token_scopes = [\"read\"]", "memory:read"),
        ("allowed_hosts = \"*\"", "wildcards"),
    ];
    for (contents, cause) in files {
        home.write_config(contents);
        let message = home.fail(&["start"]);
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
    }
    assert!(!home.data().join("lorekeep.db").exists());
}

#[test]
fn a_mistyped_variable_is_pointed_out_in_the_log() {
    let home = Home::new().with("LOREKEEP_EMBEDER", "none");
    home.start();
    assert!(home.has_on_disk("LOREKEEP_EMBEDER"));
}

#[test]
fn the_file_is_read_as_editors_save_it() {
    let (home, text) = (Home::new(), "# Café\r\nlog = \"loud\"\r\n");
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        home.write_config(contents);
        assert!(home.fail(&["status"]).contains("log \"loud\""));
    }
}
