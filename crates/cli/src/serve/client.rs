//! The way to the client: whole lines, from any thread.

use std::io::Write;

use parking_lot::Mutex;
use shadowshield_adapters::jsonrpc::{Id, Object};

pub struct Client {
    output: Mutex<Box<dyn Write + Send>>,
    batches: Mutex<Vec<Batch>>,
    /// While the client shakes hands: what is no answer, and must wait.
    held: Mutex<Option<Vec<String>>>,
}

/// The requests of a batch are served one by one, and answered together.
struct Batch {
    waiting: Vec<Id>,
    answers: Vec<String>,
}

impl Client {
    pub fn new(output: impl Write + Send + 'static) -> Self {
        Self { output: Mutex::new(Box::new(output)), batches: Mutex::default(), held: Mutex::default() }
    }

    pub fn send(&self, message: &Object) {
        if !message.has("method") {
            if !message.id("id").is_some_and(|id| self.settle(&id, Some(message))) {
                self.write(message.to_string());
            }
            return;
        }
        match &mut *self.held.lock() {
            Some(held) => held.push(message.to_string()),
            None => self.write(message.to_string()),
        }
    }

    /// Lets `write` send one message piece by piece. Nothing else is sent meanwhile.
    pub fn stream<T>(&self, write: impl FnOnce(&mut dyn Write) -> T) -> T {
        let mut output = self.output.lock();
        let written = write(&mut *output);
        // A client that has gone also closes stdin, which ends the server.
        _ = output.write_all(b"\n").and_then(|()| output.flush());
        written
    }

    fn write(&self, line: String) {
        _ = self.stream(|output| output.write_all(line.as_bytes()));
    }

    /// Keeps back all but answers, until [`release`](Self::release).
    pub fn hold(&self) {
        self.held.lock().get_or_insert_default();
    }

    pub fn release(&self) {
        let mut held = self.held.lock();
        held.take().into_iter().flatten().for_each(|line| self.write(line));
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
        batches[at].answers.extend(answer.map(Object::to_string));
        if batches[at].waiting.is_empty() {
            let answers = batches.remove(at).answers;
            if !answers.is_empty() {
                self.write(format!("[{}]", answers.join(",")));
            }
        }
        true
    }
}
