//! Files that hold keys, by their names.

use std::path::Path;

use shadowshield_core::json::Value;

use crate::arguments::strings;

const FOLDERS: &[&str] = &[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"];
const EXTENSIONS: &[&str] =
    &["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "gpg", "tfvars", "tfstate"];
const NAMES: &[&str] = &[
    ".envrc",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    "credentials",
    "credentials.json",
    "credentials.toml",
    ".credentials.json",
    ".dev.vars",
    ".my.cnf",
    ".vault-token",
    "kubeconfig",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
];
const BEGINNINGS: &[&str] = &[".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

/// Whether a file is, by its name, one that holds keys.
pub fn is_credential_file(path: &Path) -> bool {
    let mut parts = path.components().map(|part| part.as_os_str().to_string_lossy().to_lowercase());
    let name = parts.next_back().unwrap_or_default();
    NAMES.contains(&&*name)
        || BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
        || name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
        || parts.any(|folder| FOLDERS.contains(&&*folder))
}

/// Whether a call names a credential file, as an argument or as a word of its command.
pub(crate) fn names_credential_file(arguments: &Value) -> bool {
    let texts = strings(arguments).into_iter().map(|(_, text)| text);
    let mut words = texts.flat_map(|text| text.split([' ', '\n', '"', '\'', ';', '|', '&', '<', '=', ':', ')', '*']));
    words.any(|word| {
        let is_code = word == "credentials" || ["process.env", "meta.env"].iter().any(|end| word.ends_with(end));
        !is_code && is_credential_file(Path::new(&word.replace('\\', "/")))
    })
}
