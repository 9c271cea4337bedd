//! Reads the instruction counts that Oclgrind prints after each launch.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub instructions: u64,
    /// Accesses and bytes, by kind, such as `load global`.
    pub memory: BTreeMap<String, (u64, u64)>,
}

fn number(text: &str) -> Option<u64> {
    text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()
}

impl Counts {
    /// Adds up the tables among what the kernels printed. A flood of `printf` can crowd them out.
    pub(super) fn read(printed: &str) -> Option<Self> {
        let mut counts: Option<Self> = None;
        for table in printed.split("Instructions executed for kernel").skip(1) {
            let counts = counts.get_or_insert_default();
            for (count, what) in table.lines().skip(1).map_while(|row| row.split_once(" - ")) {
                counts.add(number(count)?, what);
            }
        }
        counts
    }

    /// `what` is like "add" or "load global (4,096 bytes)".
    fn add(&mut self, count: u64, what: &str) {
        self.instructions = self.instructions.saturating_add(count);
        if let Some((kind, bytes)) = what.strip_suffix(" bytes)").and_then(|what| what.split_once(" (")) {
            let total = self.memory.entry(kind.to_owned()).or_default();
            *total = (total.0 + count, total.1 + number(bytes).unwrap_or(0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_add_up_over_launches_and_leave_printf_out() {
        let table = "Instructions executed for kernel 'k':\n     1,024 - load global (4,096 bytes)\n         6 - add\n\n";
        assert_eq!(
            Counts::read(&format!("3 - hello\n{table}4 - again{table}")),
            Some(Counts { instructions: 2060, memory: [("load global".into(), (2048, 8192))].into() })
        );
    }
}
