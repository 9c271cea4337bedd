//! Reads the terminal's input, and keeps the answers to our questions apart from the keys.
//!
//! crossterm drops the list of features and spells the other answers out as keys. So the first input is
//! read as bytes, and answers that come later than that are picked out of crossterm's keys again.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};

use super::message::Message;
use super::terminal_info::{Heard, TerminalInfo};

/// How long the first input is read as bytes, unless a key comes first.
const LISTENING: Duration = Duration::from_millis(500);
/// How long `esc` is held back, as it may be the start of an answer.
const PATIENCE: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct Keyboard {
    info: TerminalInfo,
    /// Keys that spell the start of an answer.
    held: Vec<KeyEvent>,
    ready: VecDeque<Message>,
}

impl Keyboard {
    /// Waits for the answers to the questions that have just been sent.
    pub fn listen() -> Self {
        let (mut keyboard, mut input) = (Self::default(), String::new());
        let deadline = Instant::now() + LISTENING;
        while !keyboard.info.is_complete
            && keyboard.ready.is_empty()
            && let Some(bytes) = read_bytes(deadline.saturating_duration_since(Instant::now()))
        {
            input += &String::from_utf8_lossy(&bytes);
            keyboard.take_text(&mut input);
        }
        keyboard.ready.push_front(Message::Terminal(keyboard.info.clone()));
        keyboard.held = input.chars().map(key_of).collect();
        keyboard
    }

    /// Leaves only the start of an answer in `input`.
    fn take_text(&mut self, input: &mut String) {
        loop {
            let len = match self.info.hear(input) {
                Heard::Answer(len) => len,
                Heard::Part | Heard::Either => return,
                Heard::Keys => {
                    let (key, len) = first_key(input);
                    self.ready.extend(key.map(|key| Message::Input(Event::Key(key))));
                    len
                }
            };
            input.drain(..len);
        }
    }

    pub fn read(&mut self) -> io::Result<Message> {
        loop {
            if let Some(message) = self.ready.pop_front() {
                return Ok(message);
            }
            if !self.held.is_empty() && self.hear_held() == Heard::Either && !event::poll(PATIENCE)? {
                self.release(self.held.len());
                continue;
            }
            match without_alt_gr(event::read()?) {
                Event::Key(key) if !self.info.is_complete => self.take_key(key),
                event => return Ok(Message::Input(event)),
            }
        }
    }

    fn take_key(&mut self, key: KeyEvent) {
        let was_answer = self.hear_held() == Heard::Part;
        self.held.push(key);
        match self.hear_held() {
            Heard::Part | Heard::Either => {}
            Heard::Answer(_) => {
                self.held.clear();
                self.ready.push_back(Message::Terminal(self.info.clone()));
            }
            Heard::Keys if self.held.len() == 1 => self.release(1),
            // The new key may start an answer of its own.
            Heard::Keys => {
                self.release(if was_answer { 0 } else { self.held.len() - 1 });
                self.take_key(key);
            }
        }
    }

    fn hear_held(&mut self) -> Heard {
        self.info.hear(&self.held.iter().map(spelling).collect::<String>())
    }

    /// Passes on so many of the held keys, and forgets the rest.
    fn release(&mut self, count: usize) {
        self.ready.extend(self.held.drain(..).take(count).map(|key| Message::Input(Event::Key(key))));
    }
}

/// Windows reports AltGr, which many keyboards need for `[` or `@`, as Ctrl with Alt.
fn without_alt_gr(mut event: Event) -> Event {
    let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
    if let Event::Key(KeyEvent { code: KeyCode::Char(c), modifiers, .. }) = &mut event
        && modifiers.contains(alt_gr)
        && !c.is_ascii_alphanumeric()
    {
        modifiers.remove(alt_gr);
    }
    event
}

/// What the terminal has sent for a key, as far as an answer can hold it.
fn spelling(key: &KeyEvent) -> String {
    match key.code {
        KeyCode::Esc => "\x1b".to_owned(),
        KeyCode::Char('g') if key.modifiers == KeyModifiers::CONTROL => "\x07".to_owned(),
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::ALT) => format!("\x1b{c}"),
        KeyCode::Char(c) if !key.modifiers.contains(KeyModifiers::CONTROL) => c.to_string(),
        _ => "\0".to_owned(),
    }
}

fn key_of(c: char) -> KeyEvent {
    match c {
        '\x1b' => KeyCode::Esc.into(),
        '\r' | '\n' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        '\x7f' => KeyCode::Backspace.into(),
        '\x01'..='\x1a' => KeyEvent::new(KeyCode::Char((c as u8 - 1 + b'a').into()), KeyModifiers::CONTROL),
        _ => KeyCode::Char(c).into(),
    }
}

/// The key that was typed ahead at the start of `input`, and its bytes. The mouse is passed over.
fn first_key(input: &str) -> (Option<KeyEvent>, usize) {
    let Some(sequence) = input.strip_prefix("\x1b[").or(input.strip_prefix("\x1bO")) else {
        return input.chars().next().map_or((None, 0), |c| (Some(key_of(c)), c.len_utf8()));
    };
    let len = sequence.find(|c| ('@'..='~').contains(&c)).map_or(sequence.len(), |last| last + 1);
    let code = match &sequence[..len] {
        "A" => Some(KeyCode::Up),
        "B" => Some(KeyCode::Down),
        "C" => Some(KeyCode::Right),
        "D" => Some(KeyCode::Left),
        "H" | "1~" => Some(KeyCode::Home),
        "F" | "4~" => Some(KeyCode::End),
        "5~" => Some(KeyCode::PageUp),
        "6~" => Some(KeyCode::PageDown),
        "Z" => Some(KeyCode::BackTab),
        _ => None,
    };
    (code.map(KeyEvent::from), 2 + len)
}

/// `None` if nothing comes in time.
#[cfg(unix)]
fn read_bytes(time: Duration) -> Option<Vec<u8>> {
    use std::io::{IsTerminal, Read};
    use std::os::fd::AsFd;

    let mut watched = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
    // SAFETY: `watched` is the one entry that the call is told of.
    if !io::stdin().is_terminal() || unsafe { libc::poll(&mut watched, 1, time.as_millis() as i32) } <= 0 {
        return None;
    }
    // The buffer of `Stdin` would keep bytes from crossterm.
    let mut unbuffered = std::fs::File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    let mut bytes = [0; 4096];
    let len = unbuffered.read(&mut bytes).ok().filter(|&len| len > 0)?;
    Some(bytes[..len].to_vec())
}

#[cfg(not(unix))]
fn read_bytes(_: Duration) -> Option<Vec<u8>> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANSWERS: &str = "\x1b]11;rgb:ffff/ffff/ffff\x1b\\\x1bP>|XTerm(379)\x1b\\\x1b[?63;4c";

    fn keys(keyboard: &Keyboard) -> Vec<KeyCode> {
        let code = |message: &Message| match message {
            Message::Input(Event::Key(key)) => Some(key.code),
            _ => None,
        };
        keyboard.ready.iter().filter_map(code).collect()
    }

    #[test]
    fn answers_that_are_split_anywhere_never_become_keys() {
        for split in 0..=ANSWERS.len() {
            let (mut keyboard, mut early) =
                (Keyboard::default(), format!("3\x1b[<35;1;1M\x1b[B{}", &ANSWERS[..split]));
            keyboard.take_text(&mut early);
            keyboard.held = early.chars().map(key_of).collect();
            for c in ANSWERS[split..].chars().chain("\x1b]q".chars()) {
                keyboard.take_key(key_of(c));
            }
            let typed =
                [KeyCode::Char('3'), KeyCode::Down, KeyCode::Esc, KeyCode::Char(']'), KeyCode::Char('q')];
            assert_eq!(keys(&keyboard), typed, "{split}");
            assert!(keyboard.info.is_light && keyboard.info.pixels().is_some(), "{split}");
        }
    }

    #[test]
    fn an_answer_that_breaks_off_does_not_swallow_the_way_out() {
        let mut keyboard = Keyboard::default();
        "\x1b]11;rgb:ff\x03".chars().for_each(|c| keyboard.take_key(key_of(c)));
        assert_eq!(keys(&keyboard), [KeyCode::Char('c')]);
    }

    #[test]
    fn a_sign_typed_with_alt_gr_is_a_plain_key() {
        let typed = |c| KeyEvent::new(KeyCode::Char(c), KeyModifiers::CONTROL | KeyModifiers::ALT);
        assert_eq!(without_alt_gr(Event::Key(typed('['))), Event::Key(KeyCode::Char('[').into()));
        assert_eq!(without_alt_gr(Event::Key(typed('c'))), Event::Key(typed('c')));
    }
}
