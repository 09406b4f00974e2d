//! Writing: backups, modes, links, and files that cannot be changed.

use std::fs;

use shadowshield_install::{Error, Os, copy_path, place_copy, purge};

use crate::{Fixture, save};

#[test]
fn a_bad_file_is_left_with_line_and_cause() {
    let cases = [
        ("cursor", "{\n  \"a\": 1\n  \"b\": 2\n}", "Expected comma"),
        ("cursor", "{\n  \"mcpServers\": []\n}", "line 2: \"mcpServers\" is not an object"),
        ("cursor", "\n[]", "line 2: the top level is not an object"),
        ("codex", "a = 1\n\na = 2\n", "line 3: duplicate key"),
    ];
    for (id, content, message) in cases {
        let fixture = Fixture::new(id, content);
        let error = fixture.try_install().unwrap_err().to_string();
        assert!(error.starts_with("line ") && error.contains(message), "{error}");
        assert_eq!(fixture.read(), content);
    }
    let fixture = Fixture::new("cursor", "");
    fs::write(&fixture.target.path, b"\xff\xfe{\0}\0").unwrap();
    assert!(matches!(fixture.try_install(), Err(Error::Encoding)));
}

#[test]
fn a_file_and_folders_that_install_made_go_again() {
    for id in ["cline", "codex"] {
        let fixture = Fixture::on(Os::Linux, id);
        fixture.try_install().unwrap();
        fixture.write(&format!("{}\n", fixture.read()));
        fixture.uninstall();
        fixture.forget();
        assert_eq!(fs::read_dir(&fixture.machine.home).unwrap().count(), 0);
    }
}

#[cfg(unix)]
#[test]
fn mode_and_symlink_stay_and_the_backup_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let fixture = Fixture::new("cursor", "{}");
    let real = fixture.machine.home.join("dotfile.json");
    fs::rename(&fixture.target.path, &real).unwrap();
    symlink("../dotfile.json", &fixture.target.path).unwrap();

    fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(matches!(fixture.try_install(), Err(Error::ReadOnly)));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    let backup = fixture.install().backup.unwrap();
    assert!(fixture.target.path.is_symlink() && fs::read_to_string(&real).unwrap().contains("serve"));
    assert_eq!((mode(&real), mode(&backup)), (0o664, 0o600));
    assert_eq!(fs::read_to_string(backup).unwrap(), "{}");
}

#[test]
fn the_copy_is_replaced_only_when_it_differs() {
    let fixture = Fixture::on(Os::Linux, "cursor");
    let executable = fixture.machine.root.join("executable");
    for (content, changed) in [("one", true), ("one", false), ("two", true)] {
        save(&executable, content);
        assert_eq!(place_copy(&fixture.data, &executable).unwrap(), changed);
        assert_eq!(fs::read_to_string(copy_path(&fixture.data)).unwrap(), content);
    }
    assert!(fixture.data.join("bin/.installed").exists());
}

#[test]
fn purge_deletes_only_what_shadowshield_made() {
    let fixture = Fixture::new("cursor", "{}");
    fixture.install();
    let ours =
        ["cache.db", "memory.db-wal", "bin/shadowshield-mcp", "bin/.installed", "ledger/append.lock", "paused/all"];
    let theirs = ["backups/cursor-notes.txt", "bin/my-tool", "cache.db-notes.txt", "models/mine.onnx"];
    for name in ours.iter().chain(&theirs).chain(&["models/all-MiniLM-L6-v2/onnx/model_quantized.onnx"]) {
        save(&fixture.data.join(name), "");
    }
    let left = ["backups", "bin", "cache.db-notes.txt", "models"].map(|name| fixture.data.join(name));
    assert_eq!(purge(&fixture.data).unwrap(), left);
    for name in theirs {
        fs::remove_file(fixture.data.join(name)).unwrap();
    }
    assert!(left.iter().flat_map(fs::read_dir).flatten().next().is_none());
    assert!(purge(&fixture.data).unwrap().is_empty() && !fixture.data.exists());
}
