//! The Why pane, on answers that are made up.

use super::SMALL;
use super::answers::{Desk, SOURCE};

#[test]
fn a_cell_is_followed_to_its_writers_and_back() {
    let mut desk = Desk::new(SMALL);
    let (buffers, first) = (desk.press("3"), desk.press("⏎"));
    insta::assert_snapshot!("writer", first);
    let followed = desk.press("⏎");
    assert!(followed.contains("Why out[0] ‹ sums[0]") && followed.contains("write 2 of 2"), "{followed}");
    assert!(desk.press("←").contains("work-item 0 wrote 112 on line 11"));
    assert_eq!([desk.press("⎋"), desk.press("⎋")], [first, buffers]);
}

#[test]
fn a_cell_that_was_never_written_shows_the_test_and_leads_to_it() {
    let mut desk = Desk::new(SMALL);
    insta::assert_snapshot!("unwritten", desk.press("3↓⏎"));
    let debugger = desk.press("D");
    assert!(["group 1 of 2", "▶13", "work-item 32"].iter().all(|part| debugger.contains(part)), "{debugger}");
}

#[test]
fn the_debugger_opens_at_the_picked_write_and_leads_back() {
    let mut desk = Desk::new(SMALL);
    let (why, debugger) = (desk.press("⏎⏎←"), desk.press("D"));
    assert!(["▶11", "round 3", "↑ sums[4] = 64"].iter().all(|part| debugger.contains(part)), "{debugger}");
    assert_eq!(desk.press("⎋"), why);
}

#[test]
fn a_save_asks_again_and_the_old_answer_is_stale_until_then() {
    let mut desk = Desk::new(SMALL);
    desk.press("⏎");
    desk.save(&format!("\n{SOURCE}"));
    let old = super::screen(&desk.app, 80, 24);
    assert!(old.contains("Why [stale, from save 3]") && old.contains("on line 13"), "{old}");
    let new = desk.press("~");
    assert!(!new.contains("stale") && new.contains("on line 14"), "{new}");
}
