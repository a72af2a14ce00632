//! The daemon's log: a file for each day, kept for 30.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::folder::open_private;

const DAYS_KEPT: i64 = 30;

pub(crate) struct LogFile {
    path: PathBuf,
    open: Option<(Date, File)>,
}

impl LogFile {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, open: None }
    }

    /// Returns today's file, open for appending.
    pub(super) fn file(&mut self) -> io::Result<&mut File> {
        self.file_of(day(Timestamp::now()))
    }

    fn file_of(&mut self, today: Date) -> io::Result<&mut File> {
        let open = match self.open.take().filter(|(day, _)| *day == today) {
            Some(open) => open,
            None => {
                // A log that cannot be rotated is still better than none.
                _ = rotate(&self.path, today);
                (today, open_private(&self.path)?)
            }
        };
        Ok(&mut self.open.insert(open).1)
    }
}

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.file()?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn day(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}

fn rotate(log: &Path, today: Date) -> io::Result<()> {
    let written = day(fs::metadata(log)?.modified()?.try_into().map_err(io::Error::other)?);
    if written < today {
        fs::rename(log, log.with_added_extension(written.to_string()))?;
    }
    for entry in fs::read_dir(log.parent().unwrap_or(log))? {
        let path = entry?.path();
        let dated = path.extension().and_then(|day| day.to_str()?.parse::<Date>().ok());
        let is_old = dated.is_some_and(|day| day < today.saturating_sub(DAYS_KEPT.days()));
        if is_old && path.with_extension("") == log {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[test]
fn each_day_has_its_file_for_thirty_days() -> io::Result<()> {
    let (dir, today) = (tempfile::tempdir()?, day(Timestamp::now()));
    let mut log = LogFile::new(dir.path().join("daemon.log"));
    let [dated, other] =
        ["daemon.log", "notes"].map(|name| dir.path().join(format!("{name}.{today}")));
    fs::write(&other, "")?;
    log.file_of(today)?.write_all(b"first")?;
    log.file_of(today + 30.days())?.write_all(b"later")?;
    assert_eq!([fs::read(&dated)?, fs::read(&log.path)?], [b"first", b"later"]);
    log.file_of(today + 31.days())?;
    assert!(!dated.exists() && other.exists());
    Ok(())
}
