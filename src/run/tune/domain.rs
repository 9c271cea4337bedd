//! Which of a file's spaces are tuned, and which of its variants only serve as their references.

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::search::{Grid, Point};
use crate::text::human;
use crate::variants::{Space, Spec, VariantName, Workload};

/// How far to count through a space's combinations for those that `where` allows.
const FIRST_COMBINATIONS: usize = 1 << 16;

pub struct Domain {
    /// A point's `grid` is a position among these.
    tuned: Vec<Space>,
    /// The others under the same `compare`, whatever `-k` says.
    references: Vec<Space>,
}

impl Domain {
    /// Those that `-k` allows and that have a sweep. If none has one, each is a space of one point.
    pub fn choose(spaces: &[Space], only: &[String]) -> Result<Self> {
        if let Some(name) = only.iter().find(|name| !spaces.iter().any(|space| answers_to(space, name))) {
            return Err(unknown(name, spaces));
        }
        check_compared_names(spaces)?;
        let is_chosen = |space: &Space| only.is_empty() || only.iter().any(|name| answers_to(space, name));
        let any_has_sweeps = spaces.iter().any(|space| is_chosen(space) && has_sweeps(space));
        let is_tuned = |space: &Space| is_chosen(space) && (has_sweeps(space) || !any_has_sweeps);
        let (tuned, mut references): (Vec<Space>, Vec<Space>) = spaces.iter().cloned().partition(is_tuned);
        let group = |space: &Space| first_specs(space).next()?.compare_group();
        let groups: Vec<usize> = tuned.iter().filter_map(group).collect();
        references.retain(|space| group(space).is_some_and(|own| groups.contains(&own)));
        Ok(Self { tuned, references })
    }

    pub fn workload(&self) -> &Workload {
        &self.tuned[0].workload
    }

    pub fn spaces(&self) -> &[Space] {
        &self.tuned
    }

    pub fn grids(&self) -> Vec<Grid> {
        self.tuned.iter().map(at_largest_size).collect()
    }

    /// `None` if it is no point of this domain.
    pub fn spec(&self, point: &Point) -> Result<Option<Spec>> {
        let Some(space) = self.tuned.get(point.grid) else { return Ok(None) };
        let lengths = space.lengths();
        let is_inside = point.picks.len() == lengths.len()
            && point.picks.iter().zip(lengths).all(|(&pick, length)| pick < length);
        if is_inside { space.at(&point.picks) } else { Ok(None) }
    }

    /// The points of each space, in the order in which a sweep would run them.
    pub fn first_points(&self) -> impl Iterator<Item = impl Iterator<Item = Point>> {
        let points = |(grid, space)| first_picks(space).map(move |picks| Point { grid, picks });
        self.tuned.iter().enumerate().map(points)
    }

    /// What runs beside the first points: the variants that `compare` holds them against.
    pub fn references(&self) -> Result<Vec<Spec>> {
        let mut specs = Vec::new();
        for space in &self.references {
            specs.extend(named_reference(space)?.or_else(|| first_specs(space).next()));
        }
        for space in &self.tuned {
            specs.extend(named_reference(space)?);
        }
        Ok(specs)
    }

    pub fn remarks(&self) -> Vec<Diagnostic> {
        let mut remarks = Vec::new();
        if !self.tuned.iter().any(has_sweeps) {
            let hint = "give it a space to search, as in `//@ define TILE in 8, 16, 32`";
            remarks.push(Diagnostic::warning("there is no sweep to tune").hint(hint));
        }
        if let Some(spec) = first_specs(&self.tuned[0]).next().filter(|spec| !spec.key.size().is_empty()) {
            let size = human::join(spec.key.size(), ", ");
            let note = Diagnostic::note(format!("only the largest size of the `scale` is tuned: {size}"));
            remarks.push(note.hint(format!("choose another with -e 'let {} = …'", spec.key.size()[0].name)));
        }
        remarks
    }
}

fn answers_to(space: &Space, name: &str) -> bool {
    space.template.name == name || space.template.timed_kernels().iter().any(|kernel| kernel == name)
}

fn unknown(name: &str, spaces: &[Space]) -> Diagnostic {
    if name.contains('[') {
        return Diagnostic::input(format!(
            "`{name}` is one point, and a tune takes a whole kernel or variant"
        ))
        .hint("leave out the brackets; -D NAME=VALUE holds a value fixed");
    }
    Diagnostic::input(format!("there is no kernel or variant `{name}`"))
        .suggest(name, spaces.iter().map(|space| space.template.name.as_str()))
}

/// A typo would leave the points without their reference.
fn check_compared_names(spaces: &[Space]) -> Result<()> {
    let templates = || spaces.iter().map(|space| space.template.name.as_str());
    for at in spaces[0].workload.directives.compare_lines().into_iter().flatten() {
        let name = VariantName::parse(at.spelling());
        if !name.is_some_and(|name| name.origin.is_some() || templates().any(|own| own == name.template)) {
            let error = at.error(format!("there is no variant `{}`", at.spelling()));
            return Err(error.suggest(at.spelling(), templates()));
        }
    }
    Ok(())
}

fn has_sweeps(space: &Space) -> bool {
    space.template.axes.iter().any(|axis| !axis.is_scale())
}

/// Each axis of a `scale`, with the pick of its greatest value.
fn largest_size(space: &Space) -> impl Iterator<Item = (usize, usize)> {
    let (grid, lengths) = (space.grid(), space.lengths());
    let scales = (0..lengths.len()).filter(|&axis| space.template.axes[axis].is_scale());
    scales.filter_map(move |axis| {
        let size = |pick: &usize| grid.number(axis, *pick).unwrap_or(0.0);
        Some((axis, (0..lengths[axis]).max_by(|a, b| size(a).total_cmp(&size(b)))?))
    })
}

/// The last sweep changes fastest.
fn first_picks(space: &Space) -> impl Iterator<Item = Vec<usize>> + use<> {
    at_largest_size(space).in_order(FIRST_COMBINATIONS)
}

fn at_largest_size(space: &Space) -> Grid {
    largest_size(space).fold(space.grid(), |grid, (axis, pick)| grid.pinned(axis, pick))
}

fn first_specs(space: &Space) -> impl Iterator<Item = Spec> {
    first_picks(space).filter_map(|picks| space.at(&picks).ok()?)
}

/// The point that a line like `compare k[FAST=0], k` puts first.
fn named_reference(space: &Space) -> Result<Option<Spec>> {
    let lines = space.workload.directives.compare_lines();
    let is_own =
        |at: &&Location| at.spelling().split_once('[').is_some_and(|(own, _)| own == space.template.name);
    let Some(at) = lines.iter().filter_map(|names| names.first()).find(is_own) else { return Ok(None) };
    let found = first_specs(space).find(|spec| spec.key.answers_to(at.spelling()));
    found.map(Some).ok_or_else(|| {
        at.error(format!("`{}` is not among the first points of its sweep", at.spelling()))
            .hint("name each swept value in order, and put those values first in their sweeps")
    })
}
