//! Tells whether a kernel hands data on through an atomic, as a lock does, or a last group that adds up.
//!
//! The shadow knows only of barriers. So this goes by the order of the code: a fence and an atomic's update after
//! the one access, and an atomic's result and a fence before the other.

use crate::analysis::replay::{AccessKind, AccessSite, Replay, Site, SiteId, Witness, is_barrier};
use crate::source::syntax::{AddressSpace, ExprId, ExprKind, Function, Tree};

/// Calls are followed no further once so many expressions are known.
const MOST_STEPS: usize = 1 << 16;

pub struct HandOffs {
    /// The kernel's expressions in the order of the code, with those of each function in the place of its call.
    steps: Vec<ExprId>,
    atomics: Vec<Atomic>,
    /// Positions among the steps, and whether the fence is that of a barrier.
    fences: Vec<(usize, bool)>,
}

struct Atomic {
    position: usize,
    site: AccessSite,
    has_used_result: bool,
    is_local: bool,
    /// Whether its own memory order does the work of a fence.
    releases: bool,
    acquires: bool,
}

impl HandOffs {
    pub fn of(replay: &Replay, kernel: &str) -> Self {
        let (tree, mut steps) = (replay.tree(), Vec::new());
        tree.function(kernel).into_iter().for_each(|kernel| flatten(tree, kernel, &mut steps, 0));
        let (mut atomics, mut fences) = (Vec::new(), Vec::new());
        for (position, &id) in
            steps.iter().enumerate().filter(|(_, id)| tree.expr(**id).kind == ExprKind::Call)
        {
            let name = tree.token(id).spelling();
            if is_barrier(name) || name.ends_with("_fence") {
                fences.push((position, is_barrier(name)));
            }
            atomics.extend(replay.sites.iter().find_map(|site| match site {
                Site::Access(own) if own.expr == id && own.kind == AccessKind::Atomic => {
                    Some(Atomic::new(tree, position, own))
                }
                _ => None,
            }));
        }
        Self { steps, atomics, fences }
    }

    pub fn may_order(&self, replay: &Replay, earlier: &Witness, later: &Witness) -> bool {
        // Within a group, the shadow has already given barriers their due.
        let with_barriers = earlier.by.group != later.by.group;
        let is_seen_by_both = |own: &&Atomic| !own.is_local || earlier.by.group == later.by.group;
        let Some(from) = self.positions(replay, earlier.site).next() else { return false };
        let Some(to) = self.positions(replay, later.site).last() else { return false };
        let releases = |own: &&Atomic| {
            own.site.writes
                && from < own.position
                && (own.releases || self.is_fenced(from, own.position, with_barriers))
        };
        let mut pairs = self
            .atomics
            .iter()
            .filter(is_seen_by_both)
            .filter(releases)
            .flat_map(|release| self.acquiring(to).map(move |acquire| (release, acquire)));
        pairs.any(|(release, acquire)| release.site.origins == acquire.site.origins)
    }

    /// Whether the site may be the later side of a hand-off, whichever the earlier one is.
    pub fn may_lead_to(&self, replay: &Replay, site: SiteId) -> bool {
        let releases =
            |own: &Atomic| own.site.writes && (own.releases || self.is_fenced(0, own.position, false));
        let is_acquired =
            self.positions(replay, site).last().is_some_and(|to| self.acquiring(to).next().is_some());
        is_acquired && self.atomics.iter().any(releases)
    }

    fn acquiring(&self, to: usize) -> impl Iterator<Item = &Atomic> {
        self.atomics.iter().filter(move |own| {
            own.has_used_result
                && own.position < to
                && (own.acquires || self.is_fenced(own.position, to, true))
        })
    }

    fn is_fenced(&self, from: usize, to: usize, with_barriers: bool) -> bool {
        self.fences.iter().any(|&(at, is_barrier)| from < at && at < to && (with_barriers || !is_barrier))
    }

    /// A write happens at its assignment, after all that it is made of.
    fn positions(&self, replay: &Replay, site: SiteId) -> impl Iterator<Item = usize> {
        let tree = replay.tree();
        let expr = match &replay.sites[site] {
            Site::Access(own) if own.writes && tree.expr(own.expr).kind != ExprKind::Call => {
                tree.parent(own.expr)
            }
            Site::Access(own) => Some(own.expr),
            _ => None,
        };
        self.steps.iter().enumerate().filter(move |(_, id)| Some(**id) == expr).map(|(position, _)| position)
    }
}

impl Atomic {
    fn new(tree: &Tree, position: usize, site: &AccessSite) -> Self {
        let (id, name) = (site.expr, tree.token(site.expr).spelling());
        let says = |order: &str| {
            tree.text(id).iter().any(|token| token.text.strip_prefix("memory_order_") == Some(order))
        };
        let modern = ["fetch_", "load", "store", "exchange", "compare_exchange", "flag_"];
        let is_modern = modern.iter().any(|word| name.trim_start_matches("atomic_").starts_with(word));
        let orders_both = is_modern && !name.ends_with("_explicit") || says("acq_rel") || says("seq_cst");
        Self {
            position,
            site: site.clone(),
            has_used_result: site.has_used_result(tree),
            is_local: tree
                .accesses_by(id)
                .any(|access| access.is_atomic && access.space == AddressSpace::Local),
            releases: orders_both || says("release"),
            acquires: orders_both || says("acquire"),
        }
    }
}

/// OpenCL C has no recursion, but not every compiler says so.
fn flatten(tree: &Tree, function: &Function, steps: &mut Vec<ExprId>, depth: usize) {
    for id in tree.exprs_of(function) {
        let callee = tree.function(&tree.token(id).text).filter(|_| tree.expr(id).kind == ExprKind::Call);
        if let Some(callee) = callee.filter(|_| steps.len() < MOST_STEPS && depth < tree.functions.len()) {
            flatten(tree, callee, steps, depth + 1);
        }
        steps.push(id);
    }
}
