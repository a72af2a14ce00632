//! Fits a recall to a number of tokens, as measured on the text that an agent would get.

use lorekeep_search::window;
use lorekeep_types::Recalled;

use crate::text::{Audience, Render};

pub(crate) const DEFAULT_TOKENS: usize = 1500;
const BYTES_PER_TOKEN: usize = 4;
/// A hit that could show less than this is dropped instead.
const SHORTEST_EXCERPT: usize = 120;

/// Drops hits from the end, and shortens the last that stays. The best hit always stays.
pub(crate) fn fit(recalled: &mut Recalled, tokens: usize) {
    let excess = |recalled: &Recalled| {
        recalled.render(Audience::Agent).len().saturating_sub(tokens * BYTES_PER_TOKEN)
    };
    let total = recalled.hits.len();
    // Excerpts alone tell which hits cannot possibly stay, without rendering each time.
    let mut bytes = 0;
    let hopeless = recalled.hits.iter().position(|hit| {
        bytes += hit.excerpt.len();
        bytes > tokens * BYTES_PER_TOKEN
    });
    recalled.hits.truncate(hopeless.map_or(total, |index| index + 1));
    loop {
        recalled.omitted = total - recalled.hits.len();
        let (excess, is_only) = (excess(recalled), recalled.hits.len() == 1);
        let Some(last) = recalled.hits.last_mut().filter(|_| excess > 0) else { return };
        let room = last.excerpt.len().saturating_sub(excess);
        if room < SHORTEST_EXCERPT && !is_only {
            recalled.hits.pop();
        } else if room < SHORTEST_EXCERPT && (last.title.is_some() || !last.tags.is_empty()) {
            (last.title, last.tags) = (None, Vec::new());
        } else if room.max(SHORTEST_EXCERPT / 2) < last.excerpt.len() {
            let span = window(&last.excerpt, last.focus, room.max(SHORTEST_EXCERPT / 2));
            last.focus = last.focus.saturating_sub(span.start);
            last.excerpt = last.excerpt[span].to_owned();
            last.partial = true;
        } else {
            return;
        }
    }
}
