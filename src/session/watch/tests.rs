//! Saves that the first watch does not tell of.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// `upset` must leave `1` in `link/b/k.cl`. Both that and a later save have to be seen.
fn hears_after(upset: fn(&Path)) {
    let root = tempfile::tempdir().unwrap();
    write(&root.path().join("top/a/b/k.cl"), "0");
    symlink("top/a", root.path().join("link")).unwrap();
    let (file, (saved, saves)) = (root.path().join("link/b/k.cl"), unbounded());
    let read = file.clone();
    let watcher =
        Watcher::new(false, move || drop(saved.send(fs::read_to_string(&read).unwrap_or_default())));
    // The limit only ends a test that has failed.
    let hears = |text: &str| while saves.recv_timeout(Duration::from_secs(60)).expect(text) != text {};
    let stamps = SharedStamps::default();
    stamps.give_to(&watcher);
    stamps.add(&file);
    write(&file, "the watch is set");
    hears("the watch is set");
    upset(root.path());
    hears("1");
    write(&file, "2");
    hears("2");
}

#[test]
fn saves_are_seen_after_a_folder_is_removed_and_returns() {
    hears_after(|root| {
        for _ in 0..20 {
            fs::remove_dir_all(root.join("top")).unwrap();
            write(&root.join("top/a/b/k.cl"), "1");
        }
    });
}

#[test]
fn saves_are_seen_after_a_folder_further_up_is_replaced() {
    hears_after(|root| {
        write(&root.join("top/new/b/k.cl"), "1");
        fs::rename(root.join("top/a"), root.join("top/old")).unwrap();
        fs::rename(root.join("top/new"), root.join("top/a")).unwrap();
    });
}

#[test]
fn saves_are_seen_after_a_link_to_a_folder_is_pointed_elsewhere() {
    hears_after(|root| {
        write(&root.join("other/b/k.cl"), "1");
        symlink("other", root.join("new")).unwrap();
        fs::rename(root.join("new"), root.join("link")).unwrap();
    });
}

/// As under WSL, where a Windows editor raises no event in `/mnt/c`. Nor does a write through another name.
#[test]
fn a_save_that_raises_no_event_is_seen() {
    hears_after(|root| {
        fs::hard_link(root.join("top/a/b/k.cl"), root.join("top/other-name")).unwrap();
        // The events of the link have to pass first, or they would lead to the save.
        std::thread::sleep(UNFINISHED * 2);
        write(&root.join("top/other-name"), "1");
    });
}
