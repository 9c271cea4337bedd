//! Themes: the built-in ones, and the user's own from `themes/` in the config folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::files;
use crate::files::config;
use crate::files::library::{self, Shelf};
use crate::results::Grade;
use crate::text;

pub const DEFAULT: &str = "dark";
/// The default for a terminal that says that its background is light.
pub const ON_WHITE: &str = "light";
const FORMAT: u32 = 1;

/// Whatever a theme leaves out comes from its `base`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    format: Option<u32>,
    base: Option<String>,
    series: Vec<String>,
    ramp: Vec<String>,
    ui: BTreeMap<String, String>,
    syntax: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default)]
pub struct Theme {
    pub name: String,
    pub text: Style,
    pub dim: Style,
    pub border: Style,
    pub accent: Style,
    pub selection: Style,
    pub good: Style,
    pub bad: Style,
    pub warning: Style,
    pub changed: Style,
    syntax: BTreeMap<String, Style>,
    series: Vec<Color>,
    ramp: Vec<[u8; 3]>,
}

fn user_folder() -> Option<PathBuf> {
    Some(config::folder()?.join("themes"))
}

/// The built-in themes, then the user's.
pub fn names() -> Vec<String> {
    let mut names: Vec<String> = library::items()
        .into_iter()
        .filter(|item| item.shelf == Shelf::Theme)
        .map(|item| item.name)
        .collect();
    let files = user_folder().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let mut own: Vec<String> = files
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned()))
        .filter(|name| !names.contains(name))
        .collect();
    own.sort();
    names.extend(own);
    names
}

fn colour(word: &str) -> Result<Color> {
    word.parse().map_err(|_| {
        Diagnostic::input(format!("`{word}` is no colour or effect"))
            .hint("write a style like \"bold #ff8800 on black\"")
    })
}

/// Reads `bold italic #rrggbb on #rrggbb`.
fn style(text: &str) -> Result<Style> {
    let (mut style, mut words) = (Style::new(), text.split_whitespace());
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.add_modifier(Modifier::BOLD),
            "italic" => style.add_modifier(Modifier::ITALIC),
            "underline" => style.add_modifier(Modifier::UNDERLINED),
            "reverse" => style.add_modifier(Modifier::REVERSED),
            "on" => style.bg(colour(words.next().unwrap_or("on"))?),
            _ => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

impl Theme {
    /// A sign that tells the severity without colour, and its style.
    pub fn severity(&self, severity: Severity) -> (&'static str, Style) {
        match severity {
            Severity::Error => ("✗", self.bad),
            Severity::Warning => ("▲", self.warning),
            Severity::Note => ("•", self.dim),
        }
    }

    /// A theme by its name, or by the path of its file. The user's own wins over a built-in one.
    pub fn load(name: &str) -> Result<Self> {
        let own = if name.ends_with(".toml") {
            Some(PathBuf::from(name))
        } else {
            user_folder().map(|folder| folder.join(format!("{name}.toml"))).filter(|path| path.exists())
        };
        let theme = own.map_or_else(|| Self::built_in(name), |path| Self::from_file(&path))?;
        Ok(Self { name: name.to_owned(), ..theme })
    }

    pub fn built_in(name: &str) -> Result<Self> {
        let unknown = || {
            Diagnostic::input(format!("there is no theme `{name}`"))
                .suggest(name, names().iter().map(String::as_str))
        };
        let item = library::find(name).filter(|item| item.shelf == Shelf::Theme).ok_or_else(unknown)?;
        Self::default().with(config::parse_toml(name, item.text)?, true)
    }

    fn from_file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file: File = config::parse_toml(&name, &text::decode(&files::read_file(path, 1 << 20)?))?;
        let theme =
            Self::built_in(file.base.as_deref().unwrap_or(DEFAULT)).and_then(|base| base.with(file, false));
        theme.map_err(|error| error.about(&name))
    }

    fn with(mut self, file: File, is_built_in: bool) -> Result<Self> {
        if let Some(format) = file.format.filter(|&format| format > FORMAT) {
            return Err(Diagnostic::input(format!(
                "this theme has format {format}, but this clplay knows only {FORMAT}"
            ))
            .hint("upgrade clplay"));
        }
        let unknown = |key: &str| Diagnostic::input(format!("a theme has no key `{key}`"));
        let mut slots = [
            ("text", &mut self.text),
            ("dim", &mut self.dim),
            ("border", &mut self.border),
            ("accent", &mut self.accent),
            ("selection", &mut self.selection),
            ("good", &mut self.good),
            ("bad", &mut self.bad),
            ("warning", &mut self.warning),
            ("changed", &mut self.changed),
        ];
        let keys = slots.each_ref().map(|(key, _)| *key);
        for (key, text) in &file.ui {
            *slots
                .iter_mut()
                .find(|(known, _)| known == key)
                .ok_or_else(|| unknown(key).suggest(key, keys))?
                .1 = style(text)?;
        }
        for (key, text) in &file.syntax {
            if !is_built_in && !self.syntax.contains_key(key) {
                return Err(unknown(key).suggest(key, self.syntax.keys().map(String::as_str)));
            }
            self.syntax.insert(key.clone(), style(text)?);
        }
        if !file.series.is_empty() {
            self.series = file.series.iter().map(|word| colour(word)).collect::<Result<_>>()?;
        }
        let stop = |word: &String| match colour(word)? {
            Color::Rgb(red, green, blue) => Ok([red, green, blue]),
            _ => Err(Diagnostic::input(format!("the ramp cannot blend `{word}`"))
                .hint("write its colours as #rrggbb")),
        };
        if !file.ramp.is_empty() {
            self.ramp = file.ramp.iter().map(stop).collect::<Result<_>>()?;
        }
        Ok(self)
    }

    pub fn syntax(&self, class: &str) -> Style {
        self.syntax.get(class).copied().unwrap_or_default()
    }

    pub fn grade(&self, grade: Grade) -> Style {
        match grade {
            Grade::Failed => self.bad,
            Grade::Verified => self.good,
            Grade::Unfinished | Grade::Ran => Style::new(),
        }
    }

    /// The colour of the `index`th line of a chart.
    pub fn series(&self, index: usize) -> Color {
        self.series[index % self.series.len()]
    }

    /// The heatmap's colour at `share`, from 0 to 1.
    pub fn ramp(&self, share: f64) -> [u8; 3] {
        let position = share.clamp(0.0, 1.0) * (self.ramp.len() - 1) as f64;
        let (from, to) = (self.ramp[position as usize], self.ramp[position.ceil() as usize]);
        std::array::from_fn(|channel| {
            (f64::from(from[channel])
                + (f64::from(to[channel]) - f64::from(from[channel])) * position.fract()) as u8
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(text: &str) -> Result<Theme> {
        let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
        std::fs::write(&file, text).unwrap();
        Theme::load(file.path().to_str().unwrap())
    }

    /// The contrast ratio of the Web Content Accessibility Guidelines.
    fn contrast(colours: [Option<Color>; 2]) -> f64 {
        let linear = |level: u8| ((f64::from(level) / 255.0 + 0.055) / 1.055).powf(2.4);
        let [a, b] = colours.map(|colour| {
            if let Some(Color::Rgb(r, g, b)) = colour {
                0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05
            } else {
                f64::NAN
            }
        });
        (a / b).max(b / a)
    }

    #[test]
    fn every_built_in_theme_is_complete_and_legible() {
        for (name, least) in [("dark", 4.5), ("light", 4.5), ("colour-blind", 4.5), ("high-contrast", 7.0)] {
            let theme = Theme::built_in(name).unwrap();
            assert_eq!(theme.syntax.len(), 10);
            for style in theme.syntax.values().chain([
                &theme.dim,
                &theme.accent,
                &theme.good,
                &theme.bad,
                &theme.warning,
                &theme.changed,
            ]) {
                assert!(contrast([style.fg, theme.text.bg]) >= least, "{name}: {style:?}");
            }
        }
    }

    #[test]
    fn a_theme_of_the_first_format_opens_whole_over_its_base() {
        let theme = own("format = 1\nbase = 'light'\nseries = ['red']\nramp = ['#000000', '#ffffff']\n[ui]\ngood = 'bold blue on #010203'\n[syntax]\nnumber = 'italic'").unwrap();
        assert_eq!(theme.good, Style::new().bold().blue().bg(Color::Rgb(1, 2, 3)));
        assert_eq!(
            (theme.syntax("number"), theme.series(3), theme.ramp(0.5)),
            (Style::new().italic(), Color::Red, [127; 3])
        );
        assert_eq!(theme.bad, Theme::built_in("light").unwrap().bad);
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(own("[ui]\nacent = 'red'").unwrap_err().hint.unwrap(), "did you mean `accent`?");
        assert!(
            own("[ui]\ndim = 'blurple'").unwrap_err().message.ends_with("`blurple` is no colour or effect")
        );
    }
}
