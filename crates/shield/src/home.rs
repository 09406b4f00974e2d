use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The data folder, which many processes share.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// `SHADOWSHIELD_HOME`, or else `~/.shadowshield`.
    pub fn locate() -> io::Result<Self> {
        let chosen = env::var_os("SHADOWSHIELD_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = chosen.or_else(|| Some(env::home_dir()?.join(".shadowshield")));
        let path = path.ok_or_else(|| io::Error::other("there is no home folder; set SHADOWSHIELD_HOME"))?;
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes the folder if it is missing, private to the user and with the dashboard in it.
    pub fn ensure(&self) -> io::Result<()> {
        if self.0.is_dir() {
            return Ok(());
        }
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.0)?;
        shadowshield_ledger::Ledger::at(&self.0).publish()
    }
}
