//! Checks that the names in directives exist, so that a typo never passes in silence.

use super::scope::Subject;
use crate::build::Program;
use crate::device::protocol::KernelInfo;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::directive::{Statement, Title};

/// Whether the name occurs in code that an `#if` may switch off, here or on another device.
pub fn may_be_switched_off(subject: &Subject, name: &str) -> bool {
    let mut depth = 0;
    subject.code.tokens.chunk_by(|_, next| !next.leads).any(|line| {
        match line.get(1).filter(|_| line[0].is("#")).map(|word| &*word.text) {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("endif") => depth -= 1,
            _ => {}
        }
        depth > 0 && line.iter().any(|token| token.is(name))
    })
}

pub fn check_kernels(subject: &Subject, kernels: &[String]) -> Result<()> {
    let titles = subject
        .sections()
        .filter_map(|section| if let Title::Kernel(name) = &section.title { Some(name) } else { None });
    let steps = subject.directives().filter_map(|directive| Some(&directive.call()?.kernel));
    let is_unknown = |name: &&Location| {
        !kernels.iter().any(|kernel| kernel == name.spelling())
            && !may_be_switched_off(subject, name.spelling())
    };
    match titles.filter(|_| !subject.is_lenient).chain(steps).find(is_unknown) {
        Some(name) => Err(name
            .error(format!("there is no kernel `{}`", name.spelling()))
            .suggest(name.spelling(), kernels.iter().map(String::as_str))),
        None => Ok(()),
    }
}

/// `-D n=4` would turn the parameter `int n` into `int 4`. `program` is built without the macros.
pub fn check_macros(subject: &Subject, program: &Program) -> Result<()> {
    for directive in subject.directives() {
        let Statement::Define(sweep) = &directive.statement else { continue };
        let name = sweep.name.spelling();
        if let Some(kernel) = program
            .outline
            .kernels()
            .find(|kernel| kernel.params.iter().any(|param| param.name == name && !param.base.is_empty()))
        {
            let message = format!(
                "`{name}` is a parameter of `{}`, so a macro of that name would break it",
                kernel.name.text
            );
            return Err(sweep
                .name
                .error(message)
                .hint(format!("write `let {name}` instead: a scalar argument takes the value of its name")));
        }
    }
    Ok(())
}

pub fn check_arguments(subject: &Subject, kernels: &[&KernelInfo]) -> Result<()> {
    let params_of = |only: Option<&str>| -> Vec<&str> {
        kernels
            .iter()
            .filter(|kernel| only.is_none_or(|only| only == kernel.name))
            .flat_map(|kernel| &kernel.params)
            .map(|param| param.name.as_str())
            .collect()
    };
    let declared: Vec<&str> =
        subject.directives().filter_map(|directive| Some(directive.arg()?.name.spelling())).collect();
    let used: Vec<&str> = subject
        .directives()
        .flat_map(|directive| match &directive.statement {
            // Only an `expect` names it: that does not make it anyone's argument.
            Statement::Expect { wanted, .. } => wanted.names().collect(),
            Statement::Swap(names) => names.iter().map(Location::spelling).collect(),
            _ => directive.expressions().into_iter().flat_map(|expr| expr.names()).collect::<Vec<_>>(),
        })
        .collect();
    let passed: Vec<&str> = subject
        .directives()
        .filter_map(|directive| directive.call()?.args.as_ref())
        .flatten()
        .filter_map(|arg| arg.name())
        .collect();
    let known = [params_of(None), declared, passed].concat();
    let check = |name: &str, at: &Location, valid: &[&str], error: fn(&str) -> String| match subject
        .is_lenient
        || valid.contains(&name)
        || may_be_switched_off(subject, name)
    {
        true => Ok(()),
        false => Err(Diagnostic::input(error(name)).at(at).suggest(name, valid.iter().copied())),
    };
    let no_buffer = |name: &str| format!("there is no buffer `{name}`");
    for section in subject.sections() {
        let has_steps = section.directives.iter().any(|directive| directive.call().is_some());
        let only = if let Title::Kernel(kernel) = &section.title {
            Some(kernel.spelling()).filter(|_| !has_steps)
        } else {
            None
        };
        for directive in &section.directives {
            match &directive.statement {
                Statement::Arg(arg)
                    if !used.contains(&arg.name.spelling())
                        && only.is_none_or(|only| kernels.iter().any(|kernel| kernel.name == only)) =>
                {
                    check(arg.name.spelling(), &arg.name, &params_of(only), |name| {
                        format!("no kernel here has a parameter `{name}`")
                    })?;
                }
                Statement::Scratch(names) => {
                    names.iter().try_for_each(|name| check(name.spelling(), name, &known, no_buffer))?
                }
                Statement::Swap(names) => {
                    names.iter().try_for_each(|name| check(name.spelling(), name, &known, no_buffer))?
                }
                Statement::View(name, _) => check(name.spelling(), name, &known, no_buffer)?,
                Statement::Expect { result, .. } => {
                    result.path().iter().try_for_each(|path| check(path[0], &result.at, &known, no_buffer))?
                }
                _ => {}
            }
        }
    }
    Ok(())
}
