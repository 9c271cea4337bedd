//! Bank conflicts, with a fix that has been tried on the requests to the same array.

use super::finding::{Finding, about, array_name, own_arrays};
use super::pattern::Pattern;
use super::stages::Stage;
use crate::results::profile::{AccessKind, AccessProfile, Cause, Geometry, MemorySpace, Request};

/// Random indices take about 3.5 passes, and no layout changes that.
const RANDOM_WAYS: f64 = 4.5;
/// Passes over the ideal. Nsight Compute also starts at a tenth.
const LEAST_WAYS: f64 = 1.1;

pub fn finding<'a>(stage: &Stage<'a>, access: &'a AccessProfile) -> Option<Finding> {
    if access.space != MemorySpace::Local || access.kind == AccessKind::Atomic {
        return None;
    }
    let (request, geometry) = (&access.example.request, stage.geometry());
    let ways = access.transactions as f64 / access.ideal_transactions.max(1) as f64;
    let pattern = Pattern::of(request);
    let is_random = matches!(pattern, Pattern::Scattered | Pattern::Ascending) && ways < RANDOM_WAYS;
    let is_merged = matches!(pattern, Pattern::Strided(stride) if stride <= 16 && stage.takes_whole_vectors(access, stride));
    if ways < LEAST_WAYS || is_random || is_merged || (ways <= 2.0 && is_slight(request, geometry)) {
        return None;
    }

    let (name, verb) = (array_name(access), access.kind.verb());
    let conflict = format!("{}-way bank conflict", about(ways));
    let message = match pattern {
        _ if varies(access, geometry) => {
            format!(
                "{conflict} on average: work-items {verb} different words of {name} in one bank, and take turns"
            )
        }
        Pattern::Strided(stride) => {
            format!(
                "{conflict}: neighbours {verb} {name} {stride} bytes apart, so they share banks and take turns"
            )
        }
        _ => format!("{conflict}: work-items {verb} different words of {name} in one bank, and take turns"),
    };
    let waste = (access.transactions - access.ideal_transactions) as f64 * stage.weights().local_pass;
    Some(Finding::of_access(access, Cause::BankConflict, waste, message, fix(stage, access, pattern, ways)?))
}

/// Whether it has no conflict, or one of a few stragglers, as where a padded row wraps around the banks.
fn is_slight(request: &Request, geometry: Geometry) -> bool {
    request.phases(geometry).into_iter().all(|phase| {
        let words: Vec<usize> = request.words_by_bank(phase, geometry).iter().map(Vec::len).collect();
        let waiting = words.iter().filter(|&&words| words > 1).count();
        words.iter().all(|&words| words <= 2) && 3 * waiting <= words.iter().sum()
    })
}

/// Whether other requests differ from the example, as when the stride doubles in each round.
fn varies(access: &AccessProfile, geometry: Geometry) -> bool {
    let mean = access.transactions as f64 / access.requests as f64;
    (mean / access.example.request.passes(geometry).max(1) as f64 - 1.0).abs() > 0.1
}

/// `None` for a mild conflict that would only move to another line.
fn fix<'a>(stage: &Stage<'a>, access: &'a AccessProfile, pattern: Pattern, ways: f64) -> Option<String> {
    let (name, geometry) = (array_name(access), stage.geometry());
    let element = access.array.as_ref().map_or(access.example.request.width, |array| array.element).max(1);
    let sides = access.array.as_ref().map_or(&[][..], |array| &array.sides);
    let cure = |row: u64| best_padding(stage, access, row, element);

    if pattern == Pattern::Strided(element) {
        return Some(own_arrays(access));
    }
    if let (Some(array), [outer @ .., row]) = (&access.array, sides)
        && !outer.is_empty()
        && let Some(padding) = cure(*row)
    {
        let outer: String = outer.iter().map(|side| format!("[{side}]")).collect();
        let declaration = format!("{}{outer}[{row} + {}]", array.name, padding.elements);
        return Some(format!("pad each row: declare it as `{declaration}`, {}", padding.outcome()));
    }
    let bank_row = (geometry.banks * geometry.word / element).max(1);
    let skew =
        format!("leave a gap after every {bank_row} elements, by indexing {name} with `i + i / {bank_row}`");
    if sides.len() <= 1 && varies(access, geometry) {
        return Some(format!(
            "keep the active work-items on neighbouring elements: in a reduction, add `[id + step]` to `[id]` \
             and halve the step; where the stride must stay, {skew}"
        ));
    }
    if sides.len() <= 1
        && let Pattern::Strided(stride) = pattern
    {
        let row = stride / element;
        if let Some(padding) = cure(row).filter(|_| row >= 8) {
            let longer = row + padding.elements;
            return Some(format!(
                "lay {name} out in rows of {longer} elements and not {row}, {}",
                padding.outcome()
            ));
        }
        if cure(bank_row).is_some_and(|padding| padding.elements == 1) {
            return Some(format!("let neighbours take neighbouring elements, or {skew}"));
        }
    }
    (ways > 2.0).then(|| format!("lay {name} out so that get_local_id(0) steps its last index by one"))
}

struct Padding {
    /// After each row.
    elements: u64,
    /// The worst that any access to the array is left with.
    ways: u64,
}

impl Padding {
    fn outcome(&self) -> String {
        match self.ways {
            0 | 1 => "which leaves no conflict".into(),
            ways => format!("which leaves {ways}-way at worst"),
        }
    }
}

/// The padding of rows of `row` elements that leaves the fewest passes over all accesses to the array,
/// among those that leave nothing to advise on.
fn best_padding<'a>(stage: &Stage<'a>, access: &'a AccessProfile, row: u64, element: u64) -> Option<Padding> {
    let geometry = stage.geometry();
    let row_bytes = row.checked_mul(element).filter(|&bytes| bytes > 0)?;
    let attempt = |elements: u64| {
        let (mut passes, mut ways, mut is_cured) = (0.0, 1, true);
        for other in stage.accesses_like(access) {
            let before = &other.example.request;
            let after = padded(before, row_bytes, elements * element, geometry.word)?;
            passes += other.requests as f64 * after.passes(geometry) as f64;
            ways = ways.max(after.passes(geometry).div_ceil(after.ideal_passes(geometry).max(1)));
            is_cured &= is_slight(&after, geometry) || Pattern::of(before) == Pattern::Scattered;
        }
        Some((passes, is_cured, Padding { elements, ways }))
    };
    let (unpadded, ..) = attempt(0)?;
    let attempts = (1..=geometry.banks).filter_map(attempt);
    let cures = attempts.filter(|&(passes, is_cured, _)| is_cured && passes < unpadded);
    // More padding costs memory, so it has to save a fair part of the passes.
    cures.reduce(|best, next| if next.0 < 0.7 * best.0 { next } else { best }).map(|(.., padding)| padding)
}

/// `None` if the padding would take a vector off its alignment. Nor may it end within a word, where each
/// warp would meet other banks than the one that is tried.
fn padded(request: &Request, row_bytes: u64, padding: u64, word: u64) -> Option<Request> {
    let moved = |offset: u64| offset.saturating_add((offset / row_bytes).saturating_mul(padding));
    let offsets = request.offsets.iter().map(|offset| offset.map(moved)).collect();
    padding.is_multiple_of(request.width.max(word)).then_some(Request { offsets, ..*request })
}
