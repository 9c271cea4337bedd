//! Draws text so that whatever does not fit leaves a sign.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Paragraph, Widget};
use unicode_width::UnicodeWidthStr;

/// A line that is too long ends in `…`, and so does the last one if more would follow.
pub fn draw_text<'a>(frame: &mut Frame, area: Rect, text: impl Into<Text<'a>>) {
    draw_scrolled(frame, area, text, 0);
}

/// The same without the first `across` cells of each line.
pub fn draw_scrolled<'a>(frame: &mut Frame, area: Rect, text: impl Into<Text<'a>>, across: u16) {
    let (lines, buffer) = (text.into().lines, frame.buffer_mut());
    let area = area.intersection(buffer.area);
    let has_more = lines.iter().skip(area.height.into()).any(|line| !ink(line).is_empty());
    for (line, row) in lines.into_iter().zip(area.rows()).filter(|(_, row)| !row.is_empty()) {
        let (ink, left) = (ink(&line), usize::from(across));
        let right = left + usize::from(row.width);
        let line = if line.width() > right { line.left_aligned() } else { line };
        buffer.set_style(row, line.style);
        Paragraph::new(line).scroll((0, across)).render(row, buffer);
        if ink.start < left && !ink.is_empty() {
            mark(buffer, row, row.x);
        }
        if ink.end > right || (has_more && row.bottom() == area.bottom()) {
            mark(buffer, row, row.right() - 1);
        }
    }
}

/// The cells of a line from the first to the last that is not blank.
fn ink(line: &Line) -> std::ops::Range<usize> {
    let text = line.to_string();
    let end = text.trim_end().width();
    end - text.trim().width()..end
}

fn mark(buffer: &mut Buffer, row: Rect, x: u16) {
    // A wide letter before it would hide it.
    if x > row.x && buffer[(x - 1, row.y)].symbol().width() > 1 {
        buffer[(x - 1, row.y)].set_symbol(" ");
    }
    buffer[(x, row.y)].set_symbol("…");
}

#[cfg(test)]
mod tests {
    use ratatui::Terminal;
    use ratatui::backend::TestBackend;

    use super::*;

    fn assert_drawn(text: &str, across: u16, wanted: [&str; 2]) {
        let mut terminal = Terminal::new(TestBackend::new(5, 2)).unwrap();
        terminal.draw(|frame| draw_scrolled(frame, frame.area(), text, across)).unwrap();
        terminal.backend().assert_buffer_lines(wanted);
    }

    #[test]
    fn only_what_is_lost_leaves_a_sign() {
        assert_drawn("abcde   \nabcdef\n  ", 0, ["abcde", "abcd…"]);
        assert_drawn("abc漢字\na\nb", 0, ["abc …", "a   …"]);
        assert_drawn("  abc\nabcdefgh", 2, ["abc  ", "…def…"]);
    }
}
