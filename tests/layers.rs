//! Imports run one way: up the table of modules in `docs/architecture.md`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

fn rust_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(entry.unwrap().path())).collect(),
        Err(_) => Some(path)
            .into_iter()
            .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
            .collect(),
    }
}

/// The first words of the paths in `crate::a::b` and `crate::{a, b}`.
fn imported(source: &str) -> Vec<&str> {
    let paths = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric()).next()).collect()
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let cells =
        page.lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').nth(1).unwrap());
    let rows: HashMap<&str, usize> = cells
        .enumerate()
        .flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |name| (name, row)))
        .collect();
    for file in rust_files(root.join("src")) {
        let module = file
            .strip_prefix(root.join("src"))
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        let source = fs::read_to_string(&file).unwrap();
        for import in imported(&source).into_iter().filter(|import| *import != module) {
            assert!(rows[import] < rows[module], "{} imports {import}", file.display());
        }
    }
}
