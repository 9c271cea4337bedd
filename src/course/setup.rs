//! Sets a student's folder up for its course, and never overwrites a file in it.

use std::path::{Component, Path, PathBuf};

use super::progress::{self, Progress, Stored};
use super::{Course, Exercise, StudentFolder, contents};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::files::{self, DataFolder, Existing};

impl StudentFolder {
    /// Adds whatever is missing, and overwrites nothing. Without a `course`, it is the one that the
    /// folder remembers, or else the built-in one. Warnings go into `remarks`.
    pub fn open(path: Option<&Path>, course: Option<&Path>, remarks: &mut Vec<Diagnostic>) -> Result<Self> {
        let named = course.map(|folder| Course::read(Some(folder))).transpose()?;
        let path = path.map_or_else(|| usual_path(named.as_ref()), Path::to_owned);
        if path.is_file() {
            return Err(Diagnostic::input(format!(
                "{} is a file, and `learn` takes a folder",
                path.display()
            ))
            .hint("name the folder of your answers; `l` then lists its exercises"));
        }
        let stored = Stored::read(&path)?;
        let course = named.map_or_else(|| remembered_course(&path, &stored), Ok)?;
        let home = course.home.folder().and_then(|folder| dunce::canonicalize(folder).ok());
        let (progress, damage) = match stored {
            Stored::Whole(progress) => (Some(progress), None),
            Stored::Damaged { cause, .. } => (None, Some(cause)),
            Stored::Missing => (None, None),
        };
        let is_up_to_date = progress.as_ref().is_some_and(|progress| progress.course == home);
        let mut folder = Self { path, course, progress: progress.unwrap_or_else(Progress::new) };
        // The progress comes first, so that a folder that is half set up knows its course.
        if !is_up_to_date {
            refuse_course_folder(&folder.path, home.as_deref())?;
            create_folder(&folder.path)?;
            let copy = folder.progress.update(&folder.path, |progress| progress.course.clone_from(&home))?;
            remarks.extend(damage.zip(copy).map(|(cause, copy)| {
                let hint = format!("it is kept as {}, and your answers are judged again", copy.display());
                cause.with_severity(Severity::Warning).hint(hint)
            }));
        }
        folder.course.exercises.iter().try_for_each(|exercise| folder.restore(exercise))?;
        Ok(folder)
    }

    /// Writes those of an exercise's files that are missing.
    pub fn restore(&self, exercise: &Exercise) -> Result<()> {
        add_file(&self.file(exercise), || Ok(exercise.given.clone().into()))?;
        let Some(home) = self.course.home.folder() else { return Ok(()) };
        for original in exercise.companions().iter().filter(|path| path.is_file()) {
            if let Ok(name) = original.strip_prefix(home)
                && name.components().all(|part| part != Component::ParentDir)
            {
                add_file(&self.path.join(name), || files::read_file(original, DataFolder::largest_file()))?;
            }
        }
        Ok(())
    }
}

impl Course {
    /// The one that a student's folder is for, or else the one that the folder holds.
    pub fn of_folder(path: &Path) -> Result<Self> {
        match Stored::read(path)? {
            Stored::Missing => Self::read(Some(path)),
            stored => remembered_course(path, &stored),
        }
    }
}

/// A folder for each course, unless the student has already gone into theirs.
fn usual_path(course: Option<&Course>) -> PathBuf {
    let is_here = match (Stored::read(Path::new(".")), course.and_then(|course| course.home.folder())) {
        (Ok(Stored::Missing), _) => false,
        (Ok(Stored::Whole(progress)), Some(home)) => progress.course == dunce::canonicalize(home).ok(),
        _ => true,
    };
    match course {
        _ if is_here => ".".into(),
        Some(course) => format!("{}-answers", course.name()).into(),
        None => "clplay-course".into(),
    }
}

fn remembered_course(path: &Path, stored: &Stored) -> Result<Course> {
    match stored {
        Stored::Whole(Progress { course: Some(folder), .. }) if !folder.is_dir() => Err(Diagnostic::input(
            format!("{} is for the course in {}, which is not there", path.display(), folder.display()),
        )
        .hint("say where it is now with --course FOLDER")),
        Stored::Whole(progress) => Course::read(progress.course.as_deref()),
        Stored::Missing => Course::read(None),
        Stored::Damaged { cause, .. } => {
            let built_in = Course::read(None)?;
            if built_in.exercises.iter().all(|exercise| path.join(exercise.file_name()).exists()) {
                return Ok(built_in);
            }
            let hint =
                "name your course again with --course FOLDER, or delete this file for the built-in one";
            Err(cause.clone().hint(format!("{hint}; your answers are safe")))
        }
    }
}

/// Answers there would take the place of the exercises that judge them.
fn refuse_course_folder(path: &Path, home: Option<&Path>) -> Result<()> {
    let is_home = dunce::canonicalize(path).is_ok_and(|path| Some(&*path) == home);
    let is_unused = !path.join(progress::FILE).exists();
    if is_home || (is_unused && [contents::INDEX, "solutions"].iter().any(|name| path.join(name).exists())) {
        return Err(Diagnostic::input(format!(
            "{} holds a course, so your answers need another folder",
            path.display()
        ))
        .hint(format!("take that course with `clplay learn --course {}`", path.display())));
    }
    Ok(())
}

fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|error| {
        Diagnostic::input(format!("cannot create {}: {error}", path.display()))
            .hint("name a folder that you can write to")
    })
}

fn add_file(path: &Path, contents: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    let is_there = || path.symlink_metadata().is_ok();
    if is_there() {
        return Ok(());
    }
    create_folder(files::folder_of(path))?;
    let bytes = contents()?;
    match files::write_file(path, Existing::Keep, |out| out.write_all(&bytes)) {
        // Another clplay was quicker.
        Err(_) if is_there() => Ok(()),
        written => written,
    }
}
