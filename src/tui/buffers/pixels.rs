//! Real pixels, on terminals that can show them.

use std::cell::RefCell;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui_image::picker::{Picker, ProtocolType};
use ratatui_image::protocol::Protocol;
use ratatui_image::{FontSize, Image, Resize};

use super::picture::{Painter, Viewport};
use crate::files::config::Pictures;
use crate::tui::state::State;

pub struct Pixels {
    protocol: ProtocolType,
    /// Stays up while the next is encoded, so that the picture does not flicker.
    last: RefCell<Option<(Rect, Arc<Option<Protocol>>)>>,
}

/// Told from the environment. Asking the terminal would hold up the first frame and swallow keys.
fn protocol_of(variable: impl Fn(&str) -> String) -> Option<ProtocolType> {
    let names = format!("{} {}", variable("TERM"), variable("TERM_PROGRAM")).to_lowercase();
    let is = |known: &[&str]| known.iter().any(|name| names.contains(name));
    match () {
        () if is(&["tmux", "screen"]) => None,
        () if is(&["kitty", "ghostty"]) => Some(ProtocolType::Kitty),
        () if is(&["iterm", "wezterm", "mintty"]) => Some(ProtocolType::Iterm2),
        () if is(&["foot", "mlterm", "contour"]) => Some(ProtocolType::Sixel),
        () => None,
    }
}

impl Pixels {
    pub fn detect(choice: Pictures) -> Option<Self> {
        let protocol = match choice {
            Pictures::Auto => protocol_of(|name| std::env::var(name).unwrap_or_default())?,
            Pictures::Blocks => return None,
            Pictures::Kitty => ProtocolType::Kitty,
            Pictures::Iterm2 => ProtocolType::Iterm2,
            Pictures::Sixel => ProtocolType::Sixel,
        };
        Some(Self { protocol, last: RefCell::default() })
    }

    /// Returns false if there is no picture to show yet.
    pub fn draw(
        &self,
        frame: &mut Frame,
        area: Rect,
        state: &State,
        painter: &Painter,
        mut viewport: Viewport,
        cursor: usize,
    ) -> bool {
        let Some(window) = crossterm::terminal::window_size().ok().filter(|window| {
            window.width >= window.columns
                && window.height >= window.rows
                && window.columns * window.rows.min(1) > 0
        }) else {
            return false;
        };
        let font = FontSize::new(window.width / window.columns, window.height / window.rows);
        viewport.dots = (
            usize::from(area.width) * usize::from(font.width),
            usize::from(area.height) * usize::from(font.height),
        );
        let (key, protocol, painter) = (
            (painter.array.id, painter.view, painter.lane, painter.theme.name.clone(), viewport, cursor),
            self.protocol,
            painter.clone(),
        );
        let encode = move || {
            let (cursor_x, cursor_y) = viewport.dot_of(cursor);
            let picture = image::RgbImage::from_fn(viewport.dots.0 as u32, viewport.dots.1 as u32, |x, y| {
                let colour = painter.colour(&viewport, x as usize, y as usize).unwrap_or_default();
                let (across, down) = (cursor_x.abs_diff(x as usize), cursor_y.abs_diff(y as usize));
                image::Rgb(if across.min(down) == 0 && across.max(down) < 8 {
                    colour.map(|level| level ^ 0x80)
                } else {
                    colour
                })
            });
            #[allow(deprecated, reason = "the alternative asks the terminal")]
            let mut picker = Picker::from_fontsize(font);
            picker.set_protocol_type(protocol);
            picker.new_protocol(picture.into(), area.as_size(), Resize::Fit(None)).ok()
        };
        let mut last = self.last.borrow_mut();
        *last = state
            .later
            .get(key, encode)
            .map(|encoded| (area, encoded))
            .or(last.take().filter(|(old, _)| *old == area));
        last.as_ref()
            .and_then(|(_, encoded)| encoded.as_ref().as_ref())
            .map(|encoded| frame.render_widget(Image::new(encoded), area))
            .is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multiplexer_hides_the_terminals_pixels() {
        let of = |term: &str, program: &str| {
            protocol_of(|name| if name == "TERM" { term } else { program }.to_owned())
        };
        assert_eq!(
            [of("xterm-kitty", ""), of("tmux-256color", "WezTerm"), of("xterm-256color", "")],
            [Some(ProtocolType::Kitty), None, None]
        );
    }
}
