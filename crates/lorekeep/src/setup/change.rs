//! Reads what a client's file has of ours, and works out the change to it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::Value;

use super::clients::{CLIENTS, Client, Servers};
use super::file::SettingsFile;
use super::wanted::{NAME, Server, Wanted, on_path};
use super::{hooks, json, toml, yaml};
use crate::hook::{HookClient, HookExtras};

/// The binary has this name on PyPI and npm.
const PACKAGE: &str = "lorekeep-server";
const PLUGIN: &str = "lorekeep@lorekeep";

/// One of a client's files, and what is ours to edit in it.
pub(crate) struct Part {
    client: &'static Client,
    pub(crate) path: PathBuf,
    servers: Option<Servers>,
    hooks: Option<HookClient>,
}

/// What a file has of ours.
#[derive(Default)]
pub(crate) struct Installed {
    pub(crate) server: Option<Server>,
    /// It has an entry with an address in place of a program, or one that runs us through another, such as
    /// `uvx` or `docker`. That is the person's own choice.
    pub(crate) is_custom: bool,
    /// Its entry of our name runs this, which is some other program.
    pub(crate) foreign: Option<String>,
    pub(crate) hooks: Vec<Server>,
    pub(crate) has_plugin: bool,
}

pub(crate) struct Change {
    pub(crate) file: SettingsFile,
    /// With no text, the file is removed.
    pub(crate) text: Option<String>,
    backup: Backup,
}

#[derive(PartialEq)]
enum Backup {
    Make,
    Leave,
    /// The file is the same as its backup again.
    Remove,
}

impl Client {
    pub(crate) fn is_installed(&self, home: &Path) -> bool {
        let has_files =
            |folder: &PathBuf| folder.is_dir() || (self.servers_file)(home, folder).is_file();
        self.folders(home).iter().any(has_files) || on_path(self.program).is_some()
    }

    /// Lists the folder of each edition that is there, or else the usual one.
    fn folders(&self, home: &Path) -> Vec<PathBuf> {
        let usual = (self.folder)(home);
        let all = [usual.clone()].into_iter().chain((self.other_folders)(home));
        let present = all.filter(|folder| folder.is_dir()).collect_vec();
        if present.is_empty() { vec![usual] } else { present }
    }

    pub(crate) fn has_hooks(&self) -> bool {
        self.hooks.is_some()
    }

    /// Our plugin brings both the server and the hooks.
    pub(crate) fn has_plugin(&'static self, home: &Path) -> bool {
        self.parts(home).iter().any(|part| part.read().is_ok_and(|own| own.has_plugin))
    }

    pub(crate) fn parts(&'static self, home: &Path) -> Vec<Part> {
        let part = |folder: PathBuf| {
            let path = (self.servers_file)(home, &folder);
            Part { client: self, path, servers: Some(self.servers), hooks: None }
        };
        let mut parts = self.folders(home).into_iter().map(part).collect_vec();
        match self.hooks.map(|(hooks, file)| (Some(hooks), file(home, &(self.folder)(home)))) {
            Some((hooks, path)) if path == parts[0].path => parts[0].hooks = hooks,
            Some((hooks, path)) => parts.push(Part { client: self, path, servers: None, hooks }),
            None => {}
        }
        parts
    }
}

/// Whether `setup` has given this agent hooks.
pub(crate) fn has_set_up_hooks(agent: HookClient) -> bool {
    let home = std::env::home_dir().unwrap_or_default();
    let own = CLIENTS.iter().filter(|client| client.hooks.is_some_and(|(own, _)| own == agent));
    let mut parts = own.flat_map(|client| client.parts(&home)).filter(|part| part.hooks.is_some());
    parts.any(|part| part.read().is_ok_and(|own| !own.hooks.is_empty()))
}

impl Part {
    pub(crate) fn lists_servers(&self) -> bool {
        self.servers.is_some()
    }

    pub(crate) fn read(&self) -> Result<Installed> {
        self.installed(&SettingsFile::read(&self.path)?.text())
    }

    fn installed(&self, text: &str) -> Result<Installed> {
        let entry = match self.servers {
            Some(Servers::Json(key, _)) => json::value(text)?[key][NAME].clone(),
            Some(Servers::Toml) => toml::entry(text)?,
            Some(Servers::Yaml) => yaml::entry(text)?,
            None => Value::Null,
        };
        let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
        let words = [list(&entry["command"]), list(&entry["args"])].concat();
        let words = words.iter().map_while(Value::as_str).map(str::to_owned).collect_vec();
        let server = words.split_first().map(|(program, arguments)| Server {
            program: program.clone(),
            arguments: arguments.into(),
        });
        let is_wrapped = words.iter().any(|word| word.starts_with(PACKAGE))
            || words.windows(2).skip(1).any(|pair| pair == [NAME, "mcp"]);
        let mut found = Installed::default();
        match server {
            Some(server) if server.is_our_bridge() => found.server = Some(server),
            // Only the first words are kept, since the rest may hold a secret.
            Some(_) if !is_wrapped => found.foreign = Some(words.iter().take(2).join(" ")),
            _ => found.is_custom = entry.as_object().is_some_and(|fields| !fields.is_empty()),
        }
        if self.hooks.is_some() {
            let document = json::value(text)?;
            let events = document["hooks"].as_object().into_iter().flatten();
            let entries = events.flat_map(|(_, entries)| list(entries));
            let entries = entries.flat_map(|entry| [list(&entry["hooks"]), vec![entry]].concat());
            found.hooks.extend(entries.filter_map(|hook| hooks::ours(&hook)));
            let mut plugins = document["enabledPlugins"].as_object().into_iter().flatten();
            found.has_plugin = plugins.any(|(name, is_on)| name == PLUGIN && is_on == true);
        }
        Ok(found)
    }

    /// If nothing is wanted, all of ours is taken out.
    fn edited(&self, text: &str, wanted: Option<&Wanted>) -> Result<String> {
        let (present, mut text) = (self.installed(text)?, text.to_owned());
        if let Some(command) = present.foreign.as_ref().filter(|_| wanted.is_some()) {
            bail!(
                "its entry {NAME} runs another program, `{command}`. Rename that entry, and try again"
            );
        }
        let server = wanted.map(|wanted| wanted.server(present.server.clone()));
        if let Some(servers) =
            self.servers.filter(|_| !present.is_custom && server != present.server)
        {
            text = match servers {
                Servers::Json(key, entry) => {
                    json::with_server(&text, key, server.as_ref().map(entry))?
                }
                Servers::Toml => toml::with_server(&text, server.as_ref())?,
                Servers::Yaml => yaml::with_server(&text, server.as_ref())?,
            };
        }
        let Some(client) = self.hooks else { return Ok(text) };
        let entries = match wanted.and_then(|wanted| Some((wanted, wanted.hooks?))) {
            Some((wanted, extras)) => {
                hooks::entries(client, &wanted.hook(self.client.name, extras), extras)?
            }
            None => Vec::new(),
        };
        json::with_hooks(&text, &entries, matches!(client, HookClient::Cursor | HookClient::Vscode))
    }

    /// There is no change if the file is as it should be.
    pub(crate) fn change(&self, wanted: Option<&Wanted>) -> Result<Option<Change>> {
        let file = SettingsFile::read(&self.path)?;
        let before = file.text();
        let earlier = SettingsFile::read(&file.backup_path()).ok().filter(SettingsFile::exists);
        let after = self.edited(&before, wanted)?;
        if after == before {
            return Ok(None);
        }
        let squeezed = |text: &str| text.replace(char::is_whitespace, "");
        let without_ours = squeezed(&self.edited(&before, None)?);
        let is_only_ours =
            ["", "{}", r#"{"version":1}"#, &squeezed(yaml::EMPTY)].contains(&without_ours.as_str());
        let has_ours = without_ours != squeezed(&before);
        let (text, backup) = match (wanted, earlier) {
            (None, None) if is_only_ours => (None, Backup::Leave),
            (None, Some(earlier)) if self.is_as_left(&earlier.text(), &after) => {
                (Some(earlier.text()), Backup::Remove)
            }
            (_, earlier) if has_ours && (earlier.is_some() || is_only_ours) => {
                (Some(after), Backup::Leave)
            }
            _ => (Some(after), Backup::Make),
        };
        Ok(Some(Change { file, text, backup }))
    }

    /// Whether nothing but our own edits has happened since the backup.
    fn is_as_left(&self, backup: &str, without_ours: &str) -> bool {
        let hooks = Some(HookExtras::default());
        let sample = Wanted { program: NAME.to_owned(), data_dir: None, profile: None, hooks };
        let there_and_back =
            self.edited(backup, Some(&sample)).and_then(|text| self.edited(&text, None));
        let had_none = self.edited(backup, None).is_ok_and(|text| text == backup);
        had_none
            && (backup == without_ours || there_and_back.is_ok_and(|text| text == without_ours))
    }
}

impl Change {
    /// Returns the backup, if it made one.
    pub(crate) fn make(&self) -> Result<Option<PathBuf>> {
        let backs_up = self.backup == Backup::Make && self.file.exists();
        if backs_up {
            self.file.back_up()?;
        }
        self.file.write(self.text.as_deref())?;
        if self.backup == Backup::Remove {
            std::fs::remove_file(self.file.backup_path())?;
        }
        Ok(backs_up.then(|| self.file.backup_path()))
    }
}
