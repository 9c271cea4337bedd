//! Merges what work-items have done, each on its own, into steps that they take together.
//!
//! Those that are furthest behind always go next. So the two sides of a branch run one after the other,
//! and all meet again after it, after a loop and at a barrier.

use std::collections::BTreeMap;

use crate::analysis::debug::outline::Outline;
use crate::source::syntax::StmtKind;

/// What an event tells of the way that its work-item takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// A position among the outline's stops.
    Stop(u32),
    /// A position among the tree's functions.
    Enter(u32),
    Barrier,
    /// The last part of a `for`'s head follows.
    Advance,
    Other,
}

/// A function that has been entered and has come to a stop.
#[derive(Clone, Debug)]
pub struct Frame {
    pub stop: usize,
    /// One for each of the stop's loops.
    pub rounds: Vec<u32>,
    /// How many of the stop's calls have begun or been passed over.
    pub calls: usize,
}

struct Walker<'a> {
    signs: &'a [Sign],
    /// The position after that of the stop which it is at.
    next: usize,
    barriers: u32,
    frames: Vec<Frame>,
}

impl Walker<'_> {
    /// Returns false at its end.
    fn go_to_next_stop(&mut self, outline: &Outline) -> bool {
        while let Some(&sign) = self.signs.get(self.next) {
            self.next += 1;
            match sign {
                Sign::Stop(stop) => {
                    self.arrive(outline, stop as usize);
                    return true;
                }
                Sign::Enter(function) => self.enter(outline, function as usize),
                Sign::Barrier => self.barriers += 1,
                Sign::Advance | Sign::Other => {}
            }
        }
        false
    }

    fn depth_of(&self, outline: &Outline, function: usize) -> Option<usize> {
        self.frames.iter().position(|frame| outline.stops[frame.stop].function == function)
    }

    /// No event tells of a return. So the caller is the innermost function that still has such a call to make.
    fn enter(&mut self, outline: &Outline, function: usize) {
        let (tree, name) = (outline.tree, outline.tree.functions[function].name.text);
        // OpenCL has no recursion.
        self.frames.truncate(self.depth_of(outline, function).unwrap_or(usize::MAX));
        let caller = self.frames.iter().enumerate().rev().find_map(|(depth, frame)| {
            let calls = &outline.stops[frame.stop].calls;
            Some((depth, (frame.calls..calls.len()).find(|&call| tree.token(calls[call]).text == name)?))
        });
        if let Some((depth, call)) = caller {
            self.frames.truncate(depth + 1);
            self.frames[depth].calls = call + 1;
        }
    }

    fn arrive(&mut self, outline: &Outline, position: usize) {
        let stop = &outline.stops[position];
        let Some(depth) = self.depth_of(outline, stop.function) else {
            return self.frames.push(Frame { stop: position, rounds: vec![0; stop.loops.len()], calls: 0 });
        };
        self.frames.truncate(depth + 1);
        let frame = &mut self.frames[depth];
        let before = &outline.stops[frame.stop];
        let shared = before.loops.iter().zip(&stop.loops).take_while(|(a, b)| a == b).count();
        // The test of a `do` ends a round, and that of any other loop starts one.
        let has_ended = before.kind == StmtKind::Do && shared == before.loops.len();
        let starts = matches!(stop.kind, StmtKind::For | StmtKind::While) && shared == stop.loops.len();
        frame.rounds.truncate(shared);
        if let Some(round) = frame.rounds.last_mut().filter(|_| has_ended || starts) {
            *round += 1;
        }
        frame.rounds.resize(stop.loops.len(), 0);
        (frame.stop, frame.calls) = (position, 0);
    }

    /// Numbers that sort as the places do in time.
    fn write_position(&self, outline: &Outline, position: &mut Vec<u32>) {
        position.clear();
        position.push(self.barriers);
        for frame in &self.frames {
            let stop = &outline.stops[frame.stop];
            position.extend(
                stop.loops
                    .iter()
                    .zip(&frame.rounds)
                    .flat_map(|(&own, &round)| [outline.stops[own].token, round]),
            );
            position.extend([stop.token, frame.calls as u32]);
        }
    }
}

/// Tells of each step: the calls that lead to it, and each work-item that takes it with the position of its sign.
/// It ends with the first work-item whose signs `are_partial`, as what comes later would be wrong without it.
pub fn merge(
    outline: &Outline,
    signs: &[Vec<Sign>],
    are_partial: impl Fn(usize) -> bool,
    mut on_step: impl FnMut(&[Frame], &[(usize, usize)]),
) {
    let mut walkers: Vec<Walker> =
        signs.iter().map(|signs| Walker { signs, next: 0, barriers: 0, frames: Vec::new() }).collect();
    let mut waiting: BTreeMap<Vec<u32>, Vec<usize>> = BTreeMap::new();
    let (mut moving, mut position): (Vec<usize>, _) = ((0..signs.len()).collect(), Vec::new());
    loop {
        for &item in &moving {
            if walkers[item].go_to_next_stop(outline) {
                walkers[item].write_position(outline, &mut position);
                match waiting.get_mut(&position) {
                    Some(items) => items.push(item),
                    None => drop(waiting.insert(position.clone(), vec![item])),
                }
            } else if are_partial(item) {
                return;
            }
        }
        let Some((_, next)) = waiting.pop_first() else { return };
        moving = next;
        moving.sort_unstable();
        let active: Vec<(usize, usize)> = moving.iter().map(|&item| (item, walkers[item].next - 1)).collect();
        on_step(&walkers[moving[0]].frames, &active);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::test_program;
    use crate::text::human;

    /// Each path has the lines of a work-item's stops, `|` for a barrier, and the names of the functions that it enters.
    /// Each step reads as its lines from the outermost call on, with their rounds, and then its work-items.
    fn steps(source: &str, paths: &[&str], partial: Option<usize>) -> String {
        let program = test_program(source);
        let (tree, outline) = (&program.tree, Outline::of(&program.tree, &program.unit, "k"));
        let sign = |word: &str| match word.parse::<usize>() {
            Ok(line) => {
                Sign::Stop(outline.stops.iter().position(|stop| stop.at.line == line).unwrap() as u32)
            }
            Err(_) if word == "|" => Sign::Barrier,
            Err(_) => Sign::Enter(tree.functions.iter().position(|own| own.name.is(word)).unwrap() as u32),
        };
        let signs: Vec<Vec<Sign>> = paths.iter().map(|path| path.split(' ').map(sign).collect()).collect();
        let mut steps = Vec::new();
        merge(
            &outline,
            &signs,
            |item| Some(item) == partial,
            |frames, active| {
                let frame = |own: &Frame| {
                    human::join([outline.stops[own.stop].at.line as u32].iter().chain(&own.rounds), ".")
                };
                let items = human::join(active.iter().map(|&(item, _)| char::from(b'a' + item as u8)), "");
                steps.push(format!("{}{items}", human::join(frames.iter().map(frame), ">")));
            },
        );
        steps.join(" ")
    }

    const LOOP: &str = "kernel void k(int x) {\nwhile (x) {\nif (x)\ncontinue;\nx++;\n}\nx--;\n}";

    #[test]
    fn work_items_meet_again_in_each_round_and_after_the_loop() {
        let paths = ["k 2 3 4 2 3 5 2 7", "k 2 3 5 2 7", "k 2 7"];
        let want = "2.0abc 3.0ab 4.0a 5.0b 2.1ab 3.1a 5.1a 2.2a 7abc";
        assert_eq!(steps(LOOP, &paths, None), want);
    }

    #[test]
    fn the_steps_end_with_a_work_item_whose_events_do() {
        assert_eq!(steps(LOOP, &["k 2 3 4 2", "k 2 7"], Some(0)), "2.0ab 3.0a 4.0a 2.1a");
    }

    #[test]
    fn a_do_counts_its_rounds_and_an_inner_loop_starts_anew() {
        let source = "kernel void k(int x) {\ndo {\nwhile (x)\nx--;\n} while (x);\n}";
        let want = "3.0.0ab 4.0.0a 3.0.1a 5.0ab 3.1.0ab 4.1.0b 3.1.1b 5.1ab";
        assert_eq!(steps(source, &["k 3 4 3 5 3 5", "k 3 5 3 4 3 5"], None), want);
    }

    #[test]
    fn each_call_is_a_place_of_its_own() {
        let source = "int f(int x) {\nif (x)\nreturn 1;\nreturn 2;\n}\nint g(int x) { return f(x); }\n\
                      kernel void k(int x) {\nx = f(x) + g(x) + f(x);\nx++;\n}";
        let paths = ["k 8 f 2 4 g 6 f 2 3 f 2 3 9", "k 8 f 2 3 g 6 f 2 3 f 2 4 9"];
        let want = "8ab 8>2ab 8>3b 8>4a 8>6ab 8>6>2ab 8>6>3ab 8>2ab 8>3a 8>4b 9ab";
        assert_eq!(steps(source, &paths, None), want);
    }

    #[test]
    fn nobody_passes_a_barrier_while_another_has_work_before_it() {
        let source =
            "kernel void k(int x) {\nif (x) {\nbarrier(0);\nx++;\n} else {\nx--;\nbarrier(0);\n}\nx = 0;\n}";
        assert_eq!(steps(source, &["k 2 3 | 4 9", "k 2 6 7 | 9"], None), "2ab 3a 6b 7b 4a 9ab");
    }
}
