//! Which work-item and which work-group an element most likely belongs to.

use crate::analysis::choose_local_sizes;
use crate::device::protocol::Launch;
use crate::results::VariantResult;
use crate::text::human;

/// Where the size of the groups comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Basis {
    Stated,
    /// The run has left it open, and the profile has seen what the driver chooses.
    Driver,
    /// The run has left it open and the kernel cannot tell. It is what the profile and the debugger take.
    Assumed,
}

/// The first launch, taken to be spread evenly over a buffer.
#[derive(Clone, Hash)]
pub struct Groups {
    /// It lacks a local size only until the driver's choice is known.
    launch: Launch,
    basis: Basis,
    /// Of the buffer.
    columns: usize,
    len: usize,
}

impl Groups {
    /// `profiled` is the same variant, where it has its profile.
    pub fn of(profiled: &VariantResult, columns: usize, len: usize) -> Option<Self> {
        let plan = profiled.plan.as_ref()?;
        let (mut launch, mut basis) = (plan.first_launch().clone(), Basis::Stated);
        if launch.local.is_none() {
            choose_local_sizes(std::slice::from_mut(&mut launch), &plan.timed.stages, &plan.program);
            basis = if launch.local.is_some() { Basis::Assumed } else { Basis::Driver };
        }
        if basis == Basis::Driver {
            let mut kernels = profiled.figures().into_iter().flat_map(|profile| &profile.kernels);
            let seen = kernels.find(|kernel| kernel.name == launch.kernel);
            launch.local = seen.map(|kernel| kernel.group[..launch.global.len()].to_vec());
        }
        Some(Self { launch, basis, columns, len })
    }

    /// Without the launch's offset. A buffer that is a little shorter than the range is taken to be guarded.
    fn global_id(&self, element: usize) -> Vec<usize> {
        let (global, columns, rows) = (&self.launch.global, self.columns, self.len.div_ceil(self.columns));
        let spread = |at: usize, len: usize, items: usize| {
            if (len..2 * len).contains(&items) {
                at
            } else {
                (at as u128 * items as u128 / len as u128) as usize
            }
        };
        match global[..] {
            [items] => vec![spread(element, self.len, items)],
            [across, down] => {
                vec![spread(element % columns, columns, across), spread(element / columns, rows, down)]
            }
            _ => {
                let line = spread(element / columns, rows, global[1] * global[2]);
                vec![spread(element % columns, columns, global[0]), line % global[1], line / global[1]]
            }
        }
    }

    pub fn group_id(&self, element: usize) -> Option<Vec<usize>> {
        let local = self.launch.local.as_ref()?;
        Some(self.global_id(element).into_iter().zip(local).map(|(id, size)| id / size).collect())
    }

    /// About how many columns and rows of the buffer a group covers.
    fn extent(&self) -> Option<(usize, usize)> {
        let (global, local) = (&self.launch.global, self.launch.local.as_ref()?);
        let share = |len: usize, side: usize| len.div_ceil(global[side].div_ceil(local[side]));
        Some(match global.len() {
            1 => (share(self.len, 0).min(self.columns), share(self.len, 0).div_ceil(self.columns)),
            _ => {
                let rows = self.len.div_ceil(self.columns);
                (share(self.columns, 0), share(rows.div_ceil(*global.get(2).unwrap_or(&1)), 1))
            }
        })
    }

    /// Whether a dot of so many elements each way is larger than a group, which it would misrepresent.
    pub fn are_finer_than(&self, stride: usize) -> bool {
        self.extent().is_some_and(|(columns, rows)| columns.min(rows) < stride)
    }

    /// True for every other group, as on a chessboard.
    pub fn is_odd(&self, element: usize) -> bool {
        let Some((id, (columns, _))) = self.group_id(element).zip(self.extent()) else { return false };
        // An even number of 1-D groups to a row would make stripes.
        let is_striped = id.len() == 1 && self.columns.is_multiple_of(2 * columns);
        (id.iter().sum::<usize>() + if is_striped { element / self.columns } else { 0 }) % 2 == 1
    }

    /// `global (17, 3)  group (1, 0)  local (1, 3)`
    pub fn ids(&self, element: usize) -> String {
        let global = self.global_id(element);
        let offset = |side: usize| self.launch.offset.as_ref().map_or(0, |offset| offset[side]);
        let tuple =
            |id: &dyn Fn(usize) -> usize| format!("({})", human::join((0..global.len()).map(id), ", "));
        let text = format!("global {}", tuple(&|at| global[at] + offset(at)));
        let Some(local) = &self.launch.local else { return text };
        let [group, within] = [tuple(&|at| global[at] / local[at]), tuple(&|at| global[at] % local[at])];
        format!("{text}  group {group}  local {within}")
    }

    /// Where the run has left the size open: which one is drawn, and why.
    pub fn caveat(&self) -> Option<String> {
        let size = self.launch.local.as_deref().map(human::extent);
        Some(match (self.basis, size) {
            (Basis::Stated, _) => return None,
            (Basis::Assumed, Some(size)) => format!("local auto: groups of {size} are assumed; ] sets them"),
            (Basis::Driver, Some(size)) => format!("local auto: the driver chose {size} for the profile"),
            (_, None) => "local auto: no groups without a profile; ] sets them".to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Over a buffer of 4 rows and 8 columns.
    fn board(global: &[usize], local: &[usize]) -> String {
        let (global, local) = (global.to_vec(), Some(local.to_vec()));
        let launch =
            Launch { kernel: "k".into(), stage: 0, global, local, offset: None, arguments: Vec::new() };
        let groups = Groups { launch, basis: Basis::Stated, columns: 8, len: 32 };
        let row = |row: usize| human::join((0..8).map(|at| u8::from(groups.is_odd(8 * row + at))), "");
        human::join((0..4).map(row), " ")
    }

    #[test]
    fn neighbouring_groups_differ() {
        assert_eq!(board(&[8, 4], &[4, 2]), "00001111 00001111 11110000 11110000");
        assert_eq!(board(&[32], &[4]), "00001111 11110000 00001111 11110000");
        assert_eq!(board(&[32], &[16]), "00000000 00000000 11111111 11111111");
    }
}
