//! A result row, whose columns are read by name.

use std::cell::Cell;

use lorekeep_search::rank::Place;

use super::value::{FromValue, Value};
use crate::error::{Result, StoreError};

/// A driver's row.
pub(crate) trait Cells {
    fn cell(&self, index: usize) -> Result<Value<'_>>;
}

pub(crate) struct Row<'a> {
    names: &'a [String],
    cells: &'a dyn Cells,
    /// The search for a name starts here, after the column that was read last. Reading in the order of
    /// the `SELECT` thus costs one comparison for each column.
    next: Cell<usize>,
}

impl<'a> Row<'a> {
    pub(crate) fn new(names: &'a [String], cells: &'a dyn Cells) -> Self {
        Self { names, cells, next: Cell::new(0) }
    }

    /// A query must give each column a name of its own, with `AS` where two tables share one.
    pub(crate) fn get<T: FromValue<'a>>(&self, name: &str) -> Result<T> {
        let is_named = |index: &usize| self.names[*index] == name;
        debug_assert_eq!((0..self.names.len()).filter(is_named).count(), 1, "columns named {name}");
        let mut order = (self.next.get()..self.names.len()).chain(0..self.next.get());
        let index = order.find(is_named).ok_or(StoreError::Damaged("a column"))?;
        self.next.set(index + 1);
        T::from_value(self.cells.cell(index)?)
    }

    /// Reads a row that has just one column, which then needs no name.
    pub(super) fn only<T: FromValue<'a>>(&self) -> Result<T> {
        debug_assert_eq!(self.names.len(), 1);
        T::from_value(self.cells.cell(0)?)
    }

    /// Reads the columns `thread_id` and `position`.
    pub(crate) fn place(&self) -> Result<Option<Place>> {
        let thread: Option<_> = self.get("thread_id")?;
        Ok(thread.zip(self.get("position")?).map(|(thread, position)| Place { thread, position }))
    }
}

#[cfg(test)]
impl Cells for [Value<'_>; 3] {
    fn cell(&self, index: usize) -> Result<Value<'_>> {
        Ok(self[index])
    }
}

#[test]
fn columns_are_read_by_name_in_any_order() {
    let names = ["id", "name", "deleted_at"].map(String::from);
    let row = Row::new(&names, &[Value::Int(-7), Value::Text("oak"), Value::Null]);
    assert_eq!(row.get::<Option<i64>>("deleted_at").unwrap(), None);
    assert_eq!(row.get::<&str>("name").unwrap(), "oak");
    assert_eq!(row.get::<i64>("id").unwrap(), -7);
    assert!(row.get::<u32>("id").is_err() && row.get::<i64>("name").is_err());
}
