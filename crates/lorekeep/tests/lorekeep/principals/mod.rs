//! Every tool and route, against every kind of principal.

mod world;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use lorekeep_server::Profile;
use lorekeep_testkit::eventually;
use serde_json::{Value, json};

use crate::profiles;
use crate::support::oauth::OAuth;
use crate::support::{Home, Http, rpc};
use world::{Row, SECRET, table};

fn with_token(http: &Http, request: Value) -> Http {
    Http::new(&http.url, http.api("POST", "/tokens", request)["token"].as_str().unwrap())
}

fn tools(caller: &Http) -> BTreeSet<String> {
    let of = |profile: &Profile| {
        let listed =
            profiles::mcp(caller, profile.name, rpc("tools/list", json!({})))["result"]["tools"]
                .take();
        let names =
            listed.as_array().into_iter().flatten().map(|tool| tool["name"].as_str().unwrap());
        Vec::from_iter(
            names.map(|name| format!("{}/{name}", profile.name).replace("lorekeep/", "")),
        )
    };
    lorekeep_profiles::all().flat_map(of).collect()
}

/// Each with what it has, in the table's words.
fn principals(home: &Home, http: &Http) -> Vec<(&'static str, &'static str, Http)> {
    let scoped = |scopes: &str| with_token(http, json!({"name": scopes, "scopes": scopes}));
    let expired = eventually("a token is made before it expires", || {
        let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(1);
        let issued = http
            .send("POST", "/api/v1/tokens", json!({"name": "expired", "expires": soon}).to_string())
            .1;
        Some(Http::new(&http.url, issued["token"].as_str()?))
    });
    eventually("it expires", || tools(&expired).is_empty().then_some(()));
    let revoked = with_token(http, json!({"name": "revoked"}));
    http.api("DELETE", "/tokens/revoked", Value::Null);
    let application = with_token(http, json!({"name": "application", "any_user": true}));
    let client = OAuth::register(http, "Client");
    let tokens = client.tokens(&[]);
    let record: Value =
        serde_json::from_slice(&fs::read(home.data().join("daemon.json")).unwrap()).unwrap();
    vec![
        ("nobody", "", http.without("authorization")),
        ("an unknown token", "", Http::new(&http.url, "unknown")),
        ("an expired token", "", expired),
        ("a revoked token", "", revoked),
        ("a refresh token", "", Http::new(&http.url, tokens["refresh_token"].as_str().unwrap())),
        ("a reader", "R*", scoped("memory:read")),
        ("a writer", "W*", scoped("memory:write")),
        ("a deleter", "D*", scoped("memory:delete")),
        ("a monitor", "S*", scoped("stats:read")),
        ("an agent", "RWDS*", with_token(http, json!({"name": "agent"}))),
        ("an agent of elm", "RWDS", with_token(http, json!({"name": "elm", "projects": ["elm"]}))),
        ("a user", "RWDS*U", with_token(http, json!({"name": "noor", "user": "noor"}))),
        ("an application", "RWDS*", application.clone()),
        ("an application for a user", "RWDS*U", application.with("lorekeep-user", "noor")),
        ("an OAuth client", "RW*", client.caller(&tokens)),
        (
            "a proxy's user",
            "RWDS*U",
            http.without("authorization").with("x-forwarded-user", "mira").with("lorekeep-ui", "1"),
        ),
        ("an admin", "RWDSA*", scoped("admin")),
        ("the settings' token", "RWDSA*", http.clone()),
        (
            "the local command",
            "RWDSA* pairing",
            Http::new(&http.url, record["pairing_token"].as_str().unwrap()),
        ),
    ]
}

fn permits(has: &str, Row { needs, .. }: &Row) -> bool {
    match *needs {
        "open" => true,
        "token" => !has.is_empty(),
        "pairing" => has.contains(needs),
        "link" => false,
        letters => letters.split('|').any(|all| all.chars().all(|letter| has.contains(letter))),
    }
}

#[test]
fn every_tool_and_route_admits_exactly_those_who_may_call_it() {
    let ((home, http), table) = (world::start(), table());
    let (names, principals) = (world::fill(&http, None, "elm"), principals(&home, &http));
    for (who, has, caller) in &principals {
        let callable = table.iter().filter(|row| row.method == "TOOL" && permits(has, row));
        assert_eq!(tools(caller), callable.map(|row| row.path.to_owned()).collect(), "{who}");
    }
    let mut faults = Vec::new();
    for row in &table {
        for (who, has, caller) in &principals {
            let (status, reply) = row.call(caller, &names);
            let lacks =
                ["which the token lacks", "not limited to some", "Only the lorekeep command"];
            let is_refused = lacks.iter().any(|words| reply.to_string().contains(words));
            let is_right = match permits(has, row) {
                true => {
                    status != 401 && status < 500 && (!is_refused || row.path.starts_with("/mcp"))
                }
                false if has.is_empty() || row.needs == "link" => status == 401,
                // Each product tells a failure in its own way.
                false if row.method == "TOOL" && row.path.contains('/') => is_refused,
                false => is_refused && (status == 403 || reply["result"]["isError"] == true),
            };
            faults.extend(
                (!is_right)
                    .then(|| format!("{who}: {} {}: {status} {reply}", row.method, row.path)),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Without the ids and the times, which differ between any two servers.
fn plain(reply: &Value) -> String {
    let is_an_id = |word: &&str| word.len() == 14 && word.starts_with(['m', 's']);
    let varying = regex::Regex::new(
        "[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{32}|[0-9a-f]{16}|[0-9a-f]{8}…|127.0.0.1:[0-9]+",
    )
    .unwrap();
    let text = varying.replace_all(&reply.to_string(), "").into_owned();
    let words = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
    let text: String = words.filter(|word| !is_an_id(word)).collect();
    let volatile = [
        "\"number\":",
        "\"latest_id\":",
        "\"access_events\":",
        "\"access_events\\\":",
        "\"uses\":",
        "\"weight\\\": ",
        "\"confidence\\\": ",
        "\"id\":",
        "\"strength\":",
        "\"confidence\":",
        "belief ",
        "conflict ",
        "log=",
    ];
    let (mut kept, mut is_skipping) = (String::new(), false);
    for (at, c) in text.char_indices() {
        is_skipping |= ["202", "210"].iter().any(|century| text[at..].starts_with(century))
            || volatile.iter().any(|key| text[..at].ends_with(key));
        is_skipping &= c.is_ascii_digit() || "-:.TZ ".contains(c);
        kept.extend((!is_skipping).then_some(c));
    }
    kept
}

#[test]
fn a_limited_token_is_answered_as_if_the_other_projects_did_not_exist() {
    for projects in ["oak", "oak, global"] {
        let [(_home, full), (_other, bare)] = [(); 2].map(|()| world::start());
        let names = world::fill(&full, None, "elm");
        let hidden = || {
            let file = full
                .open("GET", "/api/v1/export", b"")
                .unwrap()
                .body_mut()
                .read_to_string()
                .unwrap();
            let is_hidden = |line: &&str| {
                line.contains("\"elm\"")
                    || !projects.contains("global") && line.contains("Everyone")
            };
            file.lines()
                .filter(is_hidden)
                .map(|line| line.rsplit_once(",\"sum\"").unwrap().0.to_owned())
                .collect::<Vec<_>>()
        };
        let (before, mut faults) = (hidden(), Vec::new());
        let callers = [&full, &bare]
            .map(|http| with_token(http, json!({"name": "limited", "projects": projects})));
        for row in
            table().iter().filter(|row| row.needs != "open" && !row.path.ends_with("/ui/links"))
        {
            let [one, other] = callers.each_ref().map(|caller| row.call(caller, &names));
            let is_alike = (one.0, plain(&one.1)) == (other.0, plain(&other.1));
            let leaks = one.1.to_string().contains(SECRET)
                || !projects.contains("global") && one.1.to_string().contains("Everyone");
            faults.extend((leaks || !is_alike).then(|| {
                format!("{} {}:\n{}\n{}", row.method, row.path, plain(&one.1), plain(&other.1))
            }));
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
        assert!(before.len() > 15 && hidden() == before);
    }
}

#[test]
fn everyone_else_is_answered_as_if_a_users_private_memories_did_not_exist() {
    let others = [
        json!({"name": "unbound"}),
        json!({"name": "teammate", "user": "noor"}),
        json!({"name": "teammate", "user": "Mira", "projects": "oak, global"}),
    ];
    for (other, project) in others.into_iter().zip(["oak", "global", "oak"]) {
        let [(_home, full), (_other, bare)] = [(); 2].map(|()| world::start());
        let mira = with_token(&full, json!({"name": "mira", "user": "mira"}));
        let names = world::fill(&full, Some(&mira), project);
        bare.api("POST", "/maintenance", json!({"jobs": "reflections"}));
        let private = || {
            let file = mira
                .open("GET", "/api/v1/export", b"")
                .unwrap()
                .body_mut()
                .read_to_string()
                .unwrap();
            let lines = file.lines().filter(|line| line.contains("private_to"));
            Vec::from_iter(lines.map(|line| line.rsplit_once(",\"sum\"").unwrap().0.to_owned()))
        };
        // The label claims to be Mira, and grants nothing.
        let callers = [&full, &bare]
            .map(|http| with_token(http, other.clone()).with("lorekeep-user", "mira"));
        let (before, mut faults) = (private(), Vec::new());
        // A project goes to the trash with all that it holds, whoever's that is.
        let is_fair = |row: &&Row| {
            row.needs != "open" && !row.path.ends_with("/ui/links") && !row.removes_a_project()
        };
        for row in table().iter().filter(is_fair) {
            let [one, other] = callers.each_ref().map(|caller| row.call(caller, &names));
            let is_alike = (one.0, plain(&one.1)) == (other.0, plain(&other.1));
            faults.extend((!is_alike || one.1.to_string().contains(SECRET)).then(|| {
                format!("{} {}:\n{}\n{}", row.method, row.path, plain(&one.1), plain(&other.1))
            }));
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
        assert!(before.len() > 12);
        assert_eq!(private(), before);
    }
}

#[test]
fn an_admin_is_shown_nothing_of_a_users_private_memories() {
    let (_home, http) = world::start();
    let mira = with_token(&http, json!({"name": "mira", "user": "mira"}));
    let names = world::fill(&http, Some(&mira), "oak");
    let id = &names.iter().find(|(name, _)| name == "id").unwrap().1;
    // A backup is the whole store.
    for row in table().iter().filter(|row| row.needs != "open" && !row.path.contains("{backup}")) {
        let reply = match row.path {
            "/api/v1/export" => {
                http.open("GET", row.path, b"").unwrap().body_mut().read_to_string().unwrap()
            }
            _ => row.call(&http, &names).1.to_string(),
        };
        let was_given = [row.path, row.arguments].concat().contains("id}");
        assert!(
            !reply.contains(SECRET) && (was_given || !reply.contains(id)),
            "{} {}: {reply}",
            row.method,
            row.path
        );
    }
}

/// The first argument of each `.route(`.
fn routed_in(path: &Path) -> Vec<String> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| routed_in(&entry.unwrap().path())).collect(),
        Err(_) => {
            let source = fs::read_to_string(path).unwrap();
            assert!(
                ![".nest(", ".route_service(", ".nest_service("]
                    .iter()
                    .any(|call| source.contains(call))
            );
            source
                .split(".route(")
                .skip(1)
                .map(|rest| rest.split(',').next().unwrap().trim().to_owned())
                .collect()
        }
    }
}

#[test]
fn the_table_has_every_tool_and_route() {
    let ((_home, http), table) = (world::start(), table());
    let has = |method: Option<&str>, path: &str| {
        table.iter().any(|row| {
            row.path.split('?').next() == Some(path)
                && method.is_none_or(|method| method.eq_ignore_ascii_case(row.method))
        })
    };
    tools(&http).iter().for_each(|tool| assert!(has(Some("TOOL"), tool), "{tool}"));
    for (path, methods) in http.get("/openapi.json")["paths"].as_object().unwrap() {
        methods
            .as_object()
            .unwrap()
            .keys()
            .for_each(|method| assert!(has(Some(method), path), "{method} {path}"));
    }
    for profile in lorekeep_profiles::all() {
        for (method, path) in profile.paths() {
            assert!(
                has(Some(method), &format!("/compat/{}{path}", profile.name)),
                "{method} {path}"
            );
        }
    }
    // A router cannot be asked for its routes, so those outside the document are read from the source.
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut routed =
        ["server", "ui", "profiles"].map(|name| routed_in(&crates.join(name).join("src"))).concat();
    routed.retain(|path| !has(None, path.trim_matches('"')));
    routed.sort();
    assert_eq!(
        routed,
        [r#"&format!("{API}{}""#, r#"&format!("{prefix}{}""#],
        "only those of the tables above are left"
    );
}
