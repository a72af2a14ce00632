//! Lets callers in (`sign_in`, `browsers`), and manages `tokens`, `users`, `oauth` grants and `defaults`.

mod browsers;
mod defaults;
mod oauth;
mod sign_in;
mod tokens;
mod users;

pub use browsers::COOKIE_LIFETIME;
pub use defaults::DefaultsService;
pub use oauth::{Consent, OAuthService, OAuthTokens, Redemption};
pub use sign_in::{AccessService, Keys};
pub use tokens::TokenService;
pub use users::UserService;
