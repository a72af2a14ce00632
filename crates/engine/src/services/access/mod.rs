//! Lets callers in (`sign_in`, `browsers`), and manages `tokens`, `oauth` grants and `defaults`.

mod browsers;
mod defaults;
mod oauth;
mod sign_in;
mod tokens;

pub use browsers::COOKIE_LIFETIME;
pub use defaults::DefaultsService;
pub use oauth::{Consent, OAuthService, OAuthTokens, Redemption};
pub use sign_in::{AccessService, Keys};
pub use tokens::TokenService;
