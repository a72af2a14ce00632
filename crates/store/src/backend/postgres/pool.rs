//! A bounded set of connections, opened as they are needed.
//!
//! The pool crates do not fit. `r2d2` connects in the background and turns errors into text, so a wrong
//! password would show only as a timeout. `deadpool` and `bb8` are async, while each of our connections
//! blocks on a runtime of its own. None of them fails fast while the server is silent.

use std::ops::Deref;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::connection::Connection;
use super::url::REPLY_TIMEOUT;
use crate::error::{Result, StoreError};

const CHECKOUT_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Pool {
    config: Config,
    tls: MakeRustlsConnect,
    state: Mutex<State>,
    returned: Condvar,
}

struct State {
    idle: Vec<Connection>,
    /// How many more may be handed out.
    free: usize,
    /// While the server does not answer, this is when it was last tried.
    silent_at: Option<Instant>,
}

/// The right to use one connection. Both go back to the pool when this is dropped.
pub(super) struct Pooled<'a> {
    /// This can be `None` only before it is handed out, and while it is dropped.
    connection: Option<Connection>,
    pool: &'a Pool,
}

impl Pool {
    pub(super) fn new(config: Config, tls: MakeRustlsConnect, size: usize) -> Self {
        let state = Mutex::new(State { idle: Vec::new(), free: size, silent_at: None });
        Self { config, tls, state, returned: Condvar::new() }
    }

    /// Returns a connection on which `begin_sql` has just run, and which is thus known to work.
    pub(super) fn take(&self, begin_sql: &str) -> Result<Pooled<'_>> {
        let mut pooled = self.wait_for_turn()?;
        let started = Instant::now();
        let connection = self.begin(pooled.connection.take(), begin_sql);
        let was_silent = connection.is_err() && started.elapsed() >= REPLY_TIMEOUT;
        self.state.lock().silent_at = was_silent.then(Instant::now);
        pooled.connection = Some(connection?);
        Ok(pooled)
    }

    fn begin(&self, idle: Option<Connection>, begin_sql: &str) -> Result<Connection> {
        if let Some(connection) = idle {
            if connection.script(begin_sql, REPLY_TIMEOUT).is_ok() {
                return Ok(connection);
            }
            // Whatever cut this connection has most likely cut them all.
            self.state.lock().idle.clear();
        }
        let connection = Connection::open(&self.config, self.tls.clone())?;
        connection.script(begin_sql, REPLY_TIMEOUT).map(|()| connection)
    }

    fn wait_for_turn(&self) -> Result<Pooled<'_>> {
        let mut state = self.state.lock();
        let deadline = Instant::now() + CHECKOUT_TIMEOUT;
        self.returned.wait_while_until(&mut state, |state| state.free == 0, deadline);
        // While the server is silent, one call a second finds out, and the rest fail at once.
        if let Some(silent_at) = &mut state.silent_at {
            if silent_at.elapsed() < Duration::from_secs(1) {
                self.returned.notify_one();
                return Err(StoreError::Unreachable("it has stopped answering".to_owned()));
            }
            *silent_at = Instant::now();
        }
        let all_taken = || StoreError::Unreachable("all connections to it are in use".to_owned());
        state.free = state.free.checked_sub(1).ok_or_else(all_taken)?;
        Ok(Pooled { connection: state.idle.pop(), pool: self })
    }
}

impl Pooled<'_> {
    /// Closes a connection that may still be in a transaction.
    pub(super) fn discard(mut self) {
        self.connection = None;
    }
}

impl Deref for Pooled<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is held until it is dropped")
    }
}

impl Drop for Pooled<'_> {
    fn drop(&mut self) {
        let usable = self.connection.take().filter(|connection| !connection.is_broken());
        let mut state = self.pool.state.lock();
        state.idle.extend(usable);
        state.free += 1;
        self.pool.returned.notify_one();
    }
}
