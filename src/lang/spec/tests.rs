use std::sync::Arc;

use super::*;
use crate::diagnostic::Location;
use crate::diagnostic::Result;
use crate::lang::expr::Env;
use crate::text::human;

/// Directives are separated by semicolons.
fn directives(file: &str, overrides: &str) -> Directives {
    let lines: Vec<_> =
        file.split(';').zip(1..).map(|(text, at)| Location::line("k.cl".into(), at, text)).collect();
    let overrides: Vec<String> = overrides.split(';').map(str::to_owned).collect();
    Directives {
        file: Arc::new(Script::of_file(&lines).unwrap()),
        overrides: Arc::new(Script::of_overrides(&overrides).unwrap()),
    }
}

fn template(file: &str, overrides: &str) -> Template {
    let (directives, kernels) = (directives(file, overrides), ["k".to_owned(), "s".to_owned()]);
    directives.template(directives.template_names(&kernels, |_| false)[0], &kernels).unwrap()
}

/// Each launch as `global/local`, the setup first.
fn sizes(file: &str, overrides: &str) -> String {
    let Template { setup, timed, .. } = template(file, overrides);
    let side =
        |size: &Option<Arc<StatedSize>>| size.as_ref().map_or("-", |size| size.sides[0].text()).to_owned();
    let both = |site: &LaunchSite| format!("{}/{}", side(&site.sizes.global), side(&site.sizes.local));
    human::join(setup.iter().chain(&timed).map(both), " ")
}

/// Takes the places away one at a time, and gives the first launch's global size after each.
fn winners(file: &str, overrides: &str) -> Vec<usize> {
    let (mut file, mut overrides, mut winners) = (file.to_owned(), overrides.to_owned(), Vec::new());
    while let Ok(winner) = sizes(&file, &overrides).split('/').next().unwrap().parse() {
        winners.push(winner);
        let line = format!("global {winner}");
        (file, overrides) = (file.replace(&line, ""), overrides.replace(&line, ""));
    }
    winners
}

#[test]
fn a_timed_launch_takes_its_sizes_in_the_documented_order() {
    let overrides = "global 3; kernel k; global 2; variant v; global 1";
    let in_variant = "global 6; kernel k; global 5; variant v; global 4; run k";
    let shared = "global 6; run k; kernel k; global 5; variant v; global 4";
    for file in [in_variant, shared] {
        assert_eq!(winners(file, overrides), [1, 2, 3, 4, 5, 6], "{file}");
    }
}

#[test]
fn a_setup_takes_its_sizes_in_the_documented_order() {
    let file = "global 5; kernel s; global 2; variant v; global 3; setup s; run k";
    assert_eq!(winners(file, "global 4; kernel s; global 1"), [1, 2, 3, 4, 5]);
}

#[test]
fn sizes_apply_from_their_line_on_and_the_last_also_reach_back() {
    assert_eq!(sizes("run k; global 8; run k; global 4; run k; local 2", ""), "-/2 8/2 4/2");
    assert_eq!(sizes("variant v; global 8; run k; variant v; run k; variant v; local 2", ""), "8/2 8/2");
}

#[test]
fn a_shared_setup_takes_a_later_global_but_no_later_local() {
    assert_eq!(sizes("setup s; global 8; local 2", ""), "8/- 8/2");
    assert_eq!(sizes("global 8; local 2; variant k; setup s", ""), "8/2 8/2");
}

#[test]
fn steps_on_the_command_line_replace_the_files_and_keep_their_own_sizes() {
    assert_eq!(sizes("global 8; run k; run k; run k", "global 4; run k; global 2; run k"), "4/- 2/-");
    assert_eq!(sizes("global 8", "global 1; kernel k; global 4; run k; global 2; run k"), "4/- 2/-");
}

#[test]
fn loops_stay_loops() {
    let Template { steps, .. } = template("run k; repeat 1000 as t; run k; swap a, b; end", "");
    let [Step::Run(0), Step::Repeat { count, body, .. }] = &steps[..] else { panic!("{steps:?}") };
    assert!(count.text() == "1000" && matches!(body[..], [Step::Run(1), Step::Swap { .. }]));
    assert_eq!(Step::counters(&steps), ["t"]);
}

#[test]
fn scales_come_last_and_another_sections_sweep_is_no_axis() {
    let template = template("scale n in 1, 2; kernel k; let w in 1, 2; kernel s; define T in 3, 4", "");
    assert_eq!(template.axes.iter().map(|axis| axis.name()).collect::<Vec<_>>(), ["w", "n"]);
    assert!(template.scope.definition("T").is_some());
}

/// Those of the last axis, as directives would state them.
fn swept(file: &str, overrides: &str) -> Result<String> {
    let Template { scope, axes, lengths, .. } = directives(file, overrides).template("k", &[])?;
    let name = axes.last().unwrap().name();
    let written = |pick| {
        let picks = Picks::from([(name.to_owned(), pick)]);
        Resolver::new(&scope, &picks, Env::default()).written(name).unwrap().unwrap().text().to_owned()
    };
    Ok(human::join((0..*lengths.last().unwrap()).map(written), ", "))
}

#[test]
fn a_range_stands_for_its_values() {
    for (file, values) in [
        ("let a in 1 to 4", "1, 2, 3, 4"),
        ("define A in 0, 8 to 30 by 8, 100", "0, 8, 16, 24, 100"),
        ("scale n in 1K to 100K by *4", "1024, 4096, 16384, 65536"),
        ("let n = 9; let a in -n to n by n / 2", "-9, -5, -1, 3, 7"),
        ("let a in 3 to 1e2 by * 3", "3, 9, 27, 81"),
        ("let a in -0.3 to 0.3 by 0.1", "-0.3, -0.2, -0.1, 0.0, 0.1, 0.2, 0.3"),
        ("define A in 0.001f to 1 by *10", "0.001f, 0.01f, 0.1f, 1.0f"),
        ("define A in 1u to 2u, 5 to 5", "1u, 2u, 5"),
        ("let to = 4; let by = 2; let a in to, by, by to to by by", "to, by, 2, 4"),
        ("define A in to, by, int to, left to right", "to, by, int to, left to right"),
    ] {
        assert_eq!(swept(file, "").unwrap(), values, "{file}");
    }
    assert_eq!(swept("let n = 8", "let n in n to 4 * n by *2").unwrap(), "8, 16, 32");
}

#[test]
fn a_bad_range_is_named() {
    for (file, message) in [
        ("let a in 9 to 2", "there are no values from 9 up to 2"),
        ("define A in 1 to 9 by 0", "steps by 0 never lead from 1 up to 9"),
        ("let a in 1 to 9 by *1", "steps by *1 never lead from 1 up to 9"),
        ("let a in 0 to 9 by *2", "a range with a factor cannot start at 0"),
        ("let a in 0 to 1.0 / 0", "a range cannot have inf"),
        ("let a in 0 to 1 by 1e-300", "this range has more than the limit of 4294967296 values"),
        ("define A in 1 to most", "unknown name `most`"),
        ("define W = add; let a in 1 to W", "a range takes numbers, not the word `add`"),
        ("let a in 1, 2; let b = a; let c in 1 to b", "a range cannot depend on `a`, which is swept"),
    ] {
        assert_eq!(swept(file, "").unwrap_err().message, message);
    }
}
