use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::data::{Array, Block, Number, Scalar, Type};
use crate::diagnostic::{Location, Result};
use crate::host::seeded;

fn parse(text: &str) -> Result<Expr> {
    let mut tokens = Tokens::new(&Location::line("test".into(), 1, text));
    let expr = expression(&mut tokens)?;
    tokens.finish().map(|()| expr)
}

fn env() -> Env {
    let array = |ty: &str, shape: &[usize]| {
        let ty = Type::named(ty).unwrap();
        let lanes = (ty.lanes() * shape.iter().product::<usize>()) as i64;
        Arc::new(Array::from_block(ty, shape.to_vec(), &Block::Int((1..=lanes).collect())).unwrap())
    };
    Env {
        values: [("n".into(), Value::Number(Number::Int(2))), ("OP".into(), Value::Word("add".into()))]
            .into(),
        arguments: [("i".into(), array("int", &[1]))].into(),
        buffers: [
            ("a".into(), array("float", &[2, 2])),
            ("v".into(), array("int3", &[4])),
            ("row".into(), array("int", &[4])),
        ]
        .into(),
        ..Env::default()
    }
}

fn over(text: &str, shape: &[usize], lanes: usize) -> Result<Block> {
    Formula::bind(&parse(text)?, &env(), Some(Target { shape: shape.to_vec(), lanes }))?
        .block(0, shape.iter().product::<usize>() * lanes)
}

fn constant(text: &str) -> String {
    parse(text)
        .and_then(|expr| env().number(&expr))
        .map_or_else(|error| error.message, |number| number.to_string())
}

#[test]
fn constants_follow_c_with_exact_integers() {
    for (text, want) in [
        ("1 + 2 * 3 << 1", "14"),
        ("-7 / 2", "-3"),
        ("-7 % 2", "-1"),
        ("1 < 2 == 1 && !0", "1"),
        ("1M + 1.5K", "1050112"),
        ("round_up(100, 12) + ceil_div(7, 2)", "112"),
        ("0xffffffffffffffff + 1", "18446744073709551616"),
        ("(uint)-1", "4294967295"),
        ("(1 ? 1 : 2.0) / 2", "0.5"),
        ("2.5f * 1e-1 // comment", "0.25"),
        ("OP == add ? 1 : missing", "1"),
        ("n == 2 || 1 / 0", "1"),
        ("sum(k, 5000, k)", "12497500"),
        ("sum(a) + max(v) + len(v)", "26"),
        ("1 / (n - 2)", "this divides by zero"),
        ("1.5 << 1", "this operation needs integers"),
        ("0x1.8p3 + 0x1p-2f + 0X.8P+0F", "12.75"),
        ("0x1e+3", "33"),
        ("0x1f-1", "30"),
        ("0x1.8", "`0x1.8` is not a number"),
        (r"'a' + '\n' + '\x41' + '\0' + '\''", "211"),
        (r#"'/'/'/' + '"' + '\xff' // it's 34"#, "34"),
        ("'ab'", "expected a number, found `'ab'`"),
        (r#""a""#, r#"expected a number, found `"a"`"#),
        ("OP == 'add' && OP != 'a'", "1"),
        ("12Q", "`12Q` is not a number"),
    ] {
        assert_eq!(constant(text), want, "{text}");
    }
}

#[test]
fn indices_reach_rows_lanes_and_neighbours() {
    let floats = |text, shape: &[usize], lanes| over(text, shape, lanes).unwrap().into_floats();
    assert_eq!(floats("sum(k, n, a[row, k] * a[k, col])", &[2, 2], 1), [7.0, 10.0, 15.0, 22.0]);
    assert_eq!(floats("i > 0 ? a[i - 1] : -1", &[4], 1), [-1.0, 1.0, 2.0, 3.0]);
    assert_eq!(floats("sum(k, i, a[k])", &[4], 1), [0.0, 1.0, 3.0, 6.0]);
    assert_eq!(floats("v[i].z + v[i][0] + arg.i * row[i]", &[2], 1), [5.0, 12.0]);
    assert_eq!(floats("v[i] * 10 + lane", &[1], 3), [10.0, 21.0, 32.0]);
}

#[test]
fn an_index_out_of_range_names_the_element() {
    assert_eq!(
        over("a[i + 1]", &[4], 1).unwrap_err().message,
        "index 4 is out of range for `a`, a float[2×2], at i = 3"
    );
    assert!(over("a[0, 2]", &[4], 1).is_err());
}

#[test]
fn depth_is_limited_for_brackets_and_for_chains() {
    // An unoptimized build needs the main thread's stack to reach the limit.
    std::thread::Builder::new().stack_size(8 << 20).spawn(refuse_deep_expressions).unwrap().join().unwrap();
}

fn refuse_deep_expressions() {
    for text in
        ["(".repeat(9999), "-".repeat(9999), "1+".repeat(9999) + "1", format!("a{}", "[0]".repeat(9999))]
    {
        assert!(parse(&text).unwrap_err().message.contains("levels deep"));
    }
}

fn formulas() -> impl Strategy<Value = String> {
    let leaf = prop::sample::select(vec![
        "i",
        "0",
        "3",
        "-5",
        "0.5",
        "n",
        "0x7fffffffffffffff",
        "a[i % 4]",
        "v[i & 3].y",
    ])
    .prop_map(String::from);
    leaf.prop_recursive(4, 24, 3, |inner| {
        let operator =
            prop::sample::select(vec!["+", "-", "*", "/", "%", "<<", ">>", "&", "^", "<", "==", "&&", "||"]);
        prop_oneof![
            (inner.clone(), operator, inner.clone()).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("max({a}, {b})")),
            (inner.clone(), inner.clone(), inner).prop_map(|(a, b, c)| format!("({a} ? {b} : {c})")),
        ]
    })
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn blocks_agree_with_one_lane_at_a_time(text in formulas()) {
        let singly: Result<Vec<String>> = (0..40).map(|i| Ok(env().number(&parse(&text.replace('i', &i.to_string()))?)?.to_string())).collect();
        let together = over(&text, &[40], 1).map(|block| block.numbers().map(|number| number.to_string()).collect::<Vec<_>>());
        prop_assert_eq!(together.ok(), singly.ok());
    }

    #[test]
    fn any_text_gives_values_or_an_error_inside_the_line(text in r#"([-+*/%()\[\]{},.?:<>&|!~" ]|[0-9]|sum|min|a|v|i|OP|é|1e|0x){0,14}"#) {
        match over(&text, &[2, 2], 1) {
            Ok(block) => prop_assert_eq!(block.len(), 4),
            Err(error) => prop_assert!(error.location.unwrap().span().end <= text.len()),
        }
    }
}

fn with_functions(definitions: &[(&str, &[&str], &str)], text: &str) -> Result<Vec<f64>> {
    let mut env = env();
    for (name, params, body) in definitions {
        let params = params.iter().map(|&param| param.to_owned()).collect();
        env.functions.define(DefinedFunction { name: parse(name)?.at, params, body: parse(body)? });
    }
    let formula = Formula::bind(&parse(text)?, &env, Some(Target { shape: vec![2, 2], lanes: 1 }))?;
    Ok(formula.block(0, 4)?.into_floats())
}

#[test]
fn a_function_reads_buffers_and_indices_but_none_of_its_caller_s_names() {
    let functions: &[(&str, &[&str], &str)] = &[
        ("near", &["r", "c"], "a[clamp(r, 0, 1), clamp(c, 0, 1)]"),
        ("here", &[], "10 * col"),
        ("times", &["x"], "sum(k, n, x)"),
        ("last", &["buffer"], "buffer[len(buffer) - 1] + buffer"),
    ];
    for (text, want) in [
        ("near(1, col - 1) + here()", [3.0, 13.0, 3.0, 13.0]),
        ("sum(k, 3, times(k))", [6.0; 4]),
        ("sum(n, 3, times(sum(k, n, 1)))", [6.0; 4]),
        ("last(a)", [5.0, 6.0, 7.0, 8.0]),
    ] {
        assert_eq!(with_functions(functions, text).unwrap(), want, "{text}");
    }
}

#[test]
fn a_function_that_never_ends_or_grows_huge_is_refused() {
    let functions: &[(&str, &[&str], &str)] =
        &[("f", &["x"], "x > 0 ? g(x - 1) : 0"), ("g", &["x"], "f(x)"), ("twice", &["x"], "x + x")];
    let huge = format!("{}i{}", "twice(".repeat(40), ")".repeat(40));
    for (text, words) in [("f(2)", "`f` calls itself"), (&huge, "parts"), ("twice()", "takes 1 argument")] {
        assert!(with_functions(functions, text).unwrap_err().message.contains(words), "{text}");
    }
}

/// The value of `text` over the floats `x`, and how far rounding may move it.
fn rounding_of(text: &str, x: &[f32]) -> (f64, f64) {
    let values = Block::Float(x.iter().map(|&value| value.into()).collect());
    let array = Array::from_block(Type::Scalar(Scalar::Float), vec![x.len()], &values).unwrap();
    let env = Env { buffers: [("x".into(), Arc::new(array))].into(), ..Env::default() };
    let formula = Formula::bind(&parse(text).unwrap(), &env, None).unwrap();
    (formula.block(0, 1).unwrap().get(0).float(), formula.rounding(0, 1, Scalar::Float).unwrap()[0])
}

#[test]
fn the_terms_of_a_sum_allow_any_order_and_no_dropped_term() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let low = if seed % 3 == 0 { 0.0 } else { -1.0 };
        let mut terms: Vec<f32> = (0..4096).map(|_| low + (1.0 - low) * rng.f32()).collect();
        if seed % 3 == 2 {
            terms.sort_by(f32::total_cmp);
        }
        for text in ["sum(x)", "sum(k, 4096, x[k])", "mean(x) * 4096"] {
            let (want, rounding) = rounding_of(text, &terms);
            let in_lanes = (0..4).map(|lane| terms[lane..].iter().step_by(4).sum::<f32>()).sum();
            for got in [terms.iter().sum::<f32>(), terms.iter().rev().sum(), in_lanes] {
                assert!((f64::from(got) - want).abs() <= rounding, "{text} with seed {seed}");
            }
            assert!(rounding < 0.02, "{text} with seed {seed} would hide a term of {rounding}");
        }
    }
}

#[test]
fn only_the_terms_that_a_value_is_made_of_loosen_it() {
    let x = [1e6, 1e6, 1e-3, 2.0];
    for (text, least, most) in [
        ("x[0] - x[1]", 0.1, 1.0),
        ("x[2] < 1 ? x[2] : x[0]", 1e-10, 1e-9),
        ("min(x[0], x[2])", 1e-10, 1e-9),
        ("max(x[2] - x[0], 0)", 0.0, 0.0),
        ("floor(x[3])", 0.0, 1e-5),
        ("sign(x[0] - x[1])", 0.0, 0.0),
        ("exp(10 * x[3]) / exp(20)", 1e-5, 1e-4),
        ("1 / (x[3] - x[3]) > 0 ? 1.0 : 0.0", 0.0, 1e-6),
    ] {
        let (_, rounding) = rounding_of(text, &x);
        assert!((least..=most).contains(&rounding), "{text} may be off by {rounding}");
    }
}
