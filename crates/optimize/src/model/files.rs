//! Finds the model's two files, and downloads them once.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use crate::{Error, Settings};

pub const DEFAULT_URL: &str =
    "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";

struct Pinned {
    path: &'static str,
    bytes: u64,
    sha256: &'static str,
}

const TOKENIZER: Pinned = Pinned {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};
const WEIGHTS: Pinned = Pinned {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

/// How far the download has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub bytes: u64,
    pub total: u64,
}

pub struct Files {
    pub tokenizer: PathBuf,
    pub weights: PathBuf,
}

pub fn folder(settings: &Settings, data_folder: &Path) -> PathBuf {
    // Joining leaves an absolute path as it is, and keeps a relative one from depending on the working folder.
    data_folder.join(settings.model_folder.as_deref().unwrap_or(Path::new("models/all-MiniLM-L6-v2")))
}

pub fn find(folder: &Path) -> Option<Files> {
    let names = [WEIGHTS.path, "model_quantized.onnx", "onnx/model.onnx", "model.onnx"];
    let weights = names.iter().map(|name| folder.join(name)).find(|path| path.is_file())?;
    let tokenizer = folder.join(TOKENIZER.path);
    tokenizer.is_file().then_some(Files { tokenizer, weights })
}

/// Downloads whichever file is missing or damaged. A folder from the settings is only looked at.
pub fn fetch(settings: &Settings, folder: &Path, progress: &mut dyn FnMut(Progress)) -> Result<Files, Error> {
    let both = format!("{} and {} from {DEFAULT_URL}", TOKENIZER.path, WEIGHTS.path);
    if settings.model_folder.is_none() {
        let missing: Vec<_> = [TOKENIZER, WEIGHTS].into_iter().filter(|file| !is_intact(file, folder)).collect();
        let mut state = Progress { bytes: 0, total: missing.iter().map(|file| file.bytes).sum() };
        for file in &missing {
            let url = format!("{}/{}", settings.model_url.trim_end_matches('/'), file.path);
            let mut advance = |bytes| {
                state.bytes += bytes;
                progress(state);
            };
            download(&url, file, folder, &mut advance).map_err(|cause| {
                Error::Model(format!(
                    "could not download the model all-MiniLM-L6-v2 ({url}: {cause}). To supply it, put {both} into {}, \
                     or set optimize.modelFolder in config.json to a folder that has them",
                    folder.display()
                ))
            })?;
        }
    }
    find(folder).ok_or_else(|| {
        let folder = folder.display();
        Error::Model(format!("the model is not in {folder}. Put {both} there, or unset optimize.modelFolder"))
    })
}

fn is_intact(file: &Pinned, folder: &Path) -> bool {
    fs::read(folder.join(file.path)).is_ok_and(|bytes| hex(&Sha256::digest(bytes)) == file.sha256)
}

/// A client that trusts the system's certificates.
pub fn http_client() -> ureq::config::ConfigBuilder<ureq::typestate::AgentScope> {
    ureq::Agent::config_builder().tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
}

fn download(url: &str, file: &Pinned, folder: &Path, advance: &mut dyn FnMut(u64)) -> io::Result<()> {
    let seconds = |count| Some(Duration::from_secs(count));
    let client = http_client().timeout_resolve(seconds(10)).timeout_connect(seconds(10));
    let client = client.timeout_recv_response(seconds(60)).timeout_recv_body(seconds(600)).build().new_agent();
    let response = client.get(url).call().map_err(ureq::Error::into_io)?;
    let mut body = response.into_body().into_reader().take(file.bytes + 1);

    let target = folder.join(file.path);
    let parent = target.parent().unwrap_or(folder);
    let mut private = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
    private.recursive(true).create(parent)?;

    let mut partial = tempfile::NamedTempFile::with_prefix_in(".shadowshield-", parent)?;
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    while let length @ 1.. = body.read(&mut buffer)? {
        hash.update(&buffer[..length]);
        partial.write_all(&buffer[..length])?;
        advance(length as u64);
    }
    if hex(&hash.finalize()) != file.sha256 {
        return Err(io::Error::other("its SHA-256 checksum is wrong"));
    }
    partial.as_file().sync_all()?;
    partial.persist(target)?;
    Ok(())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
