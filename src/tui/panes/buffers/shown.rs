//! Which buffer is on show, how, and where the cursor is in it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use crate::data::{self, Array, Scalar, Summary, Type};
use crate::lang::View;
use crate::output::phrases;
use crate::results::{BufferResult, Outcome, VariantResult};
use crate::text::human;
use crate::tui::background::Slow;
use crate::tui::state::State;

/// Up to this many lanes, a pass over the whole buffer fits into a frame.
const QUICK_LANES: usize = 1 << 16;

#[derive(Default)]
pub struct Cursor {
    /// `None` is the first output.
    pub buffer: Option<String>,
    pub element: usize,
    pub lane: usize,
    /// The views that keys have chosen, by buffer.
    pub views: HashMap<String, View>,
    /// Each step doubles the size of a picture.
    pub zoom: u32,
    pub shows_groups: bool,
}

pub struct Shown<'a> {
    pub cursor: &'a Cursor,
    pub outcome: &'a Outcome,
    pub variant: &'a VariantResult,
    pub buffer: &'a BufferResult,
    pub array: &'a Arc<Array>,
    /// The same buffer of the variant beside it, and that variant's name.
    pub rival: Option<(&'a str, &'a Arc<Array>)>,
    pub view: View,
    pub element: usize,
    pub lane: usize,
}

/// The wrong buffer, or else an output with a `view`, or else the first output.
fn first_to_show(variant: &VariantResult) -> Option<&BufferResult> {
    let wrong = variant.mismatch.as_ref().and_then(|(name, _)| variant.buffer(name));
    wrong
        .or_else(|| variant.buffers.iter().find(|buffer| buffer.view.is_some() && buffer.is_written))
        .or_else(|| variant.buffers.iter().find(|buffer| buffer.is_output()))
        .or(variant.buffers.last())
}

impl<'a> Shown<'a> {
    pub fn of(state: &'a State, cursor: &'a Cursor) -> Option<Self> {
        let (variant, outcome) = state.variant_with_buffers()?;
        let buffer = cursor
            .buffer
            .as_ref()
            .and_then(|name| variant.buffer(name))
            .or_else(|| first_to_show(variant))?;
        let array = buffer.after.as_ref()?;
        let same_buffer_of = |rival: &'a Arc<VariantResult>| {
            let theirs = rival.buffer(&buffer.name)?.after.as_ref()?;
            (buffer.is_written && theirs.lanes() == array.lanes()).then_some((rival.name.as_str(), theirs))
        };
        let usual_view = if variant.is_image(buffer) { View::Image } else { View::Table };
        Some(Self {
            rival: state.rival_of(variant, outcome).and_then(same_buffer_of),
            view: cursor.views.get(&buffer.name).copied().or(buffer.view).unwrap_or(usual_view),
            element: cursor.element.min(array.len() - 1),
            lane: cursor.lane.min(array.layout.lanes() - 1),
            cursor,
            outcome,
            variant,
            buffer,
            array,
        })
    }

    /// What differences are taken against: the rival if it differs, else the last run, else the input.
    pub fn reference(&self) -> Option<(&'a str, &'a Arc<Array>)> {
        let earlier = [("the last run", &self.buffer.previous), ("the input", &self.buffer.before)]
            .into_iter()
            .filter_map(|(name, array)| Some((name, array.as_ref()?)));
        let is_usable = |(_, other): &(&str, &Arc<Array>)| {
            other.id != self.array.id && other.lanes() == self.array.lanes()
        };
        self.rival.into_iter().chain(earlier).find(is_usable).or(self.rival)
    }

    pub fn is_small(&self) -> bool {
        self.array.lanes() <= QUICK_LANES
    }

    /// A pass over the whole buffer. `key` holds what else its result depends on.
    pub fn pass<T>(&self, key: impl Hash, work: impl FnOnce() -> T + Send + 'static) -> Slow<T> {
        Slow::new((self.array.id, key), work).quick_if(self.is_small())
    }

    pub fn summing_up(&self) -> Slow<Summary> {
        let (array, is_known) = (self.array.clone(), self.array.known_summary().is_some());
        let is_quick = is_known || self.is_small();
        Slow::new((array.id, "summary"), move || *array.summary()).quick_if(is_quick)
    }

    pub fn summary(&self, state: &State) -> Option<Summary> {
        state.background.value(self.summing_up()).map(|summary| *summary)
    }

    /// Columns and rows as a picture. A flat buffer follows a 2-D range, or else is folded square.
    pub fn grid(&self) -> (usize, usize) {
        let len = self.array.len();
        let range = self
            .variant
            .plan
            .as_ref()
            .map(|plan| &plan.first_launch().global[..])
            .filter(|global| global.len() > 1 && global.iter().product::<usize>() == len);
        let columns = match (&self.array.shape[..], range) {
            ([.., _, columns], _) | (_, Some([columns, ..])) => *columns,
            _ => len.isqrt().next_power_of_two(),
        };
        (columns, len.div_ceil(columns))
    }

    /// The global id that most likely belongs to an element, taking the range to be spread evenly
    /// over the buffer. A buffer that is a little shorter is taken to be guarded.
    pub fn global_id(&self, element: usize) -> Option<Vec<usize>> {
        let global = &self.variant.plan.as_ref()?.first_launch().global;
        let (columns, rows) = self.grid();
        let spread = |at: usize, len: usize, items: usize| {
            if (len..2 * len).contains(&items) {
                at
            } else {
                (at as u128 * items as u128 / len as u128) as usize
            }
        };
        Some(match global[..] {
            [items] => vec![spread(element, self.array.len(), items)],
            [across, down] => {
                vec![spread(element % columns, columns, across), spread(element / columns, rows, down)]
            }
            _ => {
                let line = spread(element / columns, rows, global[1] * global[2]);
                vec![spread(element % columns, columns, global[0]), line % global[1], line / global[1]]
            }
        })
    }

    pub fn group_id(&self, element: usize) -> Option<Vec<usize>> {
        let local = self.variant.plan.as_ref()?.first_launch().local.as_ref()?;
        Some(self.global_id(element)?.into_iter().zip(local).map(|(id, size)| id / size).collect())
    }

    /// `global (17, 3)  group (1, 0)  local (1, 3)` for the cursor.
    pub fn ids(&self) -> String {
        let Some((global, launch)) =
            self.global_id(self.element).zip(self.variant.plan.as_ref().map(|plan| plan.first_launch()))
        else {
            return String::new();
        };
        let offset = |dimension: usize| launch.offset.as_ref().map_or(0, |offset| offset[dimension]);
        let tuple =
            |id: &dyn Fn(usize) -> usize| format!("({})", human::join((0..global.len()).map(id), ", "));
        let within = launch.local.as_ref().map(|local| {
            format!(
                "group {}  local {}",
                tuple(&|at| global[at] / local[at]),
                tuple(&|at| global[at] % local[at])
            )
        });
        format!(
            "global {}  {}",
            tuple(&|at| global[at] + offset(at)),
            within.unwrap_or_else(|| "groups are the driver's choice; ] sets them".into())
        )
    }

    /// `out[3, 4] = 0.25`
    pub fn readout(&self) -> String {
        let label =
            data::label_lane(&self.buffer.name, &Type::Scalar(Scalar::Int), &self.array.shape, self.element);
        format!("{label} = {}", phrases::element(self.array, self.element))
    }
}
