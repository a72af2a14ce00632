//! Checkouts that lack part of the history or of the files.

use lorekeep_checkout::Repository;

use crate::fixture::Tree;

#[test]
fn a_shallow_clone_knows_what_is_as_it_was_and_learns_the_rest_when_deepened() {
    let paths = ["same.rs", "edited.rs", "moved.rs", "deleted.rs"];
    let tree = Tree::with(&paths);
    let notes = paths.map(|path| tree.note_on(path));
    tree.edit("edited.rs", ", 3);", ", 33);");
    tree.rename("moved.rs", "here.rs");
    tree.git("rm --quiet deleted.rs");
    tree.commit();
    tree.commit();
    let shallow = tree.cloned("shallow", "--depth=1");
    assert_eq!(
        notes.each_ref().map(|note| shallow.state(note)),
        ["current", "unknown", "moved here.rs", "unknown"]
    );
    shallow.git("fetch --quiet --unshallow");
    assert_eq!(
        notes.map(|note| shallow.state(&note)),
        ["current", "changed +1 -1 01-02", "moved here.rs 01-02", "gone 01-02"]
    );
}

#[test]
fn a_clone_without_old_trees_or_blobs_raises_no_alarm() {
    let tree = Tree::with(&["src/a.rs", "src/b.rs"]);
    let notes = [tree.note_on("src/a.rs"), tree.note_on("src/b.rs")];
    tree.edit("src/b.rs", ", 3);", ", 33);");
    tree.rename("src/b.rs", "src/c.rs");
    tree.commit();
    tree.git("config uploadpack.allowFilter true");
    for (name, filter) in [("blobless", "--filter=blob:none"), ("treeless", "--filter=tree:0")] {
        let partial = tree.cloned(name, filter);
        assert_eq!(
            notes.each_ref().map(|note| partial.state(note)),
            ["current", "unknown"],
            "{name}"
        );
    }
}

#[test]
fn rewritten_history_flags_only_what_differs() {
    let tree = Tree::with(&["a.rs", "b.rs"]);
    tree.write_source("c.rs");
    tree.commit();
    let notes = ["a.rs", "b.rs", "c.rs"].map(|path| tree.note_on(path));
    tree.git("commit --quiet --amend --message=Reworded");
    tree.edit("b.rs", ", 3);", ", 33);");
    tree.commit();
    assert_eq!(
        notes.each_ref().map(|note| tree.state(note)),
        ["current", "changed +1 -1 01-03", "current"]
    );
    tree.git("reflog expire --expire=now --all");
    tree.git("gc --quiet --prune=now");
    assert_eq!(notes.map(|note| tree.state(&note)), ["current", "changed +1 -1 01-03", "current"]);
}

#[test]
fn what_a_teammate_has_not_committed_is_unknown_to_me() {
    let tree = Tree::with(&["a.rs"]);
    let mine = tree.cloned("mine", "");
    tree.edit("a.rs", ", 3);", ", 33);");
    tree.write_source("new.rs");
    assert_eq!(
        ["a.rs", "new.rs"].map(|path| mine.state(&tree.note_on(path))),
        ["unknown", "unknown"]
    );
}

#[test]
fn another_repositorys_files_are_not_mistaken_for_ours() {
    let (theirs, ours) = (Tree::with(&["README.md", "a.rs"]), Tree::with(&["b.rs"]));
    ours.write("README.md", "Another project");
    ours.commit();
    assert_eq!(
        ["README.md", "a.rs"].map(|path| ours.state(&theirs.note_on(path))),
        ["unknown", "unknown"]
    );
}

#[test]
fn a_submodule_that_is_not_checked_out_is_unknown() {
    let (library, tree) = (Tree::with(&["lib.rs"]), Tree::with(&["a.rs"]));
    tree.git(&format!("submodule --quiet add {} vendor", library.root.display()));
    tree.commit();
    let note = tree.note_on("vendor/lib.rs");
    assert_eq!([tree.state(&note), tree.cloned("bare", "").state(&note)], ["current", "unknown"]);
    tree.edit("vendor/lib.rs", ", 3);", ", 3);\nmore();");
    assert_eq!(tree.state(&note), "changed 20>21");
    tree.git("submodule --quiet deinit --force vendor");
    assert_eq!(tree.state(&note), "unknown");
    tree.git("mv vendor third");
    tree.commit();
    assert_eq!(tree.state(&note), "unknown");
}

#[test]
fn a_sparse_checkout_still_has_the_files_that_it_leaves_out() {
    let tree = Tree::with(&["api/a.rs", "web/b.rs"]);
    let notes = [tree.note_on("web/b.rs"), tree.note_on("web")];
    tree.git("sparse-checkout set api");
    assert!(!tree.root.join("web").exists());
    assert_eq!(notes.map(|note| tree.state(&note)), ["current", "current"]);
}

#[test]
fn a_repository_with_sha_256_ids_is_checked_too() {
    let tree = Tree::empty();
    std::fs::remove_dir_all(tree.root.join(".git")).unwrap();
    tree.git("init --quiet --initial-branch=main --object-format=sha256");
    tree.write_source("a.rs");
    tree.commit();
    let note = tree.note_on("a.rs");
    tree.rename("a.rs", "b.rs");
    tree.commit();
    assert_eq!(tree.state(&note), "moved b.rs 01-02");
}

#[test]
fn a_clone_is_the_same_after_a_rename_and_another_as_a_copy_or_a_fork() {
    let tree = Tree::with(&["a.rs"]);
    let known_as = |tree: &Tree| {
        Repository::at(&tree.root).map(|own| (own.identity, own.clone.unwrap())).unwrap()
    };
    tree.git("remote add origin https://user:secret@Example.com/Acme/Shop.git");
    let (identity, clone) = known_as(&tree);
    assert_eq!(identity, "example.com/acme/shop");
    tree.git("remote set-url origin git@example.com:acme/store");
    assert_eq!(known_as(&tree), ("example.com/acme/store".to_owned(), clone.clone()));
    assert_eq!(known_as(&tree.worktree("other")), known_as(&tree));
    assert_ne!(known_as(&tree.cloned("copy", "")).1, clone);
    tree.git("remote add upstream git@example.com:acme/shop");
    assert_ne!(known_as(&tree).1, clone);
}
