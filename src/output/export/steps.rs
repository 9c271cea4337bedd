//! A pass as the exported program writes it: each `repeat` as a loop, or as several where its
//! arguments do not grow evenly all the way.

use crate::build::{ParamKind, Signature};
use crate::data::{Scalar, Type};
use crate::device::protocol::{Argument, Launch, Step, Swaps};
use crate::plan::Pass;

/// Buffers are named outright, so a `swap` needs two rounds in one body, as does `t % 2`.
const MOST_ROUNDS_IN_A_BODY: usize = 32;
const FEWEST_TURNS: usize = 3;

#[derive(Clone)]
pub enum Item<'a> {
    Call(Call<'a>),
    Loop { turns: usize, body: Vec<Item<'a>> },
}

#[derive(Clone)]
pub struct Call<'a> {
    /// As it is in the first turn of every loop around it.
    pub launch: Launch,
    pub signature: &'a Signature,
    /// For each of those loops, from the outermost, how much each argument grows with a turn.
    strides: Vec<Vec<i128>>,
}

/// The name of the counter of a loop within so many others.
pub fn counter(depth: usize) -> String {
    if depth == 0 { "t".to_owned() } else { format!("t{depth}") }
}

impl Call<'_> {
    /// The type of a by-value parameter.
    pub fn value_type(&self, at: usize) -> Option<&Type> {
        match &self.signature.params.get(at)?.kind {
            ParamKind::Value(ty) => Some(ty),
            _ => None,
        }
    }

    /// What a scalar argument adds to its first value, such as ` + 2 * t`.
    pub fn growth(&self, at: usize) -> String {
        let term = |(depth, strides): (usize, &Vec<i128>)| match strides[at] {
            0 => String::new(),
            1 => format!(" + {}", counter(depth)),
            stride @ ..0 => format!(" - {} * {}", -stride, counter(depth)),
            stride => format!(" + {stride} * {}", counter(depth)),
        };
        self.strides.iter().enumerate().map(term).collect()
    }

    /// How much greater each argument of `later` is, if the two differ only in whole scalars.
    fn distances_to(&self, later: &Self) -> Option<Vec<i128>> {
        let (a, b) = (&self.launch, &later.launch);
        if (a.stage, &a.global, &a.local, &a.offset, &self.strides)
            != (b.stage, &b.global, &b.local, &b.offset, &later.strides)
        {
            return None;
        }
        let distance = |(at, pair): (usize, (&Argument, &Argument))| match (pair, self.value_type(at)) {
            ((first, second), _) if first == second => Some(0),
            ((Argument::Value(first), Argument::Value(second)), Some(&Type::Scalar(scalar))) => {
                Some(small_whole(scalar, second)? - small_whole(scalar, first)?)
            }
            _ => None,
        };
        a.arguments.iter().zip(&b.arguments).enumerate().map(distance).collect()
    }
}

/// A value that both languages count with exactly, whatever its type.
fn small_whole(scalar: Scalar, bytes: &[u8]) -> Option<i128> {
    scalar.read(bytes).exact_int().filter(|value| value.abs() < 1 << 48 && scalar != Scalar::Half)
}

pub fn items(pass: &Pass) -> Vec<Item<'_>> {
    of_steps(&pass.steps, pass, &mut Swaps::none(pass.buffers.len()))
}

/// The launches that have to be written, counting the body of a loop once.
pub fn count_calls(items: &[Item]) -> usize {
    let count = |item: &Item| match item {
        Item::Call(_) => 1,
        Item::Loop { body, .. } => count_calls(body),
    };
    items.iter().map(count).sum()
}

fn of_steps<'a>(steps: &[Step], pass: &'a Pass, swaps: &mut Swaps) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for step in steps {
        match step {
            Step::Launch(launch) => {
                let signature = &pass.stages[launch.stage].signature;
                items.push(Item::Call(Call { launch: swaps.apply(launch), signature, strides: Vec::new() }));
            }
            Step::Swap(pair) => swaps.swap(*pair),
            Step::Repeat(repeat) => {
                let rounds: Vec<_> = repeat.rounds().map(|body| of_steps(body, pass, swaps)).collect();
                items.extend(of_rounds(&rounds));
            }
        }
    }
    items
}

/// Makes a loop of the longest even stretch at the start of the rounds, and goes on after it.
fn of_rounds<'a>(mut rounds: &[Vec<Item<'a>>]) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    while let [first, ..] = rounds {
        let Some(Stretch { length, turns, strides }) = longest_stretch(rounds) else {
            items.extend_from_slice(first);
            rounds = &rounds[1..];
            continue;
        };
        let mut body = rounds[..length].concat();
        add_strides(&mut body, &mut strides.into_iter());
        if !body.is_empty() {
            items.push(Item::Loop { turns, body });
        }
        rounds = &rounds[length * turns..];
    }
    items
}

/// Rounds in which each argument grows evenly from turn to turn.
struct Stretch {
    /// The rounds of one turn.
    length: usize,
    turns: usize,
    strides: Vec<Vec<i128>>,
}

fn longest_stretch(rounds: &[Vec<Item>]) -> Option<Stretch> {
    let (mut longest, mut covered) = (None, 0);
    for length in 1..=MOST_ROUNDS_IN_A_BODY.min(rounds.len() / FEWEST_TURNS) {
        if covered + length > rounds.len() {
            break;
        }
        if let Some(found) = stretch(rounds, length).filter(|found| found.turns * length > covered) {
            covered = found.turns * length;
            longest = Some(found);
        }
    }
    longest
}

fn stretch(rounds: &[Vec<Item>], length: usize) -> Option<Stretch> {
    let step = |round: usize| distances(&rounds[round], &rounds[round + length]);
    let is_even = |&round: &usize| step(round).is_some_and(|own| Some(own) == step(round - length));
    let turns = 2 + (length..rounds.len() - length).take_while(is_even).count() / length;
    if turns < FEWEST_TURNS {
        return None;
    }
    let first_steps: Vec<_> = (0..length).map(step).collect::<Option<_>>()?;
    Some(Stretch { length, turns, strides: first_steps.concat() })
}

/// For each call, how far its arguments are from those in `later`. `None` if more than that differs.
fn distances(items: &[Item], later: &[Item]) -> Option<Vec<Vec<i128>>> {
    if items.len() != later.len() {
        return None;
    }
    let mut all = Vec::new();
    for pair in items.iter().zip(later) {
        match pair {
            (Item::Call(first), Item::Call(second)) => all.push(first.distances_to(second)?),
            (Item::Loop { turns, body }, Item::Loop { turns: later_turns, body: later })
                if turns == later_turns =>
            {
                all.extend(distances(body, later)?);
            }
            _ => return None,
        }
    }
    Some(all)
}

/// Gives each call its strides for one more loop around it.
fn add_strides(items: &mut [Item], strides: &mut impl Iterator<Item = Vec<i128>>) {
    for item in items {
        match item {
            Item::Call(call) => call.strides.insert(0, strides.next().unwrap_or_default()),
            Item::Loop { body, .. } => add_strides(body, strides),
        }
    }
}
