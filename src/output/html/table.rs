//! A table as HTML.

use super::escape;
use crate::output::table::Table;

/// Empty without rows.
pub fn render(table: &Table) -> String {
    if table.rows.is_empty() {
        return String::new();
    }
    let row = |tag: &str, cells: Vec<&str>| {
        let cells = cells.iter().zip(&table.columns).map(|(cell, column)| {
            let class = if column.is_numeric { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", escape(cell))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let head = row("th", table.columns.iter().map(|column| column.title).collect());
    let body: String =
        table.rows.iter().map(|cells| row("td", cells.iter().map(String::as_str).collect())).collect();
    format!("<div class=\"scroll\"><table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody></table></div>\n")
}
