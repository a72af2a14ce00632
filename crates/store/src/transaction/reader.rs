//! The handle through which a snapshot is read.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use lorekeep_search::keys::MemoryKey;
use serde::de::DeserializeOwned;

use crate::encryption::Codec;
use crate::error::Result;
use crate::model::{Task, TaskId};
use crate::sql::{Transaction, Value};

pub(super) type RunningTasks = Rc<[(TaskId, Task)]>;

/// Reads one snapshot of the store. Where a query takes `projects`, `None` means every project.
pub struct Reader<'a> {
    pub(crate) sql: &'a dyn Transaction,
    pub(crate) codec: &'a Codec,
    /// Most queries need the running tasks, so they are read once.
    pub(crate) task_cache: RefCell<Option<RunningTasks>>,
    /// Only a write has any. They are the memories that it has yet to add to each table of totals, and
    /// whether it has subtracted them.
    pub(crate) uncounted: RefCell<[BTreeMap<MemoryKey, bool>; 2]>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(sql: &'a dyn Transaction, codec: &'a Codec) -> Self {
        Self { sql, codec, task_cache: RefCell::default(), uncounted: RefCell::default() }
    }

    /// Runs a query for one column of sealed JSON.
    pub(crate) fn optional_json<T: DeserializeOwned>(
        &self,
        sql: &str,
        params: &[Value<'_>],
    ) -> Result<Option<T>> {
        let sealed: Option<Vec<u8>> = self.sql.optional_value(sql, params)?;
        sealed.map(|sealed| self.codec.open_json(&sealed)).transpose()
    }
}
