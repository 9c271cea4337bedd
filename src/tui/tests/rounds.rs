//! Playing the rounds of a `repeat`, with the fake device in the server's place.

use super::*;
use crate::device::ExitCause;

/// The bytes of one frame.
const FRAME: usize = 64 * size_of::<i32>();

/// A hot column moves one to the right in each round, and cools.
fn source(steps: &str) -> String {
    let lines = "global 8, 8;arg now[8, 8] = col == 0 ? 80 : 0;arg next[8, 8];scratch next;view now heatmap";
    let directives: String =
        lines.split(';').chain(steps.split(';')).map(|line| format!("//@ {line}\n")).collect();
    directives + "kernel void shift(global const int *now, global int *next, int loss) { next[0] = now[0]; }"
}

fn rounds(count: usize, loss: i32) -> String {
    source(&format!("arg loss = {loss};repeat {count};run shift;swap now, next;end"))
}

struct Theatre {
    app: App,
    rig: Rig,
    memory: usize,
    asked: usize,
}

impl Theatre {
    fn new(source: &str) -> Self {
        let shift = Kernel::new(|item| {
            let left = item.read("now", item.id / 8 * 8 + (item.id + 7) % 8);
            if left == 13 {
                item.die(ExitCause::Timeout(Duration::from_secs(5)));
            }
            let value = (left - item.scalar("loss")).max(0);
            item.write("next", item.id, value);
        });
        let rig = Rig::new([("shift", shift)]);
        let mut theatre = Self { app: app_with(panes::all()), rig, memory: 100 * FRAME, asked: 0 };
        theatre.save(source, Progress::Done);
        theatre
    }

    fn save(&mut self, source: &str, progress: Progress) {
        let run = self.app.state.latest.run + 1;
        let outcome = Outcome { run, save: run, progress, ..self.rig.verify(source) };
        self.app.receive(&Update::Outcome(Arc::new(outcome)));
    }

    fn answer(&mut self, commands: Vec<Command>) {
        for command in commands {
            if let Command::Frames(variant, query) = command {
                let animation = self.rig.frames(&variant, &query, self.memory).map(Arc::new);
                self.app.receive(&Update::Frames(variant, query, animation));
                self.asked += 1;
            }
        }
    }

    /// Refreshes the panes, and gives what they ask of the server.
    fn refresh(&mut self) -> Vec<Command> {
        self.app.refresh(SMALL);
        let sent = |effect| if let Effect::Send(command) = effect { Some(command) } else { None };
        self.app.take_effects().into_iter().filter_map(sent).collect()
    }

    /// Gives the screen once all that the keys have led to is answered.
    fn press(&mut self, keys: &str) -> String {
        let mut sent = commands(&mut self.app, keys, SMALL);
        for _ in 0..3 {
            self.answer(sent);
            sent = self.refresh();
        }
        screen(&self.app, 80, 24)
    }

    #[track_caller]
    fn shows(&mut self, keys: &str, texts: &[&str]) {
        let screen = self.press(keys);
        assert!(texts.iter().all(|text| screen.contains(text)), "{texts:?} in\n{screen}");
    }
}

#[test]
fn space_plays_to_the_result_on_one_scale_and_esc_leaves() {
    let mut theatre = Theatre::new(&rounds(6, 10));
    theatre.shows("3", &["space plays the rounds", "max 20", "█ 20"]);
    theatre.shows(" ", &["▶ round 0 of 6", "max 80", "█ 80", "all kept: 1.75 KiB"]);
    let mut frames = 0;
    while theatre.app.frame_time(SMALL).is_some() {
        theatre.app.advance();
        frames += 1;
        theatre.shows("", &[&format!("round {frames} of 6"), &format!("max {}", 80 - 10 * frames), "█ 80"]);
    }
    assert_eq!((frames, theatre.asked), (6, 1));
    insta::assert_snapshot!("paused", theatre.press("((("));
    theatre.shows("⏎", &["only the result can be asked about"]);
    theatre.shows("⎋", &["space plays the rounds", "█ 20"]);
}

#[test]
fn a_round_that_was_left_out_is_run_again() {
    let mut theatre = Theatre::new(&rounds(60, 2));
    theatre.memory = 6 * FRAME;
    theatre.shows(")", &["round  0 of 60", "1 in 20 kept: 1 KiB"]);
    theatre.shows("}", &["round 20 of 60", "max 40"]);
    let sent = commands(&mut theatre.app, ")))", SMALL);
    let waiting = screen(&theatre.app, 80, 24);
    assert!(sent.len() == 1 && waiting.contains("round 20 of 60") && waiting.contains("running to 21…"));
    theatre.answer(sent);
    theatre.shows("", &["round 23 of 60", "max 34"]);
    theatre.shows("Gloss + 5⏎", &["round  7 of 60", "max 66"]);
    theatre.shows("G61⏎", &["there is no round 61"]);
}

#[test]
fn a_save_keeps_the_place_and_marks_the_old_frame_until_the_new_one_is_there() {
    let mut theatre = Theatre::new(&rounds(6, 10));
    theatre.shows("G3⏎", &["round 3 of 6", "max 50"]);
    theatre.save(&rounds(5, 5), Progress::Done);
    let outdated = theatre.refresh();
    theatre.save(&rounds(8, 2), Progress::Done);
    let sent = theatre.refresh();
    theatre.answer(outdated);
    theatre.shows("", &["[stale, from save 3]", "round 3 of 6", "max 50", "recording"]);
    theatre.answer(sent);
    theatre.shows("", &["round 3 of 8", "max 74"]);
    assert!(!theatre.press("").contains("stale"));
    theatre.save(&rounds(0, 2), Progress::Done);
    theatre.shows("", &["has no rounds to play", "Buffers now", "max 80"]);
}

#[test]
fn nothing_plays_while_a_run_is_timed_or_the_pane_is_hidden() {
    let mut theatre = Theatre::new(&rounds(6, 10));
    theatre.press(" ");
    assert!(theatre.app.frame_time(SMALL).is_some());
    theatre.press("5");
    assert_eq!(theatre.app.frame_time(SMALL), None);
    theatre.save(&rounds(6, 5), Progress::Measuring(0.5));
    theatre.shows("3", &["▶ round 0 of 6", "after the run…"]);
    assert_eq!(theatre.app.frame_time(SMALL), None);
}

#[test]
fn a_variant_that_timed_out_plays_up_to_there() {
    let mut theatre = Theatre::new(&rounds(6, 67));
    theatre.shows("(", &["round 1 of 6", "✗ after round 1: `shift` timed out"]);
}

#[test]
fn nested_rounds_tell_their_place_and_the_bar_takes_the_mouse() {
    let inner = "repeat 3;run shift;swap now, next;end";
    let mut theatre = Theatre::new(&source(&format!("arg loss = 5;repeat 2;{inner};end;run shift")));
    theatre.shows("(", &["the result"]);
    let row = theatre.press("").lines().position(|line| line.contains('●')).unwrap() as u16;
    let kind = MouseEventKind::Drag(MouseButton::Left);
    theatre
        .app
        .handle(Event::Mouse(MouseEvent { kind, column: 27, row, modifiers: KeyModifiers::NONE }), SMALL);
    theatre.shows("", &["round 4 of 6", "round 2 of 2 › 1 of 3", "max 60"]);
}

#[test]
fn groups_under_local_auto_are_drawn_and_called_assumed() {
    let mut theatre = Theatre::new(&rounds(6, 10));
    theatre.shows("o→", &["group (0, 0)  local (1, 0)", "┌", "local auto: groups of 8×8 are assumed"]);
}
