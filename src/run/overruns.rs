//! Names the kernel and the element of a stray access.

use std::collections::HashSet;

use crate::build::Program;
use crate::device::protocol::{Access, Launch, Overrun};
use crate::diagnostic::{Blame, Diagnostic};
use crate::plan::Pass;
use crate::text::human;

/// The launches that may have made a stray access, one for each kernel, and never none.
pub fn suspects(stray: &Overrun, pass: &Pass, program: &Program) -> Vec<Launch> {
    let position =
        |launch: &Launch| launch.arguments.iter().position(|given| given.buffer() == Some(stray.buffer));
    let does_so = |launch: &Launch| {
        let param = *program.tree.function(&launch.kernel)?.params.get(position(launch)?)?;
        let usage = program.usage(&launch.kernel).param(&program.tree.variable(param).name.text);
        Some(usage.atomic || if stray.access == Access::Write { usage.written } else { usage.read })
    };
    let launches = pass.unroll();
    let mut found: Vec<&Launch> = launches.iter().filter(|launch| does_so(launch) == Some(true)).collect();
    if found.is_empty() {
        found = launches.iter().filter(|launch| position(launch).is_some()).collect();
    }
    if found.is_empty() {
        found.push(pass.first_launch());
    }
    let mut seen = HashSet::new();
    found.into_iter().filter(|launch| seen.insert(&launch.kernel)).cloned().collect()
}

/// "`fill` wrote out[60], but out has 60 elements".
pub fn describe(stray: &Overrun, pass: &Pass, program: &Program) -> Diagnostic {
    let buffer = &pass.buffers[stray.buffer];
    let (name, index) = (&buffer.name, stray.nearest.div_euclid(buffer.ty.size() as i64));
    let verb = match stray.access {
        Access::Write => "wrote",
        Access::Read => "read",
        Access::Unknown => "accessed",
    };
    let launches = suspects(stray, pass, program);
    let who = human::join(launches.iter().map(|launch| format!("`{}`", launch.kernel)), " or ");
    let length = human::plural(buffer.len(), "element");
    let diagnostic = Diagnostic::kernel(format!("{who} {verb} {name}[{index}], but {name} has {length}"))
        .at(program.kernel_location(&launches[0].kernel).as_ref());
    if buffer.is_length_guessed && index >= 0 {
        return diagnostic.with_blame(Blame::Input).hint(format!(
            "the length was a guess, and no length within reason fits the other guesses; \
             state it with `//@ arg {name}[LENGTH]`, and the scalars too"
        ));
    }
    let items = launches[0].global.iter().product::<usize>();
    let advice = match index {
        ..0 => "the index went below 0; clamp it, as in max(i - 1, 0), or guard the access".to_owned(),
        0xffff_0000..=0xffff_ffff => {
            format!("this is {} as a uint: an unsigned index went below 0; guard the access", index as i32)
        }
        _ if items > buffer.len() => {
            format!("there are {items} work-items; guard the access with `if (i < n)`, or make {name} longer")
        }
        _ => format!("the last index is {}; check the bounds, or make {name} longer", buffer.len() - 1),
    };
    diagnostic.hint(advice)
}
