//! The debugger's answers. `docs/debugging.md` describes each field.

use serde::{Serialize, Serializer};

use super::scalar::Scalar;
use crate::data::Type;
use crate::diagnostic::Location;
use crate::output::debug::words;
use crate::results::debug::{self, Absence, Item, LaunchInfo, Start};

#[derive(Default, Serialize)]
pub struct Answers<'a> {
    why: Option<Why<'a>>,
    values: Option<Vec<Printed<'a>>>,
    values_at: Option<ValuesAt<'a>>,
}

impl<'a> Answers<'a> {
    pub fn of(answers: &'a debug::Answers) -> Self {
        let values = answers.values.as_ref();
        Self {
            why: Why::of(&answers.why),
            values: values.map(Printed::all),
            values_at: values.map(ValuesAt::of),
        }
    }
}

struct Value<'a>(&'a debug::Value);

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let parts = self.0.parts();
        match self.0 {
            debug::Value::Data { ty: Type::Scalar(_), .. } => {
                self.0.lanes().first().copied().map(Scalar::of).serialize(serializer)
            }
            debug::Value::Data { ty: Type::Struct { fields, .. }, .. } => {
                serializer.collect_map(fields.iter().map(|field| &field.name).zip(parts.iter().map(Value)))
            }
            debug::Value::Data { .. } => serializer.collect_seq(parts.iter().map(Value)),
            debug::Value::Pointer { .. } | debug::Value::Null => serializer.collect_str(self.0),
            debug::Value::Unset | debug::Value::OutOfBounds | debug::Value::Unknown => {
                serializer.serialize_none()
            }
        }
    }
}

/// A value, or why there is none.
#[derive(Serialize)]
struct Held<'a> {
    value: Value<'a>,
    missing: Option<&'static str>,
}

impl<'a> Held<'a> {
    fn of(value: &'a debug::Value) -> Self {
        let missing = match value {
            debug::Value::Unset => Some("unset"),
            debug::Value::OutOfBounds => Some("out_of_bounds"),
            debug::Value::Unknown => Some("unknown"),
            debug::Value::Data { .. } | debug::Value::Pointer { .. } | debug::Value::Null => None,
        };
        Self { value: Value(value), missing }
    }
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
}

impl<'a> Place<'a> {
    fn of(at: &'a Location) -> Self {
        Self { file: &at.file, line: at.line }
    }
}

#[derive(Serialize)]
struct Cell<'a> {
    array: &'a str,
    index: Option<i64>,
    label: &'a str,
    #[serde(flatten)]
    held: Held<'a>,
}

impl<'a> Cell<'a> {
    fn of(cell: &'a debug::Cell, value: &'a debug::Value) -> Self {
        Self { array: &cell.array, index: cell.index, label: &cell.label, held: Held::of(value) }
    }
}

#[derive(Serialize)]
struct Launch<'a> {
    kernel: &'a str,
    launch: usize,
}

impl<'a> Launch<'a> {
    fn of(launch: &'a LaunchInfo) -> Self {
        Self { kernel: &launch.kernel, launch: launch.position + 1 }
    }
}

#[derive(Serialize)]
struct Copied<'a> {
    #[serde(flatten)]
    at: Place<'a>,
    array: &'a str,
}

#[derive(Serialize)]
struct Why<'a> {
    #[serde(flatten)]
    cell: Cell<'a>,
    copies: Vec<Copied<'a>>,
    writes: Vec<Write<'a>>,
    earlier_writes: u64,
    later_writes: u64,
    unwritten: Option<Unwritten<'a>>,
    caveats: Vec<String>,
    followed: Option<Box<Why<'a>>>,
}

impl<'a> Why<'a> {
    /// The first answer, with the later ones inside it.
    fn of(trail: &'a [debug::Why]) -> Option<Self> {
        let (why, rest) = trail.split_first()?;
        Some(Self {
            cell: Cell::of(&why.cell, &why.value),
            copies: why
                .copies
                .iter()
                .map(|copy| Copied { at: Place::of(&copy.at), array: &copy.from.array })
                .collect(),
            writes: why.writes.iter().map(Write::of).collect(),
            earlier_writes: why.earlier_writes,
            later_writes: why.later_writes,
            unwritten: why.writes.is_empty().then(|| Unwritten::of(why)),
            caveats: words::caveats(why),
            followed: Self::of(rest).map(Box::new),
        })
    }
}

#[derive(Serialize)]
struct Write<'a> {
    #[serde(flatten)]
    at: Place<'a>,
    #[serde(flatten)]
    launch: Launch<'a>,
    global_id: &'a [usize],
    local_id: &'a [usize],
    group_id: &'a [usize],
    #[serde(flatten)]
    cell: Cell<'a>,
    atomic: bool,
    reads: Vec<Read<'a>>,
    earlier_reads: usize,
    reads_lost: bool,
}

impl<'a> Write<'a> {
    fn of(write: &'a debug::Write) -> Self {
        let Item { global_id, local_id, group_id } = &write.by;
        let read =
            |read: &'a debug::Read| Read { at: Place::of(&read.at), cell: Cell::of(&read.cell, &read.value) };
        Self {
            at: Place::of(&write.at),
            launch: Launch::of(&write.launch),
            global_id,
            local_id,
            group_id,
            cell: Cell::of(&write.cell, &write.value),
            atomic: write.is_atomic,
            reads: write.reads.iter().map(read).collect(),
            earlier_reads: write.earlier_reads,
            reads_lost: write.lacks_reads,
        }
    }
}

#[derive(Serialize)]
struct Read<'a> {
    #[serde(flatten)]
    at: Place<'a>,
    #[serde(flatten)]
    cell: Cell<'a>,
}

#[derive(Serialize)]
struct Unwritten<'a> {
    message: String,
    initialized: bool,
    global_id: Option<Vec<i64>>,
    test: Option<Test<'a>>,
}

impl<'a> Unwritten<'a> {
    fn of(why: &'a debug::Why) -> Self {
        let signed = |item: &Item| item.global_id.iter().map(|&own| own as i64).collect();
        let (global_id, test) = match &why.absence {
            Some(Absence::NoSuchItem { global_id, .. }) => (Some(global_id.clone()), None),
            Some(Absence::Missed { by, test, .. }) => (Some(signed(by)), test.as_deref().map(Test::of)),
            _ => (why.too_late.as_ref().map(|late| signed(&late.by)), None),
        };
        Self {
            message: words::unwritten(why).join("; "),
            initialized: why.start != Start::Unwritten,
            global_id,
            test,
        }
    }
}

#[derive(Serialize)]
struct Test<'a> {
    #[serde(flatten)]
    at: Place<'a>,
    text: &'a str,
    holds: Option<bool>,
    #[serde(serialize_with = "by_name")]
    values: &'a [(String, debug::Value)],
}

impl<'a> Test<'a> {
    fn of(test: &'a debug::Test) -> Self {
        Self { at: Place::of(&test.at), text: &test.text, holds: test.holds, values: &test.values }
    }
}

fn by_name<S: Serializer>(values: &[(String, debug::Value)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(name, value)| (name, Value(value))))
}

#[derive(Serialize)]
struct Printed<'a> {
    expression: &'a str,
    global_id: &'a [usize],
    local_id: &'a [usize],
    visit: usize,
    #[serde(flatten)]
    held: Held<'a>,
}

impl<'a> Printed<'a> {
    fn all(values: &'a debug::Values) -> Vec<Self> {
        let one = |printed: &'a debug::Printed| Self {
            expression: &values.expressions[printed.expression],
            global_id: &values.items[printed.item].global_id,
            local_id: &values.items[printed.item].local_id,
            visit: printed.visit,
            held: Held::of(&printed.value),
        };
        values.printed.iter().map(one).collect()
    }
}

#[derive(Serialize)]
struct ValuesAt<'a> {
    #[serde(flatten)]
    at: Place<'a>,
    #[serde(flatten)]
    launch: Launch<'a>,
    group_id: &'a [usize],
    cut_short: bool,
    caveats: Vec<String>,
}

impl<'a> ValuesAt<'a> {
    fn of(values: &'a debug::Values) -> Self {
        Self {
            at: Place::of(&values.at),
            launch: Launch::of(&values.launch),
            group_id: values.group_id(),
            cut_short: values.is_cut_short,
            caveats: values.doubts.iter().map(words::doubt).collect(),
        }
    }
}
