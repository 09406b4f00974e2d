//! OAuth sign-in to remote MCP servers, and the stored tokens.
//!
//! A [`SignIn`] stands for one server's URL in one data folder. [`SignIn::begin`] starts a [`Login`], whose link the
//! user opens. From then on every process gets the [token](SignIn::token) from there, and tells it when the server has
//! [turned one away](SignIn::replace). rmcp speaks the protocol; this crate adds the callback, the storage and the
//! locking between processes.
//!
//! ```no_run
//! # use std::{path::Path, time::Duration};
//! # use shadowshield_signin::{Options, SignIn};
//! let sign_in = SignIn::new(Path::new("/data"), "https://mcp.example.com/mcp", Some("example"))?;
//! if let Some(login) = sign_in.begin(&Options::default())? {
//!     eprintln!("Open {}", login.link());
//!     login.finish(Duration::from_secs(300))?;
//! }
//! let header = sign_in.token()?.map(|token| format!("Bearer {token}"));
//! # anyhow::Ok(())
//! ```

mod callback;
mod grant;
mod keychain;
mod login;
mod sign_in;
mod store;
mod web;

pub use login::{Login, Options};
pub use sign_in::{Challenge, SignIn};
pub use store::{FOLDER, Known, Place, forget_all, known_as};
pub use web::agent_config;

/// The key, in an error's `data` or a result's `_meta`, under which a proxy says that a sign-in is needed.
pub const NEEDED_KEY: &str = "shadowshield/signIn";
