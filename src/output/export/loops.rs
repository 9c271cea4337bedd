//! Finds the loops in the rounds of a `repeat`: one, or several where its arguments do not grow evenly all the way.

use super::items::Item;

/// Buffers are named outright, so a `swap` needs two rounds in one body, as does `t % 2`.
const MOST_ROUNDS_IN_A_BODY: usize = 32;
const FEWEST_TURNS: usize = 3;

/// Makes a loop of the longest even stretch at the start of the rounds, and goes on after it.
pub fn of_rounds<'a>(mut rounds: &[Vec<Item<'a>>]) -> Vec<Item<'a>> {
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
            (Item::OpenLoop { head, body }, Item::OpenLoop { head: later_head, body: later })
                if head == later_head =>
            {
                all.extend(distances(body, later)?);
            }
            (Item::Action(first), Item::Action(second)) if first == second => {}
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
            Item::Loop { body, .. } | Item::OpenLoop { body, .. } => add_strides(body, strides),
            Item::Action(_) => {}
        }
    }
}
