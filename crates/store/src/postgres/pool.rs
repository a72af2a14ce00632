//! A bounded set of connections, opened as they are needed.

use std::ops::Deref;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::connection::Connection;
use super::url::REPLY_PATIENCE;
use crate::{Result, StoreError};

const TURN_PATIENCE: Duration = Duration::from_secs(15);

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
    /// Set while the server does not answer: when that was last found, or last put to the test.
    silent_at: Option<Instant>,
}

/// Goes back to the pool when dropped.
pub(super) struct Pooled<'a> {
    /// Only `None` while it is dropped.
    connection: Option<Connection>,
    turn: Turn<'a>,
}

struct Turn<'a>(&'a Pool);

impl Pool {
    pub(super) fn new(config: Config, tls: MakeRustlsConnect, size: usize) -> Self {
        Self {
            config,
            tls,
            state: Mutex::new(State { idle: Vec::new(), free: size, silent_at: None }),
            returned: Condvar::new(),
        }
    }

    /// A connection on which `opening` has just run, and which is thus known to work.
    pub(super) fn take(&self, opening: &str) -> Result<Pooled<'_>> {
        let (turn, idle) = self.wait_for_turn()?;
        let started = Instant::now();
        let connection = self.working(idle, opening);
        let was_silent = connection.is_err() && started.elapsed() >= REPLY_PATIENCE;
        self.state.lock().silent_at = was_silent.then(Instant::now);
        Ok(Pooled { connection: Some(connection?), turn })
    }

    fn working(&self, idle: Option<Connection>, opening: &str) -> Result<Connection> {
        if let Some(connection) = idle {
            if connection.script(opening, REPLY_PATIENCE).is_ok() {
                return Ok(connection);
            }
            // What has cut one has most likely cut them all.
            self.state.lock().idle.clear();
        }
        let connection = Connection::open(&self.config, self.tls.clone())?;
        connection.script(opening, REPLY_PATIENCE).map(|()| connection)
    }

    fn wait_for_turn(&self) -> Result<(Turn<'_>, Option<Connection>)> {
        let mut state = self.state.lock();
        self.returned.wait_while_until(
            &mut state,
            |state| state.free == 0,
            Instant::now() + TURN_PATIENCE,
        );
        // While it is silent, one call a second finds out, and the rest fail at once.
        if let Some(silent_at) = &mut state.silent_at {
            if silent_at.elapsed() < Duration::from_secs(1) {
                self.returned.notify_one();
                return Err(StoreError::Unreachable("it has stopped answering".to_owned()));
            }
            *silent_at = Instant::now();
        }
        let all_taken = || StoreError::Unreachable("all connections to it are in use".to_owned());
        state.free = state.free.checked_sub(1).ok_or_else(all_taken)?;
        Ok((Turn(self), state.idle.pop()))
    }
}

impl Pooled<'_> {
    /// For one that may still be in a transaction.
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
        self.turn
            .0
            .state
            .lock()
            .idle
            .extend(self.connection.take().filter(|connection| !connection.is_broken()));
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.state.lock().free += 1;
        self.0.returned.notify_one();
    }
}
