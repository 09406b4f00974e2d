//! Tells every process that something may have been written.
//!
//! A small file holds a random stamp, which changes when a writing call starts and when it ends. It is not in the
//! database because every call reads or writes it, and must never wait for a lock to do so.

use std::fs::File;
use std::io::{self, Read, Write};

use crate::Home;
use crate::home::private_file;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp([u8; 16]);

/// The current stamp. Success also shows that the data folder can be written.
pub(crate) fn current(home: &Home) -> io::Result<Stamp> {
    let mut stamp = [0; 16];
    open(home)?.read_exact(&mut stamp).map(|()| Stamp(stamp)).or_else(|_| renew(home))
}

pub(crate) fn renew(home: &Home) -> io::Result<Stamp> {
    let stamp = fastrand::u128(..).to_le_bytes();
    // Overwriting in place needs no free space, so a full disk cannot hide a write.
    open(home)?.write_all(&stamp)?;
    Ok(Stamp(stamp))
}

fn open(home: &Home) -> io::Result<File> {
    home.ensure()?;
    private_file().open(home.path().join("last-write"))
}
