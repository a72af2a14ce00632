//! Tokens, OAuth grants, and who callers are taken to be.

use itertools::Itertools;
use lorekeep_types::{
    Defaults, Grant, Grants, IssuedToken, Permission, RevokedToken, SignInLink, TokenInfo, Tokens,
    quoted,
};

use super::layout::{Audience, Render, date, dotted, lines, minute, one_line};

impl Render for TokenInfo {
    fn render(&self, _: Audience) -> String {
        let issued = date(self.rotated_at.unwrap_or(self.created_at));
        let expiry =
            self.expires.map(|time| format!(" · until {}", minute(time))).unwrap_or_default();
        let reach = reach(&self.scopes, self.projects.as_deref());
        format!("{} · {issued} · {reach}{expiry}", self.name)
    }
}

fn reach(scopes: &[Permission], projects: Option<&[String]>) -> String {
    let projects = match projects {
        None => "all projects".to_owned(),
        Some([]) => "no project".to_owned(),
        Some(names) => names.join(", "),
    };
    format!("{}; {projects}", scopes.iter().join(", "))
}

impl Render for Grant {
    fn render(&self, _: Audience) -> String {
        let mut facts = vec![format!("{} {}", self.id, one_line(&self.client, 80))];
        facts.push(one_line(&self.redirect_uri, 80));
        facts.extend(self.user.as_ref().map(|user| format!("for {}", one_line(user, 60))));
        facts.push(format!("last renewed {}", minute(self.refreshed_at)));
        facts.push(reach(&self.scopes, self.projects.as_deref()));
        dotted(&facts)
    }
}

impl Render for Grants {
    fn render(&self, audience: Audience) -> String {
        lines(self.grants.iter().map(|grant| grant.render(audience)), "No OAuth client has access.")
    }
}

impl Render for Tokens {
    fn render(&self, audience: Audience) -> String {
        let none = "No tokens. `lorekeep token create NAME` makes one.";
        lines(self.tokens.iter().map(|token| token.render(audience)), none)
    }
}

/// The secret alone, so that `$(lorekeep token create ci)` works.
impl Render for IssuedToken {
    fn render(&self, _: Audience) -> String {
        self.token.clone()
    }
}

impl Render for RevokedToken {
    fn render(&self, _: Audience) -> String {
        format!("Revoked {}.", quoted(&self.info.name))
    }
}

impl Render for SignInLink {
    fn render(&self, _: Audience) -> String {
        self.path.clone()
    }
}

impl Render for Defaults {
    fn render(&self, _: Audience) -> String {
        let [user, device] =
            [&self.user, &self.device].map(|name| name.as_deref().unwrap_or("none"));
        format!("User: {user}\nDevice: {device}")
    }
}
