//! Reads on one thread while another sends, so that an input of any size takes little memory.

use std::sync::mpsc;
use std::thread;

use crate::batch::{ImportBatch, Part};
use crate::contents::Contents;
use crate::error::Result;
use crate::options::Options;

/// The readers of documents recurse as deep as a file nests.
const STACK_BYTES: usize = 64 << 20;

/// The outer error is one of `send`, and the inner says why the input cannot be read. A small input is read
/// whole before any of it is sent.
pub fn read_in_parts<E>(
    options: Options,
    read: impl FnOnce(&mut ImportBatch) -> Result<()> + Send,
    mut send: impl FnMut(Part) -> Result<(), E>,
) -> Result<Result<Contents>, E> {
    let (sender, parts) = mpsc::sync_channel(1);
    let read_all = move || {
        let mut batch = ImportBatch::new(options);
        batch.parts = Some(sender.clone());
        read(&mut batch)?;
        let start = batch.sent_progress();
        let (contents, rest) = batch.finish()?;
        // A failure here is the receiver's, which reports it.
        _ = Part::split(rest, (start, 1.0)).try_for_each(|part| sender.send(part));
        Ok(contents)
    };
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, read_all) {
            Ok(reader) => {
                parts.into_iter().try_for_each(&mut send)?;
                Ok(reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            }
            Err(error) => Ok(Err(format!("no thread can be started to read it ({error})"))),
        }
    })
}
