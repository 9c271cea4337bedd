//! Opens the user's editor at a place in a file.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::diagnostic::{Diagnostic, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
}

/// Editors disagree on how to be told a place, but most know `+LINE`.
fn arguments(program: &str, Place { path, line, column }: &Place) -> Vec<String> {
    let path =
        if path.to_string_lossy().starts_with(['-', '+']) { Path::new(".").join(path) } else { path.clone() }
            .display()
            .to_string();
    match Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or_default() {
        "code" | "codium" | "cursor" => vec!["--goto".into(), format!("{path}:{line}:{column}")],
        "hx" | "helix" | "subl" | "zed" | "micro" => vec![format!("{path}:{line}:{column}")],
        "emacs" | "emacsclient" | "kak" => vec![format!("+{line}:{column}"), path],
        "nano" => vec![format!("+{line},{column}"), path],
        "vim" | "nvim" => vec![format!("+call cursor({line}, {column})"), path],
        "notepad" => vec![path],
        _ => vec![format!("+{line}"), path],
    }
}

/// Waits for the editor to exit.
pub fn open(configured: Option<&str>, place: &Place) -> Result<()> {
    let from_environment = || {
        ["VISUAL", "EDITOR"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok())
            .find(|command| !command.trim().is_empty())
    };
    let command = configured
        .map(str::to_owned)
        .or_else(from_environment)
        .unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    let words =
        shlex::split(&command).filter(|words| !words.is_empty()).unwrap_or_else(|| vec![command.clone()]);
    let status = Command::new(&words[0]).args(&words[1..]).args(arguments(&words[0], place)).status();
    status.map(drop).map_err(|error| {
        Diagnostic::input(format!("cannot start `{command}`: {error}"))
            .hint("set EDITOR, or edit the file in another window")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_is_told_the_place_in_its_own_way() {
        let place = Place { path: "a b.cl".into(), line: 3, column: 9 };
        assert_eq!(arguments("/usr/bin/code", &place), ["--goto", "a b.cl:3:9"]);
        assert_eq!(arguments("ed", &place), ["+3", "a b.cl"]);
    }
}
