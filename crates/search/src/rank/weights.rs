//! What each signal is worth. `lorekeep-bench fit` writes the numbers to `weights.txt`.

use std::sync::LazyLock;

use super::signals::{NAMES, Values};

pub(super) struct Weights {
    /// These apply as far as a model could read the query, and `by_keyword` for the rest.
    pub(super) with_model: Values,
    pub(super) with_multilingual_model: Values,
    pub(super) by_keyword: Values,
    pub(super) cross_encoder: f32,
}

/// The signal that deep recall adds to the others.
pub const CROSS_ENCODER: &str = "cross_encoder";

const TABLE: &str = include_str!("weights.txt");
const MULTILINGUAL_TABLE: &str = include_str!("multilingual-weights.txt");

/// A signal that the table does not list yet is worth nothing.
pub(super) static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let column = |table, column| {
        std::array::from_fn(|signal| weight(table, NAMES[signal], column).unwrap_or(0.0))
    };
    let cross_encoder = weight(TABLE, CROSS_ENCODER, 1).unwrap_or(0.0);
    Weights {
        with_model: column(TABLE, 1),
        with_multilingual_model: column(MULTILINGUAL_TABLE, 1),
        by_keyword: column(TABLE, 2),
        cross_encoder,
    }
});

/// The fit for the multilingual model starts from these.
pub fn english_weights() -> [f32; NAMES.len()] {
    WEIGHTS.with_model
}

fn weight(table: &str, name: &str, column: usize) -> Option<f32> {
    let row = table.lines().find(|line| line.split(' ').next() == Some(name))?;
    row.split_whitespace().nth(column)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signal_has_been_fitted() {
        assert!(WEIGHTS.cross_encoder > 0.0);
        for name in NAMES {
            for (table, column) in [(TABLE, 1), (TABLE, 2), (MULTILINGUAL_TABLE, 1)] {
                assert!(weight(table, name, column).is_some(), "{name}");
            }
        }
    }
}
