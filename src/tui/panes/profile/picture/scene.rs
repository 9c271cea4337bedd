//! What the kinds of picture share: the access that they show, their scale, and their colours.

use ratatui::style::{Color, Style};

use super::canvas::Canvas;
use super::wires::Net;
use crate::results::profile::{AccessProfile, Geometry, Request};
use crate::text::human;
use crate::tui::palette::Palette;
use crate::tui::state::State;

pub struct Scene<'a> {
    pub state: &'a State,
    pub access: &'a AccessProfile,
    pub geometry: Geometry,
    /// The cells from one lane to the next.
    pub pitch: usize,
}

/// The lower half of a picture: the memory that the lanes are wired to.
pub struct Memory {
    /// Its last row holds labels.
    pub canvas: Canvas,
    /// For the left margin, one for each row.
    pub names: Vec<String>,
    /// For each lane. `None` for an idle one.
    pub colours: Vec<Option<Style>>,
    /// The first is the one to draw if there is no room for all.
    pub nets: Vec<Net>,
}

/// What is drawn of something that has `pitch` cells, so that a gap is left.
pub fn drawn_width(pitch: usize) -> usize {
    pitch.saturating_sub(1).max(1)
}

impl Scene<'_> {
    pub fn request(&self) -> &Request {
        &self.access.example.request
    }

    pub fn width(&self) -> usize {
        self.request().offsets.len() * self.pitch
    }

    /// Where each of `count` things of this width begins, spread evenly under the active lanes.
    pub fn spread(&self, count: usize, width: usize) -> Vec<usize> {
        let offsets = &self.request().offsets;
        let first = offsets.iter().position(Option::is_some).unwrap_or(0) * self.pitch;
        let end = offsets.iter().rposition(Option::is_some).map_or(0, |last| last + 1) * self.pitch;
        let slot = ((end - first) / count.max(1)).max(width);
        let room = count * slot;
        let left = ((first + end).saturating_sub(room) / 2).min(self.width().saturating_sub(room));
        (0..count).map(|at| left + at * slot + (slot - width) / 2).collect()
    }

    /// Two colours in turn, to tell neighbours apart.
    pub fn colour(&self, index: usize) -> Style {
        Style::new().fg(self.state.theme.series(index % 2 * 2))
    }

    /// For what is fetched or waited for and not used. It is tinted if a better access would avoid it.
    pub fn unused(&self, is_waste: bool) -> Style {
        let theme = &self.state.theme;
        let ink = if is_waste { theme.bad.fg } else { theme.dim.fg };
        match (ink, theme.text.bg, self.state.palette) {
            (Some(Color::Rgb(r, g, b)), Some(Color::Rgb(red, green, blue)), Palette::Full) => {
                let mix = |ink: u8, paper: u8| ((u16::from(ink) + 7 * u16::from(paper)) / 8) as u8;
                Style { fg: ink, ..Style::new().bg(Color::Rgb(mix(r, red), mix(g, green), mix(b, blue))) }
            }
            _ => Style { fg: ink, ..Style::new() },
        }
    }

    /// `tile[3][0]`, or `byte 12` where the array is not known.
    pub fn element_at(&self, offset: u64) -> String {
        let Some(array) = &self.access.array else { return format!("byte {offset}") };
        let (mut index, mut inner) = (offset / array.element.max(1), String::new());
        for &side in array.sides.iter().skip(1).rev() {
            inner = format!("[{}]{inner}", index % side.max(1));
            index /= side.max(1);
        }
        format!("{}[{index}]{inner}", array.name)
    }

    /// `32 lanes read`.
    pub fn lanes_do(&self) -> String {
        let verb = self.access.kind.verb();
        let lanes = self.request().active_lanes() as usize;
        format!("{} {verb}{}", human::plural(lanes, "lane"), if lanes == 1 { "s" } else { "" })
    }
}
