//! The styles and scripts, which are part of the binary.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use lorekeep_server::failure::no_route_at;

macro_rules! assets {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("../assets/", $name)))),+] };
}

const ASSETS: &[(&str, &str)] = assets![
    "api.js",
    "app.js",
    "base.css",
    "controls.css",
    "dom.js",
    "faults.js",
    "fields.js",
    "forms.js",
    "graph-layout.js",
    "graph-view.js",
    "graph.js",
    "icon.svg",
    "keys.js",
    "memories.js",
    "notices.js",
    "pages.css",
    "regions.js",
    "theme.js",
    "upload.js",
];

/// It changes with any asset, so that browsers may keep them for good.
static STAMP: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    ASSETS.hash(&mut hasher);
    format!("{:x}", hasher.finish())
});

pub(crate) fn url(name: &str) -> String {
    format!("/ui/assets/{}/{name}", *STAMP)
}

pub(crate) async fn serve(Path((stamp, name)): Path<(String, String)>) -> Response {
    let Some((_, text)) = ASSETS.iter().find(|(own, _)| *own == name) else {
        return no_route_at(&name).into_response();
    };
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    // While replicas are being upgraded, a page may come from one and its assets from another.
    let keeping = if stamp == *STAMP { "public, max-age=31536000, immutable" } else { "no-store" };
    ([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, keeping)], *text).into_response()
}
