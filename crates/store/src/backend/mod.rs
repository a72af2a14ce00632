//! The two databases. Each implements the traits of `sql`, and `location` chooses between them.

mod location;
mod postgres;
mod sqlite;

pub use location::Location;
pub use postgres::PostgresUrl;
