//! Gives each launch the `arg` lines that apply to it, where some stand between the steps.
//!
//! A value simply changes from there on. A buffer starts afresh: the steps before get one of their
//! own, such as `x#1`, and the last to be stated keeps the name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::PlanError;
use super::buffers::is_memory;
use super::context::PlanContext;
use crate::build::Signature;
use crate::diagnostic::Result;
use crate::lang::{LaterArg, LaunchSite, Scope};

pub struct Site<'a> {
    /// Its scope lacks its `later_args`.
    pub launch: LaunchSite,
    pub signature: &'a Signature,
    /// For each of its buffers that a later `arg` replaces, the name of the one that it is given.
    pub replaced: BTreeMap<String, String>,
}

impl Site<'_> {
    fn takes_buffer(&self, name: &str) -> bool {
        self.signature.params.iter().enumerate().any(|(at, param)| {
            let given = match self.launch.passed(at, &param.info.name) {
                Some(passed) => passed.base().name(),
                None => Some(param.info.name.as_str()),
            };
            is_memory(&param.kind) && given == Some(name)
        })
    }

    fn later(&self, name: &str) -> impl Iterator<Item = &LaterArg> {
        self.launch.later_args.iter().filter(move |later| later.name() == name)
    }

    fn precedes(&self, line: &LaterArg) -> bool {
        self.later(line.name()).any(|later| Arc::ptr_eq(&later.arg, &line.arg))
    }
}

/// Those of the setup first.
pub fn sites<'a>(context: &'a PlanContext) -> Result<Vec<Site<'a>>, PlanError> {
    let template = &context.spec.template;
    let mut sites = Vec::new();
    for launch in template.setup.iter().chain(&template.timed) {
        let signature = context.signature(&launch.kernel)?;
        sites.push(Site { launch: launch.clone(), signature, replaced: BTreeMap::new() });
    }
    let later = sites.iter().flat_map(|site| &site.launch.later_args);
    let names: BTreeSet<String> = later.map(|later| later.name().to_owned()).collect();
    for name in &names {
        split_buffer(name, &mut sites, template.setup.len(), &template.scope)?;
    }
    for Site { launch, .. } in sites.iter_mut().filter(|site| !site.launch.later_args.is_empty()) {
        launch.scope = Arc::new(launch.scope_in_force());
    }
    Ok(sites)
}

/// Does nothing if no step takes a buffer of this name. The first sites are the `setups`.
fn split_buffer(name: &str, sites: &mut [Site], setups: usize, scope: &Scope) -> Result<()> {
    let takers: Vec<usize> = (0..sites.len()).filter(|&at| sites[at].takes_buffer(name)).collect();
    let Some(&earliest) = takers.iter().max_by_key(|&&at| sites[at].later(name).count()) else {
        return Ok(());
    };
    let mut fresh_starts = Vec::new();
    for line in sites[earliest].later(name) {
        let (before, after): (Vec<usize>, Vec<usize>) =
            takers.iter().partition(|&&at| sites[at].precedes(line));
        // A section's first word on a buffer may only give its size, or describe what a setup fills.
        let only_describes =
            line.is_first && (line.arg.init.is_none() || before.iter().all(|&at| at < setups));
        if !only_describes && !line.is_after_steps && (!after.is_empty() || line.is_in_loop) {
            check_fresh_start(line, scope)?;
            fresh_starts.push(line.clone());
        }
    }
    let starts_to_come = |site: &Site| fresh_starts.iter().filter(|line| site.precedes(line)).count();
    let counts: BTreeSet<usize> = takers.iter().map(|&at| starts_to_come(&sites[at])).collect();
    for (at, site) in sites.iter_mut().enumerate() {
        let to_come = starts_to_come(site);
        // Up to the next fresh start, a later line replaces an earlier one.
        let next = fresh_starts.iter().find(|line| site.precedes(line));
        let mut has_started = false;
        site.launch.later_args.retain(|later| {
            has_started |= next.is_some_and(|next| Arc::ptr_eq(&next.arg, &later.arg));
            has_started || later.name() != name
        });
        if to_come > 0 && takers.contains(&at) {
            site.replaced.insert(name.to_owned(), format!("{name}#{}", counts.range(to_come..).count()));
        }
    }
    Ok(())
}

fn check_fresh_start(line: &LaterArg, scope: &Scope) -> Result<()> {
    let name = line.name();
    if line.is_in_loop {
        let error = line.arg.name.error(format!("the buffer `{name}` cannot start afresh inside a `repeat`"));
        return Err(error.hint(format!(
            "state it before the `repeat`; `fill {name} = 0` or a `copy` resets it in each round"
        )));
    }
    if scope.swaps.iter().flatten().any(|swapped| swapped.spelling() == name) {
        let error =
            line.arg.name.error(format!("the buffer `{name}` cannot start afresh, as a `swap` moves it"));
        return Err(error.hint("give the new buffer another name, and pass it as in `run KERNEL(other, …)`"));
    }
    Ok(())
}
