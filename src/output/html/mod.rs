//! One self-contained page: no scripts, and nothing fetched.

mod picture;
mod plots;
mod profile;
mod svg;
mod table;
mod warp;

use super::content;
use crate::results::{Grade, Outcome};
use crate::text::human;

const STYLE: &str = include_str!("style.css");

pub fn render(outcome: &Outcome) -> String {
    let notes =
        content::notes(outcome).into_iter().map(|note| format!("<p class=\"note\">{}.</p>\n", escape(&note)));
    let diagnostics = content::diagnostics(outcome).into_iter().map(|(severity, text)| {
        format!("<pre class=\"{}\">{}</pre>\n", severity.word(), escape(text.trim_end()))
    });
    let printed = content::printers(outcome).map(|variant| listing(&variant.name, &escape(&variant.printf)));
    let sources =
        content::sources(outcome).into_iter().map(|file| listing(&file.name, &source_lines(&file.text)));
    let sections = [
        ("Results", table::render(&content::results(outcome)) + &notes.collect::<String>()),
        ("Diagnostics", diagnostics.collect()),
        ("Mismatches", picture::of_wrong_outputs(outcome) + &table::render(&content::wrong_values(outcome))),
        ("Profile", profile::all(outcome)),
        ("Plots", plots::all(outcome)),
        ("Outputs", table::render(&content::output_table(outcome)) + &picture::of_other_outputs(outcome)),
        ("Launches", table::render(&content::launches(outcome))),
        ("Guesses", table::render(&content::guesses(outcome))),
        ("Conditions", table::render(&content::conditions(outcome))),
        ("Printed", printed.collect()),
        ("Sources", sources.collect()),
    ];
    let (mut links, mut body) = (String::new(), String::new());
    for (title, contents) in sections.iter().filter(|(_, contents)| !contents.is_empty()) {
        let id = title.to_lowercase();
        links += &format!("<a href=\"#{id}\">{title}</a>");
        body += &format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{contents}</section>\n");
    }
    let (title, headline) = (escape(&content::title(outcome)), escape(&content::headline(outcome)));
    let state = match outcome.grade() {
        Grade::Verified => "verified",
        Grade::Failed => "failed",
        Grade::Ran | Grade::Unfinished => "ran",
    };
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<header>
<h1>{title}</h1>
<p class="{state}">{headline}</p>
<nav>{links}</nav>
</header>
{body}</body>
</html>
"#
    )
}

/// Safe between tags and inside a quoted attribute.
fn escape(text: &str) -> String {
    human::printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn listing(name: &str, markup: &str) -> String {
    format!("<details open><summary>{}</summary>\n<pre>{markup}</pre></details>\n", escape(name))
}

/// The style sheet numbers the lines, so that copying them leaves the numbers behind.
fn source_lines(text: &str) -> String {
    let line = |line: &str| {
        let class = match line.trim_start() {
            start if start.starts_with("//@") => "line directive",
            start if start.starts_with("//") => "line comment",
            _ => "line",
        };
        format!("<span class=\"{class}\">{}</span>\n", escape(line))
    };
    text.lines().map(line).collect()
}
