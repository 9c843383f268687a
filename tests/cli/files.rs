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
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    for (text, extension) in [(DISTRIBUTOR, "ron"), (BRIDGE, "ispl")] {
        let windows = format!("\u{feff}\r\n\r\n{}", text.trim_end().replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let check = |name: String, contents: &[u8]| {
            folder.write(&name, contents);
            let output = folder.command("check --json").arg(name).output().unwrap();
            (output.status.code(), String::from_utf8(output.stdout).unwrap())
        };
        let clean = check(format!("clean.{extension}"), text.as_bytes());
        assert_eq!(clean.0, Some(1));
        for contents in [windows.as_bytes(), &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes)] {
            assert_eq!(check(format!("Förder band 2.{}", extension.to_uppercase()), contents), clean);
        }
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

#[test]
fn tabs_and_a_comment_in_an_old_encoding_make_no_difference() {
    let folder = Folder::new();
    folder.write("tabs.ron", DISTRIBUTOR.replace("  ", "\t"));
    folder.write("tabs.ispl", [BRIDGE.replace("  ", "\t").as_bytes(), b" -- caf\xe9"].concat());
    for (saved, clean) in [("tabs.ron", "distributor.ron"), ("tabs.ispl", "bridge.ispl")] {
        assert_eq!(folder.run(&format!("check {saved}")).stdout, folder.run(&format!("check {clean}")).stdout);
    }
}

#[cfg(unix)]
#[test]
fn saving_follows_links_to_a_file_that_does_not_exist_yet() {
    use std::os::unix::fs::symlink;

    let folder = Folder::new();
    std::fs::create_dir(folder.path("sub")).unwrap();
    for (link, target) in [("link.ron", "sub/next.ron"), ("sub/next.ron", "new.ron"), ("loop.ron", "loop.ron")] {
        symlink(target, folder.path(link)).unwrap();
    }
    assert_eq!(folder.run("convert distributor.ron link.ron").status, 0);
    assert_eq!(folder.read("sub/new.ron"), DISTRIBUTOR);
    let permissions = |name| folder.path(name).metadata().unwrap().permissions();
    assert_eq!(permissions("sub/new.ron"), permissions("distributor.ron"));
    assert_eq!(folder.run("convert distributor.ron loop.ron").status, 2);
    assert!(["link.ron", "sub/next.ron", "loop.ron"].iter().all(|link| folder.path(link).is_symlink()));
}

#[test]
fn a_refused_prism_export_writes_no_properties() {
    let folder = Folder::new();
    folder.write("kept.prism", "kept");
    let mut permissions = folder.path("kept.prism").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("kept.prism"), permissions).unwrap();
    let ran = folder.run("convert distributor.ron kept.prism");
    assert!(ran.status == 2 && ran.stderr.contains("read-only"), "{ran:?}");
    assert!(!folder.path("kept.props").exists());
}

#[test]
fn a_layout_replaces_neither_a_project_nor_itself() {
    let folder = Folder::new();
    folder.write("row.map", "height 1\nwidth 2\nmap\n..\n");
    let ran = folder.run("convert row.map distributor.ron");
    assert!(ran.status == 2 && ran.stderr.contains("this file exists already"), "{ran:?}");
    assert_eq!(folder.read("distributor.ron"), DISTRIBUTOR);
    let statuses = ["row.map row.lif", "row.map row.lif", "row.lif ./row.lif"];
    assert_eq!(statuses.map(|files| folder.run(&format!("convert {files}")).status), [0, 0, 2]);
}
