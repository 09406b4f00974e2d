//! Starting another program, and ending it together with everything that it started.

use std::ffi::OsStr;
use std::process::{ChildStdin, ChildStdout, Command, ExitCode, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::Context;
use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::relay::Pipes;

pub const SIGTERM: i32 = 15;

/// A command for `program`. On Windows only a search of PATHEXT finds the `.cmd` shims that npm installs.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let shim = cfg!(windows).then(|| which::which(&program).ok()).flatten();
    shim.map_or_else(|| Command::new(&program), Command::new)
}

pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

/// What a shell would report: the exit code, or 128 plus the signal.
pub fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

/// Makes `code` this process's own. Call it last: a code past 255, which only Windows has, ends the process at once.
pub fn exit_with(code: i32) -> ExitCode {
    u8::try_from(code).map_or_else(|_| std::process::exit(code), ExitCode::from)
}

/// Calls `handle` with each signal that asks this process to end. On Windows a job object does that work.
pub fn on_signal(handle: impl Fn(i32) + Send + 'static) -> io::Result<()> {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT};
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        thread::Builder::new().spawn(move || signals.forever().for_each(handle))?;
    }
    #[cfg(not(unix))]
    let _ = handle;
    Ok(())
}

/// A server in a process group or job object of its own. Dropping it kills whatever is left of that.
pub struct Server(Box<dyn ChildWrapper>);

impl Server {
    /// Its stdin and stdout become the pipes; everything else is as `command` says.
    pub fn start(command: Command) -> anyhow::Result<(Self, Pipes)> {
        let (server, writer, reader) = Self::spawn(command)?;
        Ok((server, Pipes { reader: Box::new(reader), writer: Box::new(writer) }))
    }

    /// As [`start`](Self::start), for a caller that needs the pipes themselves.
    pub fn spawn(mut command: Command) -> anyhow::Result<(Self, ChildStdin, ChildStdout)> {
        let failure = cannot_start(&command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        // A client ends the proxy without a signal there, so Windows itself must end the job when its handle closes.
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject).wrap(process_wrap::std::KillOnDrop);
        let mut child = command.spawn().context(failure)?;
        let (writer, reader) = child.stdin().take().zip(child.stdout().take()).context("the server has no pipes")?;
        Ok((Self(child), writer, reader))
    }

    /// The exit status, if the server ends within `patience`.
    pub fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + patience;
        loop {
            match self.0.try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                ended => return ended.ok().flatten(),
            }
        }
    }

    /// Sends `signal` to the whole group, and kills it if the server has not ended a second later.
    pub fn end(&mut self, signal: i32) -> Option<ExitStatus> {
        const PATIENCE: Duration = Duration::from_secs(1);
        #[cfg(unix)]
        let _ = self.0.signal(signal);
        #[cfg(not(unix))]
        let _ = (signal, self.0.start_kill());
        let status = self.wait(PATIENCE);
        let _ = self.0.start_kill();
        status.or_else(|| self.wait(PATIENCE))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.start_kill();
    }
}
