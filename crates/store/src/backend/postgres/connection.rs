//! One connection, driven by whichever thread holds it.
//!
//! The driver's blocking wrapper is not used, because it can neither give up on a server that has
//! stopped answering nor send several statements before the first reply.

use std::cell::Cell;
use std::error::Error as _;
use std::time::Duration;

use futures_util::future::maybe_done;
use futures_util::{FutureExt, TryFutureExt};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::url::REPLY_TIMEOUT;
use super::values::sql_type;
use crate::error::{Result, StoreError};
use crate::sql::{OwnedValue, Value};

pub(super) struct Statement {
    sql: String,
    params: Vec<OwnedValue>,
}

impl Statement {
    pub(super) fn new(sql: &str, params: &[Value<'_>]) -> Self {
        let params = params.iter().map(|value| (*value).into()).collect();
        Self { sql: sql.replace('?', "$"), params }
    }
}

pub(super) struct Connection {
    client: Client,
    /// This is `None` only while the connection is dropped.
    runtime: Option<Runtime>,
    is_broken: Cell<bool>,
}

impl Connection {
    pub(super) fn open(config: &Config, tls: MakeRustlsConnect) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| StoreError::Unreachable(error.to_string()))?;
        // The driver's own limit is on each host, and does not cover signing in.
        let per_host = *config.get_connect_timeout().unwrap_or(&REPLY_TIMEOUT);
        let timeout = per_host * config.get_hosts().len().max(1) as u32 + Duration::from_secs(1);
        match block_on(&runtime, timeout, config.connect(tls).map_err(connect_error)) {
            Ok((client, connection)) => {
                runtime.spawn(connection);
                Ok(Self { client, runtime: Some(runtime), is_broken: Cell::new(false) })
            }
            Err(error) => {
                // Dropping the runtime would wait for a name server that does not answer.
                runtime.shutdown_background();
                Err(error)
            }
        }
    }

    pub(super) fn is_broken(&self) -> bool {
        self.is_broken.get() || self.client.is_closed()
    }

    /// Runs any number of statements without parameters.
    pub(super) fn script(&self, sql: &str, timeout: Duration) -> Result<()> {
        self.wait(timeout, self.client.batch_execute(sql))
    }

    /// Sends the statements all at once, and returns the rows of the last. They are unnamed, so
    /// they also work through a pooler that hands out connections by the transaction.
    pub(super) fn run(
        &self,
        statements: &[Statement],
        timeout: Duration,
    ) -> Result<Vec<tokio_postgres::Row>> {
        let send = async |Statement { sql, params }: &Statement| {
            let typed = params.iter().map(|param| (param as &(dyn ToSql + Sync), sql_type(param)));
            self.client.query_typed(sql, &typed.collect::<Vec<(_, Type)>>()).await
        };
        self.wait(timeout, async {
            let mut replies: Vec<_> =
                statements.iter().map(|statement| Box::pin(maybe_done(send(statement)))).collect();
            // The first poll sends a statement, so they go out in order.
            for reply in &mut replies {
                reply.as_mut().now_or_never();
                // A statement that could not be sent must keep back those after it, such as a commit.
                if reply.as_mut().output_mut().is_some_and(|output| output.is_err()) {
                    break;
                }
            }
            let mut rows = Vec::new();
            for mut reply in replies {
                reply.as_mut().await;
                rows = reply.as_mut().take_output().transpose()?.unwrap_or_default();
            }
            Ok(rows)
        })
    }

    fn wait<T>(
        &self,
        timeout: Duration,
        work: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T> {
        let runtime = self.runtime.as_ref().filter(|_| !self.is_broken.get());
        let runtime =
            runtime.ok_or_else(|| StoreError::Unreachable("the connection was lost".to_owned()))?;
        let outcome = block_on(runtime, timeout, work.map_err(statement_error));
        self.is_broken.set(matches!(outcome, Err(StoreError::Unreachable(_))));
        outcome
    }
}

impl Drop for Connection {
    /// A runtime may not be dropped in the ordinary way from within another.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// The timer is made inside the runtime, since it panics outside one.
fn block_on<T>(
    runtime: &Runtime,
    limit: Duration,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let silent = |_| StoreError::Unreachable(format!("no answer in {} seconds", limit.as_secs()));
    runtime.block_on(async { tokio::time::timeout(limit, work).await }).map_err(silent)?
}

/// Leaves out a server error's details, which can quote a row.
fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(reported), _) => reported.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

fn connect_error(error: tokio_postgres::Error) -> StoreError {
    let cause = describe(&error);
    let advice = match error.code().map(SqlState::code) {
        Some("28P01" | "28000") => {
            "Check the user and the password in the URL, and the server's pg_hba.conf"
        }
        Some("3D000") => "Create it, or name another in the URL",
        Some("57P03") => return StoreError::Starting,
        None if cause.contains("password missing") => "Put one in the URL, or in PGPASSWORD",
        None if cause.contains("TLS") => "Check sslmode and sslrootcert in the URL",
        _ => return StoreError::Unreachable(cause),
    };
    StoreError::Refused(format!("{cause}. {advice}"))
}

fn statement_error(error: tokio_postgres::Error) -> StoreError {
    let cause = describe(&error);
    match error.code().map(SqlState::code) {
        Some("53100") => StoreError::Full,
        Some("55P03" | "40001" | "40P01") => StoreError::Busy,
        Some("42501") => StoreError::Refused(cause),
        // After a failover, the server that this connection leads to may be a standby.
        None | Some("25006" | "25P03") => StoreError::Unreachable(cause),
        Some(code) if ["08", "53", "57", "58"].contains(&&code[..2]) => {
            StoreError::Unreachable(cause)
        }
        Some(code) => StoreError::Backend(format!("{cause} ({code})")),
    }
}
