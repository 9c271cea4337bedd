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
    match Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "code" | "codium" | "cursor" => vec!["--goto".into(), format!("{path}:{line}:{column}")],
        "hx" | "helix" | "subl" | "zed" | "micro" => vec![format!("{path}:{line}:{column}")],
        "emacs" | "emacsclient" | "kak" => vec![format!("+{line}:{column}"), path],
        "nano" => vec![format!("+{line},{column}"), path],
        "vim" | "nvim" => vec![format!("+call cursor({line}, {column})"), path],
        "notepad" => vec![path],
        "notepad++" => vec![format!("-n{line}"), format!("-c{column}"), path],
        _ => vec![format!("+{line}"), path],
    }
}

/// The program and its first arguments. A program's whole path needs no quotes.
fn words(command: &str) -> Vec<String> {
    // On Windows a backslash is part of a path, and escapes nothing.
    let command = if cfg!(windows) { command.replace('\\', "/") } else { command.to_owned() };
    let split = shlex::split(&command).filter(|words| !words.is_empty() && !Path::new(&command).is_file());
    split.unwrap_or_else(|| vec![command])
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
    let words = words(&command);
    let program = &words[0];
    // `Command` looks only for an `.exe`, and `code` is a `.cmd`.
    #[cfg(windows)]
    let program = which::which(program).unwrap_or_else(|_| program.into());
    let status = Command::new(program).args(&words[1..]).args(arguments(&words[0], place)).status();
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
        assert_eq!(arguments("C:/Windows/Notepad.exe", &place), ["a b.cl"]);
    }

    #[test]
    fn the_path_of_an_editor_may_have_spaces() {
        let editor = tempfile::NamedTempFile::with_prefix("my editor").unwrap();
        assert_eq!(words(editor.path().to_str().unwrap()).len(), 1);
        assert_eq!(words("'my editor' --wait"), ["my editor", "--wait"]);
    }
}
