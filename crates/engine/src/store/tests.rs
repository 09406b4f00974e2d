use std::fs;

use jiff::SignedDuration;
use tempfile::TempDir;

use super::*;
use crate::{Engine, Home};

const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn scratch() -> (TempDir, Arc<Engine>) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("config.json"), r#"{"cache": {"megabytes": 1}}"#).unwrap();
    let engine = Engine::open(Home::at(folder.path()));
    (folder, engine)
}

fn put_as(store: &Store, handle: Handle, original: &str, now: Timestamp) -> Result<Handle, StoreError> {
    let sending = Sending { handle, original, shown: "short", origin: &Origin::default(), treatment: Treatment::Lossy };
    store.put(&sending, now).map(|()| handle)
}

fn put(store: &Store, original: &str, now: Timestamp) -> Result<Handle, StoreError> {
    put_as(store, Handle::of(original), original, now)
}

fn large(number: u64) -> String {
    format!("{number:08}").repeat(12_500)
}

#[test]
fn any_text_comes_back_exactly() {
    let (_folder, engine) = scratch();
    let store = &engine.store;
    for text in ["", "nul \0 inside", "\u{feff}é\r\n😀", "12345678901234567890123"] {
        assert_eq!(store.get(put(store, text, START).unwrap(), START).unwrap().unwrap().text, text);
    }
}

#[test]
fn a_handle_never_stands_for_two_texts() {
    let (_folder, engine) = scratch();
    let store = &engine.store;
    let handle = put(store, "first", START).unwrap();
    assert!(matches!(put_as(store, handle, "second", START), Err(StoreError::Collision(_))));
    assert_eq!(store.get(handle, START).unwrap().unwrap().text, "first");
}

#[test]
fn originals_expire_unless_they_are_stored_again() {
    let (_folder, engine) = scratch();
    let store = &engine.store;
    let (old, renewed) = (put(store, "old", START).unwrap(), put(store, "renewed", START).unwrap());
    put(store, "renewed", START + SignedDuration::from_hours(6 * 24)).unwrap();
    put(store, "new", START + SignedDuration::from_hours(8 * 24)).unwrap();
    assert_eq!((store.issued(old).unwrap(), store.issued(renewed).unwrap()), (false, true));
}

#[test]
fn a_full_store_refuses_new_originals_until_old_ones_are_an_hour_old() {
    let (folder, engine) = scratch();
    let store = &engine.store;
    let handles: Vec<_> =
        (0..20).map_while(|number| put(store, &large(number), START + Duration::from_millis(number)).ok()).collect();
    assert!((8..11).contains(&handles.len()), "{}", handles.len());
    assert!(handles.iter().all(|handle| store.issued(*handle).unwrap()));

    put(store, &large(99), START + SignedDuration::from_hours(2)).unwrap();
    assert!(!store.issued(handles[0]).unwrap() && store.issued(handles[handles.len() - 1]).unwrap());
    drop(engine);
    assert!(fs::metadata(folder.path().join("cache.db")).unwrap().len() <= 1 << 20);
}

#[test]
fn a_corrupt_database_is_set_aside_and_replaced() {
    let (folder, engine) = scratch();
    let store = &engine.store;
    fs::write(folder.path().join("cache.db"), "not a database ".repeat(100)).unwrap();
    assert!(matches!(put(store, "text", START), Err(StoreError::Corrupt(_))));
    assert!(store.issued(put(store, "text", START).unwrap()).unwrap());
    assert!(folder.path().join("cache.db.corrupt").exists());
}

#[test]
fn a_newer_database_is_left_as_it_is() {
    let (folder, engine) = scratch();
    let store = &engine.store;
    let path = folder.path().join("cache.db");
    Connection::open(&path).unwrap().execute_batch("CREATE TABLE future (a); PRAGMA user_version = 2").unwrap();
    let before = fs::read(&path).unwrap();
    assert!(matches!(put(store, "text", START), Err(StoreError::Newer(_, 2))));
    assert!(matches!(store.clear(), Err(StoreError::Newer(_, 2))));
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn a_locked_database_is_an_error_only_while_it_is_locked() {
    let (folder, engine) = scratch();
    let store = &engine.store;
    put(store, "first", START).unwrap();
    let other = Connection::open(folder.path().join("cache.db")).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert!(put(store, "second", START).unwrap_err().to_string().contains("locked"));
    other.execute_batch("COMMIT").unwrap();
    put(store, "second", START).unwrap();
}

#[test]
fn clearing_leaves_nothing_in_the_files() {
    let (folder, engine) = scratch();
    let store = &engine.store;
    put(store, &"secret ".repeat(2000), START).unwrap();
    assert!(is_on_disk(&folder, "secret"));
    assert_eq!(store.clear().unwrap(), Some(1));
    assert!(!is_on_disk(&folder, "secret"));
}

#[test]
fn an_expired_original_is_not_returned_and_leaves_nothing_in_the_files() {
    let (folder, engine) = scratch();
    let later = START + SignedDuration::from_hours(7 * 24 + 1);
    let old = put(&engine.store, &"private ".repeat(2000), START).unwrap();
    let kept = put(&engine.store, "recent", START + SignedDuration::from_hours(2)).unwrap();
    assert!(engine.store.get(old, later).unwrap().is_none() && is_on_disk(&folder, "private"));
    engine.remove_expired(later);
    assert!(engine.store.get(kept, later).unwrap().is_some() && !is_on_disk(&folder, "private"));
}

fn is_on_disk(folder: &TempDir, text: &str) -> bool {
    let mut files = fs::read_dir(folder.path()).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    files.any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

#[test]
fn memos_give_way_to_originals() {
    let (_folder, engine) = scratch();
    let store = &engine.store;
    let call = |number: u64| shadowshield_core::fingerprint("s", &number.to_string(), &Default::default());
    (0..20).for_each(|number| engine.put_memo(call(number), &large(number), START).unwrap());
    (0..5).for_each(|number| _ = put(store, &large(number), START).unwrap());
    assert_eq!(engine.memo(call(0), Duration::ZERO, START).unwrap(), None);
    assert_eq!(engine.memo(call(19), Duration::ZERO, START).unwrap().unwrap().text, large(19));
}
