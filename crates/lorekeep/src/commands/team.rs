//! `invite`, and `join`, which the invited run.

use anyhow::{Context, Result};
use lorekeep_server::printable;
use lorekeep_types::{IssuedToken, Stats, Tokens};
use serde_json::json;

use crate::cli::Invite;
use crate::client::Client;
use crate::config::{self, Config};
use crate::output::{print, say};

/// Inviting someone again gives them a further token, as for a second machine.
pub(super) fn invite(config: Config, request: &Invite) -> Result<()> {
    let public_url = config.server.public_url.clone().filter(|_| config.url.is_none());
    let (mut client, user) = (Client::new(config), request.teammate.trim());
    let Tokens { tokens } = client.get("/tokens")?;
    let is_free =
        |name: &String| !tokens.iter().any(|own| own.name.to_lowercase() == name.to_lowercase());
    let name = [user.to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("{user}-{number}")))
        .find(is_free);
    let projects = Some(&request.projects).filter(|projects| !projects.is_empty());
    let new = json!({"name": name, "user": user, "projects": projects, "expires": request.expires});
    let issued: IssuedToken = client.post("/tokens", &new)?;

    let url = public_url.map_or_else(|| client.connect().map(|own| own.url.clone()), Ok)?;
    let join = shlex::try_join(["lorekeep", "join", "--url", &url, "--token", &issued.token])?;
    let commands = [join, "lorekeep setup".to_owned()];
    let reply = json!({"user": user, "name": issued.info.name, "token": issued.token, "url": url, "commands": commands});
    print(request.format, &reply, |_| {
        let mut text = format!(
            "Have {user} run this. The token is shown only this once.\n\n  {}",
            commands.join("\n  ")
        );
        if ["//127.", "//localhost", "//[::1]"].iter().any(|host| url.contains(host)) {
            text += "\n\nOnly this machine reaches that address. For others, set addr and public_url, and restart.";
        }
        if client.remote_url().is_none() && client.labels.user.as_deref() == Some(user) {
            text += "\n\nThis user is not the store's owner, though the name is the same: neither sees the other's private memories.";
        }
        text
    })
}

pub(super) fn join(config: Config) -> Result<()> {
    let missing = "pass the --url and the --token that `lorekeep invite` printed";
    let (url, token) = config.url.clone().zip(config.token.clone()).context(missing)?;
    let folder = config.folder.clone();
    let stats: Stats =
        Client::new(config).get("/stats").context("cannot join, and nothing was changed")?;
    folder.create()?;
    config::set(&folder.config(), &[("url", &url), ("token", &token)])?;
    say(&printable(&format!(
        "Joined {url}, where you can read {} memories. That is kept in {}.",
        stats.memories,
        folder.config().display()
    )))?;
    if folder.database().exists() {
        say(
            "The memories on this machine stay, and are used again if you take url and token out of that file.",
        )?;
    }
    Ok(())
}
