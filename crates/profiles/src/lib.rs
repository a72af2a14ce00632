//! Other products' tools and routes, as thin adapters on our engine. docs/moving-in.md lists where they
//! differ on purpose.

#[macro_use]
mod tables;

mod braimory;
mod call;
mod chatgpt;
mod epimneme;
mod format;
mod graph;
mod pamie;
mod persistent_memory;
mod pervault;
mod server_memory;

use lorekeep_server::{Profile, own_profile};

pub const PROFILES: &[&Profile] = &[
    pamie::PROFILE,
    epimneme::PROFILE,
    persistent_memory::PROFILE,
    braimory::PROFILE,
    pervault::PROFILE,
    server_memory::PROFILE,
    chatgpt::PROFILE,
];

/// Lists our own profile, and then the others.
pub fn all() -> impl Iterator<Item = &'static Profile> {
    [own_profile()].into_iter().chain(PROFILES.iter().copied())
}

pub fn named(name: &str) -> Option<&'static Profile> {
    all().find(|profile| profile.name.eq_ignore_ascii_case(name))
}
