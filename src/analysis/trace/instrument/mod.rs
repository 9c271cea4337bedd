//! Writes the instrumented copy of a program.
//!
//! Everything is added around the user's own code, which still does each access and each call itself.
//! `runtime.cl` has the macros that the additions use.

mod accesses;
mod arithmetic;
mod arrays;
mod built_ins;
mod expressions;
mod statements;
mod varying;
mod writer;

use expressions::Expressions;
use varying::Varying;
use writer::Writer;

use super::error::TraceError;
use super::site::Site;
use crate::analysis::rewrite::{self, Added, Functions};
use crate::build::{self, Program};
use crate::device::protocol::{Feature, Source};
use crate::results::profile::Omission;

pub struct Instrumented {
    pub source: Source,
    pub sites: Vec<Site>,
}

/// It is the same for all kernels of a program.
pub fn instrument(program: &Program) -> Instrumented {
    let (tree, mut writer) = (&program.tree, Writer::new(program));
    let functions = Functions::choose(tree);
    let added = |_| Added { params: "CLPLAY_PARAMS", arguments: "CLPLAY_UNTRACED" };
    functions.add_params(tree, &mut writer.edits, added);
    let expressions = Expressions {
        traced_functions: &functions.traced.iter().map(|function| function.name.text).collect(),
        varying: &Varying::find(tree, &functions.traced),
    };
    for function in &functions.traced {
        if function.is_kernel {
            arrays::start_kernel(&mut writer, function);
            arrays::report_variables(&mut writer, function);
        }
        let blocks = rewrite::blocks(tree, function);
        let contexts = statements::instrument(&mut writer, function, &blocks);
        expressions.instrument(&mut writer, function, &blocks, contexts);
    }
    let keeps_joins = u8::from(program.device.needs_joins_kept());
    let runtime = &format!("#define CLPLAY_KEEPS_JOINS {keeps_joins}\n{}", include_str!("../runtime.cl"));
    Instrumented {
        source: rewrite::source(program, &functions, writer.edits, runtime, ""),
        sites: writer.sites,
    }
}

/// What the trace of a kernel will not see, if there can be one.
pub fn omissions(program: &Program, kernel: &str) -> Result<Vec<Omission>, TraceError> {
    let (tree, reachable) = (&program.tree, program.tree.reachable(kernel));
    rewrite::ensure_parsed(program, kernel).map_err(TraceError::Unreadable)?;
    let found = [
        (Omission::Blocks, reachable.iter().any(|own| !rewrite::blocks(tree, own).is_empty())),
        (
            Omission::Pipes,
            build::needed_features(tree, Some(kernel)).iter().any(|own| own.0 == Feature::Pipes),
        ),
        (Omission::AtomicOrder, reachable.iter().any(|own| built_ins::uses_atomic_result(tree, own))),
        (Omission::Overloads, reachable.iter().any(|own| rewrite::overloads_built_in(tree, own))),
        (Omission::Intrinsics, reachable.iter().any(|own| rewrite::uses_intrinsics(tree, own))),
    ];
    Ok(found.into_iter().filter(|(_, applies)| *applies).map(|(omission, _)| omission).collect())
}
