//! Limits guesses at the password, in such a way that strangers cannot lock the owner out.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::time::Duration;

use lorekeep_engine::Principal;
use lorekeep_types::{Error, ErrorCode, Labels, Result};
use parking_lot::Mutex;

use crate::App;
use crate::throttle::{Buckets, Wait, network_of};

const PERIOD: Duration = Duration::from_mins(10);
const FROM_ONE_ADDRESS: u32 = 10;
const FROM_ALL_STRANGERS: u32 = 100;
const FAMILIAR_ADDRESSES: usize = 256;

pub(crate) struct Logins {
    by_address: Buckets<IpAddr>,
    by_strangers: Buckets<()>,
    /// Those from which someone has signed in, latest last.
    familiar: Mutex<VecDeque<IpAddr>>,
}

impl Default for Logins {
    fn default() -> Self {
        Self {
            by_address: Buckets::new(FROM_ONE_ADDRESS, PERIOD),
            by_strangers: Buckets::new(FROM_ALL_STRANGERS, PERIOD),
            familiar: Mutex::default(),
        }
    }
}

pub(crate) fn too_many(Wait(seconds): Wait) -> Error {
    let message = format!(
        "Too many sign-ins have failed. Try again in {seconds} s, or give an admin token as the password."
    );
    Error::new(ErrorCode::RateLimited, message)
}

impl Logins {
    /// A token will do for the password, and is never refused for others' guesses.
    pub(crate) async fn sign_in(
        &self,
        app: &App,
        address: IpAddr,
        (user, password): (String, String),
        labels: Labels,
    ) -> Result<Result<Principal, Error>, Wait> {
        let (token, of_token) = (password.clone(), labels.clone());
        if crate::caller::is_unguessable(&token) {
            match app.call(move |engine| engine.sign_in_by_token(token.trim(), of_token)).await {
                Err(error) if error.code == ErrorCode::Unauthorized => {}
                outcome => return Ok(outcome),
            }
        }
        let network = network_of(address);
        let is_a_stranger = !self.familiar.lock().contains(&network);
        // Taken beforehand, or guesses that are sent together would all get through.
        self.by_address.take(network)?;
        if is_a_stranger {
            self.by_strangers.take(())?;
        }
        let outcome = app.call(move |engine| {
            match engine.sign_in_by_token(password.trim(), labels.clone()) {
                Err(error) if error.code == ErrorCode::Unauthorized => {
                    engine.sign_in(&user, &password, labels)
                }
                outcome => outcome,
            }
        });
        let outcome = outcome.await;
        if outcome.is_ok() {
            self.by_address.give_back(&network);
            if is_a_stranger {
                self.by_strangers.give_back(&());
                let mut familiar = self.familiar.lock();
                familiar.push_back(network);
                if familiar.len() > FAMILIAR_ADDRESSES {
                    familiar.pop_front();
                }
            }
        }
        Ok(outcome)
    }
}
