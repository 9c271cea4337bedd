//! Turns Oclgrind's reports, one per work-item, into one diagnostic per cause.

use std::collections::HashMap;

use super::report::{Kind, Report};
use crate::build::Program;
use crate::device::protocol::{Access, Overrun};
use crate::diagnostic::{Diagnostic, Location};
use crate::plan::Pass;
use crate::results::Status;
use crate::source::Token;
use crate::text::human;

/// The upper bits of an address number the allocation; the rest are the offset into it.
const OFFSET_BITS: u32 = 48;

pub struct Finding {
    pub kind: Kind,
    pub diagnostic: Diagnostic,
    pub overrun: Option<Overrun>,
}

impl Finding {
    pub fn status(&self) -> Status {
        match self.kind {
            Kind::Invalid => Status::OutOfBounds,
            Kind::Fatal => Status::Unsupported,
            _ => Status::Mismatch,
        }
    }
}

/// What tells two causes of one kind in one kernel apart.
#[derive(PartialEq, Eq, Hash)]
enum Cause<'a> {
    Only,
    Line(Option<usize>),
    Allocation(Option<&'a str>, Option<u64>),
    BufferOnLine(usize, Option<usize>),
    ArrayOnLine(Option<&'a str>, Option<usize>),
}

pub struct Reader<'a> {
    pub pass: &'a Pass,
    pub program: &'a Program,
    /// The index of the buffer that starts at each address.
    pub addresses: &'a HashMap<u64, usize>,
}

impl Reader<'_> {
    pub fn findings(&self, reports: &[Report]) -> Vec<Finding> {
        let mut causes: Vec<Vec<&Report>> = Vec::new();
        let mut positions = HashMap::new();
        for report in reports {
            let position =
                *positions.entry((report.kind, report.kernel(), self.cause(report))).or_insert_with(|| {
                    causes.push(Vec::new());
                    causes.len() - 1
                });
            causes[position].push(report);
        }
        causes.sort_by_key(|cause| cause[0].kind);
        let is_echo = |report: &Report| causes.iter().any(|cause| explains(cause[0], report));
        causes.iter().filter(|cause| !is_echo(cause[0])).map(|cause| self.finding(cause)).collect()
    }

    fn cause<'a>(&'a self, report: &Report) -> Cause<'a> {
        let line = report.places().first().map(|place| place.line);
        match (report.kind, self.buffer(report)) {
            (Kind::Invalid, Some((buffer, _))) => Cause::BufferOnLine(buffer, line),
            (Kind::Invalid, None) => Cause::ArrayOnLine(self.array(report), line),
            (Kind::Race, _) => {
                Cause::Allocation(report.space(), report.address().map(|at| at >> OFFSET_BITS))
            }
            // One unset variable taints all that is computed from it.
            (Kind::Uninitialized | Kind::Divergence | Kind::Fatal, _) => Cause::Only,
            _ => Cause::Line(line),
        }
    }

    /// The buffer, and the offset from its start, which is negative just before it.
    fn buffer(&self, report: &Report) -> Option<(usize, i64)> {
        let (Some(address), Some("global" | "constant")) = (report.address(), report.space()) else {
            return None;
        };
        let start = address.wrapping_add(1 << (OFFSET_BITS - 1)) >> OFFSET_BITS << OFFSET_BITS;
        Some((*self.addresses.get(&start)?, address.wrapping_sub(start) as i64))
    }

    /// The name of the local, private or constant array that is accessed.
    fn array(&self, report: &Report) -> Option<&str> {
        indexed_name(self.program.written(), self.program.token_index(*report.places().first()?)?)
            .filter(|name| self.pass.buffers.iter().all(|buffer| buffer.name != *name))
    }

    fn locations(&self, report: &Report) -> Vec<Location> {
        let program = self.program;
        let locate = |place| Some(program.unit.locate(program.written()[program.token_index(place)?]));
        report.places().into_iter().filter_map(locate).collect()
    }

    /// "out[60]", "`tile` in local memory" or "private memory".
    fn memory(&self, report: &Report) -> String {
        if let Some((buffer, offset)) = self.buffer(report) {
            let buffer = &self.pass.buffers[buffer];
            return format!("{}[{}]", buffer.name, offset.div_euclid(buffer.ty.size() as i64));
        }
        let space = report.space().map_or("memory".to_owned(), |space| format!("{space} memory"));
        self.array(report).map(|name| format!("`{name}` in {space}")).unwrap_or(space)
    }

    /// An id with as many numbers as the launch has dimensions.
    fn id(&self, report: &Report, id: &[usize]) -> String {
        let launch = self.pass.unroll().into_iter().find(|launch| launch.kernel == report.kernel());
        match launch.map_or(3, |launch| launch.global.len()) {
            1 => human::join(id.iter().take(1), ""),
            dimensions => format!("({})", human::join(id.iter().take(dimensions), ", ")),
        }
    }

    fn item(&self, report: &Report, which: usize) -> String {
        let id = report.items().get(which).map(|id| self.id(report, id));
        id.map_or("a work-item".to_owned(), |id| format!("work-item {id}"))
    }

    fn finding(&self, cause: &[&Report]) -> Finding {
        let report = self.clearest(cause);
        let (title, item) = (report.title, self.item(report, 0));
        let mut diagnostic = match report.kind {
            Kind::Invalid => self.invalid_access(report),
            Kind::Divergence => self.divergence(report),
            Kind::Race => self.race(report),
            Kind::Uninitialized => self.uninitialized(report),
            Kind::Misaligned => Diagnostic::kernel(format!(
                "misaligned access: {item} used a pointer that is not aligned to its type"
            ))
            .hint("a float4 must start at a multiple of 16 bytes; vload4 and vstore4 work at any element"),
            Kind::Fatal => Diagnostic::device(format!("Oclgrind cannot simulate this: {title}"))
                .hint("the kernel may well be right; `clplay run` still checks its buffers"),
            Kind::Other | Kind::Overflow => Diagnostic::kernel(format!("{title}, in {item}"))
                .hint("this is undefined behaviour, even if it works on your device"),
        };
        let alike =
            cause.iter().filter(|other| other.address().is_some() == report.address().is_some()).count();
        if alike > 1 && report.kind != Kind::Fatal {
            diagnostic =
                diagnostic.aside(format_args!("{} like it", human::plural(alike - 1, "more report")));
        }
        let offsets = cause.iter().filter_map(|report| self.buffer(report)).map(|(_, offset)| offset);
        let overrun_buffer = if report.kind == Kind::Invalid { self.buffer(report) } else { None };
        let overrun = overrun_buffer.map(|(buffer, nearest)| Overrun {
            buffer,
            access: report.access(),
            nearest,
            highest: offsets.max().unwrap_or(nearest),
        });
        let location = self.locations(report).into_iter().next();
        let location = location.or_else(|| self.program.kernel_location(report.kernel()));
        Finding { kind: report.kind, diagnostic: diagnostic.at(location.as_ref()), overrun }
    }

    /// The report that names an index, nearest to the buffer, from the lowest work-item or group.
    fn clearest<'a, 'log>(&self, cause: &[&'a Report<'log>]) -> &'a Report<'log> {
        let first = cause[0];
        let rivals = cause
            .iter()
            .filter(|report| first.kind != Kind::Uninitialized || report.places() == first.places());
        let rank = |report: &&&Report| {
            let distance = self.buffer(report).map(|(_, offset)| offset.unsigned_abs());
            (report.index_and_length().is_none(), distance, report.items(), report.group())
        };
        rivals.min_by_key(rank).unwrap_or(&first)
    }

    fn invalid_access(&self, report: &Report) -> Diagnostic {
        let has = |name: &str, length: usize| format!("but {name} has {}", human::plural(length, "element"));
        let what = match (self.buffer(report), report.index_and_length(), self.array(report)) {
            (Some((buffer, _)), ..) => {
                let buffer = &self.pass.buffers[buffer];
                format!("{}, {}", self.memory(report), has(&buffer.name, buffer.len()))
            }
            (_, Some((index, length)), Some(name)) => format!("{name}[{index}], {}", has(name, length)),
            (_, Some((index, length)), None) => format!("index {index}, {}", has("the array", length)),
            (.., Some(_)) => format!("outside {}", self.memory(report)),
            _ => format!("{} that belongs to no array", self.memory(report)),
        };
        let verb = if report.access() == Access::Write { "wrote" } else { "read" };
        Diagnostic::kernel(format!("invalid access: {} {verb} {what}", self.item(report, 0)))
            .hint("check the index, or guard the access with an `if`")
    }

    fn divergence(&self, report: &Report) -> Diagnostic {
        let what = match report.items_at_barrier() {
            Some((reached, all)) => format!("only {reached} of {all} work-items reach it"),
            None => "its work-items stop at different barriers".to_owned(),
        };
        let group = match &report.group()[..] {
            [] => format!("the group of {}", self.item(report, 0)),
            id => format!("work-group {}", self.id(report, id)),
        };
        Diagnostic::kernel(format!("divergent barrier: in {group}, {what}")).hint(
            "every work-item of a group must reach the same barrier; move it out of the `if`, and do not return before it",
        )
    }

    fn race(&self, report: &Report) -> Diagnostic {
        let elsewhere = match &self.locations(report)[..] {
            [here, there] if here.file != there.file => format!(" ({}:{})", there.file, there.line),
            [here, there] if here.line != there.line => format!(" (line {})", there.line),
            _ => String::new(),
        };
        let how = if report.is_write_write_race() { "both write" } else { "read and write" };
        let hint = match report.space() {
            Some("local") if report.is_write_write_race() => {
                "give each work-item its own element, use an atomic, or put barrier(CLK_LOCAL_MEM_FENCE) between the two"
            }
            Some("local") => "put barrier(CLK_LOCAL_MEM_FENCE) between the two accesses",
            _ => {
                "give each work-item its own element, or use an atomic; a barrier cannot order different groups"
            }
        };
        let (one, other, memory) = (self.item(report, 0), self.item(report, 1), self.memory(report));
        Diagnostic::kernel(format!(
            "data race: {one} and {other}{elsewhere} {how} {memory} in no fixed order"
        ))
        .hint(hint)
    }

    fn uninitialized(&self, report: &Report) -> Diagnostic {
        let what = match report.is_stored() {
            true => format!("wrote it to {}", self.memory(report)),
            false => "used it to branch or to index".to_owned(),
        };
        Diagnostic::kernel(format!("uninitialized value: {} {what}", self.item(report, 0))).hint(
            "give every variable and local array a value before reading it; an output that is read needs `= zeros`",
        )
    }
}

/// Whether `report` is no more than a consequence of `cause`.
fn explains(cause: &Report, report: &Report) -> bool {
    match report.kind {
        // So is a value that was read out of bounds, too early, or past a skipped barrier.
        Kind::Uninitialized => cause.kind < Kind::Uninitialized,
        Kind::Race => cause.kind == Kind::Divergence && cause.kernel() == report.kernel(),
        Kind::Misaligned => cause.kind == Kind::Invalid && cause.places() == report.places(),
        _ => false,
    }
}

/// The `a` of `a[i][j]`. Oclgrind places a read at the name, and a write at the `=` after it.
fn indexed_name(tokens: &[Token], at: usize) -> Option<&str> {
    let mut name = at;
    if !tokens[at].is_name() {
        let mut depth = 0;
        name = (0..at).rev().find(|&before| {
            let token = &tokens[before];
            depth += i32::from(token.is("]")) - i32::from(token.is("["));
            depth <= 0 && !token.is("[")
        })?;
    }
    (tokens[name].is_name() && tokens.get(name + 1)?.is("[")).then(|| tokens[name].spelling())
}
