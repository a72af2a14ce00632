//! Beliefs are never stored: they are worked out from claims (`infer`), and then shown (`present`).

mod infer;
mod present;

pub(crate) use infer::{Sight, Tenet, confidence};
pub(crate) use present::{SHOWN, lineage_of};
