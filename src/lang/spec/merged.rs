//! The sections of one title in one script. They read as if they were one.

use super::section::{Call, Section, Title};
use super::sizes::{SectionKind, Sizes};
use super::timeline::Timeline;
use super::{Script, Step};

pub(super) struct MergedSections<'a> {
    sections: Vec<&'a Section>,
    pub kind: SectionKind,
}

impl<'a> MergedSections<'a> {
    pub fn new(script: &'a Script, title: &Title, kind: SectionKind) -> Self {
        Self { sections: script.titled(title), kind }
    }

    pub fn timeline(&self) -> Timeline<'a> {
        Timeline::of(&self.sections)
    }

    pub fn has_runs(&self) -> bool {
        self.sections.iter().any(|section| !section.runs.is_empty())
    }

    pub fn sizes(&self) -> Sizes {
        self.sections
            .iter()
            .fold(Sizes::default(), |earlier, section| Sizes::first_of([&section.sizes, &earlier]))
    }

    /// Sizes that stand among `run` lines are for those lines alone.
    pub fn general_sizes(&self) -> Sizes {
        if self.has_runs() { Sizes::default() } else { self.sizes() }
    }

    /// Each of its `setup` or `run` lines, with the sizes stated before it.
    fn calls(&self, of_section: fn(&Section) -> &[Call]) -> Vec<(&'a Call, Sizes)> {
        let (mut calls, mut earlier) = (Vec::new(), Sizes::default());
        for &section in &self.sections {
            calls.extend(
                of_section(section).iter().map(|call| (call, Sizes::first_of([&call.sizes, &earlier]))),
            );
            earlier = Sizes::first_of([&section.sizes, &earlier]);
        }
        calls
    }

    pub fn setups(&self) -> Vec<(&'a Call, Sizes)> {
        self.calls(|section| &section.setups)
    }

    /// Sizes stated after the last step can only be meant for the steps before them.
    pub fn runs(&self) -> Vec<(&'a Call, Sizes)> {
        let mut trailing = Sizes::default();
        for section in &self.sections {
            trailing = match section.calls().next() {
                Some(_) => section.trailing_sizes.clone(),
                None => Sizes::first_of([&section.sizes, &trailing]),
            };
        }
        let runs = self.calls(|section| &section.runs).into_iter();
        runs.map(|(call, before)| (call, Sizes::first_of([&before, &trailing]))).collect()
    }

    pub fn steps(&self) -> Vec<Step> {
        let (mut steps, mut earlier) = (Vec::new(), 0);
        for section in &self.sections {
            steps.extend(section.steps.iter().map(|step| step.after(earlier)));
            earlier += section.runs.len();
        }
        steps
    }
}
