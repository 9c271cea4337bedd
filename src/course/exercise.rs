//! One exercise: its original, and what the student gets to see of it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use super::TaskText;
use crate::diagnostic::{Location, Result};
use crate::lang::Script;
use crate::session::Input;
use crate::source::{Code, DirectiveLines, SourceFile};

pub struct Exercise {
    pub name: String,
    /// The course's own file, whose directives judge every answer.
    pub task: Input,
    pub solution: Option<Input>,
    pub text: TaskText,
    pub hints: Vec<String>,
    /// What the student starts from. It lacks the hints, which would otherwise all be in view.
    pub given: String,
    original: Arc<SourceFile>,
    /// Empty if a directive is at fault, which marking tells.
    script: Script,
}

impl Exercise {
    pub fn read(name: &str, task: Input, solution: Option<Input>) -> Result<Self> {
        let original = Arc::new(task.read()?);
        let directives = DirectiveLines::of(&original).live;
        let (hint_lines, hints): (Vec<_>, _) =
            directives.iter().filter_map(|line| Some((line, hint_in(line)?))).unzip();
        Ok(Self {
            name: name.to_owned(),
            task,
            solution,
            text: TaskText::of(name, &original.text),
            hints,
            given: without_lines(&original, &hint_lines),
            script: Script::of_file(&directives).unwrap_or_default(),
            original,
        })
    }

    pub fn file_name(&self) -> String {
        format!("{}.cl", self.name)
    }

    /// The solution without its directives, which are the exercise's own.
    pub fn solution_text(&self) -> Result<Option<String>> {
        let Some(solution) = &self.solution else { return Ok(None) };
        let file = solution.read()?;
        let text = without_lines(&file, &Vec::from_iter(&DirectiveLines::of(&file).live));
        Ok(Some(text.trim().to_owned()))
    }

    /// Whether the answer's `//@` lines say something else than those that it is judged by.
    pub fn has_other_directives(&self, answer: &SourceFile) -> bool {
        let directives = |file: &SourceFile| -> Vec<String> {
            let lines = DirectiveLines::of(file).live.into_iter().filter(|line| hint_in(line).is_none());
            lines.map(|line| line.spelling().split_whitespace().collect()).collect()
        };
        directives(answer) != directives(&self.original)
    }

    /// The headers and data files that it needs to run.
    pub(super) fn companions(&self) -> Vec<PathBuf> {
        let headers = self.with_headers(&self.original).into_iter().skip(1).map(|header| header.path.clone());
        headers.chain(self.script.data_files(self.original.folder())).collect()
    }

    /// Changes with the answer, the exercise or their headers. Another build of clplay may give
    /// another, and then judges the answer again.
    pub(super) fn digest(&self, answer: &Arc<SourceFile>) -> String {
        let mut hasher = DefaultHasher::new();
        for file in [answer, &self.original].into_iter().flat_map(|file| self.with_headers(file)) {
            file.text.hash(&mut hasher);
        }
        format!("{:016x}", hasher.finish())
    }

    fn with_headers(&self, file: &Arc<SourceFile>) -> Vec<Arc<SourceFile>> {
        let folder = file.folder();
        Code::new(file.clone(), folder.to_owned(), self.script.include_folders(folder), Box::new(|_| {})).files()
    }
}

fn hint_in(directive: &Location) -> Option<String> {
    Script::of_file(std::slice::from_ref(directive)).ok()?.hints().next().map(str::to_owned)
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
