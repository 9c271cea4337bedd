//! Text that knows where in the host each of its bytes came from.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Run {
    code: usize,
    host: usize,
    /// Otherwise all of the run maps to `host`.
    copied: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Map {
    runs: Vec<Run>,
    code_end: usize,
    host_end: usize,
}

impl Map {
    pub fn host_offset(&self, offset: usize) -> usize {
        if offset >= self.code_end {
            return self.host_end;
        }
        let run = self.runs[self.runs.partition_point(|run| run.code <= offset) - 1];
        if run.copied { run.host + offset - run.code } else { run.host }
    }
}

#[derive(Debug, Default)]
pub struct Mapped {
    text: String,
    map: Map,
    hash_on_line: bool,
}

impl Mapped {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_parts(self) -> (String, Map) {
        (self.text, self.map)
    }

    /// Whether the last line has a `#`, so that a line end might cut a directive short.
    pub fn may_be_in_directive(&self) -> bool {
        self.hash_on_line
    }

    pub fn copy(&mut self, host: &str, range: Range<usize>) {
        self.push(&host[range.clone()], range, true);
    }

    /// Adds text that the host spells in another way.
    pub fn put(&mut self, text: &str, spelled: Range<usize>) {
        self.push(text, spelled, false);
    }

    /// Keeps what comes next apart from what is there.
    pub fn separate(&mut self) {
        if !self.text.is_empty() {
            self.put("\n", self.map.host_end..self.map.host_end);
        }
    }

    pub fn append(&mut self, other: &Mapped) {
        self.append_part(other, 0..other.text.len());
    }

    pub fn append_part(&mut self, other: &Mapped, part: Range<usize>) {
        if part.is_empty() {
            return;
        }
        let first = other.map.runs.partition_point(|run| run.code <= part.start) - 1;
        for run in other.map.runs[first..].iter().take_while(|run| run.code < part.end) {
            let start = run.code.max(part.start);
            let code = self.text.len() + start - part.start;
            self.map.runs.push(Run { code, host: other.map.host_offset(start), ..*run });
        }
        self.grow(&other.text[part.clone()], other.map.host_offset(part.end));
    }

    fn push(&mut self, text: &str, host: Range<usize>, copied: bool) {
        if text.is_empty() {
            return;
        }
        let follows_copy = self.map.runs.last().is_some_and(|run| run.copied);
        if !(copied && follows_copy && self.map.host_end == host.start) {
            self.map.runs.push(Run { code: self.text.len(), host: host.start, copied });
        }
        self.grow(text, host.end);
    }

    fn grow(&mut self, text: &str, host_end: usize) {
        if let Some(last) = text.bytes().rfind(|byte| matches!(byte, b'#' | b'\n')) {
            self.hash_on_line = last == b'#';
        }
        self.text.push_str(text);
        self.map.code_end = self.text.len();
        self.map.host_end = host_end;
    }
}
