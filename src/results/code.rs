//! The code that a compiler has generated for a variant's kernels.

use std::collections::BTreeMap;

use super::profile::Occupancy;
use crate::diagnostic::Location;

#[derive(Clone, Debug)]
pub struct Listing {
    pub language: Language,
    /// The GPU that clang has compiled for. `None` if the code is the driver's.
    pub target: Option<String>,
    pub kernels: Vec<KernelCode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    X86,
    /// Its instructions are listed, but not understood.
    OtherCpu,
    Ptx,
    Amdgcn,
}

#[derive(Clone, Debug)]
pub struct KernelCode {
    pub name: String,
    /// Its own, and then those of the functions that it calls.
    pub rows: Vec<Row>,
    /// Only for a target.
    pub resources: Option<Resources>,
    pub caveats: Vec<Caveat>,
}

#[derive(Clone, Debug)]
pub enum Row {
    Instruction(Instruction),
    /// A label, a declaration or the head of a function.
    Other(String),
}

#[derive(Clone, Debug, Default)]
pub struct Instruction {
    /// Only in machine code, whose jumps name it.
    pub address: Option<u64>,
    /// The operation and its operands.
    pub text: String,
    /// Code from a helper has the helper's line, and a built-in's has that of its call.
    pub at: Option<Location>,
    pub kind: Option<Costly>,
    /// On a CPU, that of an instruction on vector registers. On a GPU, that of a global access.
    pub width: Option<Width>,
}

/// The instructions that are worth looking for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Costly {
    Gather,
    Scatter,
    /// One lane of a vector, moved from or to memory. Compilers use these in place of a gather or a scatter.
    LaneAccess,
    Spill,
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    /// One number in a vector register.
    Scalar,
    Bits(u32),
}

/// What a kernel takes of a target's compute unit.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// For each work-item. PTX alone does not tell.
    pub registers: Option<u64>,
    /// For each of AMD's waves.
    pub scalar_registers: Option<u64>,
    /// In bytes for each work-item, as ptxas counts them.
    pub spilled: Option<u64>,
    /// In bytes for each work-item: spills, private arrays and the stack.
    pub scratch: Option<u64>,
    /// In bytes for each group, with that of `local` arguments.
    pub local_memory: u64,
    /// The work-items of a group.
    pub group: usize,
    /// Whether the run left that to the driver.
    pub is_group_assumed: bool,
    /// An upper bound if the registers are not known. `None` for a GPU whose limits are not.
    pub occupancy: Option<Occupancy>,
}

/// What a reader must know before relying on a kernel's listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The build with line information has other code, so only matching instructions have a line.
    LinesByMatching,
    /// It has so little in common that none has.
    CodeDiffers,
    /// That build could not be made or read, for this reason.
    LineBuildFailed(String),
    /// It holds no lines.
    NoLinesGiven,
    /// PoCL generates code at a launch, and this variant's does not end well.
    NotLaunched,
    /// The launch would need what a setup leaves in the program's own variables.
    NeedsSetup,
    /// Neither the source nor libclc defines these.
    MissingFunctions(Vec<String>),
    NoPtxas,
    PtxasFailed(String),
    /// The groups are larger than this, the most that the code is compiled for.
    GroupTooLarge(usize),
}

impl Language {
    /// Whether its instructions show these. On a GPU every access is a gather or a scatter, and PTX comes
    /// before registers are allocated.
    pub fn tells(self, kind: Costly) -> bool {
        match self {
            Self::X86 => true,
            Self::Amdgcn => matches!(kind, Costly::Spill | Costly::Reload),
            Self::OtherCpu | Self::Ptx => false,
        }
    }
}

impl Row {
    pub fn instruction(&self) -> Option<&Instruction> {
        match self {
            Self::Instruction(instruction) => Some(instruction),
            Self::Other(_) => None,
        }
    }
}

impl Instruction {
    /// The operation, without a predicate before it, and its operands.
    pub fn parts(&self) -> (&str, &str) {
        let text = match self.text.split_once(' ') {
            Some((predicate, rest)) if predicate.starts_with('@') => rest,
            _ => &self.text,
        };
        text.split_once(' ').unwrap_or((text, ""))
    }
}

impl KernelCode {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.rows.iter().filter_map(Row::instruction)
    }

    /// How many of its instructions have a source line.
    pub fn with_lines(&self) -> usize {
        self.instructions().filter(|instruction| instruction.at.is_some()).count()
    }

    pub fn of_kind(&self, kind: Costly) -> impl Iterator<Item = &Instruction> {
        self.instructions().filter(move |instruction| instruction.kind == Some(kind))
    }

    fn widths(&self) -> impl Iterator<Item = Width> {
        self.instructions().filter_map(|instruction| instruction.width)
    }

    pub fn widest(&self) -> Option<Width> {
        self.widths().max()
    }

    /// That of the most instructions. The wider wins a tie.
    pub fn main_width(&self) -> Option<Width> {
        let mut counts = BTreeMap::<Width, usize>::new();
        self.widths().for_each(|width| *counts.entry(width).or_default() += 1);
        counts.into_iter().max_by_key(|&(_, count)| count).map(|(width, _)| width)
    }
}
