//! The way to the client: whole lines on stdout, from any thread.

use std::io::{self, Write};

use parking_lot::Mutex;

use crate::raw::{Id, Object};

#[derive(Default)]
pub struct Client {
    batches: Mutex<Vec<Batch>>,
}

/// The requests of a batch are served one by one, and answered together.
struct Batch {
    waiting: Vec<Id>,
    answers: Vec<Object>,
}

impl Client {
    pub fn send(&self, message: &Object) {
        let answered = message.id("id").filter(|_| !message.has("method"));
        if !answered.is_some_and(|id| self.settle(&id, Some(message))) {
            write(message.to_string());
        }
    }

    pub fn expect_batch(&self, waiting: Vec<Id>) {
        if !waiting.is_empty() {
            self.batches.lock().push(Batch { waiting, answers: Vec::new() });
        }
    }

    /// Notes that a request is answered, or never will be. False if it is not part of a batch.
    pub fn settle(&self, id: &Id, answer: Option<&Object>) -> bool {
        let mut batches = self.batches.lock();
        let Some(at) = batches.iter().position(|batch| batch.waiting.contains(id)) else { return false };
        batches[at].waiting.retain(|waiting| waiting != id);
        batches[at].answers.extend(answer.cloned());
        if batches[at].waiting.is_empty() {
            let answers: Vec<_> = batches.remove(at).answers.iter().map(Object::to_string).collect();
            if !answers.is_empty() {
                write(format!("[{}]", answers.join(",")));
            }
        }
        true
    }
}

fn write(mut line: String) {
    line.push('\n');
    // A client that has gone also closes stdin, which ends the server.
    _ = io::stdout().write_all(line.as_bytes());
}
