//! What is asked of the terminal, and what its answers mean.

use ratatui_image::picker::ProtocolType;

/// Its background, its name and its features. Nearly every terminal answers the last, so that ends the wait.
#[cfg(unix)]
pub const QUESTIONS: &str = "\x1b]11;?\x1b\\\x1b[>0q\x1b[c";

const LONGEST_ANSWER: usize = 200;
/// Older ones take pixels too, but show boxes for the placeholders that anchor them to cells.
const FIRST_KITTY: [u32; 2] = [0, 28];

/// What the terminal has told so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TerminalInfo {
    pub is_light: bool,
    /// In lower case and with its version, such as `kitty(0.26.5)`.
    pub name: Option<String>,
    has_sixel: bool,
    pub is_complete: bool,
}

/// What some input starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heard {
    /// An answer of so many bytes.
    Answer(usize),
    /// An answer whose end is still to come.
    Part,
    /// So little that it may become a key or an answer.
    Either,
    Keys,
}

type Reader = fn(&mut TerminalInfo, &str);

/// How each answer begins, how it may end, and what takes in the text between.
const FORMS: [(&str, &[&str], Reader); 3] = [
    ("\x1b]11;", &["\x1b\\", "\x07"], |info, colour| info.is_light = is_light(colour)),
    ("\x1bP>|", &["\x1b\\"], |info, name| info.name = Some(name.to_lowercase())),
    ("\x1b[?", &["c"], |info, features| {
        info.has_sixel = features.split(';').skip(1).any(|feature| feature == "4");
        info.is_complete = true;
    }),
];

/// For `rgb:ffff/ffff/dddd`, in which each part has one to four digits.
fn is_light(colour: &str) -> bool {
    let level =
        |part: &str| Some(f64::from(u16::from_str_radix(part, 16).ok()?) / 16f64.powi(part.len() as i32));
    let levels = colour.split([':', '/']).skip(1).filter_map(level);
    levels.zip([0.3, 0.59, 0.11]).map(|(level, weight)| level * weight).sum::<f64>() > 0.5
}

impl TerminalInfo {
    /// Takes in the answer at the start of `input`, if there is a whole one.
    pub fn hear(&mut self, input: &str) -> Heard {
        for (start, ends, read) in FORMS {
            if start.starts_with(input) && start != input {
                return Heard::Either;
            }
            let Some(rest) = input.strip_prefix(start) else { continue };
            let is_last = |c: char| c.is_control() || ends.iter().any(|end| end.starts_with(c));
            let (text, after) = rest.split_at(rest.find(is_last).unwrap_or(rest.len()));
            if let Some(end) = ends.iter().find(|end| after.starts_with(**end)) {
                read(self, text);
                return Heard::Answer(start.len() + text.len() + end.len());
            }
            if text.len() < LONGEST_ANSWER && ends.iter().any(|end| end.starts_with(after)) {
                return Heard::Part;
            }
        }
        Heard::Keys
    }

    /// How it takes real pixels, if it does.
    pub fn pixels(&self) -> Option<ProtocolType> {
        let name = self.name.as_deref().unwrap_or_default();
        let is = |known: &[&str]| known.iter().any(|own| name.starts_with(own));
        let version = name.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse::<u32>().ok());
        // A multiplexer claims sixel whatever the terminal round it can do.
        if is(&["tmux", "zellij"]) {
            None
        } else if is(&["ghostty"]) || (is(&["kitty"]) && version.ge(FIRST_KITTY)) {
            Some(ProtocolType::Kitty)
        } else if is(&["iterm2", "wezterm", "mintty"]) {
            Some(ProtocolType::Iterm2)
        } else {
            self.has_sixel.then_some(ProtocolType::Sixel)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(mut input: &str) -> TerminalInfo {
        let mut info = TerminalInfo::default();
        while let Heard::Answer(len) = info.hear(input) {
            input = &input[len..];
        }
        assert_eq!(input, "");
        info
    }

    #[test]
    fn pixels_go_only_to_a_terminal_that_can_show_them() {
        for (name, features, pixels) in [
            ("kitty(0.26.5)", "62;", None),
            ("kitty(0.28.0)", "62;", Some(ProtocolType::Kitty)),
            ("kitty(1.2.0)", "62;", Some(ProtocolType::Kitty)),
            ("WezTerm 20240203", "65;4;6", Some(ProtocolType::Iterm2)),
            ("XTerm(379)", "63;1;2;4;6;9", Some(ProtocolType::Sixel)),
            ("XTerm(379)", "64;1;2;6;9;42", None),
            ("tmux 3.4", "1;2;4", None),
            ("VT132", "4;6", None),
        ] {
            assert_eq!(heard(&format!("\x1bP>|{name}\x1b\\\x1b[?{features}c")).pixels(), pixels, "{name}");
        }
    }

    #[test]
    fn a_background_is_light_or_dark_in_any_number_of_digits() {
        let colours =
            ["rgb:ffff/ffff/dddd", "rgb:fd/f6/e3", "rgba:f/f/f/0", "rgb:00ff/00ff/ffff", "rgb:28/2c/34", "?"];
        let found = colours.map(|colour| heard(&format!("\x1b]11;{colour}\x07")).is_light);
        assert_eq!(found, [true, true, true, false, false, false]);
    }
}
