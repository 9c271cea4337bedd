//! The code that clang generates for a GPU that is not installed, and what it takes of that GPU.

use std::collections::BTreeSet;

use super::clang::CrossCompiler;
use super::function::{self, Function};
use super::lines::LineMap;
use super::tool::{ToolError, ToolLimits};
use super::{assembly, classify, ptxas, units};
use crate::analysis::trace;
use crate::device::protocol::{Argument, DeviceInfo, KernelInfo, Launch};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Scratch;
use crate::plan::{self, Plan};
use crate::results::code::{Caveat, KernelCode, Language, Listing, Resources, Row};

/// The largest group that clang compiles for on AMD, unless the kernel requires a size.
const LARGEST_GROUP: usize = 256;

pub fn target_listing(
    compiler: &CrossCompiler,
    plan: &Plan,
    scratch: &Scratch,
    tool_limits: ToolLimits,
) -> Result<Listing> {
    let (target, lines) = (&compiler.target, LineMap::new(&plan.program));
    let text = compiler.compile(&plan.program, &lines, tool_limits)?;
    let (language, functions) = match target.is_nvidia() {
        true => (Language::Ptx, assembly::parse_ptx(&text, Some(&lines))),
        false => (Language::Amdgcn, assembly::parse_amdgcn(&text, &lines)),
    };
    let ptxas_log = target.is_nvidia().then(|| ptxas::assemble(&text, target, scratch, tool_limits));

    let mut kernels = Vec::new();
    for (launch, info) in plan.timed.kernels() {
        let name = launch.kernel.clone();
        let entry = functions.iter().find(|function| function.name == name).ok_or_else(|| {
            Diagnostic::warning(format!("there is no kernel `{name}` when compiling for {}", target.name()))
                .hint("an #if may ask for a feature that clang and libclc lack, such as sub-groups")
        })?;
        let heading = |name: &str| if target.is_nvidia() { None } else { function::label(name) };
        let function::Reach { mut rows, missing } = function::reach(entry, &functions, heading);
        classify::classify(&mut rows, language);
        let mut caveats = Vec::from_iter(missing_functions(&missing));
        let mut resources = match &ptxas_log {
            Some(log) => nvidia_resources(log, &name).unwrap_or_else(|caveat| {
                caveats.push(caveat);
                declared_resources(&rows, &text)
            }),
            None => amd_resources(entry),
        };
        add_launch(&mut resources, launch, info, &plan.program.device, target.name());
        if !target.is_nvidia() && info.required_group.is_none() && resources.group > LARGEST_GROUP {
            caveats.push(Caveat::GroupTooLarge(LARGEST_GROUP));
        }
        kernels.push(KernelCode { name, rows, resources: Some(resources), caveats });
    }
    Ok(Listing { language, target: Some(target.name().to_owned()), kernels })
}

fn missing_functions(symbols: &[String]) -> Option<Caveat> {
    let names: BTreeSet<&str> = symbols.iter().map(|symbol| demangled(symbol).unwrap_or(symbol)).collect();
    (!names.is_empty()).then(|| Caveat::MissingFunctions(names.into_iter().map(str::to_owned).collect()))
}

/// `vload2` from `_Z6vload2mPKh`.
fn demangled(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix("_Z")?;
    let (len, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.get(..len.parse().ok()?)
}

fn amd_resources(kernel: &Function) -> Resources {
    let figure = |name: &str| kernel.figures.get(name).copied();
    Resources {
        // The total has CDNA's accumulation registers too.
        registers: figure("TotalNumVgprs").or(figure("NumVgprs")),
        scalar_registers: figure("TotalNumSgprs").or(figure("NumSgprs")),
        scratch: figure("ScratchSize"),
        local_memory: figure("LDSByteSize").unwrap_or(0),
        ..Resources::default()
    }
}

fn nvidia_resources(log: &Result<String, ToolError>, kernel: &str) -> Result<Resources, Caveat> {
    let usage = match log {
        Ok(log) => ptxas::usage(log, kernel).ok_or(Caveat::PtxasFailed("did not tell them".into()))?,
        Err(ToolError::NotInstalled) => return Err(Caveat::NoPtxas),
        Err(error) => return Err(Caveat::PtxasFailed(error.to_string())),
    };
    Ok(Resources {
        registers: Some(usage.registers),
        spilled: Some(usage.spilled),
        scratch: Some(usage.stack),
        local_memory: usage.shared,
        ..Resources::default()
    })
}

/// What PTX itself tells. Its `.local` is OpenCL's private memory.
fn declared_resources(rows: &[Row], ptx: &str) -> Resources {
    let is_named = |name: &str| {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_$".contains(c);
        let mut instructions = rows.iter().filter_map(Row::instruction);
        instructions.any(|instruction| instruction.text.split(|c| !is_in_name(c)).any(|word| word == name))
    };
    let bytes_in = |space: &str| -> u64 {
        let variables = ptx.lines().filter_map(|line| declaration(line, space));
        variables.filter(|&(name, _)| is_named(name)).fold(0, |sum, (_, bytes)| sum.saturating_add(bytes))
    };
    Resources { local_memory: bytes_in(".shared"), scratch: Some(bytes_in(".local")), ..Resources::default() }
}

/// The name and bytes of the likes of `.shared .align 4 .b8 tile[1024];`.
fn declaration<'a>(line: &'a str, space: &str) -> Option<(&'a str, u64)> {
    let words: Vec<&str> = line.trim().strip_suffix(';')?.split_whitespace().collect();
    let [qualifiers @ .., ty, variable] = &words[..] else { return None };
    let (name, len) = variable.trim_end_matches(']').split_once('[').unwrap_or((variable, "1"));
    let bytes = len.parse::<u64>().ok()?.checked_mul(ty.get(2..)?.parse::<u64>().ok()? / 8)?;
    qualifiers.contains(&space).then_some((name, bytes))
}

/// clang's own occupancy knows neither the size of the groups nor the `local` arguments.
fn add_launch(
    resources: &mut Resources,
    launch: &Launch,
    info: &KernelInfo,
    device: &DeviceInfo,
    target: &str,
) {
    let stated = launch.local.as_deref().or(info.required_group.as_ref().map(|sides| &sides[..]));
    resources.is_group_assumed = stated.is_none();
    resources.group = plan::items(stated.unwrap_or(&trace::gpu_like_local(&launch.global, device)));
    for argument in &launch.arguments {
        if let Argument::Local(bytes) = argument {
            resources.local_memory = resources.local_memory.saturating_add(*bytes as u64);
        }
    }
    resources.occupancy = units::of(target).map(|unit| {
        let scalar = resources.scalar_registers.map(|count| units::scalar_as_vector_registers(&unit, count));
        unit.occupancy(resources.group, resources.local_memory, resources.registers.max(scalar))
    });
}
