//! Limits guesses at the password, in such a way that strangers cannot lock the owner out.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::time::Duration;

use parking_lot::Mutex;

use super::buckets::{Buckets, Wait};

const PERIOD: Duration = Duration::from_mins(10);
const FROM_ONE_ADDRESS: u32 = 10;
const FROM_ALL_STRANGERS: u32 = 100;
const FAMILIAR_ADDRESSES: usize = 256;

pub(crate) struct Logins {
    by_address: Buckets<IpAddr>,
    by_strangers: Buckets<()>,
    /// Someone has signed in from each of these networks. The latest is last.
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

impl Logins {
    /// An attempt is charged before it is checked, or guesses that are sent together would all get
    /// through. Returns whether the network is one from which nobody has signed in.
    pub(crate) fn charge(&self, network: IpAddr) -> Result<bool, Wait> {
        let is_a_stranger = !self.familiar.lock().contains(&network);
        self.by_address.take(network)?;
        if is_a_stranger {
            self.by_strangers.take(())?;
        }
        Ok(is_a_stranger)
    }

    /// Call this after an attempt has succeeded.
    pub(crate) fn refund(&self, network: IpAddr, was_a_stranger: bool) {
        self.by_address.give_back(&network);
        if was_a_stranger {
            self.by_strangers.give_back(&());
            let mut familiar = self.familiar.lock();
            familiar.push_back(network);
            if familiar.len() > FAMILIAR_ADDRESSES {
                familiar.pop_front();
            }
        }
    }
}
