//! Keeps the user's consent to the project that a `.lorekeep.toml` names, in the data folder.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::folder::{DataFolder, read_json, write_json};

/// Consent is to one name in one repository, so a file that changes its name must ask again.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Consent {
    pub(super) identity: String,
    pub(super) project: String,
}

impl Consent {
    pub(super) fn is_given(&self, data: &DataFolder) -> Result<bool> {
        Ok(all(data)?.contains(self))
    }

    pub(super) fn set(self, data: &DataFolder, is_given: bool) -> Result<()> {
        let mut all = all(data)?;
        all.retain(|other| *other != self);
        all.extend(is_given.then_some(self));
        data.create()?;
        write_json(&file(data), &all)
    }
}

fn file(data: &DataFolder) -> PathBuf {
    data.path().join("trusted.json")
}

fn all(data: &DataFolder) -> Result<BTreeSet<Consent>> {
    let all =
        read_json(&file(data)).with_context(|| format!("cannot read {}", file(data).display()))?;
    Ok(all.unwrap_or_default())
}
