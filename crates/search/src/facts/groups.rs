//! Groups memories by what they name, and picks those that sum up each group.

use std::collections::BTreeMap;

use itertools::Itertools;
use lorekeep_types::{Kind, Memory, Zone};

use super::pieces::pieces;
use super::stems::ContentStems;
use crate::language::is_stop_word;
use crate::text::{identifiers, periods, sentences};

const MAX_READ_BYTES: usize = 2000;
const MIN_MEMBERS: usize = 3;
const MAX_MEMBERS: usize = 6;
/// Beyond a small project, a name in more than this share of the memories tells nothing.
const MAX_SHARE: f32 = 0.4;
const SMALL_PROJECT: usize = 30;
/// A memory with this share of its words in one that was picked adds nothing.
const REDUNDANT: f32 = 0.8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TopicGroup {
    pub topic: String,
    /// The positions of the memories, oldest first.
    pub members: Vec<usize>,
}

/// The names in a text: capitalised words inside a sentence, and identifiers.
pub fn mentioned_names(memory: &Memory) -> Vec<String> {
    let content = &memory.text.content;
    let text = &content[..content.floor_char_boundary(MAX_READ_BYTES)];
    let mut names = Vec::new();
    for sentence in sentences(text).map(|span| &text[span]) {
        let pieces = pieces(sentence);
        let inner =
            pieces.windows(2).filter(|pair| pair[0].punctuation != ":").map(|pair| &pair[1]);
        let words = inner.map(|piece| piece.text.trim_end_matches("'s").trim_end_matches("’s"));
        // Acronyms are mostly formats and units.
        let is_a_name = |word: &&str| {
            word.starts_with(char::is_uppercase)
                && word.chars().filter(|c| c.is_lowercase()).count() > 1
                && word.chars().all(char::is_alphanumeric)
                && !is_stop_word(&word.to_lowercase())
                && !word.ends_with("day")
                && periods(&format!("in {word}"), Zone::UTC.day(memory.at)).is_empty()
        };
        names.extend(words.filter(is_a_name).map(str::to_owned));
    }
    names.extend(identifiers(text).into_iter().map(str::to_owned));
    names
}

/// Returns the largest groups first. No two have most of their members in common.
pub fn topic_groups(memories: &[&Memory], limit: usize) -> Vec<TopicGroup> {
    let mut groups = BTreeMap::<String, TopicGroup>::new();
    let mut add = |name: &str, index: usize, is_known_only: bool| {
        let key = name.to_lowercase();
        if !is_known_only || groups.contains_key(&key) {
            let new = || TopicGroup { topic: name.to_owned(), members: Vec::new() };
            groups.entry(key).or_insert_with(new).members.push(index);
        }
    };
    for (index, memory) in memories.iter().enumerate() {
        let given = memory.text.about.iter().chain(&memory.text.tags).cloned();
        given.chain(mentioned_names(memory)).for_each(|name| add(&name, index, false));
    }
    // A capital says nothing of the first word, unless it is a name elsewhere.
    for (index, memory) in memories.iter().enumerate() {
        let first = memory.text.content.split(|c: char| !c.is_alphanumeric()).next();
        first.into_iter().for_each(|word| add(word, index, true));
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    for group in &mut groups {
        group.members.sort_unstable();
        group.members.dedup();
    }
    let most = SMALL_PROJECT.max((memories.len() as f32 * MAX_SHARE) as usize);
    groups.retain(|group| (MIN_MEMBERS..=most).contains(&group.members.len()));
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    let mut chosen = Vec::<TopicGroup>::new();
    for group in groups {
        let members = pick(memories, group.members);
        let repeats = |other: &TopicGroup| {
            2 * other.members.iter().filter(|member| members.contains(member)).count()
                > members.len()
        };
        if members.len() >= MIN_MEMBERS && !chosen.iter().any(repeats) {
            chosen.push(TopicGroup { members, ..group });
        }
        if chosen.len() == limit {
            break;
        }
    }
    chosen
}

/// Picks pinned and important memories and decisions first, and then the latest.
fn pick(memories: &[&Memory], mut members: Vec<usize>) -> Vec<usize> {
    let weight = |index: &usize| {
        let Memory { pinned, kind, importance, at, .. } = memories[*index];
        std::cmp::Reverse((*pinned, (importance * 10.0) as u8, *kind == Kind::Decision, *at))
    };
    members.sort_by_key(weight);
    let mut picked = Vec::<(usize, ContentStems)>::new();
    for index in members.into_iter().take(4 * MAX_MEMBERS) {
        let content = &memories[index].text.content;
        let words = ContentStems::of(&content[..content.floor_char_boundary(MAX_READ_BYTES)]);
        if picked.len() < MAX_MEMBERS
            && picked.iter().all(|(_, other)| words.share_in(other) < REDUNDANT)
        {
            picked.push((index, words));
        }
    }
    picked.into_iter().map(|(index, _)| index).sorted_by_key(|index| memories[*index].at).collect()
}
