//! clplay in a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{BINARY, Project, wait_until};

const START_OF_FRAME: &[u8] = b"\x1b[?2026h";
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    pub pty: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    /// The screen, and every byte that made it.
    pub output: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
}

impl Terminal {
    pub fn open(project: &Project, args: &[&str], (cols, rows): (u16, u16)) -> Self {
        let pair = native_pty_system()
            .openpty(PtySize { rows, cols, pixel_width: 8 * cols, pixel_height: 16 * rows })
            .unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(args);
        command.cwd(project.path(""));
        for (name, value) in [
            ("TERM", "xterm-256color"),
            ("TERM_PROGRAM", ""),
            ("COLORTERM", ""),
            ("NO_COLOR", ""),
            ("VISUAL", ""),
        ] {
            command.env(name, value);
        }
        project.variables().iter().for_each(|(name, value)| command.env(name, value));
        let output = Arc::new(Mutex::new((
            vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0),
            Vec::new(),
        )));
        let (mut reader, shared) = (pair.master.try_clone_reader().unwrap(), output.clone());
        std::thread::spawn(move || {
            let mut block = [0; 1 << 14];
            while let Ok(len @ 1..) = reader.read(&mut block) {
                let (parser, bytes) = &mut *shared.lock().unwrap();
                parser.process(&block[..len]);
                bytes.extend(&block[..len]);
            }
        });
        Self {
            child: pair.slave.spawn_command(command).unwrap(),
            keyboard: pair.master.take_writer().unwrap(),
            pty: pair.master,
            output,
        }
    }

    fn screen(&self) -> String {
        self.output.lock().unwrap().0.screen().contents()
    }

    pub fn has_sent(&self, sequence: &str) -> bool {
        String::from_utf8_lossy(&self.output.lock().unwrap().1).contains(sequence)
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// `None` while a frame has only partly arrived.
    fn whole_screen(&self) -> Option<String> {
        let (parser, bytes) = &*self.output.lock().unwrap();
        let last_bracket =
            bytes.windows(END_OF_FRAME.len()).rfind(|own| [START_OF_FRAME, END_OF_FRAME].contains(own));
        (last_bracket != Some(START_OF_FRAME)).then(|| parser.screen().contents())
    }

    /// Waits for a whole frame that shows all of these, and returns it.
    pub fn shows(&self, texts: &[&str]) -> String {
        let mut screen = String::new();
        wait_until(&format!("the screen shows {texts:?}"), || {
            screen = self.whole_screen().unwrap_or_default();
            texts.iter().all(|text| screen.contains(text))
        });
        screen
    }

    pub fn pid(&self) -> i32 {
        self.child.process_id().unwrap() as i32
    }

    pub fn ends_with(&mut self, code: u32) {
        assert_eq!(self.child.wait().unwrap().exit_code(), code);
        wait_until("the terminal is restored", || {
            let output = self.output.lock().unwrap();
            let screen = output.0.screen();
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        });
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.screen());
        }
        let _ = self.child.kill();
    }
}
