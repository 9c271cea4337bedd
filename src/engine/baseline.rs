//! Puts the variants in order, and decides which each may be compared with.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::directive::{Script, Statement};
use crate::plan::{Sketch, Subject};

/// One variant to run.
#[derive(Clone, Debug)]
pub struct Entrant {
    pub subject: usize,
    pub sketch: Sketch,
    /// Which `compare` it stands under. Its outputs must then agree.
    pub group: Option<usize>,
    /// Which problem size it has, counted from 0.
    pub point: usize,
    /// The earlier variants of that size, among which is its baseline.
    pub candidates: Range<usize>,
    /// Its like in the old revision, the first file or on the first device. If there is one, no
    /// other baseline will do.
    pub namesake: Option<usize>,
}

/// The names of one `compare` line; none stand for all.
type Line<'a> = &'a [Location];

fn compare_lines_of(script: &Script) -> Vec<Line<'_>> {
    let lines = script.directives().filter_map(|directive| match &directive.statement {
        Statement::Compare(names) => Some(&names[..]),
        _ => None,
    });
    lines.collect()
}

/// The `compare` lines in force. Those of the command line replace the file's.
fn compare_lines(subject: &Subject) -> Vec<Line<'_>> {
    subject.scripts().into_iter().map(compare_lines_of).rfind(|lines| !lines.is_empty()).unwrap_or_default()
}

fn check_names(subject: &Subject, lines: &[Line], sketches: &[Sketch]) -> Result<()> {
    for at in lines.iter().copied().flatten() {
        let name = at.spelling();
        let is_elsewhere = subject.is_lenient || name.contains([':', '@']);
        let may_be_overridden = name.contains('[') && !subject.overrides.is_empty();
        if !is_elsewhere && !may_be_overridden && !sketches.iter().any(|sketch| sketch.is_called(name)) {
            let known = sketches.iter().flat_map(|sketch| [sketch.base.as_str(), &sketch.local_name]);
            return Err(at.error(format!("there is no variant `{name}`")).suggest(name, known));
        }
    }
    Ok(())
}

/// The first line that names a variant, and the variant's position in it.
fn place(sketch: &Sketch, lines: &[Line]) -> Option<(usize, usize)> {
    lines.iter().enumerate().find_map(|(line, names)| match names {
        [] => Some((line, 0)),
        _ => Some((line, names.iter().position(|name| sketch.is_called(name.spelling()))?)),
    })
}

/// A subject's variants in the order of its `compare` lines, then of its source.
pub fn arrange(
    index: usize,
    subject: &Subject,
    mut sketches: Vec<Sketch>,
    implies_compare: bool,
) -> Result<Vec<Entrant>> {
    let lines = compare_lines(subject);
    check_names(subject, &lines, &sketches)?;
    sketches.sort_by_cached_key(|sketch| place(sketch, &lines).unwrap_or((usize::MAX, 0)));
    let entrant = |sketch: Sketch| Entrant {
        subject: index,
        group: place(&sketch, &lines).map(|(line, _)| line).or(implies_compare.then_some(0)),
        sketch,
        point: 0,
        candidates: 0..0,
        namesake: None,
    };
    Ok(sketches.into_iter().map(entrant).collect())
}

/// Keeps what `-k` names: variants, or failing that the variants that run a kernel.
pub fn select(mut entrants: Vec<Entrant>, names: &[String]) -> Result<Vec<Entrant>> {
    let sketches = || entrants.iter().map(|entrant| &entrant.sketch);
    let (variants, kernels): (Vec<_>, Vec<_>) =
        names.iter().partition(|name| sketches().any(|sketch| sketch.is_called(name)));
    if let Some(name) = kernels.iter().find(|name| !sketches().any(|sketch| sketch.runs(name))) {
        return Err(Diagnostic::input(format!("there is no kernel or variant `{name}`"))
            .suggest(name, sketches().map(|sketch| sketch.base.as_str())));
    }
    entrants.retain(|Entrant { sketch, .. }| {
        names.is_empty()
            || variants.iter().any(|name| sketch.is_called(name))
            || kernels.iter().any(|name| sketch.runs(name))
    });
    Ok(entrants)
}

/// Groups the variants by problem size, and finds each one's possible baselines. `is_elder` tells
/// whether the first subject holds the baselines of the second.
pub fn pair_up(entrants: &mut [Entrant], is_elder: impl Fn(usize, usize) -> bool) {
    let mut sizes = Vec::new();
    for entrant in entrants.iter_mut() {
        entrant.point = sizes.iter().position(|size| *size == entrant.sketch.size).unwrap_or(sizes.len());
        if entrant.point == sizes.len() {
            sizes.push(entrant.sketch.size.clone());
        }
    }
    entrants.sort_by_key(|entrant| entrant.point);
    for at in 0..entrants.len() {
        let own = &entrants[at];
        let candidates = entrants.partition_point(|other| other.point < own.point)..at;
        let is_namesake = |other: &Entrant| {
            is_elder(other.subject, own.subject) && other.sketch.local_name == own.sketch.local_name
        };
        entrants[at].namesake = candidates.clone().find(|&other| is_namesake(&entrants[other]));
        entrants[at].candidates = candidates;
    }
}
