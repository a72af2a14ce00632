//! Drops hits from the end of a recall, and shortens the last that stays. The best always stays.

use lorekeep_types::Recalled;

use super::fit::{Fit, shorten};
use crate::text::{Recipient, Render, weight};

/// A hit that could show less than this is dropped instead.
const MIN_EXCERPT_BYTES: usize = 120;

impl Fit for Recalled {
    const DEFAULT_TOKENS: usize = 1500;

    fn fit(&mut self, bytes: usize) {
        let total = self.hits.len();
        // Excerpts alone tell which hits cannot possibly stay, without rendering each time.
        let mut excerpts = 0;
        let hopeless = self.hits.iter().position(|hit| {
            excerpts += hit.excerpt.len();
            excerpts > bytes
        });
        self.hits.truncate(hopeless.map_or(total, |index| index + 1));
        loop {
            self.omitted = total - self.hits.len();
            let excess = weight(&self.render(Recipient::Agent)).saturating_sub(bytes);
            let is_only = self.hits.len() == 1;
            let Some(last) = self.hits.last_mut().filter(|_| excess > 0) else { return };
            let room = last.excerpt.len().saturating_sub(excess);
            if room < MIN_EXCERPT_BYTES && !is_only {
                self.hits.pop();
            } else if room < MIN_EXCERPT_BYTES && (last.title.is_some() || !last.tags.is_empty()) {
                (last.title, last.tags) = (None, Vec::new());
            } else if room.max(MIN_EXCERPT_BYTES / 2) < last.excerpt.len() {
                shorten(last, room.max(MIN_EXCERPT_BYTES / 2));
            } else {
                return;
            }
        }
    }
}
