//! Drops items from the end of whichever list is longest. The persona gets the largest share.

use lorekeep_search::text::window;
use lorekeep_types::Insights;

use super::fit::{Fit, shorten};
use crate::text::{Recipient, Render, insight_lists, weight};

/// Each side of a conflict, and each related memory, is cut to this many bytes.
const EXCERPT: usize = 200;
const TRAIT_BYTES: usize = 140;
/// The persona may be this many times as long as another list.
const PERSONA_SHARES: usize = 10;
/// A statement or a quote is cut to this many bytes when even one belief does not fit.
const MIN_BYTES: usize = 60;

impl Fit for Insights {
    const DEFAULT_TOKENS: usize = 1500;

    fn fit(&mut self, bytes: usize) {
        let excess =
            |insights: &Self| weight(&insights.render(Recipient::Agent)).saturating_sub(bytes);
        if excess(self) == 0 {
            return;
        }
        let sides = self.conflicts.iter_mut().flat_map(|pair| [&mut pair.earlier, &mut pair.later]);
        sides.chain(&mut self.related).for_each(|hit| shorten(hit, EXCERPT));
        if excess(self) > 0 {
            for statement in self.persona.iter_mut().map(|belief| &mut belief.statement) {
                if statement.len() > TRAIT_BYTES {
                    *statement = format!("{}…", &statement[window(statement, 0, TRAIT_BYTES)]);
                }
            }
        }
        let mut weights = insight_lists(self, Recipient::Agent)
            .map(|(_, items)| items.iter().map(|item| weight(item)).collect::<Vec<_>>());
        // The closest belief is the answer, and always stays.
        weights[1].drain(..self.beliefs.len().min(1));
        // Items alone tell which cannot possibly stay, without rendering each time.
        while weights.iter().flatten().sum::<usize>() > bytes || excess(self) > 0 {
            let longest = (0..weights.len())
                .max_by_key(|list| {
                    weights[*list].iter().sum::<usize>().div_ceil(if *list == 0 {
                        PERSONA_SHARES
                    } else {
                        1
                    })
                })
                .unwrap_or_default();
            if weights[longest].pop().is_none() {
                break;
            }
            match longest {
                0 => drop(self.persona.pop()),
                1 => drop(self.beliefs.pop()),
                2 => drop(self.reflections.pop()),
                3 => drop(self.conflicts.pop()),
                _ => drop(self.related.pop()),
            }
            self.omitted += 1;
        }
        while excess(self) > 0
            && let [belief] = &mut self.beliefs[..]
        {
            if !belief.history.is_empty() {
                belief.history.remove(0);
            } else if belief.contrary.len() > 1 && belief.contrary.len() >= belief.supporting.len()
            {
                belief.contrary.pop();
            } else if belief.supporting.len() > 1 {
                belief.supporting.pop();
            } else {
                let evidence = belief.supporting.iter_mut().chain(&mut belief.contrary);
                for text in evidence.map(|one| &mut one.quote).chain([&mut belief.statement]) {
                    text.truncate(text.floor_char_boundary(MIN_BYTES));
                }
                break;
            }
        }
    }
}
