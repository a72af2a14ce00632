//! Which files a note is tied to.

use lorekeep_checkout::{Checkout, Subject};
use lorekeep_types::{MissingPath, TiedNote};

use crate::fixture::Tree;

fn tied(note: &TiedNote) -> Vec<&str> {
    note.tie.as_ref().unwrap().files().iter().map(|file| file.path.as_str()).collect()
}

#[test]
fn a_text_names_files_as_people_write_them() {
    let tree = Tree::with(&[
        "src/db.rs",
        "a/mod.rs",
        "b/mod.rs",
        "Makefile",
        "app/[id]/page.tsx",
        "my docs/plan.md",
        ".github/ci.yml",
    ]);
    tree.write(".gitignore", ".env\n");
    tree.write(".env", "KEY=1");
    let absolute = format!("Open {}/src/db.rs first", tree.root.display());
    let cases: [(&str, &[&str]); 11] = [
        ("The pool is in src/db.rs.", &["src/db.rs"]),
        ("See (db.rs:42), or src\\db.rs#L7", &["src/db.rs"]),
        (&absolute, &["src/db.rs"]),
        ("连接池在src/db.rs里", &["src/db.rs"]),
        ("The Makefile runs .github/ci.yml", &["Makefile", ".github/ci.yml"]),
        ("app/[id]/page.tsx follows `my docs/plan.md`", &["app/[id]/page.tsx", "my docs/plan.md"]),
        ("Everything in a/ is generated", &["a"]),
        ("Two files are called mod.rs", &[]),
        ("Use Node.js and/or Deno, e.g. from https://example.com/src/db.rs", &[]),
        ("Keys are in .env, and not in .git/config", &[]),
        ("Never read ../shop/../../etc/passwd or /etc/passwd", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(tied(&tree.save(None, text)), expected, "{text}");
    }
    assert_eq!(tied(&tree.save(Some("b"), "Its mod.rs is generated")), ["b", "b/mod.rs"]);
}

#[test]
fn a_path_is_read_from_the_callers_folder() {
    let tree = Tree::with(&["api/src/db.rs", "src/db.rs"]);
    let checkout = Checkout::open(&tree.root, &tree.root.join("api"), tree.scratch()).unwrap();
    for (given, expected) in [
        ("src/db.rs", "api/src/db.rs"),
        ("api/src/db.rs", "api/src/db.rs"),
        ("../src/db.rs", "src/db.rs"),
    ] {
        let state =
            checkout.state_for(&Subject { path: Some(given), ..Subject::default() }).unwrap();
        assert_eq!(state.tie.unwrap().files()[0].path, expected);
    }
}

#[test]
fn a_path_that_is_not_there_gets_the_nearest_file() {
    let tree = Tree::with(&["src/store/pool.rs", "src/orders.rs", "tests/orders.rs", "old.rs"]);
    tree.rename("old.rs", "src/new.rs");
    tree.commit();
    let missing = |path| {
        tree.open().state_for(&Subject { path: Some(path), ..Subject::default() }).unwrap().missing
    };
    let nearest = |path: &str| Some(MissingPath::Nearest(Some(path.to_owned())));
    assert_eq!(missing("src/order.rs"), nearest("src/orders.rs"));
    assert_eq!(missing("src/pool.rs"), nearest("src/store/pool.rs"));
    assert_eq!(missing("SRC/Orders.ts"), nearest("src/orders.rs"));
    assert_eq!(missing("old.rs"), Some(MissingPath::MovedTo("src/new.rs".to_owned())));
    assert_eq!(missing("docs/xylophone.md"), Some(MissingPath::Nearest(None)));
    assert_eq!([missing("src"), missing("/elsewhere/a.rs")], [None, None]);
    assert_eq!(tree.open().check(&tree.note_on("src/order.rs")), None);
}

#[cfg(unix)]
#[test]
fn a_stored_tie_cannot_lead_out_of_the_working_tree() {
    let tree = Tree::with(&["a.rs"]);
    let mut note = tree.note_on("a.rs");
    std::fs::copy(tree.root.join("a.rs"), tree.scratch().join("a.rs")).unwrap();
    std::os::unix::fs::symlink(tree.scratch(), tree.root.join("out")).unwrap();
    let file = note.tie.as_ref().unwrap().files()[0].clone();
    for path in
        ["../a.rs".to_owned(), "out/a.rs".to_owned(), format!("{}/a.rs", tree.scratch().display())]
    {
        note.tie.as_mut().unwrap().files =
            Some(vec![lorekeep_types::TiedFile { path, ..file.clone() }]);
        assert_ne!(tree.state(&note), "current");
    }
}
