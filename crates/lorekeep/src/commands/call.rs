//! Runs a command that is one call of the REST API.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use lorekeep_server::{Recipient, Render};
use lorekeep_types::IssuedToken;
use lorekeep_types::limits::{CONTENT_BYTES, REQUEST_BYTES, check_size};
use serde::Deserialize;
use serde_json::Value;

use super::here::enter;
use crate::cli::Call;
use crate::client::{Client, encode_value, query_string};
use crate::code::Code;
use crate::output::print;

pub(super) fn run(mut client: Client, call: Call) -> Result<()> {
    let Call { operation, mut arguments, format } = call;
    let params = (operation.params)();
    let needs_content = params.iter().any(|param| param.name == "content" && param.required);
    let is_piped = match arguments.get("content") {
        None if needs_content && io::stdin().is_terminal() => {
            bail!("give the text to remember, or pipe it in")
        }
        None => needs_content,
        Some(content) => content == "-",
    };
    if is_piped {
        arguments.insert("content".to_owned(), piped_text()?.into());
    }
    if !format.json {
        (operation.add_text_defaults)(&mut arguments);
    }
    // The arguments are checked here too, so that a mistake does not start a server.
    (operation.check)(arguments.clone().into())?;

    let place = enter(&mut client)?;
    if params.iter().any(|param| param.name == "project" && !operation.is_in_path(param)) {
        place.require_enabled()?;
    }
    let given = Value::from(arguments.clone());
    let place = client.follow_path(place, &given)?;
    let code = Code::of(&place, client.folder());
    code.describe(&mut client, operation, &given);

    let mut path = operation.path.to_owned();
    for param in params.iter().filter(|param| operation.is_in_path(param)) {
        let value = arguments.remove(param.name).unwrap_or_default();
        path = path.replace(&format!("{{{}}}", param.name), &encode_value(&value));
    }
    if !operation.has_body() {
        path += &query_string(&arguments);
    }
    let body = if operation.has_body() { serde_json::to_vec(&arguments)? } else { Vec::new() };
    let reply: Value = client.call(operation.method.as_str(), &path, &body)?;
    if let Some(finished) = code.finish(operation, given, reply.clone(), Recipient::Person) {
        code.report(&mut client, finished.report);
        return print(format, &finished.json, |_| finished.text);
    }
    // Only a new token goes to stdout, so that `$(lorekeep token create ci)` works.
    if let (Ok(issued), false) = (IssuedToken::deserialize(&reply), format.json) {
        eprintln!("{}\nIt is shown only this once:", issued.info.render(Recipient::Person));
    }
    // A newer server may answer with more than this version can put in words.
    print(format, &reply, |reply| (operation.render)(reply).unwrap_or_else(|| format!("{reply:#}")))
}

fn piped_text() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(REQUEST_BYTES as u64).read_to_end(&mut bytes).context("cannot read stdin")?;
    let is_cut = bytes.len() == REQUEST_BYTES;
    let what = if is_cut { "The start of the text alone" } else { "The text" };
    check_size(what, bytes.len(), CONTENT_BYTES, "Split it into several memories.")?;
    String::from_utf8(bytes).context("stdin is not UTF-8 text. Convert it first, as with iconv")
}
