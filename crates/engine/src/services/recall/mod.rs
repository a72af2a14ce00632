//! Finds the memories that answer a query, in four stages that `service` runs in turn:
//!
//! 1. `plan` resolves the `scope`, parses and embeds the query, and corrects `typos`. While the
//!    model runs, it reads the best matches by `keywords` (`read_ahead`).
//! 2. `retrieve` reads one snapshot. It applies filters and phrases (`narrow`), picks chunks
//!    (`gather`, `past`), and adds the memories that the best lead to (`connected`, `facts`).
//! 3. `rank` orders the chunks without any I/O, starting from their `score`.
//! 4. `present` builds the reply.
//!
//! A recall with no words to search for lists the `latest` memories instead of stages 2 to 4.

mod connected;
mod facts;
mod gather;
mod keywords;
mod latest;
mod narrow;
mod past;
mod plan;
mod present;
mod rank;
mod read_ahead;
mod retrieve;
mod scope;
mod score;
mod service;
mod typos;

pub(crate) use scope::SearchScope;
pub use service::RecallService;
