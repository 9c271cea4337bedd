//! A variant's steps as they are written: each `run` or `setup` line with the NDRange in force there.

use super::scope::{Subject, kernel_section};
use super::sketch::{Sketch, run_section, step_sections};
use crate::diagnostic::Location;
use crate::lang::directive::{Directive, Range, Statement};
use crate::lang::expr::Expr;

/// A stated `global`, `local` or `offset`. No sizes stand for `local auto`.
#[derive(Clone, Copy)]
pub struct Stated<'a> {
    pub sizes: &'a [Expr],
    pub at: &'a Location,
}

/// One place that launches a kernel.
pub struct Site<'a> {
    pub kernel: &'a str,
    /// `None` binds by name.
    pub args: Option<&'a [Expr]>,
    pub at: Option<&'a Location>,
    pub is_setup: bool,
    pub global: Option<Stated<'a>>,
    pub local: Option<Stated<'a>>,
    pub offset: Option<Stated<'a>>,
}

pub enum Item<'a> {
    /// An index into the sites.
    Launch(usize),
    Swap(&'a [Location; 2]),
    Repeat {
        count: &'a Expr,
        counter: Option<&'a str>,
        body: Vec<Item<'a>>,
    },
}

pub struct Steps<'a> {
    /// Those of the setup come first.
    pub sites: Vec<Site<'a>>,
    pub setup: Vec<Item<'a>>,
    pub timed: Vec<Item<'a>>,
}

fn last_stated<'a>(directives: &[&'a Directive], wanted: Range) -> Option<Stated<'a>> {
    directives.iter().rev().find_map(|directive| match &directive.statement {
        Statement::Range(range, sizes) if *range == wanted => Some(Stated { sizes, at: &directive.at }),
        _ => None,
    })
}

struct Reader<'a> {
    subject: &'a Subject,
    sections: [Vec<&'a Directive>; 4],
    sites: Vec<Site<'a>>,
}

impl<'a> Steps<'a> {
    pub fn of(subject: &'a Subject, sketch: &'a Sketch) -> Self {
        let sections = step_sections(subject, &sketch.base);
        let mut reader = Reader { subject, sections: sections.clone(), sites: Vec::new() };
        let inherited = subject.scripts().into_iter().flat_map(|script| {
            sketch.kernels[..sketch.timed_kernels].iter().map(move |kernel| kernel_section(script, kernel))
        });
        let inherited: Vec<_> = inherited.filter(|section| !sections.contains(section)).collect();
        let mut setup = Vec::new();
        for (section, is_variant) in sections[..1]
            .iter()
            .chain(&inherited)
            .map(|section| (section, false))
            .chain(sections[1..].iter().map(|section| (section, true)))
        {
            let steps = (0..section.len()).filter(|&at| matches!(section[at].statement, Statement::Setup(_)));
            setup.extend(
                steps.collect::<Vec<_>>().into_iter().map(|at| reader.launch(section, at, is_variant)),
            );
        }
        let timed = match run_section(&sections) {
            Some(which) => reader.items(&sections[which], &mut 0, which > 0),
            None => vec![reader.add(
                Site {
                    kernel: &sketch.kernels[0],
                    args: None,
                    at: None,
                    is_setup: false,
                    global: None,
                    local: None,
                    offset: None,
                },
                &sections[1],
                true,
            )],
        };
        Self { sites: reader.sites, setup, timed }
    }
}

impl<'a> Reader<'a> {
    /// Reads up to the `end` of the current `repeat`, or of the section.
    fn items(&mut self, section: &[&'a Directive], next: &mut usize, is_own: bool) -> Vec<Item<'a>> {
        let mut items = Vec::new();
        while let Some(directive) = section.get(*next) {
            *next += 1;
            match &directive.statement {
                Statement::Run(_) => items.push(self.launch(section, *next - 1, is_own)),
                Statement::Swap(names) => items.push(Item::Swap(names)),
                Statement::Repeat { count, counter } => items.push(Item::Repeat {
                    count,
                    counter: counter.as_deref(),
                    body: self.items(section, next, is_own),
                }),
                Statement::End => break,
                _ => {}
            }
        }
        items
    }

    fn launch(&mut self, section: &[&'a Directive], at: usize, is_own: bool) -> Item<'a> {
        let directive = section[at];
        let call = directive.call().expect("a step is a `run` or a `setup`");
        let is_setup = matches!(directive.statement, Statement::Setup(_));
        // Sizes stated after the last step can only be meant for the steps before them.
        let trailing = section
            .iter()
            .rposition(|directive| directive.call().is_some())
            .map_or(&[][..], |last| &section[last + 1..]);
        let stated = [if is_setup { &[] } else { trailing }, &section[..at]].concat();
        self.add(
            Site {
                kernel: call.kernel.spelling(),
                args: call.args.as_deref(),
                at: Some(&directive.at),
                is_setup,
                global: None,
                local: None,
                offset: None,
            },
            &stated,
            is_own,
        )
    }

    /// `stated` is what the step's own section says up to it. `is_own` is false for the shared one.
    fn add(&mut self, site: Site<'a>, stated: &[&'a Directive], is_own: bool) -> Item<'a> {
        let [file, overrides] = self.subject.scripts();
        let [shared, own, overridden, own_overridden] = &self.sections;
        let (kernel, kernel_overridden) =
            (kernel_section(file, site.kernel), kernel_section(overrides, site.kernel));
        let has_steps = |section: &[&Directive]| {
            section.iter().any(|directive| matches!(directive.statement, Statement::Run(_)))
        };
        let unless_steps =
            |section: &'_ Vec<&'a Directive>| if has_steps(section) { Vec::new() } else { section.clone() };
        let (overridden, own_overridden, own) =
            (unless_steps(overridden), unless_steps(own_overridden), unless_steps(own));
        // The first of these that states a size gives it. A setup kernel's own section outranks all,
        // since sizes for the timed steps rarely suit it.
        let order: Vec<&[&Directive]> = match (site.is_setup, is_own) {
            (true, _) => vec![&kernel_overridden, &kernel, stated, &overridden, shared],
            (false, true) => vec![&own_overridden, &kernel_overridden, &overridden, stated, &kernel, shared],
            (false, false) => vec![&own_overridden, &kernel_overridden, &overridden, &own, &kernel, stated],
        };
        // A later `local` of the shared section belongs to the steps after a shared `setup`.
        let usable = |range: Range| {
            if site.is_setup && !is_own && range != Range::Global { order.len() - 2 } else { order.len() }
        };
        let find = |range: Range| {
            order[..usable(range)].iter().find_map(|directives| last_stated(directives, range))
        };
        self.sites.push(Site {
            global: find(Range::Global),
            local: find(Range::Local),
            offset: find(Range::Offset),
            ..site
        });
        Item::Launch(self.sites.len() - 1)
    }
}
