#![allow(clippy::unwrap_used)]

mod download;
mod folder;
mod local;
mod remote;
mod safetensors;
