//! Works out what an agent's settings should say, and what they say now.

mod clients;
mod file;
mod json;
mod toml;
mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cli::{HookClient, HookExtras};
use crate::config::Config;
use crate::folder::DataFolder;
pub(crate) use clients::{CLIENTS, Client};
use clients::{Servers, hook_entries};
use file::SettingsFile;

/// Of the server in a client's list, and of our program.
const NAME: &str = "lorekeep";

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    CLIENTS.iter().map(|client| client.name)
}

#[derive(Clone, PartialEq)]
pub(crate) struct Server {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
}

/// How a client is to run us.
pub(crate) struct Wanted {
    /// Absolute, since a client that is started from a desktop has another `PATH`.
    program: String,
    /// Clients strip the environment.
    data_dir: Option<String>,
    profile: Option<&'static str>,
    hooks: Option<HookExtras>,
}

impl Wanted {
    pub(crate) fn new(config: &Config, hooks: Option<HookExtras>) -> Result<Self> {
        let text = |path: &Path| {
            path.to_str()
                .map(str::to_owned)
                .with_context(|| format!("{} is not UTF-8", path.display()))
        };
        let own = std::env::current_exe().context("cannot tell where the lorekeep program is")?;
        // A package manager's link outlasts an upgrade, and what it points to does not.
        let linked =
            on_path(NAME).filter(|link| link.canonicalize().ok() == own.canonicalize().ok());
        let is_usual = DataFolder::usual_path().is_some_and(|usual| usual == config.folder.path());
        let is_usual = is_usual && std::env::var_os("XDG_DATA_HOME").is_none();
        Ok(Self {
            program: text(&linked.unwrap_or(own))?,
            data_dir: (!is_usual).then(|| text(config.folder.path())).transpose()?,
            profile: config.server.profile.map(|profile| profile.name),
            hooks,
        })
    }

    fn arguments(&self, words: &[&str]) -> Vec<String> {
        let folder = self.data_dir.iter().flat_map(|folder| ["--data-dir", folder]);
        words.iter().copied().chain(folder).map(str::to_owned).collect()
    }

    /// `present` is the entry that is there, whose arguments may be the person's own.
    fn server(&self, present: Option<Server>) -> Server {
        let profile = self.profile.into_iter().flat_map(|name| ["--profile", name]);
        let arguments = self.arguments(&Vec::from_iter(["mcp"].into_iter().chain(profile)));
        let kept = present
            .map(|present| present.arguments)
            .filter(|own| arguments.iter().all(|word| own.contains(word)))
            .filter(|own| self.data_dir.is_some() || !own.iter().any(|word| word == "--data-dir"));
        Server { program: self.program.clone(), arguments: kept.unwrap_or(arguments) }
    }

    fn hook(&self, client: &Client, extras: HookExtras) -> Result<String> {
        let flags = [("--recall", extras.recall), ("--capture", extras.capture)];
        let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag);
        let words = self.arguments(&Vec::from_iter(["hook", client.name].into_iter().chain(flags)));
        // Forward slashes work in every shell that Windows has.
        let words = [&self.program]
            .into_iter()
            .chain(&words)
            .map(|word| if cfg!(windows) { word.replace('\\', "/") } else { word.clone() });
        Ok(shlex::try_join(Vec::from_iter(words).iter().map(String::as_str))?)
    }
}

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").filter(|_| !program.is_empty())?;
    let files = std::env::split_paths(&folders)
        .map(|folder| folder.join(format!("{program}{}", std::env::consts::EXE_SUFFIX)));
    files.filter(|file| file.is_absolute()).find(|file| file.is_file())
}

fn our_hook(command: &str) -> Option<Server> {
    let mut words = shlex::split(command)?.into_iter();
    let hook = Server { program: words.next()?, arguments: words.collect() };
    let is_ours = Path::new(&hook.program).file_name()?.to_str()?.starts_with(NAME)
        && hook.arguments.first()? == "hook";
    is_ours.then_some(hook)
}

fn is_our_hook(command: &str) -> bool {
    our_hook(command).is_some()
}

/// One of a client's files, and what is ours to edit in it.
pub(crate) struct Part {
    client: &'static Client,
    pub(crate) path: PathBuf,
    servers: Option<Servers>,
    hooks: Option<HookClient>,
}

/// What a file has of ours.
#[derive(Default)]
pub(crate) struct Present {
    pub(crate) server: Option<Server>,
    /// It has an entry with an address in place of a program, which is the person's own choice.
    pub(crate) is_remote: bool,
    pub(crate) hooks: Vec<Server>,
}

pub(crate) struct Change {
    pub(crate) file: SettingsFile,
    /// `None` if the file goes.
    pub(crate) text: Option<String>,
    backup: Backup,
}

#[derive(PartialEq)]
enum Backup {
    Make,
    Leave,
    /// The file is back to just that.
    Remove,
}

impl Client {
    pub(crate) fn is_installed(&self, home: &Path) -> bool {
        let folder = (self.folder)(home);
        folder.is_dir()
            || (self.servers_file)(home, &folder).is_file()
            || on_path(self.program).is_some()
    }

    pub(crate) fn has_hooks(&self) -> bool {
        self.hooks.is_some()
    }

    pub(crate) fn parts(&'static self, home: &Path) -> Vec<Part> {
        let folder = (self.folder)(home);
        let mut parts = vec![Part {
            client: self,
            path: (self.servers_file)(home, &folder),
            servers: Some(self.servers),
            hooks: None,
        }];
        match self.hooks.map(|(hooks, name)| (Some(hooks), folder.join(name))) {
            Some((hooks, path)) if path == parts[0].path => parts[0].hooks = hooks,
            Some((hooks, path)) => parts.push(Part { client: self, path, servers: None, hooks }),
            None => {}
        }
        parts
    }
}

impl Part {
    pub(crate) fn read(&self) -> Result<Present> {
        self.present(&SettingsFile::read(&self.path)?.text())
    }

    fn present(&self, text: &str) -> Result<Present> {
        let entry = match self.servers {
            Some(Servers::Json(key, _)) => json::value(text)?[key][NAME].clone(),
            Some(Servers::Toml) => toml::entry(text)?,
            Some(Servers::Yaml) => yaml::entry(text)?,
            None => Value::Null,
        };
        let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
        let words = [list(&entry["command"]), list(&entry["args"])].concat();
        let mut words = words.iter().map_while(Value::as_str).map(str::to_owned);
        let server = words.next().map(|program| Server { program, arguments: words.collect() });
        let mut hooks = Vec::new();
        if self.hooks.is_some() {
            let document = json::value(text)?;
            let entries = document["hooks"]
                .as_object()
                .into_iter()
                .flatten()
                .flat_map(|(_, entries)| list(entries));
            let entries = entries.flat_map(|entry| [list(&entry["hooks"]), vec![entry]].concat());
            hooks.extend(entries.filter_map(|hook| our_hook(hook["command"].as_str()?)));
        }
        Ok(Present {
            is_remote: server.is_none()
                && entry.as_object().is_some_and(|fields| !fields.is_empty()),
            server,
            hooks,
        })
    }

    /// With all of ours taken out if nothing is wanted.
    fn edited(&self, text: &str, wanted: Option<&Wanted>) -> Result<String> {
        let (present, mut text) = (self.present(text)?, text.to_owned());
        let server = wanted.map(|wanted| wanted.server(present.server.clone()));
        if let Some(servers) =
            self.servers.filter(|_| !present.is_remote && server != present.server)
        {
            text = match servers {
                Servers::Json(key, entry) => json::with_server(
                    &text,
                    key,
                    server.map(|server| entry(&server.program, &server.arguments)).as_ref(),
                )?,
                Servers::Toml => toml::with_server(&text, server.as_ref())?,
                Servers::Yaml => yaml::with_server(&text, server.as_ref())?,
            };
        }
        let Some(client) = self.hooks else { return Ok(text) };
        let entries = match wanted.and_then(|wanted| Some((wanted, wanted.hooks?))) {
            Some((wanted, extras)) => {
                hook_entries(client, &wanted.hook(self.client, extras)?, extras)
            }
            None => Vec::new(),
        };
        json::with_hooks(&text, &entries, client == HookClient::Cursor)
    }

    /// `None` if it is as it should be.
    pub(crate) fn change(&self, wanted: Option<&Wanted>) -> Result<Option<Change>> {
        let file = SettingsFile::read(&self.path)?;
        let (before, earlier) = (
            file.text(),
            SettingsFile::read(&file.backup_path()).ok().filter(SettingsFile::exists),
        );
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
        let sample = Wanted {
            program: NAME.to_owned(),
            data_dir: None,
            profile: None,
            hooks: Some(HookExtras::default()),
        };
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
