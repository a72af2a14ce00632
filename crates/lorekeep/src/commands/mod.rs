//! What each command does and prints.

mod call;
mod check;
mod doctor;
mod download;
mod embeddings;
mod here;
mod import;
mod init;
mod key;
mod link;
mod manual;
mod migrate;
mod progress;
mod reindex;
mod restore;
mod server;
mod setup;
mod team;
mod ui;
mod upload;

use std::process::ExitCode;

use anyhow::Result;
use lorekeep_types::LinkMode;

use crate::cli::{Command, EmbeddingsCommand, ExportForm};
use crate::client::Client;
use crate::config::{Config, Overrides};
use crate::link::watch_in_background;
use crate::{bridge, daemon, hook, logging};

pub(crate) fn run(command: Command, flags: Overrides) -> Result<ExitCode> {
    daemon::remember_program();
    let is_long_lived = matches!(command, Command::Serve(_) | Command::Mcp);
    let is_a_server = matches!(command, Command::Serve(_));
    let is_a_daemon = matches!(command, Command::Serve(launch) if launch.daemon);
    if matches!(&command, Command::Call(call) if call.operation.id == "create_token")
        && flags.contains_key("user")
    {
        eprintln!("--user only says who runs this command. --by-user binds the token to a user.");
    }
    // Only a command that needs the settings loads them, so the manual is readable when one is wrong.
    let config = || -> Result<Config> {
        let config = Config::load(flags)?;
        if !is_a_server {
            config.timezone.clone().set_for_process();
        }
        if is_long_lived || config.log > tracing::Level::INFO {
            logging::start(&config, is_a_daemon);
        }
        Ok(config)
    };
    match command {
        Command::Serve(launch) => {
            let config = config()?;
            watch_in_background(Client::within_server(config.clone()));
            daemon::serve(config, launch)
        }
        Command::Start(format) => server::start(config()?, format),
        Command::Stop => server::stop(&config()?),
        Command::Status(format) => return server::status(config()?, format),
        Command::Mcp => bridge::run(config()?),
        Command::Setup(request) => return setup::run(&config()?, &request),
        Command::Init(request) => init::run(Client::for_transfer(config()?), &request),
        Command::Check { all, format } => check::run(Client::new(config()?), all, format),
        Command::Trust { undo } => here::trust(&config()?, undo),
        Command::Invite(request) => team::invite(config()?, &request),
        Command::Join => team::join(config()?),
        Command::Ui { no_open, format } => ui::run(Client::new(config()?), no_open, format),
        Command::Hook(call) => hook::run(config()?, call, crate::setup::has_set_up_hooks),
        Command::Doctor(format) => return doctor::run(config()?, format),
        Command::Call(call) => call::run(Client::new(config()?), call),
        Command::Migrate { to, bare, format } => {
            migrate::run(&config()?, &to.or(bare).unwrap_or_default(), format)
        }
        Command::Backup { out, format } => {
            download::backup(Client::for_transfer(config()?), out.as_deref(), format)
        }
        Command::Restore(restore) => restore::run(&config()?, restore),
        Command::Export { out, form, filters, format } => {
            let write = match form {
                ExportForm::Ndjson => download::export,
                ExportForm::Markdown => download::markdown,
            };
            write(Client::for_transfer(config()?), &download::export_route(&filters)?, &out, format)
        }
        Command::Import(request) => import::run(Client::for_transfer(config()?), &request),
        Command::Link { folder, project, mirror, private, format } => {
            let mode = match (mirror, private) {
                (false, _) => LinkMode::Follow,
                (true, false) => LinkMode::Mirror,
                (true, true) => LinkMode::PrivateMirror,
            };
            return link::link(Client::for_links(config()?), &folder, project, mode, format);
        }
        Command::Unlink { folder } => link::unlink(Client::for_links(config()?), &folder),
        Command::Sync { watch: true, format, .. } => {
            link::watch(Client::for_links(config()?), format)
        }
        Command::Sync { yes, take_over, format, .. } => {
            let mut client = Client::for_links(config()?);
            if take_over {
                link::take_over(&mut client)?;
            }
            return link::sync(client, yes, format);
        }
        Command::Reindex { vectors, format } => reindex::run(&config()?, vectors, format),
        Command::Completions { shell } => manual::completions(shell),
        Command::ManPages { folder } => manual::man_pages(&folder),
        Command::Settings => manual::settings(),
        Command::Key(command) => key::run(&config()?, command),
        Command::Embeddings(EmbeddingsCommand::Backfill(format)) => {
            embeddings::backfill(Client::new(config()?), format)
        }
    }?;
    Ok(ExitCode::SUCCESS)
}
