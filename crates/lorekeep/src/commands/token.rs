//! `token create`, `list`, `rotate` and `revoke`.

use anyhow::Result;
use lorekeep_server::{Audience, Render};
use lorekeep_types::{IssuedToken, TokenInfo, Tokens, quoted};
use serde_json::json;

use crate::cli::TokenCommand;
use crate::client::{Client, encode};
use crate::output::{Format, print};

pub(super) fn run(mut client: Client, command: TokenCommand) -> Result<()> {
    let path = |name: &str| format!("/tokens/{}", encode(name));
    match command {
        TokenCommand::Create { name, scopes, projects, expires, format } => {
            let request =
                json!({"name": name, "scopes": scopes, "projects": projects, "expires": expires});
            reveal(format, &client.post("/tokens", &request)?)
        }
        TokenCommand::Rotate { name, format } => {
            reveal(format, &client.call("POST", &format!("{}/rotate", path(&name)), &[])?)
        }
        TokenCommand::Revoke { name, format } => {
            let revoked: TokenInfo = client.call("DELETE", &path(&name), &[])?;
            print(format, &revoked, |revoked| format!("Revoked {}.", quoted(&revoked.name)))
        }
        TokenCommand::List(format) => print(format, &client.get::<Tokens>("/tokens")?, |tokens| {
            tokens.render(Audience::Person)
        }),
    }
}

/// Only the token goes to stdout, so that `$(lorekeep token create ci)` works.
fn reveal(format: Format, issued: &IssuedToken) -> Result<()> {
    if !format.json {
        eprintln!("{}\nIt is shown only this once:", issued.info.render(Audience::Person));
    }
    print(format, issued, |issued| issued.render(Audience::Person))
}
