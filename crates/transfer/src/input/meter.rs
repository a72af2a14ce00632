//! Counts the bytes that are read: for progress, and to stop an archive that unpacks without end.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::Result;

const MAX_RATIO: u64 = 200;
/// Up to this size, an archive may have any ratio.
const SMALL_BYTES: u64 = 64 << 20;
const MAX_UNPACKED_BYTES: u64 = 32 << 30;

/// Its clones share one count.
#[derive(Clone)]
pub(crate) struct Meter {
    count: Arc<AtomicU64>,
    limit: u64,
}

impl Meter {
    pub(crate) fn unlimited() -> Self {
        Self { count: Arc::default(), limit: u64::MAX }
    }

    /// Limits all that a file of this size unpacks to, also through archives within it.
    pub(crate) fn for_unpacking(size: u64) -> Self {
        let limit = size.saturating_mul(MAX_RATIO).clamp(SMALL_BYTES, MAX_UNPACKED_BYTES);
        // A file that is not packed must fit, even if it grows while it is read.
        Self { count: Arc::default(), limit: limit.max(size.saturating_add(SMALL_BYTES)) }
    }

    pub(crate) fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }

    pub(crate) fn check(&self, more: u64) -> Result<()> {
        if self.count().saturating_add(more) <= self.limit {
            return Ok(());
        }
        Err(format!(
            "it unpacks to over {MAX_RATIO} times its size, or to over {} GiB. Unpack it yourself, if you trust it",
            MAX_UNPACKED_BYTES >> 30
        ))
    }

    pub(crate) fn wrap<R>(&self, input: R) -> Metered<R> {
        Metered { input, meter: self.clone() }
    }
}

pub(crate) struct Metered<R> {
    input: R,
    meter: Meter,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.meter.check(0).map_err(io::Error::other)?;
        self.input
            .read(buffer)
            .inspect(|read| _ = self.meter.count.fetch_add(*read as u64, Relaxed))
    }
}

impl<R: Seek> Seek for Metered<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
    }
}
