//! Tokens.

use lorekeep_types::{Choice, IssuedToken, TokenInfo, Tokens};

use super::{Audience, Render, date, lines};

impl Render for TokenInfo {
    fn render(&self, _: Audience) -> String {
        let scopes: Vec<_> = self.scopes.iter().map(|scope| scope.name()).collect();
        let projects = match self.projects.as_deref() {
            None => "all projects".to_owned(),
            Some([]) => "no project".to_owned(),
            Some(names) => names.join(", "),
        };
        let issued = date(self.rotated_at.unwrap_or(self.created_at));
        format!("{} · {issued} · {}; {projects}", self.name, scopes.join(", "))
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
