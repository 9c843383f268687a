use crate::{BRIDGE, DISTRIBUTOR, Folder};

#[test]
fn converting_changes_only_what_is_set() {
    let folder = Folder::new();
    assert_eq!(folder.run("convert distributor.ron same.ron").status, 0);
    assert_eq!(folder.read("same.ron"), DISTRIBUTOR);
    assert_eq!(folder.run("convert distributor.ron three.ron --set N=3 --json").json()["agents"], 3);
    assert_eq!(folder.read("three.ron"), DISTRIBUTOR.replace("value: 2", "value: 3"));
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let folder = Folder::new();
    let from_windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
    folder.write("WINDOWS.RON", from_windows(DISTRIBUTOR));
    folder.write("windows.ispl", [from_windows(BRIDGE).as_bytes(), b" -- caf\xe9"].concat());
    for (saved, clean) in [("WINDOWS.RON", "distributor.ron"), ("windows.ispl", "bridge.ispl")] {
        assert_eq!(folder.run(&format!("check {saved}")).stdout, folder.run(&format!("check {clean}")).stdout);
    }
}

#[cfg(unix)]
#[test]
fn saving_follows_a_link_and_keeps_permissions() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let target = folder.path("counter.ron");
    symlink(&target, folder.path("link.ron")).unwrap();
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    assert_eq!(folder.run("convert distributor.ron link.ron").status, 0);
    assert_eq!(folder.read("counter.ron"), DISTRIBUTOR);
    assert!(folder.path("link.ron").is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&target, Permissions::from_mode(0o440)).unwrap();
    assert_eq!(folder.run("convert distributor.ron link.ron --set N=3").status, 2);
    assert_eq!(folder.read("counter.ron"), DISTRIBUTOR);
}
