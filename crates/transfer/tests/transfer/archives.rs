//! Archives, and inputs that are sent in parts.

use std::io::{Cursor, Write};
use std::path::Path;

use lorekeep_transfer::{ImportBatch, Part, read_bytes, read_in_parts};
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{options, read, refusal};

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn chats(count: usize, text: &str) -> String {
    let chat = |id: usize| json!({"uuid": id.to_string(), "chat_messages": [{"sender": "human", "text": text}]});
    json!(Vec::from_iter((0..count).map(chat))).to_string()
}

#[test]
fn a_zip_is_read_as_a_folder_is_and_so_is_one_zip_within_it() {
    let deepest = zip(&[("a.md", b"Too deep")]);
    let inner = zip(&[
        ("chat.html", b"<p>Hello"),
        ("conversations-000.json", chats(1, "Hello").as_bytes()),
        ("more.zip", &deepest),
    ]);
    let entries: [(&str, &[u8]); 5] = [
        ("../out.md", b"Outside"),
        ("__MACOSX/._a.md", b"\0"),
        ("bad.zip", b"PK"),
        ("chats.zip", &inner),
        ("notes/a.md", b"Kept"),
    ];
    let read = read("download", zip(&entries));
    assert_eq!(read.texts(), ["Hello", "Kept"]);
    read.assert_reasons(&[
        "../out.md: skipped",
        "__MACOSX/._a.md: skipped",
        "bad.zip: failed",
        "chats.zip/chat.html: skipped",
        "chats.zip/more.zip: skipped",
    ]);
}

#[test]
fn an_archive_that_is_too_dense_or_is_cut_short_or_is_a_workbook_is_refused() {
    let blanks = vec![b' '; 70 << 20];
    let mut understated = zip(&[("a.txt", &blanks)]);
    assert!(refusal("a.zip", &understated).contains("over 200 times its size"));
    let size = (blanks.len() as u32).to_le_bytes();
    while let Some(at) = understated.windows(4).position(|bytes| bytes == size) {
        understated[at..at + 4].copy_from_slice(&9_u32.to_le_bytes());
    }
    assert!(refusal("a.zip", &understated).contains("cannot be read or unpacked"));
    assert!(
        refusal("a.txt.zst", zstd::encode_all(blanks.as_slice(), 1).unwrap())
            .contains("over 200 times its size")
    );
    assert!(refusal("a.zip", &zip(&[("a.md", b"Text")])[..40]).contains("cut short"));
    assert!(refusal("a.xlsx", zip(&[("[Content_Types].xml", b"")])).contains("it is a workbook"));
}

#[test]
fn a_large_export_is_sent_while_it_is_read_and_reading_stops_if_sending_fails() {
    let file = chats(100, &"word ".repeat(40_000));
    let read = |file: String| {
        move |batch: &mut ImportBatch| read_bytes(file.as_bytes(), Path::new("a.json"), batch)
    };
    let mut parts = Vec::new();
    let mut keep = |part: Part| {
        parts.push((part.records.len(), part.progress));
        Ok::<_, ()>(())
    };
    let contents = read_in_parts(options(), read(file.clone()), &mut keep).unwrap().unwrap();
    let cut = read_in_parts(options(), read(file[..file.len() / 2].to_owned()), &mut keep).unwrap();
    assert_eq!((contents.records, cut.err().unwrap().as_str()), (100, "it is cut short"));
    assert_eq!(Vec::from_iter(parts.iter().map(|(count, _)| *count)), [42, 42, 16, 42]);
    assert!(parts[0].1 < parts[1].1 && parts[2].1 == 1.0, "{parts:?}");
    assert_eq!(read_in_parts(options(), read(file), |_| Err("down")).err(), Some("down"));
}
