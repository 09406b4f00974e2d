//! The engine.

mod home;

pub use home::Home;
