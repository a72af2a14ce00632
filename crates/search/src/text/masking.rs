//! Finds credentials by the formats that their issuers give them. It never guesses from how random a
//! word looks, so a hash, an id or a commit stays as it is.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What is masked is the group named `secret` if there is one, else the whole match.
const FORMATS: [(&str, &str); 21] = [
    (
        "private key",
        concat!(
            r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----",
            r"(?:GAP+(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*(?:GAP*[A-Za-z0-9+/=]{20,})+",
            r"(?:(?:GAP+[A-Za-z0-9+/=]+){0,2}GAP*-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)?",
        ),
    ),
    ("Anthropic key", r"\bsk-ant-[\w-]{20,}"),
    ("OpenAI key", r"\bsk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    ("GitHub token", r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{22,})"),
    ("GitLab token", r"\bgl(?:pat|rt|dt|ptt)-[\w-]{20,}"),
    ("Slack token", r"\b(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{9,}"),
    ("Slack webhook", r"hooks\.slack\.com/services/(?P<secret>T\w+/B\w+/\w{16,})"),
    ("AWS key", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (
        "AWS secret",
        r#"(?i:aws_?secret_?key|secret_?access_?key)["']?\s*[:=]\s*["']?(?P<secret>[A-Za-z0-9/+]{40})"#,
    ),
    ("Google key", r"\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{30,}\w)"),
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
        r#"(?i:authorization)["']?\]?\s*[:=,]\s*["']?(?i:bearer|basic|token)\s+(?P<secret>[\w.~+/=-]{16,})"#,
    ),
    (
        "password",
        r#"[a-z][a-z0-9+]{1,20}://[^\s:/@\[\]"]*:(?P<secret>[^\s/@\[\]"]+(?:@[^\s/@\[\]"'?,;:=]*)*)@(?P<host>sha256:|[\w\[])"#,
    ),
];
/// This stands between the lines of a key, also where it is quoted in JSON, in code or in a mail.
const GAP: &str = r#"(?:\s|\\[nr]|[">+])"#;
/// A word starts at a boundary, or after an escape.
const START: &str = r"(?:\b|_|\\[nrt]|%[0-9A-Fa-f]{2})";
/// Documentation writes these where a secret would go.
const PLACEHOLDERS: [&str; 7] =
    ["pass", "password", "passwd", "pwd", "secret", "token", "postgres"];

/// Returns what each credential was. Masking again changes nothing, and no text grows past a limit.
pub fn mask_credentials(text: &mut String) -> Vec<&'static str> {
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        let each = FORMATS.map(|(_, pattern)| {
            let pattern = pattern.trim_start_matches(r"\b");
            format!("(?:{})", pattern.replace("?P<secret>", ""))
        });
        compiled(&each.join("|"))
    });
    static EACH: LazyLock<[(&str, Regex); FORMATS.len()]> = LazyLock::new(|| {
        FORMATS.map(|(name, pattern)| match pattern.strip_prefix(r"\b") {
            Some(token) => (name, compiled(&format!("{START}(?P<secret>{token})"))),
            None => (name, compiled(pattern)),
        })
    });
    let mut found = Vec::new();
    if !ANY.is_match(text) {
        return found;
    }
    for (name, format) in EACH.iter() {
        let masked = format.replace_all(text, |captures: &Captures<'_>| {
            let whole = captures.get_match();
            let secret = captures.name("secret").unwrap_or(whole);
            let is_an_image = captures.name("host").is_some_and(|host| host.as_str() == "sha256:");
            if is_an_image || is_placeholder(name, secret.as_str()) {
                return whole.as_str().to_owned();
            }
            found.push(*name);
            let mask = format!("[masked {name}]");
            let mask = if mask.len() <= secret.len() { &mask } else { "***" };
            let (before, after) = (secret.start() - whole.start(), secret.end() - whole.start());
            format!("{}{mask}{}", &whole.as_str()[..before], &whole.as_str()[after..])
        });
        *text = masked.into_owned();
    }
    found
}

fn compiled(pattern: &str) -> Regex {
    // ASCII classes keep the automata small and quick.
    let pattern = pattern
        .replace("GAP", GAP)
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"[\w", "[A-Za-z0-9_")
        .replace(r"\w", "[A-Za-z0-9_]");
    Regex::new(&pattern).expect("the formats are valid")
}

fn is_placeholder(format: &str, secret: &str) -> bool {
    let is_a_constant = |text: &str| !text.contains(|c: char| c.is_ascii_lowercase());
    let is_of_words =
        |text: &str| text.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c));
    match format {
        "OpenAI key" => is_of_words(secret) && secret.len() < 48,
        "authorization" => is_of_words(secret) && secret.contains(['-', '_']),
        "password" => {
            let after_a_port = secret.trim_start_matches(|c: char| c.is_ascii_digit());
            let template_marks = ["<", "{", "*", "${", "$(", "%(", "%s"];
            let is_a_variable = |name| is_of_words(name) || is_a_constant(name);
            secret.len() < 3
                || (after_a_port != secret
                    && after_a_port.starts_with(['?', '#', ',', ';', ')', '\'']))
                || template_marks.iter().any(|mark| secret.starts_with(mark))
                || (secret.starts_with('%') && secret.ends_with('%'))
                || secret.strip_prefix('$').is_some_and(is_a_variable)
                || PLACEHOLDERS.iter().any(|word| secret.eq_ignore_ascii_case(word))
                || (secret.contains('_') && is_of_words(secret) && is_a_constant(secret))
        }
        _ => false,
    }
}
