//! Something in a kernel that would slow a GPU down, and its fix.

use crate::diagnostic::Location;

#[derive(Clone, Debug)]
pub struct Advice {
    pub at: Location,
    /// Without the line's number.
    pub message: String,
    pub hint: String,
}
