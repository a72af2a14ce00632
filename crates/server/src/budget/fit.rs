//! What every reply with a budget implements, and the measures that they share.

use lorekeep_search::text::window;
use lorekeep_types::Hit;

use crate::text::{brief_hit, weight};

pub(super) const BYTES_PER_TOKEN: usize = 4;

pub trait Fit {
    /// An agent that names no budget gets this one.
    const DEFAULT_TOKENS: usize;

    /// Drops what is not to be shown, whatever the budget.
    fn drop_unwanted(&mut self) {}

    fn fit(&mut self, bytes: usize);
}

/// With no budget, nothing is cut for its length.
pub fn fitted<T: Fit>(mut reply: T, tokens: Option<usize>) -> T {
    reply.drop_unwanted();
    if let Some(tokens) = tokens {
        reply.fit(tokens * BYTES_PER_TOKEN);
    }
    reply
}

pub(super) fn cost(hit: &Hit) -> usize {
    weight(&brief_hit(hit))
}

/// Cuts its excerpt to at most `bytes`.
pub(super) fn shorten(hit: &mut Hit, bytes: usize) {
    if hit.excerpt.len() > bytes {
        let span = window(&hit.excerpt, hit.focus, bytes);
        hit.focus = hit.focus.saturating_sub(span.start);
        hit.excerpt = hit.excerpt[span].to_owned();
        hit.partial = true;
    }
}
