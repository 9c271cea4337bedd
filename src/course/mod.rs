//! A course of exercises, a student's folder for it, and the check that a course is sound.

mod backup;
mod check;
mod contents;
mod exercise;
mod home;
mod progress;
mod setup;
mod student;
mod task_text;
mod versioned;

pub use check::{CheckedExercise, Role};
pub use contents::Course;
pub use exercise::Exercise;
pub use student::{AnswerState, StudentFolder};
pub use task_text::{Block, TaskText};
