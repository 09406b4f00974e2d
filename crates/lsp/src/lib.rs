//! A language server that shows the optimiser's suggestions and a project's findings while a file is edited.
//!
//! [`serve`] keeps the open documents and answers at once what needs no analysis, such as token counts. A thread of its
//! own analyses a document when typing pauses, publishes the diagnostics and answers for quick fixes, so a slow model
//! holds up nothing else. What lives in the data folder comes from a [`Host`].
//!
//! ```no_run
//! use serde_json::Value;
//! use shadowshield_optimize::{Optimizer, Settings};
//!
//! struct Defaults;
//!
//! impl shadowshield_lsp::Host for Defaults {
//!     fn optimizer(&self) -> Result<Optimizer, String> {
//!         Ok(Optimizer::new(&Settings::default(), "data".as_ref()))
//!     }
//!
//!     fn answer(&self, _method: &str, _params: &Value) -> Option<Result<Value, String>> {
//!         None
//!     }
//! }
//!
//! shadowshield_lsp::serve(Defaults)?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod analysis;
mod document;
mod server;
mod worker;

use serde_json::Value;
use shadowshield_optimize::Optimizer;

pub use server::serve;

/// What the server needs from the program around it.
pub trait Host: Send + Sync + 'static {
    /// An optimiser with the settings as they are now, or why there is none.
    fn optimizer(&self) -> Result<Optimizer, String>;

    /// The answer to a request that the server does not know, or `None` if the host does not either.
    fn answer(&self, method: &str, params: &Value) -> Option<Result<Value, String>>;
}
