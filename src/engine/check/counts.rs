//! Reads the instruction counts that Oclgrind prints after each launch.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub instructions: u64,
    /// Accesses and bytes, by kind, such as `load global`.
    pub memory: BTreeMap<String, (u64, u64)>,
}

impl Counts {
    /// Separates the counts from what the kernels printed themselves.
    pub(super) fn split(printed: &str) -> (String, Option<Self>) {
        let (mut printf, mut counts, mut is_in_table) = (String::new(), None::<Self>, false);
        let number = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "").parse::<u64>().ok();
        for line in printed.lines() {
            let row = line
                .trim()
                .split_once(" - ")
                .filter(|_| is_in_table)
                .and_then(|(count, what)| Some((number(count)?, what)));
            match (line.split_once("Instructions executed for kernel"), row) {
                (Some((unended, _)), _) => {
                    printf += unended;
                    is_in_table = true;
                }
                (_, Some((count, what))) => {
                    let counts = counts.get_or_insert_default();
                    counts.instructions += count;
                    if let Some((kind, bytes)) = what.split_once(" (").filter(|_| what.ends_with("bytes)")) {
                        let total = counts.memory.entry(kind.to_owned()).or_default();
                        *total = (total.0 + count, total.1 + number(bytes).unwrap_or(0));
                    }
                }
                _ if std::mem::take(&mut is_in_table) && line.is_empty() => {}
                _ => printf.extend([line, "\n"]),
            }
        }
        (printf, counts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_add_up_over_launches_and_leave_printf_alone() {
        let table = "Instructions executed for kernel 'k':\n     1,024 - load global (4,096 bytes)\n         6 - add\n\n";
        let (printf, counts) = Counts::split(&format!("3 - hello\n{table}{table}"));
        assert_eq!(printf, "3 - hello\n");
        assert_eq!(
            counts,
            Some(Counts { instructions: 2060, memory: [("load global".into(), (2048, 8192))].into() })
        );
    }
}
