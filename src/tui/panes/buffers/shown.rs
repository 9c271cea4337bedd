//! Which buffer is on show, how, and where the cursor is in it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use super::groups::Groups;
use super::still::Still;
use crate::data::{Array, Summary, Wanted};
use crate::lang::View;
use crate::output::beside;
use crate::plan::Plan;
use crate::results::debug::Element;
use crate::results::{BufferResult, Outcome, VariantResult};
use crate::tui::background::Slow;
use crate::tui::state::State;

/// Up to this many lanes, a pass over the whole buffer fits into a frame.
const QUICK_LANES: usize = 1 << 16;

#[derive(Default)]
pub struct Cursor {
    /// `None` is the first output.
    pub buffer: Option<String>,
    /// `None` until a key has moved it: then it is at the first wrong value, or else at the start.
    pub element: Option<usize>,
    pub lane: Option<usize>,
    /// The views that keys have chosen, by buffer.
    pub views: HashMap<String, View>,
    /// Each step doubles the size of a picture.
    pub zoom: u32,
    pub shows_groups: bool,
    /// Whether a 2-D buffer is listed, one element to a line, and not drawn as a grid.
    pub prefers_list: bool,
}

impl Cursor {
    /// `lane` is counted through a buffer that has `lanes` in each element.
    pub fn go_to(&mut self, buffer: String, lane: usize, lanes: usize) {
        (self.buffer, self.element, self.lane) = (Some(buffer), Some(lane / lanes), Some(lane % lanes));
    }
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
    /// While the rounds of a `repeat` are on show.
    pub still: Option<&'a Still>,
    pub groups: Option<Groups>,
}

/// The wrong buffer, or else an output with a `view`, or else the first output.
fn first_to_show(variant: &VariantResult) -> Option<&BufferResult> {
    let wrong = variant.mismatch.as_ref().and_then(|(name, _)| variant.buffer(name));
    wrong
        .or_else(|| variant.buffers.iter().find(|buffer| buffer.view.is_some() && buffer.is_written))
        .or_else(|| variant.buffers.iter().find(|buffer| buffer.is_output()))
        .or_else(|| variant.buffers.iter().rfind(|buffer| !buffer.is_scratch))
        .or(variant.buffers.last())
}

fn chosen<'a>(variant: &'a VariantResult, cursor: &Cursor) -> Option<&'a BufferResult> {
    cursor.buffer.as_ref().and_then(|name| variant.buffer(name)).or_else(|| first_to_show(variant))
}

/// The name whose rounds to show. A variant that has crashed has no results, so its plan must tell.
pub fn followed_buffer(variant: &VariantResult, plan: &Plan, cursor: &Cursor) -> String {
    let planned = plan.timed.buffers.iter().min_by_key(|buffer| {
        let is_chosen = cursor.buffer.as_ref() == Some(&buffer.final_name);
        (!is_chosen, buffer.view.is_none(), buffer.is_scratch, !buffer.usage.written)
    });
    let name = chosen(variant, cursor).map(|buffer| &buffer.name);
    name.or(planned.map(|buffer| &buffer.final_name)).cloned().unwrap_or_default()
}

pub fn summing_up(array: &Arc<Array>) -> Slow<Summary> {
    let (array, is_quick) = (array.clone(), array.known_summary().is_some() || array.lanes() <= QUICK_LANES);
    Slow::new((array.id, "summary"), move || *array.summary()).quick_if(is_quick)
}

impl<'a> Shown<'a> {
    /// The last frame is the run's own result, and is shown with its checks and its rival.
    pub fn of(state: &'a State, cursor: &'a Cursor, still: Option<&'a Still>) -> Option<Self> {
        let result = state.variant_with_buffers().and_then(|(variant, outcome)| {
            let buffer = match still {
                None => chosen(variant, cursor),
                Some(still) if still.is_result_of(variant) => variant.buffer(&still.buffer),
                Some(_) => None,
            };
            Some((&**variant, &**outcome, buffer.filter(|buffer| buffer.after.is_some())?))
        });
        let frame = |still: &'a Still| {
            Some((&still.variant, &still.origin.outcome, still.variant.buffer(&still.buffer)?))
        };
        let (variant, outcome, buffer) = result.or_else(|| frame(still?))?;
        let array = buffer.after.as_ref()?;
        let same_buffer_of = |rival: &'a Arc<VariantResult>| {
            let theirs = rival.buffer(&buffer.name)?.after.as_ref()?;
            (buffer.is_written && theirs.lanes() == array.lanes()).then_some((rival.name.as_str(), theirs))
        };
        let usual_view = if variant.is_image(buffer) { View::Image } else { View::Table };
        let (start, lanes) = (variant.first_wrong_in(buffer).unwrap_or(0), array.layout.lanes());
        let shown = Self {
            groups: None,
            rival: state.rival_of(variant, outcome).and_then(same_buffer_of),
            view: cursor.views.get(&buffer.name).copied().or(buffer.view).unwrap_or(usual_view),
            element: cursor.element.unwrap_or(start / lanes).min(array.len() - 1),
            lane: cursor.lane.unwrap_or(start % lanes).min(lanes - 1),
            cursor,
            outcome,
            variant,
            buffer,
            array,
            still,
        };
        Some(Self { groups: shown.work_groups(state), ..shown })
    }

    pub fn wanted(&self) -> Option<&'a Arc<Wanted>> {
        self.buffer.wanted.as_ref()
    }

    /// What was wanted, if the buffer misses it.
    pub fn wrong(&self) -> Option<&'a Arc<Wanted>> {
        self.wanted().filter(|wanted| !wanted.wrong.is_empty())
    }

    /// The rival, unless it holds the very values that were got or wanted.
    pub fn distinct_rival(&self) -> Option<(&'a str, &'a Arc<Array>)> {
        let wanted = self.wanted().map(|wanted| wanted.values.id);
        self.rival.filter(|(_, rival)| rival.id != self.array.id && Some(rival.id) != wanted)
    }

    pub fn inputs(&self) -> Vec<(String, &'a Arc<Array>)> {
        beside::inputs(self.variant, self.buffer)
    }

    /// Counted through the whole array.
    pub fn lane_at_cursor(&self) -> usize {
        self.element * self.array.layout.lanes() + self.lane
    }

    /// The lane at the cursor, unless it is right and another of its element is wrong.
    pub fn element_at_cursor(&self) -> Element {
        let (own, count) = (self.lane_at_cursor(), self.array.layout.lanes());
        let lanes = self.element * count..(self.element + 1) * count;
        let wrong = self.wrong().and_then(|wanted| {
            wanted.wrong.first_in(own..lanes.end).or_else(|| wanted.wrong.first_in(lanes.clone()))
        });
        let lane = wrong.unwrap_or(own);
        Element { buffer: self.buffer.name.clone(), lanes: lane..lane + 1 }
    }

    pub fn is_grid(&self) -> bool {
        matches!(self.view, View::Table | View::Hex)
            && self.array.shape.len() > 1
            && !self.cursor.prefers_list
    }

    /// The wanted values that `n` and the difference map go by. A variant that was marked comes first.
    pub fn missed(&self, state: &State) -> Option<&'a Arc<Wanted>> {
        self.wrong().filter(|_| !self.has_marked_rival(state))
    }

    pub fn has_marked_rival(&self, state: &State) -> bool {
        self.distinct_rival().is_some() && state.rival.as_ref().is_some_and(|key| key != self.variant.key())
    }

    /// What other differences are taken against: the rival if it differs, else the last run, else the input.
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

    pub fn summary(&self, state: &State) -> Option<Summary> {
        state.background.value(summing_up(self.array)).map(|summary| *summary)
    }

    /// The range that colours and axes span. It is the same for all rounds.
    pub fn scale(&self, state: &State) -> Option<Summary> {
        self.still.map(|still| still.scale).or_else(|| self.summary(state))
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

    /// `None` unless the user has asked for them.
    fn work_groups(&self, state: &State) -> Option<Groups> {
        // A frame has no profile of its own.
        let selected = state.variant().filter(|own| Arc::ptr_eq(&own.spec, &self.variant.spec));
        let variant = selected.map_or(self.variant, |own| own);
        self.cursor.shows_groups.then(|| Groups::of(variant, self.grid().0, self.array.len()))?
    }

    /// Whether an element is in another group than the one so many before it.
    pub fn starts_group(&self, element: usize, step: usize) -> bool {
        let Some(groups) = &self.groups else { return false };
        let own = groups.group_id(element);
        own.is_some() && (element < step || own != groups.group_id(element - step))
    }

    /// The ids at the cursor, and any caveat about them.
    pub fn group_lines(&self) -> Vec<String> {
        self.groups
            .iter()
            .flat_map(|groups| [groups.ids(self.element)].into_iter().chain(groups.caveat()))
            .collect()
    }
}
