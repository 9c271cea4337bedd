use super::*;
use crate::data::{Field, Number, Scalar};

fn read_as(file: impl AsRef<[u8]>, ty: &Type) -> Result<Array> {
    super::read(&mut io::Cursor::new(file.as_ref()), ty).map(|(array, _)| array)
}

fn read(text: &str) -> Result<Array> {
    read_as(text, &Type::Scalar(Scalar::Double))
}

#[test]
fn tables_as_people_save_them_hold_the_same_numbers() {
    for text in [
        "1.5,2\n-3,1234.25",
        "a,b\n1.5,2\n\n-3,1234.25\n,\n",
        "Results, run 3\n\na;b\n1,5;2\n-3;1.234,25\n",
        "Report 2024,,\n,a,b\n,1.5,2\n,-3,\"1,234.25\"\n",
        "# comment\n1.5   2\n\u{2212}3\t 1234.25\n".replace('\t', " ").as_str(),
        "1,5\t2\n-3\t1234,25\n",
        ",0,1\n0,1.5,2\n1,-3,1234.25\n",
        "1,5 2\n-3 1234,25\n",
        "\"\" \"a\" \"b\"\n\"1\" 1.5 2\n\"2\" -3 1234.25\n",
        "\"1.5\" \"2\"\n\"-3\" \"1234.25\"\n",
        "\"1.5\", \"2\"\n\"-3\", \"1.23425e3\"\n",
    ] {
        let array = read(text).unwrap_or_else(|error| panic!("{text:?}: {error:?}"));
        assert_eq!(array.read(0, array.lanes()).into_floats(), [1.5, 2.0, -3.0, 1234.25], "{text:?}");
    }
}

#[test]
fn doubtful_tables_are_refused_with_the_place() {
    for (text, want) in [
        ("1,234;5\n6;7\n", "`1,234` on line 1 is ambiguous"),
        ("1,2\n\n3,x\n", "line 3, column 2 holds `x`"),
        ("1,2\n3,\n5,6\n", "line 2, column 2 is empty"),
        ("1\n2,5\n3\n", "line 2 has 2 values"),
        ("1,5;2.5\n", "decimal comma"),
        ("1,2\n#DIV/0!,4\n5,6\n", "line 2, column 1 holds `#DIV/0!`"),
        (",1,2\n,3,x\n", "line 2, column 3"),
        ("a,b\n", "no row of numbers"),
        ("v\n1.0\n\"\"\n3.0\n", "line 3, column 1 is empty"),
        ("\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n", "line 2 starts with a row name"),
    ] {
        let message = read(text).unwrap_err().message;
        assert!(message.contains(want), "{text:?}: {message}");
    }
}

#[test]
fn a_first_row_that_may_be_values_is_never_dropped() {
    for (text, want) in [
        ("1.5f\n2\n3\n", "line 1, column 1 holds `1.5f`"),
        ("1.5 kg\n2\n3\n", "line 1, column 2 holds `kg`"),
        ("NA\n,2\n,3\n", "line 1, column 1 holds `NA`"),
        ("NA\n2\n3\n", "line 1, column 1 holds `NA`"),
        ("50%,60%\n1,2\n", "line 1, column 1 holds `50%`"),
        ("$5;7 kg\n1;2\n", "line 1, column 1 holds `$5`"),
        ("#N/A\n2\n", "line 1, column 1 holds `#N/A`"),
        ("1,a,b\n1,2,3\n", "line 1, column 2 holds `a`"),
        ("x\t1.5f\n1\t2\n", "line 1, column 1 holds `x`"),
        (",,5\n1,2,3\n7,8,9\n", "line 1, column 1 is empty"),
        (",2.5\n1,2\n2,3\n", "line 1, column 1 is empty"),
        ("x,y\nnull,NA\n1,2\n", "line 2, column 1 holds `null`"),
        ("1,2,3o\n4,5,6\n7\n", "line 1, column 3 holds `3o`"),
        ("1 2 three\n4 5\n", "line 1, column 3 holds `three`"),
        ("1.0D+00 2.0D+00\n4 5\n", "line 1, column 1 holds `1.0D+00`"),
    ] {
        let error = read(text).err().unwrap_or_else(|| panic!("{text:?} was read"));
        assert!(error.message.contains(want) && error.hint.is_some(), "{text:?}: {}", error.message);
    }
}

#[test]
fn real_headers_and_titles_are_passed_over() {
    for heading in [
        "x,y",
        "\"time (s)\",\"load (%)\"",
        "x1,x2",
        "2theta,3D",
        "1st,2nd",
        "mean,50%",
        "EU,NA",
        "2024-01,2024-02",
        "Run,3,of,4\nx,y",
        "2024 results,\nx,y\ns,-",
        "2024,results,of,May\nx,y",
        "05.01.2024\nx,y",
        "#50%,60%",
    ] {
        let array = read(&format!("{heading}\n1,2\n3,4\n")).unwrap_or_else(|error| panic!("{error:?}"));
        assert_eq!(array.read(0, array.lanes()).into_floats(), [1.0, 2.0, 3.0, 4.0], "{heading}");
    }
    let quartiles = read(",25%,75%\n0,1,2\n1,3,4\n").unwrap();
    assert_eq!(quartiles.read(0, 4).into_floats(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn large_integers_stay_exact() {
    assert_eq!(
        read_as("18446744073709551615\n1.0\n", &Type::Scalar(Scalar::ULong)).unwrap().get(0),
        Some(Number::Int(u64::MAX.into()))
    );
}

#[test]
fn values_are_stored_in_the_type_that_they_are_meant_for() {
    let array = read_as("a,b,c\n1,2,3\n4,5,255\n", &Type::of(Scalar::UChar, 3)).unwrap();
    assert_eq!((&array.bytes[..], &array.shape[..]), (&[1, 2, 3, 4, 5, 255][..], &[2, 3][..]));
    let message = read_as("# a\n1,2\n3,256\n", &Type::Scalar(Scalar::UChar)).unwrap_err().message;
    assert_eq!(message, "line 3, column 2: 256 (at index 3) does not fit a uchar");

    let field = |name: &str, offset, scalar| Field {
        name: name.into(),
        aliases: Vec::new(),
        offset,
        ty: Type::Scalar(scalar),
    };
    let fields =
        vec![field("id", 0, Scalar::Char), field("mass", 4, Scalar::Float), field("z", 8, Scalar::Int)];
    let body = Type::Struct { name: "Body".into(), size: 12, fields };
    for text in [
        "MASS,z,id\n0.5,3,1\n1.5,4,2",
        ",z,id,mass\n1,3,1,0.5\n2,4,2,1.5",
        "a b c\n1 0.5 3\n2 1.5 4",
        "1 0.5\n3 2 1.5 4",
    ] {
        let array = read_as(text, &body).unwrap();
        assert_eq!(
            (array.bytes.len(), array.read(0, 6).into_floats()),
            (24, vec![1.0, 0.5, 3.0, 2.0, 1.5, 4.0]),
            "{text}"
        );
    }
    assert!(read_as("1 2 3 4", &body).unwrap_err().message.contains("4 values cannot fill"));
}

#[test]
fn cells_and_lines_may_be_longer_than_what_is_read_at_a_time() {
    let numbers = |separator: &str| human::join(0..20_000, separator);
    let wanted: Vec<f64> = (0..20_000).map(f64::from).collect();
    for text in [numbers(";"), format!("{}\n{}", "title".repeat(20_000), numbers("\r\n"))] {
        assert_eq!(read(&text).unwrap().read(0, 20_000).into_floats(), wanted);
    }
    let message = read(&format!("{}\r\n\r\nx", numbers("\r\n"))).unwrap_err().message;
    assert!(message.starts_with("line 20002, column 1 holds `x`"), "{message}");
    let message = read(&format!("1\n{}1\n", "0".repeat(10_000))).unwrap_err().message;
    assert!(message.starts_with("line 2, column 1 holds `000"), "{message}");
}

#[test]
fn marks_fences_and_padding_are_no_cells() {
    for file in [
        &b"\xef\xbb\xbf```csv\r1,2\r\r\n3,4\r```\r\x1a\0\0"[..],
        b"1;2\n3;4\xa0\n",
        b"\xff\xfe1\0 \x002\0\n\x003\0\xa0\x004\0",
    ] {
        let array = read_as(file, &Type::Scalar(Scalar::Char)).unwrap();
        assert_eq!((&array.bytes[..], &array.shape[..]), (&[1, 2, 3, 4][..], &[2, 2][..]), "{file:?}");
    }
    assert!(read("1\n2\0\0\n3").unwrap_err().message.starts_with("line 2, column 1"));
}

#[test]
fn a_table_that_could_be_one_column_gets_a_warning() {
    let warns = |text: &str, ty: &str| {
        let (_, warning) = super::read(&mut io::Cursor::new(text), &Type::named(ty).unwrap()).unwrap();
        warning.map(|warning| warning.message)
    };
    assert!(warns("x\n1,5\n-2,25\n", "float").unwrap().starts_with("`1,5` on line 2 "));
    for (text, ty) in [
        ("1,5\r\n2,25\r\n", "double"),
        ("1,5\n2,25\n3\n", "float"),
        ("1,5\n3\n", "float"),
        ("12,345.5\n1,000.25\n", "float"),
        ("1.234,5\n2.000,25\n", "float"),
        ("Price (EUR, net)\n21,5\n22,25\n", "float"),
        ("1 234,5\n2\u{a0}345,25\n", "float"),
        ("1,234,567\n7,654,321\n", "int"),
    ] {
        assert!(warns(text, ty).is_some(), "{text:?}");
    }
    for (text, ty) in [
        ("from,to\n1,5\n2,25\n", "float"),
        ("1,5\n2,25\n", "int"),
        ("1,5\n2,25\n", "float2"),
        ("1, 5\n2, 25\n", "float"),
        ("1,5\n2,-25\n", "float"),
        ("1.5,5\n2,25\n", "float"),
        ("1,2,3\n4,5,6\n", "float"),
        ("200,100\n150,250\n", "uchar"),
        ("1;5\n2;25\n", "float"),
        ("640 480\n800 600\n", "float"),
        ("1 2,5\n3 4,5\n", "float"),
        ("\"1,5\"\n\"2,25\"\n", "float"),
    ] {
        assert_eq!(warns(text, ty), None, "{text:?}");
    }
}
