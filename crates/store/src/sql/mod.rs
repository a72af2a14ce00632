//! The seam between our queries and a database.
//!
//! A backend runs shared SQL, whose parameters are written `?1`, and supplies what cannot be shared:
//! locking, and the indexes that find candidates. `transaction` is that contract, and `chunks` has
//! what is passed to those indexes. `value`, `row` and `conditions` serve the queries.

mod chunks;
mod conditions;
mod row;
mod transaction;
mod value;

pub(crate) use chunks::{
    ChunkAttributes, ChunkFilter, ChunkGroup, IndexChange, TermSearch, VectorSearch,
};
pub(crate) use conditions::{
    in_live_projects, in_projects, is_among, limited_to, shared_key, user_key,
};
pub(crate) use row::{Cells, Row};
pub(crate) use transaction::{Backend, LOCK_TIMEOUT, Transaction};
pub(crate) use value::{OwnedValue, Value, params, row_ids};
