//! Finds each setting's text: from its flag, else its variable, else the file.

use std::collections::BTreeMap;
use std::env::{self, VarError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use lorekeep_types::quoted;

use super::table::{Overrides, SECRETS, SETTINGS, Setting, variable};

struct Given {
    text: String,
    /// This tells the user where to go to change the setting.
    origin: String,
    /// A relative path starts from this folder, or else from the current one.
    base: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Sources(BTreeMap<&'static str, Given>);

impl Sources {
    pub(super) fn from_flags_and_variables(flags: &Overrides) -> Result<Self> {
        let mut sources = Self::default();
        for setting in SETTINGS {
            let name = setting.name;
            sources.offer(name, flags.get(name), format!("--{}", setting.flag()), None);
            match env::var(variable(name)) {
                Err(VarError::NotUnicode(_)) => bail!("{} is not valid UTF-8", variable(name)),
                value => sources.offer(name, value.ok().as_ref(), variable(name), None),
            }
        }
        Ok(sources)
    }

    pub(super) fn add_file(&mut self, path: &Path) -> Result<()> {
        let file = super::file::read(path)?;
        for Setting { name, .. } in SETTINGS {
            self.offer(name, file.get(*name), path.display().to_string(), path.parent());
        }
        Ok(())
    }

    /// The first offer wins. An empty value, as from `LOREKEEP_URL=`, is none.
    fn offer(
        &mut self,
        name: &'static str,
        text: Option<&String>,
        origin: String,
        base: Option<&Path>,
    ) {
        if let Some(text) = text.map(|text| text.trim()).filter(|text| !text.is_empty()) {
            let (text, base) = (text.to_owned(), base.map(Path::to_owned));
            self.0.entry(name).or_insert(Given { text, origin, base });
        }
    }

    pub(super) fn texts(&self) -> Overrides {
        self.0.iter().map(|(name, given)| ((*name).to_owned(), given.text.clone())).collect()
    }

    /// `parse` fails with the rule that the value breaks.
    pub(super) fn get<T>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>> {
        let Some(Given { text, origin, .. }) = self.0.get(name) else { return Ok(None) };
        let is_private = name == "token" || SECRETS.contains(&name) || text.contains(['@', '?']);
        let shown = if is_private { String::new() } else { format!(" {}", quoted(text)) };
        parse(text).map(Some).map_err(|rule| anyhow!("{name}{shown} (from {origin}) {rule}"))
    }

    /// Makes the path absolute and expands `~`, since MCP clients start us without a shell.
    pub(super) fn path(&self, name: &str) -> Result<Option<PathBuf>> {
        self.path_after(name, "")
    }

    /// The path that follows `prefix`, if the setting starts with that.
    pub(super) fn path_after(&self, name: &str, prefix: &str) -> Result<Option<PathBuf>> {
        let Some(given) = self.0.get(name) else { return Ok(None) };
        let text = given.text.strip_prefix(prefix).map(str::trim);
        let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(None) };
        let path = match Path::new(text).strip_prefix("~") {
            Ok(rest) => std::env::home_dir()
                .with_context(|| format!("{name} starts with ~, but there is no home folder"))?
                .join(rest),
            Err(_) => given.base.clone().unwrap_or_default().join(text),
        };
        Ok(Some(std::path::absolute(path).with_context(|| format!("cannot make {name} absolute"))?))
    }
}
