//! Imports run one way: up the table of modules in `docs/architecture.md`, and never in a circle
//! among the files of a folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

/// Such as `["run", "verify", "expect"]`.
type ModulePath = Vec<String>;

/// The code of each module under `path`, without its comments and its unit tests.
fn modules(path: &Path, name: ModulePath) -> Vec<(ModulePath, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(path).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let own = if stem == "mod" { name.clone() } else { [&name[..], &[stem.to_owned()]].concat() };
        if ["tests", "fake", "fixture", "lib", "main"].contains(&stem) {
            continue;
        } else if path.is_dir() {
            found.extend(modules(&path, own));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            found.push((own, code.filter(|line| !line.trim().starts_with("//")).collect()));
        }
    }
    found
}

/// The paths that `a::{b, c::d}` at the start of `text` stands for. Moves `text` past it.
fn expand(text: &mut &str) -> Vec<ModulePath> {
    *text = text.trim_start();
    if let Some(list) = text.strip_prefix('{') {
        let mut paths = Vec::new();
        *text = list;
        while !text.starts_with('}') {
            paths.extend(expand(text));
            *text = text[text.find([',', '}']).unwrap()..].trim_start_matches([',', ' ']);
        }
        *text = &text[1..];
        return paths;
    }
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    *text = rest.strip_prefix("::").unwrap_or(rest);
    let tails = if rest.starts_with("::") { expand(text) } else { vec![Vec::new()] };
    tails.into_iter().map(|tail| [vec![word.to_owned()], tail].concat()).collect()
}

/// The paths after each `start` in the code.
fn paths_after(start: &str, code: &str) -> Vec<ModulePath> {
    let starts = code.match_indices(start).filter(|(at, _)| !code[..*at].ends_with("::"));
    starts.flat_map(|(at, _)| expand(&mut &code[at + start.len()..])).collect()
}

/// Each module with the full paths of all that it takes from other parts of the crate.
fn imports() -> Vec<(ModulePath, ModulePath)> {
    let modules = modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    // A name that a folder passes on from one of its files counts as that file's.
    let mut passed_on = HashMap::new();
    for (module, code) in &modules {
        for path in paths_after("use ", code) {
            let child = [&module[..], &path[..1]].concat();
            if modules.iter().any(|(other, _)| *other == child) {
                passed_on.insert([&module[..], &path[path.len() - 1..]].concat(), child);
            }
        }
    }
    let mut imports = Vec::new();
    for (module, code) in &modules {
        let relative = paths_after("super::", code).into_iter().map(|path| {
            let ups = path.iter().take_while(|word| *word == "super").count();
            [&module[..module.len() - 1 - ups], &path[ups..]].concat()
        });
        for path in relative.chain(paths_after("crate::", code)) {
            let home = (1..=path.len()).find_map(|len| passed_on.get(&path[..len]));
            imports.push((module.clone(), home.unwrap_or(&path).clone()));
        }
    }
    imports
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let page = include_str!("../docs/architecture.md");
    let table = page.split("## ").find(|section| section.starts_with("Modules")).unwrap();
    let cells = table.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    let rows: HashMap<&str, usize> = cells
        .enumerate()
        .flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |name| (name, row)))
        .collect();
    for (from, to) in imports().iter().filter(|(from, to)| from[0] != to[0]) {
        assert!(rows[&*to[0]] < rows[&*from[0]], "{} imports {}", from.join("::"), to.join("::"));
    }
}

#[test]
fn the_files_of_a_folder_import_each_other_in_no_circle() {
    // An import counts between the two files or folders at which the paths part.
    let mut needs: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (from, to) in imports() {
        if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
            needs.entry(from[..=fork].join("::")).or_default().insert(to[..=fork].join("::"));
        }
    }
    assert!(needs["run::batch"].contains("run::results"), "imports are no longer found");
    // Whatever needs nothing that is left, or is needed by nothing that is left, is in no circle.
    loop {
        let left = needs.clone();
        needs.retain(|module, needed| {
            needed.retain(|other| left.contains_key(other));
            !needed.is_empty() && left.values().any(|needed| needed.contains(module))
        });
        if needs == left {
            break;
        }
    }
    assert!(needs.is_empty(), "{needs:#?}");
}
