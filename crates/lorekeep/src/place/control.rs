//! Reads `.lorekeep.toml`. It comes with a clone, so all it can do is ask for a name and turn things off.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lorekeep_types::{EVERY_PROJECT, GLOBAL, closest, limits, quoted};
use toml::Value;

use crate::config::read_toml;

const FILE_NAME: &str = ".lorekeep.toml";
const KEYS: [&str; 3] = ["project", "enabled", "capture"];
const MAX_BYTES: u64 = 16 * 1024;

/// What the files in a folder and above it say together. Nothing that one turns off is turned on by another.
#[derive(Default)]
pub(crate) struct Control {
    /// The nearest name, with the folder of the file that gives it.
    pub(crate) project: Option<(String, PathBuf)>,
    /// This file turns Lorekeep off.
    pub(crate) disabled_by: Option<PathBuf>,
    pub(crate) forbids_capture: bool,
    pub(crate) warnings: Vec<String>,
}

impl Control {
    /// A file that cannot be read is an error, since it may be meant to turn Lorekeep off.
    pub(super) fn of(folder: &Path) -> Result<Self> {
        let mut control = Self::default();
        for file in folder.ancestors().map(|folder| folder.join(FILE_NAME)) {
            if file.symlink_metadata().is_ok() {
                control.add(&file).with_context(|| format!("cannot use {}", file.display()))?;
            }
        }
        Ok(control)
    }

    fn add(&mut self, file: &Path) -> Result<()> {
        // A link could lead to a device, or to a file whose words would end up in a message.
        ensure!(file.symlink_metadata()?.is_file(), "it is not a plain file");
        let mut bytes = Vec::new();
        File::open(file)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over the limit of 16 KiB");
        for (key, value) in read_toml(&bytes, "capture = false")? {
            match key.to_lowercase().as_str() {
                "project" => {
                    let named = name(&value)?.zip(file.parent().map(Path::to_owned));
                    self.project = self.project.take().or(named);
                }
                "enabled" if !switch(&key, &value)? => self.disabled_by = Some(file.to_owned()),
                "capture" if !switch(&key, &value)? => self.forbids_capture = true,
                "enabled" | "capture" => {}
                _ => self.ignore(file, &key, &value)?,
            }
        }
        Ok(())
    }

    /// A later release may know more keys. A slip in one of ours must not leave Lorekeep on.
    fn ignore(&mut self, file: &Path, key: &str, value: &Value) -> Result<()> {
        if let Some(meant) = closest(key, KEYS) {
            bail!("{} is not one of its keys. Did you mean {meant}?", quoted(key));
        }
        let hides_ours =
            value.as_table().is_some_and(|table| KEYS.iter().any(|key| table.contains_key(*key)));
        ensure!(
            !hides_ours,
            "it has the section {}, but its keys stand at the top. Remove that line",
            quoted(key)
        );
        let (key, file) = (quoted(key), file.display());
        self.warnings.push(format!(
            "{key} in {file} is ignored. That file can only set {}",
            KEYS.join(", ")
        ));
        Ok(())
    }
}

fn name(value: &Value) -> Result<Option<String>> {
    let name = value.as_str().context("project must be a name in quotes")?.trim();
    let is_plain = name.len() <= limits::NAME_BYTES
        && !name.contains(|c: char| c.is_control() || matches!(c, '/' | '\\'))
        && ![GLOBAL, EVERY_PROJECT, ".", ".."].contains(&name.to_lowercase().as_str());
    ensure!(is_plain, "project must be a plain name, with no slash, and not {GLOBAL}");
    Ok(Some(name.to_owned()).filter(|name| !name.is_empty()))
}

fn switch(key: &str, value: &Value) -> Result<bool> {
    let word = value.as_str().and_then(|word| crate::config::switch(word).ok());
    value.as_bool().or(word).with_context(|| format!("{key} must be true or false"))
}
