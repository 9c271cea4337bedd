//! What is drawn over the panes, and takes the keys while it is open.

mod course;
mod devices;
mod frame;
mod help;
mod prompt;

pub use course::CoursePage;
pub use devices::DevicePicker;
pub use help::Help;
pub use prompt::{Prompt, Question};
use ratatui::Frame;

use super::state::State;

pub enum Overlay {
    Help(Help),
    Devices(DevicePicker),
    Prompt(Prompt),
    Course(CoursePage),
}

impl Overlay {
    pub fn draw(&self, frame: &mut Frame, state: &State) {
        match self {
            Self::Help(help) => help.draw(frame, state),
            Self::Devices(picker) => picker.draw(frame, state),
            Self::Prompt(prompt) => prompt.draw(frame, state),
            Self::Course(page) => page.draw(frame, state),
        }
    }
}
