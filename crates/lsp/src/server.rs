//! The loop that reads the editor's messages.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::{io, thread};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use shadowshield_core::tokens;
use shadowshield_engine::Engine;
use shadowshield_optimize::Language;

use crate::analysis::{self, FIX_ALL, SUGGEST_COMMAND};
use crate::data_folder;
use crate::document::{Document, file_path};
use crate::worker::{Job, Worker};

/// What the loop and the worker both use.
pub struct Shared {
    pub engine: Arc<Engine>,
    pub documents: Mutex<HashMap<String, Document>>,
    connection: Connection,
}

impl Shared {
    /// Whether the editor still has this text, so that positions in it hold.
    pub fn is_current(&self, document: &Document) -> bool {
        self.documents.lock().get(&document.uri).is_some_and(|open| Arc::ptr_eq(&open.text, &document.text))
    }

    pub fn send(&self, message: impl Into<Message>) {
        _ = self.connection.sender.send(message.into());
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }
}

/// Serves one editor on stdin and stdout. True if it shut the server down, false if it only went away.
pub fn serve(engine: Arc<Engine>) -> io::Result<bool> {
    const INCREMENTAL: u8 = 2;
    let (connection, _threads) = Connection::stdio();
    let (id, params) = connection.initialize_start().map_err(io::Error::other)?;
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix", "source", FIX_ALL]},
        "codeLensProvider": {},
        "inlayHintProvider": true,
        "executeCommandProvider": {"commands": [SUGGEST_COMMAND]},
    });
    let info = json!({"name": "ShadowShield", "version": env!("CARGO_PKG_VERSION")});
    connection
        .initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": info}))
        .map_err(io::Error::other)?;

    let listed = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let folders = listed.chain([&params["rootUri"]]).filter_map(|uri| file_path(uri.as_str()?)).collect();
    let shared = Arc::new(Shared { engine, documents: Mutex::default(), connection });
    let (jobs, queue) = mpsc::channel();
    let for_worker = shared.clone();
    thread::spawn(move || Worker::run(for_worker, folders, &queue));

    let server = Server { shared: &shared, jobs };
    for message in &shared.connection.receiver {
        match message {
            Message::Request(request) if shared.connection.handle_shutdown(&request).map_err(io::Error::other)? => {
                return Ok(true);
            }
            Message::Request(request) => server.request(request),
            Message::Notification(notification) => _ = server.notification(&notification.method, &notification.params),
            Message::Response(_) => {}
        }
    }
    Ok(false)
}

struct Server<'a> {
    shared: &'a Shared,
    jobs: Sender<Job>,
}

type Refusal = (ErrorCode, String);

fn field<T: DeserializeOwned>(params: &Value, pointer: &str) -> Result<T, Refusal> {
    let value = params.pointer(pointer).unwrap_or(&Value::Null);
    T::deserialize(value).map_err(|cause| (ErrorCode::InvalidParams, format!("{pointer}: {cause}")))
}

impl Server<'_> {
    fn request(&self, request: Request) {
        match self.answer(&request) {
            Ok(Some(result)) => self.shared.send(Response::new_ok(request.id, result)),
            Ok(None) => {}
            Err((code, message)) => self.shared.send(Response::new_err(request.id, code as i32, message)),
        }
    }

    /// `None` if the worker will answer.
    fn answer(&self, Request { id, method, params }: &Request) -> Result<Option<Value>, Refusal> {
        const AUTOMATIC: u8 = 2;
        let counts = |shape: &dyn Fn(Value, String) -> Value| {
            let document = self.shared.documents.lock().get(&field::<String>(params, "/textDocument/uri")?).cloned();
            let each = |document: Document| {
                analysis::counts(&document)
                    .into_iter()
                    .map(|(range, label)| shape(json!(document.span(&range)), label))
                    .collect()
            };
            Ok(Some(Value::Array(document.map(each).unwrap_or_default())))
        };
        let job = match method.as_str() {
            "textDocument/codeLens" => {
                return counts(&|range, title| json!({"range": range, "command": {"title": title, "command": ""}}));
            }
            "textDocument/inlayHint" => {
                return counts(&|range, label| json!({"position": range["end"], "label": label, "paddingLeft": true}));
            }
            "shadowshield/countTokens" => {
                return Ok(Some(tokens::count(&field::<String>(params, "/text")?.replace("\r\n", "\n")).into()));
            }
            "textDocument/codeAction" => Job::Actions {
                id: id.clone(),
                uri: field(params, "/textDocument/uri")?,
                span: field(params, "/range")?,
                only: field(params, "/context/only")?,
                is_automatic: params["context"]["triggerKind"] == AUTOMATIC,
            },
            "workspace/executeCommand" if params["command"] == SUGGEST_COMMAND => {
                let uri: String = field(params, "/arguments/0")?;
                let mut documents = self.shared.documents.lock();
                let document = documents.get_mut(&uri).filter(|document| document.language != Language::Other);
                let refusal = "ShadowShield reads open files of prose, JavaScript, TypeScript, Python, Rust and Go";
                document.ok_or((ErrorCode::InvalidParams, refusal.into()))?.is_wanted = true;
                Job::Suggest { id: id.clone(), uri }
            }
            _ => {
                let answer = data_folder::answer(&self.shared.engine, method, params);
                let answer =
                    answer.ok_or_else(|| (ErrorCode::MethodNotFound, format!("There is no method {method}")))?;
                return answer.map(Some).map_err(|message| (ErrorCode::RequestFailed, message));
            }
        };
        self.jobs.send(job).map(|()| None).map_err(|_| (ErrorCode::InternalError, "the analysis has stopped".into()))
    }

    /// A notification has no answer, so one that is malformed is dropped.
    fn notification(&self, method: &str, params: &Value) -> Result<(), Refusal> {
        let uri = || field::<String>(params, "/textDocument/uri");
        let job = match method {
            "textDocument/didOpen" => {
                let (language, text): (String, String) =
                    (field(params, "/textDocument/languageId")?, field(params, "/textDocument/text")?);
                let document = Document::open(uri()?, &language, field(params, "/textDocument/version")?, &text);
                self.shared.documents.lock().insert(uri()?, document);
                Job::Changed(uri()?)
            }
            "textDocument/didChange" => {
                if let Some(document) = self.shared.documents.lock().get_mut(&uri()?) {
                    for change in params["contentChanges"].as_array().into_iter().flatten() {
                        document.edit(field(change, "/range")?, &field::<String>(change, "/text")?);
                    }
                    document.version = field(params, "/textDocument/version")?;
                }
                Job::Changed(uri()?)
            }
            "textDocument/didClose" => {
                self.shared.documents.lock().remove(&uri()?);
                Job::Changed(uri()?)
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => Job::Rescan,
            _ => return Ok(()),
        };
        _ = self.jobs.send(job);
        Ok(())
    }
}
