//! Writes the guarded copy of a program.
//!
//! Each work-item keeps the bounds of its arrays in slots, and each access asks the runtime before it is made.
//! `../runtime` has the macros and functions that the additions use.

mod accesses;
mod atomics;
mod built_ins;
mod call;
mod expressions;
mod guard;
mod lockstep;
mod meetings;
mod origins;
mod outline;
mod peeks;
mod slots;
mod statements;
mod steps;
mod writer;

use std::collections::BTreeMap;

pub use guard::{Form, Guard};
use meetings::Meetings;
pub use meetings::is_barrier;
use origins::Origins;
pub use slots::Slots;
use ustr::{UstrMap, UstrSet};
pub use writer::Purpose;
use writer::Writer;

use super::site::{Site, SiteId};
use crate::analysis::rewrite::{self, Added, Edits, Functions};
use crate::build::Program;
use crate::device::protocol::Source;
use crate::source::Token;
use crate::source::syntax::{Scope, Tree};

pub struct GuardedCopy {
    pub source: Source,
    pub guards: BTreeMap<SiteId, Guard>,
    pub slots: Slots,
    /// The functions that have barriers, and so hold votes.
    pub voting: UstrSet,
    /// For each function that cannot be kept in step, the jump that is to blame.
    pub out_of_step: UstrMap<Token>,
}

/// It is the same for all kernels of a program. `tree` is the program's, or that with probes.
pub fn write(program: &Program, tree: &Tree, purpose: Purpose) -> (GuardedCopy, Vec<Site>) {
    let functions = Functions::choose(tree);
    let mut writer = new_writer(program, tree, &functions, purpose);
    functions.add_params(tree, &mut writer.edits, |name| {
        match tree.function(&name).is_some_and(|own| own.is_kernel) {
            true => Added { params: "CLPLAY_KERNEL_PARAMS", arguments: "CLPLAY_KERNEL_UNGUARDED" },
            false => Added { params: "CLPLAY_PARAM", arguments: "CLPLAY_UNGUARDED" },
        }
    });
    let peeks = peeks::find(&writer, &functions.traced);
    let mut out_of_step = UstrMap::default();
    for function in &functions.traced {
        writer.function = function.name.text;
        let untouched = writer.edits.clone();
        match statements::rewrite(&mut writer, function) {
            Ok(()) => expressions::rewrite(&mut writer, function, &functions, &peeks),
            Err(jump) => {
                writer.edits = untouched;
                out_of_step.insert(function.name.text, jump);
            }
        }
    }
    let outer = writer.slots.numbers.keys().filter(|&&id| tree.variable(id).scope == Scope::Program);
    let listed: String = outer.map(|&id| statements::list(&writer, id)).collect();
    let end = format!("\nvoid clplay_list_program_variables(CLPLAY_PARAM) {{ {listed}}}\n");
    let runtime = runtime(program, &writer);
    let Writer { edits, sites, guards, slots, meetings, .. } = writer;
    let source = rewrite::source(program, &functions, edits, &runtime, &end);
    (GuardedCopy { source, guards, slots, voting: meetings.functions, out_of_step }, sites)
}

fn new_writer<'a>(program: &Program, tree: &'a Tree, functions: &Functions, purpose: Purpose) -> Writer<'a> {
    let origins = Origins::find(tree, &functions.traced);
    let has_blocks = functions.traced.iter().any(|function| !rewrite::blocks(tree, function).is_empty());
    Writer {
        tree,
        purpose,
        slots: Slots::assign(tree, &functions.traced, &origins),
        meetings: Meetings::find(tree, &functions.traced),
        has_generic_pointers: program.has_generic_pointers(),
        has_unlisted_memory: origins.has_unnamed || has_blocks || program.has_state(),
        origins,
        function: ustr::Ustr::default(),
        edits: Edits::new(&tree.tokens),
        sites: Vec::new(),
        guards: BTreeMap::new(),
    }
}

fn runtime(program: &Program, writer: &Writer) -> String {
    let has_sub_groups = writer.tree.tokens.iter().any(|token| token.is("sub_group_barrier"));
    let (settings, own) = match writer.purpose {
        Purpose::Check => {
            let settings = format!(
                "#define CLPLAY_CHECKS 1\n#define CLPLAY_HAS_SUB_GROUPS {}\n",
                u8::from(has_sub_groups)
            );
            // The debugger must round as the plain run does, but the checker need not.
            let fuses_wrongly = program.device.fuses_wrongly_across_barriers();
            let pragma = if fuses_wrongly { "#pragma OPENCL FP_CONTRACT OFF\n" } else { "" };
            (settings + pragma, include_str!("../runtime/checker.cl"))
        }
        Purpose::Debug => (steps::type_codes(program), include_str!("../runtime/debugger.cl")),
    };
    [
        &format!("#define CLPLAY_SLOTS {}\n{settings}", writer.slots.count()),
        include_str!("../runtime/state.cl"),
        include_str!("../runtime/bounds.cl"),
        include_str!("../runtime/meetings.cl"),
        own,
    ]
    .concat()
}
