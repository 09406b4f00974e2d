use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use shadowshield_ledger::{Ledger, Status, create_private_folder};

use crate::{Settings, pause};

const SCHEMA: &str = include_str!("../../../config.schema.json");

/// The data folder, which many processes share.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Home(PathBuf);

impl Home {
    /// `SHADOWSHIELD_HOME`; or the folder that this executable was installed into; or `~/.shadowshield`.
    pub fn locate() -> io::Result<Self> {
        Self::chosen(env::var_os("SHADOWSHIELD_HOME"))
    }

    /// As [`locate`](Self::locate), for a caller with an environment of its own, such as a Node worker.
    pub fn chosen(variable: Option<OsString>) -> io::Result<Self> {
        let chosen = variable.filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = chosen.or_else(installed_into).or_else(|| Some(env::home_dir()?.join(".shadowshield")));
        let path = path.ok_or_else(|| io::Error::other("there is no home folder; set SHADOWSHIELD_HOME"))?;
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes the folder if it is missing, private to the user and with the dashboard and the settings' schema in it.
    pub fn ensure(&self) -> io::Result<()> {
        if self.0.is_dir() {
            return Ok(());
        }
        create_private_folder(&self.0)?;
        self.write_schema()?;
        Ledger::at(&self.0).publish()
    }

    /// Puts this version's `config.schema.json` beside `config.json`, for editors.
    pub fn write_schema(&self) -> io::Result<()> {
        fs::write(self.0.join("config.schema.json"), SCHEMA)
    }

    /// What keeps ShadowShield from its work at present.
    pub fn status(&self) -> Status {
        let config_error = Settings::load(self).err().map(|error| error.to_string());
        Status { config_error, paused: pause::everything_is_paused(self), paused_servers: pause::paused_servers(self) }
    }

    /// Shows the [status](Self::status) on the dashboard.
    pub fn publish_status(&self) -> io::Result<()> {
        Ledger::at(&self.0).publish_status(&self.status())
    }

    /// A folder inside this one, made if it is missing.
    pub(crate) fn subfolder(&self, name: &str) -> io::Result<PathBuf> {
        self.ensure()?;
        let path = self.0.join(name);
        fs::create_dir_all(&path)?;
        Ok(path)
    }
}

/// Clients start servers with few variables, so an installed copy finds its folder by its own place.
fn installed_into() -> Option<PathBuf> {
    let executable = env::current_exe().ok()?;
    let bin = executable.parent()?;
    bin.join(".installed").exists().then(|| bin.parent().map(Path::to_owned))?
}

/// How a marker tells a reader without ShadowShield's tools to get an original. Where the usual copy is at work, the npm
/// package may be long gone.
pub fn expand_command() -> &'static str {
    let usual = env::home_dir().and_then(|home| home.join(".shadowshield").canonicalize().ok());
    let is_usual_copy = usual.is_some() && installed_into().and_then(|home| home.canonicalize().ok()) == usual;
    if is_usual_copy { "~/.shadowshield/bin/shadowshield-mcp expand" } else { "npx shadowshield-mcp expand" }
}

/// A file name that stands for any text.
pub(crate) fn file_name(text: &str) -> String {
    format!("{:032x}", shadowshield_core::digest(text.as_bytes()))
}
