//! The address on loopback to which the browser comes back. It is open only while a sign-in waits.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use url::form_urlencoded;

const PATH: &str = "/callback";
const MAX_REQUEST_BYTES: u64 = 64 << 10;
const READ_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Callback {
    address: SocketAddr,
    pub uri: String,
    pub sender: Sender<Redirect>,
    pub redirects: Receiver<Redirect>,
    closing: Arc<AtomicBool>,
    accepting: Option<JoinHandle<()>>,
}

/// What the authorisation server sent back through the browser.
pub struct Redirect {
    pub query: String,
    /// None if the user pasted the address.
    pub browser: Option<TcpStream>,
}

impl Callback {
    pub fn open(port: Option<u16>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)))?;
        let address = listener.local_addr()?;
        // A fixed port has been registered by hand, and providers' forms and other clients say `localhost`.
        let uri =
            port.map_or_else(|| format!("http://{address}{PATH}"), |port| format!("http://localhost:{port}{PATH}"));
        let ((sender, redirects), closing) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let (found, closed) = (sender.clone(), closing.clone());
        let accepting = thread::spawn(move || {
            for browser in listener.incoming().take_while(|_| !closed.load(Ordering::SeqCst)).flatten() {
                // Browsers open connections that they never use.
                let found = found.clone();
                thread::spawn(move || read_request(browser, &found));
            }
        });
        Ok(Self { address, uri, sender, redirects, closing, accepting: Some(accepting) })
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::SeqCst);
        if TcpStream::connect(self.address).is_ok() {
            self.accepting.take().map(JoinHandle::join);
        }
    }
}

fn read_request(browser: TcpStream, found: &Sender<Redirect>) -> Option<()> {
    browser.set_read_timeout(Some(READ_TIMEOUT)).ok()?;
    let lines = BufReader::new((&browser).take(MAX_REQUEST_BYTES)).split(b'\n').map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.trim_ascii().is_empty()).collect();
    let target = str::from_utf8(head.first()?).ok()?.strip_prefix("GET ")?.split(' ').next()?;
    match target.split_once('?') {
        Some((PATH, query)) => found.send(Redirect { query: query.into(), browser: Some(browser) }).ok(),
        _ => respond(&browser, "404 Not Found", "Not found").ok(),
    }
}

impl Redirect {
    pub fn get(&self, key: &str) -> Option<String> {
        form_urlencoded::parse(self.query.as_bytes()).find(|(name, _)| name == key).map(|(_, value)| value.into())
    }

    pub fn show<T>(self, outcome: &anyhow::Result<T>) {
        let Some(browser) = self.browser else { return };
        _ = match outcome {
            Ok(_) => respond(&browser, "200 OK", "ShadowShield is signed in. You can close this page."),
            Err(error) => respond(&browser, "400 Bad Request", &format!("ShadowShield is not signed in: {error:#}")),
        };
    }
}

/// The page is plain text, so that nothing which a server said can run in it.
fn respond(mut browser: &TcpStream, status: &str, text: &str) -> io::Result<()> {
    let headers = "Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n\
                   Cache-Control: no-store\r\nConnection: close";
    browser
        .write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{text}", text.len()).as_bytes())
}
