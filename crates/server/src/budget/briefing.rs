//! Cuts a briefing to what matters, and shares its budget so that no long section crowds out the others.

use lorekeep_types::{Briefing, Hit, Topic};

use super::fit::{BYTES_PER_TOKEN, Fit, cost, shorten};
use crate::text::{Recipient, Render, heading, weight};

const MIN_EXCERPT_BYTES: usize = 60;
/// An excerpt starts with this many bytes. Room that is left at the end goes to showing more of
/// each.
const EXCERPT: usize = 300;
/// The entities get their turn after each section has had this many.
const TURNS_BEFORE_ENTITIES: usize = 1;
/// The notes that are not for this task or path get this many bytes between them, since a recall finds
/// the others. Only a budget above the default adds to it.
const BACKGROUND_BYTES: usize = 2400;

impl Fit for Briefing {
    const DEFAULT_TOKENS: usize = 2000;

    fn drop_unwanted(&mut self) {
        let is_obsolete = |hit: &mut Hit| hit.checked().is_some_and(|check| check.is_obsolete);
        for section in &mut self.sections {
            self.obsolete += section.hits.extract_if(.., is_obsolete).count();
        }
    }

    fn fit(&mut self, bytes: usize) {
        let asked_for = bytes.saturating_sub(Self::DEFAULT_TOKENS * BYTES_PER_TOKEN);
        // What was seen is dropped second, or other notes of no more use would take its place.
        limit_background(self, BACKGROUND_BYTES + asked_for);
        drop_seen(self);
        let length = |briefing: &Self| weight(&briefing.render(Recipient::Agent));
        if length(self) <= bytes {
            return;
        }
        if let Some(description) = &mut self.description {
            description.truncate(description.floor_char_boundary(bytes / 10));
        }
        let mut entities = std::mem::take(&mut self.entities).into_iter();
        let mut wanted = Vec::new();
        for section in &mut self.sections {
            section.omitted += section.hits.len();
            wanted.push(std::mem::take(&mut section.hits));
        }
        let mut room = bytes.saturating_sub(length(self));
        let turns = wanted.iter().map(Vec::len).max().unwrap_or(0).max(TURNS_BEFORE_ENTITIES + 1);
        for turn in 0..turns {
            if turn == TURNS_BEFORE_ENTITIES {
                let (before, share) = (length(self), room / 4);
                for entity in entities.by_ref() {
                    self.entities.push(entity);
                    if length(self) > before + share {
                        self.entities.pop();
                        break;
                    }
                }
                room -= length(self) - before;
            }
            for (section, wanted) in self.sections.iter_mut().zip(&wanted) {
                let (each_turn, longest) = match section.topic {
                    Topic::Handoff => (1, bytes * 2 / 5),
                    Topic::Pinned | Topic::Path => (3, EXCERPT.min(bytes / 8)),
                    _ => (1, EXCERPT.min(bytes / 8)),
                };
                // A section that has missed a turn is full.
                if section.hits.len() < turn * each_turn {
                    continue;
                }
                for hit in wanted.iter().skip(section.hits.len()).take(each_turn) {
                    let opening =
                        if section.hits.is_empty() { weight(heading(section.topic)) } else { 0 };
                    let Some(hit) = cut_to(hit, longest, room.saturating_sub(opening)) else {
                        break;
                    };
                    room -= opening + cost(&hit);
                    section.omitted -= 1;
                    section.hits.push(hit);
                }
            }
        }
        for (section, wanted) in self.sections.iter_mut().zip(&wanted) {
            for (shown, whole) in section.hits.iter_mut().zip(wanted) {
                if let Some(longer) = cut_to(whole, usize::MAX, room + cost(shown))
                    && longer.excerpt.len() > shown.excerpt.len()
                {
                    room = room + cost(shown) - cost(&longer);
                    *shown = longer;
                }
            }
        }
    }
}

/// The sections take turns, and those that an agent would not think to ask for take more in each.
fn limit_background(briefing: &mut Briefing, mut room: usize) {
    let per_turn = |topic| match topic {
        Topic::Preferences => Some(3),
        Topic::Decisions | Topic::Open => Some(2),
        Topic::Procedures | Topic::Recent => Some(1),
        Topic::Handoff | Topic::Pinned | Topic::Path | Topic::Task | Topic::Checkpoint => None,
    };
    let mut queue = Vec::new();
    for (index, section) in briefing.sections.iter_mut().enumerate() {
        let Some(per_turn) = per_turn(section.topic) else { continue };
        section.omitted += section.hits.len();
        let hits = std::mem::take(&mut section.hits).into_iter().enumerate();
        queue.extend(
            hits.map(|(position, hit)| (position.div_ceil(per_turn), index, position, hit)),
        );
    }
    queue.sort_by_key(|(turn, ..)| *turn);
    for (turn, index, position, mut hit) in queue {
        let section = &mut briefing.sections[index];
        if cost(&hit) > room / 3 {
            shorten(&mut hit, EXCERPT);
        }
        // Each section shows its first note, and after that none out of order.
        if turn == 0 || (position == section.hits.len() && cost(&hit) <= room) {
            room = room.saturating_sub(cost(&hit));
            section.omitted -= 1;
            section.hits.push(hit);
        }
    }
}

fn drop_seen(briefing: &mut Briefing) {
    for section in &mut briefing.sections {
        briefing.seen += section.hits.extract_if(.., |hit| hit.seen).count();
    }
    if briefing.seen > 0 {
        (briefing.description, briefing.entities) = (None, Vec::new());
    }
}

/// Cuts a hit's excerpt to about `longest` bytes, and further until the hit costs no more than
/// `room`.
fn cut_to(whole: &Hit, longest: usize, room: usize) -> Option<Hit> {
    let mut hit = whole.clone();
    shorten(&mut hit, longest.max(MIN_EXCERPT_BYTES));
    while cost(&hit) > room {
        // The cut is in proportion, since a byte of the excerpt may cost more than one on the wire.
        let (length, spare) = (hit.excerpt.len(), cost(&hit) - room);
        let bytes = length.saturating_sub((spare * length).div_ceil(weight(&hit.excerpt)).max(1));
        if bytes < MIN_EXCERPT_BYTES {
            return None;
        }
        shorten(&mut hit, bytes);
    }
    Some(hit)
}
