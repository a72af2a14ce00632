//! Spreads work over all cores.

use std::thread;

use anyhow::{Context, Result};

/// The cores take the items in turn, which evens out their work. The results come in order.
pub(crate) fn map<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let cores = thread::available_parallelism()?.get();
    let share =
        |first| items.iter().skip(first).step_by(cores).map(&work).collect::<Result<Vec<_>>>();
    thread::scope(|scope| {
        let mut shares = Vec::new();
        for thread in Vec::from_iter((0..cores).map(|first| scope.spawn(move || share(first)))) {
            shares.push(thread.join().ok().context("a thread panicked")??.into_iter());
        }
        Ok((0..items.len()).filter_map(|index| shares[index % cores].next()).collect())
    })
}
