//! Messages for the user: what is wrong, where, whose fault it is and how to fix it.

use std::ops::Range;
use std::sync::Arc;

use crate::host::MachineFault;
use crate::text::human;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// Whose fault a failure is. Among mixed failures the greatest sets the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blame {
    Device,
    Machine,
    Kernel,
    Input,
}

impl Blame {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Kernel => 1,
            Self::Input => 2,
            Self::Device | Self::Machine => 3,
        }
    }
}

/// A stretch of one line. It carries the line's text, so it can be shown without the file.
#[derive(Clone, PartialEq, Eq)]
pub struct Location {
    pub file: Arc<str>,
    /// Counts from 1.
    pub line: usize,
    pub text: Arc<str>,
    /// Bytes of `text`, always on character boundaries.
    span: Range<usize>,
}

impl Location {
    /// The whole line, less its indentation.
    pub fn line(file: Arc<str>, line: usize, text: &str) -> Self {
        let span = text.len() - text.trim_start().len()..text.len();
        Self { file, line, text: text.into(), span }
    }

    /// Another stretch of the same line, clamped to it.
    pub fn at(&self, span: Range<usize>) -> Self {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.ceil_char_boundary(span.end.max(start));
        Self { span: start..end, ..self.clone() }
    }

    /// From the start of this stretch to the end of a later one.
    pub fn through(&self, end: &Self) -> Self {
        self.at(self.span.start..end.span.end)
    }

    pub fn is_on_line_of(&self, other: &Self) -> bool {
        self.line == other.line && self.file == other.file
    }

    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    pub fn spelling(&self) -> &str {
        &self.text[self.span()]
    }

    /// Counts characters from 1.
    pub fn column(&self) -> usize {
        self.text[..self.span.start].chars().count() + 1
    }

    /// An error in what the user wrote here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::input(message).at(self)
    }
}

/// `{:?}` gives the words alone, so that plans read the same wherever their directives stand.
impl std::fmt::Debug for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let place = if f.alternate() { format!(" at {self}") } else { String::new() };
        write!(f, "{:?}{place}", self.spelling())
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub blame: Blame,
    pub message: String,
    pub hint: Option<String>,
    pub location: Option<Location>,
    /// The bytes at the start of the message that only say what it is about.
    lead: u32,
}

impl Diagnostic {
    pub fn error(blame: Blame, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            blame,
            message: message.into(),
            hint: None,
            location: None,
            lead: 0,
        }
    }

    /// The command, a directive or a data file is at fault.
    pub fn input(message: impl Into<String>) -> Self {
        Self::error(Blame::Input, message)
    }

    pub fn kernel(message: impl Into<String>) -> Self {
        Self::error(Blame::Kernel, message)
    }

    /// OpenCL, a device or one of its features is missing.
    pub fn device(message: impl Into<String>) -> Self {
        Self::error(Blame::Device, message)
    }

    pub fn machine(fault: &MachineFault) -> Self {
        Self::error(Blame::Machine, fault.to_string()).hint(fault.fix())
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::kernel(message).with_severity(Severity::Warning)
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self::kernel(message).with_severity(Severity::Note)
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn with_blame(self, blame: Blame) -> Self {
        Self { blame, ..self }
    }

    /// Starts the message with what it is about, such as a variant or a file.
    pub fn about(self, subject: impl std::fmt::Display) -> Self {
        let lead = format!("{subject}: ");
        Self { lead: lead.len() as u32, message: lead + &self.message, ..self }
    }

    /// The message without what [`Self::about`] put before it, for where that is already plain.
    pub fn detail(&self) -> &str {
        &self.message[self.lead as usize..]
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Places the message, unless it already has a more exact place.
    pub fn at<'a>(self, location: impl Into<Option<&'a Location>>) -> Self {
        Self { location: self.location.or_else(|| location.into().cloned()), ..self }
    }

    /// Hints at the nearest valid word, or else lists the valid ones.
    pub fn suggest<'a>(self, word: &str, valid: impl IntoIterator<Item = &'a str>) -> Self {
        let mut valid: Vec<&str> = valid.into_iter().collect();
        valid.sort_unstable();
        valid.dedup();
        match human::nearest(word, valid.iter().copied()) {
            Some(near) => self.hint(format!("did you mean `{near}`?")),
            None if valid.is_empty() => self,
            None => self.hint(format!("choose from {}", human::join(valid.iter().take(24), ", "))),
        }
    }

    /// Adds a remark in brackets.
    pub fn aside(self, remark: impl std::fmt::Display) -> Self {
        Self { message: format!("{} ({remark})", self.message), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The exit status that these diagnostics amount to.
pub fn exit_code<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> u8 {
    let errors = diagnostics.into_iter().filter(|diagnostic| diagnostic.is_error());
    errors.map(|error| error.blame).max().map_or(0, Blame::exit_code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_outranks_kernel_which_outranks_device() {
        let all =
            [Diagnostic::warning(""), Diagnostic::device(""), Diagnostic::kernel(""), Diagnostic::input("")];
        assert_eq!([1, 2, 3, 4].map(|n| exit_code(&all[..n])), [0, 3, 1, 2]);
    }

    #[test]
    fn spans_stay_inside_the_line_and_columns_count_characters() {
        let line = Location::line("k.cl".into(), 1, "é = x");
        assert_eq!(line.at(1..99).spelling(), "é = x");
        assert_eq!(line.at(5..6).column(), 5);
    }
}
