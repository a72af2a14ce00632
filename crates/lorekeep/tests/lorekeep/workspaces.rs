//! Which project a client is in: after a rename, and when it is started in another folder.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Bridge, Folder, Home, initialize, text_of, tool_call};

fn clone_of<'a>(folder: &Folder<'a>, name: &str, remote: &str) -> Folder<'a> {
    let clone =
        Folder { home: folder.home, repo: folder.clone_to(&folder.home.path().join(name), "") };
    clone.git(&format!("remote set-url origin git@example.com:{remote}"));
    clone
}

fn knows(folder: &Folder<'_>) -> bool {
    folder.run(&["recall", "prices"]).contains("cents")
}

#[test]
fn a_renamed_repository_keeps_its_project_and_forks_and_copies_stay_apart() {
    let home = Home::new();
    let shop = home.repository("shop", &["a.rs"]);
    shop.remember(&["Prices are in cents"]);
    let (teammate, from_template) =
        (clone_of(&shop, "theirs", "acme/shop"), clone_of(&shop, "new", "acme/shop"));
    from_template.remember(&["It builds with make"]);
    assert!(!knows(&clone_of(&shop, "fork", "mira/shop")));

    shop.git("remote set-url origin https://example.com/acme/storefront");
    let moved = home.path().join("storefront");
    std::fs::rename(&shop.root, &moved).unwrap();
    let shop = Folder { home: &home, repo: lorekeep_testkit::Repo::at(&moved, 5) };
    assert!(knows(&shop));
    assert!(
        shop.run(&["remember", "Tax is added last"]).contains(r#"the project is still "shop""#)
    );
    assert!(knows(&teammate));
    teammate.git("remote set-url origin git@example.com:acme/storefront");
    assert!(knows(&teammate));
    from_template.git("remote set-url origin git@example.com:acme/blog");
    assert!(!knows(&from_template));

    shop.git("remote rename origin upstream");
    shop.git("remote add origin git@example.com:mira/storefront");
    assert!(!knows(&shop), "it has become a fork");
}

#[test]
fn another_repository_in_the_same_folder_is_another_project() {
    let home = Home::new();
    let shop = home.repository("shop", &[]);
    shop.remember(&["Prices are in cents"]);
    std::fs::remove_dir_all(&shop.root).unwrap();
    let other = home.repository("shop", &[]);
    other.git("remote set-url origin git@example.com:other/thing");
    assert!(!knows(&other));
}

fn saved_in(agent: &mut Bridge) -> String {
    let reply = agent.tool("remember", json!({"content": "It happened", "kind": "event"}));
    reply.lines().next().unwrap().rsplit(' ').next().unwrap().trim_end_matches('.').to_owned()
}

#[test]
fn the_clients_roots_decide_and_may_change() {
    let home = Home::new();
    let folders = [home.repository("shop", &[]), home.repository("blog", &[])];
    let mut agent = Bridge::new(&home);
    let mut greeting = initialize("2025-11-25");
    greeting["params"]["capabilities"] = json!({"roots": {"listChanged": true}});
    agent.ask(greeting);
    let notify = |agent: &mut Bridge, method: &str| -> Value {
        agent.tell(
            json!({"jsonrpc": "2.0", "method": format!("notifications/{method}")}).to_string(),
        );
        let request = agent.hear();
        assert_eq!(request["method"], "roots/list");
        request["id"].clone()
    };
    for (method, folder) in ["initialized", "roots/list_changed"].into_iter().zip(&folders) {
        let id = notify(&mut agent, method);
        let uri = format!("file://{}", folder.root.display()).replace('o', "%6F");
        // The call is sent before the answer, and waits for it.
        agent.tell(tool_call("remember", json!({"content": "Prices are in cents"})).to_string());
        agent.tell(
            json!({"jsonrpc": "2.0", "id": id, "result": {"roots": [{"uri": uri}]}}).to_string(),
        );
        let name = folder.root.file_name().unwrap().to_str().unwrap();
        assert!(text_of(&agent.hear()).contains(&format!("in {name}.")));
    }
    notify(&mut agent, "roots/list_changed");
    assert_eq!(saved_in(&mut agent), "blog", "a client that does not answer is not waited for");
}

#[test]
fn else_the_workspace_variable_decides_and_else_the_session() {
    let home = Home::new();
    let (shop, blog) = (home.repository("shop", &["a.rs"]), home.repository("blog", &[]));
    let editor = home.path().join("Editor");
    std::fs::create_dir_all(editor.join("resources/app")).unwrap();
    std::fs::write(editor.join("resources/app/product.json"), "{}").unwrap();
    let started_in = |folder: &Path, workspace: &str| {
        Bridge::spawn(
            home.command(&["mcp"]).current_dir(folder).env("WORKSPACE_FOLDER_PATHS", workspace),
        )
    };
    let mut agent =
        started_in(&editor, &format!("{},{}", shop.root.display(), blog.root.display()));
    agent.tool("session_start", json!({"project": "other"}));
    assert_eq!(saved_in(&mut agent), "shop");

    let plain = home.path().join("bin");
    std::fs::create_dir(&plain).unwrap();
    for (folder, before) in [(home.path(), "globally"), (&editor, "globally"), (&plain, "bin")] {
        let mut agent = started_in(folder, "");
        assert_eq!(saved_in(&mut agent), before);
        for (session, project) in [
            (json!({"project": "notes"}), "notes"),
            (json!({"path": shop.root.join("a.rs")}), "shop"),
            (json!({"project": blog.root}), "blog"),
        ] {
            assert!(agent.tool("session_start", session).contains(&format!("in {project}")));
            assert_eq!(saved_in(&mut agent), project);
        }
    }
    let mut agent = shop.agent();
    agent.tool("session_start", json!({"project": "notes"}));
    assert_eq!(saved_in(&mut agent), "shop");
}
