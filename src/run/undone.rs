//! Tells where a macro of the directives does not reach the code with its value.

use std::collections::HashSet;

use crate::build::Program;
use crate::diagnostic::{Diagnostic, Severity};
use crate::lang::Template;
use crate::source::Override;
use crate::variants::Spec;

/// A sweep whose points would all be one program gives an error. All else is a warning.
pub fn of(spec: &Spec, program: &Program) -> Vec<Diagnostic> {
    let in_source = program.unit.notes.overrides.iter().filter_map(|undone| in_source(spec, program, undone));
    in_source.chain(in_options(spec)).collect()
}

fn in_source(spec: &Spec, program: &Program, undone: &Override) -> Option<Diagnostic> {
    let name = undone.name.spelling();
    let at = program.unit.locate(undone.name);
    let (word, hint) = if undone.is_undef {
        ("#undef", format!("remove it, and put any #define of {name} between `#ifndef {name}` and `#endif`"))
    } else {
        ("#define", format!("put it between `#ifndef {name}` and `#endif`"))
    };
    let culprit = format!("the {word} on line {}", at.line);
    let is_swept = varies(&spec.template, name);
    let message = match (is_swept, undone.was_read) {
        (true, false) => {
            format!("{culprit} undoes the sweep of `{name}`, so none of its values reaches the code")
        }
        (true, true) => format!("{culprit} undoes the sweep of `{name}` for the code after it"),
        (false, _) if undone.changes_value => format!("{culprit} overrides the stated value of `{name}`"),
        (false, _) => return None,
    };
    // An old revision may predate the sweep, and is still a baseline.
    let is_error = is_swept && !undone.was_read && !spec.workload.is_lenient;
    Some(at.error(message).hint(hint).with_severity(if is_error {
        Severity::Error
    } else {
        Severity::Warning
    }))
}

/// Whether the name takes several values, by itself or through those that it is worked out from.
fn varies(template: &Template, name: &str) -> bool {
    let (mut waiting, mut seen) = (vec![name], HashSet::new());
    while let Some(name) = waiting.pop() {
        if template.axes.iter().zip(&template.lengths).any(|(axis, &len)| axis.name() == name && len > 1) {
            return true;
        }
        if seen.insert(name) {
            waiting.extend(template.scope.definition(name).into_iter().flat_map(|known| known.uses()));
        }
    }
    false
}

/// A `define` wins over an `options -D` of its name.
fn in_options(spec: &Spec) -> impl Iterator<Item = Diagnostic> {
    spec.flags.option_defines().filter_map(|(name, value)| {
        let (_, stated) = spec.flags.defines.iter().find(|(own, _)| *own == name)?;
        let definition = spec.template.scope.definition(&name)?;
        // The command line is meant to win over the file.
        (*stated != value && !definition.is_override).then(|| {
            Diagnostic::warning(format!(
                "`options -D{name}={value}` has no effect, as this gives `{name}` its value"
            ))
            .at(&definition.name)
            .hint(format!("remove the option, or write it as `define {name} = {value}`"))
        })
    })
}
