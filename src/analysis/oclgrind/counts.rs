//! Reads the instruction counts that Oclgrind prints after each launch.

use crate::results::Counts;

fn number(text: &str) -> Option<u64> {
    text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()
}

/// Adds up the tables among what the kernels printed. A flood of `printf` can crowd them out.
pub fn read(printed: &str) -> Option<Counts> {
    let mut counts: Option<Counts> = None;
    for table in printed.split("Instructions executed for kernel").skip(1) {
        let counts = counts.get_or_insert_default();
        for (count, what) in table.lines().skip(1).map_while(|row| row.split_once(" - ")) {
            add(counts, number(count)?, what);
        }
    }
    counts
}

/// `what` is like "add" or "load global (4,096 bytes)".
fn add(counts: &mut Counts, count: u64, what: &str) {
    counts.instructions = counts.instructions.saturating_add(count);
    if let Some((kind, bytes)) = what.strip_suffix(" bytes)").and_then(|what| what.split_once(" (")) {
        let total = counts.memory.entry(kind.to_owned()).or_default();
        total.count += count;
        total.bytes += number(bytes).unwrap_or(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Accesses;

    #[test]
    fn counts_add_up_over_launches_and_leave_printf_out() {
        let table = "Instructions executed for kernel 'k':\n     1,024 - load global (4,096 bytes)\n         6 - add\n\n";
        assert_eq!(
            read(&format!("3 - hello\n{table}4 - again{table}")),
            Some(Counts {
                instructions: 2060,
                memory: [("load global".into(), Accesses { count: 2048, bytes: 8192 })].into()
            })
        );
    }
}
