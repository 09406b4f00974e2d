//! Gets each signal to the command exactly once.
//!
//! The command shares this process's group, as one that may use the terminal must. So it has Ctrl-C already, but not
//! a signal that was sent to this process alone, and the two look the same here. An idle witness in the group tells
//! them apart: it dies only of the first kind.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use shared_child::SharedChild;
use shared_child::unix::SharedChildExt;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// npm and the launcher are in the group too, and pass on what they get within this time.
const ECHO: Duration = Duration::from_millis(500);

pub struct Signals {
    caught: signal_hook::iterator::Signals,
    witness: Option<Child>,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        Ok(Self { caught: signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?, witness: witness() })
    }

    pub fn forward_to(mut self, command: Arc<SharedChild>) -> io::Result<()> {
        let mut sent_to_group: Option<(i32, Instant)> = None;
        let forward = move || {
            for signal in self.caught.forever() {
                // Waiting closes the witness's input, which ends one that is still alive.
                let ended = std::mem::replace(&mut self.witness, witness()).and_then(|mut old| old.wait().ok());
                if ended.and_then(|status| status.signal()) == Some(signal) {
                    sent_to_group = Some((signal, Instant::now()));
                } else if !sent_to_group.is_some_and(|(sent, time)| sent == signal && time.elapsed() < ECHO) {
                    let _ = command.send_signal(signal);
                }
            }
        };
        thread::Builder::new().spawn(forward).map(drop)
    }
}

fn witness() -> Option<Child> {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", "read line"])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()
}
