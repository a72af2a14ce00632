//! Finds credentials by the formats that their issuers give them. It never guesses from how random a
//! word looks, so a hash, an id or a commit stays as it is.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What is masked is the group named `secret` if there is one, else the whole match.
const FORMATS: [(&str, &str); 21] = [
    (
        "private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s\S]*?-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{20,})+)",
    ),
    ("Anthropic key", r"\bsk-ant-[\w-]{20,}"),
    ("OpenAI key", r"\bsk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    ("GitHub token", r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{22,})"),
    ("GitLab token", r"\bglpat-[\w-]{20,}"),
    ("Slack token", r"\b(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{9,}"),
    ("Slack webhook", r"hooks\.slack\.com/services/(?P<secret>T\w+/B\w+/\w{16,})"),
    ("AWS key", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (
        "AWS secret",
        r#"(?i:aws_?secret_?(?:access_?)?key)["']?\s*[:=]\s*["']?(?P<secret>[A-Za-z0-9/+]{40})"#,
    ),
    ("Google key", r"\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28})"),
    ("Stripe key", r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("Hugging Face token", r"\bhf_[A-Za-z0-9]{30,}"),
    ("npm token", r"\bnpm_[A-Za-z0-9]{36}"),
    ("PyPI token", r"\bpypi-AgE[\w-]{50,}"),
    ("SendGrid key", r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    ("DigitalOcean token", r"\bdo[por]_v1_[0-9a-f]{64}"),
    ("Vault token", r"\bhv[sb]\.[\w-]{24,}"),
    ("Lorekeep token", r"\blk_[0-9a-f]{64}"),
    ("JSON web token", r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}"),
    (
        "authorization",
        r#"(?i:authorization)["']?:\s*["']?(?i:bearer|basic)\s+(?P<secret>[\w.~+/=-]{16,})"#,
    ),
    ("password", r"\b[a-z][a-z0-9+]{1,20}://[^\s:/@\[\]]*:(?P<secret>[^\s/@\[\]]{3,})@[\w\[]"),
];
/// Where a secret would go, in documentation.
const PLACEHOLDERS: [&str; 7] =
    ["pass", "password", "passwd", "pwd", "secret", "token", "postgres"];

/// Returns what each credential was. Masking again changes nothing.
pub fn mask_credentials(text: &mut String) -> Vec<&'static str> {
    fn compiled(pattern: &str) -> Regex {
        // ASCII classes keep the automata small and quick.
        let pattern = pattern
            .replace(r"\b", r"(?-u:\b)")
            .replace(r"[\w", "[A-Za-z0-9_")
            .replace(r"\w", "[A-Za-z0-9_]");
        Regex::new(&pattern).expect("the formats are valid")
    }
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        compiled(
            &FORMATS
                .map(|(_, pattern)| format!("(?:{})", pattern.replace("?P<secret>", "")))
                .join("|"),
        )
    });
    static EACH: LazyLock<[(&str, Regex); FORMATS.len()]> =
        LazyLock::new(|| FORMATS.map(|(name, pattern)| (name, compiled(pattern))));
    let mut found = Vec::new();
    if !ANY.is_match(text) {
        return found;
    }
    for (name, format) in EACH.iter() {
        let masked = format.replace_all(text, |captures: &Captures<'_>| {
            let whole = captures.get_match();
            let secret = captures.name("secret").unwrap_or(whole);
            if is_a_placeholder(secret.as_str()) {
                return whole.as_str().to_owned();
            }
            found.push(*name);
            let (before, after) = (secret.start() - whole.start(), secret.end() - whole.start());
            format!("{}[masked {name}]{}", &whole.as_str()[..before], &whole.as_str()[after..])
        });
        *text = masked.into_owned();
    }
    found
}

fn is_a_placeholder(secret: &str) -> bool {
    secret.starts_with(['$', '<', '{', '%', '*'])
        || PLACEHOLDERS.iter().any(|word| secret.eq_ignore_ascii_case(word))
        || (secret.contains('_') && secret.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
}
