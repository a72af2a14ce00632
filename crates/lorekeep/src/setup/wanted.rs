//! The commands by which an agent is to run us.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::config::Config;
use crate::folder::DataFolder;
use crate::hook::HookExtras;

/// This names our program, and our entry in a client's list of servers.
pub(super) const NAME: &str = "lorekeep";

#[derive(Clone, PartialEq)]
pub(crate) struct Server {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
}

impl Server {
    /// Whether it runs our bridge. Another project's program is also called `lorekeep`, but has other commands.
    pub(super) fn is_our_bridge(&self) -> bool {
        let program = Path::new(&self.program);
        let is_ours = program.file_stem().is_some_and(|name| name == NAME)
            || std::env::current_exe().is_ok_and(|own| own == program);
        // Each of its flags takes a value.
        let (mut words, mut commands) = (self.arguments.iter(), Vec::new());
        while let Some(word) = words.next() {
            match word.starts_with("--") {
                true if word.contains('=') => {}
                true => _ = words.next(),
                false => commands.push(word),
            }
        }
        is_ours && commands == ["mcp"]
    }
}

/// How a client is to run us.
pub(crate) struct Wanted {
    /// The path is absolute, since a client that is started from a desktop has another `PATH`.
    pub(super) program: String,
    /// Clients strip the environment.
    pub(super) data_dir: Option<String>,
    pub(super) profile: Option<&'static str>,
    pub(super) hooks: Option<HookExtras>,
}

impl Wanted {
    pub(crate) fn new(config: &Config, hooks: Option<HookExtras>) -> Result<Self> {
        let text = |path: &Path| {
            let text = path.to_str().map(str::to_owned);
            text.with_context(|| format!("{} is not UTF-8", path.display()))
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
    pub(super) fn server(&self, present: Option<Server>) -> Server {
        let profile = self.profile.into_iter().flat_map(|name| ["--profile", name]);
        let arguments = self.arguments(&Vec::from_iter(["mcp"].into_iter().chain(profile)));
        let kept = present
            .map(|present| present.arguments)
            .filter(|own| arguments.iter().all(|word| own.contains(word)))
            .filter(|own| self.data_dir.is_some() || !own.iter().any(|word| word == "--data-dir"));
        Server { program: self.program.clone(), arguments: kept.unwrap_or(arguments) }
    }

    pub(super) fn hook(&self, client: &str, extras: HookExtras) -> Server {
        let flags = [
            ("--recall", extras.recall),
            ("--capture", extras.capture),
            ("--no-reminder", extras.no_reminder),
        ];
        let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag);
        let words = Vec::from_iter(["hook", client].into_iter().chain(flags));
        Server { program: self.program.clone(), arguments: self.arguments(&words) }
    }
}

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").filter(|_| !program.is_empty())?;
    let files = std::env::split_paths(&folders)
        .map(|folder| folder.join(format!("{program}{}", std::env::consts::EXE_SUFFIX)));
    files.filter(|file| file.is_absolute()).find(|file| file.is_file())
}
