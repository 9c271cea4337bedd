//! How the exported program makes an input: by the same recipe where it can, else from its bytes.

use std::collections::BTreeSet;

use super::Language;
use super::formula::Translator;
use crate::data::{Array, Number, Scalar, Type};
use crate::lang::expr::INDICES;
use crate::lang::init::{self, Context, Part, Recipe, Stream, Values};
use crate::plan::Input;
use crate::text::human;

/// A longer list or text is embedded as bytes.
const LONGEST_LIST: usize = 1024;

/// The values of some lanes of every element. They are counted by `n`, from 0 to `count`.
pub struct Fill {
    pub lanes: Vec<usize>,
    pub count: usize,
    /// The indices that `value` uses, each with its definition in terms of `n`.
    pub indices: Vec<(&'static str, String)>,
    pub value: String,
    pub is_float: bool,
}

pub struct Computation {
    pub fills: Vec<Fill>,
    /// The inputs that the fills read.
    pub reads: BTreeSet<String>,
    pub is_sorted: bool,
}

/// `None` if the input has to be embedded.
pub fn computation(input: &Input, context: Context, language: Language) -> Option<Computation> {
    let (ty, shape) = (&input.contents.ty, &input.contents.shape);
    let (init, is_sorted) = match input.init.call_of("sorted") {
        Some([inner]) if input.contents.layout.is_dense() && ty.scalar().is_some() => (inner, true),
        _ => (&input.init, false),
    };
    let recipe = Recipe::new(init, &[&input.reading.name], ty, shape, context).ok()?;
    let mut writer = Writer { input, seed: context.seed, language, reads: BTreeSet::new() };
    let fills = recipe.parts.iter().map(|part| writer.fill(part)).collect::<Option<_>>()?;
    // A by-value vector that is indexed is no buffer, so the program has no array for it.
    let reads_only_buffers = writer.reads.iter().all(|name| context.env.buffers.contains_key(name));
    reads_only_buffers.then_some(Computation { fills, reads: writer.reads, is_sorted })
}

struct Writer<'a> {
    input: &'a Input,
    seed: u64,
    language: Language,
    reads: BTreeSet<String>,
}

impl Writer<'_> {
    fn fill(&mut self, part: &Part) -> Option<Fill> {
        let count = self.input.contents.len() * part.lanes.len();
        let language = self.language;
        let real = |value: f64| language.number(Number::Float(value));
        // Only the low 64 bits are stored.
        let wrapped = |value: i128| language.number(Number::Int((value as i64).into()));
        let mut indices = Vec::new();
        let (value, is_float) = match &part.values {
            Values::Ramp { start, step } => {
                (self.ramp(*start, *step, count)?, start.is_float() || step.is_float())
            }
            Values::Floats { stream, low, high, scalar } => {
                let function = if *scalar == Scalar::Double { "random_double" } else { "random_float" };
                let [low, high, top] = [*low, *high, init::below(*high, *scalar)].map(real);
                (format!("{function}({}, n, {low}, {high}, {top})", self.stream(*stream)?), true)
            }
            Values::Integers { stream, low, span } => {
                let (first, last) = (wrapped(*low), wrapped(low + *span as i128 - 1));
                (format!("random_int({}, n, {first}, {last})", self.stream(*stream)?), false)
            }
            Values::Normal { stream, mean, deviation, whole } => {
                let value = format!(
                    "random_normal({}, n, {}, {})",
                    self.stream(*stream)?,
                    real(*mean),
                    real(*deviation)
                );
                (
                    if *whole { format!("{}({value})", language.pick("round", "round_away")) } else { value },
                    true,
                )
            }
            Values::Permutation { stream, len } => {
                (format!("shuffled({}, n, {len})", self.stream(*stream)?), false)
            }
            Values::List(numbers) if numbers.len() <= LONGEST_LIST => {
                let is_float = part.scalar.is_float();
                let item =
                    |number: &Number| if is_float { real(number.float()) } else { wrapped(number.int()) };
                let (items, len) = (human::join(numbers.iter().map(item), ", "), numbers.len());
                let ty = if is_float { "double" } else { "int64_t" };
                let c = format!("((const {ty}[]){{{items}}})[n % {len}]");
                (language.pick(c, format!("np.array([{items}])[n % {len}]")), is_float)
            }
            Values::Text(text) if text.len() <= LONGEST_LIST => (self.text(text, count), false),
            Values::Formula(formula) => {
                let (counts, definitions) = self.indices(part.lanes.len());
                let mut translator = Translator::new(language, counts);
                let value = translator.translate(formula.root())?;
                indices.extend(
                    INDICES.into_iter().zip(definitions).filter(|(name, _)| translator.used.contains(*name)),
                );
                self.reads.extend(translator.reads);
                (value, formula.root().is_float)
            }
            _ => return None,
        };
        Some(Fill { lanes: part.lanes.clone(), count, indices, value, is_float })
    }

    fn text(&self, text: &Array, count: usize) -> String {
        // A question mark may start a trigraph. Three octal digits end an escape in both languages.
        let letter = |&byte: &u8| match byte {
            b' '..=b'~' if !br#""\?"#.contains(&byte) => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        let (letters, len) = (text.bytes.iter().map(letter).collect::<String>(), text.len());
        self.language.pick(
            format!("n < {len} ? (uint8_t)\"{letters}\"[n] : 0"),
            format!("np.frombuffer(b\"{letters}\".ljust({count}, b\"\\0\"), np.uint8)"),
        )
    }

    fn ramp(&self, start: Number, step: Number, count: usize) -> Option<String> {
        let [start, step] = match (start, step) {
            (Number::Int(first), Number::Int(stride)) => {
                let span = stride.checked_mul(count as i128)?;
                let fits =
                    [first, span, first.checked_add(span)?].iter().all(|&value| i64::try_from(value).is_ok());
                fits.then_some([start, step])?
            }
            _ => [start, step].map(|number| Number::Float(number.float())),
        };
        let [first, stride] = [start, step].map(|number| self.language.number(number));
        Some(match (start, step) {
            _ if step.float() == 0.0 => first,
            (Number::Int(0), Number::Int(1)) => "n".to_owned(),
            _ => format!("{first} + {stride} * n"),
        })
    }

    /// For each of [`INDICES`], how many values it takes and how it follows from `n`.
    fn indices(&self, lanes: usize) -> ([usize; 4], [String; 4]) {
        let (len, over) = (self.input.contents.len(), self.language.pick("/", "//"));
        let (rows, cols) = match self.input.contents.shape[..] {
            [.., rows, cols] => (rows, cols),
            _ => (1, len),
        };
        let i = if lanes == 1 { "n".to_owned() } else { format!("n {over} {lanes}") };
        let (row, col) = (format!("{i} {over} {cols} % {rows}"), format!("{i} % {cols}"));
        ([len, rows, cols, lanes], [i, row, col, format!("n % {lanes}")])
    }

    fn stream(&self, stream: Stream) -> Option<String> {
        let name = self.name_of(stream, self.input.reading.name.clone(), &self.input.contents.ty)?;
        Some(format!("stream({})", self.language.string(&name)))
    }

    /// A stream is named after the buffer, or after the member of it that it fills.
    fn name_of(&self, stream: Stream, name: String, ty: &Type) -> Option<String> {
        if Stream::new(self.seed, &name) == stream {
            return Some(name);
        }
        let fields = ty.fields().iter().map(|field| field.name.clone());
        let lanes = "xyzwrgba".chars().map(String::from).chain((0..16).map(|lane| format!("s{lane:x}")));
        fields
            .chain(lanes)
            .find_map(|member| self.name_of(stream, format!("{name}.{member}"), &ty.member(&member)?.1))
    }
}
