//! The bridge and hooks while their remote server cannot be reached.

use std::sync::Arc;

use jiff::Timestamp;
use lorekeep_testkit::{Mock, Request, Response, eventually};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::{Bridge, Home, Http, TOKEN, initialize, rpc, tool_call};

#[derive(Clone, Copy, PartialEq)]
enum Network {
    Up,
    Down,
    LosesReplies,
}

/// A real server behind a proxy, and a machine that uses it.
struct Remote {
    laptop: Home,
    http: Http,
    network: Arc<Mutex<Network>>,
    server: Home,
}

impl Remote {
    fn new() -> Self {
        let (server, network) = (Home::new(), Arc::new(Mutex::new(Network::Up)));
        let http = server.start();
        let (url, state) = (http.url.clone(), Arc::clone(&network));
        let proxy = Mock::new(move |request| {
            let state = *state.lock();
            match state {
                Network::Up => pass_on(&url, request),
                Network::Down => Response::new(502, "<html>Bad Gateway</html>"),
                Network::LosesReplies => pass_on(&url, request).cut_after(0),
            }
        });
        let laptop = Home::new().with("LOREKEEP_URL", &proxy.url).with("LOREKEEP_TOKEN", TOKEN);
        Self { laptop, http, network, server }
    }

    fn set(&self, network: Network) {
        *self.network.lock() = network;
    }

    fn count(&self) -> Value {
        self.http.get("/stats")["memories"].take()
    }

    fn doctor(&self) -> String {
        String::from_utf8(self.laptop.command(&["doctor"]).output().unwrap().stdout).unwrap()
    }
}

fn pass_on(url: &str, request: &Request) -> Response {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let own = ureq::http::Request::builder()
        .method(request.method.as_str())
        .uri(format!("{url}{}", request.path));
    let headers = request.headers.iter().filter(|(name, _)| !name.eq_ignore_ascii_case("host"));
    let own = headers.fold(own, |own, (name, value)| own.header(name, value.trim()));
    let mut reply = config.build().new_agent().run(own.body(&request.body[..]).unwrap()).unwrap();
    Response::new(reply.status().as_u16(), reply.body_mut().read_to_vec().unwrap())
}

#[test]
fn saves_outlive_the_bridge_and_arrive_once_with_their_project_and_time() {
    let remote = Remote::new();
    let folder = remote.laptop.repository("oak", &["cart.rs"]);
    remote.set(Network::Down);
    let mut agent = folder.agent();
    let reply = agent.tool("remember", json!({"content": "The cart rounds up", "path": "cart.rs"}));
    assert!(reply.contains("cannot be reached") && reply.contains("kept"), "{reply}");
    assert!(
        agent.tool("session_end", json!({"summary": "Fixed the rounding"})).contains("wait: 2")
    );
    agent.close();
    assert!(remote.doctor().contains("saves that wait"));

    let back_at = Timestamp::now();
    remote.set(Network::Up);
    let found = folder.json(&["recall", "cart rounds up"])["hits"][0].take();
    let memory = remote.http.get(&format!("/memories/{}", found["id"].as_str().unwrap()));
    assert_eq!(
        (&memory["content"], &memory["project"]),
        (&json!("The cart rounds up"), &json!("oak"))
    );
    assert!(memory["at"].as_str().unwrap().parse::<Timestamp>().unwrap() < back_at);
    assert_eq!(remote.count(), 2);
    assert!(!remote.laptop.has_on_disk("rounds up") && !remote.doctor().contains("Outbox"));
}

#[test]
fn an_idle_bridge_delivers_and_a_lost_reply_saves_nothing_twice() {
    let remote = Remote::new();
    let mut agent = Bridge::new(&remote.laptop);
    remote.set(Network::LosesReplies);
    // Unlike notes, equal messages are all stored.
    let message = json!({"content": "zebrafinch", "kind": "message"});
    assert!(agent.tool("remember", message.clone()).contains("kept"));
    remote.set(Network::Down);
    agent.tool("remember", message);
    assert_eq!(remote.count(), 1);
    remote.set(Network::Up);
    eventually("all is delivered", || (!remote.doctor().contains("Outbox")).then_some(()));
    assert_eq!(remote.count(), 2);
}

#[test]
fn a_call_that_is_wrong_is_refused_at_once_and_a_recall_says_that_it_cannot_be_answered() {
    let remote = Remote::new();
    let wrong = tool_call("remember", json!({"content": "x", "kind": "rumour"}));
    let mut agent = Bridge::new(&remote.laptop);
    let of_the_server = agent.ask(wrong.clone());
    remote.set(Network::Down);
    assert_eq!(agent.ask(wrong)["result"], of_the_server["result"]);
    let reply = agent.ask(tool_call("recall", json!({"query": "x"})));
    assert!(reply["error"]["message"].as_str().unwrap().contains("cannot reach"), "{reply}");
    assert!(!remote.doctor().contains("Outbox"));
}

#[test]
fn a_save_that_is_refused_later_keeps_its_text_and_holds_up_no_other() {
    let remote = Remote::new();
    remote.set(Network::Down);
    let mut agent = Bridge::new(&remote.laptop);
    agent.tool("revise", json!({"id": "m9999999999", "content": "zebrafinch"}));
    agent.tool("remember", json!({"content": "second"}));
    agent.close();
    remote.set(Network::Up);
    let report = remote.doctor();
    assert!(report.contains("refused a save") && report.contains("m9999999999"), "{report}");
    assert!(remote.laptop.has_on_disk("zebrafinch"));
    assert_eq!(remote.server.texts(), ["second"]);
}

#[test]
fn saves_wait_through_a_wrong_token_and_go_to_no_other_server() {
    let (remote, other) = (Remote::new(), Home::new());
    remote.set(Network::Down);
    let mut agent = Bridge::new(&remote.laptop);
    agent.tool("remember", json!({"content": "zebrafinch"}));
    agent.close();
    remote.set(Network::Up);
    assert!(!remote.laptop.has_on_disk(TOKEN));
    assert!(remote.laptop.fail(&["recall", "x", "--token", "wrong"]).contains("token"));
    remote.laptop.run(&["recall", "x", "--url", &other.start().url]);
    assert_eq!((other.texts().len(), remote.count()), (0, json!(0)));
    remote.laptop.run(&["recall", "x"]);
    assert_eq!(remote.server.texts(), ["zebrafinch"]);
}

#[test]
fn hooks_start_with_the_last_briefing_of_their_project_and_keep_what_they_capture() {
    let remote = Remote::new();
    let [oak, elm] = ["oak", "elm"].map(|name| remote.laptop.repository(name, &["cart.rs"]));
    oak.remember(&["Prices are in cents", "--pinned"]);
    let start = |folder: &crate::support::Folder<'_>, id: &str| {
        let event = json!({"session_id": id, "source": "startup"});
        folder.hook("claude-code", "SessionStart", event).to_string()
    };
    assert!(!start(&oak, "one").contains("cannot be reached"));

    remote.set(Network::Down);
    let last = start(&oak, "two");
    assert!(last.contains("Prices are in cents") && last.contains("under a minute old"), "{last}");
    let none = start(&elm, "three");
    assert!(none.contains("no earlier briefing") && !none.contains("cents"), "{none}");
    assert!(oak.agent().tool("session_start", json!({})).contains("Prices are in cents"));
    for _ in 0..2 {
        oak.hook(
            "claude-code --capture",
            "UserPromptSubmit",
            json!({"prompt": "Why is the total off?", "prompt_id": "p"}),
        );
    }

    remote.set(Network::Up);
    oak.run(&["recall", "total"]);
    assert_eq!(remote.count(), 2);
}

#[test]
fn a_client_connects_as_it_would_to_the_server() {
    let remote = Remote::new();
    let meta = json!({"_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }});
    let lists = ["tools/list", "prompts/list", "resources/templates/list"];
    let connect = || {
        let mut agent = Bridge::new(&remote.laptop);
        let earlier = ["2024-11-05", "2025-06-18", "1999-01-01"].map(initialize);
        let earlier = earlier.into_iter().chain(lists.map(|method| rpc(method, json!({}))));
        let later =
            lists.into_iter().chain(["server/discover"]).map(|method| rpc(method, meta.clone()));
        let without_caching = |mut reply: Value| {
            let result = reply["result"].as_object_mut().unwrap();
            result.retain(|name, _| !["ttlMs", "cacheScope"].contains(&name.as_str()));
            reply
        };
        Vec::from_iter(earlier.chain(later).map(|request| without_caching(agent.ask(request))))
    };
    let online = connect();
    remote.set(Network::Down);
    for (own, of_the_server) in connect().iter().zip(&online) {
        assert_eq!(own, of_the_server);
    }
}

#[test]
fn a_late_save_does_not_pass_for_newer_and_a_clock_that_is_ahead_is_ignored() {
    let home = Home::new();
    let http = home.start();
    let at = |time: &str| {
        let saved =
            http.with("lorekeep-saved-at", time).api("POST", "/memories", json!({"content": time}));
        http.get(&format!("/memories/{}", saved["id"].as_str().unwrap()))["at"]
            .as_str()
            .unwrap()
            .parse::<Timestamp>()
            .unwrap()
    };
    assert_eq!(at("2020-02-29T08:00:00Z").to_string(), "2020-02-29T08:00:00Z");
    assert!(at("2999-01-01T00:00:00Z") <= Timestamp::now());
    let (status, reply) = http.with("lorekeep-saved-at", "soon").send("GET", "/api/v1/stats", "");
    assert!(status == 400 && reply.to_string().contains("Lorekeep-Saved-At"), "{reply}");
}

#[test]
fn saves_and_links_go_under_another_token_only_when_it_takes_them_over() {
    let remote = Remote::new();
    let vault = remote.laptop.path().join("vault");
    std::fs::create_dir(&vault).unwrap();
    remote.laptop.run(&["link", vault.to_str().unwrap(), "--project", "global"]);
    remote.set(Network::Down);
    let mut agent = Bridge::new(&remote.laptop);
    agent.tool("remember", json!({"content": "zebrafinch"}));
    agent.close();
    std::fs::write(vault.join("diary.md"), "emu").unwrap();
    remote.set(Network::Up);
    let invitation = remote.server.json(&["invite", "bob"]);
    let other = invitation["token"].as_str().unwrap();
    remote.laptop.run(&["recall", "x", "--token", other]);
    assert!(remote.laptop.run(&["sync", "--token", other]).contains("--take-over"));
    let count = || Http::new(&remote.http.url, other).get("/stats")["memories"].take();
    assert_eq!(count(), 0);
    remote.laptop.run(&["sync", "--take-over", "--token", other]);
    assert_eq!(count(), 2);
}

#[test]
fn a_revision_that_waited_does_not_replace_a_later_one_by_someone_else() {
    let remote = Remote::new();
    let id = remote.http.api("POST", "/memories", json!({"content": "first"}))["id"].take();
    remote.set(Network::Down);
    let mut agent = Bridge::new(&remote.laptop);
    agent.tool("revise", json!({"id": id, "content": "waited"}));
    agent.close();
    let bob = Http::new(&remote.http.url, TOKEN).with("lorekeep-user", "bob");
    bob.api("PATCH", &format!("/memories/{}", id.as_str().unwrap()), json!({"content": "later"}));
    remote.set(Network::Up);
    assert!(remote.doctor().contains("while this revision waited"));
    assert_eq!(remote.server.texts(), ["later"]);
}
