//! The lines of a text file as people save and send it: gzipped, in UTF-16, with any line ending.

use std::io::{self, BufRead, BufReader, Read};

use super::decode::{decoded, unpacked};
use crate::error::LineError;

pub(crate) struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    /// The number of the line that was read last.
    pub(crate) number: u64,
    follows_a_return: bool,
    max_bytes: usize,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(input: impl Read + 'a, max_bytes: usize) -> Self {
        let decoded = decoded(unpacked(input));
        Self {
            input: Box::new(BufReader::new(decoded)),
            number: 0,
            follows_a_return: false,
            max_bytes,
        }
    }

    /// Returns the next line that is not blank, trimmed.
    pub(crate) fn next(&mut self) -> Result<Option<String>, LineError> {
        loop {
            self.number += 1;
            let read = self.bytes().map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => self.error("the file is cut short here"),
                _ => self.error(format!("it cannot be read ({error})")),
            })?;
            let Some(bytes) = read else { return Ok(None) };
            let line = str::from_utf8(bytes.trim_ascii())
                .map_err(|_| self.error("it is not UTF-8 text"))?;
            if !line.is_empty() {
                return Ok(Some(line.to_owned()));
            }
        }
    }

    /// Blames the line that was read last.
    pub(crate) fn error(&self, problem: impl Into<String>) -> LineError {
        LineError { line: self.number, problem: problem.into() }
    }

    fn bytes(&mut self) -> io::Result<Option<Vec<u8>>> {
        if std::mem::take(&mut self.follows_a_return) && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        let mut line = Vec::new();
        while line.len() <= self.max_bytes {
            let ready = self.input.fill_buf()?;
            let end = ready.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let taken = end.map_or(ready.len(), |end| end + 1);
            line.extend(&ready[..taken]);
            self.input.consume(taken);
            if end.is_some() || taken == 0 {
                self.follows_a_return = line.ends_with(b"\r");
                return Ok(Some(line).filter(|line| !line.is_empty()));
            }
        }
        Err(io::Error::other(format!("it is longer than {} MiB", self.max_bytes >> 20)))
    }
}
