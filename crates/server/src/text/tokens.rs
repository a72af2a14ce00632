//! Tokens, users, OAuth grants, and who callers are taken to be.

use itertools::Itertools;
use lorekeep_types::{
    Defaults, ErasedUser, Grant, Grants, IssuedToken, Permission, RevokedToken, SignInLink,
    TokenInfo, Tokens, UserInfo, Users, quoted,
};

use super::layout::{Recipient, Render, counted, date, dotted, lines, minute, one_line, page_of};

impl Render for TokenInfo {
    fn render(&self, _: Recipient) -> String {
        let issued = date(self.rotated_at.unwrap_or(self.created_at));
        let expiry =
            self.expires.map(|time| format!(" · until {}", minute(time))).unwrap_or_default();
        let reach = reach(&self.scopes, self.projects.as_deref());
        let user = match &self.user {
            Some(user) => format!(" · for {}", one_line(user, 60)),
            None if self.any_user => " · for any user".to_owned(),
            None => String::new(),
        };
        format!("{}{user} · {issued} · {reach}{expiry}", self.name)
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
    fn render(&self, _: Recipient) -> String {
        let mut facts = vec![format!("{} {}", self.id, one_line(&self.client, 80))];
        facts.push(one_line(&self.redirect_uri, 80));
        facts.extend(self.user.as_ref().map(|user| format!("for {}", one_line(user, 60))));
        facts.push(format!("last renewed {}", minute(self.refreshed_at)));
        facts.push(reach(&self.scopes, self.projects.as_deref()));
        dotted(&facts)
    }
}

impl Render for Grants {
    fn render(&self, recipient: Recipient) -> String {
        lines(
            self.grants.iter().map(|grant| grant.render(recipient)),
            "No OAuth client has access.",
        )
    }
}

impl Render for Tokens {
    fn render(&self, recipient: Recipient) -> String {
        let none = "No tokens. `lorekeep token create NAME` makes one.";
        lines(self.tokens.iter().map(|token| token.render(recipient)), none)
    }
}

/// The secret alone, so that `$(lorekeep token create ci)` works.
impl Render for IssuedToken {
    fn render(&self, _: Recipient) -> String {
        self.token.clone()
    }
}

impl Render for RevokedToken {
    fn render(&self, _: Recipient) -> String {
        format!("Revoked {}.", quoted(&self.info.name))
    }
}

impl Render for Users {
    fn render(&self, _: Recipient) -> String {
        let entry = |UserInfo { name, tokens, created_at }: &UserInfo| {
            let mut facts = vec![one_line(name, 80), format!("since {}", date(*created_at))];
            facts.extend((!tokens.is_empty()).then(|| format!("tokens {}", tokens.join(", "))));
            dotted(&facts)
        };
        page_of(
            self.users.iter().map(entry),
            "No users. `lorekeep invite NAME` adds one.",
            self.next_cursor.as_deref(),
        )
    }
}

impl Render for ErasedUser {
    fn render(&self, _: Recipient) -> String {
        let memories = |count, sort: &str| {
            counted(count, &format!("{sort} memory"), &format!("{sort} memories"))
        };
        let mut parts = vec![memories(self.private_memories, "private")];
        parts.extend((self.shared_memories > 0).then(|| memories(self.shared_memories, "shared")));
        parts.push(counted(self.tokens as u64, "token", "tokens"));
        parts.push(counted(self.grants as u64, "grant", "grants"));
        let kept = (self.shared_memories_kept > 0).then(|| format!("\nKept {} of theirs. `lorekeep bulk delete --project '*' --by-user NAME --purge` erases those.", memories(self.shared_memories_kept, "shared")));
        format!(
            "Erased {}, with {}.{}",
            quoted(&self.user),
            parts.join(", "),
            kept.unwrap_or_default()
        )
    }
}

impl Render for SignInLink {
    fn render(&self, _: Recipient) -> String {
        self.path.clone()
    }
}

impl Render for Defaults {
    fn render(&self, _: Recipient) -> String {
        let [user, device] =
            [&self.user, &self.device].map(|name| name.as_deref().unwrap_or("none"));
        format!("User: {user}\nDevice: {device}")
    }
}
