//! What an exercise asks for: the first comment of its file.

#[derive(Debug, PartialEq, Eq)]
pub struct TaskText {
    /// The first paragraph.
    pub title: String,
    pub body: Vec<Block>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Block {
    /// A paragraph or an item of a list, to be wrapped to any width.
    Prose(String),
    /// An indented line, such as a formula or part of a picture.
    Verbatim(String),
}

impl TaskText {
    /// `name` is the title where there is no comment.
    pub fn of(name: &str, source: &str) -> Self {
        let lines = first_comment(source);
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let margin = lines.iter().find(|line| !line.is_empty()).map_or(0, |line| indent(line));
        let (mut blocks, mut is_in_paragraph, mut is_in_item) = (Vec::new(), false, false);
        for line in lines {
            let (words, is_indented) = (line.trim_start(), indent(line) >= margin + 2);
            let starts_item = words.starts_with("- ") && !is_indented;
            match blocks.last_mut() {
                _ if line.is_empty() => {}
                _ if is_indented && !is_in_item => blocks.push(Block::Verbatim(line[margin..].to_owned())),
                Some(Block::Prose(text)) if is_in_paragraph && !starts_item => *text += &format!(" {words}"),
                _ => blocks.push(Block::Prose(words.to_owned())),
            }
            is_in_paragraph = !line.is_empty();
            is_in_item = starts_item || (is_in_item && is_in_paragraph);
        }
        let title = match blocks.first() {
            Some(Block::Prose(first)) => capitalized(first.strip_prefix("Exercise: ").unwrap_or(first)),
            _ => return Self { title: name.to_owned(), body: blocks },
        };
        Self { title, body: blocks.split_off(1) }
    }
}

/// Its lines, without the signs that make them a comment. Only directives may come before it.
fn first_comment(source: &str) -> Vec<&str> {
    let is_directive = |line: &str| line.trim_start().starts_with("//@");
    let before = source.split_inclusive('\n').take_while(|line| line.trim().is_empty() || is_directive(line));
    let rest = source[before.map(str::len).sum()..].trim_start();
    if let Some((block, _)) = rest.strip_prefix("/*").and_then(|rest| rest.split_once("*/")) {
        let lines = block.lines().map(|line| line.trim_start().strip_prefix('*').unwrap_or(line));
        return lines.map(str::trim_end).collect();
    }
    let lines = rest.lines().take_while(|line| !is_directive(line));
    lines
        .map_while(|line| Some(line.trim_start().strip_prefix("//")?.trim_start_matches('/').trim_end()))
        .collect()
}

fn capitalized(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paragraphs_are_joined_and_indented_lines_are_kept() {
        let lines = ["Exercise: add", "them.", "", "One", "two:", "  a + b", "- an", "  item", "- more"];
        let commented = |sign: &str| lines.map(|line| format!("{sign} {line}\n")).concat();
        let prose = |text: &str| Block::Prose(text.to_owned());
        let body =
            vec![prose("One two:"), Block::Verbatim("  a + b".into()), prose("- an item"), prose("- more")];
        let want = TaskText { title: "Add them.".into(), body };
        for source in [
            format!("{}//@ global 4\n// Not the task.\n", commented("//")),
            format!("//@ global 4\n\n/*\n{} */ // Not the task.\n", commented(" *")),
        ] {
            assert_eq!(TaskText::of("k", &source), want, "{source}");
        }
    }

    #[test]
    fn a_file_without_a_comment_goes_by_its_name() {
        let text = TaskText::of("sum", "kernel void k() {} // Not the task.");
        assert_eq!(text, TaskText { title: "sum".into(), body: Vec::new() });
    }
}
