//! Writing: backups, modes, links, and files that cannot be changed.

use std::fs;

use shadowshield_install::{Error, Os, copy_path, place_copy, purge};

use crate::{Scene, save};

#[test]
fn a_bad_file_is_left_with_line_and_cause() {
    let cases = [
        ("cursor", "{\n  \"a\": 1\n  \"b\": 2\n}", "Expected comma"),
        ("cursor", "{\n  \"mcpServers\": []\n}", "line 2: \"mcpServers\" is not an object"),
        ("cursor", "\n[]", "line 2: the top level is not an object"),
        ("codex", "a = 1\n\na = 2\n", "line 3: duplicate key"),
    ];
    for (id, content, message) in cases {
        let scene = Scene::new(id, content);
        let error = scene.try_install().unwrap_err().to_string();
        assert!(error.starts_with("line ") && error.contains(message), "{error}");
        assert_eq!(scene.read(), content);
    }
    let scene = Scene::new("cursor", "");
    fs::write(&scene.target.path, b"\xff\xfe{\0}\0").unwrap();
    assert!(matches!(scene.try_install(), Err(Error::Encoding)));
}

#[test]
fn a_file_and_folders_that_install_made_go_again() {
    for id in ["cline", "codex"] {
        let scene = Scene::on(Os::Linux, id);
        scene.try_install().unwrap();
        scene.write(&format!("{}\n", scene.read()));
        scene.uninstall();
        scene.forget();
        assert_eq!(fs::read_dir(&scene.machine.home).unwrap().count(), 0);
    }
}

#[cfg(unix)]
#[test]
fn mode_and_symlink_stay_and_the_backup_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let scene = Scene::new("cursor", "{}");
    let real = scene.machine.home.join("dotfile.json");
    fs::rename(&scene.target.path, &real).unwrap();
    symlink("../dotfile.json", &scene.target.path).unwrap();

    fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(matches!(scene.try_install(), Err(Error::ReadOnly)));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    let backup = scene.install().backup.unwrap();
    assert!(scene.target.path.is_symlink() && fs::read_to_string(&real).unwrap().contains("serve"));
    assert_eq!((mode(&real), mode(&backup)), (0o664, 0o600));
    assert_eq!(fs::read_to_string(backup).unwrap(), "{}");
}

#[test]
fn the_copy_is_replaced_only_when_it_differs() {
    let scene = Scene::on(Os::Linux, "cursor");
    let executable = scene.machine.root.join("executable");
    for (content, changed) in [("one", true), ("one", false), ("two", true)] {
        save(&executable, content);
        assert_eq!(place_copy(&scene.data, &executable).unwrap(), changed);
        assert_eq!(fs::read_to_string(copy_path(&scene.data)).unwrap(), content);
    }
    assert!(scene.data.join("bin/.installed").exists());
}

#[test]
fn purge_spares_a_folder_with_other_things_in_it() {
    let scene = Scene::new("cursor", "{}");
    assert!(purge(&scene.machine.home).unwrap_err().to_string().contains(".cursor"));
    assert_eq!(scene.read(), "{}");
}
