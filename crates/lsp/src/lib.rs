//! A language server that shows the optimiser's suggestions and a project's findings while a file is edited.
//!
//! [`serve`] keeps the open documents and answers at once what needs no analysis, such as token counts. A thread of its
//! own analyses a document when typing pauses, publishes the diagnostics and answers for quick fixes, so a slow model
//! holds up nothing else. What lives in the data folder comes from the engine.
//!
//! ```no_run
//! use shadowshield_engine::{Engine, Home};
//!
//! shadowshield_lsp::serve(Engine::open(Home::locate()?))?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod analysis;
mod data_folder;
mod document;
mod server;
mod worker;

pub use server::serve;
