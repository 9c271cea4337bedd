//! Keeps one point of a sweep in the file: `w` on a point, and `tune --write-directives`.
//!
//! The overrides go into a draft, and then the point's values. The file is written only if that draft plans
//! the same as the old file does with those values among its overrides. So the space is never listed.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::persist::{self, Writer, refusal};
use super::snapshot::Snapshot;
use super::{Engine, Settings, sameness};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::guess::{self, KeptPoint, KeptValue, Placement};
use crate::host::Cancel;
use crate::lang::{Directives, Template};
use crate::results::{Outcome, Status, VariantResult};
use crate::source::SourceFile;
use crate::text::human;
use crate::variants::VariantKey;

/// What has become of the file.
#[derive(Clone, Debug)]
pub struct Kept {
    /// The point, without its problem size.
    pub point: VariantKey,
    /// The other kernels or variants that have taken its values.
    pub sharers: Vec<String>,
    pub has_changed: bool,
}

impl fmt::Display for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.has_changed {
            true => write!(f, "kept {} in the file", self.point)?,
            false => write!(f, "the file runs {} already", self.point)?,
        }
        if self.has_changed && !self.sharers.is_empty() {
            write!(f, ", and the same values for {}", human::some_of(&self.sharers))?;
        }
        Ok(())
    }
}

/// Writes the overrides of `settings` into the file of `run`, and the values of `point` that the two define.
pub fn keep_point(
    engine: &mut Engine,
    settings: &Settings,
    run: &Outcome,
    point: &VariantResult,
    cancel: &Cancel,
) -> Result<Kept> {
    let file = persist::file_of(run)?;
    if point.status != Status::Ok {
        let message = format!("`{}` is not kept, as it has not passed: {}", point.name, point.status.words());
        return Err(Diagnostic::input(message).hint("select a point that is right"));
    }
    let mut keeper = Keeper { writer: Writer::new(engine, settings, run, cancel), run, file, point };
    // A kernel for which the values make a difference has a best point of its own.
    let order = match keeper.matters_to_others() {
        true => [Placement::Narrow, Placement::Wide],
        false => [Placement::Wide, Placement::Narrow],
    };
    let mut attempt = |of_point| persist::either_placement(|placement| keeper.draft(placement, of_point));
    let (draft, sharers) = attempt(order[0]).or_else(|reason| attempt(order[1]).map_err(|_| reason))?;
    let has_changed = draft.bytes != file.bytes;
    if has_changed {
        files::edit_file(&file.path, &file.bytes, &draft.bytes)?;
    }
    Ok(Kept { point: point.key().without_size().without_place(), sharers, has_changed })
}

struct Keeper<'a> {
    writer: Writer<'a>,
    run: &'a Outcome,
    file: &'a Arc<SourceFile>,
    point: &'a VariantResult,
}

impl Keeper<'_> {
    /// Whether two points of another kernel differ only in what is to be kept, and were timed apart.
    fn matters_to_others(&self) -> bool {
        // What `-k` has left out is not to be touched. Without it, a tune has one winner for the whole file.
        let is_partial = !self.writer.settings.run.only.is_empty();
        if is_partial || self.run.tuning.is_some() {
            return is_partial;
        }
        let kept = self.point.key().without_size();
        let mut alike: HashMap<VariantKey, HashSet<usize>> = HashMap::new();
        for (id, variant) in self.run.variants.iter().enumerate() {
            let mut key = variant.key().clone();
            key.params.retain(|param| kept.params.iter().all(|own| own.name != param.name));
            if key.template != kept.template {
                alike.entry(key).or_default().insert(variant.same_as.unwrap_or(id));
            }
        }
        alike.values().any(|measurements| measurements.len() > 1)
    }

    /// The new file, and who else takes the values.
    fn draft(
        &mut self,
        of_overrides: Placement,
        of_point: Placement,
    ) -> Result<(Arc<SourceFile>, Vec<String>)> {
        let overrides = self.writer.settings.overrides.clone();
        let (directives, templates) = self.read(self.file, &overrides)?;
        let macros = persist::guessed_macros(self.point.plan.as_deref());
        let templates = Vec::from_iter(&templates);
        let stated = guess::with_overrides(self.file, &directives, &templates, &macros, of_overrides)?;

        let stated = Arc::new(stated.file);
        let (directives, templates) = self.read(&stated, &[])?;
        let name = &self.point.spec.template.name;
        let own = templates.iter().find(|template| template.name == *name);
        let own = own.ok_or_else(|| refusal(self.file, &format!("`{name}` would not run")))?;
        let KeptPoint { rewritten, overrides: values, sharers } =
            guess::with_point(&stated, &directives.file, (&templates, own), &self.values(own), of_point)?;

        let mut wanted = self.writer.perform(self.file, &[overrides, values].concat(), true)?;
        let draft = Arc::new(rewritten.file);
        let mut planned = self.writer.perform(&draft, &[], true)?;
        // Their order follows the `compare` lines, whose names are right only in the draft.
        for variants in [&mut wanted, &mut planned] {
            variants.sort_by(|a, b| a.name.cmp(&b.name));
        }
        match self.loss(&wanted).or_else(|| sameness::difference_in_plans(&wanted, &planned)) {
            Some(difference) => Err(refusal(self.file, &difference).hint("state the values in an editor")),
            None => Ok((draft, sharers)),
        }
    }

    fn read(&self, file: &Arc<SourceFile>, overrides: &[String]) -> Result<(Directives, Vec<Template>)> {
        let settings = Settings { overrides: overrides.to_vec(), ..self.writer.settings.clone() };
        let snapshot = Snapshot::of_draft(&settings, file.clone());
        if let Some(error) = snapshot.errors.first() {
            return Err(refusal(file, &error.message).hint("make the change in an editor"));
        }
        let (directives, kernels) = (snapshot.directives(), self.kernels());
        let names = directives.template_names(&kernels, |name| self.point.code().may_switch_off(name));
        let templates =
            names.iter().map(|name| directives.template(name, &kernels)).collect::<Result<_>>()?;
        Ok((directives, templates))
    }

    /// Those of the point's program, and of a host's other programs that have run.
    fn kernels(&self) -> Vec<String> {
        let parsed = self.point.plan.iter().flat_map(|plan| plan.program.tree.kernels());
        let run = self.run.variants.iter().flat_map(|variant| &variant.spec.template.kernels);
        let mut seen = HashSet::new();
        let all = parsed.map(|kernel| kernel.name.spelling()).chain(run.map(String::as_str));
        all.filter(|name| seen.insert(*name)).map(str::to_owned).collect()
    }

    /// As they were written, since `0.5f` is not `0.5`. But in `let n in n, 2 * n`, that would now mean another.
    fn values(&self, own: &Template) -> Vec<KeptValue> {
        let spec = &self.point.spec;
        let mut values = Vec::new();
        for (axis, param) in spec.template.axes.iter().zip(&spec.key.params) {
            if !axis.is_scale() && own.scope.definition(&param.name).is_some() {
                let is_relative = axis.uses().any(|name| name == param.name);
                let written = if is_relative { None } else { spec.written(&param.name) };
                let text = written.unwrap_or_else(|| param.value.to_string());
                values.push(KeptValue { name: param.name.clone(), text });
            }
        }
        values
    }

    /// What the values cost, if they do not give the point, or if a `where` drops another kernel for them.
    fn loss(&self, wanted: &[Arc<VariantResult>]) -> Option<String> {
        let is_point = |variant: &Arc<VariantResult>| {
            variant.key().template == self.point.key().template && variant.spec.flags == self.point.spec.flags
        };
        if !wanted.iter().any(is_point) {
            return Some(format!("`{}` would get other macros", self.point.name));
        }
        let left: HashSet<&String> = wanted.iter().map(|variant| &variant.key().template).collect();
        let lost = self.run.variants.iter().find(|variant| !left.contains(&variant.key().template))?;
        Some(format!("`{}` would not run", lost.key().template))
    }
}
