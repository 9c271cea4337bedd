//! Each profiled variant: its source with heat, its totals, and its advice with a picture of a warp.

use super::{escape, table, warp};
use crate::output::profile::events::{self, Event};
use crate::output::profile::listed::{self, Profiled, Remark, Selection};
use crate::output::profile::{tables, words};
use crate::results::Outcome;
use crate::results::profile::{AccessProfile, Advice, Cause, LineProfile, Profile};

/// Up to this many lines that did not run are shown between two that did.
const CONTEXT_LINES: usize = 4;
const PICTURES_PER_VARIANT: usize = 4;

pub fn all(outcome: &Outcome) -> String {
    let Some(selection) = Selection::of(outcome) else { return String::new() };
    let mut page = note(&selection.disclaimer());
    if selection.listed.len() + selection.others.len() > 1 {
        page += &table::render(&tables::overview(&selection));
    }
    page.extend(selection.listed.iter().map(|own| variant(*own)));
    page.extend(selection.other_advice().iter().map(remark));
    page.extend(selection.remainder().map(|text| note(&text)));
    page
}

fn note(text: &str) -> String {
    format!("<p class=\"note\">{}</p>\n", escape(text))
}

fn variant(own: Profiled) -> String {
    let mut body = note(&words::coverage(own.profile)) + &source(own);
    let total =
        |event: &Event| format!("<dt>{}</dt><dd{}>{}</dd>", event.title, class(event), escape(&event.text));
    body += &format!("<dl>{}</dl>\n", tables::totals(own.profile).iter().map(total).collect::<String>());
    let mut pictured: Vec<&AccessProfile> = Vec::new();
    for (advice, words) in own.profile.advice.iter().zip(listed::advice(own)) {
        body += &remark(&words);
        if let Some(access) = advised_access(own.profile, advice)
            && pictured.len() < PICTURES_PER_VARIANT
            && !pictured.iter().any(|&known| std::ptr::eq(known, access))
        {
            body +=
                &warp::figure(access, &words::place(own.variant, &access.at), own.profile.model.geometry());
            pictured.push(access);
        }
    }
    format!(
        "<details open class=\"profile\"><summary>{}</summary>\n{body}</details>\n",
        escape(&own.variant.name)
    )
}

fn class(event: &Event) -> &'static str {
    if event.is_wasteful { " class=\"wasteful\"" } else { "" }
}

fn remark(Remark { message, hint }: &Remark) -> String {
    format!("<p class=\"advice\"><b>{}</b><br>Fix: {}</p>\n", escape(message), escape(hint))
}

/// The wasteful access at this place, or else the one on its line that wastes most.
fn advised_access<'a>(profile: &'a Profile, Advice { at, cause, .. }: &Advice) -> Option<&'a AccessProfile> {
    if matches!(
        cause,
        Cause::IdleLanes
            | Cause::PrivateIndexing
            | Cause::LowOccupancy
            | Cause::PartialWarps
            | Cause::FewGroups
    ) {
        return None;
    }
    let wasteful = profile.line(&at.file, at.line)?.accesses.iter().filter(|access| access.waste() > 0);
    wasteful.max_by_key(|access| (access.at == *at, access.waste()))
}

fn source(Profiled { variant, profile }: Profiled) -> String {
    let files = variant.code().files();
    let mut rows = String::new();
    for lines in profile.lines.chunk_by(|a, b| a.at.file == b.at.file) {
        let name = &lines[0].at.file;
        let file = files.iter().find(|file| file.name == *name);
        let unprofiled = |number: &str, text: &str| {
            format!(
                "<tr class=\"idle\"><td class=\"number\">{number}</td><td colspan=\"3\"></td><td><code>{}</code></td></tr>\n",
                escape(text)
            )
        };
        rows += &format!("<tr><th colspan=\"5\">{}</th></tr>\n", escape(name));
        let mut next = lines[0].at.line;
        for line in lines {
            let gap = next..line.at.line;
            match file {
                Some(file) if gap.len() <= CONTEXT_LINES => {
                    rows.extend(gap.map(|number| unprofiled(&number.to_string(), &file.line(number).text)))
                }
                _ if gap.is_empty() => {}
                _ => rows += &unprofiled("⋮", ""),
            }
            rows += &row(line);
            next = line.at.line + 1;
        }
    }
    let head =
        ["Line", "Heat", "Executions", "Lanes"].map(|title| format!("<th class=\"number\">{title}</th>"));
    format!(
        "<div class=\"scroll\"><table class=\"heat\">\n<thead><tr>{}<th>Source</th></tr></thead>\n\
         <tbody>\n{rows}</tbody></table></div>\n",
        head.concat()
    )
}

fn row(line: &LineProfile) -> String {
    let figures = [
        line.at.line.to_string(),
        words::percent(line.heat),
        words::amount(line.executions),
        words::mean(line.active_lanes),
    ];
    let cells = figures.map(|figure| format!("<td class=\"number\">{}</td>", escape(&figure))).concat();
    let event =
        |event: &Event| format!("<small{}>{}: {}</small>", class(event), event.title, escape(&event.text));
    let events: String = events::of(&line.counters).iter().map(event).collect();
    let (heat, code) = (line.heat.clamp(0.0, 1.0), escape(&line.at.text));
    format!("<tr style=\"--heat: {heat:.3}\">{cells}<td><code>{code}</code>{events}</td></tr>\n")
}
