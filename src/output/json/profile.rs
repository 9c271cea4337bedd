//! A variant's `profile`.

use serde::{Serialize, Serializer};

use super::explanation::Explanation;
use crate::output::profile::explanation::Wording;
use crate::output::profile::words;
use crate::results::profile::{
    self, AccessProfile, Counters, KernelProfile, LineProfile, OccupancyLimit, Omission,
};
use crate::results::{Outcome, VariantResult};

#[derive(Serialize)]
pub struct Profile<'a> {
    model: &'static str,
    geometry: Geometry,
    groups: Groups,
    sampled: bool,
    thinned: bool,
    #[serde(serialize_with = "by_name")]
    totals: Counters,
    active_lanes: f64,
    bytes_moved: u64,
    kernels: Vec<Kernel<'a>>,
    lines: Vec<Line<'a>>,
    advice: Vec<Advice<'a>>,
    omissions: Vec<&'static str>,
    explanation: Option<Explanation>,
}

#[derive(Serialize)]
struct Geometry {
    warp_size: usize,
    sector_bytes: u64,
    banks: u64,
    bank_bytes: u64,
}

#[derive(Serialize)]
struct Groups {
    traced: u64,
    total: u64,
}

impl<'a> Profile<'a> {
    pub fn of(variant: &'a VariantResult, outcome: &Outcome) -> Option<Self> {
        let profile = variant.figures()?;
        let (geometry, sampling) = (profile.model.geometry(), profile.sampling);
        let omission = |omission: &Omission| match omission {
            Omission::Blocks => "blocks",
            Omission::Pipes => "pipes",
            Omission::Overloads => "overloads",
            Omission::Intrinsics => "intrinsics",
            Omission::AtomicOrder => "atomic_order",
        };
        Some(Self {
            model: profile.model.word(),
            geometry: Geometry {
                warp_size: geometry.lanes,
                sector_bytes: geometry.sector,
                banks: geometry.banks,
                bank_bytes: geometry.word,
            },
            groups: Groups { traced: sampling.traced_groups, total: sampling.total_groups },
            sampled: !sampling.is_exact(),
            thinned: sampling.is_thinned,
            totals: profile.totals,
            active_lanes: profile.totals.active_lanes(),
            bytes_moved: profile.bytes_moved,
            kernels: profile.kernels.iter().map(Kernel::of).collect(),
            lines: profile.lines.iter().map(Line::of).collect(),
            advice: profile.advice.iter().map(Advice::of).collect(),
            omissions: profile.omissions.iter().map(omission).collect(),
            explanation: Wording::of(outcome, variant).map(Explanation::of),
        })
    }
}

fn by_name<S: Serializer>(counters: &Counters, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counters.iter().map(|(counter, count)| (counter.name(), count)))
}

#[derive(Serialize)]
struct Kernel<'a> {
    name: &'a str,
    file: &'a str,
    line: usize,
    launches: usize,
    local: [usize; 3],
    local_assumed: bool,
    groups: u64,
    local_memory: u64,
    registers: Option<u64>,
    occupancy: Occupancy,
}

#[derive(Serialize)]
pub struct Occupancy {
    warps: usize,
    most_warps: usize,
    limit: Option<&'static str>,
}

impl Occupancy {
    pub fn of(profile::Occupancy { warps, most_warps, limit }: profile::Occupancy) -> Self {
        let limit = limit.map(|limit| match limit {
            OccupancyLimit::GroupSize => "group_size",
            OccupancyLimit::Registers => "registers",
            OccupancyLimit::LocalMemory => "local_memory",
        });
        Self { warps, most_warps, limit }
    }
}

impl<'a> Kernel<'a> {
    fn of(kernel: &'a KernelProfile) -> Self {
        Self {
            name: &kernel.name,
            file: &kernel.at.file,
            line: kernel.at.line,
            launches: kernel.launches,
            local: kernel.group,
            local_assumed: kernel.is_group_assumed,
            groups: kernel.groups,
            local_memory: kernel.local_memory,
            registers: kernel.registers,
            occupancy: Occupancy::of(kernel.occupancy),
        }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    line: usize,
    executions: u64,
    active_lanes: f64,
    heat: f64,
    #[serde(flatten, serialize_with = "by_name")]
    counters: Counters,
    accesses: Vec<Access<'a>>,
}

impl<'a> Line<'a> {
    fn of(line: &'a LineProfile) -> Self {
        Self {
            file: &line.at.file,
            line: line.at.line,
            executions: line.executions,
            active_lanes: line.active_lanes,
            heat: line.heat,
            counters: line.counters,
            accesses: line.accesses.iter().map(Access::of).collect(),
        }
    }
}

#[derive(Serialize)]
struct Access<'a> {
    column: usize,
    text: &'a str,
    space: &'static str,
    kind: &'static str,
    array: Option<&'a str>,
    requests: u64,
    lanes: u64,
    transactions: u64,
    ideal_transactions: u64,
    collisions: u64,
    example: Example<'a>,
}

#[derive(Serialize)]
struct Example<'a> {
    group: [usize; 3],
    warp: usize,
    width: u64,
    offsets: &'a [Option<u64>],
}

impl<'a> Access<'a> {
    fn of(access: &'a AccessProfile) -> Self {
        let example = &access.example;
        Self {
            column: access.at.column(),
            text: access.at.spelling(),
            space: words::space(access.space),
            kind: words::kind(access.kind),
            array: access.array.as_ref().map(|array| array.name.as_str()),
            requests: access.requests,
            lanes: access.lanes,
            transactions: access.transactions,
            ideal_transactions: access.ideal_transactions,
            collisions: access.collisions,
            example: Example {
                group: example.group_id,
                warp: example.warp,
                width: example.request.width,
                offsets: &example.request.offsets,
            },
        }
    }
}

#[derive(Serialize)]
struct Advice<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    cause: &'static str,
    message: &'a str,
    hint: &'a str,
}

impl<'a> Advice<'a> {
    fn of(advice: &'a profile::Advice) -> Self {
        Self {
            file: &advice.at.file,
            line: advice.at.line,
            column: advice.at.column(),
            cause: advice.cause.word(),
            message: &advice.message,
            hint: &advice.hint,
        }
    }
}

#[derive(Serialize)]
pub struct Budget<'a> {
    require: &'a str,
    figure: f64,
    limit: f64,
    met: bool,
}

impl<'a> Budget<'a> {
    pub fn of(budget: &'a profile::Budget) -> Self {
        Self {
            require: budget.at.spelling(),
            figure: budget.figure,
            limit: budget.limit,
            met: budget.is_met(),
        }
    }
}
