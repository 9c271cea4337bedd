//! What the Buffers pane shows of a wrong result.

use super::*;
use crate::run::fake::Item;

/// One kernel `k`, whose work-item `id` writes `value(id)` to `out[id]`.
fn app_of(directives: &str, value: impl Fn(i32) -> i32 + Send + Sync + 'static) -> App {
    let lines: String = directives.split("; ").map(|line| format!("//@ {line}\n")).collect();
    let source = lines + "kernel void k(global const int *in, global int *out) { out[0] = in[0]; }";
    let kernel = Kernel::new(move |item: &mut Item| item.write("out", item.id, value(item.id)));
    showing(Rig::new([("k", kernel)]).verify(&source))
}

fn showing(outcome: Outcome) -> App {
    let mut app = app_with(panes::all());
    app.receive(&Update::Outcome(Arc::new(Outcome { run: 3, save: 3, ..outcome })));
    app
}

fn seen(app: &mut App, keys: &str) -> String {
    press(app, keys, SMALL);
    screen(app, 80, 24)
}

fn every_fourth_wrong() -> App {
    app_of("global 12; arg in[12] = iota; arg out[12]; expect out = 2 * in[i]", |id| {
        if id % 4 == 0 { -1 } else { 2 * id }
    })
}

/// A transpose of 96×64 that leaves each tile as it was.
fn tiles_not_transposed() -> App {
    app_of(
        "global 96, 64; local 16, 16; arg in[64, 96] = iota; arg out[96, 64]; expect out = in[col, row]",
        |id| {
            let (row, col) = (id / 64, id % 64);
            (col / 16 * 16 + row % 16) * 96 + row / 16 * 16 + col % 16
        },
    )
}

#[test]
fn the_list_has_a_want_column_and_marks_every_wrong_value() {
    insta::assert_snapshot!("list", seen(&mut every_fourth_wrong(), "3"));
    insta::assert_snapshot!("plot", seen(&mut every_fourth_wrong(), "vv"));
}

#[test]
fn n_goes_through_the_wrong_values_and_round() {
    let mut app = every_fourth_wrong();
    for (number, element) in [(1, 0), (2, 4), (3, 8), (1, 0)] {
        let screen = seen(&mut app, "n");
        assert!(screen.contains(&format!("wrong value {number} of 3 in out")), "{screen}");
        assert!(screen.contains(&format!("out[{element}] = -1 ✗  want {}", 2 * element)), "{screen}");
    }
    assert!(seen(&mut app, "bn").contains("out[0] = -1 ✗"));
}

#[test]
fn n_goes_on_to_the_next_wrong_buffer() {
    let source = "//@ global 4\n//@ arg a[4]\n//@ arg b[4]\n//@ expect a = i + 1\n//@ expect b = i + 1\n\
        kernel void k(global int *a, global int *b) { a[0] = b[0] = 1; }";
    let kernel = Kernel::new(|item: &mut Item| {
        item.write("a", item.id, if item.id == 3 { 9 } else { item.id + 1 });
        item.write("b", item.id, if item.id == 1 { 9 } else { item.id + 1 });
    });
    let mut app = showing(Rig::new([("k", kernel)]).verify(source));
    for readout in ["a[3] = 9 ✗  want 4", "b[1] = 9 ✗  want 2", "a[3] = 9 ✗  want 4"] {
        assert!(seen(&mut app, "n").contains(readout), "{readout}");
    }
}

#[test]
fn an_input_of_another_shape_lines_up_by_row_and_column() {
    let directives =
        "global 2, 2; arg in[4, 4] = 10 * row + col; arg out[2, 2]; expect out = in[row, col] + (col == 1)";
    let mut app = app_of(directives, |id| 10 * (id / 2) + id % 2);
    let grid = seen(&mut app, "3↓←");
    assert!(grid.contains("out[1, 0] = 10  want 10   in[1, 0] = 10"), "{grid}");
    insta::assert_snapshot!("small_grid", grid);
    let list = seen(&mut app, "a");
    let row = list.lines().find(|line| line.contains("▸1, 0")).unwrap();
    assert_eq!(row.split_whitespace().skip(2).take(3).collect::<Vec<_>>(), ["10"; 3]);
    assert!(seen(&mut app, "ab").contains("in[1, 0] = 10"));
}

#[test]
fn a_grid_scrolls_both_ways() {
    let screen = seen(&mut tiles_not_transposed(), "g50, 40⏎→↓");
    assert!(screen.contains("out[51, 41] = 3417 ✗  want 3987"), "{screen}");
    insta::assert_snapshot!("large_grid", screen);
}

#[test]
fn every_view_gives_the_count_of_wrong_values_at_any_size() {
    let directives = "global 60; arg in[4, 5, 6] = iota; arg out[3, 4, 5]; expect out = i + 1";
    let mut app = app_of(directives, |id| if id % 7 == 0 { 0 } else { id + 1 });
    for keys in ["3⇲", "a", "av", "v", "v", "v", "vzzo", "v"] {
        press(&mut app, keys, SMALL);
        for (width, height) in
            [30, 31, 47, 119].into_iter().flat_map(|width| (11..18).map(move |height| (width, height)))
        {
            let screen = screen(&app, width, height);
            assert!(screen.contains("✗ 9 of 60 wrong"), "{screen}");
        }
    }
}

#[test]
fn pictures_show_input_got_want_and_the_map() {
    insta::assert_snapshot!("pictures", seen(&mut tiles_not_transposed(), "vvvv"));
}

#[test]
fn a_map_that_is_large_enough_has_a_dot_for_each_wrong_value() {
    let (mut app, large) = (tiles_not_transposed(), Rect::new(0, 0, 280, 64));
    press(&mut app, "vvvvfg0⏎", large);
    let screen = screen(&app, large.width, large.height);
    let rows = screen.lines().skip_while(|line| !line.contains("5760 wrong")).skip(1).take(48);
    let map: String = rows.flat_map(|line| line.chars().skip(210)).collect();
    let count = |symbols: &str| map.chars().filter(|symbol| symbols.contains(*symbol)).count();
    // The cursor covers out[0, 0], which is right, and out[1, 0].
    assert_eq!(2 * count("█") + count("▀▄✗"), 5760);
}

#[test]
fn one_wrong_value_shows_in_a_small_picture_without_colours() {
    let directives = "global 200, 200; arg in[1]; arg out[200, 200]; expect out = 5";
    for wrong in (150..158).map(|row| row * 200 + 77) {
        let mut app = app_of(directives, move |id| if id == wrong { 6 } else { 5 });
        let map = seen(&mut app, "g0⏎vvvv");
        assert_eq!(map.matches(['▀', '▄']).count(), 1, "{map}");
        let difference = seen(&mut app, "vv");
        let mut picture = difference.lines().filter(|line| !line.contains("difference"));
        assert!(picture.any(|line| line.contains("·█·")), "{difference}");
    }
}
