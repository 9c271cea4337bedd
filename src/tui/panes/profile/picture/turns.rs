//! Memory that makes lanes take turns: the banks of local memory, constant memory, and atomics.
//!
//! Each turn is a row, so that a conflict is a stack as high as its cost.

use std::collections::BTreeMap;
use std::ops::Range;

use ratatui::style::Style;

use super::canvas::Canvas;
use super::scene::{Memory, Scene, drawn_width};
use super::wires::Net;
use crate::output::profile::words;
use crate::text::human;

struct Turn {
    /// For each column, the first of the lanes that it serves.
    served: Vec<Option<usize>>,
    phase: usize,
    /// Whether a better access would not need it.
    is_extra: bool,
}

/// Where an active lane is served.
#[derive(Clone, Copy)]
struct Seat {
    column: usize,
    phase: usize,
    /// Whether it waits for an extra turn.
    is_late: bool,
}

pub struct Turns {
    /// What a row is called.
    word: &'static str,
    /// Whether the columns are banks, which have their places, or addresses.
    has_banks: bool,
    labels: Vec<String>,
    turns: Vec<Turn>,
    lanes: Vec<Option<Seat>>,
    /// The phase and the column that the caption is about.
    worst: (usize, usize),
    pub caption: String,
}

fn passes(count: u64) -> String {
    words::amount_of(count, "pass", "passes")
}

/// The different offsets in order, and the position of each lane's among them.
fn addresses(scene: &Scene) -> (Vec<u64>, Vec<Option<usize>>) {
    let (offsets, addresses) = (&scene.request().offsets, scene.request().distinct_offsets());
    let columns = offsets.iter().map(|offset| addresses.binary_search(offset.as_ref()?).ok()).collect();
    (addresses, columns)
}

impl Turns {
    pub fn of_banks(scene: &Scene) -> Self {
        let (request, geometry) = (scene.request(), scene.geometry);
        let words_of = |lane: usize| {
            let offset = request.offsets[lane]?;
            Some(offset / geometry.word..=(offset + request.width - 1) / geometry.word)
        };
        let first_to_want = |word: &u64, mut phase: Range<usize>| {
            phase.find(|&lane| words_of(lane).is_some_and(|words| words.contains(word)))
        };
        let (mut turns, mut lanes) = (Vec::new(), vec![None; request.offsets.len()]);
        let (mut longest, mut worst) = (Vec::new(), (0, 0));
        for (phase, together) in request.phases(geometry).into_iter().enumerate() {
            let banks = request.words_by_bank(together.clone(), geometry);
            for depth in 0..banks.iter().map(Vec::len).max().unwrap_or(0) {
                let served = banks.iter().map(|words| first_to_want(words.get(depth)?, together.clone()));
                turns.push(Turn { served: served.collect(), phase, is_extra: depth > 0 });
            }
            for lane in together {
                let Some(word) = words_of(lane).map(|words| *words.start()) else { continue };
                let column = (word % geometry.banks) as usize;
                lanes[lane] = Some(Seat { column, phase, is_late: banks[column][0] != word });
                if banks[column].len() > longest.len() {
                    (longest, worst) = (banks[column].clone(), (phase, column));
                }
            }
        }
        let labels = (0..geometry.banks).map(|bank| bank.to_string()).collect();
        let caption = bank_caption(scene, &longest);
        Self { word: "pass", has_banks: true, labels, turns, lanes, worst, caption }
    }

    pub fn of_constants(scene: &Scene) -> Self {
        let (addresses, columns) = addresses(scene);
        let turn = |own: usize| {
            let mut served = vec![None; addresses.len()];
            served[own] = columns.iter().position(|&column| column == Some(own));
            Turn { served, phase: 0, is_extra: own > 0 }
        };
        let caption = match addresses.len() {
            1 => format!("{} one address, which constant memory gives to all in 1 pass.", scene.lanes_do()),
            count => format!(
                "{} {count} addresses, which are served one at a time: {count} passes.",
                scene.lanes_do()
            ),
        };
        Self {
            word: "pass",
            has_banks: false,
            worst: (0, 0),
            labels: addresses.iter().map(|&offset| format!("└{}", scene.element_at(offset))).collect(),
            turns: (0..addresses.len()).map(turn).collect(),
            lanes: columns
                .iter()
                .map(|column| column.map(|column| Seat { column, phase: 0, is_late: column > 0 }))
                .collect(),
            caption,
        }
    }

    pub fn of_atomics(scene: &Scene) -> Self {
        let (addresses, columns) = addresses(scene);
        let (mut queues, mut lanes) = (vec![Vec::new(); addresses.len()], vec![None; columns.len()]);
        for (lane, &column) in columns.iter().enumerate() {
            let Some(column) = column else { continue };
            lanes[lane] = Some(Seat { column, phase: 0, is_late: !queues[column].is_empty() });
            queues[column].push(lane);
        }
        let longest = queues.iter().map(Vec::len).max().unwrap_or(0);
        let turn = |depth: usize| Turn {
            served: queues.iter().map(|queue| queue.get(depth).copied()).collect(),
            phase: 0,
            is_extra: depth > 0,
        };
        let worst = queues.iter().position(|queue| queue.len() == longest).unwrap_or(0);
        let (lanes_do, busiest) =
            (scene.lanes_do(), scene.element_at(addresses.get(worst).copied().unwrap_or(0)));
        let caption = match (longest, addresses.len()) {
            (1, 1) => format!("{lanes_do} {busiest}, so no other lane of the warp waits."),
            (1, _) => format!("{lanes_do} an address each, so none waits for another."),
            (_, 1) => format!("{lanes_do} {busiest}, one after another: {longest} turns."),
            (_, count) => format!("{lanes_do} {count} addresses, and the {longest} at {busiest} take turns."),
        };
        Self {
            word: "turn",
            has_banks: false,
            worst: (0, worst),
            labels: addresses.iter().map(|&offset| format!("└{}", scene.element_at(offset))).collect(),
            turns: (0..longest).map(turn).collect(),
            lanes,
            caption,
        }
    }

    /// The cells from one column to the next, and where each begins.
    fn columns(&self, scene: &Scene) -> (usize, Vec<usize>) {
        let count = self.labels.len();
        let pitch = (scene.width() / count.max(1)).clamp(1, scene.pitch.max(2) * 2);
        (
            pitch,
            if self.has_banks {
                (0..count).map(|bank| bank * pitch).collect()
            } else {
                scene.spread(count, pitch)
            },
        )
    }

    fn nets(&self, scene: &Scene) -> Vec<Net> {
        let (pitch, lefts) = self.columns(scene);
        let mut nets: BTreeMap<_, Net> = BTreeMap::new();
        for (lane, seat) in self.lanes.iter().enumerate() {
            let Some(Seat { column, phase, is_late }) = *seat else { continue };
            let net = nets.entry(((phase, column) != self.worst, phase, column)).or_insert(Net {
                lanes: Vec::new(),
                target: lefts[column]..=lefts[column] + drawn_width(pitch) - 1,
                colour: colour(scene, phase, false),
            });
            net.lanes.push(lane);
            if is_late {
                net.colour = colour(scene, phase, true);
            }
        }
        nets.into_values().collect()
    }

    /// If there are more turns than rows, some before the last are left out.
    pub fn memory(&self, scene: &Scene, most_rows: usize) -> Memory {
        let ((pitch, lefts), rows) = (self.columns(scene), self.turns.len().min(most_rows.max(3)));
        let (mut canvas, mut names) = (Canvas::new(scene.width(), rows + 1), Vec::new());
        let width = drawn_width(pitch);
        // A lane's number takes two cells, of which one may be the gap before an idle column.
        let is_sparse = |turn: &Turn| turn.served.windows(2).all(|pair| pair.contains(&None));
        let has_numbers = width > 1 || (pitch > 1 && self.turns.iter().all(is_sparse));
        for row in 0..rows {
            if rows < self.turns.len() && row + 2 == rows {
                for turn in &self.turns[row..self.turns.len() - 1] {
                    for (&left, _) in lefts.iter().zip(&turn.served).filter(|(_, lane)| lane.is_some()) {
                        canvas.write(
                            left,
                            row,
                            &format!("{:^width$}", "⋮"),
                            colour(scene, turn.phase, turn.is_extra),
                        );
                    }
                }
                names.push("⋮".to_owned());
                continue;
            }
            let at = if row + 1 == rows { self.turns.len() - 1 } else { row };
            let turn = &self.turns[at];
            let served = colour(scene, turn.phase, turn.is_extra);
            for (&left, lane) in lefts.iter().zip(&turn.served) {
                let (text, style) = match lane {
                    None => ("░".repeat(width), scene.unused(turn.is_extra)),
                    Some(lane) if has_numbers => (format!("{lane:^0$}", width.max(2)), served.reversed()),
                    Some(_) => (if pitch > 1 { "█" } else { "▊" }.to_owned(), served),
                };
                canvas.write(left, row, &text, style);
            }
            names.push(format!("{} {}", self.word, at + 1));
        }
        let labels = lefts.iter().zip(&self.labels);
        canvas.label(
            rows,
            &Vec::from_iter(labels.map(|(&left, text)| (left, text.clone(), scene.state.theme.dim))),
        );
        names.extend(self.has_banks.then(|| "bank".to_owned()));
        let colours = self.lanes.iter().map(|seat| seat.map(|seat| colour(scene, seat.phase, seat.is_late)));
        Memory { canvas, names, colours: colours.collect(), nets: self.nets(scene) }
    }
}

fn colour(scene: &Scene, phase: usize, is_late: bool) -> Style {
    if is_late { Style { fg: scene.state.theme.bad.fg, ..Style::new() } } else { scene.colour(phase) }
}

/// `longest` has the words of the bank with the most.
fn bank_caption(scene: &Scene, longest: &[u64]) -> String {
    let (request, geometry) = (scene.request(), scene.geometry);
    let (needed, ideal) = (passes(request.passes(geometry)), request.ideal_passes(geometry));
    let [first, second, more @ ..] = longest else {
        let how = match request.addresses() {
            1 if request.active_lanes() > 1 => "the same place",
            addresses if addresses < request.active_lanes() => "different banks, or the same word,",
            _ => "different banks",
        };
        let why = match request.phases(geometry).first() {
            Some(phase) if ideal > 1 => {
                format!(", as the banks serve {} at a time", human::plural(phase.len(), "lane"))
            }
            _ => String::new(),
        };
        return format!("{} {how} with no conflict: {needed}{why}.", scene.lanes_do());
    };
    let [one, other] = [first, second].map(|word| scene.element_at(word * geometry.word));
    let words = match more.len() {
        0 => format!("{one} and {other}"),
        more => format!("{one}, {other} and {more} more"),
    };
    let bank = first % geometry.banks;
    format!("{words} lie in bank {bank}, so they take turns: {needed} (ideal {ideal}).")
}
