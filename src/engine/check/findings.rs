//! Turns Oclgrind's reports, one per work-item, into one diagnostic per cause.

use std::collections::HashMap;

use crate::compiler::Program;
use crate::diagnostic::{Diagnostic, Location};
use crate::engine::Status;
use crate::human;
use crate::plan::Pass;
use crate::protocol::{Access, Overrun};

/// The upper bits of an address number the allocation; the rest are the offset into it.
const OFFSET_BITS: u32 = 48;

pub struct Finding {
    pub diagnostic: Diagnostic,
    pub status: Status,
    pub overrun: Option<Overrun>,
}

/// One report: a line at the margin, and the indented ones after it.
struct Report<'a> {
    title: &'a str,
    details: Vec<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Invalid,
    Divergence,
    Race,
    Uninitialized,
    Other,
}

impl Report<'_> {
    fn kind(&self) -> Kind {
        let title = self.title.to_lowercase();
        let kinds = [
            ("invalid read", Kind::Invalid),
            ("invalid write", Kind::Invalid),
            ("exceeds static array", Kind::Invalid),
            ("divergence", Kind::Divergence),
            ("data race", Kind::Race),
            ("uninitialized", Kind::Uninitialized),
        ];
        kinds.into_iter().find(|(words, _)| title.contains(words)).map_or(Kind::Other, |(_, kind)| kind)
    }

    fn address(&self) -> Option<u64> {
        u64::from_str_radix(self.title.split_once("address 0x")?.1.trim(), 16).ok()
    }

    /// Lines and columns in the compiled text.
    fn places(&self) -> Vec<(usize, usize)> {
        let place = |line: &&str| {
            let mut numbers = line
                .strip_prefix("At line ")?
                .split(|c: char| !c.is_ascii_digit())
                .filter_map(|word| word.parse().ok());
            Some((numbers.next()?, numbers.next().unwrap_or(1)))
        };
        self.details.iter().filter_map(place).collect()
    }

    /// The global ids of the work-items involved.
    fn items(&self) -> Vec<Vec<usize>> {
        let ids = |line: &&str| {
            Some(
                line.split_once("Global(")?
                    .1
                    .split_once(')')?
                    .0
                    .split(',')
                    .filter_map(|id| id.parse().ok())
                    .collect(),
            )
        };
        self.details.iter().filter_map(ids).collect()
    }

    fn detail(&self, start: &str) -> Option<&str> {
        self.details.iter().find_map(|line| line.strip_prefix(start)).map(str::trim)
    }
}

struct Reader<'a> {
    pass: &'a Pass,
    program: &'a Program,
    addresses: &'a HashMap<u64, usize>,
}

pub fn parse(log: &str, pass: &Pass, program: &Program, addresses: &HashMap<u64, usize>) -> Vec<Finding> {
    let mut reports: Vec<Report> = Vec::new();
    for line in log.lines().filter(|line| !line.trim().is_empty()) {
        match reports.last_mut().filter(|_| line.starts_with(['\t', ' '])) {
            Some(report) => report.details.push(line.trim()),
            None => reports.push(Report { title: line, details: Vec::new() }),
        }
    }
    let reader = Reader { pass, program, addresses };
    // The same kind of fault on the same memory has one cause if it is a race, or on one line.
    let mut causes: Vec<Vec<&Report>> = Vec::new();
    let mut index = HashMap::new();
    for report in reports.iter().filter(|report| !report.title.contains("errors generated")) {
        let line = report
            .places()
            .first()
            .map(|(line, _)| *line)
            .filter(|_| !matches!(report.kind(), Kind::Race | Kind::Divergence));
        let memory =
            report.address().filter(|_| matches!(report.kind(), Kind::Race | Kind::Invalid)).map(|address| {
                (
                    report.title.contains("global"),
                    reader.buffer(report).map_or(address >> OFFSET_BITS, |(buffer, _)| buffer as u64),
                )
            });
        let memory = memory.filter(|(is_global, _)| *is_global || report.kind() == Kind::Race);
        let at =
            *index.entry((report.kind(), report.detail("Kernel:"), line, memory)).or_insert(causes.len());
        causes.resize_with(causes.len().max(at + 1), Vec::new);
        causes[at].push(report);
    }
    causes.sort_by_key(|cause| cause[0].kind());
    // A value read out of bounds, too early or past a skipped barrier is uninitialized as well.
    let kernels_with = |kinds: &[Kind]| {
        causes
            .iter()
            .filter(|cause| kinds.contains(&cause[0].kind()))
            .map(|cause| cause[0].detail("Kernel:"))
            .collect::<Vec<_>>()
    };
    let (explained, diverged) =
        (kernels_with(&[Kind::Invalid, Kind::Divergence, Kind::Race]), kernels_with(&[Kind::Divergence]));
    let is_echo = |report: &Report| match report.kind() {
        Kind::Uninitialized => explained.contains(&report.detail("Kernel:")),
        Kind::Race => diverged.contains(&report.detail("Kernel:")),
        _ => false,
    };
    causes.iter().filter(|cause| !is_echo(cause[0])).map(|cause| reader.finding(cause)).collect()
}

impl Reader<'_> {
    /// The buffer, and the offset from its start, which is negative just before it.
    fn buffer(&self, report: &Report) -> Option<(usize, i64)> {
        let address = report
            .address()
            .filter(|_| report.title.contains("global") || report.title.contains("constant"))?;
        let start = address.wrapping_add(1 << (OFFSET_BITS - 1)) >> OFFSET_BITS << OFFSET_BITS;
        Some((*self.addresses.get(&start)?, address.wrapping_sub(start) as i64))
    }

    fn locate(&self, (line, column): (usize, usize)) -> Option<Location> {
        self.program.code.locate(&self.program.code.tokens[self.program.token_index(line, column)?])
    }

    /// `out[60]`, or for other memory the array that the line indexes.
    fn memory(&self, report: &Report, at: Option<&Location>) -> String {
        if let Some((buffer, offset)) =
            self.buffer(report).map(|(buffer, offset)| (&self.pass.buffers[buffer], offset))
        {
            return format!("{}[{}]", buffer.name, offset.div_euclid(buffer.ty.size() as i64));
        }
        let space = ["local", "private", "constant", "global"]
            .into_iter()
            .find(|space| report.title.contains(space))
            .map_or("memory".to_owned(), |space| format!("{space} memory"));
        let tokens = crate::scan::lex(at.map_or("", |at| &at.text));
        let mut arrays = tokens.windows(2).filter(|pair| {
            pair[1].is("[")
                && pair[0].is_name()
                && self.pass.buffers.iter().all(|buffer| !pair[0].is(&buffer.name))
        });
        arrays.next().map_or(space.clone(), |array| format!("`{}` in {space}", array[0].text))
    }

    fn finding(&self, cause: &[&Report]) -> Finding {
        let nearness = |report: &&&Report| {
            (report.address().is_none(), self.buffer(report).map(|(_, offset)| offset.abs()), report.items())
        };
        let report = *cause.iter().min_by_key(nearness).unwrap_or(&cause[0]);
        let kernel = report.detail("Kernel:").unwrap_or_default();
        let dimensions =
            self.pass.steps.iter().find(|step| step.kernel == kernel).map_or(3, |step| step.global.len());
        let id = |ids: &Vec<usize>| {
            if dimensions == 1 {
                human::join(ids.iter().take(1), "")
            } else {
                format!("({})", human::join(ids.iter().take(dimensions), ", "))
            }
        };
        let item = |which: usize| {
            report.items().get(which).map_or("a work-item".to_owned(), |ids| format!("work-item {}", id(ids)))
        };
        let places: Vec<Location> =
            report.places().into_iter().filter_map(|place| self.locate(place)).collect();
        let memory = self.memory(report, places.first());
        let access = if report.title.contains("Invalid write") { Access::Write } else { Access::Read };
        let buffer = self.buffer(report).filter(|_| report.kind() == Kind::Invalid);
        let (message, hint) = match report.kind() {
            Kind::Invalid => {
                let verb = if access == Access::Write { "wrote" } else { "read" };
                let what = match buffer.map(|(buffer, _)| &self.pass.buffers[buffer]) {
                    Some(buffer) => format!(
                        "{verb} {memory}, but {} has {}",
                        buffer.name,
                        human::plural(buffer.len(), "element")
                    ),
                    None if report.address().is_some() => format!("{verb} outside {memory}"),
                    None => format!("went outside {memory}: {}", report.title.to_lowercase()),
                };
                (format!("invalid access: {} {what}", item(0)), "guard the access, or make the array longer")
            }
            Kind::Divergence => {
                let reached = report.detail("Only ").map_or(
                    "its work-items stop at different barriers".to_owned(),
                    |rest| {
                        format!(
                            "only {}",
                            rest.replace("out of", "of").replace("executed barrier", "reach it")
                        )
                    },
                );
                let group = report
                    .detail("Work-group:")
                    .map(|group| {
                        id(&group
                            .trim_matches(['(', ')'])
                            .split(',')
                            .filter_map(|id| id.parse().ok())
                            .collect())
                    })
                    .unwrap_or_default();
                (
                    format!("divergent barrier: in work-group {group}, {reached}"),
                    "every work-item of a group must reach the same barrier; move it out of the `if`, and do not return before it",
                )
            }
            Kind::Race => {
                let other = places
                    .get(1)
                    .filter(|other| other.line != places[0].line)
                    .map(|other| format!(" (line {})", other.line))
                    .unwrap_or_default();
                let how =
                    if report.title.starts_with("Write-write") { "both write" } else { "read and write" };
                let hint = if report.title.contains("local") {
                    "put barrier(CLK_LOCAL_MEM_FENCE) between the two accesses"
                } else {
                    "give each work-item its own element, or use an atomic; a barrier cannot order different groups"
                };
                (
                    format!("data race: {} and {}{other} {how} {memory} in no fixed order", item(0), item(1)),
                    hint,
                )
            }
            Kind::Uninitialized => {
                let what = if report.address().is_some() && report.title.contains("written") {
                    format!("wrote it to {memory}")
                } else {
                    "used it to branch or to index".to_owned()
                };
                (
                    format!("uninitialized value: {} {what}", item(0)),
                    "give every variable and local array a value before reading it; an output that is read needs `= zeros`",
                )
            }
            Kind::Other => (
                format!("{}, in {}", report.title, item(0)),
                "this is undefined behaviour, even if it works on your device",
            ),
        };
        let more = if cause.len() > 1 {
            format!(" ({} like it)", human::plural(cause.len() - 1, "more report"))
        } else {
            String::new()
        };
        let highest = cause
            .iter()
            .filter_map(|report| self.buffer(report))
            .map(|(_, offset)| offset)
            .max()
            .unwrap_or(0);
        Finding {
            diagnostic: Diagnostic::kernel(message + &more)
                .hint(hint)
                .at(places.first())
                .at(self.program.kernel_location(kernel).as_ref()),
            status: if report.kind() == Kind::Invalid { Status::OutOfBounds } else { Status::Mismatch },
            overrun: buffer.map(|(buffer, nearest)| Overrun { buffer, access, nearest, highest }),
        }
    }
}
