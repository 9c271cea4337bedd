mod generated;

use std::path::Path;

use proptest::prelude::*;

use super::*;
use crate::diagnostic::Location;
use crate::source::{CompilerPlace, Origin, SourceFile, syntax};
use crate::text::human;

/// The first file is the main one, and `inc` is a folder for headers.
fn read_in(folder: &Path, files: &[(&str, &str)]) -> (Unit, Vec<Token>) {
    for (name, text) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
    let main = SourceFile::plain(&folder.join(files[0].0), Origin::Disk, files[0].1.into()).unwrap();
    let include_folders = [folder.join("inc")];
    let code = Code::new(main.into(), folder.into(), include_folders.to_vec(), Box::new(|_| {}));
    let predefined = [("__OWN__", Some("7")), ("dot", Some("_cl_dot")), ("__NONE__", None)];
    let predefined = predefined.map(|(name, body)| (name.into(), body.map(String::from))).into();
    let defines = [("N".into(), "4".into())];
    preprocess(
        &code,
        &BuildOptions {
            part: 0,
            predefined: &predefined,
            defines: &defines,
            include_folders: &include_folders,
        },
    )
}

fn read(files: &[(&str, &str)]) -> (Unit, Vec<Token>) {
    read_in(tempfile::tempdir().unwrap().path(), files)
}

fn spelled(tokens: &[Token]) -> String {
    human::join(tokens.iter().map(|token| token.text), " ")
}

fn live(source: &str) -> String {
    spelled(&read(&[("k.cl", source)]).1)
}

fn refusal(files: &[(&str, &str)]) -> String {
    read(files).0.notes.refusal.unwrap().message
}

#[test]
fn macros_paste_stringify_and_stop_at_themselves() {
    let macros = "#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n#define x x + 1\n#define S(a) #a\n\
        #define P(f, ...) p(f, ## __VA_ARGS__) __VA_OPT__(more)\n#define f(a) a*g\n#define g(a) f(a)\n";
    for (text, wanted) in [
        ("CAT(float, N) x CAT_(,) CAT_(,N)", "float4 x + 1 4"),
        ("{ S( a  +b\n\"\\n\" )", r#"{ "a +b \"\\n\"""#),
        ("P(1) P(1, 2, 3)", "p ( 1 ) p ( 1 , 2 , 3 ) more"),
        ("f(2)(9) f", "2 * 9 * g f"),
        ("S(\n#if N\nyes\n#else\nno\n#endif\n) _Pragma(\"unroll\") __COUNTER__ __COUNTER__", "\"yes\" 0 1"),
        ("#pragma push_macro(\"N\")\n#undef N\nN\n#pragma pop_macro(\"N\")\nN", "N 4"),
    ] {
        assert_eq!(live(&format!("{macros}{text}")), wanted);
    }
}

#[test]
fn conditions_count_in_64_bits_with_signs() {
    for (condition, holds) in [
        ("-1 < 0u", false),
        ("1 << 40 > 0 && 010 == 8 && 'a' == 97", true),
        ("(1 > 0) << 33", true),
        ("0 && 1 / 0", false),
        ("defined N && !defined(M) && M == 0 && true", true),
        ("__OWN__ == 7 && defined dot && defined __has_include", true),
    ] {
        assert_eq!(live(&format!("#if {condition}\nyes\n#endif")) == "yes", holds, "{condition}");
    }
}

#[test]
fn a_drivers_renaming_of_a_built_in_is_not_applied() {
    assert_eq!(live("dot __OWN__"), "dot 7");
}

#[test]
fn only_what_could_come_from_outside_is_an_assumption() {
    let source = "#ifndef G\n#define G\n#if A == 32 || A == 64 || defined B || __NONE__ || __has_builtin(x)\n#endif\n#endif";
    let assumed = read(&[("k.cl", source)]).0.notes.assumptions;
    let assumed = assumed.iter().map(|own| format!("{}{}", own.name, human::join(&own.values, "/")));
    assert_eq!(human::join(assumed, " "), "B __has_builtin(x) A32/64");
}

#[test]
fn a_macro_of_the_options_is_undone_only_if_its_name_is_used_afterwards() {
    // Its line, whether the value was read before, and whether later code gets another.
    for (source, undone) in [
        ("#define N 8\nN", Some((1, false, true))),
        ("#define N 4\nN", Some((1, false, false))),
        ("#ifdef N\n#undef N\n#endif\n#define N 8\n#define M N\nM", Some((2, false, true))),
        ("#undef N\nN", Some((1, false, true))),
        ("#undef N\n#if N\n#endif", Some((1, false, true))),
        ("N\n#undef N\n#define N 8\nN", Some((2, true, true))),
        ("#include \"a.h\"\nN", Some((3, false, true))),
        ("#ifndef N\n#define N 8\n#endif\nN", None),
        ("#if 0\n#define N 8\n#endif\nN", None),
        ("N\n#undef N\nint N;", None),
        ("#ifdef N\n#endif\n#undef N", None),
        ("#if 0\n#elif N > 2\n#undef N\n#define N 2\n#endif\nN", None),
        ("#pragma push_macro(\"N\")\n#define N 8\nN\n#pragma pop_macro(\"N\")\nN", None),
    ] {
        let unit = read(&[("k.cl", source), ("a.h", "\n\n#define N 8")]).0;
        let found = unit.notes.overrides.first();
        let found = found.map(|own| (unit.locate(own.name).line, own.was_read, own.changes_value));
        assert_eq!(found, undone, "{source}");
    }
}

#[test]
fn tokens_map_back_through_macros_and_headers() {
    let (unit, live) = read(&[
        ("k.cl", "/*\n#include \"a.h\"\n*/\n#include \"a.h\"\n  TWICE(\n own)"),
        ("a.h", "#pragma once\n#include \"a.h\"\n#define TWICE(x) 2 * x\né header"),
    ]);
    let place = |token: &Token| {
        let at = unit.locate(*token);
        format!(
            "{} {} {}:{} {}",
            token.text,
            at.file.rsplit(['/', '\\']).next().unwrap(),
            at.line,
            at.column(),
            at.spelling()
        )
    };
    assert_eq!(
        live[1..].iter().map(place).collect::<Vec<_>>(),
        ["header a.h 4:3 header", "2 k.cl 5:3 TWICE", "* k.cl 5:3 TWICE", "own k.cl 6:2 own"]
    );
}

#[test]
fn a_token_knows_each_macro_and_include_behind_it() {
    let (unit, live) = read(&[
        ("k.cl", "#define OUTER(x) INNER(x) N\n#include \"a.h\"\n#include \"b.h\""),
        ("a.h", "#define INNER(x) deep x\n\n#include \"b.h\""),
        ("b.h", "OUTER(own)"),
    ]);
    let short =
        |at: &Location| format!("{}:{}:{}", at.file.rsplit('/').next().unwrap(), at.line, at.column());
    let trail = |token: &Token| {
        let macros = unit.map.expansions(token.place).map(|expansion| {
            format!("{} {}", expansion.name.spelling(), expansion.in_body.as_ref().map_or("-D".into(), short))
        });
        let places = std::iter::once(unit.locate(*token)).chain(unit.map.includes(token.place));
        human::join(macros.chain(places.map(|at| short(&at))), ", ")
    };
    assert_eq!(spelled(&live), "deep own 4 deep own 4");
    assert_eq!(
        [0, 1, 5].map(|at| trail(&live[at])),
        [
            "INNER a.h:1:18, OUTER k.cl:1:18, b.h:1:1, a.h:3:1, k.cl:2:1",
            "b.h:1:7, a.h:3:1, k.cl:2:1",
            "N -D, OUTER k.cl:1:27, b.h:1:1, k.cl:3:1"
        ]
    );
}

#[test]
fn a_condition_that_the_compiler_could_not_work_out_is_answered() {
    let stub = "#ifndef __has_include\n#define __has_include(x) 0\n#endif\n";
    let main =
        format!("{stub}#if __has_include(\"a.h\") /*{}*/ || 0\n#include \"a.h\"\n#endif", "*".repeat(70_000));
    let header = "#if __INCLUDE_LEVEL__ < 3\nlevel\n#include \"a.h\"\n#endif";
    let (unit, tokens) = read(&[("k.cl", &main), ("a.h", header)]);
    assert_eq!([spelled(&tokens), live(&unit.pasted.text)], ["level level"; 2]);
    assert!(
        refusal(&[("k.cl", "#include \"a.h\""), ("a.h", "__INCLUDE_LEVEL__")]).contains("only in an #if")
    );
}

#[test]
fn a_pragma_in_quotes_counts_too() {
    let main = "#include \"a.h\"\n#include \"a.h\"\n#undef N\n_Pragma(\"pop_macro(\\\"N\\\")\") N";
    let header = "_Pragma(\"once\") _Pragma(\"push_macro(\\\"N\\\")\") header";
    assert_eq!(spelled(&read(&[("k.cl", main), ("a.h", header)]).1), "header 4");
}

#[test]
fn a_message_finds_its_token_whether_or_not_the_compiler_follows_line_marks() {
    let (unit, _) =
        read(&[("k.cl", "#include \"a.h\"\n#line 70 \"far\"\n__FILE__ wrong"), ("a.h", "\n\nheader")]);
    let line = unit.pasted.text.lines().position(|line| line.contains("wrong")).unwrap() + 1;
    for (file, line) in [("far", 70), ("<kernel>", line + 2)] {
        let at = unit.pasted.token_at(CompilerPlace { file, line, column: 10 }, 2, None).unwrap();
        let at = unit.locate(unit.pasted.tokens()[at]);
        assert_eq!((at.line, at.spelling()), (3, "wrong"));
    }
}

#[test]
fn a_message_about_an_earlier_text_finds_its_token_among_marked_lines() {
    // The file's name is part of the meaning, so both texts are read from one folder.
    let folder = tempfile::tempdir().unwrap();
    let (earlier, _) = read_in(folder.path(), &[("k.cl", "\n__FILE__ wrong right")]);
    let (unit, _) =
        read_in(folder.path(), &[("k.cl", "// A note.\n/* And another. */ __FILE__ wrong right")]);
    assert_eq!(earlier.meaning, unit.meaning);
    let starts = unit.pasted.starts_in(&earlier.pasted.text);
    let at = unit.pasted.token_at(CompilerPlace { file: "<kernel>", line: 3, column: 10 }, 0, Some(&starts));
    assert_eq!(unit.pasted.tokens()[at.unwrap()].spelling(), "wrong");
}

#[test]
fn two_lines_with_one_number_are_told_apart() {
    let (unit, _) = read(&[("k.cl", "#line 10\n__LINE__\n#line 10\nwrong")]);
    let mark = unit.pasted.text.lines().rfind(|line| line.starts_with("#line 10")).unwrap();
    let at = unit.pasted.token_at(
        CompilerPlace { file: mark.split('"').nth(1).unwrap(), line: 10, column: 1 },
        0,
        None,
    );
    assert_eq!(unit.locate(unit.pasted.tokens()[at.unwrap()]).line, 4);
}

#[test]
fn angle_brackets_do_not_look_beside_the_includer_first() {
    let files = [
        ("k.cl", "#include \"sub/a.h\"\n#include <b.h>"),
        (
            "sub/a.h",
            "#include \"b.h\"\n#include <b.h>\n#include <c.h>\n#if !__has_include(<c.h>)\nhidden\n#endif",
        ),
        ("sub/b.h", "beside"),
        ("sub/c.h", "last_resort"),
        ("inc/b.h", "folder\n#include_next <b.h>"),
        ("b.h", "main"),
    ];
    assert_eq!(spelled(&read(&files).1), "beside folder main last_resort hidden folder main");
}

#[test]
fn guarded_headers_are_pasted_once() {
    let header = |own: usize| {
        let includes: String = (0..own).map(|other| format!("#include \"{other}.h\"\n")).collect();
        (
            format!("{own}.h"),
            format!("// Licence\n#ifndef H{own}\n#define H{own}\n{includes}int v{own};\n#endif\n"),
        )
    };
    let files: Vec<_> = (0..60).rev().map(header).collect();
    let (unit, live) = read(&files.iter().map(|(name, text)| (&name[..], &text[..])).collect::<Vec<_>>());
    assert_eq!((live.len(), unit.pasted.text.matches("int").count()), (180, 60));
}

#[test]
fn what_has_no_end_is_refused() {
    assert_eq!(
        refusal(&[("k.cl", "#include \"a.h\""), ("a.h", "#include \"k.cl\"")]),
        "k.cl includes itself without end"
    );
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let wide = format!("#define M0 {}\n{doubling}M39", "x ".repeat(1000));
    assert!(refusal(&[("k.cl", &wide)]).contains("macros expand to more than"));
    let pasting = format!("#define C(x) x##x\n#define D(x) C(x)\n{}a{}", "D(".repeat(40), ")".repeat(40));
    assert!(refusal(&[("k.cl", &pasting)]).contains("macros expand to more than"));
    let nested = format!("#define F(x) x\n{}{}", "F(".repeat(300), ")".repeat(300));
    assert_eq!(refusal(&[("k.cl", &nested)]), "macro calls are nested more than 256 deep");
}

#[test]
fn nesting_is_refused_only_past_what_compilers_take() {
    let place = |source: String| {
        let refusal = read(&[("k.cl", &source)]).0.notes.refusal?;
        assert!(refusal.message.starts_with("this is nested more than"));
        refusal.location.map(|at| (at.line, at.column()))
    };
    let condition = |depth| format!("\n#if {}1{}\n#endif", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(place(condition(100_000)), Some((2, 5 + 16_000)));
    assert_eq!(place(condition(16_000)), None);
    assert_eq!(place(format!("#if 0{}\n#endif", condition(20_000))), None);
    assert_eq!(place(format!("#define NOT ~\n{}", "NOT\n".repeat(30_000))), Some((2 + 24_000, 1)));
    assert_eq!(place("if (n) n = 1; else ".repeat(20_000)), None);
    assert_eq!(place("#if 1\n".repeat(20_000) + &"#endif\n".repeat(20_000)), None);
}

#[test]
fn a_header_cannot_run_on_into_its_includer() {
    for (header, wanted) in [
        ("#if 1", "ends inside an #if"),
        ("/* open", "ends inside a comment"),
        ("#endif", "#endif without #if"),
    ] {
        assert!(refusal(&[("k.cl", "#if 1\n#include \"a.h\"\n#endif"), ("a.h", header)]).ends_with(wanted));
    }
    let (unit, _) = read(&[("k.cl", "#include \"a.h\"\nmain"), ("a.h", "#define A \\")]);
    assert_eq!(spelled(&read(&[("k.cl", &unit.pasted.text)]).1), "main");
}

proptest! {
    #![proptest_config(crate::host::seeded::config())]

    #[test]
    fn no_text_panics_and_every_token_has_a_place(text in r#"(\n#define |\n#if |\n#elif |\n#else|\n#endif|\n#include |\n#line |\n#pragma once|\n# |"k\.cl"|<|>|\n|\\\n|\?\?/|\\|##|#|/\*|\*/|//|[(),'"é ]|\.\.\.|__VA_ARGS__|__VA_OPT__|__LINE__|__has_include|defined |_Pragma|F|G |1|99999999999){0,30}"#) {
        let (unit, live) = read(&[("k.cl", &text)]);
        for &token in live.iter().chain(unit.pasted.tokens()) {
            let macros = unit.map.expansions(token.place).map(|expansion| expansion.name);
            for at in macros.chain(unit.map.includes(token.place)).chain([unit.locate(token)]) {
                prop_assert!(at.line <= text.lines().count() + 1);
            }
        }
        syntax::parse(live);
    }
}
