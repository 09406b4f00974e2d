use std::io;

/// Why a file was left as it was. The caller names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("line {line}: {cause}")]
    Invalid { line: usize, cause: String },
    #[error("it is not UTF-8 text; save it as UTF-8")]
    Encoding,
    #[error("it is read-only")]
    ReadOnly,
    #[error("another program keeps writing it; close the client and try again")]
    Busy,
    #[error("its layout cannot be edited safely")]
    Layout,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    pub(crate) fn at(text: &str, offset: usize, cause: impl ToString) -> Self {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Self::Invalid { line, cause: cause.to_string() }
    }
}
