//! The address of a database. Nothing here ever shows its password.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

const DEFAULT_POOL_SIZE: usize = 16;
/// How long a server may take to show that it is there.
pub(super) const REPLY_TIMEOUT: Duration = Duration::from_secs(5);
/// To ignore one of these would weaken the connection, or fail later and less clearly.
const UNSUPPORTED: [&str; 12] = [
    "gssencmode",
    "passfile",
    "replication",
    "require_auth",
    "requirepeer",
    "service",
    "ssl_max_protocol_version",
    "ssl_min_protocol_version",
    "sslcertmode",
    "sslcrl",
    "sslcrldir",
    "sslpassword",
];

#[derive(Clone, PartialEq, Eq)]
pub struct PostgresUrl {
    pub(super) config: Box<Config>,
    pub(super) tls: Tls,
    pub(super) pool_size: usize,
}

/// The parameters of libpq that the driver leaves to us.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Tls {
    pub(super) checks_issuer: bool,
    pub(super) checks_name: bool,
    /// Without a file, the platform's roots are used.
    pub(super) roots: Option<PathBuf>,
    pub(super) certificate: Option<PathBuf>,
    pub(super) key: Option<PathBuf>,
}

impl FromStr for PostgresUrl {
    /// The error is the rule that the URL breaks.
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        const FORM: &str = "must be like postgres://USER:PASSWORD@HOST:5432/DATABASE";
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(FORM.to_owned());
        }
        // Otherwise a part of the password would be taken for the host, and shown as one.
        let (credentials, place) = url.split_at(url.find('@').unwrap_or(0));
        if place.matches('@').count() > 1 || credentials.contains('?') {
            let rule =
                "must have any @ or ? in its user, password or parameters written as %40 or %3F";
            return Err(rule.to_owned());
        }
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut tls, mut pool_size, mut mode, mut others) =
            (Tls::default(), DEFAULT_POOL_SIZE, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
            match name {
                "sslmode" => mode = Some(value),
                "sslrootcert" if value == "system" => {
                    (tls.checks_issuer, tls.checks_name) = (true, true)
                }
                "sslrootcert" => (tls.checks_issuer, tls.roots) = (true, Some(value.into())),
                "sslcert" => tls.certificate = Some(value.into()),
                "sslkey" => tls.key = Some(value.into()),
                "pool_size" => {
                    let size = value.parse().ok().filter(|size| (4..=256).contains(size));
                    pool_size = size.ok_or("must have a pool_size from 4 to 256")?;
                }
                "ssl" if value == "true" => mode = Some("require".to_owned()),
                "requiressl" if value == "1" => mode = Some("require".to_owned()),
                "keepalives_count" if value.parse::<u32>().is_ok() => {
                    others.push(format!("keepalives_retries={value}"))
                }
                "target_session_attrs" if value == "primary" => {
                    others.push(format!("{name}=read-write"))
                }
                _ if format!("postgres://?{pair}").parse::<Config>().is_ok() => {
                    others.push(pair.to_owned())
                }
                _ if changes_nothing(name, &value) => {}
                _ if UNSUPPORTED.contains(&name) => {
                    return Err(format!(
                        "has a parameter of libpq's that Lorekeep cannot honour: {name}"
                    ));
                }
                // The name is not shown, since it may be the rest of a password.
                _ if query.contains("password=") => {
                    let rule = "has an unknown parameter, or an & that is not written as %26";
                    return Err(rule.to_owned());
                }
                _ => {
                    return Err(format!("has an unknown parameter, or a bad value for it: {name}"));
                }
            }
        }
        let mut config: Config =
            format!("{address}?{}", others.join("&")).parse().map_err(|_| FORM)?;
        config.ssl_mode(match mode.as_deref() {
            Some("disable") => SslMode::Disable,
            None if tls.checks_name => SslMode::Require,
            None | Some("allow" | "prefer") => SslMode::Prefer,
            Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(_) => {
                let rule =
                    "must have an sslmode of disable, prefer, require, verify-ca or verify-full";
                return Err(rule.to_owned());
            }
        });
        tls.checks_name |= mode.as_deref() == Some("verify-full");
        tls.checks_issuer |= tls.checks_name || mode.as_deref() == Some("verify-ca");
        if tls.checks_issuer && !tls.checks_name && tls.roots.is_none() {
            return Err("must have an sslrootcert to go with verify-ca".to_owned());
        }
        if tls.certificate.is_some() != tls.key.is_some() {
            return Err("must have both sslcert and sslkey, or neither".to_owned());
        }
        Ok(Self { config: Box::new(with_defaults(config)), tls, pool_size })
    }
}

/// The driver lacks these parameters of libpq's, but already does what they ask. It always speaks UTF-8,
/// TLS 1.2 or later, and no GSSAPI.
fn changes_nothing(name: &str, value: &str) -> bool {
    matches!(
        (name, value),
        (
            "client_encoding"
                | "fallback_application_name"
                | "gssdelegation"
                | "gsslib"
                | "krbsrvname"
                | "sslcompression"
                | "sslsni",
            _
        ) | ("gssencmode", "disable" | "prefer")
            | ("requiressl", "0")
            | ("ssl_min_protocol_version", "TLSv1" | "TLSv1.1" | "TLSv1.2")
            | ("ssl_max_protocol_version", "TLSv1.3")
            | ("sslcertmode", "allow")
    )
}

fn with_defaults(mut config: Config) -> Config {
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        config.host("localhost");
    }
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(REPLY_TIMEOUT);
    }
    // The system would take many minutes to notice a server that has dropped off the network.
    if config.get_tcp_user_timeout().is_none() && config.get_keepalives_interval().is_none() {
        config.tcp_user_timeout(4 * REPLY_TIMEOUT);
        config.keepalives_idle(REPLY_TIMEOUT).keepalives_interval(REPLY_TIMEOUT);
    }
    config
}

/// Shows only the host, the port and the database.
impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let config = &self.config;
        let host = match config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => config.get_hostaddrs().first().map(ToString::to_string).unwrap_or_default(),
        };
        let database = config.get_dbname().or(config.get_user()).unwrap_or_default();
        write!(f, "{host}:{}/{database}", config.get_ports().first().unwrap_or(&5432))
    }
}

impl fmt::Debug for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
