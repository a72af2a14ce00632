//! The request that adds records to a store.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::records::Exported;
use crate::arguments::rules::if_missing;
use crate::arguments::{Request, each_item, normalized};
use crate::{Error, Object, Result};

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Import {
    /// Up to 1,000 records of an export, in order, without their checksums.
    #[schemars(with = "Vec<Object>", transform = if_missing(r#"Send {"records": [{"type": "…"}]}."#))]
    pub records: Vec<Exported>,
    /// Let a repeat join the memory that it repeats, and create the entities that memories are about.
    #[serde(default)]
    pub as_saves: bool,
    /// Bring back those of its memories that are in the trash.
    #[serde(default)]
    pub restore: bool,
}

impl Request for Import {
    fn parse(arguments: Value) -> Result<Self> {
        let mut arguments = normalized(arguments, Self::params())?;
        let records = each_item("records", arguments.remove("records"), |item| {
            let record = serde_json::from_value::<Exported>(item)
                .map_err(|error| Error::invalid(format!("It is no record: {error}.")))?;
            record.check().map(|()| record)
        })?;
        let flag = |name| arguments.get(name).is_some_and(|value| *value == true);
        Ok(Self { records, as_saves: flag("as_saves"), restore: flag("restore") })
    }
}
