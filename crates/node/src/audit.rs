//! `audit()`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use napi::Env;
use napi::bindgen_prelude::{AsyncTask, Unknown};
use napi_derive::napi;
use serde::Deserialize;
use shadowshield_audit::{Error, Options, Price};

use crate::error::{DATA_FOLDER, INVALID_ARGUMENT, coded};
use crate::host;
use crate::job::Job;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AuditOptions {
    paths: Vec<PathBuf>,
    since: Option<String>,
    project: Option<PathBuf>,
    prices: BTreeMap<String, Price>,
}

/// Where the tokens in AI clients' transcripts went, as `audit --json` prints it. It writes nothing.
#[napi(catch_unwind, ts_args_type = "options?: AuditOptions", ts_return_type = "Promise<Audit>")]
pub fn audit(env: &Env, options: Option<Unknown>) -> AsyncTask<Job<BTreeMap<String, serde_json::Value>>> {
    Job::start(|| {
        let AuditOptions { paths, since, project, prices } = host::options(env, options)?;
        let since = since.map(|day| day.parse().map_err(|_| "since must be a date such as 2026-12-01")).transpose();
        let options = Options { paths, since: since.map_err(coded(INVALID_ARGUMENT))?, project, prices };
        let engine = host::engine(env)?;
        Ok(move || {
            engine.flush();
            let report = shadowshield_audit::audit(&options, engine.home(), |_| {}).map_err(|error| {
                coded(if matches!(error, Error::Io(_)) { DATA_FOLDER } else { INVALID_ARGUMENT })(error)
            })?;
            serde_json::to_value(report).and_then(serde_json::from_value).map_err(coded(DATA_FOLDER))
        })
    })
}
