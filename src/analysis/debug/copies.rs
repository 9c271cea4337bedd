//! The replays of the variant that was last asked about, so that the next question costs no build.

use std::sync::Arc;

use super::error;
use super::outline::Outline;
use super::probes::{self, Probe, ProbeReader};
use crate::analysis::replay::Replay;
use crate::device::WorkerLease;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Plan;

pub struct Copies {
    pub plan: Arc<Plan>,
    plain: Option<Replay>,
    probed: Option<Probed>,
    /// The expressions that the compiler has refused.
    refused: Vec<(Probe, Diagnostic)>,
}

struct Probed {
    probes: Vec<Probe>,
    /// For each call in its source, a position among the probes.
    order: Vec<usize>,
    replay: Replay,
}

impl Copies {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { plan, plain: None, probed: None, refused: Vec::new() }
    }

    pub fn plain(&mut self, lease: &mut WorkerLease) -> Result<&Replay> {
        let replay = match self.plain.take() {
            Some(replay) => replay,
            None => Replay::for_debugger(lease, &self.plan, None).map_err(error::explain)?,
        };
        Ok(self.plain.insert(replay))
    }

    /// One with all the `wanted` probes that build. The others become errors.
    pub fn probed(
        &mut self,
        lease: &mut WorkerLease,
        outline: &Outline,
        wanted: &mut [Result<Probe>],
    ) -> Result<(&Replay, ProbeReader)> {
        let positions = loop {
            for own in wanted.iter_mut() {
                if let Some((_, refusal)) = self.refused.iter().find(|(probe, _)| own.as_ref() == Ok(probe)) {
                    *own = Err(refusal.clone());
                }
            }
            let good =
                wanted.iter().enumerate().filter_map(|(position, own)| Some((position, own.as_ref().ok()?)));
            let (positions, probes): (Vec<usize>, Vec<&Probe>) = good.unzip();
            if probes.is_empty() {
                return self.plain(lease).map(|replay| (replay, ProbeReader::new(replay, &[])));
            } else if self.build(lease, outline, &probes)? {
                break positions;
            }
        };
        let Probed { order, replay, .. } = self.probed.as_ref().expect("it has just been built");
        let order: Vec<usize> = order.iter().map(|&probe| positions[probe]).collect();
        Ok((replay, ProbeReader::new(replay, &order)))
    }

    /// Returns false if the compiler has refused some of them.
    fn build(&mut self, lease: &mut WorkerLease, outline: &Outline, probes: &[&Probe]) -> Result<bool> {
        let built = self.probed.as_ref().map_or(&[][..], |probed| &probed.probes);
        if built.iter().eq(probes.iter().copied()) {
            return Ok(true);
        }
        let (tree, order) = probes::splice(outline, probes);
        let failure = match Replay::for_debugger(lease, &self.plan, Some(tree)) {
            Ok(replay) => {
                self.probed =
                    Some(Probed { probes: probes.iter().copied().cloned().collect(), order, replay });
                return Ok(true);
            }
            Err(failure) => failure,
        };
        let Some(words) = error::compiler_words(&failure) else { return Err(error::explain(failure)) };
        let mut suspects: Vec<&Probe> =
            probes.iter().copied().filter(|probe| !built.contains(probe)).collect();
        // That spares a build for each.
        if let Some(name) = probes::undeclared(words) {
            suspects.retain(|probe| {
                probe.places.iter().flat_map(|(_, tokens)| tokens).any(|token| token.is(name))
            });
        }
        let known = self.refused.len();
        if let [only] = suspects[..] {
            self.refused.push((only.clone(), probes::refusal(outline, only, words)));
        } else {
            for probe in suspects {
                let alone =
                    Replay::for_debugger(lease, &self.plan, Some(probes::splice(outline, &[probe]).0));
                let words = alone.as_ref().err().and_then(error::compiler_words);
                self.refused
                    .extend(words.map(|words| (probe.clone(), probes::refusal(outline, probe, words))));
            }
        }
        if self.refused.len() > known { Ok(false) } else { Err(error::explain(failure)) }
    }
}
