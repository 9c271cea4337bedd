//! One exercise: its original, and what the student gets to see of it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use super::TaskText;
use crate::diagnostic::Location;
use crate::lang::Script;
use crate::source::{Code, DirectiveLines, SourceFile};

pub struct Exercise {
    pub name: String,
    /// The course's own file, whose directives judge every answer.
    pub task: Arc<SourceFile>,
    pub solution: Option<Arc<SourceFile>>,
    pub text: TaskText,
    pub hints: Vec<String>,
    /// What the student starts from. It lacks the hints, which would otherwise all be in view.
    pub given: String,
    /// Empty if a directive is at fault, which marking tells.
    script: Script,
}

impl Exercise {
    pub fn new(name: &str, task: Arc<SourceFile>, solution: Option<Arc<SourceFile>>) -> Self {
        let directives = DirectiveLines::of(&task).live;
        let (hint_lines, hints): (Vec<_>, _) =
            directives.iter().filter_map(|line| Some((line, Script::hint_on(line)?))).unzip();
        Self {
            name: name.to_owned(),
            text: TaskText::of(name, &task.text),
            hints,
            given: without_lines(&task, &hint_lines),
            script: Script::of_file(&directives).unwrap_or_default(),
            task,
            solution,
        }
    }

    pub fn file_name(&self) -> String {
        format!("{}.cl", self.name)
    }

    /// The solution without its directives, which are the exercise's own.
    pub fn solution_text(&self) -> Option<String> {
        let file = self.solution.as_ref()?;
        Some(without_lines(file, &Vec::from_iter(&DirectiveLines::of(file).live)).trim().to_owned())
    }

    /// The headers and data files that it needs to run.
    pub(super) fn companions(&self) -> Vec<PathBuf> {
        let headers = self.with_headers(&self.task).into_iter().skip(1).map(|header| header.path.clone());
        headers.chain(self.script.data_files(self.task.folder())).collect()
    }

    /// Changes with the answer, the exercise or their headers. Another build of clplay may give
    /// another, and then judges the answer again.
    pub(super) fn digest(&self, answer: &Arc<SourceFile>) -> String {
        let mut hasher = DefaultHasher::new();
        for file in [answer, &self.task].into_iter().flat_map(|file| self.with_headers(file)) {
            file.text.hash(&mut hasher);
        }
        format!("{:016x}", hasher.finish())
    }

    fn with_headers(&self, file: &Arc<SourceFile>) -> Vec<Arc<SourceFile>> {
        let folder = file.folder();
        Code::new(file.clone(), folder.to_owned(), self.script.include_folders(folder), Box::new(|_| {}))
            .files()
    }
}

/// Lines that stood as a paragraph take one of the blank lines round it with them.
fn without_lines(file: &SourceFile, lines: &[&Location]) -> String {
    let (mut text, mut follows_gap) = (String::new(), false);
    for (line, number) in file.text.split_inclusive('\n').zip(1..) {
        let is_left_out = lines.iter().any(|own| own.line == number);
        if !(is_left_out || (follows_gap && line == "\n" && text.ends_with("\n\n"))) {
            text += line;
        }
        follows_gap = is_left_out;
    }
    text
}
