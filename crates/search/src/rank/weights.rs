//! What each signal is worth. `lorekeep-bench fit` writes the numbers to `weights.txt`.

use std::sync::LazyLock;

use super::signals::{NAMES, Values};

pub(super) struct Weights {
    /// These apply as far as a model could read the query, and `by_keyword` for the rest.
    pub(super) with_model: Values,
    pub(super) by_keyword: Values,
    pub(super) cross_encoder: f32,
}

/// The signal that deep recall adds to the others.
pub const CROSS_ENCODER: &str = "cross_encoder";

const TABLE: &str = include_str!("weights.txt");

/// A signal that the table does not list yet is worth nothing.
pub(super) static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let column =
        |column| std::array::from_fn(|signal| weight(NAMES[signal], column).unwrap_or(0.0));
    let cross_encoder = weight(CROSS_ENCODER, 1).unwrap_or(0.0);
    Weights { with_model: column(1), by_keyword: column(2), cross_encoder }
});

fn weight(name: &str, column: usize) -> Option<f32> {
    let row = TABLE.lines().find(|line| line.split(' ').next() == Some(name))?;
    row.split_whitespace().nth(column)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signal_has_been_fitted() {
        assert!(WEIGHTS.cross_encoder > 0.0);
        for name in NAMES {
            assert!(weight(name, 1).is_some() && weight(name, 2).is_some(), "{name}");
        }
    }
}
