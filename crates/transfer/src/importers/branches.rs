//! Finds the messages that were left behind when a user went back and took a conversation another way.

use std::collections::HashMap;

pub(super) enum Parent {
    /// It opens the conversation.
    Root,
    Id(String),
    Unknown,
}

/// The messages of a log, each of which comes after its parent.
#[derive(Default)]
pub(super) struct Tree {
    indexes: HashMap<String, usize>,
    nodes: Vec<Node>,
}

struct Node {
    /// Index 0 is the root, and there is none if the parent is not in the log.
    parent: Option<usize>,
    can_branch: bool,
}

impl Tree {
    /// Returns the message's index. Tools that run side by side fork a log too, so only a message with
    /// `can_branch` starts a branch that can be left behind.
    pub(super) fn add(&mut self, id: Option<String>, parent: Parent, can_branch: bool) -> usize {
        if let Some(known) = id.as_ref().and_then(|id| self.index_of(id)) {
            return known;
        }
        let parent = match parent {
            Parent::Root => Some(0),
            Parent::Id(id) => self.index_of(&id),
            Parent::Unknown => None,
        };
        self.nodes.push(Node { parent, can_branch });
        self.indexes.extend(id.map(|id| (id, self.nodes.len())));
        self.nodes.len()
    }

    pub(super) fn index_of(&self, id: &str) -> Option<usize> {
        self.indexes.get(id).copied()
    }

    /// Says for each index whether it is on a branch that parts from the one which ends at `leaf`.
    pub(super) fn abandoned(&self, leaf: usize) -> Vec<bool> {
        let size = self.nodes.len() + 1;
        let (mut is_kept, mut is_attached, mut is_abandoned) =
            (vec![false; size], vec![false; size], vec![false; size]);
        if self.nodes.iter().all(|node| node.parent.is_none_or(|parent| parent == 0)) {
            return is_abandoned;
        }
        for index in
            std::iter::successors(Some(leaf), |index| self.nodes[index.checked_sub(1)?].parent)
        {
            (is_kept[index], is_attached[index]) = (true, true);
        }
        for (index, node) in (1..).zip(&self.nodes).filter(|(index, _)| !is_kept[*index]) {
            if let Some(parent) = node.parent.filter(|parent| is_attached[*parent]) {
                (is_attached[index], is_abandoned[index]) =
                    (true, node.can_branch || is_abandoned[parent]);
            }
        }
        is_abandoned
    }
}
