//! The user's defaults, from `clplay/config.toml` in the system's place for configuration.

use std::path::PathBuf;

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;
use crate::text;

const KEYS: [&str; 8] = ["theme", "device", "platform", "runtimes", "poll", "pictures", "editor", "cache"];

/// A device may be given as a name or as a bare index.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "an index, or part of a name in quotes")]
pub enum NameOrIndex {
    Name(String),
    Index(u32),
}

impl std::fmt::Display for NameOrIndex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Index(index) => index.fmt(f),
        }
    }
}

/// How pictures are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pictures {
    #[default]
    Auto,
    Blocks,
    Kitty,
    Iterm2,
    Sixel,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Config {
    pub theme: Option<String>,
    pub device: Option<NameOrIndex>,
    pub platform: Option<NameOrIndex>,
    /// More folders of `.icd` files, such as that of a conda environment.
    pub runtimes: Vec<PathBuf>,
    pub poll: bool,
    pub pictures: Pictures,
    pub editor: Option<String>,
    /// Whether to keep compiled programs between starts, which is the default.
    pub cache: Option<bool>,
}

pub fn folder() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("clplay"))
}

/// Parses TOML, with an error at the right line.
pub fn parse_toml<T: serde::de::DeserializeOwned>(name: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let start = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        let (line_start, len) =
            (text[..start].rfind('\n').map_or(0, |at| at + 1), error.span().map_or(0, |span| span.len()));
        let line = Location::line(
            name.into(),
            text[..start].matches('\n').count() + 1,
            text[line_start..].lines().next().unwrap_or_default(),
        );
        line.at(start - line_start..start - line_start + len)
            .error(error.message())
            .hint("write each setting like `name = \"value\"`")
    })
}

impl Config {
    /// An unknown key is only a warning, so that a newer release's file still opens.
    pub fn load() -> Result<(Self, Vec<Diagnostic>)> {
        let Some(path) = folder().map(|folder| folder.join("config.toml")).filter(|path| path.exists())
        else {
            return Ok(Default::default());
        };
        Self::parse(&path.display().to_string(), &text::decode(&files::read_file(&path, 1 << 20)?))
    }

    fn parse(name: &str, text: &str) -> Result<(Self, Vec<Diagnostic>)> {
        let keys: toml::Table = parse_toml(name, text)?;
        let unknown = keys.keys().filter(|key| !KEYS.contains(&key.as_str()));
        Ok((
            parse_toml(name, text)?,
            unknown
                .map(|key| {
                    Diagnostic::warning(format!("{name} has an unknown setting `{key}`")).suggest(key, KEYS)
                })
                .collect(),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_the_first_release_opens_whole() {
        let text = "theme = \"light\"\ndevice = 1\nplatform = \"nvidia\"\nruntimes = [\"/opt/icd\"]\npoll = true\npictures = \"sixel\"\neditor = \"vim\"\n";
        let want = Config {
            theme: Some("light".into()),
            device: Some(NameOrIndex::Index(1)),
            platform: Some(NameOrIndex::Name("nvidia".into())),
            runtimes: vec!["/opt/icd".into()],
            poll: true,
            pictures: Pictures::Sixel,
            editor: Some("vim".into()),
            cache: None,
        };
        assert_eq!(Config::parse("c", text).unwrap(), (want, Vec::new()));
    }

    #[test]
    fn mistakes_are_placed_or_named() {
        assert_eq!(Config::parse("c", "\npoll = 3").unwrap_err().location.unwrap().to_string(), "c:2:8");
        assert_eq!(
            Config::parse("c", "them = 'x'").unwrap().1[0].hint.as_deref(),
            Some("did you mean `theme`?")
        );
    }
}
