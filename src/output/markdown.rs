//! A report to paste into a review, in GitHub's flavour of Markdown.

use super::content;
use super::profile::listed::{self, Remark, Selection};
use super::profile::{tables, words};
use super::table::Table;
use crate::results::Outcome;
use crate::text::human;

pub fn render(outcome: &Outcome) -> String {
    let mut blocks =
        vec![format!("# {}", escape(&content::title(outcome))), escape(&content::headline(outcome))];
    let mut section = |title: &str, parts: Vec<String>| {
        if !parts.is_empty() {
            blocks.push(format!("## {title}"));
            blocks.extend(parts);
        }
    };
    let notes = content::notes(outcome).into_iter().map(|note| escape(&note) + ".");
    section("Results", table(&content::results(outcome)).into_iter().chain(notes).collect());
    section(
        "Diagnostics",
        content::diagnostics(outcome).iter().map(|(_, text)| fenced("text", text)).collect(),
    );
    section("Profile", Selection::of(outcome).map(|selection| profiles(&selection)).unwrap_or_default());
    for (title, contents) in [
        ("Mismatches", content::wrong_values(outcome)),
        ("Outputs", content::output_table(outcome)),
        ("Launches", content::launches(outcome)),
        ("Guesses", content::guesses(outcome)),
        ("Conditions", content::conditions(outcome)),
    ] {
        section(title, Vec::from_iter(table(&contents)));
    }
    let listing =
        |name: &str, language, text: &str| format!("### {}\n\n{}", escape(name), fenced(language, text));
    section(
        "Printed",
        content::printers(outcome).map(|variant| listing(&variant.name, "text", &variant.printf)).collect(),
    );
    section(
        "Sources",
        content::sources(outcome).iter().map(|file| listing(&file.name, "c", &file.text)).collect(),
    );
    blocks.join("\n\n") + "\n"
}

fn profiles(selection: &Selection) -> Vec<String> {
    let advice = |remarks: Vec<Remark>| {
        let item = |own: &Remark| format!("1. **{}**  \n   Fix: {}", escape(&own.message), escape(&own.hint));
        (!remarks.is_empty()).then(|| human::join(remarks.iter().map(item), "\n"))
    };
    let mut blocks = vec![escape(&selection.disclaimer())];
    if selection.listed.len() + selection.others.len() > 1 {
        blocks.extend(table(&tables::overview(selection)));
    }
    for &own in &selection.listed {
        blocks.push(format!("### {}", escape(&own.variant.name)));
        blocks.push(escape(&words::coverage(own.profile)));
        blocks.extend(table(&tables::lines(own)));
        let totals = tables::totals(own.profile).into_iter();
        blocks.push(human::join(
            totals.map(|event| format!("- {}: {}", event.title, escape(&event.text))),
            "\n",
        ));
        blocks.extend(advice(listed::advice(own)));
    }
    if let Some(remainder) = selection.remainder() {
        blocks.push("### Other variants".to_owned());
        blocks.extend(advice(selection.other_advice()));
        blocks.push(escape(&remainder));
    }
    blocks
}

/// `None` without rows.
fn table(table: &Table) -> Option<String> {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let titles = table.columns.iter().map(|column| column.title.to_owned());
    let rules = table.columns.iter().map(|column| if column.is_numeric { "--:" } else { "---" }.to_owned());
    let rows = table.rows.iter().map(|row| line(row.iter().map(|cell| escape(cell)).collect()));
    let lines = [line(titles.collect()), line(rules.collect())].into_iter().chain(rows);
    (!table.rows.is_empty()).then(|| human::join(lines, "\n"))
}

/// One line that renders as just this text.
fn escape(text: &str) -> String {
    let letters: Vec<char> = human::printable(text).chars().collect();
    let is_in_word = |at: usize| {
        at > 0
            && letters[at - 1].is_alphanumeric()
            && letters.get(at + 1).is_some_and(|c| c.is_alphanumeric())
    };
    let mut escaped = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        match letter {
            '\n' | '\t' => escaped.push(' '),
            '_' if is_in_word(at) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' => {
                escaped.extend(['\\', letter])
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// The fence is longer than any run of backticks in the text, so the text cannot close it.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", human::printable(&text.replace("\r\n", "\n")).trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_text_is_disarmed() {
        assert_eq!(escape("a|b <i> _x_ if_chain\n\x1b"), r"a\|b \<i\> \_x\_ if_chain ␛");
        assert_eq!(fenced("c", "a\n````\n"), "`````c\na\n````\n`````");
    }
}
