//! The macros with which a profile lists its tools and routes.

use lorekeep_types::Shape;

/// This takes any whole number, which its tool then brings within bounds.
pub(crate) const NUMBER: Shape = Shape::Count(0, usize::MAX);

/// The required parameters come first, and after a semicolon the rest. Each is text unless it has a shape.
macro_rules! params {
    ($($needed:ident $(: $its:expr)?),* $(; $($optional:ident $(: $shape:expr)?),+)?) => {
        &const { [
            $(params!(@ true $needed $($its)?),)*
            $($(params!(@ false $optional $($shape)?),)+)?
        ] }
    };
    (@ $required:literal $name:ident) => { params!(@ $required $name lorekeep_types::Shape::Text) };
    (@ $required:literal $name:ident $shape:expr) => {
        lorekeep_types::Param::plain(stringify!($name), $shape, $required)
    };
}

/// Makes a handler that checks the scopes and the arguments, and then runs a function of a `Call`.
macro_rules! handler {
    (($($params:tt)*) [$($needs:ident),*] $run:expr) => {
        &|engine, who, arguments| {
            let run: fn(&$crate::call::Call<'_>) -> lorekeep_types::Result<_> = $run;
            let call = $crate::call::Call::new(engine, who, &[$(lorekeep_types::Permission::$needs),*])?;
            let given = lorekeep_types::conformed(&arguments, params!($($params)*))?.into();
            run(&$crate::call::Call { given, ..call }).map(Into::into)
        }
    };
}

/// Each entry has a name, its parameters, its effect, the scopes that it needs, its description and what
/// to run.
macro_rules! tools {
    ($($name:ident($($params:tt)*) $effect:ident [$($needs:ident),*] $description:literal => $run:expr;)+) => {
        &[$(lorekeep_server::profile::Tool {
            name: stringify!($name),
            description: $description,
            params: || params!($($params)*),
            effect: lorekeep_server::profile::Effect::$effect,
            needs: &[$(lorekeep_types::Permission::$needs),*],
            run: handler!(($($params)*) [$($needs),*] $run),
        }),+]
    };
}

macro_rules! routes {
    ($($method:ident $path:literal $params:tt $needs:tt => $run:expr;)+) => {
        &[$(lorekeep_server::profile::Route {
            method: &http::Method::$method,
            path: $path,
            run: handler!($params $needs $run),
        }),+]
    };
}
