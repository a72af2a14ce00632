//! Unpacks gzip and decodes text, as people save and send files.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::error::Result;

const GZIP: [u8; 2] = [0x1f, 0x8b];

pub(crate) fn unpacked<'a>(input: impl Read + 'a) -> Box<dyn Read + 'a> {
    let mut input = BufReader::new(input);
    // A failure comes again with the first read.
    match input.fill_buf() {
        Ok(start) if start.starts_with(&GZIP) => Box::new(MultiGzDecoder::new(input)),
        _ => Box::new(input),
    }
}

/// UTF-16 becomes UTF-8, and a byte-order mark goes. Other bytes pass as they are.
pub(crate) fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// Decodes the bytes, and ends every line with `\n`.
pub(crate) fn text(bytes: &[u8]) -> Result<String> {
    let mut text = String::new();
    if decoded(bytes).read_to_string(&mut text).is_err() || text.contains('\0') {
        return Err(
            "it is not text in UTF-8, or in UTF-16 with a byte-order mark. Save it as UTF-8".into(),
        );
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
