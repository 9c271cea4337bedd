//! Collects what a worker prints, request by request, without letting a flood use up memory.

use std::io::Read;

use memchr::memmem;

use crate::device::protocol::END_OF_OUTPUT;
use crate::host::limits;
use crate::text::human;

#[derive(Default)]
struct Text {
    kept: Vec<u8>,
    dropped: u64,
}

impl Text {
    fn push(&mut self, bytes: &[u8]) {
        let room = limits::PRINTF_BYTES.saturating_sub(self.kept.len()).min(bytes.len());
        self.kept.extend_from_slice(&bytes[..room]);
        self.dropped += (bytes.len() - room) as u64;
    }

    fn take(&mut self) -> String {
        let Self { kept, dropped } = std::mem::take(self);
        let note = if dropped > 0 {
            format!("\n[output truncated: {} more]\n", human::bytes(dropped))
        } else {
            String::new()
        };
        let text = String::from_utf8_lossy(&kept).into_owned() + &note;
        // There, the C library adds a carriage return to each line.
        if cfg!(windows) { text.replace("\r\n", "\n") } else { text }
    }
}

/// Calls `deliver` at the end of each request's output, and once more when the stream ends.
pub fn collect(mut stream: impl Read, mut deliver: impl FnMut(String)) {
    let (mut text, mut pending, mut block) = (Text::default(), Vec::new(), vec![0; 1 << 16]);
    while let Ok(len @ 1..) = stream.read(&mut block) {
        pending.extend_from_slice(&block[..len]);
        while let Some(end) = memmem::find(&pending, END_OF_OUTPUT) {
            text.push(&pending[..end]);
            pending.drain(..end + END_OF_OUTPUT.len());
            deliver(text.take());
        }
        // The last bytes may be the start of the next mark.
        let settled = pending.len().saturating_sub(END_OF_OUTPUT.len());
        text.push(&pending[..settled]);
        pending.drain(..settled);
    }
    text.push(&pending);
    deliver(text.take());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_cut_and_a_mark_may_straddle_two_reads() {
        let (head, tail) = END_OF_OUTPUT.split_at(3);
        let first = [&vec![b'x'; limits::PRINTF_BYTES + 2048][..], head].concat();
        let mut texts = Vec::new();
        collect(first.chain(&[tail, b"last words"].concat()[..]), |text| texts.push(text));
        assert!(texts[0].ends_with("x\n[output truncated: 2 KiB more]\n"));
        assert_eq!(texts[1..], ["last words"]);
    }
}
