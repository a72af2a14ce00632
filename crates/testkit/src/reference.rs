//! The pages of the docs that are generated from the code.

use std::path::Path;
use std::{env, fs};

/// Fails unless the page in `docs/reference` has this text. With `UPDATE_DOCS` set, writes it.
#[track_caller]
pub fn keep_reference(name: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference").join(name);
    let page = format!(
        "<!-- Generated from the code: UPDATE_DOCS=1 cargo test --workspace reference -->\n\n{text}"
    );
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).expect("the docs can be written");
    }
    let is_current = fs::read_to_string(&path).is_ok_and(|kept| kept == page);
    assert!(is_current, "docs/reference/{name} is out of date. Run this test with UPDATE_DOCS=1");
}

/// Text that stays text in a cell of a Markdown table.
pub fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('*', "\\*").replace('<', "\\<").replace('\n', " ")
}
