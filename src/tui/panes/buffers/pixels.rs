//! Pictures in real pixels.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui_image::picker::{Picker, ProtocolType};
use ratatui_image::protocol::Protocol;
use ratatui_image::{FontSize, Image, Resize};

use super::painter::Painter;
use super::panels::Panel;
use super::shown::Shown;
use super::viewport::Viewport;
use crate::tui::background::Slow;
use crate::tui::state::State;

/// The pictures of one frame in the terminal's own format, each with its area.
pub struct Encoded {
    title: Title,
    pictures: Vec<(Rect, Option<Protocol>)>,
}

/// The run, the variant and the buffer that the pane's title names.
type Title = (usize, String, String);

fn title(shown: &Shown) -> Title {
    (shown.outcome.run, shown.variant.name.clone(), shown.buffer.name.clone())
}

/// The pixels of one cell, if the terminal tells.
fn cell_size() -> Option<FontSize> {
    let window = crossterm::terminal::window_size().ok()?;
    let (width, height) =
        (window.width.checked_div(window.columns)?, window.height.checked_div(window.rows)?);
    (width > 0 && height > 0).then(|| FontSize::new(width, height))
}

/// `None` if the terminal takes no pixels.
pub fn encoding(state: &State, shown: &Shown, pictures: &[(&Panel, Painter)]) -> Option<Slow<Encoded>> {
    let (protocol, cell) = (state.pixels?, cell_size()?);
    let (mut key, mut jobs) = (Vec::new(), Vec::new());
    for (Panel { area, viewport, cursor, .. }, painter) in pictures {
        let mut viewport = *viewport;
        viewport.dots = (
            usize::from(area.width) * usize::from(cell.width),
            usize::from(area.height) * usize::from(cell.height),
        );
        key.push((
            painter.array.id,
            painter.view,
            painter.lane,
            [painter.summary.min, painter.summary.max].map(f64::to_bits),
            &painter.groups,
            &painter.theme.name,
            viewport,
            *cursor,
            *area,
        ));
        // The map's dots are half cells, not pixels.
        jobs.push((Painter { wrong: None, ..painter.clone() }, viewport, *cursor, *area));
    }
    let encode = move |(painter, viewport, cursor, area): (Painter, Viewport, usize, Rect)| {
        (area, encode(paint(&painter, &viewport, cursor), area, protocol, cell))
    };
    let title = title(shown);
    let key = (title.clone(), key);
    Some(Slow::new(key, move || Encoded { title, pictures: jobs.into_iter().map(encode).collect() }))
}

/// Returns false if the terminal takes no pixels, or there are no pictures to show yet.
pub fn draw(frame: &mut Frame, state: &State, shown: &Shown, pictures: &[(&Panel, Painter)]) -> bool {
    let Some(encoding) = encoding(state, shown, pictures) else { return false };
    // The last pictures stay up while the next are made, or each move of the cursor would flicker.
    let encoded = state.background.value(encoding).or_else(|| state.background.newest::<Encoded>());
    let Some(encoded) = encoded.filter(|encoded| encoded.title == title(shown)) else { return false };
    let ready: Vec<_> =
        encoded.pictures.iter().filter_map(|(area, picture)| Some((*area, picture.as_ref()?))).collect();
    if !ready.iter().map(|(area, _)| *area).eq(pictures.iter().map(|(panel, _)| panel.area)) {
        return false;
    }
    for (area, picture) in ready {
        frame.render_widget(Image::new(picture), area);
    }
    true
}

/// The cursor is a small cross in the opposite colours.
fn paint(painter: &Painter, viewport: &Viewport, cursor: usize) -> image::RgbImage {
    let (cursor_x, cursor_y) = viewport.dot_of(cursor);
    let (mut last_element, mut colour) = (None, [0; 3]);
    image::RgbImage::from_fn(viewport.dots.0 as u32, viewport.dots.1 as u32, |x, y| {
        // An element is often many pixels wide.
        let element = viewport.element(x as usize, y as usize);
        if std::mem::replace(&mut last_element, element) != element {
            colour = painter.tinted(viewport, x as usize, y as usize).unwrap_or_default();
        }
        let (across, down) = (cursor_x.abs_diff(x as usize), cursor_y.abs_diff(y as usize));
        let is_on_cross = across.min(down) == 0 && across.max(down) < 8;
        image::Rgb(if is_on_cross { colour.map(|level| level ^ 0x80) } else { colour })
    })
}

fn encode(picture: image::RgbImage, area: Rect, protocol: ProtocolType, cell: FontSize) -> Option<Protocol> {
    #[allow(deprecated, reason = "the alternative asks the terminal")]
    let mut picker = Picker::from_fontsize(cell);
    picker.set_protocol_type(protocol);
    picker.new_protocol(picture.into(), area.as_size(), Resize::Fit(None)).ok()
}
