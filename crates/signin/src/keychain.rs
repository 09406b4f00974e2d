//! The system's store for secrets: Keychain on macOS, Credential Manager on Windows, the Secret Service on Linux.

use std::sync::Arc;

use keyring_core::{CredentialStore, Entry, Error, Result};

const SERVICE: &str = "shadowshield-mcp";
/// Windows takes no more in one item, which is less than many a token.
const ITEM_BYTES: usize = if cfg!(windows) { 2560 } else { usize::MAX };

pub struct Keychain(Arc<CredentialStore>);

impl Keychain {
    pub fn open() -> Result<Self> {
        if std::env::var_os("SHADOWSHIELD_KEYCHAIN").is_some_and(|choice| choice == "off") {
            return Err(Error::NotSupportedByStore("SHADOWSHIELD_KEYCHAIN is off".into()));
        }
        system_store().map(Self)
    }

    /// Returns the number of items that the secret took.
    pub fn write(&self, account: &str, secret: &[u8]) -> Result<usize> {
        let mut parts = secret.chunks(ITEM_BYTES).enumerate();
        let items = parts.len();
        parts.try_for_each(|(index, part)| self.item(account, index)?.set_secret(part))?;
        self.delete_from(account, items)?;
        Ok(items)
    }

    pub fn read(&self, account: &str, items: usize) -> Result<Vec<u8>> {
        let parts = (0..items).map(|index| self.item(account, index)?.get_secret());
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn delete(&self, account: &str) -> Result<()> {
        self.delete_from(account, 0)
    }

    fn delete_from(&self, account: &str, first: usize) -> Result<()> {
        match (first..).try_for_each(|index| self.item(account, index)?.delete_credential()) {
            Err(Error::NoEntry) => Ok(()),
            outcome => outcome,
        }
    }

    fn item(&self, account: &str, index: usize) -> Result<Entry> {
        self.0.build(SERVICE, &format!("{account}-{index}"), None)
    }
}

fn system_store() -> Result<Arc<CredentialStore>> {
    #[cfg(target_os = "linux")]
    return Ok(zbus_secret_service_keyring_store::Store::new()?);
    #[cfg(target_os = "macos")]
    return Ok(apple_native_keyring_store::keychain::Store::new()?);
    #[cfg(windows)]
    return Ok(windows_native_keyring_store::Store::new()?);
    #[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
    return Err(Error::NoDefaultStore);
}
