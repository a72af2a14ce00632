use std::io::Write;

use flate2::write::GzEncoder;
use jiff::Timestamp;
use lorekeep_transfer::{ExportReader, ExportWriter, LineError};
use lorekeep_types::export::Exported;
use serde_json::json;

fn records() -> Vec<Exported> {
    let oak = json!({"name": "oak", "deleted_at": null});
    let entity = |name| json!({"type": "entity", "entity": {"home": oak, "name": name}, "entity_type": "thing", "aliases": [], "properties": {"a": 1, "sum": "x\r\n\u{2028}"}, "tracked": true, "created_at": "2026-01-01T00:00:00Z"});
    let project = json!({"type": "project", "project": oak, "persistent": false, "created_at": "2026-01-01T00:00:00Z", "identities": []});
    serde_json::from_value(json!([project, entity("Zoë"), entity("京都 🦜")])).unwrap()
}

fn written(records: &[Exported]) -> String {
    let mut bytes = Vec::new();
    let mut writer = ExportWriter::new(&mut bytes, Timestamp::UNIX_EPOCH).unwrap();
    records.iter().for_each(|record| writer.write(record).unwrap());
    writer.finish().unwrap();
    String::from_utf8(bytes).unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Exported>, LineError> {
    ExportReader::new(bytes.as_ref())?.collect()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = written(&records());
    let mut gzipped = GzEncoder::new(Vec::new(), Default::default());
    gzipped.write_all(text.as_bytes()).unwrap();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let texts = [text.trim_end().to_owned(), format!("\u{FEFF}{text}")]
        .into_iter()
        .chain(["\r\n", "\r", " \n\n"].map(|end| text.replace('\n', end)));
    for bytes in texts.map(String::into_bytes).chain([
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzipped.finish().unwrap(),
    ]) {
        assert_eq!(read(bytes), Ok(records()));
    }
}

#[test]
fn any_cut_or_changed_byte_is_refused_at_its_line() {
    let bytes = written(&records()).trim_end().as_bytes().to_vec();
    for at in 0..bytes.len() {
        let line = 1 + bytes[..at].iter().filter(|byte| **byte == b'\n').count() as u64;
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert_eq!(read(changed).unwrap_err().line, line, "byte {at}");
        assert_eq!(
            read(&bytes[..at]).unwrap_err().line,
            line + u64::from(bytes[at] == b'\n'),
            "cut at {at}"
        );
    }
}

#[test]
fn lines_that_are_missing_moved_or_added_are_refused() {
    let text = written(&records());
    let lines: Vec<_> = text.lines().collect();
    let orders: [(&[usize], u64); 4] =
        [(&[0, 1, 3, 4], 3), (&[0, 1, 3, 2, 4], 3), (&[0, 1, 1], 3), (&[0, 1, 2, 3, 4, 0], 6)];
    for (order, line) in orders {
        let text = order.iter().map(|index| lines[*index]).collect::<Vec<_>>().join("\r\n");
        assert_eq!(read(text).unwrap_err().line, line, "{order:?}");
    }
    assert!(
        read(written(&records()[1..]))
            .unwrap_err()
            .to_string()
            .contains("line 2: no earlier line has its project")
    );
    assert!(
        read(text.replace("\"version\":1", "\"version\":2"))
            .unwrap_err()
            .problem
            .contains("Upgrade")
    );
}
