//! Work on Node's thread pool, behind a promise.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi::{Env, JsError, Task};

use crate::error::{Error, INTERNAL, Result};

type Work<T> = Box<dyn FnOnce() -> Result<T> + Send>;

pub struct Job<T>(Option<Work<T>>);

impl<T: ToNapiValue + TypeName + Send + 'static> Job<T> {
    /// `prepare` reads the arguments on the main thread. Its errors reject the promise like any other.
    pub fn start<W: FnOnce() -> Result<T> + Send + 'static>(prepare: impl FnOnce() -> Result<W>) -> AsyncTask<Self> {
        let work = prepare();
        AsyncTask::new(Self(Some(Box::new(move || work?()))))
    }
}

impl<T: ToNapiValue + TypeName + Send + 'static> Task for Job<T> {
    /// A failure travels as output, because only the main thread can give an error its `code`.
    type Output = Result<T>;
    type JsValue = T;

    fn compute(&mut self) -> napi::Result<Result<T>> {
        let outcome = self.0.take().and_then(|work| catch_unwind(AssertUnwindSafe(work)).ok());
        Ok(outcome.unwrap_or_else(|| Err(Error::new(INTERNAL, "ShadowShield crashed; the cause is on stderr"))))
    }

    fn resolve(&mut self, env: Env, output: Result<T>) -> napi::Result<T> {
        output.map_err(|error| JsError::from(error).into_unknown(env).into())
    }
}
