//! Notes that have no tie, as those of the first release.

use jiff::Timestamp;
use lorekeep_types::TiedNote;

use crate::fixture::{Tree, untied};

fn evening(day: u8) -> Timestamp {
    format!("2026-01-{day:02}T20:00:00Z").parse().unwrap()
}

#[test]
fn a_note_is_checked_against_the_commit_of_its_date() {
    let tree = Tree::with(&["src/a.rs", "src/b.rs", "src/c.rs"]);
    tree.edit("src/a.rs", ", 3);", ", 33);");
    tree.commit();
    tree.rename("src/b.rs", "src/d.rs");
    tree.git("rm --quiet src/c.rs");
    tree.commit();
    let state = |path, text, day| tree.state(&untied(path, text, evening(day)));
    assert_eq!(state(Some("src/a.rs"), "", 1), "changed +1 -1 01-02");
    assert_eq!(state(Some("src/a.rs"), "", 2), "current");
    assert_eq!(state(None, "The pool is in src/b.rs:14.", 2), "moved src/d.rs 01-03");
    assert_eq!(state(None, "c.rs is generated", 2), "gone 01-03");
    assert_eq!(state(Some("src/c.rs"), "", 9), "gone 01-03", "its path was dead already");
    assert_eq!(state(Some("src/d.rs"), "", 1), "current", "its file came later");
    assert_eq!(state(Some("src/never.rs"), "", 2), "unknown");
    assert_eq!(
        tree.open().check(&untied(None, "We removed src/c.rs and use Node.js", evening(9))),
        None
    );
    let shallow = tree.cloned("shallow", "--depth=1");
    assert_eq!(shallow.state(&untied(Some("src/c.rs"), "", evening(1))), "unknown");
}

#[test]
fn a_file_that_nobody_has_written_since_the_note_is_current() {
    let tree = Tree::with(&["a.rs"]);
    tree.edit("a.rs", ", 3);", ", 33);");
    let file = std::fs::File::options().write(true).open(tree.root.join("a.rs")).unwrap();
    file.set_modified(evening(1).try_into().unwrap()).unwrap();
    tree.commit();
    assert_eq!(tree.state(&untied(Some("a.rs"), "", evening(1))), "current");
}

#[test]
fn the_reflog_says_what_was_checked_out_on_this_machine() {
    let tree = Tree::with(&["a.rs"]);
    tree.edit("a.rs", ", 3);", ", 33);");
    tree.commit();
    tree.git("checkout --quiet HEAD~1");
    let note = untied(Some("a.rs"), "", evening(3));
    lorekeep_testkit::Repo::at(&tree.root, 5).git("switch --quiet main");
    assert_eq!(tree.state(&note), "current");
    assert_eq!(tree.state(&TiedNote { is_from_here: true, ..note }), "changed +1 -1 01-02");
}
