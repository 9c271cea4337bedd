//! Writes the instrumented copy of a program.
//!
//! The copy is made of the live tokens, so macros and includes are already dealt with. Everything is
//! added around the user's own code, which still does each access and each call itself.
//! `runtime.cl` has the macros that the additions use.

mod accesses;
mod arithmetic;
mod arrays;
mod built_ins;
mod edits;
mod expressions;
mod functions;
mod statements;
mod varying;
mod writer;

use expressions::Expressions;
use functions::Functions;
use varying::Varying;
use writer::Writer;

use super::error::TraceError;
use super::site::Site;
use crate::build::{self, Program};
use crate::device::protocol::{Feature, Source};
use crate::results::profile::Omission;
use crate::text::{human, is_among};

pub struct Instrumented {
    pub source: Source,
    pub sites: Vec<Site>,
}

/// It is the same for all kernels of a program.
pub fn instrument(program: &Program) -> Instrumented {
    let (tree, mut writer) = (&program.tree, Writer::new(program));
    let functions = Functions::choose(tree);
    functions.add_params(&mut writer);
    let expressions = Expressions {
        traced_functions: &functions.traced.iter().map(|function| function.name.text).collect(),
        varying: &Varying::find(tree, &functions.traced),
    };
    for function in &functions.traced {
        if function.is_kernel {
            arrays::start_kernel(&mut writer, function);
            arrays::report_variables(&mut writer, function);
        }
        let blocks = functions::blocks(tree, function);
        let contexts = statements::instrument(&mut writer, function, &blocks);
        expressions.instrument(&mut writer, function, &blocks, contexts);
    }
    functions.dropped.iter().for_each(|function| writer.edits.erase(function.tokens.clone()));

    let text = writer.edits.text(pragmas(program, &functions));
    let join = format!("#define CLPLAY_JOIN {}\n", program.device.lasting_join().unwrap_or_default());
    let text = [&assumptions(program), &join, include_str!("../runtime.cl"), &text].concat();
    let options: Vec<&str> = ["-w"].into_iter().chain(program.device.largest_group_option()).collect();
    Instrumented { source: program.derived_source(text, &options), sites: writer.sites }
}

/// Those that can change a result. One that unrolls a loop would no longer stand before it.
fn pragmas<'a>(program: &'a Program, functions: &'a Functions) -> impl Iterator<Item = (usize, String)> {
    let is_kept =
        |at: usize| functions.dropped.iter().all(|own| at <= own.tokens.start || at >= own.tokens.end);
    program.unit.notes.pragmas.iter().filter_map(move |(at, words)| {
        let matters = words.iter().take(2).any(|word| is_among(&word.text, "OPENCL STDC pack fp"));
        let words = human::join(words.iter().map(|word| word.spelling()), " ");
        (matters && is_kept(*at)).then(|| (*at, format!("#pragma {words}")))
    })
}

/// Fails the build if the compiler has taken another branch of an `#if` than the live tokens come from.
fn assumptions(program: &Program) -> String {
    let names = program.unit.notes.assumptions.iter().map(|assumption| assumption.name.as_str());
    let guard = |name| {
        format!("#ifdef {name}\n#error the compiler defines {name}, which clplay does not know\n#endif\n")
    };
    names.filter(|name| !name.contains('(')).map(guard).collect()
}

/// What the trace of a kernel will not see, if there can be one.
pub fn omissions(program: &Program, kernel: &str) -> Result<Vec<Omission>, TraceError> {
    let (tree, reachable) = (&program.tree, program.tree.reachable(kernel));
    let broken = reachable.iter().find_map(|function| functions::broken_statement(tree, function));
    if broken.is_some() || reachable.is_empty() {
        return Err(TraceError::Unreadable(broken.map(|token| program.unit.locate(token))));
    }
    let found = [
        (Omission::Blocks, reachable.iter().any(|own| !functions::blocks(tree, own).is_empty())),
        (
            Omission::Pipes,
            build::needed_features(tree, Some(kernel)).iter().any(|own| own.0 == Feature::Pipes),
        ),
        (Omission::AtomicOrder, reachable.iter().any(|own| built_ins::uses_atomic_result(tree, own))),
        (Omission::Overloads, reachable.iter().any(|own| functions::overloads_built_in(tree, own))),
    ];
    Ok(found.into_iter().filter(|(_, applies)| *applies).map(|(omission, _)| omission).collect())
}
