//! The combinations that one kernel or `variant` can be run with.

use std::sync::Arc;

use super::compared::{CompareGroups, ComparePlace};
use super::flags::flags;
use super::{Param, VariantKey, Workload};
use crate::build::Flags;
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::expr::{Env, Expr, Value};
use crate::lang::{DefinitionKind, Picks, Resolver, Template, Title};

/// A variant as far as it is known before anything is built.
#[derive(Clone, Debug)]
pub struct Spec {
    pub key: VariantKey,
    pub workload: Arc<Workload>,
    pub template: Arc<Template>,
    pub picks: Picks,
    pub flags: Flags,
    /// Where a `compare` names it. Its outputs must then agree with the others of its group.
    pub compared: Option<ComparePlace>,
}

impl Spec {
    /// The variants of one group must agree. Several files are compared even without `compare`.
    pub fn compare_group(&self) -> Option<usize> {
        match self.compared {
            Some(place) => Some(place.line),
            None => self.key.file.as_ref().map(|_| 0),
        }
    }

    /// The value that a swept name takes, as a directive would state it.
    pub fn written(&self, name: &str) -> Option<String> {
        let written = Resolver::new(&self.template.scope, &self.picks, Env::default()).written(name);
        Some(written.ok()??.text().to_owned())
    }

    /// Equal for the points of one sweep at one problem size.
    pub fn sweep(&self) -> (usize, &str, &[Param]) {
        (self.workload.index, &self.key.template, self.key.size())
    }

    pub fn runs(&self, kernel: &str) -> bool {
        self.template.timed_kernels().iter().any(|own| own == kernel)
    }
}

#[derive(Clone, Debug)]
pub struct Space {
    pub workload: Arc<Workload>,
    pub template: Arc<Template>,
    groups: Arc<CompareGroups>,
}

impl Space {
    /// Those of a workload whose source has these `kernels`, in its order.
    pub fn all_of(workload: &Arc<Workload>, kernels: &[String]) -> Result<Vec<Self>> {
        let directives = &workload.directives;
        check_kernel_names(workload, kernels)?;
        directives.check_steps()?;
        let names = directives.template_names(kernels, |name| workload.code.may_switch_off(name));
        if names.is_empty() {
            return Err(no_kernel(workload));
        }
        let groups = Arc::new(CompareGroups::new(&directives.compare_lines()));
        let space = |name| {
            let template = directives.template(name, kernels)?.into();
            Ok(Self { workload: workload.clone(), template, groups: groups.clone() })
        };
        names.into_iter().map(space).collect()
    }

    /// How many values each axis has.
    pub fn lengths(&self) -> Vec<usize> {
        self.template.lengths.clone()
    }

    /// How many combinations there are before `where` drops any; `None` if too many to count.
    pub fn combinations(&self) -> Option<usize> {
        self.lengths().into_iter().try_fold(1usize, usize::checked_mul)
    }

    /// The combination with this number, unless a `where` drops it. The last axis changes fastest.
    pub fn point(&self, mut number: usize) -> Result<Option<Spec>> {
        let mut picks = self.lengths();
        for pick in picks.iter_mut().rev() {
            (*pick, number) = (number % *pick, number / *pick);
        }
        self.at(&picks)
    }

    /// The combination with these picks, one for each axis, unless a `where` drops it.
    pub fn at(&self, picks: &[usize]) -> Result<Option<Spec>> {
        let Self { workload, template, groups } = self;
        let names = template.axes.iter().map(|axis| axis.name().to_owned());
        let picks: Picks = names.zip(picks.iter().copied()).collect();
        let mut resolver = Resolver::new(&template.scope, &picks, Env::default());
        for condition in &template.scope.conditions {
            if !resolver.holds(&condition.test)? {
                return Ok(None);
            }
        }
        let mut key = VariantKey { template: template.name.clone(), ..workload.place.clone() };
        for axis in &template.axes {
            resolver.resolve(axis.name())?;
            let value = match resolver.written(axis.name())? {
                Some(written) if axis.kind == DefinitionKind::Define && reads_better_as_written(&written) => {
                    Value::Word(written.text().to_owned())
                }
                _ => resolver.env.values[axis.name()].clone(),
            };
            key.params.push(Param::new(axis.name(), value, axis.is_scale()));
        }
        let flags = flags(&workload.directives, &template.scope, &mut resolver)?;
        let compared = groups.place_of(&key);
        Ok(Some(Spec { key, workload: workload.clone(), template: template.clone(), picks, flags, compared }))
    }
}

/// A variant is called `k[C='a']`, and not `k[C=97]`.
fn reads_better_as_written(value: &Expr) -> bool {
    value.descendants().iter().any(|part| part.is_character() || part.is_hex_float())
}

fn no_kernel(workload: &Workload) -> Diagnostic {
    Diagnostic::input(format!("{} has no kernel to run", workload.code.main.name))
        .hint("a kernel starts like this: kernel void name(global float *out) { … }")
}

/// So that a typo never passes in silence.
fn check_kernel_names(workload: &Workload, kernels: &[String]) -> Result<()> {
    let sections = || workload.directives.sections();
    let titled =
        sections().filter(|section| matches!(section.title, Title::Kernel(_)) && !workload.is_lenient);
    let titles = titled.filter_map(|section| section.at.as_ref());
    let called = sections().flat_map(|section| section.calls()).map(|call| &call.kernel);
    for at in titles.chain(called) {
        let name = at.spelling();
        if !kernels.iter().any(|kernel| kernel == name) && !workload.code.may_switch_off(name) {
            let error = at.error(format!("there is no kernel `{name}`"));
            return Err(error.suggest(name, kernels.iter().map(String::as_str)));
        }
    }
    Ok(())
}
