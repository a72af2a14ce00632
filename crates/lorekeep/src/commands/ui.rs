//! `ui`: opens a browser by a one-time link.

use std::env;

use anyhow::Result;
use lorekeep_platform::{IS_MACOS, IS_WINDOWS};
use lorekeep_types::SignInLink;
use serde_json::json;

use crate::client::Client;
use crate::output::{Format, print};

pub(super) fn run(mut client: Client, no_open: bool, format: Format) -> Result<()> {
    let link: SignInLink = client.call("POST", "/ui/links", &[])?;
    let url = format!("{}{}", client.connect()?.url, link.path);
    if !format.json {
        let is_opening = !no_open && has_a_screen() && open::that_detached(&url).is_ok();
        let lead =
            if is_opening { "Opening your browser. If nothing appears, open" } else { "Open" };
        eprintln!("{lead} this link. It works once, within five minutes:");
    }
    print(format, &json!({"url": url, "expires": link.expires}), |_| url.clone())
}

/// Without a screen, a text browser would start unseen and use the link up.
fn has_a_screen() -> bool {
    let signs = ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"];
    IS_MACOS || IS_WINDOWS || signs.iter().any(|name| env::var_os(name).is_some())
}
