//! Errors that reach JavaScript with a `code`.

use std::fmt::Display;

pub type Error = napi::Error<&'static str>;
pub type Result<T> = std::result::Result<T, Error>;

pub const INVALID_ARGUMENT: &str = "SHADOWSHIELD_INVALID_ARGUMENT";
pub const UNKNOWN_HANDLE: &str = "SHADOWSHIELD_UNKNOWN_HANDLE";
pub const BAD_SETTINGS: &str = "SHADOWSHIELD_BAD_SETTINGS";
pub const DATA_FOLDER: &str = "SHADOWSHIELD_DATA_FOLDER";
pub const INTERNAL: &str = "SHADOWSHIELD_INTERNAL";

/// For `map_err`.
pub fn coded<E: Display>(code: &'static str) -> impl Fn(E) -> Error {
    move |error| Error::new(code, error)
}
