//! Translates the formulas of steps, which read buffers from the device.

use super::Language;
use super::formula::{Term as Text, Translator};
use super::spelling::variable;
use crate::data::{Layout, Number, Scalar};
use crate::device::protocol::Swaps;
use crate::host::limits;
use crate::lang::expr::{Binary, Index, Literal, Reduction, Term};
use crate::plan::Pass;

/// What is in a buffer is not known here. Integers are taken to be no larger, so that their products fit.
const LARGEST: i128 = 1 << 31;

/// The variable for the counter of an open loop.
pub fn counter(name: &str) -> String {
    variable("round", name)
}

/// `None` if the language cannot compute it.
pub fn translate(term: &Term, pass: &Pass, swaps: &Swaps, language: Language) -> Option<String> {
    let translator = Translator::new(language, [1; 4]);
    Some(Context { translator, pass, swaps, language }.of(term, 0)?.text)
}

struct Context<'a> {
    translator: Translator,
    pass: &'a Pass,
    swaps: &'a Swaps,
    language: Language,
}

impl Context<'_> {
    /// It stands within so many `sums`.
    fn of(&self, term: &Term, sums: usize) -> Option<Text> {
        let (translator, of) = (&self.translator, |part: &Term| self.of(part, sums));
        match term {
            Term::Constant(Literal(number)) => translator.constant(*number),
            Term::Counter(name) => Text::new(counter(name), true, Some((0, 2 * limits::LAUNCHES as i128))),
            Term::Variable(depth) => Text::new(format!("k{depth}"), true, Some((0, LARGEST))),
            Term::Binary(operator @ (Binary::ShiftLeft | Binary::ShiftRight), sides) => {
                let [value, count] = [of(&sides[0])?, of(&sides[1])?];
                let value =
                    if *operator == Binary::ShiftLeft { value.taken_within(0, LARGEST) } else { value };
                translator.binary(*operator, &value, &count.taken_within(0, 31))
            }
            Term::Binary(operator, sides) => translator.binary(*operator, &of(&sides[0])?, &of(&sides[1])?),
            Term::Choice(parts) => translator.choice(&of(&parts[0])?, &of(&parts[1])?, &of(&parts[2])?),
            Term::Call(name, args) => {
                let mut args = args.iter().map(of).collect::<Option<Vec<_>>>()?;
                match Scalar::named(name) {
                    Some(scalar) => translator.cast(scalar, args.pop()?),
                    None => translator.call(name, &args),
                }
            }
            Term::Load { buffer, first, indices } => {
                let mut lane = (*first > 0).then(|| translator.constant((*first).into())).flatten();
                for Index { term, step, .. } in indices {
                    let scaled = || {
                        translator.binary(Binary::Multiply, &of(term)?, &translator.constant((*step).into())?)
                    };
                    let offset = if *step == 1 { of(term)? } else { scaled()? };
                    lane = lane
                        .map_or(Some(offset.clone()), |lane| translator.binary(Binary::Add, &lane, &offset));
                }
                self.read(*buffer, *first, "peek", &lane?.text)
            }
            Term::Total(Reduction::Mean, buffer) => {
                let (sum, own) = (of(&Term::Total(Reduction::Sum, *buffer))?, &self.pass.buffers[*buffer]);
                let lanes = translator.constant(Number::Float((own.len() * own.ty.lanes()) as f64))?;
                translator.binary(Binary::Divide, &translator.cast(Scalar::Double, sum)?, &lanes)
            }
            Term::Total(reduction, buffer) => {
                self.read(*buffer, 0, "total", &self.language.string(reduction.name()))
            }
            Term::Sum(parts) => {
                let (count, each) = (of(&parts[0])?.text, self.of(&parts[1], sums + 1)?);
                let (ty, text) = (if each.bounds.is_some() { "int64_t" } else { "double" }, each.text);
                let c = format!("SUM({ty}, k{sums}, {count}, {text})");
                let text = self.language.pick(c, format!("sum({text} for k{sums} in np.arange({count}))"));
                Text::new(text, true, each.bounds.map(|_| (-LARGEST, LARGEST)))
            }
        }
    }

    /// Calls the runtime's `function` for the type of this lane.
    fn read(&self, named: usize, lane: usize, function: &str, argument: &str) -> Option<Text> {
        let buffer = &self.pass.buffers[self.swaps.actual(named)];
        let scalar = Layout::of(&buffer.ty).scalar(lane);
        let least = if scalar.is_signed() { -LARGEST } else { 0 };
        let (kind, bounds) = if scalar.is_float() { ("real", None) } else { ("int", Some((least, LARGEST))) };
        let [device, host] = ["device", "host"].map(|role| variable(role, &buffer.name));
        let session = self.language.pick("&session", "session");
        Text::new(format!("{function}_{kind}({session}, {device}, {host}, {argument})"), true, bounds)
    }
}
