//! Tasks. Two servers may give out the same id, so the client gets each with its server's place in front.

use std::sync::Arc;

use shadowshield_adapters::jsonrpc::{self, Id, Object, Outcome};

use super::link::Link;
use super::{Gateway, calls};

pub const EXTENSION: &str = "io.modelcontextprotocol/tasks";
const RELATED_KEY: &str = "io.modelcontextprotocol/related-task";
const MAX_PAGES: usize = 100;

fn renamed(task: Object, rename: &impl Fn(&str) -> String) -> Object {
    match task.text("taskId") {
        Some(id) => task.with("taskId", rename(&id)),
        None => task,
    }
}

/// Renames the task that parameters or a result of `method` are about, or belong to.
fn with_ids(mut body: Object, method: &str, rename: impl Fn(&str) -> String) -> Object {
    if body.object("_meta").has(RELATED_KEY) {
        body = body.edit("_meta", |meta| meta.edit(RELATED_KEY, |task| renamed(task, &rename)));
    }
    if body.object("task").has("taskId") && !body.has("content") {
        body = body.edit("task", |task| renamed(task, &rename));
    }
    let is_task = method.split('/').any(|part| part == "tasks") || body.text("resultType").as_deref() == Some("task");
    if is_task { renamed(body, &rename) } else { body }
}

/// Parameters or a result from the client, as the server knows their task.
pub fn for_server(body: Object, method: &str) -> Object {
    with_ids(body, method, |shown| calls::split_prefixed(shown).map_or(shown, |(_, id)| id).to_owned())
}

impl Link {
    /// Parameters or a result from the server, as the client knows their task.
    pub(super) fn with_prefixed_tasks(&self, body: Object, method: &str) -> Object {
        with_ids(body, method, |id| self.prefixed(id))
    }
}

impl Gateway {
    /// Passes a request about one task to its server.
    pub(super) fn ask_about_task(&self, id: Id, method: &str, params: Object) {
        let shown = params.text("taskId").unwrap_or_default();
        match calls::split_prefixed(&shown).and_then(|(server, _)| self.links.get(server)) {
            Some(link) => link.forward(id, method, &shown, params),
            None => self.answer(&id, method, Err(jsonrpc::error(jsonrpc::INVALID_PARAMS, "There is no such task"))),
        }
    }

    /// The tasks of all servers, on one page.
    pub(super) fn list_tasks(self: &Arc<Self>) -> Outcome {
        let mut tasks = Vec::new();
        for link in self.links.iter().filter(|link| link.capabilities().object("tasks").has("list")) {
            let mut params = Object::default();
            for _ in 0..MAX_PAGES {
                let asked = link.begin(false, "tasks/list", params).ok();
                let Some(Ok(page)) = asked.and_then(|answer| answer.recv_timeout(self.list_timeout).ok()) else {
                    break;
                };
                let listed = page.get::<Vec<Object>>("tasks").unwrap_or_default();
                tasks.extend(listed.into_iter().map(|task| link.with_prefixed_tasks(task, "tasks/list")));
                let Some(cursor) = page.text("nextCursor") else { break };
                params = Object::default().with("cursor", cursor);
            }
        }
        Ok(Object::default().with("tasks", tasks))
    }
}
