//! Lists a subject's variants: one per kernel or `variant`, times its sweeps and scales.

use std::collections::HashSet;

use super::flags::flags;
use super::names;
use super::scope::{Scope, Subject, distinct, kernel_section, variant_section};
use super::values::{Picks, Resolver};
use crate::build::Flags;
use crate::diagnostic::{Diagnostic, Result};
use crate::host::limits;
use crate::lang::directive::{Directive, Statement, Title};
use crate::lang::expr::{Env, Value};
use crate::text::human;

/// A variant as far as it is known before anything is built.
#[derive(Clone, Debug)]
pub struct Sketch {
    pub name: String,
    /// The name without its file and device. Namesakes across files and devices share it.
    pub local_name: String,
    /// The kernel or `variant` that it is a point of.
    pub base: String,
    /// The swept values, then the scaled ones.
    pub params: Vec<(String, Value)>,
    /// The scaled values alone: the problem size.
    pub size: Vec<(String, Value)>,
    /// The kernels of its timed steps, then those of its setup.
    pub kernels: Vec<String>,
    pub flags: Flags,
    pub(super) timed_kernels: usize,
    pub(super) picks: Picks,
}

impl Sketch {
    /// Whether `-k` or `compare` means this variant by `name`.
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.replace(' ', "");
        let own = self.name.replace(' ', "");
        let swept_only = label(&self.base, &self.params[..self.params.len() - self.size.len()]);
        [&own, &self.local_name, &self.base, &swept_only].contains(&&name)
            || own.strip_prefix(&name).is_some_and(|rest| rest.starts_with(['[', '@']))
    }

    pub fn timed_kernels(&self) -> &[String] {
        &self.kernels[..self.timed_kernels]
    }

    pub fn runs(&self, kernel: &str) -> bool {
        self.timed_kernels().iter().any(|own| own == kernel)
    }

    /// What applies to the variant as a whole, or to one of its kernels.
    pub(super) fn scope<'a>(&self, subject: &'a Subject, kernel: Option<&str>) -> Scope<'a> {
        let all: Vec<&str> = self.kernels.iter().map(String::as_str).collect();
        let own = kernel.map_or_else(|| all[..self.timed_kernels].to_vec(), |kernel| vec![kernel]);
        let other: Vec<&str> = all.iter().copied().filter(|kernel| !own.contains(kernel)).collect();
        subject.with_all_macros(subject.scope(Some(&self.base), &own, &other))
    }
}

fn label(base: &str, params: &[(String, Value)]) -> String {
    match params {
        [] => base.to_owned(),
        _ => format!(
            "{base}[{}]",
            human::join(params.iter().map(|(name, value)| format!("{name}={value}").replace(' ', "")), ",")
        ),
    }
}

fn is_run(directive: &&Directive) -> bool {
    matches!(directive.statement, Statement::Run(_))
}

/// The sections that hold a variant's steps: the shared ones, then its own.
pub(super) fn step_sections<'a>(subject: &'a Subject, base: &str) -> [Vec<&'a Directive>; 4] {
    let own = |script| {
        Some(variant_section(script, base))
            .filter(|_| has_variants(subject))
            .unwrap_or_else(|| kernel_section(script, base))
    };
    let [file, overrides] = subject.scripts();
    [
        file.sections[0].directives.iter().collect(),
        own(file),
        overrides.sections[0].directives.iter().collect(),
        own(overrides),
    ]
}

/// Of those, the one whose `run` steps count: the last that has any.
pub(super) fn run_section(sections: &[Vec<&Directive>; 4]) -> Option<usize> {
    sections.iter().rposition(|section| section.iter().any(is_run))
}

fn has_variants(subject: &Subject) -> bool {
    subject.sections().any(|section| matches!(section.title, Title::Variant(_)))
}

fn setup_kernels<'a>(directives: impl Iterator<Item = &'a Directive>) -> Vec<&'a str> {
    directives
        .filter_map(|directive| {
            if let Statement::Setup(call) = &directive.statement {
                Some(call.kernel.spelling())
            } else {
                None
            }
        })
        .collect()
}

/// The names of the kernels or `variant` sections that the variants come from.
fn bases<'a>(subject: &'a Subject, kernels: &'a [String]) -> Vec<&'a str> {
    let titles = |variants: bool| {
        subject.sections().filter_map(move |section| match &section.title {
            Title::Variant(name) if variants => Some(name.spelling()),
            Title::Kernel(name) if !variants => Some(name.spelling()),
            _ => None,
        })
    };
    if has_variants(subject) {
        return distinct(titles(true));
    }
    let shared_run = subject
        .scripts()
        .into_iter()
        .rev()
        .find_map(|script| script.sections[0].directives.iter().find(is_run)?.call());
    let compared = subject.directives().flat_map(|directive| {
        if let Statement::Compare(names) = &directive.statement { &names[..] } else { &[] }
    });
    // A kernel that an `#if` has switched off is listed, as skipped, if a directive names it.
    let named = titles(false)
        .chain(compared.map(|name| name.spelling()))
        .filter(|name| names::may_be_switched_off(subject, name));
    let setups = setup_kernels(subject.directives());
    shared_run.map_or_else(
        || {
            distinct(
                kernels.iter().map(String::as_str).chain(named).filter(|kernel| !setups.contains(kernel)),
            )
        },
        |first| vec![first.kernel.spelling()],
    )
}

/// A variant's timed kernels, then its setup kernels, and how many are timed.
fn kernels_of(subject: &Subject, base: &str, kernels: &[String]) -> Result<(Vec<String>, usize)> {
    let sections = step_sections(subject, base);
    let setups = setup_kernels(subject.directives());
    let candidates: Vec<&str> =
        kernels.iter().map(String::as_str).filter(|kernel| !setups.contains(kernel)).collect();
    let timed = match (run_section(&sections), &candidates[..]) {
        (Some(section), _) => distinct(
            sections[section]
                .iter()
                .copied()
                .filter(is_run)
                .filter_map(|step| Some(step.call()?.kernel.spelling())),
        ),
        _ if !has_variants(subject) || candidates.contains(&base) => vec![base],
        (None, [only]) => vec![*only],
        _ => {
            let title = subject.sections().find_map(|section| {
                if let Title::Variant(name) = &section.title {
                    Some(name).filter(|name| name.spelling() == base)
                } else {
                    None
                }
            });
            return Err(Diagnostic::input(format!("variant `{base}` has no steps"))
                .at(title)
                .hint("add `run KERNEL` after it"));
        }
    };
    let inherited = subject
        .scripts()
        .into_iter()
        .flat_map(|script| timed.iter().flat_map(move |kernel| kernel_section(script, kernel)));
    let all =
        distinct(timed.iter().copied().chain(setup_kernels(sections.into_iter().flatten().chain(inherited))));
    Ok((all.into_iter().map(str::to_owned).collect(), timed.len()))
}

/// Without a `run` beside it, a `repeat` or `swap` would be passed over in silence.
fn check_steps(subject: &Subject) -> Result<()> {
    let is_step =
        |directive: &&Directive| matches!(directive.statement, Statement::Repeat { .. } | Statement::Swap(_));
    let stray = subject
        .sections()
        .filter(|section| !section.directives.iter().any(|directive| is_run(&directive)))
        .find_map(|section| section.directives.iter().find(is_step));
    match stray {
        Some(stray) => Err(stray
            .at
            .error("this has no effect, as its section has no `run` step")
            .hint("list the steps, as in `repeat 10`, `run KERNEL`, `swap a, b`, `end`")),
        None => Ok(()),
    }
}

/// `kernels` are those of the source, in its order.
pub fn sketch(subject: &Subject, kernels: &[String]) -> Result<Vec<Sketch>> {
    names::check_kernels(subject, kernels)?;
    check_steps(subject)?;
    let mut sketches = Vec::new();
    for base in bases(subject, kernels) {
        let (kernels, timed_kernels) = kernels_of(subject, base, kernels)?;
        let template = Sketch {
            name: String::new(),
            local_name: String::new(),
            base: base.to_owned(),
            params: Vec::new(),
            size: Vec::new(),
            kernels,
            flags: Flags::default(),
            timed_kernels,
            picks: Picks::new(),
        };
        sweep(subject, &template, &mut sketches)?;
    }
    let file = &subject.code.unit.main().name;
    match subject.directives().find(|directive| matches!(directive.statement, Statement::Where(_))) {
        _ if !sketches.is_empty() => Ok(sketches),
        Some(filter) if !kernels.is_empty() => {
            Err(filter.at.error("`where` drops every combination").hint("loosen it, or sweep other values"))
        }
        _ => Err(Diagnostic::input(format!("{file} has no kernel to run"))
            .hint("a kernel starts like this: kernel void name(global float *out) { … }")),
    }
}

/// Whether every `where` holds for the resolver's combination.
fn is_wanted<'a>(scope: &'a Scope, resolver: &mut Resolver<'a>) -> Result<bool> {
    for statement in scope.statements() {
        let Statement::Where(condition) = statement else { continue };
        resolver.resolve_all_in(condition)?;
        if !resolver.env.number(condition)?.is_true() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn sweep(subject: &Subject, template: &Sketch, sketches: &mut Vec<Sketch>) -> Result<()> {
    let scope = template.scope(subject, None);
    let all: Vec<&str> = template.kernels.iter().map(String::as_str).collect();
    let own =
        subject.scope(Some(&template.base), &all[..template.timed_kernels], &all[template.timed_kernels..]);
    let mut axes: Vec<&Directive> = own
        .value_names()
        .into_iter()
        .filter_map(|name| own.value(name))
        .filter(|directive| directive.sweep().is_some_and(|sweep| sweep.is_swept))
        .collect();
    let is_scale = |directive: &&Directive| matches!(directive.statement, Statement::Scale(_));
    axes.sort_by_key(is_scale);
    let scales = axes.iter().copied().filter(is_scale).count();
    let too_many = |what: &str, limit: usize| {
        Diagnostic::input(format!("this makes more than the limit of {limit} {what}"))
            .at(axes.last().map(|axis| &axis.at))
            .hint("sweep fewer values, or drop some with `where`")
    };
    let sweeps: Vec<_> = axes.iter().filter_map(|axis| axis.sweep()).collect();
    let count = sweeps
        .iter()
        .try_fold(1usize, |count, sweep| count.checked_mul(sweep.values.len()))
        .filter(|&count| count <= limits::COMBINATIONS);
    let mut seen = HashSet::new();
    for mut rest in 0..count.ok_or_else(|| too_many("combinations", limits::COMBINATIONS))? {
        let mut picks = Picks::new();
        for sweep in sweeps.iter().rev() {
            picks.insert(sweep.name.spelling().to_owned(), rest % sweep.values.len());
            rest /= sweep.values.len();
        }
        let mut resolver = Resolver::new(&scope, &picks, Env::default());
        if !is_wanted(&scope, &mut resolver)? {
            continue;
        }
        let mut params = Vec::new();
        for name in sweeps.iter().map(|sweep| sweep.name.spelling()) {
            resolver.resolve(name)?;
            params.push((name.to_owned(), resolver.env.values[name].clone()));
        }
        let local_name = label(&template.base, &params);
        if !seen.insert(local_name.clone()) {
            continue;
        }
        if sketches.len() == limits::VARIANTS {
            return Err(too_many("variants", limits::VARIANTS));
        }
        let flags = flags(subject, &scope, &mut resolver, &picks)?;
        let name = format!("{}{local_name}{}", subject.prefix, subject.suffix);
        sketches.push(Sketch {
            name,
            local_name,
            size: params[params.len() - scales..].to_vec(),
            params,
            flags,
            picks: picks.clone(),
            ..template.clone()
        });
    }
    Ok(())
}
