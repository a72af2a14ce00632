//! Beliefs are never stored: they are worked out from claims (`infer`), and then shown (`present`).

mod infer;
mod present;

pub(crate) use infer::{InferredBelief, confidence};
pub(crate) use present::{MAX_SHOWN, PRIOR_CONFIDENCE, lineage_of};
