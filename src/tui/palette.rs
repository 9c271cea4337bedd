//! Fits a drawn frame to the colours that the terminal has.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};

use super::theme::Theme;

const KITTY_PLACEHOLDER: char = '\u{10EEEE}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    None,
    Sixteen,
    Indexed,
    Full,
}

impl Palette {
    pub fn detect() -> Self {
        Self::of(|name| std::env::var(name).unwrap_or_default())
    }

    fn of(variable: impl Fn(&str) -> String) -> Self {
        let term = variable("TERM");
        match () {
            () if !variable("NO_COLOR").is_empty() || term == "dumb" => Self::None,
            () if matches!(variable("COLORTERM").as_str(), "truecolor" | "24bit")
                || term.ends_with("-direct")
                || cfg!(windows) =>
            {
                Self::Full
            }
            () if term.contains("256")
                || ["kitty", "alacritty", "foot", "ghostty", "wezterm"]
                    .iter()
                    .any(|name| term.contains(name)) =>
            {
                Self::Indexed
            }
            () => Self::Sixteen,
        }
    }

    pub fn apply(self, buffer: &mut Buffer, theme: &Theme) {
        if self == Self::Full {
            return;
        }
        let is_on_light = matches!(theme.text.bg, Some(Color::Rgb(_, green, _)) if green > 128);
        // The theme's background is kept even with 16, as its colours may not read on the terminal's own.
        let fit = |colour: Color| match (self, colour) {
            (Self::None, _) => Color::Reset,
            (Self::Sixteen, Color::Rgb(red, green, blue)) => basic([red, green, blue]),
            (_, Color::Rgb(red, green, blue)) => Color::Indexed(indexed([red, green, blue])),
            _ => colour,
        };
        // The colour of one of kitty's placeholders is the number of its picture.
        for cell in buffer.content.iter_mut().filter(|cell| !cell.symbol().contains(KITTY_PLACEHOLDER)) {
            if self != Self::Indexed && Some(cell.bg) == theme.selection.bg {
                (cell.fg, cell.bg) = (theme.text.fg.unwrap_or_default(), theme.text.bg.unwrap_or_default());
                cell.modifier |= Modifier::REVERSED;
            }
            let is_ink = self == Self::Sixteen && is_on_light && Some(cell.bg) == theme.text.bg;
            let foreground = match fit(cell.fg) {
                // These two vanish on white.
                Color::Yellow if is_ink => Color::Magenta,
                Color::Cyan if is_ink => Color::Blue,
                other => other,
            };
            (cell.fg, cell.bg, cell.underline_color) = (foreground, fit(cell.bg), Color::Reset);
        }
    }
}

/// The nearer of xterm's 6×6×6 cube and its 24 greys.
fn indexed(rgb: [u8; 3]) -> u8 {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let steps =
        rgb.map(|value| (0..6u8).min_by_key(|&step| LEVELS[usize::from(step)].abs_diff(value)).unwrap_or(0));
    let grey =
        ((rgb.iter().map(|&value| u32::from(value)).sum::<u32>() / 3).saturating_sub(3) / 10).min(23) as u8;
    let distance =
        |other: [u8; 3]| rgb.iter().zip(other).map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
    if distance([8 + 10 * grey; 3]) < distance(steps.map(|step| LEVELS[usize::from(step)])) {
        232 + grey
    } else {
        16 + 36 * steps[0] + 6 * steps[1] + steps[2]
    }
}

/// Goes by hue, because by distance every soft colour is grey.
fn basic(rgb: [u8; 3]) -> Color {
    use Color::*;
    let (low, high) = (rgb[0].min(rgb[1]).min(rgb[2]), rgb[0].max(rgb[1]).max(rgb[2]));
    if high - low < 48 {
        return [Black, DarkGray, DarkGray, Gray, White][usize::from(high) / 52];
    }
    let hue: usize =
        (0..3).map(|channel| usize::from(rgb[channel] - low > (high - low) / 2) << channel).sum();
    (if high > 220 {
        [Black, LightRed, LightGreen, LightYellow, LightBlue, LightMagenta, LightCyan, White]
    } else {
        [Black, Red, Green, Yellow, Blue, Magenta, Cyan, Gray]
    })[hue]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_color_wins_over_what_the_terminal_can_do() {
        let of = |variables: &[(&str, &str)]| {
            Palette::of(|name| {
                variables.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| value).to_owned()
            })
        };
        assert_eq!(of(&[("NO_COLOR", "1"), ("COLORTERM", "truecolor")]), Palette::None);
        assert_eq!(
            [of(&[("TERM", "xterm-256color")]), of(&[("TERM", "linux")])],
            [Palette::Indexed, Palette::Sixteen]
        );
    }

    #[test]
    fn a_theme_brings_its_background_and_a_placeholder_keeps_its_number() {
        let theme = Theme::built_in("dark").unwrap();
        let mut buffer = Buffer::with_lines([format!("a{KITTY_PLACEHOLDER}")]);
        buffer.set_style(buffer.area, theme.text);
        Palette::Sixteen.apply(&mut buffer, &theme);
        assert_eq!((buffer[(0, 0)].fg, buffer[(0, 0)].bg), (Color::White, Color::Black));
        assert_eq!(Some(buffer[(1, 0)].fg), theme.text.fg);
    }

    #[test]
    fn colours_keep_their_character() {
        assert_eq!([[255, 0, 0], [18, 18, 18]].map(indexed), [196, 233]);
        assert_eq!(
            [[0xff, 0x7b, 0x86], [0x13, 0x77, 0x3d], [0x80, 0x89, 0xa0]].map(basic),
            [Color::LightRed, Color::Green, Color::Gray]
        );
    }
}
