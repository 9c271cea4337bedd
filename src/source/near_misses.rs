//! Finds text that is plainly meant as a directive, but is not read as one.

use std::collections::HashSet;
use std::ops::Range;

use super::lexer::{Lexer, lexemes};
use super::{DirectiveLines, SourceFile};
use crate::diagnostic::{Diagnostic, Location};
use crate::lang::{Script, View};
use crate::text::human;

const MOST_WARNINGS: usize = 20;
const AT_SIGNS: [char; 3] = ['@', '＠', '﹫'];
/// Besides spaces, all that may stand between the start of a comment and its `@`.
const MARKS: &str = "/*!<#";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mistake {
    /// Something else than `//@`.
    Marker,
    NotFirst,
    InBlockComment,
    OutsideString,
}

struct Miss {
    mistake: Mistake,
    /// From its marker to its end.
    at: Location,
    /// In plain ASCII, as far as that goes.
    marker: String,
    directive: String,
}

impl Miss {
    fn warning(&self) -> Diagnostic {
        let (right, written) = (format!("`//@ {}`", self.directive), self.at.spelling());
        let odd = written.split_inclusive(AT_SIGNS).take(1).flat_map(str::chars).find(|c| !c.is_ascii());
        let (cause, hint) = match (self.mistake, odd) {
            (Mistake::Marker, Some(odd)) => {
                (format!("its `//@` has the character U+{:04X}", odd as u32), format!("retype it as {right}"))
            }
            (Mistake::Marker, None) => {
                (format!("it starts with `{}`", self.marker), format!("write {right}"))
            }
            (Mistake::NotFirst, _) => {
                ("it does not start its line".into(), format!("put {right} on a line of its own"))
            }
            (Mistake::InBlockComment, _) => (
                "it is inside /* … */".into(),
                format!("put {right} outside the comment, or switch it off with `// //@`"),
            ),
            (Mistake::OutsideString, _) => {
                ("it is outside the kernel's string".into(), format!("put {right} on a line of that string"))
            }
        };
        Diagnostic::warning(format!("this directive is ignored, as {cause}")).at(&self.at).hint(hint)
    }
}

/// One warning for each. `lines` are the file's real directives.
pub fn near_misses(file: &SourceFile, lines: &DirectiveLines) -> Vec<Diagnostic> {
    let misses = find(file, lines);
    let mut warnings: Vec<Diagnostic> = misses.iter().take(MOST_WARNINGS).map(Miss::warning).collect();
    if misses.len() > MOST_WARNINGS {
        let last =
            warnings.pop().map(|last| last.aside(format!("as are {} more", misses.len() - MOST_WARNINGS)));
        warnings.extend(last);
    }
    warnings
}

/// One warning for all the directives of a header, however they are marked.
pub fn directives_in_header(header: &SourceFile, main: &SourceFile) -> Option<Diagnostic> {
    let lines = DirectiveLines::of(header);
    let real = lines.live.iter().filter(|at| Script::is_directive(at)).cloned();
    let mut all: Vec<Location> = real.chain(find(header, &lines).into_iter().map(|miss| miss.at)).collect();
    all.sort_by_key(|at| at.line);
    let (count, verb) = (human::plural(all.len(), "directive"), if all.len() == 1 { "is" } else { "are" });
    let warning =
        Diagnostic::warning(format!("{count} in {} {verb} ignored, as it is a header", header.name));
    Some(warning.at(all.first()?).hint(format!("state what you need in {}", main.name)))
}

fn find(file: &SourceFile, lines: &DirectiveLines) -> Vec<Miss> {
    let mut misses = in_code(file);
    if file.is_embedded() {
        let taken = lines.live.iter().chain(&lines.switched_off).chain(misses.iter().map(|miss| &miss.at));
        let taken: HashSet<usize> = taken.map(|at| at.line).collect();
        misses.extend(in_host(file).filter(|miss| !taken.contains(&miss.at.line)));
        misses.sort_by_key(|miss| miss.at.line);
    }
    if !misses.is_empty() {
        let directives = lines.live.iter().map(Location::spelling);
        let mut known: HashSet<String> =
            lexemes(file.code()).map(|lexeme| lexeme.text.into_owned()).collect();
        let sure =
            misses.iter().filter(|miss| miss.directive.contains('=')).map(|miss| miss.directive.as_str());
        known.extend(directives.chain(sure).flat_map(words).map(str::to_owned));
        let is_alone = lines.live.is_empty() && misses.len() == 1;
        misses.retain(|miss| is_plain(miss, &known, is_alone));
    }
    misses
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Prose such as `@local memory` or `@compare two arrays` parses too, but names nothing in the file.
fn is_plain(miss: &Miss, known: &HashSet<String>, is_alone: bool) -> bool {
    let (word, rest) = miss.directive.split_once(' ').unwrap_or((&miss.directive, ""));
    let is_known = |name: &str| {
        known.contains(name)
            || name.starts_with(|c: char| c.is_ascii_digit())
            || name == "auto"
            || View::ALL.iter().any(|view| view.word() == name)
    };
    match word {
        _ if miss.marker.ends_with("//@") && !miss.marker.ends_with("///@") => true,
        "options" => rest.starts_with('-'),
        // They mean nothing without other directives.
        "kernel" | "variant" | "end" => !is_alone,
        "compare" => rest.split(',').all(|name| {
            words(name).take(1).all(is_known) && (name.contains('[') || !name.trim().contains(' '))
        }),
        _ => {
            rest.contains(['=', '[', '('])
                || rest.contains(|c: char| c.is_ascii_digit())
                || words(rest).all(is_known)
        }
    }
}

/// Full-width forms become ASCII, and what cannot be seen goes.
fn plain(text: &str) -> String {
    let plain = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(c as u32 - 0xfee0),
        '﹫' => Some('@'),
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => None,
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    };
    text.chars().filter_map(plain).collect()
}

/// The marker and the directive, if one line of a comment holds no more than those.
fn read(comment: &str) -> Option<(String, String)> {
    let comment = plain(comment);
    let (lead, body) = comment.split_at(comment.find('@')? + 1);
    // Course material marks gaps with `//@@`.
    let (extra, body) = body.split_at(body.len() - body.trim_start_matches('@').len());
    let is_marker = lead[..lead.len() - 1].chars().all(|c| c == ' ' || MARKS.contains(c));
    let directive = body.split("*/").next()?.trim();
    (is_marker && Script::is_directive(&Location::line("".into(), 0, directive)))
        .then(|| (format!("{}{extra}", lead.trim_start()), directive.to_owned()))
}

/// Each line of each comment that has an `@`, and whether it is of a block comment.
fn comment_lines(code: &str) -> Vec<(Range<usize>, bool)> {
    let (mut lexer, mut found, mut end) = (Lexer::default(), Vec::new(), 0);
    let mut add = |span: Range<usize>, is_block: bool| {
        let mut start = span.start;
        for line in code[span].split_inclusive('\n') {
            if line.contains(AT_SIGNS) {
                found.push((
                    start + line.len() - line.trim_start().len()..start + line.trim_end().len(),
                    is_block,
                ));
            }
            start += line.len();
        }
    };
    let last = code.rfind(AT_SIGNS);
    while last.is_some_and(|last| end <= last) {
        let next = lexer.next_or_comment(code);
        let span = next.as_ref().map_or(code.len()..code.len(), |lexeme| lexeme.span.clone());
        // Between two lexemes there are only spaces and block comments.
        if span.start > end + 1 {
            add(end..span.start, true);
        }
        if next.is_some_and(|lexeme| lexeme.is_comment()) {
            add(span.clone(), false);
        }
        end = span.end;
    }
    found
}

fn in_code(file: &SourceFile) -> Vec<Miss> {
    let (code, mut misses) = (file.code(), Vec::new());
    for (mut span, is_block) in comment_lines(code) {
        let text = &code[span.clone()];
        let starts_line =
            code[..span.start].rsplit('\n').next().is_none_or(|before| before.trim().is_empty());
        if !is_block && starts_line && text.starts_with("//@") && !text.starts_with("//@@") {
            // A second one on the line is the comment of the first.
            let Some(second) = text[3..].find("//@") else { continue };
            span.start += 3 + second;
        }
        let Some((marker, directive)) = read(&code[span.clone()]) else { continue };
        let mistake = match marker.as_str() {
            _ if is_block => Mistake::InBlockComment,
            "//@" if code[span.clone()].starts_with("//@") => Mistake::NotFirst,
            // An editor's way to comment a line out.
            _ if marker.ends_with(" //@") || marker == "////@" => continue,
            _ => Mistake::Marker,
        };
        misses.push(Miss { mistake, at: file.locate(span), marker, directive });
    }
    misses
}

/// In the host's own comments and other strings.
fn in_host(file: &SourceFile) -> impl Iterator<Item = Miss> {
    let is_python = file.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"));
    let lines = file.text.lines().zip(1..).filter(|(line, _)| line.contains(AT_SIGNS));
    lines.filter_map(move |(line, number)| {
        let before =
            line.split(AT_SIGNS).next()?.trim_end_matches(|c: char| c.is_whitespace() || MARKS.contains(c));
        let comment = line[before.len()..].trim_start();
        let (marker, directive) = read(comment)?;
        // A decorator has no marks, and an odd number of quotes opens a string.
        if marker == "@" || marker.starts_with("// //") || before.matches('"').count() % 2 == 1 {
            return None;
        }
        let mistake = match marker.as_str() {
            _ if is_python => Mistake::OutsideString,
            _ if marker.contains('*') || (marker == "//@" && before.is_empty()) => Mistake::InBlockComment,
            "//@" => Mistake::NotFirst,
            _ => Mistake::Marker,
        };
        Some(Miss {
            mistake,
            at: file.line(number).at(line.len() - comment.len()..line.len()),
            marker,
            directive,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Origin;

    const KERNEL: &str = "kernel void k(global int *out, int n) { out[0] = n; }";

    fn file(name: &str, text: &str) -> SourceFile {
        SourceFile::new(name.as_ref(), Origin::Disk, text.into()).unwrap()
    }

    fn warnings(name: &str, text: &str) -> Vec<String> {
        let file = file(name, text);
        let show = |own: &Diagnostic| {
            format!("{} {}; {}", own.location.as_ref().unwrap(), own.message, own.hint.as_ref().unwrap())
        };
        near_misses(&file, &DirectiveLines::of(&file)).iter().map(show).collect()
    }

    #[test]
    fn a_near_miss_is_told_with_its_place_its_cause_and_the_right_line() {
        for (text, place, cause) in [
            ("// @expect out = 2", "1:1", "starts with `// @`"),
            ("//\u{a0}@ expect out = 2", "1:1", "starts with `// @`"),
            ("  ///@ expect out = 2", "1:3", "starts with `///@`"),
            ("//!@ expect out = 2", "1:1", "starts with `//!@`"),
            ("//@@ expect out = 2", "1:1", "starts with `//@@`"),
            ("//＠ expect out ＝ 2", "1:1", "U+FF20"),
            ("/*@ expect out = 2 */", "1:1", "inside /*"),
            ("int x; /* //@ expect out = 2 */", "1:8", "inside /*"),
            ("/*\n//@ expect out = 2\n*/", "2:1", "inside /*"),
            ("/**\n * @expect out = 2\n */", "2:2", "inside /*"),
            ("int x; //@ expect out = 2", "1:8", "does not start its line"),
            ("/* x */ //@ expect out = 2", "1:9", "does not start its line"),
            ("#define A 1 //@ expect out = 2", "1:13", "does not start its line"),
            ("//@ global 4 //@ expect out = 2", "1:14", "does not start its line"),
        ] {
            let [warning] = &warnings("k.cl", &format!("{text}\n{KERNEL}"))[..] else { panic!("{text}") };
            assert!(warning.starts_with(&format!("k.cl:{place} ")), "{warning}");
            assert!(warning.contains(cause) && warning.contains("`//@ expect out = 2`"), "{warning}");
        }
    }

    #[test]
    fn every_kind_of_directive_is_noticed() {
        let directives = [
            "let m = 4",
            "global n",
            "local auto",
            "options -cl-mad-enable",
            "compare",
            "compare k, k[m=4]",
            "variant fast",
            "repeat m",
            "run k",
            "end",
            "scratch out",
            "view out heatmap",
            "tolerance 4 ulp",
        ];
        let text: String = directives.iter().map(|directive| format!("// @{directive}\n")).collect();
        assert_eq!(warnings("k.cl", &(text + KERNEL)).len(), directives.len());
    }

    #[test]
    fn other_uses_of_the_sign_stay_silent() {
        for text in [
            "/// @param out the result",
            "// @brief run k",
            "//@{\n//@}\n///@{\n/** @} */",
            "//@@ Insert code here",
            "// @todo expect out = 2",
            "// mail me@global.example, or run@k",
            "/// @kernel k",
            "// @end",
            "// @local memory",
            "// @compare two arrays of 3",
            "// @options none",
            "/// @arg out the result",
            "/** @offset: where to start */",
            "/*@ requires n > 0; */ int x; //@ assert x == 0;",
            "// //@ expect out = 2\n////@ expect out = 2",
            "// Write //@ expect out = 2",
            "constant char s[] = \"//@ define A = 1\";",
            "//@ expect out = 2 // @see k",
            "#if 0\n//@ expect out = 2\n#endif",
        ] {
            assert_eq!(warnings("k.cl", &format!("{text}\n{KERNEL}")), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_hosts_comments_and_its_string_are_both_searched() {
        let python = format!(
            "#@ global 4\n# @expect out = 2\n@run\ndef f(): pass  # //@ local 2\ns = \'\'\'\n//@ let n = 1\n// @offset 1\n{KERNEL}\'\'\'\n"
        );
        let found = warnings("k.py", &python);
        let places: Vec<&str> = found.iter().filter_map(|warning| warning.split(' ').next()).collect();
        assert_eq!(places, ["k.py:1:1", "k.py:2:1", "k.py:4:16", "k.py:7:1"]);
        assert!(found[0].ends_with("put `//@ global 4` on a line of that string"));
        let c = format!("//@ global 4\n///@ local 2\nconst char *s = \"// @offset 1\\n\"\n\"{KERNEL}\";\n");
        assert_eq!(warnings("k.c", &c).len(), 2);
    }

    #[test]
    fn a_header_gets_one_warning_for_all_its_directives() {
        let warning = |text| directives_in_header(&file("a.h", text), &file("k.cl", KERNEL));
        let both = warning("int x;\n//@ expect out = 2\n// @global 4\n").unwrap();
        assert_eq!(both.message, "2 directives in a.h are ignored, as it is a header");
        assert_eq!(both.location.unwrap().line, 2);
        assert_eq!(warning("//@ ensures x > 0;\n//@{\n/// @param x\n"), None);
    }
}
