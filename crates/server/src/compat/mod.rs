//! Other memory servers' tools and routes, as thin adapters on our engine. docs/migrating.md lists where
//! they differ on purpose.

/// The required ones, and after a semicolon the rest. Each is text unless it has a shape.
macro_rules! params {
    ($($needed:ident $(: $its:expr)?),* $(; $($optional:ident $(: $shape:expr)?),+)?) => {
        || vec![
            $(params!(@ true $needed $($its)?),)*
            $($(params!(@ false $optional $($shape)?),)+)?
        ]
    };
    (@ $required:literal $name:ident) => { params!(@ $required $name lorekeep_types::Shape::Text) };
    (@ $required:literal $name:ident $shape:expr) => {
        lorekeep_types::Param::plain(stringify!($name), $shape, $required)
    };
}

/// Each entry is a name, its parameters, its effect, the scopes that it needs, its description and what
/// to run.
macro_rules! tools {
    ($($name:ident($($params:tt)*) $effect:ident [$($needs:ident),*] $description:literal => $run:expr;)+) => {
        &[$($crate::profile::Tool {
            name: stringify!($name),
            description: $description,
            params: params!($($params)*),
            effect: $crate::profile::Effect::$effect,
            needs: &[$(lorekeep_types::Permission::$needs),*],
            run: $crate::profile::Run::Adapted(|call| {
                let run: fn(&$crate::compat::Call<'_>) -> lorekeep_types::Result<_> = $run;
                run(call).map(Into::into)
            }),
        }),+]
    };
}

macro_rules! routes {
    ($($method:ident $path:literal ($($params:tt)*) [$($needs:ident),*] => $run:expr;)+) => {
        &[$($crate::profile::Route {
            method: &axum::http::Method::$method,
            path: $path,
            params: params!($($params)*),
            needs: &[$(lorekeep_types::Permission::$needs),*],
            run: $run,
        }),+]
    };
}

mod braimory;
mod call;
mod epimneme;
mod graph;
mod pamie;
mod persistent_memory;
mod pervault;
mod server_memory;

use axum::extract::State;
use axum::http::Method;
use axum::routing::{MethodFilter, on};
use axum::{Extension, Json, Router};
use lorekeep_engine::Principal;
use lorekeep_types::{Memory, Shape, former};
use serde_json::json;

use crate::failure::respond;
use crate::rest::Arguments;
use crate::{App, Profile};
pub(crate) use call::Call;

pub(crate) const PROFILES: [&Profile; 6] = [
    pamie::PROFILE,
    epimneme::PROFILE,
    persistent_memory::PROFILE,
    braimory::PROFILE,
    pervault::PROFILE,
    server_memory::PROFILE,
];

/// Any whole number, which its tool brings within bounds.
const NUMBER: Shape = Shape::Count(0, usize::MAX);

/// Each profile's under its name, and those of the one that is served at their own paths too.
pub(crate) fn routes(served: &'static Profile) -> Router<App> {
    let mounts = PROFILES.map(|profile| (format!("/compat/{}", profile.name), profile));
    let mut router = Router::new();
    for (prefix, profile) in mounts.into_iter().chain([(String::new(), served)]) {
        for route in profile.routes {
            let method = MethodFilter::try_from(route.method.clone());
            let method = method.expect("the tables have only the usual methods");
            let handler =
                async move |State(app): State<App>,
                            Extension(who): Extension<Principal>,
                            Arguments(arguments, share): Arguments| {
                    let operation = (route.path, route.method != Method::GET);
                    let reply =
                        app.run(who, operation, arguments, move |engine, who, arguments| {
                            let _held = share;
                            (route.run)(
                                &Call::new(engine, who, route.needs)?
                                    .with(&arguments, &(route.params)())?,
                            )
                        });
                    let reply = reply.await.map(Json);
                    reply.map_err(|error| {
                        respond(&error, json!({"error": error.message, "detail": error.message}))
                    })
                };
            router = router.route(&format!("{prefix}{}", route.path), on(method, handler));
        }
    }
    router
}

/// The one that it had before it was imported, else ours in that shape.
fn uuid(memory: &Memory) -> String {
    let old = former_id(memory).filter(|id| id.len() == 36 && id.matches('-').count() == 4);
    old.map_or_else(|| former::as_uuid(memory.id.as_str()), str::to_owned)
}

fn former_id(memory: &Memory) -> Option<&str> {
    memory.text.metadata.get(former::ID)?.as_str()
}

fn first_chars(text: &str, count: usize) -> &str {
    &text[..text.char_indices().nth(count).map_or(text.len(), |(end, _)| end)]
}

/// With its later lines indented, so that none can pass for another hit or for the server's words.
fn inline(text: &str) -> String {
    crate::text::indented(text).trim_start().replace('\n', "\n  ")
}
