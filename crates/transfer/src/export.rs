//! Lorekeep's own format: a header, a record a line, and a trailer. Each line ends in a checksum
//! that covers the one before, so the first line at fault can be named.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use jiff::Timestamp;
use lorekeep_types::export::{Exported, ProjectRef};
use lorekeep_types::quoted;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::LineError;
use crate::input::lines::Lines;

const FORMAT: &str = "lorekeep-export";
const VERSION: u32 = 1;
const MAX_LINE_BYTES: usize = 8 << 20;
const BEFORE_SUM: &str = r#","sum":""#;
const AFTER_SUM: &str = r#""}"#;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Frame {
    Header { format: String, version: u32, exported_at: Option<Timestamp> },
    End { records: u64 },
}

/// Whether it is in our own format, which is read as a stream by [`ExportReader`].
pub fn is_export(path: &Path) -> bool {
    File::open(path).is_ok_and(starts_an_export)
}

pub fn starts_an_export(input: impl Read) -> bool {
    let first = Lines::new(input, MAX_LINE_BYTES).next().ok().flatten();
    first.is_some_and(|line| line.contains("\"lorekeep-export\"") && line.starts_with('{'))
}

/// `body` is the line up to its checksum.
fn checksum(previous: &str, body: &str) -> String {
    hex::encode(&Sha256::new().chain_update(previous).chain_update(body).finalize()[..8])
}

pub struct ExportWriter<W> {
    output: W,
    sum: String,
    records: u64,
}

impl<W: Write> ExportWriter<W> {
    pub fn new(output: W, now: Timestamp) -> io::Result<Self> {
        let mut writer = Self { output, sum: String::new(), records: 0 };
        let format = FORMAT.to_owned();
        writer.line(&Frame::Header { format, version: VERSION, exported_at: Some(now) })?;
        Ok(writer)
    }

    pub fn write(&mut self, record: &Exported) -> io::Result<()> {
        self.records += 1;
        self.line(record)
    }

    /// Without this, the file reads as cut short.
    pub fn finish(mut self) -> io::Result<()> {
        self.line(&Frame::End { records: self.records })?;
        self.output.flush()
    }

    fn line(&mut self, object: &impl Serialize) -> io::Result<()> {
        let mut body = serde_json::to_string(object)?;
        body.pop();
        self.sum = checksum(&self.sum, &body);
        writeln!(self.output, "{body}{BEFORE_SUM}{}{AFTER_SUM}", self.sum)
    }
}

/// Yields the records. The file is sound only if it ends without an error.
pub struct ExportReader<'a> {
    lines: Lines<'a>,
    sum: String,
    records: u64,
    projects: HashSet<ProjectRef>,
    is_done: bool,
}

impl<'a> ExportReader<'a> {
    pub fn new(input: impl Read + 'a) -> Result<Self, LineError> {
        let mut lines = Lines::new(input, MAX_LINE_BYTES);
        let first =
            lines.next()?.ok_or(LineError { line: 1, problem: "the file is empty".into() })?;
        match serde_json::from_str(&first) {
            Ok(Frame::Header { format, version, .. }) if format == FORMAT && version > VERSION => {
                return Err(lines.error(format!(
                    "the export has version {version}, and this Lorekeep reads up to {VERSION}. Upgrade it"
                )));
            }
            Ok(Frame::Header { format, .. }) if format == FORMAT => {}
            _ => return Err(lines.error("this is not how a Lorekeep export starts")),
        }
        let (sum, projects) = (String::new(), HashSet::new());
        let mut reader = Self { lines, sum, records: 0, projects, is_done: false };
        reader.checked(&first)?;
        Ok(reader)
    }

    /// Verifies the line's checksum, and returns its object without it.
    fn checked(&mut self, line: &str) -> Result<String, LineError> {
        let parts = line.strip_suffix(AFTER_SUM).and_then(|line| line.rsplit_once(BEFORE_SUM));
        let (body, sum) = parts.ok_or_else(|| {
            self.lines.error("it does not end in a checksum, so it was cut short or rewritten")
        })?;
        self.sum = checksum(&self.sum, body);
        if sum != self.sum {
            let problem = "its checksum is wrong: it was altered, or the line before it is missing";
            return Err(self.lines.error(problem));
        }
        Ok(format!("{body}}}"))
    }

    fn record(&mut self) -> Result<Option<Exported>, LineError> {
        let line = self.lines.next()?;
        let line = line.ok_or_else(|| self.lines.error("the file is cut short here"))?;
        let object = self.checked(&line)?;
        let record: Exported = match serde_json::from_str(&object) {
            Ok(record) => record,
            Err(error) => return self.end(&object, &error).map(|()| None),
        };
        record.check().map_err(|error| self.lines.error(error.message.trim_end_matches('.')))?;
        if let Exported::Project { project, .. } = &record {
            self.projects.insert(project.clone());
        }
        if let Some(project) = record
            .projects()
            .filter_map(ProjectRef::whole)
            .find(|project| !self.projects.contains(project))
        {
            let name = quoted(&project.name);
            return Err(self.lines.error(format!("no earlier line has its project {name}")));
        }
        self.records += 1;
        Ok(Some(record))
    }

    /// `error` is why the object is no record.
    fn end(&mut self, object: &str, error: &serde_json::Error) -> Result<(), LineError> {
        let problem = match serde_json::from_str(object) {
            Ok(Frame::End { records }) if records != self.records => {
                format!("it counts {records} records, but the file has {}", self.records)
            }
            Ok(Frame::End { .. }) => match self.lines.next()? {
                Some(_) => "it follows the end of the export. Import one file at a time".to_owned(),
                None => return Ok(()),
            },
            _ => format!("it is no record ({error})"),
        };
        Err(self.lines.error(problem))
    }
}

impl Iterator for ExportReader<'_> {
    type Item = Result<Exported, LineError>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = (!self.is_done).then(|| self.record().transpose())?;
        self.is_done = !matches!(item, Some(Ok(_)));
        item
    }
}
