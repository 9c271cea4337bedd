//! Writes settings into a source as directives, leaving every other byte as it is.

use std::collections::BTreeMap;

use super::{Directive, Script, Section, Statement, Title};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::SourceFile;
use crate::text::Encoding;

/// A directive to write, and the line that opens its section, if it belongs in one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub section: Option<String>,
    pub directive: String,
}

impl Title {
    /// The directive that opens the section.
    pub fn line(&self) -> Option<String> {
        match self {
            Self::Shared => None,
            Self::Kernel(name) => Some(format!("kernel {}", name.spelling())),
            Self::Variant(name) => Some(format!("variant {}", name.spelling())),
        }
    }
}

fn last_line(section: &Section) -> Option<usize> {
    let title = match &section.title {
        Title::Shared => None,
        Title::Kernel(name) | Title::Variant(name) => Some(name.line),
    };
    section.directives.last().map(|directive| directive.at.line).or(title)
}

/// The file's new bytes. A setting replaces the directives that it overrides, or else is added.
pub fn rewrite(file: &SourceFile, settings: &[Setting]) -> Result<Vec<u8>> {
    let first_error = |mut errors: Vec<Diagnostic>| errors.remove(0);
    let script = Script::of_file(file).map_err(first_error)?;
    let encoding = Encoding::of(&file.bytes);
    let text = encoding.decode(&file.bytes);
    let newline = ["\r\n", "\n", "\r"].into_iter().find(|newline| text.contains(newline)).unwrap_or("\n");
    let (mark, body) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let mut lines: Vec<String> =
        body.split_inclusive(if newline == "\r" { '\r' } else { '\n' }).map(str::to_owned).collect();
    if encoding.encode(&text) != file.bytes || lines.len() != file.text.lines().count() {
        return Err(Diagnostic::input(format!(
            "{} mixes encodings or line ends, so it cannot be changed safely",
            file.name
        ))
        .hint("save it as UTF-8"));
    }
    // Lines to add, by the number of the line that they follow.
    let mut added: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    let mut new_sections: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let before_sections = script
        .sections
        .get(1)
        .and_then(|section| last_line(&Section { directives: Vec::new(), ..section.clone() }))
        .map(|line| line - 1);
    let shared_end = last_line(&script.sections[0]).or(before_sections).unwrap_or(0);
    for setting in settings {
        let key = Script::of_overrides(std::slice::from_ref(&setting.directive))
            .map_err(first_error)?
            .directives()
            .next()
            .and_then(Directive::key);
        let own = script.sections.iter().rfind(|section| section.title.line() == setting.section);
        let is_setup_only = |section: &Section| {
            script.directives().any(|step| matches!((&step.statement, &section.title), (Statement::Setup(call), Title::Kernel(name)) if call.kernel.spelling() == name.spelling()))
        };
        let mut is_in_place = false;
        for section in script
            .sections
            .iter()
            .filter(|section| setting.section.is_none() || section.title.line() == setting.section)
        {
            let kept = |old: &Directive| {
                setting.section.is_none()
                    && is_setup_only(section)
                    && matches!(old.statement, Statement::Range(..))
            };
            for old in section.directives.iter().filter(|old| key.is_some() && old.key() == key && !kept(old))
            {
                let line = &mut lines[old.at.line - 1];
                *line = replace_directive(line, &setting.directive);
                is_in_place |= section.title.line() == setting.section;
            }
        }
        match (own, &setting.section) {
            _ if is_in_place => {}
            (None, Some(title)) => new_sections.entry(title).or_default().push(&setting.directive),
            _ => added
                .entry(own.and_then(last_line).unwrap_or(shared_end))
                .or_default()
                .push(setting.directive.clone()),
        }
    }
    let end = script.sections.iter().filter_map(last_line).max().unwrap_or(0);
    for (title, directives) in new_sections {
        added.entry(end).or_default().extend([title].into_iter().chain(directives).map(str::to_owned));
    }
    for (after, directives) in added.into_iter().rev() {
        let block: String = directives.iter().map(|directive| format!("//@ {directive}{newline}")).collect();
        let unended = after > 0 && !lines[after - 1].ends_with(['\n', '\r']);
        lines.insert(after, if unended { format!("{newline}{}", block.trim_end()) } else { block });
    }
    Ok(encoding.encode(&(mark.to_owned() + &lines.concat())))
}

/// Keeps the line's indentation, its comment and its line end.
fn replace_directive(line: &str, directive: &str) -> String {
    let (indent, body) = line.split_once("//@").unwrap_or(("", line));
    let old =
        crate::lang::expr::Tokens::new(&crate::diagnostic::Location::line("".into(), 0, body)).rest().span();
    format!("{indent}//@{}{directive}{}", &body[..old.start], &body[old.end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(bytes: &[u8], settings: &[(Option<&str>, &str)]) -> Vec<u8> {
        let settings: Vec<Setting> = settings
            .iter()
            .map(|(section, directive)| Setting {
                section: section.map(String::from),
                directive: directive.to_string(),
            })
            .collect();
        rewrite(&SourceFile::new("k.cl", "k.cl".as_ref(), bytes.to_vec()).unwrap(), &settings).unwrap()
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
        let new =
            rewritten("\u{feff}code\n".as_bytes(), &[(Some("kernel a"), "global 2"), (None, "arg n = 1")]);
        assert_eq!(
            String::from_utf8(new).unwrap(),
            "\u{feff}//@ arg n = 1\n//@ kernel a\n//@ global 2\ncode\n"
        );
    }

    #[test]
    fn an_override_also_replaces_what_sections_state() {
        let new =
            rewritten(b"//@ kernel a\n//@ local 2", &[(None, "local 8"), (Some("kernel a"), "offset 1")]);
        assert_eq!(String::from_utf8(new).unwrap(), "//@ local 8\n//@ kernel a\n//@ local 8\n//@ offset 1");
    }
}
