//! A stand-in for the server that makes up the debugger's answers about a tree reduction.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::{after, commands, screen};
use crate::data::{Layout, Scalar, Type};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::results::debug::{
    Absence, ArrayId, Cell, Doubt, Expression, Focus, History, Item, LaunchInfo, Lead, LocalArray, Point,
    Question, Read, Start, Statement, Step, Stored, Test, Timeline, Touch, Value, Variable, Why, Write,
};
use crate::results::{Outcome, VariantResult};
use crate::run::fake::{Kernel, Rig};
use crate::session::{Command, Update};
use crate::tui::app::App;

pub const SOURCE: &str = "\
//@ global 64
//@ arg in[64] = iota
//@ arg out[2]
//@ expect out = 496 + 1024 * i
kernel void sum(global const int *in, global int *out) {
    local int sums[32];
    int me = get_local_id(0);
    sums[me] = in[get_global_id(0)];
    for (int s = 16; s > 1; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < s) sums[me] += sums[me + s];
    }
    if (get_global_id(0) == 0) out[0] = sums[0];
}
";
const STATEMENTS: [&str; 8] = [
    "int me = get_local_id(0);",
    "sums[me] = in[get_global_id(0)];",
    "s > 1",
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "if (me < s)",
    "sums[me] += sums[me + s];",
    "if (get_global_id(0) == 0)",
    "out[0] = sums[0];",
];
const INT: Type = Type::Scalar(Scalar::Int);

pub struct Desk {
    pub app: App,
    area: Rect,
    /// The sides of a group, which has 32 work-items.
    pub local: Vec<usize>,
    /// All that it has been asked for.
    pub foci: Vec<Focus>,
}

impl Desk {
    pub fn new(area: Rect) -> Self {
        let mut desk = Self { app: after(""), area, local: vec![32], foci: Vec::new() };
        desk.save(SOURCE);
        desk
    }

    pub fn save(&mut self, source: &str) {
        let outcome = Rig::new([("sum", Kernel::new(|item| item.write("out", 0, 240)))]).verify(source);
        let run = self.app.state.latest.run + 1;
        self.app.receive(&Update::Outcome(Arc::new(Outcome { run, save: run, ..outcome })));
    }

    /// Answers what each key asks, and returns the screen. `~` does nothing but let the panes ask.
    pub fn press(&mut self, keys: &str) -> String {
        for key in keys.chars() {
            let mut waiting = commands(&mut self.app, &key.to_string(), self.area);
            while let Some(command) = waiting.pop() {
                self.answer(command);
                waiting.extend(commands(&mut self.app, "~", self.area));
            }
        }
        screen(&self.app, self.area.width, self.area.height)
    }

    fn answer(&mut self, command: Command) {
        self.app.receive(&match command {
            Command::Why(variant, question) => {
                let answer = Ok(Arc::new(why(&variant, &question)));
                Update::Why(variant, question, answer)
            }
            Command::Timeline(variant, focus) => {
                self.foci.push((*focus).clone());
                let answer = timeline(&variant, &focus, &self.local).map(Arc::new);
                Update::Timeline(variant, focus, answer)
            }
            _ => return,
        });
    }
}

fn place(variant: &VariantResult, words: &str) -> Location {
    let mut lines = variant.code().main.text.lines().zip(1..);
    let (text, line) = lines.find(|(text, _)| text.contains(words)).unwrap();
    let start = text.find(words).unwrap();
    Location::line("<stdin>".into(), line, text).at(start..start + words.len())
}

fn int(value: usize) -> Value {
    Value::Data { ty: INT, bytes: (value as i32).to_le_bytes().into() }
}

/// There are two groups, side by side.
fn launch(local: &[usize]) -> LaunchInfo {
    let global = [&[2 * local[0]], &local[1..]].concat();
    LaunchInfo { of: 1, kernel: "sum".into(), global, local: local.into(), ..LaunchInfo::default() }
}

fn item(local: &[usize], group: usize, me: usize) -> Item {
    let local_id: Vec<_> =
        (0..local.len()).map(|at| me / local[..at].iter().product::<usize>() % local[at]).collect();
    let (mut global_id, mut group_id) = (local_id.clone(), vec![0; local.len()]);
    (global_id[0], group_id[0]) = (local_id[0] + group * local[0], group);
    Item { global_id, local_id, group_id }
}

fn why(variant: &VariantResult, question: &Question) -> Why {
    let cell = |array: &str, index: i64| Cell {
        array: array.into(),
        index: Some(index),
        label: format!("{array}[{index}]"),
        is_local: array == "sums",
    };
    let read = |statement: usize, array: &str, index: i64, value: usize| {
        let (id, bytes) = (ArrayId::Buffer(0), index..index + 1);
        let lead = Lead { launch: 0, group: 0, item: 0, repeat: 0, array: id, bytes, value: int(value) };
        Read {
            at: place(variant, STATEMENTS[statement]),
            cell: cell(array, index),
            value: int(value),
            lead: Some(lead),
        }
    };
    let rounds = [(0, 16, 16), (16, 8, 32), (48, 4, 64), (112, 2, 128)].into_iter();
    let sums = rounds.flat_map(|(own, s, other)| [read(5, "sums", 0, own), read(5, "sums", s, other)]);
    let reads: Vec<_> =
        [read(1, "in", 0, 0)].into_iter().chain(sums).chain([read(7, "sums", 0, 240)]).collect();
    let write = |statement: usize, visit: usize, cell: Cell, value: usize, count: usize| Write {
        at: place(variant, STATEMENTS[statement]),
        launch: Arc::new(launch(&[32])),
        by: item(&[32], 0, 0),
        visit,
        cell,
        value: int(value),
        is_atomic: false,
        reads: reads[..count].into(),
        earlier_reads: 0,
        lacks_reads: false,
    };
    let test = Test {
        at: place(variant, "get_global_id(0) == 0"),
        text: "get_global_id(0) == 0".into(),
        holds: Some(false),
        values: Vec::new(),
        exit: None,
    };
    let missed = Absence::Missed {
        launch: Arc::new(launch(&[32])),
        by: item(&[32], 1, 0),
        store: place(variant, STATEMENTS[7]),
        test: Some(Box::new(test)),
        elsewhere: Vec::new(),
    };
    let (cell, writes) = match question {
        Question::Element(own) if own.lanes.start == 1 => (cell("out", 1), Vec::new()),
        Question::Element(_) => (cell("out", 0), vec![write(7, 0, cell("out", 0), 240, 10)]),
        Question::Read(_) => (
            cell("sums", 0),
            vec![write(5, 2, cell("sums", 0), 112, 7), write(5, 3, cell("sums", 0), 240, 9)],
        ),
    };
    Why {
        cell,
        value: writes.last().map_or(Value::Unset, |write| write.value.clone()),
        absence: writes.is_empty().then_some(missed),
        writes,
        earlier_writes: 0,
        later_writes: 0,
        start: Start::Unwritten,
        copies: Vec::new(),
        too_late: None,
        replayed: None,
        doubts: Vec::new(),
    }
}

/// Each step's statement, its `s` and its round.
fn steps() -> Vec<(usize, usize, u32)> {
    let rounds =
        [16, 8, 4, 2].into_iter().zip(0..).flat_map(|(s, round)| (2..6).map(move |own| (own, s, round)));
    [(0, 0, 0), (1, 0, 0)].into_iter().chain(rounds).chain([(2, 1, 4), (6, 1, 0), (7, 1, 0)]).collect()
}

/// A source that says `one group` has no second, and one that says `racy` has a doubt.
fn timeline(variant: &VariantResult, focus: &Focus, local: &[usize]) -> Result<Timeline> {
    let (group, text) = (focus.group.first().copied().unwrap_or(0), &variant.code().main.text);
    if group > 0 && text.contains("one group") {
        return Err(Diagnostic::input("there is no such group"));
    }
    let mut own = Timeline { launch: launch(local), ..Timeline::default() };
    own.items = (0..32).map(|me| item(local, group, me)).collect();
    own.doubts.extend(text.contains("racy").then_some(Doubt::Unstable));
    // Each value below 4096 lies at four times itself.
    own.bytes = (0..4096).flat_map(i32::to_le_bytes).collect();
    let stored = |value: usize| Stored::Data { ty: 0, start: 4 * value as u32, len: 4 };
    for (statement, words) in STATEMENTS.into_iter().enumerate() {
        let is_in_loop = (2..6).contains(&statement);
        let variables = (0..usize::from(statement > 0) + usize::from(is_in_loop)).collect();
        own.statements.push(Statement {
            at: place(variant, words),
            function: "sum".into(),
            variables,
            steps: Vec::new(),
        });
        own.points.push(Point {
            statement,
            calls: Vec::new(),
            loops: Vec::from_iter(is_in_loop.then_some(2)),
        });
    }
    let (mut sums, mut strides) = (vec![Vec::<(u32, Option<u64>)>::new(); 32], Vec::new());
    for ((statement, s, round), step) in steps().into_iter().zip(0..) {
        let active = [32, 32, 32, 32, 32, s, 32, 1 - group][statement];
        if active == 0 {
            continue;
        }
        let (first_active, first_touch) = (own.active.len() as u32, own.touches.len() as u32);
        for me in 0..active {
            let last = |at: usize| sums[at].last().unwrap().1.unwrap();
            let (touches, value) = match statement {
                1 => (vec![(me, true)], Some((32 * group + me) as u64)),
                5 => (vec![(me, false), (me + s, false), (me, true)], Some(last(me) + last(me + s))),
                7 => (vec![(0, false)], None),
                _ => (Vec::new(), None),
            };
            let touch = |(at, writes): (usize, bool)| Touch {
                local: 0,
                item: me as u32,
                lanes: at as u32..at as u32 + 1,
                writes,
            };
            own.touches.extend(touches.into_iter().map(touch));
            sums[me].extend(value.map(|value| (step + 1, Some(value))));
            own.active.push(me as u32);
        }
        let (active, touches) =
            (first_active..own.active.len() as u32, first_touch..own.touches.len() as u32);
        own.steps.push(Step { point: statement as u32, active, rounds: step, touches });
        own.rounds.push(round);
        own.statements[statement].steps.push(step);
        strides.extend((statement == 2).then_some((step, stored(s))));
    }
    (own.loop_tests, own.barriers) = (own.statements[2].steps.clone(), own.statements[3].steps.clone());
    own.locals = vec![LocalArray {
        name: "sums".into(),
        ty: INT,
        layout: Layout::of(&INT),
        shape: vec![32],
        changes: sums,
    }];
    let history = |changes: &dyn Fn(usize) -> Vec<(u32, Stored)>| History {
        types: vec![INT],
        changes: (0..32).map(changes).collect(),
    };
    let variable = |name: &str, history| Variable {
        name: name.into(),
        type_name: "int".into(),
        is_param: false,
        history,
    };
    own.variables = vec![
        variable("me", history(&|me| vec![(1, stored(me))])),
        variable("s", history(&|_| strides.clone())),
    ];
    let expression = |text: &String| Expression {
        text: text.clone(),
        error: (text != "2 * me").then(|| Diagnostic::input("no such name")),
        is_in_scope: (0..STATEMENTS.len()).map(|statement| statement > 0).collect(),
        history: history(&|me| vec![(1, stored(2 * me))]),
    };
    own.expressions = focus.expressions.iter().map(expression).collect();
    Ok(own)
}
