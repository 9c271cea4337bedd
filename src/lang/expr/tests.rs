use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::data::{Array, Block, Number, Type};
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
