//! Finds the launch, the group and the statement that a question names.

use super::outline::Outline;
use crate::analysis::replay::{Items, Pipeline};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::plan::Plan;
use crate::results::debug::Line;
use crate::source::syntax::StmtKind;
use crate::text::human;

/// The whole line, if the files have it.
pub fn locate(plan: &Plan, line: &Line) -> Result<Location> {
    let files = plan.program.code.files();
    let file = match &line.file {
        None => &files[0],
        Some(name) => {
            let is_meant = |own: &str| own == name || std::path::Path::new(own).ends_with(name);
            files.iter().find(|file| is_meant(&file.name)).ok_or_else(|| {
                Diagnostic::input(format!("the program has no file {name}"))
                    .suggest(name, files.iter().map(|file| &*file.name))
            })?
        }
    };
    match file.text.lines().count() {
        count if (1..=count).contains(&line.number) => Ok(file.line(line.number)),
        count => Err(Diagnostic::input(format!("{} has no line {}", file.name, line.number))
            .hint(format!("choose one from 1 to {count}"))),
    }
}

/// The first that starts on the line, or else the one that runs on through it.
pub fn stop_on(outline: &Outline, plan: &Plan, line: &Location) -> Option<usize> {
    let stops = || outline.stops.iter().enumerate();
    let starting = stops().filter(|(_, stop)| stop.at.is_on_line_of(line));
    let first = starting.min_by_key(|(_, stop)| stop.kind == StmtKind::Do);
    let continued = || {
        stops().rfind(|(_, stop)| {
            let tokens = outline.tree.statement(stop.id).tokens.clone();
            let head = tokens
                .take_while(|&token| token < stop.body.start)
                .map(|at| outline.tree.tokens[at as usize]);
            stop.at.file == line.file
                && stop.at.line < line.line
                && head.map(|token| plan.program.unit.locate(token)).any(|at| at.is_on_line_of(line))
        })
    };
    first.or_else(continued).map(|(position, _)| position)
}

fn outline<'a>(plan: &'a Plan, kernel: &str) -> Outline<'a> {
    Outline::of(&plan.program.tree, &plan.program.unit, kernel)
}

/// The first timed launch whose kernel has the line, or else the first of the setup.
pub fn launch_with(plan: &Plan, pipeline: &Pipeline, line: &Location) -> Option<usize> {
    let kernels = plan.kernels();
    let kernels: Vec<_> =
        kernels.filter(|kernel| stop_on(&outline(plan, kernel), plan, line).is_some()).collect();
    let mut positions = (pipeline.first_timed..pipeline.launches.len()).chain(0..pipeline.first_timed);
    positions.find(|&position| kernels.contains(&pipeline.launches[position].kernel.as_str()))
}

pub fn checked_launch(pipeline: &Pipeline, position: usize) -> Result<usize> {
    match pipeline.launches.len() {
        count if position < count => Ok(position),
        1 => Err(Diagnostic::input(format!("there is no launch {}", position + 1)).hint("there is only one")),
        count => Err(Diagnostic::input(format!("there is no launch {}", position + 1))
            .hint(format!("choose one from 1 to {count}"))),
    }
}

/// For a line that the `kernel` has no statement on.
pub fn no_code(plan: &Plan, kernel: &str, line: &Location) -> Diagnostic {
    let kernels = plan.program.tree.kernels().map(|kernel| kernel.name.spelling());
    let outlines: Vec<_> = kernels.map(|kernel| (kernel, outline(plan, kernel))).collect();
    if let Some((other, _)) = outlines.iter().find(|(_, outline)| stop_on(outline, plan, line).is_some()) {
        let stages = plan.timed.stages.iter().filter(|stage| stage.signature.info.name == **other);
        if stages.map(|stage| stage.launches).max() == Some(0) {
            return line.error(format!("`{other}` is never launched")).hint("give its `repeat` a round");
        }
        return line
            .error(format!("`{kernel}` never comes to line {}", line.line))
            .hint(format!("`{other}` does; choose a variant with -k, or one of its launches with --launch"));
    }
    let stops =
        outlines.iter().flat_map(|(_, outline)| &outline.stops).filter(|stop| stop.at.file == line.file);
    let nearest =
        stops.map(|stop| stop.at.line).min_by_key(|&own| (own.abs_diff(line.line), own < line.line));
    let hint = match nearest {
        Some(nearest) => format!("the nearest is on line {nearest}"),
        None => "choose a line in a kernel, or in a function that one calls".to_owned(),
    };
    line.error(format!("line {} has no statement that a kernel runs", line.line)).hint(hint)
}

/// All the work-items of a group.
pub fn group(pipeline: &Pipeline, launch: usize, id: &[usize]) -> Result<Items> {
    let (grid, global) = (pipeline.grid(launch), &pipeline.launches[launch].global);
    let counts = &grid.group_counts[..global.len()];
    let is_outside = |(side, &own): (usize, &usize)| own >= counts.get(side).copied().unwrap_or(1);
    if id.iter().enumerate().any(is_outside) {
        let last = human::join(counts.iter().map(|count| count - 1), ",");
        return Err(Diagnostic::input(format!("there is no group {}", human::join(id, ","))).hint(format!(
            "the launch has {}, counted from 0, so the last is {last}",
            human::join(counts, "×")
        )));
    }
    let group =
        id.iter().zip(counts).rev().fold(0, |number, (&own, &count)| number * count as u64 + own as u64);
    Ok(Items { launch, group, items: 0..grid.items_in(group) })
}
