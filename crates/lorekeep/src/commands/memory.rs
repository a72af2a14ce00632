//! `remember` and `recall`.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use lorekeep_server::{Audience, Render};
use lorekeep_types::requests::{Recall, Remember, Request};
use lorekeep_types::{Recalled, Saved, limits};

use super::print;
use crate::cli::{RecallArgs, RememberArgs};
use crate::client::Client;

pub(super) fn remember(mut client: Client, args: &RememberArgs) -> Result<()> {
    let mut arguments = serde_json::to_value(args)?;
    arguments["content"] = match args.content.joined()? {
        none if none.is_empty() && io::stdin().is_terminal() => {
            bail!("give the text to remember, or pipe it in")
        }
        dash if dash.is_empty() || dash == "-" => piped_text()?,
        content => content,
    }
    .into();
    // Here too, so that a mistake does not start a server.
    Remember::parse(arguments.clone())?;
    let saved: Saved = client.call("POST", "/memories", Some(&arguments))?;
    print(args.format, &saved, |saved| saved.render(Audience::Person))
}

pub(super) fn recall(mut client: Client, args: &RecallArgs) -> Result<()> {
    let mut arguments = serde_json::to_value(args)?;
    arguments["query"] = args.query.joined()?.into();
    Recall::parse(arguments.clone())?;
    let recalled: Recalled = client.call("POST", "/search", Some(&arguments))?;
    print(args.format, &recalled, |recalled| recalled.render(Audience::Person))
}

fn piped_text() -> Result<String> {
    let (mut stdin, mut bytes) = (io::stdin().lock(), Vec::new());
    stdin
        .by_ref()
        .take(limits::REQUEST_BYTES as u64)
        .read_to_end(&mut bytes)
        .context("cannot read stdin")?;
    let what = if bytes.len() == limits::REQUEST_BYTES {
        "The start of the text alone"
    } else {
        "The text"
    };
    limits::check_size(
        what,
        bytes.len(),
        limits::CONTENT_BYTES,
        "Split it into several memories.",
    )?;
    String::from_utf8(bytes).context("stdin is not UTF-8 text. Convert it first, as with iconv")
}
