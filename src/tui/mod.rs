//! The terminal UI.

use std::path::PathBuf;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Settings;

pub struct Options {
    pub theme: Option<String>,
    pub poll: bool,
    pub config: Config,
}

pub fn run(_: &[PathBuf], _: Settings, _: &Options) -> Result<u8> {
    Err(Diagnostic::input("the terminal UI is not in this build").hint("use `clplay run`"))
}
