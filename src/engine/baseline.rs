//! Puts the variants in order, and decides which each is compared with.

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::directive::Statement;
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
    /// The earlier variants that could be its baseline, best first.
    pub candidates: Vec<usize>,
    /// The first candidate is its namesake, and no other will do if that one fails.
    pub has_namesake: bool,
}

/// The `compare` lines in force. Those of the command line replace the file's.
fn compare_lines(subject: &Subject) -> Vec<&[Location]> {
    let lines = subject.scripts().map(|script| {
        script
            .directives()
            .filter_map(|directive| {
                if let Statement::Compare(names) = &directive.statement { Some(&names[..]) } else { None }
            })
            .collect::<Vec<_>>()
    });
    lines.into_iter().rfind(|lines| !lines.is_empty()).unwrap_or_default()
}

/// A subject's variants in the order of its `compare` lines, then of its source.
pub fn arrange(
    index: usize,
    subject: &Subject,
    sketches: Vec<Sketch>,
    is_implied: bool,
) -> Result<Vec<Entrant>> {
    let lines = compare_lines(subject);
    let is_unknown = |name: &&Location| {
        !subject.is_lenient && !sketches.iter().any(|sketch| sketch.is_called(name.spelling()))
    };
    // A name of one point of a sweep may have been overridden away, or be that of another file.
    if let Some(name) = lines
        .iter()
        .copied()
        .flatten()
        .filter(|name| {
            !name.spelling().contains([':', '@']) && subject.overrides.is_empty()
                || !name.spelling().contains(['[', ':', '@'])
        })
        .find(is_unknown)
    {
        return Err(name.error(format!("there is no variant `{}`", name.spelling())).suggest(
            name.spelling(),
            sketches.iter().flat_map(|sketch| [sketch.base.as_str(), &sketch.local_name]),
        ));
    }
    let place = |sketch: &Sketch| {
        lines.iter().enumerate().find_map(|(line, names)| {
            if names.is_empty() {
                Some((line, 0))
            } else {
                Some((line, names.iter().position(|name| sketch.is_called(name.spelling()))?))
            }
        })
    };
    let mut placed: Vec<_> = sketches.into_iter().map(|sketch| (place(&sketch), sketch)).collect();
    placed.sort_by_key(|(place, _)| place.unwrap_or((usize::MAX, 0)));
    let entrant = |(place, sketch): (Option<(usize, usize)>, Sketch)| Entrant {
        subject: index,
        sketch,
        group: place.map(|(line, _)| line).or(is_implied.then_some(0)),
        point: 0,
        candidates: Vec::new(),
        has_namesake: false,
    };
    Ok(placed.into_iter().map(entrant).collect())
}

/// Keeps what `-k` names: variants, or failing that the variants that run a kernel.
pub fn select(entrants: Vec<Entrant>, names: &[String]) -> Result<Vec<Entrant>> {
    let mut is_kept = vec![names.is_empty(); entrants.len()];
    for name in names {
        let find = |matches: fn(&Sketch, &str) -> bool| {
            Some((0..entrants.len()).filter(|&at| matches(&entrants[at].sketch, name)).collect::<Vec<_>>())
                .filter(|found| !found.is_empty())
        };
        let unknown = || {
            Diagnostic::input(format!("there is no kernel or variant `{name}`"))
                .suggest(name, entrants.iter().map(|entrant| entrant.sketch.base.as_str()))
        };
        find(Sketch::is_called)
            .or_else(|| find(Sketch::runs))
            .ok_or_else(unknown)?
            .into_iter()
            .for_each(|at| is_kept[at] = true);
    }
    Ok(entrants
        .into_iter()
        .zip(is_kept)
        .filter_map(|(entrant, is_kept)| is_kept.then_some(entrant))
        .collect())
}

/// Groups the variants by problem size, and lists each one's possible baselines. `is_elder` tells
/// whether the first subject holds the baselines of the second.
pub fn pair_up(entrants: &mut [Entrant], is_elder: impl Fn(usize, usize) -> bool) {
    let mut sizes = Vec::new();
    for entrant in entrants.iter_mut() {
        entrant.point = sizes.iter().position(|size| *size == entrant.sketch.size).unwrap_or_else(|| {
            sizes.push(entrant.sketch.size.clone());
            sizes.len() - 1
        });
    }
    entrants.sort_by_key(|entrant| entrant.point);
    for at in 0..entrants.len() {
        let own = &entrants[at];
        let peers = || (0..at).filter(|&other| entrants[other].point == own.point);
        let namesake = peers().find(|&other| {
            entrants[other].sketch.local_name == own.sketch.local_name
                && is_elder(entrants[other].subject, own.subject)
        });
        let others = peers().filter(|&other| own.group.is_none() || entrants[other].group == own.group);
        (entrants[at].candidates, entrants[at].has_namesake) = (
            namesake.map_or_else(|| others.take(256).collect(), |namesake| vec![namesake]),
            namesake.is_some(),
        );
    }
}
