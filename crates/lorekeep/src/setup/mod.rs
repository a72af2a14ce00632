//! Works out what an agent's settings should say, and what they say now.

mod change;
mod clients;
mod file;
mod hooks;
mod json;
mod toml;
mod wanted;
mod yaml;

pub(crate) use change::{Change, Installed, has_set_up_hooks};
pub(crate) use clients::{CLIENTS, Client, folder_of, names};
pub(crate) use wanted::{Server, Wanted, on_path};
