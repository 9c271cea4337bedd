//! Reads Oclgrind's log: one report per work-item and fault.

use crate::device::protocol::Access;
use crate::source::CompilerPlace;

pub const FATAL: &str = "OCLGRIND FATAL ERROR";

/// In order of rank: a fault of an earlier kind often causes those of a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Invalid,
    Divergence,
    Race,
    Uninitialized,
    Misaligned,
    Other,
    /// Oclgrind itself gave up.
    Fatal,
    /// Oclgrind has made as many reports as it will.
    Overflow,
}

/// The first entry whose words are in a report's title gives its kind.
const KINDS: [(&str, Kind); 9] = [
    ("invalid read", Kind::Invalid),
    ("invalid write", Kind::Invalid),
    ("exceeds static array", Kind::Invalid),
    ("divergence", Kind::Divergence),
    ("data race", Kind::Race),
    ("uninitialized", Kind::Uninitialized),
    ("not aligned", Kind::Misaligned),
    ("unaligned", Kind::Misaligned),
    ("errors generated", Kind::Overflow),
];

/// A line at the margin, and the indented ones after it.
pub struct Report<'a> {
    pub kind: Kind,
    pub title: &'a str,
    details: Vec<&'a str>,
}

pub fn parse(log: &str) -> Vec<Report<'_>> {
    let mut reports: Vec<Report> = Vec::new();
    let mut lines = log.lines().filter(|line| !line.trim().is_empty());
    while let Some(line) = lines.next() {
        if line.starts_with(FATAL) {
            // The reason follows on a line of its own.
            reports.push(Report {
                kind: Kind::Fatal,
                title: lines.next().unwrap_or(line),
                details: vec![line],
            });
        } else if line.starts_with(['\t', ' '])
            && let Some(report) = reports.last_mut()
        {
            report.details.push(line.trim());
        } else {
            let title = line.to_lowercase();
            let kind = KINDS.iter().find(|(words, _)| title.contains(words));
            reports.push(Report {
                kind: kind.map_or(Kind::Other, |entry| entry.1),
                title: line,
                details: Vec::new(),
            });
        }
    }
    reports
}

fn numbers(text: &str) -> Vec<usize> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok()).collect()
}

impl Report<'_> {
    /// The rest of the detail that begins with `start`.
    fn detail(&self, start: &str) -> Option<&str> {
        self.details.iter().find_map(|line| line.strip_prefix(start)).map(str::trim)
    }

    pub fn kernel(&self) -> &str {
        self.detail("Kernel:").unwrap_or_default()
    }

    pub fn address(&self) -> Option<u64> {
        u64::from_str_radix(self.title.split_once("address 0x")?.1.trim(), 16).ok()
    }

    pub fn space(&self) -> Option<&'static str> {
        ["local", "private", "constant", "global"].into_iter().find(|space| self.title.contains(space))
    }

    pub fn access(&self) -> Access {
        let writes = self.title.contains("Invalid write")
            || self.instructions().any(|text| text.starts_with("store "));
        if writes { Access::Write } else { Access::Read }
    }

    /// From "Index (4) exceeds static array size (4)". A negative index is printed without a sign.
    pub fn index_and_length(&self) -> Option<(i64, usize)> {
        match numbers(self.title.strip_prefix("Index (")?)[..] {
            [index, length] => Some((index as i64, length)),
            _ => None,
        }
    }

    /// One for each access involved, from lines like `At line 6 (column 3) of input.cl:`.
    pub fn places(&self) -> Vec<CompilerPlace<'_>> {
        fn place(line: &str) -> Option<CompilerPlace<'_>> {
            let rest = line.strip_prefix("At line ")?;
            let (at, file) = rest.split_once(" of ").unwrap_or((rest, ""));
            let (numbers, file) = (numbers(at), file.trim_end_matches(':'));
            Some(CompilerPlace {
                file,
                line: *numbers.first()?,
                column: numbers.get(1).copied().unwrap_or(1),
            })
        }
        self.details.iter().copied().filter_map(place).collect()
    }

    /// The LLVM instructions involved. Each stands just before its place.
    pub fn instructions(&self) -> impl Iterator<Item = &str> {
        self.details.windows(2).filter(|pair| pair[1].starts_with("At line ")).map(|pair| pair[0])
    }

    /// The global ids of the work-items involved.
    pub fn items(&self) -> Vec<Vec<usize>> {
        let id = |line: &&str| Some(numbers(line.split_once("Global(")?.1.split_once(')')?.0));
        self.details.iter().filter_map(id).collect()
    }

    /// From "Only 3 out of 4 work-items executed barrier".
    pub fn items_at_barrier(&self) -> Option<(usize, usize)> {
        match numbers(self.detail("Only ")?)[..] {
            [reached, all] => Some((reached, all)),
            _ => None,
        }
    }

    pub fn is_write_write_race(&self) -> bool {
        self.title.starts_with("Write-write")
    }

    /// For an uninitialized value: whether it was stored, and not used to branch or to index.
    pub fn is_stored(&self) -> bool {
        self.title.contains("written")
    }

    pub fn group(&self) -> Vec<usize> {
        numbers(self.detail("Work-group:").unwrap_or_default())
    }
}
