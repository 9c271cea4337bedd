//! Which exercises a course has, and in which order.

use std::path::Path;

use serde::Deserialize;

use super::home::Home;
use super::{Exercise, versioned};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::config::parse_toml;

pub const INDEX: &str = "course.toml";
const FORMAT: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Index {
    #[serde(rename = "format")]
    _format: u32,
    title: Option<String>,
    exercises: Option<Vec<String>>,
}

pub struct Course {
    pub title: String,
    /// There is at least one.
    pub exercises: Vec<Exercise>,
    pub(super) home: Home,
}

impl Course {
    /// The built-in one, unless a folder is named.
    pub fn read(folder: Option<&Path>) -> Result<Self> {
        let home = match folder {
            None => Home::BuiltIn,
            Some(folder) if folder.is_dir() => Home::Folder(folder.to_owned()),
            Some(folder) => {
                return Err(Diagnostic::input(format!("there is no folder {}", folder.display()))
                    .hint("give --course the folder that holds the exercises"));
            }
        };
        let index = read_index(&home)?;
        let names = index.exercises.unwrap_or_else(|| home.kernels(""));
        let mut course =
            Self { title: index.title.unwrap_or_else(|| name_of(&home)), exercises: Vec::new(), home };
        for name in &names {
            course.add(name.strip_suffix(".cl").unwrap_or(name))?;
        }
        if course.exercises.is_empty() {
            return Err(Diagnostic::input(format!("{} has no exercises", course.home.path("").display()))
                .hint(format!("a course is a folder of .cl files, which a {INDEX} may put in order")));
        }
        Ok(course)
    }

    fn add(&mut self, name: &str) -> Result<()> {
        let fault = |what: &str| {
            Diagnostic::input(format!("{} lists `{name}`{what}", self.home.path(INDEX).display()))
        };
        if self.exercises.iter().any(|exercise| exercise.name == name) {
            return Err(fault(" twice").hint("remove one of the two"));
        }
        // A name with a folder in it could lead out of the student's.
        let task = if name.contains(['/', '\\']) { None } else { self.home.read(&format!("{name}.cl"))? };
        let Some(task) = task else {
            let fault = fault(&format!(", but there is no {name}.cl beside it"));
            return Err(fault.suggest(name, self.home.kernels("").iter().map(String::as_str)));
        };
        self.exercises.push(Exercise::new(name, task, self.home.read(&format!("solutions/{name}.cl"))?));
        Ok(())
    }

    /// That of its folder.
    pub(super) fn name(&self) -> String {
        name_of(&self.home)
    }
}

fn name_of(home: &Home) -> String {
    let folder = home.folder().and_then(|folder| dunce::canonicalize(folder).ok());
    folder.as_deref().and_then(Path::file_name).map_or("clplay".into(), |name| name.display().to_string())
}

fn read_index(home: &Home) -> Result<Index> {
    let Some(file) = home.read(INDEX)? else { return Ok(Index::default()) };
    versioned::refuse_newer(&file.name, &file.text, FORMAT)?;
    parse_toml(&file.name, &file.text)
        .map_err(|error| error.hint("it takes `format = 1`, `title = \"…\"` and `exercises = [\"name\", …]`"))
}
