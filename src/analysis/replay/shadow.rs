//! Lays out the checker's shadow: a cell for each piece of the memory on which work-items can race.

use std::collections::HashMap;

use ustr::UstrSet;

use super::copy::Guard;
use super::guarded::Replay;
use super::holdings::{self, Holding};
use crate::device::protocol::Launch;
use crate::source::syntax::AddressSpace;

pub const CELL_BYTES: u64 = 16;
/// For a variable whose layout only the compiler knows.
const ASSUMED_SIZE: usize = 64 << 10;

/// The cells of one slot. Those of local memory are there once for each group.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cells {
    pub first: u64,
    pub count: u64,
    /// How many bytes each stands for.
    pub grain: usize,
}

/// Each launch starts from an empty shadow, as all that came before it is over.
#[derive(Default)]
pub struct Shadow {
    /// For each launch, and each of its slots.
    pub cells: Vec<Vec<Cells>>,
    /// How many the most demanding launch has.
    pub most: u64,
}

impl Shadow {
    pub fn of(replay: &Replay, launches: usize) -> Self {
        let (mut shadow, mut of_kernels) = (Self::default(), HashMap::new());
        for (position, launch) in replay.pipeline.launches.iter().enumerate().take(launches) {
            let guards = of_kernels.entry(&launch.kernel).or_insert_with(|| guards_of(replay, launch));
            let (cells, count) = lay_out(replay, &holdings::of(replay, launch), guards, position);
            shadow.cells.push(cells);
            shadow.most = shadow.most.max(count);
        }
        shadow
    }
}

fn guards_of<'a>(replay: &'a Replay, launch: &Launch) -> Vec<&'a Guard> {
    let functions: UstrSet =
        replay.tree().reachable(&launch.kernel).iter().map(|own| own.name.text).collect();
    replay.copy.guards.values().filter(|guard| functions.contains(&guard.function)).collect()
}

/// Also gives the count of all cells. Slots that hold one buffer share its cells.
fn lay_out(replay: &Replay, holdings: &[Holding], guards: &[&Guard], launch: usize) -> (Vec<Cells>, u64) {
    let (tree, groups) = (replay.tree(), replay.pipeline.grid(launch).groups());
    let (mut all, mut next) = (Vec::<Cells>::new(), 0u64);
    for holding in holdings {
        let aliases = || holdings.iter().filter(|other| other.array == holding.array);
        let reaching =
            || guards.iter().filter(|guard| aliases().any(|own| guard.may_reach(own.variable, own.space)));
        let copies = match holding.space {
            AddressSpace::Local => groups,
            AddressSpace::Global | AddressSpace::Constant if reaching().any(|guard| guard.writes) => 1,
            _ => 0,
        };
        let finest = reaching().map(|guard| guard.grain).min();
        let grain = holding.image.map(|image| image.pixel_size).or(finest).unwrap_or(1);
        let declared = || tree.types.size_of(tree.variable(holding.variable).ty);
        let size = holding.bound_size.or_else(declared).unwrap_or(ASSUMED_SIZE);
        let count = if copies > 0 && finest.is_some() { size.div_ceil(grain) as u64 } else { 0 };
        match holdings.iter().zip(&all).find(|(other, _)| other.array == holding.array) {
            Some((_, &shared)) => all.push(shared),
            None => {
                all.push(Cells { first: next, count, grain });
                next = next.saturating_add(count.saturating_mul(copies));
            }
        }
    }
    (all, next)
}
