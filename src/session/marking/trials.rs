//! Draws the sizes and seeds that answers are also tried with. They follow from the seed alone, so all
//! answers get the same.

use crate::data::Number;
use crate::diagnostic::Result;
use crate::lang::expr::{Env, Expr, Value};
use crate::lang::{Directives, Picks, Resolver, Variation};
use crate::results::Trial;

/// One for each third of a range: small, middling and large.
const DRAWS: usize = 3;

/// Without a `vary` there is one, which differs only in its random inputs.
pub fn draw(directives: &Directives, seed: u64) -> Result<Vec<Trial>> {
    let (variations, scope, picks) = (directives.variations(), directives.file_scope(), Picks::new());
    variations.iter().try_for_each(|variation| check_name(variation, directives))?;
    let (mut random, mut trials) = (fastrand::Rng::with_seed(seed), Vec::new());
    for number in 0..if variations.is_empty() { 1 } else { DRAWS } {
        let mut trial = Trial { overrides: Vec::new(), seed: seed.wrapping_add(1 + number as u64) };
        let mut drawn: Vec<(String, Value)> = Vec::new();
        for (position, variation) in variations.iter().enumerate() {
            let name = variation.name.spelling();
            let mut resolver = Resolver::new(&scope, &picks, Env::default());
            resolver.env.values.extend(drawn.iter().cloned());
            let range = Range::of(variation, &mut resolver)?;
            let stated = resolver.resolve(name).ok().and_then(|()| resolver.env.values.get(name)?.number());
            // Each line starts in another third, so that no rectangle comes out square.
            let value =
                range.draw((number + position) % DRAWS, stated.and_then(Number::exact_int), &mut random);
            trial.overrides.push(format!("let {name} = {value}"));
            drawn.push((name.to_owned(), Value::Number(Number::Int(value))));
        }
        trials.push(trial);
    }
    Ok(trials)
}

fn check_name(Variation { name: at, .. }: &Variation, directives: &Directives) -> Result<()> {
    let name = at.spelling();
    match directives.definitions().filter(|definition| definition.name() == name).last() {
        Some(definition) if definition.is_swept => Err(at
            .error(format!("`{name}` is swept, so it cannot be varied too"))
            .hint("answers are tried at every value of a sweep; remove this line")),
        Some(_) => Ok(()),
        None => Err(at
            .error(format!("there is no `let {name}` to vary"))
            .suggest(name, directives.definitions().map(|definition| definition.name()))),
    }
}

/// `count` values from `low` on, `step` apart.
struct Range {
    low: i128,
    step: i128,
    count: i128,
}

impl Range {
    fn of<'a>(variation: &'a Variation, resolver: &mut Resolver<'a>) -> Result<Self> {
        let mut whole = |expr: &'a Expr| {
            resolver.resolve_all_in(expr)?;
            let value = resolver.env.number(expr)?;
            match value.exact_int().and_then(|value| i64::try_from(value).ok()) {
                Some(value) => Ok(i128::from(value)),
                None => {
                    Err(expr.at.error(format!("`vary` takes whole numbers of up to 64 bits, not {value}")))
                }
            }
        };
        let (low, high) = (whole(&variation.low)?, whole(&variation.high)?);
        let step = variation.step.as_ref().map_or(Ok(1), whole)?;
        if high < low || step < 1 {
            let error =
                variation.name.error(format!("there are no values from {low} up to {high} by {step}"));
            return Err(error.hint("put the lower end first, and step by 1 or more"));
        }
        Ok(Self { low, step, count: (high - low) / step + 1 })
    }

    /// A value from that third, or the next one if that is the `stated` value.
    fn draw(&self, third: usize, stated: Option<i128>, random: &mut fastrand::Rng) -> i128 {
        let [start, end] = [third, third + 1].map(|edge| self.count * edge as i128 / DRAWS as i128);
        let at = random.i128(start..end.max(start + 1));
        let value = |at: i128| self.low + at % self.count * self.step;
        if Some(value(at)) == stated { value(at + 1) } else { value(at) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Location;
    use crate::lang::Script;

    /// The values of each trial. Directives are separated by semicolons.
    fn values(text: &str, seed: u64) -> Result<Vec<Vec<i64>>> {
        let lines: Vec<_> = text.split(';').map(|line| Location::line("t.cl".into(), 1, line)).collect();
        let directives =
            Directives { file: Script::of_file(&lines).unwrap().into(), ..Directives::default() };
        let value = |line: &String| line.rsplit(' ').next().unwrap().parse().unwrap();
        Ok(draw(&directives, seed)?.iter().map(|trial| trial.overrides.iter().map(value).collect()).collect())
    }

    #[test]
    fn each_third_of_a_range_gives_a_value_on_its_grid() {
        let text = "let w = 1; let h = 1; vary w = 10 to 300 by 10; vary h = 10 to 300 by 10";
        for seed in 0..50 {
            let drawn = values(text, seed).unwrap();
            assert!(drawn.concat().iter().all(|value| value % 10 == 0), "{drawn:?}");
            let thirds: Vec<i64> = drawn.concat().iter().map(|value| (value - 10) / 100).collect();
            assert_eq!(thirds, [0, 1, 1, 2, 2, 0]);
        }
        assert_eq!(values(text, 1), values(text, 1));
        assert_ne!(values(text, 1), values(text, 2));
    }

    #[test]
    fn the_stated_value_is_drawn_only_if_there_is_no_other() {
        assert_eq!(values("let n = 4; vary n = 4 to 5", 0).unwrap(), [[5], [5], [5]]);
        assert_eq!(values("let n = 4; vary n = 4 to 4", 0).unwrap(), [[4], [4], [4]]);
    }

    #[test]
    fn a_bound_follows_what_was_drawn_before_it() {
        let text = "let n = 9; let half = n / 2; let k = 1; vary k = 7 to 7; vary n = 100 to 999; vary k = half to half";
        assert!(values(text, 0).unwrap().iter().all(|trial| matches!(trial[..], [n, k] if k == n / 2)));
    }

    #[test]
    fn mistakes_are_named() {
        for (text, message) in [
            ("let n = 1; vary m = 1 to 2", "there is no `let m` to vary"),
            ("let n in 1, 2; vary n = 1 to 2", "`n` is swept, so it cannot be varied too"),
            ("let n = 1; vary n = 9 to 2", "there are no values from 9 up to 2 by 1"),
            ("let n = 1; vary n = 1 to 9 by 0", "there are no values from 1 up to 9 by 0"),
            ("let n = 1; vary n = 0.5 to 2", "`vary` takes whole numbers of up to 64 bits, not 0.5"),
        ] {
            assert_eq!(values(text, 0).unwrap_err().message, message);
        }
    }
}
