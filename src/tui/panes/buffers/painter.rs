//! The colour of each dot of a picture.

use std::sync::Arc;

use rayon::prelude::*;

use super::groups::Groups;
use super::viewport::Viewport;
use super::wrong_map::WrongDots;
use crate::data::{Array, Difference, LaneSet, Layout, Number, Summary};
use crate::files::formats;
use crate::lang::View;
use crate::tui::theme::Theme;

pub type Rgb = [u8; 3];

pub const UNWRITTEN: Rgb = [96, 96, 96];
pub const NOT_FINITE: Rgb = [255, 0, 255];

/// The greatest difference under each dot, so that a single wrong value shows at any zoom. With
/// `most`, it looks at only so many elements per dot. With `among`, other lanes count as equal.
pub fn differences(
    a: &Array,
    b: &Array,
    among: Option<&LaneSet>,
    viewport: &Viewport,
    most: usize,
) -> Vec<f64> {
    let lanes = a.layout.lanes();
    let error = |lane: usize| match (a.get(lane), b.get(lane)) {
        _ if among.is_some_and(|among| !among.contains(lane)) => 0.0,
        (got, want) if Number::is_same(got, want) => 0.0,
        (got, want) => Difference { lane, got, want, scalar: a.layout.scalar(lane) }.absolute(),
    };
    let dot = |at: usize| {
        let (columns, rows) = viewport.under(at % viewport.dots.0, at / viewport.dots.0);
        let elements =
            rows.flat_map(|row| columns.clone().map(move |column| row * viewport.grid.0 + column)).take(most);
        elements.flat_map(|element| element * lanes..(element + 1) * lanes).map(error).fold(0.0, f64::max)
    };
    let dots = 0..viewport.dots.0 * viewport.dots.1;
    if most > 1 && a.lanes() > 1 << 16 {
        dots.into_par_iter().map(dot).collect()
    } else {
        dots.map(dot).collect()
    }
}

/// All that is needed to colour a dot, here or on another thread.
#[derive(Clone)]
pub struct Painter {
    pub array: Arc<Array>,
    /// What the array is read with. Wanted values may have another type than the result.
    pub layout: Layout,
    pub view: View,
    pub lane: usize,
    pub theme: Theme,
    pub summary: Summary,
    /// For the difference map: each dot's error, and the greatest finite one.
    pub errors: Option<(Arc<Vec<f64>>, f64)>,
    /// A dot with a wrong element under it shows that one.
    pub wrong: Option<Arc<WrongDots>>,
    pub groups: Option<Groups>,
}

impl Painter {
    /// The work-groups, if the dots are fine enough to show them.
    pub fn groups(&self, viewport: &Viewport) -> Option<&Groups> {
        self.groups.as_ref().filter(|groups| !groups.are_finer_than(viewport.stride()))
    }

    /// Every other work-group is a little greyer. Lines between them would hide values.
    pub fn tinted(&self, viewport: &Viewport, x: usize, y: usize) -> Option<Rgb> {
        let colour = self.colour(viewport, x, y)?;
        let is_odd =
            self.groups(viewport).zip(viewport.element(x, y)).is_some_and(|(all, at)| all.is_odd(at));
        Some(if is_odd { colour.map(|level| level - level / 4 + 32) } else { colour })
    }

    pub fn colour(&self, viewport: &Viewport, x: usize, y: usize) -> Option<Rgb> {
        let wrong = self.wrong.as_ref().and_then(|wrong| wrong.at(viewport, x, y));
        let element = wrong.map(|dot| dot.element).or(viewport.element(x, y))?;
        let ramp = |share: f64| if share.is_finite() { self.theme.ramp(share) } else { NOT_FINITE };
        Some(match (&self.errors, self.view) {
            (Some((errors, greatest)), _) => ramp(
                Some(errors[y * viewport.dots.0 + x])
                    .filter(|&error| error > 0.0)
                    .map_or(0.0, |error| 0.4 + 0.6 * error / greatest),
            ),
            (_, View::Image) => formats::pixel(&self.array, &self.layout, &self.summary, element)
                .map_or(UNWRITTEN, |[red, green, blue, _]| [red, green, blue]),
            _ => {
                let range = (self.summary.max - self.summary.min).max(f64::MIN_POSITIVE);
                self.array
                    .get(element * self.layout.lanes() + self.lane)
                    .map_or(UNWRITTEN, |value| ramp((value.float() - self.summary.min) / range))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Block, Type};

    #[test]
    fn one_wrong_value_among_many_lights_one_dot() {
        let array = |wrong: i64| {
            Array::from_block(
                Type::named("int").unwrap(),
                vec![300, 300],
                &Block::Int((0..90_000).map(|at| i64::from(at == 45_017) * wrong).collect()),
            )
            .unwrap()
        };
        let errors = differences(
            &array(0),
            &array(3),
            None,
            &Viewport::new((300, 300), 90_000, 0, (70, 40), 0),
            usize::MAX,
        );
        assert_eq!(errors.into_iter().filter(|&error| error > 0.0).collect::<Vec<_>>(), [3.0]);
    }
}
