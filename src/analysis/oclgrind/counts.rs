//! Reads the instruction counts that Oclgrind prints after each launch, and scales them to the whole run.

use super::calls;
use crate::results::Counts;

fn number(text: &str) -> Option<u64> {
    text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()
}

/// Adds up the tables among what the kernels printed. Each launch has one, and a weight: the work that
/// it stands for, over the work that was run. `None` if a flood of `printf` has crowded any out.
pub fn read(printed: &str, weights: &[f64]) -> Option<Counts> {
    let mut counts = Counts { is_scaled: weights.iter().any(|&weight| weight != 1.0), ..Counts::default() };
    let mut tables = printed.split("Instructions executed for kernel").skip(1);
    for &weight in weights {
        for (count, what) in tables.next()?.lines().skip(1).map_while(|row| row.split_once(" - ")) {
            add(&mut counts, number(count)?, what, weight);
        }
    }
    Some(counts)
}

/// `what` is like "add", "load global (4,096 bytes)" or "call _Z6vload4mPU3AS1Kf()".
fn add(counts: &mut Counts, count: u64, what: &str, weight: f64) {
    let add_to =
        |total: &mut u64, more: u64| *total = total.saturating_add((more as f64 * weight).round() as u64);
    add_to(&mut counts.instructions, count);
    let callee = what.strip_prefix("call ").unwrap_or_default();
    if calls::is_block_copy(callee) {
        add_to(&mut counts.block_copies, count);
    }
    let access = match what.strip_suffix(" bytes)").and_then(|what| what.split_once(" (")) {
        Some((kind, bytes)) => Some((kind.to_owned(), number(bytes).unwrap_or(0))),
        None => calls::access(callee).map(|access| (access.kind, count.saturating_mul(access.bytes))),
    };
    if let Some((kind, bytes)) = access {
        let total = counts.memory.entry(kind).or_default();
        add_to(&mut total.count, count);
        add_to(&mut total.bytes, bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Accesses;

    const TABLE: &str =
        "Instructions executed for kernel 'k':\n     1,024 - load global (4,096 bytes)\n         6 - add\n\n";

    #[test]
    fn counts_add_up_over_launches_by_their_weights_and_leave_printf_out() {
        assert_eq!(
            read(&format!("3 - hello\n{TABLE}4 - again{TABLE}"), &[1.0, 2.5]),
            Some(Counts {
                instructions: 3605,
                memory: [("load global".into(), Accesses { count: 3584, bytes: 14336 })].into(),
                block_copies: 0,
                is_scaled: true,
            })
        );
    }

    #[test]
    fn part_of_the_tables_gives_no_counts() {
        assert_eq!(read(TABLE, &[1.0, 1.0]), None);
    }
}
