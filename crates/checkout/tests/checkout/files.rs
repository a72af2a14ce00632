//! What becomes of a note's file along one branch.

use std::fs;

use crate::fixture::Tree;

#[test]
fn a_change_says_how_much_and_since_when() {
    let tree = Tree::with(&["a.rs", "b.rs"]);
    let note = tree.note_on("a.rs");
    tree.edit("b.rs", "3);", "33);");
    tree.commit();
    assert_eq!(tree.state(&note), "current");
    tree.edit("a.rs", ", 3);", ", 33);\nmore();");
    assert_eq!(tree.state(&note), "changed +2 -1 uncommitted");
    tree.commit();
    tree.edit("a.rs", ", 4);", ", 44);");
    (0..5).for_each(|_| tree.commit());
    assert_eq!(tree.state(&note), "changed +3 -2 01-03");
    tree.git("checkout HEAD~7 -- a.rs");
    assert_eq!(tree.state(&note), "current");
}

#[test]
fn line_endings_blank_lines_and_a_byte_order_mark_are_no_change() {
    let tree = Tree::with(&["a.rs"]);
    let note = tree.note_on("a.rs");
    tree.edit("a.rs", "\n", " \r\n\r\n");
    tree.edit("a.rs", "call(a_rs, 0)", "\u{FEFF}call(a_rs, 0)");
    assert_eq!(tree.state(&note), "current");
}

#[test]
fn a_note_follows_its_file_until_nothing_of_the_first_text_is_left() {
    let tree = Tree::with(&["src/a.rs", "src/b.rs"]);
    let note = tree.note_on("src/a.rs");
    tree.rename("src/a.rs", "src/orders.rs");
    assert_eq!(tree.state(&note), "moved src/orders.rs uncommitted");
    assert_eq!(tree.open().former_names("src/orders.rs").unwrap().0, ["src/a.rs"]);
    tree.commit();
    tree.edit("src/orders.rs", "call(", "run(");
    tree.commit();
    tree.rename("src", "lib/core");
    tree.commit();
    assert_eq!(tree.state(&note), "moved lib/core/orders.rs +20 -20 01-02");
    let (paths, folders) = tree.open().former_names("lib/core/orders.rs").unwrap();
    assert_eq!(
        (paths, folders),
        (vec!["src/orders.rs".to_owned(), "src/a.rs".to_owned()], vec!["src".to_owned()])
    );
    tree.git("rm --quiet lib/core/orders.rs");
    assert_eq!(tree.state(&note), "gone uncommitted");
    tree.commit();
    assert_eq!(tree.state(&note), "gone 01-05");
    assert!(tree.check(&note).is_obsolete);
}

#[test]
fn a_deleted_file_is_not_taken_for_its_twin_that_moved() {
    let tree = Tree::with(&["a.rs"]);
    fs::copy(tree.root.join("a.rs"), tree.root.join("b.rs")).unwrap();
    tree.edit("b.rs", ", 3);", ", 33);");
    tree.commit();
    let notes = [tree.note_on("a.rs"), tree.note_on("b.rs")];
    tree.git("rm --quiet a.rs");
    tree.rename("b.rs", "c.rs");
    tree.write_source("unrelated.rs");
    tree.commit();
    assert_eq!(notes.map(|note| tree.state(&note)), ["gone 01-03", "moved c.rs 01-03"]);
}

#[test]
fn a_move_is_followed_through_a_merged_branch_and_through_a_copy() {
    let tree = Tree::with(&["a.rs", "b.rs"]);
    let notes = [tree.note_on("a.rs"), tree.note_on("b.rs")];
    tree.git("switch --quiet --create tidy");
    tree.rename("a.rs", "orders.rs");
    tree.commit();
    tree.edit("orders.rs", "call(", "run(");
    tree.commit();
    tree.git("switch --quiet main");
    tree.git("merge --quiet --no-ff tidy");
    fs::copy(tree.root.join("b.rs"), tree.root.join("stock.rs")).unwrap();
    tree.commit();
    tree.git("rm --quiet b.rs");
    tree.commit();
    assert_eq!(notes.map(|note| tree.check(&note).moved_to.unwrap()), ["orders.rs", "stock.rs"]);
    assert_eq!(tree.open().former_names("orders.rs").unwrap().0, ["a.rs"]);
}

#[test]
fn a_folder_is_followed_but_never_changed() {
    let tree = Tree::with(&["api/a.rs", "api/b.rs", "api/v1/c.rs", "web/d.rs"]);
    tree.write(".gitignore", "*.o\n");
    let (api, web) = (tree.note_on("api"), tree.note_on("web/"));
    tree.edit("api/a.rs", ", 3);", ", 33);");
    tree.commit();
    assert_eq!(tree.state(&api), "current");
    tree.rename("api", "services/orders");
    assert_eq!(tree.state(&api), "moved services/orders uncommitted");
    tree.write("web/left.o", "build output");
    tree.git("rm --quiet web/d.rs");
    tree.commit();
    assert_eq!([tree.state(&api), tree.state(&web)], ["moved services/orders 01-03", "gone 01-03"]);
    assert_eq!(tree.open().former_names("services/orders").unwrap().0, ["api"]);
}

#[test]
fn committing_what_a_note_saw_is_no_change() {
    let tree = Tree::with(&["a.rs"]);
    tree.edit("a.rs", ", 3);", ", 33);");
    tree.write_source("new.rs");
    let notes = [tree.note_on("a.rs"), tree.note_on("new.rs")];
    tree.commit();
    assert_eq!(notes.each_ref().map(|note| tree.state(note)), ["current", "current"]);
    tree.commit();
    tree.edit("a.rs", ", 4);", ", 44);");
    tree.rename("new.rs", "newer.rs");
    tree.commit();
    assert_eq!(
        notes.map(|note| tree.state(&note)),
        ["changed +1 -1 01-04", "moved newer.rs 01-04"]
    );
}

#[test]
fn files_that_were_never_committed_are_checked_where_they_were() {
    for tree in [Tree::empty(), Tree::with(&["old.rs"])] {
        ["a.rs", "b.rs", "c.rs"].iter().for_each(|path| tree.write_source(path));
        let notes = ["a.rs", "b.rs", "c.rs"].map(|path| tree.note_on(path));
        tree.edit("a.rs", ", 3);", ", 3);\nmore();");
        tree.rename("b.rs", "d.rs");
        fs::remove_file(tree.root.join("c.rs")).unwrap();
        assert_eq!(notes.map(|note| tree.state(&note)), ["changed 20>21", "moved d.rs", "gone"]);
    }
}

#[test]
fn one_gone_mention_flags_a_note_but_only_its_subject_or_all_make_it_obsolete() {
    let tree = Tree::with(&["a.rs", "b.rs", "c.rs"]);
    let notes = [
        tree.save(Some("a.rs"), "Like b.rs"),
        tree.save(Some("b.rs"), "Like a.rs"),
        tree.save(None, "See b.rs and c.rs"),
    ];
    tree.git("rm --quiet b.rs c.rs");
    tree.commit();
    let checks = notes.map(|note| tree.check(&note));
    assert!(checks.iter().all(|check| check.state.to_string() == "gone" && check.path.as_deref() == Some("b.rs")));
    assert_eq!(checks.map(|check| check.is_obsolete), [false, true, true]);
}

#[test]
fn a_damaged_list_of_commits_is_made_again() {
    let tree = Tree::with(&["a.rs"]);
    let note = tree.note_on("a.rs");
    tree.rename("a.rs", "b.rs");
    tree.commit();
    assert_eq!(tree.state(&note), "moved b.rs 01-02");
    let cache = tree.scratch().join(&note.tie.as_ref().unwrap().worktree);
    let mut bytes = fs::read(&cache).unwrap();
    bytes[30] ^= 1;
    fs::write(&cache, bytes).unwrap();
    assert_eq!(tree.state(&note), "moved b.rs 01-02");
}

#[test]
fn work_that_was_stashed_or_committed_elsewhere_is_unknown() {
    let steps: [&[&str]; 3] = [
        &["stash --quiet --include-untracked"],
        &[
            "switch --quiet --create retry",
            "add --all",
            "commit --quiet --message=Retry",
            "switch --quiet main",
        ],
        &["add --all", "commit --quiet --message=Retry", "checkout --quiet HEAD~1"],
    ];
    for steps in steps {
        let tree = Tree::with(&["a.rs"]);
        tree.edit("a.rs", ", 3);", ", 33);");
        tree.write_source("new.rs");
        let notes = [tree.note_on("a.rs"), tree.note_on("new.rs")];
        tree.edit("new.rs", ", 3);", ", 33);");
        steps.iter().for_each(|step| drop(tree.git(step)));
        assert_eq!(notes.map(|note| tree.state(&note)), ["unknown", "unknown"], "{steps:?}");
    }
}

#[test]
fn an_edit_that_was_committed_and_then_reverted_is_a_change() {
    let tree = Tree::with(&["a.rs"]);
    tree.edit("a.rs", ", 3);", ", 33);");
    let note = tree.note_on("a.rs");
    tree.commit();
    tree.git("revert HEAD");
    assert_eq!(tree.state(&note), "changed +1 -1 01-03");
}

#[test]
fn a_file_that_git_no_longer_tracks_is_not_gone() {
    let tree = Tree::with(&["local.cfg"]);
    let note = tree.note_on("local.cfg");
    tree.write(".gitignore", "local.cfg\n");
    tree.git("rm --quiet --cached local.cfg");
    tree.commit();
    assert_eq!(tree.state(&note), "current");
    tree.edit("local.cfg", ", 3);", ", 33);");
    assert_eq!(tree.state(&note), "unknown");
}

#[test]
fn a_note_that_came_before_its_file_is_checked_once_that_is_there() {
    let tree = Tree::with(&["a.rs"]);
    let note = tree.note_on("later.rs");
    tree.write_source("later.rs");
    tree.commit();
    assert_eq!(tree.state(&note), "current");
    tree.git("rm --quiet later.rs");
    let confirmed = tree.note_on("later.rs");
    tree.commit();
    assert_eq!((tree.state(&note).as_str(), tree.open().check(&confirmed)), ("gone 01-03", None));
}
