//! Puts sections together into what one kernel or `variant` runs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::merged::MergedSections;
use super::scope::{Definition, Scope};
use super::section::{Call, Title};
use super::sizes::{Precedence, SectionKind, SectionSizes, Sizes};
use super::timeline::LaterArg;
use super::values::{Picks, Resolver};
use super::{Directives, Step, distinct};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::directive::Passed;
use crate::lang::expr::{Env, Expr};

/// A variant, but for the values that its sweeps take.
#[derive(Debug)]
pub struct Template {
    /// That of its kernel or its `variant` section.
    pub name: String,
    pub title: Title,
    /// Those of its timed steps, then those of its setup.
    pub kernels: Vec<String>,
    timed_kernels: usize,
    pub scope: Scope,
    /// Its sweeps, then its scales.
    pub axes: Vec<Arc<Definition>>,
    /// How many values each axis has.
    pub lengths: Vec<usize>,
    pub setup: Vec<LaunchSite>,
    pub timed: Vec<LaunchSite>,
    /// The order in which the `timed` sites run.
    pub steps: Vec<Step>,
}

/// One place that launches a kernel.
#[derive(Clone, Debug)]
pub struct LaunchSite {
    pub kernel: String,
    pub args: Option<Arc<Passed>>,
    pub sizes: Sizes,
    /// As it is after the last step.
    pub scope: Arc<Scope>,
    /// The lines of that scope that apply only to later steps, in their order.
    pub later_args: Vec<LaterArg>,
    /// `None` where no `run` line is written.
    pub at: Option<Location>,
}

impl LaunchSite {
    /// What its call gives the parameter at this position.
    pub fn passed(&self, position: usize, name: &str) -> Option<&Expr> {
        self.args.as_ref()?.get(position, name)
    }

    /// Its scope without its later `arg` lines.
    pub fn scope_in_force(&self) -> Scope {
        let later: HashSet<_> = self.later_args.iter().map(|later| Arc::as_ptr(&later.arg)).collect();
        let mut scope = Scope::clone(&self.scope);
        scope.args.retain(|arg| !later.contains(&Arc::as_ptr(arg)));
        scope
    }
}

impl Template {
    pub fn timed_kernels(&self) -> &[String] {
        &self.kernels[..self.timed_kernels]
    }
}

impl Directives {
    fn has_variants(&self) -> bool {
        self.sections().any(|section| matches!(section.title, Title::Variant(_)))
    }

    /// Those of the source's `kernels` that are no `setup` step.
    fn without_setups<'a>(&self, kernels: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let setups: Vec<&Call> = self.sections().flat_map(|section| &section.setups).collect();
        kernels.filter(|kernel| setups.iter().all(|setup| setup.kernel.spelling() != *kernel)).collect()
    }

    /// The names of the kernels or `variant` sections that variants come from. `kernels` are those of
    /// the source; one that an `#if` may have switched off is listed too, if a directive names it.
    pub fn template_names<'a>(
        &'a self,
        kernels: &'a [String],
        may_be_off: impl Fn(&str) -> bool,
    ) -> Vec<&'a str> {
        let (mut variant_titles, mut kernel_titles) = (Vec::new(), Vec::new());
        for section in self.sections() {
            match &section.title {
                Title::Variant(name) => variant_titles.push(name.as_str()),
                Title::Kernel(name) => kernel_titles.push(name.as_str()),
                Title::Shared => {}
            }
        }
        if !variant_titles.is_empty() {
            return distinct(variant_titles);
        }
        if let Some(run) = self.overrides.shared().runs.first().or(self.file.shared().runs.first()) {
            return vec![run.kernel.spelling()];
        }
        let compared =
            self.sections().flat_map(|section| &section.compares).flatten().map(Location::spelling);
        let named = kernel_titles.into_iter().chain(compared).filter(|name| may_be_off(name));
        distinct(self.without_setups(kernels.iter().map(String::as_str).chain(named)))
    }

    /// Without a `run` beside it, another step would be passed over in silence.
    pub fn check_steps(&self) -> Result<()> {
        for section in self.sections().filter(|section| section.runs.is_empty()) {
            if let Some(at) = section.steps.first().and_then(Step::at) {
                return Err(at
                    .error("this has no effect, as its section has no `run` step")
                    .hint("list the steps, as in `repeat 10`, `run KERNEL`, `swap a, b`, `end`"));
            }
        }
        Ok(())
    }

    /// `kernels` are those of the source.
    pub fn template(&self, name: &str, kernels: &[String]) -> Result<Template> {
        let title =
            if self.has_variants() { Title::Variant(name.into()) } else { Title::Kernel(name.into()) };
        let layers = [
            MergedSections::new(&self.file, &Title::Shared, SectionKind::Shared),
            MergedSections::new(&self.file, &title, SectionKind::Own),
            MergedSections::new(&self.overrides, &Title::Shared, SectionKind::Own),
            MergedSections::new(&self.overrides, &title, SectionKind::Own),
        ];
        // Steps do not add up: those of the last section that has any replace the others.
        let listing = layers.iter().rfind(|sections| sections.has_runs());
        let runs = listing.map(MergedSections::runs).unwrap_or_default();
        let timed_kernels = match listing {
            Some(_) => distinct(runs.iter().map(|(call, _)| call.kernel.spelling())),
            None => vec![self.implied_kernel(name, &title, kernels)?],
        };

        // A step brings the `setup` lines of its kernel's section with it.
        let mut inherited = Vec::new();
        for script in self.scripts() {
            let titles = timed_kernels.iter().map(|&kernel| Title::Kernel(kernel.into()));
            inherited.extend(
                titles
                    .filter(|own| *own != title)
                    .map(|own| MergedSections::new(script, &own, SectionKind::Shared)),
            );
        }
        let setups = layers.iter().chain(&inherited).flat_map(MergedSections::setups);
        let all_kernels =
            distinct(timed_kernels.iter().copied().chain(setups.map(|(call, _)| call.kernel.spelling())));

        let mut sites = Sites {
            directives: self,
            name,
            title: &title,
            kernels: &all_kernels,
            scopes: HashMap::new(),
            later_args: later_args(layers.iter().chain(&inherited), listing),
        };
        let mut setup = Vec::new();
        for sections in layers[..1].iter().chain(&inherited).chain(&layers[1..]) {
            setup.extend(sections.setups().iter().map(|(call, here)| sites.setup(call, here, sections.kind)));
        }
        let (timed, steps) = match listing {
            Some(sections) => (
                runs.iter().map(|(call, here)| sites.run(call, here, sections.kind)).collect(),
                sections.steps(),
            ),
            None => (vec![sites.implied(timed_kernels[0], &layers[1].sizes())], vec![Step::Run(0)]),
        };

        let scope = self.scope(Some(name), &timed_kernels, &all_kernels[timed_kernels.len()..]);
        let mut axes: Vec<_> =
            scope.definitions_in_force().filter(|definition| definition.is_swept).cloned().collect();
        axes.sort_by_key(|axis| axis.is_scale());
        let scope = self.with_all_macros(scope);
        let lengths = axes.iter().map(|axis| length(axis, &axes, &scope)).collect::<Result<_>>()?;
        Ok(Template {
            name: name.to_owned(),
            title,
            kernels: all_kernels.iter().map(|&kernel| kernel.to_owned()).collect(),
            timed_kernels: timed_kernels.len(),
            scope,
            axes,
            lengths,
            setup,
            timed,
            steps,
        })
    }

    /// What a template without `run` lines runs: the kernel of its name, or the file's only one.
    fn implied_kernel<'a>(&self, name: &'a str, title: &Title, kernels: &'a [String]) -> Result<&'a str> {
        if matches!(title, Title::Kernel(_)) {
            return Ok(name);
        }
        match self.without_setups(kernels.iter().map(String::as_str))[..] {
            [only] => Ok(only),
            ref candidates if candidates.contains(&name) => Ok(name),
            _ => {
                let at = self
                    .sections()
                    .find(|section| section.title == *title)
                    .and_then(|section| section.at.as_ref());
                Err(Diagnostic::input(format!("variant `{name}` has no steps"))
                    .at(at)
                    .hint("add `run KERNEL` after it"))
            }
        }
    }
}

/// It must be the same whatever values the other `axes` take.
fn length(axis: &Definition, axes: &[Arc<Definition>], scope: &Scope) -> Result<usize> {
    for range in axis.values.iter().filter(|entry| entry.is_range()) {
        let is_swept = |name: &&str| match *name == axis.name() {
            // Its own name stands for its earlier value.
            true => scope.definitions.iter().filter(|own| own.name() == *name && own.is_swept).count() > 1,
            false => axes.iter().any(|other| other.name() == *name),
        };
        if let Some(name) = scope.names_behind(range).into_iter().find(is_swept) {
            let error = range.at.error(format!("a range cannot depend on `{name}`, which is swept"));
            return Err(error.hint("give it fixed ends, and drop values with `where`"));
        }
    }
    Resolver::new(scope, &Picks::new(), Env::default()).count(axis.name())
}

/// The `arg` lines after each call. A `setup` of another section comes before all that `listing` has.
fn later_args<'a>(
    all: impl Iterator<Item = &'a MergedSections<'a>>,
    listing: Option<&MergedSections>,
) -> HashMap<*const Call, Vec<LaterArg>> {
    let listed = listing.map(|sections| sections.timeline().later_args()).unwrap_or_default();
    let after_first = listed.first().map(|(_, later)| later.clone()).unwrap_or_default();
    let mut found = HashMap::new();
    for sections in all.filter(|sections| listing.is_none_or(|listing| !std::ptr::eq(*sections, listing))) {
        for (call, own) in sections.timeline().later_args() {
            found.insert(std::ptr::from_ref(call), [own, after_first.clone()].concat());
        }
    }
    found.extend(listed.into_iter().map(|(call, later)| (std::ptr::from_ref(call), later)));
    found
}

/// Makes the launch sites of one template.
struct Sites<'a> {
    directives: &'a Directives,
    name: &'a str,
    title: &'a Title,
    kernels: &'a [&'a str],
    scopes: HashMap<String, Arc<Scope>>,
    later_args: HashMap<*const Call, Vec<LaterArg>>,
}

impl Sites<'_> {
    fn setup(&mut self, call: &Call, here: &Sizes, kind: SectionKind) -> LaunchSite {
        let [command, file] = &self.section_sizes(call.kernel.spelling());
        self.written(call, Precedence { command, file, here }.of_setup(kind))
    }

    fn run(&mut self, call: &Call, here: &Sizes, kind: SectionKind) -> LaunchSite {
        let kernel = call.kernel.spelling();
        let [command, file] = &mut self.section_sizes(kernel);
        // A step among the overrides for its own kernel must not take the sizes of a later step.
        let overrides = MergedSections::new(&self.directives.overrides, self.title, kind);
        if *self.title == Title::Kernel(kernel.into()) && overrides.has_runs() {
            command.kernel = here.clone();
        }
        self.written(call, Precedence { command, file, here }.of_run(kind))
    }

    fn implied(&mut self, kernel: &str, here: &Sizes) -> LaunchSite {
        let [command, file] = &self.section_sizes(kernel);
        let sizes = Precedence { command, file, here }.of_run(SectionKind::Own);
        let scope = self.scope(kernel);
        LaunchSite { kernel: kernel.to_owned(), args: None, sizes, scope, later_args: Vec::new(), at: None }
    }

    fn written(&mut self, call: &Call, sizes: Sizes) -> LaunchSite {
        let kernel = call.kernel.spelling();
        let (args, at) = (call.args.clone(), Some(call.at.clone()));
        let (scope, later_args) = (self.scope(kernel), self.later_args(call));
        LaunchSite { kernel: kernel.to_owned(), args, sizes, scope, later_args, at }
    }

    /// A step for which nothing else states a name takes the first `arg` after it.
    fn later_args(&self, call: &Call) -> Vec<LaterArg> {
        let all = &self.later_args[&std::ptr::from_ref(call)];
        if all.is_empty() {
            return Vec::new();
        }
        let own = self.directives.scope(Some(self.name), &[call.kernel.spelling()], &[]);
        let is_restated = |later: &&LaterArg| {
            let mut earlier = own.args.iter().take_while(|arg| !Arc::ptr_eq(arg, &later.arg));
            !later.is_first
                || own.definition(later.name()).is_some()
                || earlier.any(|arg| {
                    arg.name.spelling() == later.name() && arg.is_override <= later.arg.is_override
                })
        };
        all.iter().filter(is_restated).cloned().collect()
    }

    /// Those of the command line, then those of the file.
    fn section_sizes(&self, kernel: &str) -> [SectionSizes; 2] {
        let Directives { file, overrides } = self.directives;
        let sections = |script, title: &Title| MergedSections::new(script, title, SectionKind::Own);
        let kernel = Title::Kernel(kernel.to_owned());
        let command = SectionSizes {
            shared: sections(overrides, &Title::Shared).general_sizes(),
            kernel: sections(overrides, &kernel).sizes(),
            variant: sections(overrides, self.title).general_sizes(),
        };
        let file = SectionSizes {
            shared: file.shared().sizes.clone(),
            kernel: sections(file, &kernel).sizes(),
            variant: sections(file, self.title).general_sizes(),
        };
        [command, file]
    }

    fn scope(&mut self, kernel: &str) -> Arc<Scope> {
        let Self { directives, name, kernels, .. } = *self;
        let make = || {
            let other: Vec<&str> = kernels.iter().copied().filter(|other| *other != kernel).collect();
            Arc::new(directives.with_all_macros(directives.scope(Some(name), &[kernel], &other)))
        };
        self.scopes.entry(kernel.to_owned()).or_insert_with(make).clone()
    }
}
