#![allow(clippy::unwrap_used)]

mod download;
mod folder;
mod llm;
mod local;
mod remote;
mod safetensors;
