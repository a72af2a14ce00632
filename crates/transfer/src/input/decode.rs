//! Unpacks gzip and zstd, and decodes text, as people save and send files.

use std::io::{BufRead, BufReader, Read};
use std::str::FromStr;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use lorekeep_types::quoted;
use zstd::stream::{raw, zio};

use crate::error::Result;

const GZIP: [u8; 2] = [0x1f, 0x8b];
const ZSTD: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// An encoding of text, by one of the names that the web gives it.
#[derive(Debug, Clone, Copy)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self> {
        let found = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        found.map(Self).ok_or_else(|| {
            format!(
                "{} is no known encoding. Name one like windows-1252 or shift_jis",
                quoted(name)
            )
        })
    }
}

pub(crate) fn unpacked<'a>(input: impl Read + 'a) -> Box<dyn Read + 'a> {
    let mut input = BufReader::new(input);
    // A failure comes again with the first read.
    match input.fill_buf() {
        Ok(start) if start.starts_with(&GZIP) => Box::new(MultiGzDecoder::new(input)),
        Ok(start) if start.starts_with(&ZSTD) => {
            let decoder = raw::Decoder::new().expect("only a dictionary can make it fail");
            Box::new(zio::Reader::new(input, decoder))
        }
        _ => Box::new(input),
    }
}

/// UTF-16 becomes UTF-8, and a byte-order mark goes. Other bytes pass as they are.
pub(crate) fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// Decodes the bytes, and ends every line with `\n`. A byte-order mark wins over the named encoding.
pub(crate) fn text(bytes: &[u8], encoding: Option<Encoding>) -> Result<String> {
    let Encoding(named) = encoding.unwrap_or(Encoding(encoding_rs::UTF_8));
    let (text, used, is_malformed) = named.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(format!(
            "it is not text in {}. Save it as UTF-8, or import it with the name of its encoding, as in --encoding windows-1252",
            used.name()
        ));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
