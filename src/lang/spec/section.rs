//! Lowers the directives of one section. This is the one place that asks what kind each is.

use std::fmt;
use std::sync::Arc;

use super::scope::{Condition, Definition, DefinitionKind, Scope};
use super::sizes::{Sizes, StatedSize};
use super::steps::Step;
use crate::diagnostic::{Location, Result};
use crate::host::limits;
use crate::lang::directive::{self, Arg, Directive, Key, Passed, Statement, Sweep, Variation};
use crate::lang::expr::Expr;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Title {
    /// Before the first `kernel` or `variant`.
    #[default]
    Shared,
    Kernel(String),
    Variant(String),
}

/// As the directive that opens the section.
impl fmt::Display for Title {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shared => Ok(()),
            Self::Kernel(name) => write!(f, "kernel {name}"),
            Self::Variant(name) => write!(f, "variant {name}"),
        }
    }
}

/// One directive as text, for what edits directives.
#[derive(Clone, Debug)]
pub struct Line {
    pub key: Option<Key>,
    pub is_in_loop: bool,
    /// It is a step with an expression, though no launch.
    pub takes_values: bool,
    pub at: Location,
}

/// A `run` or `setup` line.
#[derive(Clone, Debug)]
pub struct Call {
    pub kernel: Location,
    pub args: Option<Arc<Passed>>,
    /// What its section has stated before it.
    pub(super) sizes: Sizes,
    pub at: Location,
}

/// A name that has to exist in the kernels.
#[derive(Clone, Debug)]
pub enum Reference {
    Parameter(Location),
    Buffer { name: String, at: Location },
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub title: Title,
    /// The name in its title.
    pub at: Option<Location>,
    pub lines: Vec<Line>,
    pub scope: Scope,
    /// The last of each kind.
    pub sizes: Sizes,
    /// The same among the lines after the last call.
    pub(super) trailing_sizes: Sizes,
    pub setups: Vec<Call>,
    pub runs: Vec<Call>,
    pub(super) steps: Vec<Step>,
    /// The names of each `compare`; none stand for all.
    pub compares: Vec<Vec<Location>>,
    pub references: Vec<Reference>,
    pub(super) hints: Vec<String>,
    pub(super) variations: Vec<Variation>,
}

impl Section {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.setups.iter().chain(&self.runs)
    }
}

/// A `repeat` whose `end` is still to come.
struct OpenLoop {
    count: Arc<Expr>,
    counter: Option<String>,
    /// The steps before it, at the depth around it.
    outer: Vec<Step>,
    at: Location,
}

struct Lowering {
    section: Section,
    open: Vec<OpenLoop>,
    is_override: bool,
}

/// One result for each section. After an error, the rest of its section is passed over.
pub(super) fn lower(directives: Vec<Directive>, is_override: bool) -> Vec<Result<Section>> {
    let start = |title, at| Lowering {
        section: Section { title, at, ..Section::default() },
        open: Vec::new(),
        is_override,
    };
    let mut sections = Vec::new();
    let mut current = Ok(start(Title::Shared, None));
    for directive in directives {
        let (title, name) = match &directive.statement {
            Statement::Kernel(name) => (Title::Kernel(name.spelling().to_owned()), name),
            Statement::Variant(name) => (Title::Variant(name.spelling().to_owned()), name),
            _ => {
                current = current.and_then(|mut lowering| lowering.add(directive).map(|()| lowering));
                continue;
            }
        };
        sections.push(std::mem::replace(&mut current, Ok(start(title, Some(name.clone())))));
    }
    sections.push(current);
    sections.into_iter().map(|lowering| lowering?.finish()).collect()
}

impl Lowering {
    fn add(&mut self, Directive { statement, at }: Directive) -> Result<()> {
        let section = &mut self.section;
        let takes_values = matches!(statement, Statement::Fill(..) | Statement::Until(_));
        let is_in_loop = !self.open.is_empty();
        section.lines.push(Line { key: statement.key(), is_in_loop, takes_values, at: at.clone() });
        let scope = &mut section.scope;
        let buffer =
            |name: &Location| Reference::Buffer { name: name.spelling().to_owned(), at: name.clone() };
        match statement {
            Statement::Let(sweep) => self.define(DefinitionKind::Let, sweep, at),
            Statement::Function(function) => scope.functions.define(function),
            Statement::Define(sweep) => self.define(DefinitionKind::Define, sweep, at),
            Statement::Scale(sweep) => self.define(DefinitionKind::Scale, sweep, at),
            Statement::Where(test) => scope.conditions.push(Condition { test, at }.into()),
            Statement::Options(words) => scope.options.extend(words),
            Statement::Size(kind, sides) => {
                scope.step_expressions.extend(sides.iter().cloned().map(Arc::new));
                let size = Arc::new(StatedSize { sides, at });
                section.sizes.set(kind, size.clone());
                section.trailing_sizes.set(kind, size);
            }
            Statement::Arg(arg) => {
                section.references.push(Reference::Parameter(arg.name.clone()));
                let is_among_steps = !section.steps.is_empty() || !section.setups.is_empty() || is_in_loop;
                scope.args.push(Arg { is_override: self.is_override, is_among_steps, ..arg }.into());
            }
            Statement::Run(call) => {
                let call = self.call(call, at);
                self.section.steps.push(Step::Run(self.section.runs.len()));
                self.section.runs.push(call);
            }
            Statement::Setup(_) if !self.open.is_empty() => {
                let error = at.error("a `setup` step runs once, so it cannot be repeated");
                return Err(error.hint("move it before the `repeat`"));
            }
            Statement::Setup(_)
                if Step::all(&section.steps).iter().any(|step| step.overwritten().is_some()) =>
            {
                let error =
                    at.error("a `setup` step runs before all others, so no `fill` or `copy` can come first");
                return Err(error.hint("move it up, and give its buffers their first values with `arg`"));
            }
            Statement::Setup(call) => {
                let call = self.call(call, at);
                self.section.setups.push(call);
            }
            Statement::Repeat { count, counter } => self.open_loop(count.into(), counter, at)?,
            Statement::End => self.close_loop(None, &at)?,
            Statement::Until(test) => self.close_loop(Some(test.into()), &at)?,
            Statement::Fill(name, value) => {
                section.references.push(buffer(&name));
                let value = Arc::new(value);
                scope.step_expressions.extend([Expr::of_name(&name).into(), value.clone()]);
                section.steps.push(Step::Fill { name, value, at });
            }
            Statement::Copy(names) => {
                section.references.extend(names.iter().map(buffer));
                scope.step_expressions.extend(names.iter().map(|name| Expr::of_name(name).into()));
                section.steps.push(Step::Copy { names, at });
            }
            Statement::Swap(names) => {
                section.references.extend(names.iter().map(buffer));
                scope.swaps.push(names.clone());
                section.steps.push(Step::Swap { names, at });
            }
            Statement::Scratch(names) => {
                section.references.extend(names.iter().map(buffer));
                scope.scratch.extend(names);
            }
            Statement::Unordered(names) => {
                section.references.extend(names.iter().map(buffer));
                scope.unordered.extend(names);
            }
            Statement::View(name, view) => {
                section.references.push(buffer(&name));
                scope.views.push((name, view));
            }
            Statement::Compare(names) => section.compares.push(names),
            Statement::Expect(expect) => {
                if let Some(path) = expect.result.path() {
                    let (name, at) = (path[0].to_owned(), expect.result.at.clone());
                    section.references.push(Reference::Buffer { name, at });
                }
                scope.expects.push(expect.into());
            }
            Statement::Tolerance(tolerance) => scope.tolerance = Some(tolerance),
            Statement::Bytes(amount) => scope.bytes.push(amount.into()),
            Statement::Flops(amount) => scope.flops.push(amount.into()),
            Statement::Require(all) => scope.requirements.extend(all.into_iter().map(Arc::new)),
            Statement::Hint(text) => section.hints.push(text),
            Statement::Vary(variation) => section.variations.push(variation),
            Statement::Kernel(_) | Statement::Variant(_) => unreachable!("a title starts another section"),
        }
        Ok(())
    }

    fn define(&mut self, kind: DefinitionKind, Sweep { name, values, is_swept }: Sweep, at: Location) {
        let definition = Definition { kind, name, values, is_swept, is_override: self.is_override, at };
        self.section.scope.definitions.push(definition.into());
    }

    fn call(&mut self, directive::Call { kernel, args }: directive::Call, at: Location) -> Call {
        let section = &mut self.section;
        section.scope.step_expressions.extend(args.iter().flat_map(Passed::all).cloned().map(Arc::new));
        section.trailing_sizes = Sizes::default();
        Call { kernel, args: args.map(Arc::new), sizes: section.sizes.clone(), at }
    }

    fn open_loop(&mut self, count: Arc<Expr>, counter: Option<String>, at: Location) -> Result<()> {
        if self.open.len() == limits::NESTING {
            return Err(at.error(format!("`repeat` is nested more than {} deep", limits::NESTING)));
        }
        self.section.scope.step_expressions.push(count.clone());
        self.open.push(OpenLoop { count, counter, outer: std::mem::take(&mut self.section.steps), at });
        Ok(())
    }

    fn close_loop(&mut self, until: Option<Arc<Expr>>, end: &Location) -> Result<()> {
        let Some(OpenLoop { count, counter, outer, at }) = self.open.pop() else {
            return Err(match until {
                Some(_) => end
                    .error("this `until` closes no `repeat`")
                    .hint("start the loop with `repeat 1000`, its most rounds"),
                None => end
                    .error("this `end` closes no `repeat`")
                    .hint("a section needs no `end`: it lasts until the next one"),
            });
        };
        self.section.scope.step_expressions.extend(until.clone());
        let body = std::mem::replace(&mut self.section.steps, outer);
        self.section.steps.push(Step::Repeat { count, counter, body, until, at });
        Ok(())
    }

    fn finish(self) -> Result<Section> {
        match self.open.last() {
            Some(open) => Err(open
                .at
                .error("this `repeat` is never closed")
                .hint("add `end` or `until` after its last step")),
            None => Ok(self.section),
        }
    }
}
