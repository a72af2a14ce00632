//! Shares a walk's budget between its shape and its memories, the nearest first.

use std::collections::HashMap;

use itertools::Itertools;
use lorekeep_types::Explored;

use super::fit::{Fit, cost, shorten};
use crate::text::{Recipient, Render, edge_line, memories_heading, node_line, weight};

const EXCERPT: usize = 240;
/// These bytes are kept for the headings, and for the lines that say what was left out.
const FRAME: usize = 330;

impl Fit for Explored {
    const DEFAULT_TOKENS: usize = 1500;

    fn fit(&mut self, bytes: usize) {
        if weight(&self.render(Recipient::Agent)) <= bytes {
            return;
        }
        let mut wanted = Vec::new();
        for node in &mut self.entities {
            node.memories.iter_mut().for_each(|hit| shorten(hit, EXCERPT));
            node.omitted_memories += node.memories.len();
            wanted.push(std::mem::take(&mut node.memories));
        }
        let mut room =
            bytes.saturating_sub(FRAME + self.notes.iter().map(String::len).sum::<usize>());
        let for_memories = wanted.iter().flatten().map(cost).sum::<usize>().min(room / 2);
        room = room.saturating_sub(keep_shape(self, room - for_memories));

        // The first entity has all its turns at once, but for a share that it leaves to the rest.
        let mut turns = Vec::new();
        for (position, hits) in wanted.into_iter().enumerate().take(self.entities.len()) {
            let turn = |index: usize| if position == 0 { index.saturating_sub(4) } else { index };
            let hits = hits.into_iter().enumerate();
            turns.extend(hits.map(|(index, hit)| (turn(index), position, hit)));
        }
        turns.sort_by_key(|(turn, position, _)| (*turn, *position));
        for (_, position, hit) in turns {
            let node = &mut self.entities[position];
            let opening =
                if node.memories.is_empty() { weight(&memories_heading(node)) } else { 0 };
            let Some(left) = room.checked_sub(opening + cost(&hit)) else { break };
            room = left;
            node.omitted_memories -= 1;
            node.memories.push(hit);
        }
    }
}

/// Keeps the first entities, each with the edges that lead back to earlier ones, and at least one.
/// Returns the bytes that they take.
fn keep_shape(explored: &mut Explored, room: usize) -> usize {
    let ids = explored.entities.iter().map(|node| node.entity.id);
    let positions: HashMap<_, usize> = ids.zip(0..).collect();
    let mut edges = std::mem::take(&mut explored.edges).into_iter().peekable();
    let (mut used, mut kept) = (0, 0);
    for (position, node) in explored.entities.iter().enumerate() {
        let mut own = Vec::from_iter(edges.peeking_take_while(|edge| {
            positions.get(&edge.from_id).max(positions.get(&edge.to_id)) <= Some(&position)
        }));
        let line = weight(&node_line(node));
        let cost =
            |edges: &[_]| line + edges.iter().map(|edge| weight(&edge_line(edge))).sum::<usize>();
        if kept > 0 && used + cost(&own) > room {
            break;
        }
        while !own.is_empty() && cost(&own) > room {
            explored.omitted_edges += own.len() - own.len() * 3 / 4;
            own.truncate(own.len() * 3 / 4);
        }
        (used, kept) = (used + cost(&own), kept + 1);
        explored.edges.extend(own);
    }
    explored.omitted_entities += explored.entities.len() - kept;
    explored.entities.truncate(kept);
    used
}
