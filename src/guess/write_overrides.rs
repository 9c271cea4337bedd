//! Turns the overrides into directives of the file.
//!
//! An override wins over every section and a directive does not, so this only makes a proposal.
//! Whoever writes it must confirm that it plans the same run.

use super::Guess;
use super::rewrite::{Placement, Rewrite, Rewritten, first_step, home, is_for_steps};
use crate::diagnostic::Result;
use crate::lang::expr::Expr;
use crate::lang::{DefinitionKind, Directives, Key, Line, Section, Template, Title};
use crate::source::SourceFile;

/// A directive, with the section that it was stated in.
#[derive(Clone, Copy)]
struct Stated<'a> {
    section: &'a Section,
    line: &'a Line,
}

impl<'a> Stated<'a> {
    fn all_of(section: &'a Section) -> impl Iterator<Item = Self> {
        section.lines.iter().map(move |line| Self { section, line })
    }

    fn text(self) -> String {
        self.line.at.spelling().to_owned()
    }

    fn key(self) -> Option<&'a Key> {
        self.line.key.as_ref()
    }

    fn is(self, kind: DefinitionKind) -> bool {
        self.section.scope.definitions.iter().any(|own| own.at == self.line.at && own.kind == kind)
    }

    /// A `let` or `define` with `in`.
    fn is_sweep(self) -> bool {
        self.section
            .scope
            .definitions
            .iter()
            .any(|own| own.at == self.line.at && own.is_swept && !own.is_scale())
    }

    /// Like `let n = 2 * n`.
    fn is_relative(self) -> bool {
        let mut definitions = self.section.scope.definitions.iter();
        definitions.any(|own| own.at == self.line.at && own.uses().any(|name| name == own.name()))
    }

    fn is_after_first_step(self) -> bool {
        first_step(self.section).is_some_and(|step| step < self.line.at.line)
    }

    /// A step, or a line that is for some steps of its section and not for others.
    fn is_among_steps(self) -> bool {
        let Some(key) = self.key() else { return true };
        let calls = || self.section.calls().map(|call| call.at.line);
        let is_between =
            calls().any(|call| call < self.line.at.line) && calls().any(|call| call > self.line.at.line);
        let is_restated = self.section.lines.iter().filter(|line| line.key.as_ref() == Some(key)).count() > 1;
        is_for_steps(key) && (is_between || is_restated && calls().next().is_some())
    }
}

/// `macros` go in too, as none is guessed for a file that has a directive.
pub fn with_overrides(
    file: &SourceFile,
    directives: &Directives,
    templates: &[&Template],
    macros: &[&Guess],
    placement: Placement,
) -> Result<Rewritten> {
    let mut rewrite = Rewrite::new(file, &directives.file);
    for guess in macros {
        rewrite.add(&Title::Shared, None, &[guess.what.directive()]);
    }
    let stated = directives.overrides.sections.iter().flat_map(Stated::all_of);
    let (compares, others): (Vec<_>, Vec<_>) = stated.partition(|own| own.key() == Some(&Key::Compare));
    let mut titles = vec![Title::Shared];
    let homes = templates.iter().map(|template| home(directives, template));
    for title in homes.chain(directives.overrides.sections.iter().map(|section| section.title.clone())) {
        if !titles.contains(&title) {
            titles.push(title);
        }
    }
    let places: Vec<Vec<Title>> = others
        .iter()
        .map(|own| match placement {
            Placement::Wide => vec![own.section.title.clone()],
            Placement::Narrow => narrow_places(*own, directives, templates),
        })
        .collect();
    for title in &titles {
        let placed = others.iter().zip(&places).filter(|(_, places)| places.contains(title));
        let mut lines: Vec<Stated> = placed.map(|(own, _)| *own).collect();
        // From the section that gives way to the one that wins.
        lines.sort_by_key(|own| &own.section.title);
        if matches!(title, Title::Variant(_)) {
            rewrite.add(title, None, &[]);
        }
        write_section(&mut rewrite, title, &lines);
    }
    write_compares(&mut rewrite, &compares);
    rewrite.finish()
}

/// The own sections of the templates that a line applies to, where it loses nothing by moving there.
fn narrow_places(own: Stated, directives: &Directives, templates: &[&Template]) -> Vec<Title> {
    let users: Vec<&Template> = match &own.section.title {
        _ if own.is(DefinitionKind::Scale) => Vec::new(),
        Title::Shared => templates.to_vec(),
        Title::Kernel(kernel) if own.key().is_some() => {
            let users = templates.iter().copied().filter(|template| template.kernels.contains(kernel));
            let is_alone = users.clone().all(|template| template.timed_kernels() == [kernel.clone()]);
            users.filter(|_| is_alone).collect()
        }
        _ => Vec::new(),
    };
    if users.is_empty() {
        return vec![own.section.title.clone()];
    }
    users.into_iter().map(|template| home(directives, template)).collect()
}

fn write_section(rewrite: &mut Rewrite, title: &Title, lines: &[Stated]) {
    let (in_order, keyed): (Vec<Stated>, Vec<Stated>) = lines.iter().partition(|own| own.is_among_steps());
    for (at, own) in keyed.iter().enumerate() {
        if keyed[..at].iter().all(|earlier| earlier.key() != own.key()) {
            let alike: Vec<Stated> = keyed.iter().copied().filter(|other| other.key() == own.key()).collect();
            write_setting(rewrite, title, in_force(&alike));
        }
    }
    for own in in_order {
        rewrite.add(title, None, &[own.text()]);
    }
}

/// Of lines with one key: the last, those that it builds on, and the one that makes it a macro.
fn in_force<'a, 'b>(alike: &'b [Stated<'a>]) -> &'b [Stated<'a>] {
    let base = alike.iter().rposition(|own| !own.is_relative()).unwrap_or(0);
    let define = alike.iter().rposition(|own| own.is(DefinitionKind::Define));
    &alike[define.map_or(base, |define| define.min(base))..]
}

/// Puts lines with one key in the place of those that they override, or else adds them.
fn write_setting(rewrite: &mut Rewrite, title: &Title, lines: &[Stated]) {
    let (first, texts) = (lines[0], lines.iter().map(|own| own.text()).collect::<Vec<_>>());
    let is_macro = lines.iter().any(|own| own.is(DefinitionKind::Define));
    let mut is_in_place = false;
    for section in rewrite
        .script
        .sections
        .iter()
        .filter(|section| reaches(rewrite, title, first, section))
        .collect::<Vec<_>>()
    {
        let old: Vec<Stated> = Stated::all_of(section).filter(|old| old.key() == first.key()).collect();
        for outranked in Stated::all_of(section).filter(|old| outranks(first, *old)) {
            rewrite.remove(outranked.line.at.line);
        }
        // A `setup` keeps the sizes that are stated before it.
        let setup = section.setups.last().filter(|_| matches!(first.key(), Some(Key::Size(_))));
        let setup_line = setup.map_or(0, |setup| setup.at.line);
        let (kept, old): (Vec<Stated>, Vec<Stated>) =
            old.into_iter().partition(|old| old.line.at.line < setup_line);
        if !kept.is_empty() && old.first().is_none_or(|old| old.is_after_first_step()) {
            rewrite.add_after(setup_line, &texts);
            is_in_place |= section.title == *title;
        }
        let Some(last) = old.last().map(|old| old.line.at.line) else { continue };
        // One value does not erase a sweep. It goes under it, as that of a kept point does.
        let is_value = [DefinitionKind::Let, DefinitionKind::Define].iter().any(|&kind| first.is(kind));
        let sweep = old.iter().rfind(|old| is_value && !first.is_sweep() && old.is_sweep());
        let sweep_line = sweep.map(|sweep| sweep.line.at.line);
        let loses_macro = !is_macro && old.iter().any(|old| old.is(DefinitionKind::Define));
        if first.is_relative() || (loses_macro && !first.is(DefinitionKind::Let)) {
            rewrite.add_after(last, &texts);
        } else {
            let text = if loses_macro { texts[0].replacen("let", "define", 1) } else { texts[0].clone() };
            if sweep_line == Some(last) {
                rewrite.add_after(last, std::slice::from_ref(&text));
            }
            for old in old.iter().filter(|old| Some(old.line.at.line) != sweep_line) {
                // Each of several sizes is for a step of its own. Of other lines, one is enough.
                if old.line.at.line == last || first.key().is_some_and(is_for_steps) {
                    rewrite.replace(old.line.at.line, &text);
                } else {
                    rewrite.remove(old.line.at.line);
                }
            }
            rewrite.add_after(last, &texts[1..]);
        }
        let misses_a_step = old[0].is_among_steps() && old[0].is_after_first_step();
        is_in_place |= first.is_relative() || (section.title == *title && !misses_a_step);
    }
    if !is_in_place {
        rewrite.add(title, first.key(), &texts);
    }
}

/// A shared override wins in every section, but for the sizes of a setup kernel.
fn reaches(rewrite: &Rewrite, title: &Title, own: Stated, section: &Section) -> bool {
    let mut setups = rewrite.script.sections.iter().flat_map(|section| &section.setups);
    match (title, own.key(), &section.title) {
        (Title::Shared, Some(Key::Size(_)), Title::Kernel(name)) => {
            setups.all(|setup| setup.kernel.spelling() != name)
        }
        (Title::Shared, ..) => true,
        _ => section.title == *title,
    }
}

/// `-e 'let n = 4'` wins over the file's `arg n = 8`, and would lose to it once it is written.
fn outranks(own: Stated, old: Stated) -> bool {
    let (Some(Key::Value(name)), Some(Key::Arg(other))) = (own.key(), old.key()) else { return false };
    let is_plain_value = || {
        old.section.scope.args.iter().filter(|arg| arg.name.line == old.line.at.line).any(|arg| {
            arg.shape.is_empty() && !arg.init.iter().flat_map(Expr::names).any(|used| used == name)
        })
    };
    name == other && is_plain_value()
}

/// Each is a group of its own, and together they replace all of the file's.
fn write_compares(rewrite: &mut Rewrite, compares: &[Stated]) {
    let texts: Vec<String> = compares.iter().map(|own| own.text()).collect();
    let Some((first, rest)) = texts.split_first() else { return };
    let all = rewrite.script.sections.iter().flat_map(Stated::all_of);
    let mut old = all.filter(|old| old.key() == Some(&Key::Compare)).map(|old| old.line.at.line);
    match old.next() {
        Some(line) => {
            rewrite.replace(line, first);
            rewrite.add_after(line, rest);
            old.for_each(|line| rewrite.remove(line));
        }
        None => rewrite.add(&Title::Shared, None, &texts),
    }
}
