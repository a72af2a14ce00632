//! PDF, Word and HTML.

use std::fs;

use serde_json::json;

use crate::{fixture, read, read_path, refusal};

#[test]
fn a_pdf_gives_a_memory_for_each_page() {
    let read = read_path(&fixture("documents/handbook.pdf"));
    assert_eq!(
        read.memories("title"),
        json!([["handbook › page 1"], ["handbook › page 2"], ["handbook › page 3"]])
    );
    let row = read
        .texts()
        .into_iter()
        .flat_map(str::lines)
        .find(|line| line.contains("Ines Duarte"))
        .unwrap();
    assert!(row.contains("Ledger") && row.contains("7410"), "{row}");
}

#[test]
fn a_document_that_cannot_be_read_says_why_and_costs_no_other() {
    read_path(&fixture("documents")).assert_reasons(&[
        "locked.pdf: failed: it is locked",
        "scanned.pdf: failed: it is scanned",
    ]);
    for name in ["handbook.pdf", "plan.docx"] {
        let bytes = fs::read(fixture("documents").join(name)).unwrap();
        assert!(refusal(name, &bytes[..200]).contains("it is damaged"), "{name}");
    }
    assert!(refusal("a.html", "<div>".repeat(5000)).contains("cannot be read as HTML"));
}

#[test]
fn word_gives_a_memory_for_each_section_with_its_changes_accepted() {
    let read = read_path(&fixture("documents/plan.docx"));
    let all = read.texts().concat();
    assert!(all.contains("The cutover is on Monday.") && all.contains("PostgreSQL"), "{all}");
    let titles = read.memories("title").to_string();
    assert!(read.texts().len() > 1 && titles.contains("plan › "), "{titles}");
}

#[test]
fn html_gives_its_sections_in_the_encoding_that_it_names() {
    let page = b"<meta charset=windows-1252><style>p{}</style><nav>Home</nav><h1>Caf\xE9</h1><p>Q&amp;A <private>hush</private>at nine
        <script>run()</script><h2>Prices</h2><ul><li>Tea: 2 \x80 &lt;private&gt;hush</ul>";
    assert_eq!(
        read("menu.html", page).memories("title content"),
        json!([["menu › Café", "Q&A at nine"], ["menu › Café › Prices", "* Tea: 2 €"]])
    );
}

#[test]
fn html_keeps_row_headers_and_preformatted_text() {
    let page = "<h1>Setup</h1><table>\n<thead><tr>\n<th>Name</th>\n<th>Role</th></tr></thead>\n<tr><th>Ines<td><p>Admin</table><pre># install it\nmake</pre>";
    let expected = "|Name|Role|\n|---|---|\n|Ines|Admin|\n\n````\n# install it\nmake\n````";
    assert_eq!(read("a.html", page).texts(), [expected]);
}

#[test]
fn a_number_on_its_own_line_and_a_line_break_are_kept() {
    assert!(read_path(&fixture("documents/invoice.pdf")).texts()[0].contains("4200"));
    let address = read_path(&fixture("documents/address.docx"));
    assert_eq!(address.texts(), ["Flat 4  \n12 High Street\n\n\\# of keys is 5"]);
}
