//! Changes the directives of a source, leaving every other byte as it is.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::expr::Tokens;
use crate::lang::{Directives, Key, Script, Section, Template, Title};
use crate::source::{self, DirectiveLines, SourceFile};
use crate::text::{decode_exactly, encode_like, human};

/// Where directives go. Precedence can give the usual place another meaning, so both are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Once, for all that it applies to.
    Wide,
    /// In the section of each kernel or variant that it applies to.
    Narrow,
}

/// The section that is a template's own.
pub fn home(directives: &Directives, template: &Template) -> Title {
    let variant = Title::Variant(template.name.clone());
    if directives.sections().any(|section| section.title == variant) {
        variant
    } else if directives.file.shared().runs.is_empty() && directives.overrides.shared().runs.is_empty() {
        Title::Kernel(template.name.clone())
    } else {
        Title::Shared
    }
}

/// A file's lines exactly as they were saved.
struct Lines {
    /// Byte-order marks after the first, which some tools add.
    extra_marks: String,
    newline: &'static str,
    /// Each with its line end, or empty once it is removed.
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
        let before = self.lines[..line].iter().rfind(|kept| !kept.is_empty());
        let indent = before.and_then(|before| before.split_once("//@")).map_or("", |(indent, _)| indent);
        let indent = if indent.trim().is_empty() { indent } else { "" };
        let block: String =
            directives.iter().map(|directive| format!("{indent}//@ {directive}{newline}")).collect();
        let is_unended = before.is_some_and(|before| !before.ends_with(['\n', '\r']));
        self.lines.insert(line, if is_unended { format!("{newline}{}", block.trim_end()) } else { block });
    }

    fn into_bytes(self, original: &[u8]) -> Vec<u8> {
        encode_like(original, &(self.extra_marks + &self.lines.concat()))
    }
}

/// A file as it would be once it is written.
pub struct Rewritten {
    pub file: SourceFile,
    /// How many different directives were written.
    pub count: usize,
}

/// Changes to a file's directives. Lines go by their numbers before any change.
pub struct Rewrite<'a> {
    file: &'a SourceFile,
    pub script: &'a Script,
    /// An empty directive removes the line.
    replaced: BTreeMap<usize, String>,
    /// By the line that they follow.
    added: BTreeMap<usize, Vec<String>>,
    /// In order, since the first variant is the baseline.
    new_sections: Vec<(Title, Vec<String>)>,
}

impl<'a> Rewrite<'a> {
    /// `script` is that of the file.
    pub fn new(file: &'a SourceFile, script: &'a Script) -> Self {
        Self { file, script, replaced: BTreeMap::new(), added: BTreeMap::new(), new_sections: Vec::new() }
    }

    pub fn replace(&mut self, line: usize, directive: &str) {
        self.replaced.insert(line, directive.to_owned());
    }

    pub fn remove(&mut self, line: usize) {
        self.replace(line, "");
    }

    pub fn add_after(&mut self, line: usize, directives: &[String]) {
        self.added.entry(line).or_default().extend_from_slice(directives);
    }

    /// Adds to a section, which is opened if need be. What a step could take goes before the steps.
    pub fn add(&mut self, title: &Title, key: Option<&Key>, directives: &[String]) {
        let own = || self.script.sections.iter().filter(|section| section.title == *title);
        let before_steps = own().find_map(first_step).filter(|_| key.is_some_and(is_for_steps));
        if let Some(step) = before_steps {
            self.add_after(step - 1, directives);
        } else if let Some(section) = own().next_back() {
            self.add_after(last_line(section).unwrap_or_else(|| self.before_sections()), directives);
        } else if let Some((_, lines)) = self.new_sections.iter_mut().find(|(own, _)| own == title) {
            lines.extend_from_slice(directives);
        } else {
            self.new_sections.push((title.clone(), directives.to_vec()));
        }
    }

    /// The line before the first title, or the top without one.
    fn before_sections(&self) -> usize {
        let first_title = self.script.sections.iter().find_map(|section| section.at.as_ref());
        first_title.map_or(self.file.top_line(), |title| title.line - 1)
    }

    pub fn finish(mut self) -> Result<Rewritten> {
        let end = self.script.sections.iter().filter_map(last_line).max().unwrap_or(self.file.top_line());
        let mut written: Vec<String> = Vec::new();
        let in_new_sections = self.new_sections.iter().flat_map(|(_, directives)| directives);
        for directive in self.replaced.values().chain(self.added.values().flatten()).chain(in_new_sections) {
            if !directive.is_empty() && !written.contains(directive) {
                written.push(directive.clone());
            }
        }
        for (title, directives) in std::mem::take(&mut self.new_sections) {
            // A title counts where it is all that was stated.
            written.extend(directives.is_empty().then(|| title.to_string()));
            self.add_after(end, &[vec![title.to_string()], directives].concat());
        }
        let file = self.file;
        let new = SourceFile::new(&file.path, file.origin.clone(), self.bytes()?);
        let Some(new) = new.ok().filter(|new| is_faithful(file, new, &written)) else {
            let place = if file.is_embedded() { "the strings of " } else { "" };
            let directives = human::join(written.iter().map(|directive| format!("`//@ {directive}`")), ", ");
            let message = format!("directives cannot be written safely into {place}{}", file.name);
            return Err(Diagnostic::input(message).hint(format!("add them yourself: {directives}")));
        };
        Ok(Rewritten { file: new, count: written.len() })
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        if self.replaced.is_empty() && self.added.is_empty() {
            return Ok(self.file.bytes.clone());
        }
        let mut text = Lines::of(self.file)?;
        for (line, directive) in &self.replaced {
            text.lines[line - 1] = replace_directive(&text.lines[line - 1], directive);
        }
        for (&line, directives) in self.added.iter().rev().filter(|(_, directives)| !directives.is_empty()) {
            text.insert_after(line, directives);
        }
        Ok(text.into_bytes(&self.file.bytes))
    }
}

/// Whether the new file has the same code as the old, and all the directives. A line in the middle of
/// a string can end that string, a backslash can swallow a line, and an encoding can lack a letter.
fn is_faithful(old: &SourceFile, new: &SourceFile, directives: &[String]) -> bool {
    fn other_lines(text: &str) -> Vec<&str> {
        text.lines().filter(|line| !line.trim_start().starts_with("//@")).collect()
    }
    let lines = DirectiveLines::of(new).live;
    other_lines(&old.text) == other_lines(&new.text)
        && other_lines(old.code()) == other_lines(new.code())
        && source::have_same_tokens(old.code(), new.code())
        && directives
            .iter()
            .all(|directive| lines.iter().any(|line| line.spelling().trim().starts_with(directive)))
}

/// Whether it matters where among the steps such a directive stands.
pub fn is_for_steps(key: &Key) -> bool {
    matches!(key, Key::Size(_) | Key::Arg(_))
}

/// The line of a section's first `run`, or of the `repeat` around that.
pub fn first_step(section: &Section) -> Option<usize> {
    let run = section.runs.first()?.at.line;
    let repeat = section.lines.iter().find(|line| Tokens::new(&line.at).eat("repeat").is_some());
    Some(repeat.map_or(run, |repeat| repeat.at.line.min(run)))
}

fn last_line(section: &Section) -> Option<usize> {
    section.lines.last().map(|line| &line.at).or(section.at.as_ref()).map(|at| at.line)
}

/// Keeps the line's indentation, its comment and its line end. A line with nothing left in it goes.
fn replace_directive(line: &str, directive: &str) -> String {
    let (indent, body) = line.split_once("//@").unwrap_or(("", line));
    let old = Tokens::new(&Location::line("".into(), 0, body)).rest().span();
    if directive.is_empty() && body[old.end..].trim().is_empty() {
        return String::new();
    }
    format!("{indent}//@{}{directive}{}", &body[..old.start], &body[old.end..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Origin;

    fn rewritten(bytes: &[u8], change: impl FnOnce(&mut Rewrite)) -> Result<Vec<u8>> {
        let file = SourceFile::new("k.cl".as_ref(), Origin::Disk, bytes.to_vec()).unwrap();
        let script = Script::of_file(&DirectiveLines::of(&file).live).unwrap();
        let mut rewrite = Rewrite::new(&file, &script);
        change(&mut rewrite);
        Ok(rewrite.finish()?.file.bytes)
    }

    #[test]
    fn only_the_directive_changes_in_a_latin1_file_with_crlf() {
        let new = rewritten(b"// caf\xe9\r\n  //@  global 8  // why\r\nkernel\xa0void k() {}", |rewrite| {
            rewrite.replace(2, "global 16");
            rewrite.add(&Title::Shared, None, &["local 4".into()]);
        });
        let wanted = b"// caf\xe9\r\n  //@  global 16  // why\r\n  //@ local 4\r\nkernel\xa0void k() {}";
        assert_eq!(new.unwrap(), wanted);
    }

    #[test]
    fn new_lines_follow_the_mark_and_sections_follow_the_shared_lines() {
        let new = rewritten("\u{feff}code\n".as_bytes(), |rewrite| {
            rewrite.add(&Title::Kernel("a".into()), None, &["global 2".into()]);
            rewrite.add(&Title::Shared, None, &["arg n = 1".into()]);
        });
        assert_eq!(new.unwrap(), "\u{feff}//@ arg n = 1\n//@ kernel a\n//@ global 2\ncode\n".as_bytes());
    }

    #[test]
    fn a_removed_directive_leaves_its_comment() {
        let new = rewritten(b"//@ compare a\n//@ compare b // why\n", |rewrite| {
            rewrite.remove(1);
            rewrite.remove(2);
        });
        assert_eq!(new.unwrap(), b"//@  // why\n");
    }

    #[test]
    fn a_directive_that_would_swallow_code_is_refused() {
        let new =
            rewritten(b"int x;\n", |rewrite| rewrite.add(&Title::Shared, None, &["options -Ia\\".into()]));
        assert_eq!(new.unwrap_err().message, "directives cannot be written safely into k.cl");
    }
}
