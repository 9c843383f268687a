//! Whatever happens in mid-save, the file is the old one or the new one, whole.

use std::process::{Command, Stdio};

use crate::{DISTRIBUTOR, Folder};

#[test]
fn a_disk_that_fills_up_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    let files = || std::fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    // Past this limit on a file's size, a write fails as it does on a full disk.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" convert distributor.ron distributor.ron --set N=3";
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_cellwright")]).current_dir(folder.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("distributor.ron: error: cannot write the file"));
    assert_eq!((folder.read("distributor.ron").as_str(), files()), (DISTRIBUTOR, before));
}

#[test]
fn a_kill_in_mid_save_leaves_a_whole_file() {
    let folder = Folder::new();
    let old = "// Enough text for the writing to take a while.\n".repeat(10_000) + DISTRIBUTOR;
    let new = old.replace("value: 2", "value: 3");
    for attempt in 0..3 {
        let place = folder.path(&attempt.to_string());
        std::fs::create_dir(&place).unwrap();
        std::fs::write(place.join("big.ron"), &old).unwrap();
        let is_untouched = || {
            let sizes =
                std::fs::read_dir(&place).unwrap().flatten().map(|entry| entry.metadata().map_or(0, |data| data.len()));
            sizes.eq([old.len() as u64])
        };
        let mut command = folder.command("convert big.ron big.ron --set N=3");
        let mut child = command.current_dir(&place).stdout(Stdio::null()).spawn().unwrap();
        while is_untouched() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        let left = std::fs::read_to_string(place.join("big.ron")).unwrap();
        assert!(left == old || left == new);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_cannot_be_written_is_no_success() {
    let folder = Folder::new();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = folder.command("check distributor.ron --property servable").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the result"));
}

#[test]
fn an_edit_saved_while_a_command_runs_is_kept_and_the_result_goes_beside_it() {
    for (words, result) in [
        ("convert distributor.ron distributor.ron --set N=3", "value: 3"),
        (
            "synthesize distributor.ron --configure Receiver.collect,Receiver.stay --save-as rules --output distributor.ron",
            "name: \"rules\"",
        ),
    ] {
        let folder = Folder::new();
        folder.write("distributor-2.ron", "taken");
        let files = || std::fs::read_dir(folder.path("")).unwrap().count();
        // The command waits for this lock with its result in a temporary file.
        let (lock, before) = (std::fs::File::open(folder.path("")).unwrap(), files());
        lock.lock().unwrap();
        let mut child = folder.command(words).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        while files() == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        let edited = format!("// An edit.\n{DISTRIBUTOR}");
        folder.write("distributor.ron", &edited);
        lock.unlock().unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(folder.read("distributor.ron") == edited && folder.read("distributor-2.ron") == "taken", "{words}");
        assert!(folder.read("distributor-3.ron").contains(result));
        assert!(String::from_utf8_lossy(&output.stderr).contains("the result is in distributor-3.ron"));
        assert_eq!(output.status.code(), Some(2));
    }
}
