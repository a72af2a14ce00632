//! CSV and JSON Lines as people really save them.

use std::io::Write;

use flate2::write::GzEncoder;
use lorekeep_transfer::{DateOrder, Options};
use serde_json::json;

use crate::{options, read, refusal, try_read};

const CLEAN: &str = "content,tags,date,ticket\n\"Zoë rows, \"\"often\"\"\nat dawn\",\"a,b\",2026-03-14,7\n=1+1,,2026-12-01,\n";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = read("a.csv", CLEAN);
    assert_eq!(
        clean.memories("content tags at metadata"),
        json!([
            ["Zoë rows, \"often\"\nat dawn", ["a", "b"], "2026-03-14T00:00:00Z", {"ticket": "7"}],
            ["=1+1", [], "2026-12-01T00:00:00Z", {}]
        ])
    );
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(bytes))
    };
    let mut gzip = GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let dated = |one, other| CLEAN.replace("2026-03-14", one).replace("2026-12-01", other);
    let texts = [
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        format!("Notes,,,\n\n{CLEAN}\n,,,\n"),
        "Content;Tags;Date;Ticket\n\"Zoë rows, \"\"often\"\"\nat dawn\";a,b;2026-03-14;7\n\n=1+1;;2026-12-01;".to_owned(),
        dated("14/03/2026", "01/12/2026"),
        dated("3/14/2026", "12/1/2026"),
        dated("\"March 14, 2026\"", "1 Dec 2026"),
        dated("2026年3月14日", "1796083200"),
        dated("3/14/26", "12/1/26"),
        dated("14/Mar/26 0:00", "01/Dec/26 12:00 AM"),
        dated("2026-03-14 01:00:00 +0100", "2026-11-30 19:00 -05:00"),
        dated("46095", "46357.0"),
        CLEAN.replace("\"a,b\"", "\"['a', 'b']\""),
        format!("Here it is:\n\n```csv\n{CLEAN}```\nAnything else?\n"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip.finish().unwrap(),
    ]) {
        assert_eq!(
            read("a.csv", &bytes).records,
            clean.records,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_date_that_reads_two_ways_is_never_guessed() {
    let file = "text,date\nOne,01/02/2026\n";
    assert!(
        refusal("a.csv", file)
            .contains("row 2: \"01/02/2026\" could have the day or the month first")
    );
    assert!(
        refusal("a.csv", format!("{file}Two,13/02/2026\nThree,02/13/2026\n")).contains("--dates")
    );
    let told = try_read("a.csv", file, Options { dates: Some(DateOrder::DayFirst), ..options() });
    assert_eq!(told.unwrap().memories("at"), json!([["2026-02-01T00:00:00Z"]]));
}

#[test]
fn what_cannot_be_read_is_refused_with_the_cause() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.csv", b"text\nZo\xEB", "--encoding windows-1252"),
        ("a.csv", b"name,age\nAda,3", "--text-column, among: \"name\", \"age\""),
        ("a.csv", b"text,tags\none,two,three", "row 2: it has more cells"),
        ("a.csv", b"text,tags\n\"one,a\ntwo,b\n", "never closed"),
        ("a.csv", b"text,date\none,1/2/26", "day or the month first"),
        ("a.jsonl", b"{\"text\": \"tw", "not JSON"),
        ("a.json", b"", "empty"),
        ("a.csv.gz", b"\x1f\x8b\x08\x00", "unpacked"),
        ("a.xlsx", b"PK\x03\x04", "no zip archive"),
    ];
    for (name, bytes, cause) in cases {
        assert!(refusal(name, bytes).contains(cause), "{}", refusal(name, bytes));
    }
}

#[test]
fn json_lines_and_a_list_are_rows_too() {
    let row = r#"{"text": "Use make", "kind": "procedure", "project": "dock", "pinned": true, "createdAt": 1773446400000}"#;
    for file in [format!("\n{row}\n"), format!("[{row}]"), format!(r#"{{"memories": [{row}]}}"#)] {
        let expected = json!([["Use make", "procedure", "dock", true, "2026-03-14T00:00:00Z"]]);
        assert_eq!(read("a.json", file).memories("content kind project pinned at"), expected);
    }
}

#[test]
fn a_trackers_export_is_read_and_its_other_columns_can_be_searched() {
    let file = "Summary,Issue key,Status,Created,Labels,Labels,Comment,Comment,Description\n \
        Pump leaks,DOCK-7,In Progress,30/Sep/21 17:20,water,urgent,Seal ordered,,It drips\nPaint the hull,DOCK-8,Done,,,,,,\n";
    let read = read("jira.csv", file);
    assert_eq!(
        read.memories("title content tags at"),
        json!([
            ["Pump leaks", "It drips", ["water", "urgent"], "2021-09-30T17:20:00Z"],
            [null, "Paint the hull", [], "2030-01-01T00:00:00Z"]
        ])
    );
    assert_eq!(
        read.records[0]["hints"]["keywords"],
        json!(["DOCK-7", "In Progress", "Seal ordered"])
    );
    let chosen = Options { text_column: Some("Issue key".into()), ..options() };
    assert_eq!(try_read("jira.csv", file, chosen).unwrap().texts(), ["DOCK-7", "DOCK-8"]);
}

#[test]
fn a_named_encoding_is_used_unless_the_file_has_a_byte_order_mark() {
    for bytes in [&b"text\nZo\xEB \x80"[..], "\u{FEFF}text\nZoë €".as_bytes()] {
        let named = Options { encoding: "Windows-1252".parse().ok(), ..options() };
        assert_eq!(try_read("a.csv", bytes, named).unwrap().texts(), ["Zoë €"]);
    }
}

#[test]
fn an_odd_cell_is_reported_and_costs_no_row() {
    let read =
        read("a.csv", "text,importance,date\nOne,90%,\nTwo,high,\nThree,,soon\nFour,,26-03-14\n");
    assert_eq!(
        read.memories("importance metadata"),
        json!([[0.9, {}], [0.5, {"importance": "high"}], [0.5, {"date": "soon"}], [0.5, {"date": "26-03-14"}]])
    );
    read.assert_reasons(&[
        "row 3: read: its importance stays",
        "row 4: read: its date stays",
        "row 5: read: its date stays",
    ]);
}

#[test]
fn a_ticket_is_not_lost_to_a_cell_or_a_column_that_is_named_like_text() {
    let typed = "Summary,Type,Description\nFirst,Bug,one\nSecond,Note,two\nThird,Bug,three\n";
    assert_eq!(read("a.csv", typed).texts(), ["one", "two", "three"]);
    let noted = "Summary,Issue key,Description,Notes\nA,K-1,It crashes,\nB,K-2,It hangs,call Bob\n";
    assert_eq!(read("a.csv", noted).texts(), ["It crashes", "It hangs"]);
    assert_eq!(
        read("a.csv", "Name,Notes\nOrder rope,\nPaint,In grey\n").texts(),
        ["Order rope", "In grey"]
    );
}

#[test]
fn a_stray_quote_is_refused_wherever_it_is() {
    let table = "content,tags\n\"Never ends,a\ntwo,b\nthree \"q\" here,c\n\"four\",d\n";
    assert!(refusal("a.csv", table).contains("line 2 opens a quote"));
}
