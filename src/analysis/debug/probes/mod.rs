//! The user's expressions, as calls of a probe before the statements where they have a meaning.

mod effects;
mod reader;
mod scope;
mod splice;

pub use reader::ProbeReader;
pub use scope::has_value;
pub use splice::splice;

use super::outline::Outline;
use crate::build::Program;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Token;
use crate::source::syntax::StmtId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    pub text: String,
    /// The statements that it stands before, each with what its macros expand to there.
    pub places: Vec<(StmtId, Vec<Token>)>,
}

/// The expression means what it does at the first of the `stops` that has its names in scope.
/// It stands before that one, and before each other where those names have the same types.
pub fn place(program: &Program, outline: &Outline, text: &str, stops: &[usize]) -> Result<Probe> {
    let about = |error: Diagnostic| error.about(format_args!("`{text}`"));
    let positions: Vec<usize> = stops.iter().map(|&stop| outline.stops[stop].token as usize).collect();
    let expansions = program.expand_at(text, &positions).map_err(about)?;
    let (mut places, mut meaning, mut refusal) = (Vec::new(), None, None);
    for (&position, tokens) in stops.iter().zip(expansions) {
        let stop = &outline.stops[position];
        let is_listed = places.iter().any(|(id, _)| *id == stop.id);
        match scope::types_of_names(outline, stop, &tokens) {
            Err(error) => drop(refusal.get_or_insert(error)),
            Ok(types) if !is_listed && *meaning.get_or_insert(types.clone()) == types => {
                places.push((stop.id, tokens))
            }
            Ok(_) => {}
        }
    }
    let Some(first) = places.first() else {
        return Err(about(refusal.unwrap_or_else(|| Diagnostic::input("the kernel has no statements"))));
    };
    effects::check(outline, first).map_err(about)?;
    places.sort_by_key(|(id, _)| *id);
    Ok(Probe { text: text.to_owned(), places })
}

/// The name that the compiler does not know, if its words are about one.
pub fn undeclared(words: &str) -> Option<&str> {
    words.split('\'').nth(1).filter(|_| words.contains("undeclared identifier"))
}

/// The error for an expression that the compiler has refused in these words.
pub fn refusal(outline: &Outline, probe: &Probe, words: &str) -> Diagnostic {
    // The compiler would suggest keywords, and the copy's own names.
    let words = words.split_once("; did you mean").map_or(words, |(fault, _)| fault);
    let error = Diagnostic::input(words).about(format_args!("`{}`", probe.text));
    let tree = outline.tree;
    let stops = probe.places.iter().filter_map(|(id, _)| outline.position(*id));
    let names =
        stops.flat_map(|stop| &outline.stops[stop].variables).map(|&id| tree.variable(id).name.spelling());
    match undeclared(words) {
        Some(unknown) => error.suggest(unknown, names),
        None => error.hint("write it in OpenCL C, as it could stand in the kernel"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::test_program;
    use crate::source;

    const SOURCE: &str = "#define TWICE(x) (2 * (x))
        int pure(int v) { int w[1]; w[0] = v; return w[0]; }
        int bump(global int *p) { return ++*p; }
        kernel void k(global int *out, int n) {
            int late, i = pure(n);
            if (i) late = bump(out); else for (;;) { float2 i = 0; break; }
            #undef TWICE
            #define TWICE(x) x + x
            out[late] = i;
        }";

    fn placed(text: &str, line: Option<usize>) -> Result<String> {
        let program = test_program(SOURCE);
        let outline = Outline::of(&program.tree, &program.unit, "k");
        let all = 0..outline.stops.len();
        let stops: Vec<usize> =
            all.filter(|&at| line.is_none_or(|line| outline.stops[at].at.line == line)).collect();
        let probe = place(&program, &outline, text, &stops)?;
        let (tree, _) = splice(&outline, &[&probe]);
        assert_eq!(
            (tree.errors, Outline::of(&tree, &program.unit, "k").stops.len()),
            (0, outline.stops.len())
        );
        let text = source::spell(tree.tokens_of(tree.function("k").unwrap()).iter().copied());
        Ok(text.replace(' ', "").replace("clplay_probe", "P"))
    }

    #[test]
    fn an_expression_stands_wherever_its_names_mean_the_same() {
        let want = "kernelvoidk(globalint*out,intn){intlate,i=pure(n);P(((2*(i))));if(i){P(((2*(i))));late=bump(out);}\
                    elsefor(;P(((2*(i)))),1;){P(((2*(i))));float2i=0;break;}P((i+i));out[late]=i;}";
        assert_eq!(placed("TWICE(i)", None).unwrap(), want);
        assert!(placed("pure(late)", Some(9)).is_ok());
    }

    #[test]
    fn what_cannot_be_worked_out_is_refused() {
        for (text, line, words) in [
            ("i", 5, "`i` is not in scope on line 5"),
            ("late", 6, "`late` has no value yet"),
            ("pure(v)", 2, "would call itself"),
            ("i++", 9, "has a side effect"),
            ("bump(out)", 9, "has a side effect"),
            ("atomic_inc(out)", 9, "has a side effect"),
            ("work_group_reduce_add(i)", 9, "has a side effect"),
            ("out[1, 2]", 9, "comma"),
            ("i); (n", 9, "not one expression"),
            ("i +", 9, "not one expression"),
            ("", 9, "not one expression"),
        ] {
            let program = test_program(SOURCE);
            let outline = Outline::of(&program.tree, &program.unit, "k");
            let stop = outline.stops.iter().position(|stop| stop.at.line == line).unwrap();
            let error = place(&program, &outline, text, &[stop]).unwrap_err();
            assert!(error.message.contains(words), "{text}: {}", error.message);
        }
    }
}
