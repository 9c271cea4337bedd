//! Writes settings into a source as directives, leaving every other byte as it is.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::expr::Tokens;
use crate::lang::{Key, Line, Script, Section, Title};
use crate::source::{self, DirectiveLines, SourceFile};
use crate::text::{decode_exactly, encode_like, human};

/// A directive to write, and the section that it belongs in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    pub section: Title,
    pub key: Option<Key>,
    pub directive: String,
}

/// A file's lines exactly as they were saved.
struct Lines {
    /// Byte-order marks after the first, which some tools add.
    extra_marks: String,
    newline: &'static str,
    /// Each with its line end.
    lines: Vec<String>,
}

impl Lines {
    fn of(file: &SourceFile) -> Result<Self> {
        let text = decode_exactly(&file.bytes);
        let newline = ["\r\n", "\n", "\r"].into_iter().find(|newline| text.contains(newline)).unwrap_or("\n");
        let (marks, body) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
        let lines: Vec<String> =
            body.split_inclusive(if newline == "\r" { '\r' } else { '\n' }).map(str::to_owned).collect();
        if encode_like(&file.bytes, &text) != file.bytes || lines.len() != file.text.lines().count() {
            let message =
                format!("{} mixes encodings or line ends, so it cannot be changed safely", file.name);
            return Err(Diagnostic::input(message).hint("save it as UTF-8"));
        }
        Ok(Self { extra_marks: marks.to_owned(), newline, lines })
    }

    fn insert_after(&mut self, line: usize, directives: &[String]) {
        let newline = self.newline;
        let block: String = directives.iter().map(|directive| format!("//@ {directive}{newline}")).collect();
        let is_unended = line > 0 && !self.lines[line - 1].ends_with(['\n', '\r']);
        self.lines.insert(line, if is_unended { format!("{newline}{}", block.trim_end()) } else { block });
    }

    fn into_bytes(self, original: &[u8]) -> Vec<u8> {
        encode_like(original, &(self.extra_marks + &self.lines.concat()))
    }
}

/// The file's new bytes. A setting replaces the directives that it overrides, or else is added.
pub fn rewrite(file: &SourceFile, settings: &[Setting]) -> Result<Vec<u8>> {
    let script = Script::of_file(&DirectiveLines::of(file).live).map_err(|mut errors| errors.remove(0))?;
    let mut text = Lines::of(file)?;
    // Directives to add, by the number of the line that they follow.
    let mut added: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    let mut new_sections: BTreeMap<&Title, Vec<String>> = BTreeMap::new();
    for setting in settings {
        let mut is_in_place = false;
        for (section, old) in overridden(&script, setting) {
            let line = &mut text.lines[old.at.line - 1];
            *line = replace_directive(line, &setting.directive);
            is_in_place |= section.title == setting.section;
        }
        if is_in_place {
            continue;
        }
        let place = match script.sections.iter().rfind(|section| section.title == setting.section) {
            Some(section) => {
                added.entry(last_line(section).unwrap_or_else(|| before_sections(&script, file))).or_default()
            }
            None => new_sections.entry(&setting.section).or_insert_with(|| vec![setting.section.to_string()]),
        };
        place.push(setting.directive.clone());
    }
    let end = script.sections.iter().filter_map(last_line).max().unwrap_or(file.top_line());
    for directives in new_sections.into_values() {
        added.entry(end).or_default().extend(directives);
    }
    for (line, directives) in added.into_iter().rev() {
        text.insert_after(line, &directives);
    }
    let bytes = text.into_bytes(&file.bytes);
    if file.is_embedded() && !is_faithful(file, &bytes, settings) {
        let directives =
            human::join(settings.iter().map(|setting| format!("`//@ {}`", setting.directive)), ", ");
        let message = format!("directives cannot be written safely into the strings of {}", file.name);
        return Err(Diagnostic::input(message).hint(format!("add them yourself: {directives}")));
    }
    Ok(bytes)
}

/// Whether a host file's new bytes give the same code as before, and all the settings. A line in the
/// middle of a string can end that string, or mean something else in it.
fn is_faithful(old: &SourceFile, bytes: &[u8], settings: &[Setting]) -> bool {
    let Ok(new) = SourceFile::new(&old.path, old.origin.clone(), bytes.to_vec()) else { return false };
    let other_lines = |text: &str| {
        text.lines()
            .filter(|line| !line.trim_start().starts_with("//@"))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let lines = DirectiveLines::of(&new).live;
    other_lines(&old.text) == other_lines(&new.text)
        && other_lines(old.code()) == other_lines(new.code())
        && source::have_same_tokens(old.code(), new.code())
        && settings
            .iter()
            .all(|setting| lines.iter().any(|line| line.spelling().trim().starts_with(&setting.directive)))
}

/// The directives that a setting wins over. A shared one wins in every section, but for the sizes
/// of a setup kernel.
fn overridden<'a>(script: &'a Script, setting: &Setting) -> Vec<(&'a Section, &'a Line)> {
    let is_setup_kernel = |section: &Section| {
        let mut setups = script.sections.iter().flat_map(|section| &section.setups);
        setups.any(|setup| matches!(&section.title, Title::Kernel(name) if name == setup.kernel.spelling()))
    };
    let reaches = |section: &&Section| match (&setting.section, &setting.key) {
        (_, None) => false,
        (Title::Shared, Some(Key::Size(_))) => !is_setup_kernel(section),
        (Title::Shared, _) => true,
        (title, _) => section.title == *title,
    };
    let sections = script.sections.iter().filter(reaches);
    let lines = sections.flat_map(|section| section.lines.iter().map(move |line| (section, line)));
    lines.filter(|(_, line)| line.key == setting.key).collect()
}

fn last_line(section: &Section) -> Option<usize> {
    section.lines.last().map(|line| &line.at).or(section.at.as_ref()).map(|at| at.line)
}

/// The line before the first title, or the top without one.
fn before_sections(script: &Script, file: &SourceFile) -> usize {
    script
        .sections
        .iter()
        .find_map(|section| section.at.as_ref())
        .map_or(file.top_line(), |title| title.line - 1)
}

/// Keeps the line's indentation, its comment and its line end.
fn replace_directive(line: &str, directive: &str) -> String {
    let (indent, body) = line.split_once("//@").unwrap_or(("", line));
    let old = Tokens::new(&Location::line("".into(), 0, body)).rest().span();
    format!("{indent}//@{}{directive}{}", &body[..old.start], &body[old.end..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Origin;

    fn rewritten(bytes: &[u8], settings: &[(Option<&str>, &str)]) -> Vec<u8> {
        let setting = |&(kernel, directive): &(Option<&str>, &str)| Setting {
            section: kernel.map_or(Title::Shared, |kernel| Title::Kernel(kernel.into())),
            key: Script::of_overrides(&[directive.into()]).unwrap().shared().lines[0].key.clone(),
            directive: directive.into(),
        };
        let file = SourceFile::new("k.cl".as_ref(), Origin::Disk, bytes.to_vec()).unwrap();
        rewrite(&file, &settings.iter().map(setting).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn only_the_directive_changes_in_a_latin1_file_with_crlf() {
        let new = rewritten(
            b"// caf\xe9\r\n  //@  global 8  // why\r\nkernel\xa0void k() {}",
            &[(None, "global 16"), (None, "local 4")],
        );
        assert_eq!(new, b"// caf\xe9\r\n  //@  global 16  // why\r\n//@ local 4\r\nkernel\xa0void k() {}");
    }

    #[test]
    fn new_lines_follow_the_mark_and_sections_follow_the_shared_lines() {
        let new = rewritten("\u{feff}code\n".as_bytes(), &[(Some("a"), "global 2"), (None, "arg n = 1")]);
        assert_eq!(
            String::from_utf8(new).unwrap(),
            "\u{feff}//@ arg n = 1\n//@ kernel a\n//@ global 2\ncode\n"
        );
    }

    #[test]
    fn an_override_also_replaces_what_sections_state() {
        let new = rewritten(b"//@ kernel a\n//@ local 2", &[(None, "local 8"), (Some("a"), "offset 1")]);
        assert_eq!(String::from_utf8(new).unwrap(), "//@ local 8\n//@ kernel a\n//@ local 8\n//@ offset 1");
    }
}
