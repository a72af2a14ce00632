//! Each command that stands for an operation, run as a person would.

use crate::support::{Home, first_id};

#[test]
fn a_memory_a_session_a_graph_and_a_project_are_managed_from_the_shell() {
    let home = Home::new();
    let id = first_id(&home.run(&["remember", "Staging listens on 8081", "--project", "a/b"]))
        .to_owned();
    let script = [
        ("remember Staging listens on 8082 --project a/b --pin", "likely contradiction"),
        ("conflict list", "Conflict 1: likely contradiction"),
        ("conflict resolve 1 later", "superseded by"),
        ("revise ID Staging is gone --tags x,y --version 1", "Changed: content, tags"),
        ("history ID", "8081"),
        ("inspect ID --version 1", "This is a past version"),
        ("forget ID --reason wrong", "lorekeep undelete"),
        ("list --state trash", "in the trash since"),
        ("undelete ID", "back from the trash"),
        ("bulk tag --ids ID --add z", "1 memory matched; 1 changed."),
        ("list --pinned=false -n 1 --tags z", "#x · #y · #z"),
        ("stats --by tag,kind", "By kind: fact (2)"),
        ("session start fix staging --project a/b", "Pinned:"),
        ("session list --state open", "Task: fix staging"),
        ("session end Fixed it --handoff Rest --project a/b", "client cli"),
        ("briefing --project a/b", "Last handoff:"),
        ("relate src/db.rs reads pg --type file", "src/db.rs -reads-> pg"),
        ("relate postgres", "Tracked:"),
        ("entity merge pg postgres", "also pg"),
        ("entity edit src/db.rs --properties {\"lines\":9}", "{\"lines\":9}"),
        ("entity show src/db.rs", "(file)"),
        ("explore pg --depth 1", "src/db.rs -reads-> postgres"),
        ("entity delete pg", "postgres"),
        ("entity list --type file", "src/db.rs"),
        ("project create other --description Spare", "Spare"),
        ("project rename a/b shop", "Project shop"),
        ("project edit shop --persistent", "persistent"),
        ("project merge shop other", "4 memories were affected"),
        ("project show other", "Recognised by: a/b, shop"),
        ("project delete other", "deleted"),
        ("project restore other", "4 memories"),
        ("project list", "other · 4 memories"),
        ("bulk delete --kind checkpoint --dry-run", "2 would change"),
        ("purge ID", "1 changed"),
    ];
    for (command, expected) in script {
        let output = home.run(&command.replace("ID", &id).split(' ').collect::<Vec<_>>());
        assert!(output.contains(expected), "{command}: {output}");
    }
    let session = home.json(&["session", "list"])["sessions"][0]["id"].as_str().unwrap().to_owned();
    assert!(home.run(&["session", "show", &session]).contains("Fixed it"));
    home.run(&["session", "delete", &session]);
    assert!(home.fail(&["session", "show", &session]).contains("No session"));
    assert!(home.fail(&["bulk", "delete"]).contains("The filter is empty"));
}

#[test]
fn a_note_with_a_past_date_is_not_offered_as_replacing_a_later_one() {
    let home = Home::new();
    home.run(&["remember", "Staging listens on 8082", "--at", "2026-06-02"]);
    let reply = home.run(&["remember", "Staging listens on 8081", "--at", "2026-01-10"]);
    assert!(reply.contains("A later memory may replace it:") && reply.contains("8082"), "{reply}");
    assert!(!reply.contains("--supersedes"), "{reply}");
    // A note that is reworded today keeps its date, but is later than both.
    let reply = home.run(&["revise", first_id(&reply), "Staging listens on 8083"]);
    assert!(reply.contains("It may replace:") && !reply.contains("A later"), "{reply}");
    let reply = home.run(&["remember", "Staging listens on 8084", "--at", "2026-03-01"]);
    assert!(reply.contains("8083") && !reply.contains("--supersedes"), "{reply}");
}
