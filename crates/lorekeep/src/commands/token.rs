//! `token create`, `list`, `rotate` and `revoke`.

use anyhow::Result;
use lorekeep_types::{Choice, IssuedToken, TokenInfo, quoted};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::print;
use crate::cli::{Format, TokenCommand};
use crate::client::{Client, encode};

#[derive(Serialize, Deserialize)]
struct Tokens {
    tokens: Vec<TokenInfo>,
}

pub(super) fn run(mut client: Client, command: TokenCommand) -> Result<()> {
    match command {
        TokenCommand::Create { name, scopes, projects, format } => {
            let request = json!({"name": name, "scopes": scopes, "projects": projects});
            reveal(format, &client.call("POST", "/tokens", Some(&request))?)
        }
        TokenCommand::Rotate { name, format } => reveal(
            format,
            &client.call("POST", &format!("/tokens/{}/rotate", encode(&name)), None)?,
        ),
        TokenCommand::Revoke { name, format } => {
            let revoked: TokenInfo =
                client.call("DELETE", &format!("/tokens/{}", encode(&name)), None)?;
            print(format, &revoked, |revoked| format!("Revoked {}.", quoted(&revoked.name)))
        }
        TokenCommand::List(format) => {
            print(format, &client.call::<Tokens>("GET", "/tokens", None)?, table)
        }
    }
}

/// Only the token goes to stdout, so that `$(lorekeep token create ci)` works.
fn reveal(format: Format, issued: &IssuedToken) -> Result<()> {
    if !format.json {
        eprintln!(
            "The token {} ({}). It is shown only this once:",
            quoted(&issued.info.name),
            reach(&issued.info)
        );
    }
    print(format, issued, |issued| issued.token.clone())
}

fn reach(token: &TokenInfo) -> String {
    let scopes: Vec<_> = token.scopes.iter().map(|scope| scope.name()).collect();
    format!(
        "{}; {}",
        scopes.join(", "),
        token.projects.as_ref().map_or("all projects".to_owned(), |names| names.join(", "))
    )
}

fn table(Tokens { tokens }: &Tokens) -> String {
    if tokens.is_empty() {
        return "No tokens. `lorekeep token create NAME` makes one.".to_owned();
    }
    let width = tokens.iter().map(|token| token.name.chars().count()).max().unwrap_or(0);
    let row = |token: &TokenInfo| {
        let issued = token.rotated_at.unwrap_or(token.created_at).strftime("%Y-%m-%d");
        format!("{:width$}  {issued}  {}", token.name, reach(token))
    };
    tokens.iter().map(row).collect::<Vec<_>>().join("\n")
}
