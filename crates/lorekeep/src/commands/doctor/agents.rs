//! Checks that each installed agent is connected to this data folder.

use std::path::{Path, PathBuf};

use super::report::Report;
use crate::folder::DataFolder;
use crate::setup::{self, CLIENTS, Installed, Server, on_path};

pub(super) fn check(report: &mut Report, folder: &Path) {
    let home = std::env::home_dir().unwrap_or_default();
    let installed = Vec::from_iter(CLIENTS.iter().filter(|client| client.is_installed(&home)));
    if installed.is_empty() {
        let fix = "Run `lorekeep setup NAME`, or have yours run `lorekeep mcp`.";
        report.warn("Agents", "none was found", fix);
    }
    installed.into_iter().for_each(|client| agent(report, client, &home, folder));
}

fn agent(report: &mut Report, client: &'static setup::Client, home: &Path, folder: &Path) {
    let (title, again) = (client.title, format!("Run `lorekeep setup {}`.", client.name));
    let (mut commands, mut has_tools, mut has_hooks) = (Vec::new(), true, false);
    if client.has_plugin(home) {
        return match on_path("lorekeep") {
            Some(_) => report.ok(title, "it has the plugin"),
            None => report.fault(
                title,
                "its plugin runs lorekeep, which is not on the PATH",
                "Put it there.",
            ),
        };
    }
    for part in client.parts(home) {
        match part.read() {
            Ok(Installed { foreign: Some(command), .. }) => {
                let detail = format!("its entry lorekeep runs another program, `{command}`");
                return report.warn(title, detail, &format!("Rename that entry. {again}"));
            }
            Ok(present) => {
                has_tools &= !part.lists_servers() || present.server.is_some() || present.is_custom;
                has_hooks |= !present.hooks.is_empty();
                commands.extend(present.server.into_iter().chain(present.hooks));
            }
            Err(error) => {
                let detail = format!("{} cannot be read: {error:#}", part.path.display());
                return report.fault(title, detail, &format!("Correct it. {again}"));
            }
        }
    }
    let is_gone = |command: &&Server| {
        !Path::new(&command.program).is_file() && on_path(&command.program).is_none()
    };
    let folder_of = |command: &Server| {
        let named = command.arguments.iter().skip_while(|word| *word != "--data-dir").nth(1);
        named.map(PathBuf::from).or_else(DataFolder::usual_path).filter(|own| own != folder)
    };
    if let Some(command) = commands.iter().find(is_gone) {
        report.fault(title, format!("it runs {}, which is not there", command.program), &again);
    } else if let Some(other) = commands.iter().find_map(folder_of) {
        report.warn(title, format!("it uses another data folder, {}", other.display()), &again);
    } else if !has_tools {
        report.warn(title, "it is not connected", &again);
    } else if has_hooks {
        report.ok(title, "it has the tools and the hooks");
    } else if client.has_hooks() {
        report.warn(title, "it has the tools, but no hook to brief it", &again);
    } else {
        report.ok(title, "it has the tools");
    }
}
