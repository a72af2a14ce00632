//! Notes from one branch, seen from another.

use lorekeep_types::TiedNote;

use crate::fixture::Tree;

/// Returns a note on a file that the branch `retry` adds, and one that names no code. Main has gone on too.
fn with_a_branch() -> (Tree, [TiedNote; 2]) {
    let tree = Tree::with(&["a.rs", "b.rs"]);
    tree.git("switch --quiet --create retry");
    tree.write_source("retry.rs");
    tree.edit("a.rs", ", 3);", ", 3);\nretry_three_times();");
    tree.commit();
    let notes = [tree.note_on("retry.rs"), tree.save(None, "We retry three times")];
    assert_eq!(notes.each_ref().map(|note| tree.check(note).unmerged_branch), [None, None]);
    tree.git("switch --quiet main");
    tree.edit("b.rs", ", 3);", ", 33);");
    tree.commit();
    (tree, notes)
}

#[test]
fn a_note_is_labelled_until_its_branch_is_merged_squashed_or_rebased_in() {
    let merges: [&[&str]; 4] = [
        &["merge --quiet retry"],
        &["merge --quiet --squash retry", "commit --quiet --message=Squashed"],
        &["rebase --quiet main retry", "switch --quiet main", "merge --quiet --ff-only retry"],
        &["cherry-pick retry"],
    ];
    for steps in merges {
        let (tree, notes) = with_a_branch();
        let states = |tree: &Tree| notes.each_ref().map(|note| tree.state(note));
        assert_eq!(states(&tree), ["unknown on retry", "unknown on retry"], "{steps:?}");
        let teammate = tree.cloned("teammate", "--single-branch");
        assert_eq!(states(&teammate), states(&tree), "{steps:?}");
        steps.iter().for_each(|step| drop(tree.git(step)));
        tree.git("branch --quiet -D retry");
        teammate.git("pull --quiet");
        for tree in [&tree, &teammate] {
            assert_eq!(states(tree), ["current", "unknown"], "{steps:?}");
        }
        // It stays merged when main undoes all that it did.
        tree.git("rm --quiet retry.rs");
        tree.edit("a.rs", "retry_three_times();", "");
        tree.commit();
        teammate.git("pull --quiet");
        for tree in [&tree, &teammate] {
            assert_eq!(states(tree), ["gone 01-04", "unknown"], "{steps:?}");
        }
    }
}

#[test]
fn a_note_from_before_the_branchs_first_commit_belongs_to_it_too() {
    let tree = Tree::with(&["a.rs"]);
    let other = tree.worktree("retry");
    let early = other.save(None, "We will retry");
    other.edit("a.rs", ", 3);", ", 3);\nretry_three_times();");
    let dirty = other.note_on("a.rs");
    assert_eq!([tree.state(&early), tree.state(&dirty)], ["unknown", "unknown on retry"]);
    other.commit();
    assert_eq!([tree.state(&early), tree.state(&dirty)], ["unknown on retry", "unknown on retry"]);
    tree.git("merge --quiet --squash retry");
    tree.commit();
    assert_eq!([tree.state(&early), tree.state(&dirty)], ["unknown", "current"]);
}

#[test]
fn later_work_on_a_merged_branch_does_not_bring_the_label_back() {
    let (tree, [note, _]) = with_a_branch();
    tree.git("merge --quiet retry");
    tree.git("switch --quiet retry");
    tree.write_source("more.rs");
    tree.commit();
    tree.git("switch --quiet main");
    assert_eq!(tree.state(&note), "current");
}

#[test]
fn a_result_belongs_to_one_checkout() {
    let tree = Tree::with(&["a.rs", "b.rs"]);
    let other = tree.worktree("cleanup");
    tree.write_source("later.rs");
    tree.edit("b.rs", ", 3);", ", 33);");
    tree.commit();
    let notes = ["a.rs", "b.rs", "later.rs"].map(|path| tree.note_on(path));
    other.git("rm --quiet a.rs");
    other.commit();
    assert_eq!(notes.each_ref().map(|note| tree.state(note)), ["current"; 3]);
    assert_eq!(notes.map(|note| other.state(&note)), ["gone 01-10", "unknown", "unknown"]);
}

#[test]
fn a_detached_head_is_checked_forwards_and_raises_no_alarm_backwards() {
    let tree = Tree::with(&["a.rs"]);
    tree.edit("a.rs", ", 3);", ", 33);");
    tree.write_source("b.rs");
    tree.commit();
    let later = [tree.note_on("a.rs"), tree.note_on("b.rs")];
    tree.git("checkout --quiet HEAD~1");
    assert_eq!(later.map(|note| tree.state(&note)), ["unknown", "unknown"]);
    let earlier = tree.note_on("a.rs");
    tree.git("switch --quiet main");
    assert_eq!(tree.state(&earlier), "changed +1 -1 01-02");
}

#[test]
fn a_squash_is_recognised_though_the_branch_renamed_its_file() {
    let tree = Tree::with(&["a.rs"]);
    tree.git("switch --quiet --create retry");
    tree.write_source("draft.rs");
    tree.commit();
    let note = tree.note_on("draft.rs");
    tree.rename("draft.rs", "retry.rs");
    tree.commit();
    tree.git("switch --quiet main");
    tree.git("merge --quiet --squash retry");
    tree.commit();
    tree.git("branch --quiet -D retry");
    assert_eq!(tree.state(&note), "moved retry.rs");
}
