/// Why a text could not be optimised or verified. A rejected rewrite is a result, not an error.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the input is over the limit of 2 MB")]
    TooLarge,
    #[error("the input is binary, not text")]
    Binary,
    /// An option or setting has a value that makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// The model's files are missing or unusable.
    #[error("{0}")]
    Model(String),
    /// The ONNX Runtime library is missing or unusable.
    #[error("{0}")]
    Runtime(String),
}
