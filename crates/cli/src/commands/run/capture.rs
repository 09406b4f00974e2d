//! A command's output, to the last byte that it wrote before it ended.
//!
//! A child left in the background can hold the pipe open for ever. So when the command ends, a random mark is written
//! into the pipe: everything before that mark is the command's.

use std::io::{self, PipeReader, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;
use shared_child::SharedChild;

/// How long the command's children may go on writing, as a `tee` in a process substitution does.
const GRACE: Duration = Duration::from_millis(200);

enum Event {
    Output(Vec<u8>),
    /// The mark has come.
    CommandEnded,
}

pub struct Capture {
    child: Arc<SharedChild>,
    events: Receiver<Event>,
}

impl Capture {
    pub fn start(mut command: Command) -> io::Result<Self> {
        // One pipe for both streams keeps their lines in order.
        let (reader, mut writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer.try_clone()?);
        #[cfg(unix)]
        let signals = super::signals::Signals::catch()?;
        let child = Arc::new(SharedChild::spawn(&mut command)?);
        #[cfg(unix)]
        signals.forward_to(child.clone())?;

        // No text holds the first byte, so none is held back as the possible start of the mark.
        let mark = (fastrand::u128(..) | 0xff).to_le_bytes();
        let ((notify, events), awaited) = (mpsc::sync_channel(16), child.clone());
        thread::Builder::new().spawn(move || awaited.wait().and_then(|_| writer.write_all(&mark)))?;
        thread::Builder::new().spawn(move || read(reader, &mark, &notify))?;
        Ok(Self { child, events })
    }

    pub fn read_to_end(self, mut on_output: impl FnMut(&[u8])) -> io::Result<ExitStatus> {
        while let Ok(Event::Output(piece)) = self.events.recv() {
            on_output(&piece);
        }
        let deadline = Instant::now() + GRACE;
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(Event::Output(piece)) = self.events.recv_timeout(left)
        {
            on_output(&piece);
        }
        self.child.wait()
    }
}

fn read(mut pipe: PipeReader, mark: &[u8], notify: &SyncSender<Event>) {
    let (mut buffer, mut unsent) = (vec![0; 64 << 10], Vec::new());
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        unsent.extend(&buffer[..length]);
        if let Some(at) = memmem::find(&unsent, mark) {
            let _ = notify.send(Event::Output(unsent.drain(..at + mark.len()).take(at).collect()));
            let _ = notify.send(Event::CommandEnded);
        }
        let held = (1..mark.len()).rfind(|length| unsent.ends_with(&mark[..*length])).unwrap_or(0);
        let _ = notify.send(Event::Output(unsent.drain(..unsent.len() - held).collect()));
    }
}
