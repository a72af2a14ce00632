//! Other memory servers' databases and exports.

mod braimory;
mod epimneme;
pub(crate) mod pamie;
pub(crate) mod persistent_memory;
mod pervault;
pub(crate) mod server_memory;

use crate::input::rows::Tables;
use crate::{Haul, Result};

type Reader = fn(Tables, &mut Haul) -> Result<()>;

/// By the tables that only it has.
fn reader(tables: &Tables) -> Option<Reader> {
    let readers: [(&[&str], Reader); 6] = [
        (&["memory_items", "memory_chunks"], pamie::read),
        (&["structured_facts"], pervault::read),
        (&["memories", "projects", "sessions"], epimneme::read),
        (&["memories", "snippets", "agents"], persistent_memory::read),
        (&["thoughts"], braimory::read),
        (&["entities", "relations"], |mut tables, haul| {
            server_memory::read(tables.take(&["entities", "relations"]), haul)
        }),
    ];
    readers
        .into_iter()
        .find(|(names, _)| names.iter().all(|name| tables.has(name)))
        .map(|(_, reader)| reader)
}

pub(crate) fn is_known(tables: &Tables) -> bool {
    reader(tables).is_some()
}

pub(crate) fn read(tables: Tables, haul: &mut Haul) -> Result<()> {
    if tables.has("lorekeep_format") {
        return Err("it is a Lorekeep database or backup. Use `lorekeep restore`".into());
    }
    reader(&tables).ok_or("its tables are not those of a product that can be imported")?(
        tables, haul,
    )
}
