use super::*;
use crate::data::{Array, Type};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::expr::{Env, Tokens, expression};

fn fill(ty: &str, len: Option<usize>, name: &str, init: &str) -> Result<(Array, Option<Diagnostic>)> {
    let (ty, init) =
        (Type::named(ty).unwrap(), expression(&mut Tokens::new(&Location::line("k.cl".into(), 1, init)))?);
    let context =
        Context { env: &Env::default(), seed: 0, folder: &Default::default(), store: &Store::default() };
    let shape = match len {
        Some(len) => vec![len],
        None => given_shape(&init, &ty, context)?.unwrap(),
    };
    Recipe::new(&init, &[name], &ty, &shape, context)?.fill(name)
}

fn values(ty: &str, len: usize, init: &str) -> Vec<f64> {
    let (array, _) = fill(ty, Some(len), "x", init).unwrap();
    array.read(0, array.lanes()).into_floats()
}

#[test]
fn sequences_and_lists_fill_lanes_in_order() {
    assert_eq!(values("float3", 2, "range(1, 0.5)"), [1.0, 1.5, 2.0, 2.5, 3.0, 3.5]);
    assert_eq!(values("int2", 2, "[7, 8]"), [7.0, 8.0, 7.0, 8.0]);
    assert_eq!(values("short2", 2, "10 * i + lane"), [0.0, 1.0, 10.0, 11.0]);
    assert_eq!(values("int", 3, "sorted([3, -1, 2])"), [-1.0, 2.0, 3.0]);
    assert_eq!(fill("int", None, "x", "[[1, 2, 3], [4, 5, 6]]").unwrap().0.shape, [2, 3]);
    assert_eq!(fill("int2", None, "x", "[1, 2, 3, 4]").unwrap().0.shape, [2]);
}

#[test]
fn random_data_depends_only_on_the_seed_and_the_name() {
    let short = values("float", 8, "random(0, 1)");
    assert_eq!(values("float4", 300_000, "random(0, 1)")[..8], short);
    assert!(
        values("double", 8, "random(0, 1)")
            .iter()
            .zip(&short)
            .all(|(double, float)| (double - float).abs() < 1e-7)
    );
    assert_ne!(fill("float", Some(8), "y", "random(0, 1)").unwrap().0.read(0, 8).into_floats(), short);
}

#[test]
fn random_data_is_the_same_in_every_release() {
    assert_eq!(values("uint", 4, "random(0, 1000)"), [895.0, 855.0, 405.0, 75.0]);
}

#[test]
fn random_values_are_even_uncorrelated_and_below_the_bound() {
    let draws = values("float", 100_000, "random(-1, 1)");
    assert!(
        crate::stats::histogram(draws.iter().copied(), -1.0, 1.0, 10)
            .iter()
            .all(|count| count.abs_diff(10_000) < 400)
    );
    for lag in [1, 2, 256, 1024] {
        assert!(draws.iter().zip(&draws[lag..]).map(|(a, b)| a * b).sum::<f64>().abs() < 450.0, "lag {lag}");
    }
    assert!(values("half", 100_000, "random(0, 1)").iter().all(|&value| value < 1.0));
    let normal = values("double", 100_000, "normal(5, 2)");
    assert!((normal.iter().map(|value| (value - 5.0).powi(2)).sum::<f64>() / 1e5 - 4.0).abs() < 0.1);
}

#[test]
fn a_permutation_holds_each_index_once() {
    for len in [1, 2, 1000, 4097] {
        assert_eq!(values("int", len, "sorted(permutation)"), values("int", len, "iota"));
    }
    assert_ne!(values("int", 1000, "permutation"), values("int", 1000, "iota"));
}

#[test]
fn stated_values_must_fit_and_sequences_warn_when_they_wrap() {
    for (ty, init, want) in [
        ("uchar", "300", "300 does not fit"),
        ("int", "[1, 2.5]", "2.5 (at index 1) does not fit"),
        ("int", "[1, 2, 3]", "gives 3 values"),
        ("uint", "random(-1, 1)", "-1 does not fit"),
        ("float", "random(1, 1)", "there is no float"),
    ] {
        let message = fill(ty, Some(2), "x", init).unwrap_err().message;
        assert!(message.contains(want), "{message}");
    }
    assert!(
        fill("uchar", Some(300), "x", "iota").unwrap().1.unwrap().message.starts_with("256 does not fit")
    );
}

#[test]
fn a_text_gives_its_bytes_and_then_zeros() {
    assert_eq!(values("uchar", 5, r#""é\"""#), [195.0, 169.0, 34.0, 0.0, 0.0]);
    assert_eq!(values("char", 2, r#""é""#), [-61.0, -87.0]);
    assert_eq!(values("int", 2, r#""\xff\\""#), [255.0, 92.0]);
    assert_eq!(values("uchar3", 2, "'abcd'"), [97.0, 98.0, 99.0, 100.0, 0.0, 0.0]);
    assert_eq!(values("char", 2, r#""""#), [0.0, 0.0]);
    assert_eq!(values("char", 3, r#"sorted("cab")"#), [97.0, 98.0, 99.0]);
    assert_eq!(values("char", 6, r#"["a", "bc"]"#), [97.0, 0.0, 0.0, 98.0, 99.0, 0.0]);
    assert_eq!(values("char", 3000, r#""a""#).iter().sum::<f64>(), 97.0);
    for (ty, init, shape) in [
        ("char", r#""a // b""#, &[6][..]),
        ("uchar4", r#""abcde""#, &[2]),
        ("char", r#"["a", "bcd"]"#, &[2, 3]),
        ("char4", r#"["a", "bcd"]"#, &[2]),
    ] {
        assert_eq!(fill(ty, None, "x", init).unwrap().0.shape, shape, "{init}");
    }
}

#[test]
fn a_text_that_cannot_be_meant_is_refused() {
    for (ty, len, init, want) in [
        ("char", Some(2), r#""abc""#, "has 3 bytes, but `x` has room for 2"),
        ("char", Some(4), r#"["a", "bcd"]"#, "has 3 bytes, but `x` has room for 2"),
        ("char", Some(5), r#"["a", "b"]"#, "these are 2 texts"),
        ("char", None, r#""""#, "is empty"),
        ("char", None, r#""C:\data""#, r"`\d` is no escape"),
        ("char", None, r#""a\""#, r"`\` is no escape"),
        ("float", None, r#""2.5""#, "cannot fill float"),
        ("int", None, r#""x.csv""#, "names no file"),
        ("char", Some(2), "text(words)", "one path in quotes"),
        ("char", None, r#"text("absent")"#, "there is no file"),
    ] {
        let message = fill(ty, len, "x", init).unwrap_err().message;
        assert!(message.contains(want), "{init}: {message}");
    }
}
