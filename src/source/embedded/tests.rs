use proptest::prelude::*;

use super::Assembly::{Concatenated, Formatted, Replaced};
use super::{Assembly, Doubt, DoubtKind, Embedded, EmbeddedError, extract};
use crate::text::human;

/// `§` stands for this in the hosts and in the expected code, where `¦` parts the programs.
const KERNEL: &str = "kernel void k() {}";

/// The text without its `‸`, and where that was.
fn unmark(marked: &str) -> (String, Option<usize>) {
    let text = marked.replace('§', KERNEL);
    (text.replace('‸', ""), text.find('‸'))
}

/// A `‸` in the host marks where it joins the code with something unknown.
#[track_caller]
fn reads(extension: &str, host: &str, code: &str) -> Embedded {
    doubts(extension, host, code, DoubtKind::Joined)
}

#[track_caller]
fn doubts(extension: &str, host: &str, code: &str, kind: DoubtKind) -> Embedded {
    let (text, at) = unmark(host);
    let embedded = extract(extension, &text).expect(host).expect(host);
    let doubts = Vec::from_iter(at.map(|at| Doubt { at, kind }));
    let programs = human::join(embedded.programs.iter().map(|span| &embedded.code[span.clone()]), "¦");
    assert_eq!((&programs, &embedded.doubts), (&unmark(code).0, &doubts), "{host}");
    embedded
}

#[track_caller]
fn refuses(extension: &str, host: &str, how: Assembly) {
    let (text, at) = unmark(host);
    assert_eq!(extract(extension, &text), Err(EmbeddedError::PutTogether { at: at.unwrap(), how }), "{host}");
}

/// The `‸` in the code maps to that in the host.
#[track_caller]
fn maps(extension: &str, host: &str, code: &str) {
    let embedded = reads(extension, &host.replace('‸', ""), code);
    assert_eq!(Some(embedded.host_offset(unmark(code).1.unwrap())), unmark(host).1, "{host}");
}

#[test]
fn plain_files_stay_plain() {
    for text in [
        "",
        "§",
        "DEFINE_KERNEL(float)\nDEFINE_KERNEL(int)\n",
        "DEFINE_KERNEL(float)\n§",
        "__attribute__((reqd_work_group_size(1, 1, 1))) §",
        "#define STRINGIFY(x) #x\nkernel void k() { printf(STRINGIFY(a b)); }",
        "#define STRINGIFY(x) #x\n_Pragma(STRINGIFY(unroll 4))\n",
        "#define WRAP(x) x\nWRAP(§)",
        "#include \"macros.h\"\nWRAP(§)",
        "constant char *name = \"a kernel\";",
        "constant char *text = \"§\";\nvoid kernel other() {}",
        "// R\"(§)\"\n",
        "void kernel(int n) { puts(\"the kernel failed\"); }",
    ] {
        for extension in ["cl", "", "c", "h", "cpp"] {
            assert_eq!(extract(extension, &unmark(text).0), Ok(None), "{extension}: {text}");
        }
    }
}

#[test]
fn prose_is_no_kernel() {
    for (extension, text) in [
        ("py", "'''Runs this:\n§\n'''\ndef f():\n    '''§'''\n"),
        ("py", "a = 'the kernel is void'\nb = f'no kernel void {name}() here'\n# c = '§'"),
        ("py", "at = src.find('kernel void')\nb = 'kernel void means nothing {} (really)'"),
        ("rs", "/* /* */ \"§\" */ const A: &str = include_str!(\"kernel.cl\");"),
    ] {
        assert_eq!(extract(extension, &unmark(text).0), Err(EmbeddedError::NoKernelString), "{text}");
    }
}

#[test]
fn heads_of_many_forms_are_kernels() {
    for code in [
        "__kernel __attribute__((vec_type_hint(int))) /* a */ // b\nvoid k() {}",
        "void kernel k() {}",
        "#if A\n__kernel\n#else\n__kernel SIZE(8)\n#endif\nvoid k() {}",
        "#define MAKE(T) kernel void k_##T() {}\nMAKE(int)",
    ] {
        reads("py", &format!("src = '''{code}'''"), code);
    }
}

#[test]
fn wrappers_are_unwrapped() {
    reads("opencl", "// a\nR\"(\nint a;\n)\"\n// b\nR\"x(§ )\" )x\"\n", "\nint a;\n§ )\" ");
    reads("opencl", "R\"(#define A 1)\"", "#define A 1");
    reads("cl", "\"int a;\\n\"\n\"§\\n\";", "int a;\n§\n");
    reads("cl", "MSTRINGIFY(\n§\n);", "§");
    reads("", "const char *src = CODE(§);", "§");
    reads("cl", "#define S(x) #x\nstatic const std::string src = S(§);", "§");
}

#[test]
fn stringifying_keeps_the_meaning() {
    reads("cl", "STRINGIFY(int/**/a; // b\n  §)", "int a;\n  §");
    reads("cl", "STRINGIFY(\\n#define A 1 +\n2\\n§)", "\n#define A 1 + 2\n§");
    reads("cl", "STRINGIFY(§ f(\"a\\n)\", ')'))", "§ f(\"a\\n)\", ')')");
    reads("cl", "STRINGIFY(int a;\n#define A 1\n§)", "int a;\n§");
    reads("cl", "STRINGIFY(§\n#ifdef A\nint a;\n#endif\n)", "§\n#ifdef A\nint a;\n#endif\n");
    reads("c", "char *s = \"#define A \" STRINGIFY(1 +\n2) \"\\n\" STRINGIFY(§);", "#define A 1 + 2\n§");
    let macros = "#define S(x) #x\n#define X(x) S(x)\n#define N 4\n";
    reads("c", &format!("{macros}char *s = S(§ int a[N];);"), "§ int a[N];");
    refuses("c", &format!("{macros}char *s = X(§ int a[‸N];);"), Replaced);
    refuses("c", &format!("{macros}char *s = \"kernel void k() {{ f(\" ‸X(N) \"); }}\";"), Concatenated);
}

#[test]
fn python_literals() {
    reads("py", "s = '''\\\n§\\t\\x41\\101\\u00e9\\d\\\\'''", "§\tAAé\\d\\");
    reads("py", "s = R'§\\n\\''", "§\\n\\'");
    reads("py", "s = b'§\\xc3\\xa9\\u0041'", "§é\\u0041");
    reads("py", "s = ('kernel ' # it's\n u\"void k() \" f'{{}}')", "§");
    reads("py", "s: str = textwrap.dedent('§').encode()", "§");
    reads("py", "s = '\\n'.join(['kernel void k() {', '}'])", "kernel void k() {\n}");
    reads("py", "a = '§'\nProgram(c, source='kernel void b() {}')", "§¦kernel void b() {}");
}

#[test]
fn c_literals() {
    reads(
        "c",
        "char q = '\"'; int n = 1'000; char *s = u8\"ker\\\nnel \" /* a */ \"void k() {}\\x41\\0\";",
        "§A",
    );
    reads("c", "const char *s[] = {\"kernel void k() {\\n\", \"}\\n\", NULL};", "kernel void k() {\n}\n");
    reads("c", "#ifdef KERNEL\nvoid f() { g(\"§\"); }\n#endif", "§");
    reads("c", "struct entry e = {\"name\", \"§\"};", "§");
    reads("h", "#define SRC \"int a;\\n\" \\\n \"§\"\n#define B \"b\"\n", "int a;\n§");
    reads("cpp", "auto f() { return R\"cl(§\\n)cl\"s; }", "§\\n");
    reads("c", "#define T \"int\"\nchar *s = \"kernel void k(\" T \" a) {}\";", "kernel void k(int a) {}");
}

#[test]
fn rust_literals() {
    reads("rs", "fn f<'a>(q: &'a u8) { g('\"', '\\'', \"§\\\n   \\u{e9}\\x41\") }", "§éA");
    reads("rs", "const S: &'static str = r##\"§\"#\\n\"##;", "§\"#\\n");
    reads("rs", "let s = concat!(\"kernel \", \"void k() {}\",);", "§");
    reads("rs", "f(b\"§\\0\", cr\"kernel void b() {}\");", "§¦kernel void b() {}");
    reads("rs", "let s = [\"kernel void k() {\", \"}\"].join(\"\\n\");", "kernel void k() {\n}");
}

#[test]
fn constant_chains_are_joined() {
    reads("py", "s = 'int a;'\ns += 'kernel void k() {' + ' '\ns = s + '}'", "int a;kernel void k() { }");
    reads("py", "def f():\n  return Program(c, A + S)\nA = 'int a;\\n'\nS = '§'", "int a;\n§");
    reads(
        "py",
        "T = 'int'\ns = 'kernel void k(' + T + ' a, ' + T + ' b) {}'",
        "kernel void k(int a, int b) {}",
    );
    reads(
        "py",
        "P = 'int a;\\n'\na = P + '§'\nb = P + 'kernel void b() {}'",
        "int a;\n§¦int a;\nkernel void b() {}",
    );
    reads("py", "s = '§'\nt = s\nprint('Source: ' + s, f'{s}')\nProgram(c, 'int a;' + t)", "int a;§");
    let stream = "void f() { std::stringstream s; s << \"kernel void k() {\" << std::endl; s << '}'; }";
    reads("cpp", stream, "kernel void k() {\n}");
    reads("cpp", "std::string s(\"int a;\"); s.append(\"§\"); std::cout << \"is \" << s;", "int a;§");
    reads("c", "char *a = \"int a;\", *b = \"§\"; char *all[2] = {a, b};", "int a;§");
    reads("rs", "let mut s: String = String::new(); s.push_str(\"§\"); s.push('\\n');", "§\n");
    reads("rs", "let s: String = \"int a;\".to_owned() + &String::from(\"§\");", "int a;§");
}

#[test]
fn trimming_is_followed() {
    let strings = "a = ' #define A 1\\n'\nb = '\\n§ '\n";
    for (sum, code) in [
        ("a.strip() + b.strip()", "#define A 1§"),
        ("a.rstrip() + b", " #define A 1\n§ "),
        ("a + b.lstrip()", " #define A 1\n§ "),
        ("(' ' + a + b + ' ').strip()", "#define A 1\n\n§"),
        ("a.strip('\\n1') + b", " #define A \n§ "),
        ("inspect.cleandoc(a) + b", "#define A 1\n§ "),
        ("0\na = a.strip()\nt = a + b", "#define A 1\n§ "),
    ] {
        reads("py", &format!("{strings}s = {sum}"), code);
    }
    reads("rs", "let s = \"int a; \".trim_end().to_owned() + \" §\".trim();", "int a;§");
    reads("py", "s = more().‸strip() + '§'", "§");
    refuses("py", "s = '§'.‸strip(chars)", Replaced);
    maps("py", "s = ' \\t§‸x '.strip()", "§‸x");
}

#[test]
fn a_list_that_is_joined_is_one_program() {
    let (python, c) = ("a = 'int a;'\nb = '§'\n", "string a = \"int a;\", b = \"§\";\n");
    for list in [
        "p = [a, b]\ns = '-'.join(p)",
        "p = (a, b)\ns = '-'.join(p)",
        "self.p = []\nself.p.append(a)\nself.p.append(b)\nProgram(c, '-'.join(self.p))",
        "p = [a]\np += [b]\ns = '-'.join(p)",
    ] {
        reads("py", &format!("{python}{list}"), "int a;-§");
    }
    for list in [
        "Sources s; s.push_back({a.c_str(), a.length()}); s.push_back(std::make_pair(b.data(), b_len));",
        "Sources s(1, make_pair(a.c_str(), a.size() + 1)); s.emplace_back(b.c_str(), n);",
        "Sources s{{a.c_str(), a.size()}, {b.c_str(), b.size()}};",
        "vector<string> v; v.push_back(a); v.push_back(b); cl::Program p(context, v);",
        "vector<string> v = {a}; v.push_back(b); for (auto &part : v) all += part;",
        "cl::Program p(context, {a, b});",
        "char *v[] = {a, b}; n = strlen(v[i]); clCreateProgramWithSource(c, 2, v, 0, 0);",
    ] {
        reads("cpp", &format!("{c}{list}"), "int a;§");
    }
    for list in [
        "let mut p = Vec::new(); p.push(A); p.push(B); p.concat()",
        "let p = vec![A, B]; p.join(\"\")",
        "Program::create_and_build_from_sources(&c, &[A, B], \"\")",
        "ProQue::builder().src(A).src(B).build()",
    ] {
        reads("rs", &format!("const A: &str = \"int a;\"; const B: &str = \"§\"; {list}"), "int a;§");
    }
    reads("py", "p = ['kernel void k() {']\np.append('}')\ns = ''.join(p)", "§");
    reads("py", "p = ['§']\nif a:\n  p.‸append('int a;')\ns = ''.join(p)", "§");
    reads("py", "p = ‸['int a;', '§']\ns = ''.join(f(x) for x in p)", "int a;§");
    reads("cpp", "Sources s; s.‸push_back(read()); s.push_back(\"§\");", "§");
}

#[test]
fn a_list_that_is_taken_apart_is_several_programs() {
    let both = "\"§\", \"kernel void b() {}\"";
    for (extension, host) in [
        ("py", format!("all = [{both}]\nfor s in all: Program(c, s)")),
        ("c", format!("char *all[2] = {{{both}}}; clCreateProgramWithSource(c, 1, &all[i], 0, 0);")),
        ("c", format!("char *all[] = {{{both}}}; n = sizeof(all); build(all[0]); build(all[1]);")),
        ("cpp", format!("vector<string> all = {{{both}}}; for (auto &s : all) build(s);")),
        ("cpp", "Sources s; s.push_back(\"§\"); s.clear(); s.push_back(\"kernel void b() {}\");".into()),
    ] {
        reads(extension, &host, "§¦kernel void b() {}");
    }
}

#[test]
fn a_whole_kernel_that_is_joined_at_run_time_is_marked() {
    reads("py", "s = '§'\nProgram(c, defines ‸+ s)", "§");
    reads("py", "s = '§' ‸+ more()", "§");
    reads("py", "s = '§'\np = '#define N %d\\n' % n ‸+ s", "§");
    reads("py", "s = '§'\np = '#define N ' ‸+ str(n) + '\\n' + s", "§");
    reads("py", "d = ''\nif a:\n  d = 'int a;'\np = d ‸+ '§'", "§");
    reads("py", "d = 'int a;'\ndef f(d):\n  return d ‸+ '§'", "§");
    reads("py", "s = '§'\nif a:\n  s ‸+= 'int a;'\n  s += 'int b;'\ns += 'int c;'", "§int c;");
    reads("py", "s = '§'\nif a: s ‸+= 'int a;'", "§");
    reads("py", "s = '§'\nif a:\n  s = 'int a;' ‸+ s", "§");
    reads("rs", "fn f() { g(‸format!(\"{}\\n{S}\", d)) } const S: &str = \"§\";", "§");
    reads("c", "char *s = \"§\"; void f() { ‸sprintf(b, \"%s%s\", d, s); }", "§");
}

#[test]
fn a_string_that_may_change_the_kernel_in_another_way_is_marked() {
    let (code, sets) = ("int a = V; §", || DoubtKind::Sets("V".into()));
    doubts(
        "cpp",
        &format!("void f() {{ s.push_back(‸\"#define V 5\"); s.push_back(\"{code}\"); }}"),
        code,
        sets(),
    );
    doubts("rs", &format!("b.src(‸\"# define V 5\\n\"); b.src(\"{code}\");"), code, sets());
    doubts("py", &format!("Program(c, '{code}').build(‸'-w -D V=%d -DW' % n)"), code, sets());
    reads("py", &format!("s = '{code}'\nt = 'a-DV'\nu = name.replace('a', 'b')"), code);
    let table = "all = {'a': 'int a = 111; §'}\nf(all['a'].‸replace('111', b))";
    doubts("py", table, "int a = 111; §", DoubtKind::Replaces("111".into()));
    let (first, second) = ("#define V 2\n§", "#ifndef V\n#endif\nkernel void b() {}");
    let apart = format!("a = ‸'''{first}'''\nb = '''{second}'''");
    doubts("py", &apart, &format!("{first}¦{second}"), sets());
    let built = apart.replace('‸', "") + "\nProgram(c, a)\nProgram(c, b)";
    reads("py", &built, &format!("{first}¦{second}"));
    let shared = format!("p = '#define V 2\\n'\na = p + '§'\nb = p + '''{second}'''");
    reads("py", &shared, &format!("{first}¦#define V 2\n{second}"));
}

#[test]
fn what_the_host_has_switched_off_is_left_out() {
    let host = "#if 0 // old\n//@ a\n#if A\n#else\n#endif\nchar *s = \"kernel void old() {}\";\n#else\nchar *s = \"§\";\n#endif";
    let embedded = reads("c", host, "§");
    assert_eq!((embedded.comments.len(), embedded.dead_comments.len()), (0, 1));
}

#[test]
fn a_kernel_that_is_made_at_run_time_is_refused() {
    refuses("py", "s = f'kernel void k() {{ ‸{n}; }}'", Formatted);
    refuses("py", "s = 'kernel void %s() {}' ‸% name", Formatted);
    refuses("py", "s = ('§'\n'').‸format(n=1)", Formatted);
    refuses("py", "def f():\n  Program(c, S ‸% (1, 2))\nS = '§'", Formatted);
    refuses("py", "s = '§'\nt = string.‸Template(s)", Formatted);
    refuses("py", "self.s = '§'\nt = self.s.strip().‸replace('a', b)", Replaced);
    refuses("py", "s = 'kernel void ' ‸+ name + '() {}'", Concatenated);
    refuses("py", "s = '§\\n#define N ' ‸+ n", Concatenated);
    refuses("py", "s = 'kernel void k() {\\n'\nfor i in r:\n  s ‸+= 'f();\\n'\ns += '}'", Concatenated);
    refuses("py", "s = 'kernel void k() {'\ns ‸+= 'f();' * 4\ns += '}'", Concatenated);
    refuses("py", "lines = ‸['kernel void k() {', '}']", Concatenated);
    refuses("c", "char t[] = \"§\"; void f() { ‸snprintf(b, sizeof(b), t, 1); }", Formatted);
    refuses("cl", "\"kernel void k() {\"\n‸#ifdef A\n\"f();\"\n#endif\n\"}\"", Concatenated);
    refuses("cl", "#define A\nSTRINGIFY(kernel void k() {\n‸#ifdef A\nf();\n#endif\n})", Concatenated);
    refuses("c", "char *s = STRINGIFY(kernel void k() {\n‸#if _WIN32\nf();\n#endif\n});", Concatenated);
    refuses("c", "char *s = \"kernel void k() {\"\n‸#ifdef A\n\"f();\"\n#endif\n\"}\";", Concatenated);
    refuses("cpp", "void f() { s << \"kernel void k() { f(\" ‸<< n << \"); }\"; }", Concatenated);
    refuses("rs", "let s = ‸format!(r\"kernel void k() {{ {n} }}\");", Formatted);
    refuses("rs", "static S: &str = \"§\"; fn f() { S.‸replace(\"a\", b); }", Replaced);
}

#[test]
fn offsets_map_to_the_host() {
    maps("py", "é = 'é;\\n§\\t‸x'", "é;\n§\t‸x");
    maps("py", "s = '§‸\\u00e9x'", "§‸éx");
    maps("py", "s = f'kernel void k() {{‸x}}'", "kernel void k() {‸x}");
    maps("py", "a = '§‸'\nb = 'kernel void b() {}'", "§‸¦kernel void b() {}");
    maps("c", "char *s = \"§\"\n  \"‸x\";", "§‸x");
    maps("rs", "f(\"§\\\n    ‸x\")", "§‸x");
    maps("cl", "STRINGIFY(§ /* a */\n\n ‸x)", "§\n ‸x");
    maps("cl", "R\"(§‸)\"\n", "§‸");
    let embedded = reads("py", "s='é;§'", "é;§");
    assert_eq!([0, 1, 2, usize::MAX].map(|offset| embedded.host_offset(offset)), [3, 3, 5, 24]);
}

#[test]
fn directives_have_their_places() {
    let host = "//@ a\nchar *s = STRINGIFY( // b\n  //@ c\n§) R\"(\n//@ d\n)\";";
    let embedded = reads("cpp", host, "§\n//@ d\n");
    assert_eq!((embedded.comments, embedded.directive_line), (vec![0..5, 34..39], 0));
    assert_eq!(reads("rs", "#!/bin/run it's\nf(\"§\")", "§").directive_line, 1);
    assert_eq!(reads("rs", "#![no_std]\nf(\"§\")", "§").directive_line, 0);
    let embedded = reads("py", "a = (1\n// 2)\ns = '''\n§'''", "\n§");
    assert_eq!((embedded.comments, embedded.directive_line), (vec![], 3));
}

#[test]
fn long_repetitions_neither_overflow_the_stack_nor_hide_the_kernel() {
    let units = [
        "(",
        "kernel A(",
        "kernel void ",
        "A(",
        "'\\",
        "r#",
        "/*",
        "a = a + a\n",
        "a + ",
        "a += '§';",
        "&",
        "#if\n",
        "'a'.format(a)",
        ".format(a)",
        "def f(",
        "STRINGIFY(",
        "a = [",
        "f(a % 1)\n",
        ".join([a, a])",
        "a = a.strip()\n",
        "\\\n",
        "//\n",
    ];
    for unit in units {
        let text = unmark(&format!("a = \"§\";\n{}", unit.repeat(20_000))).0;
        for extension in ["cl", "c", "py", "rs"] {
            assert_ne!(extract(extension, &text), Err(EmbeddedError::NoKernelString), "{extension}: {unit}");
        }
    }
}

fn hosts() -> impl Strategy<Value = String> {
    let words = "\"§\"~\"§\"~§~\"~'~'''~R\"(~)\"~r#\"~\"#~f\"~b'~\\~\\x~\\u{~\\N{~\\n~\\303~\n~ ~é~(~)~[~]~{~}~a~A~=~+~\
        +=~<<~%~,~;~:~::~.~#~#define ~#if~//~/*~*/~STRINGIFY(~.join(~format!(~sprintf(~string ~endl~def ~for ~1~*\
        ~.strip()~.join(a)~.push_back(~Sources ~Program(~.size()~vec!";
    let word = prop::sample::select(words.split('~').collect::<Vec<_>>());
    prop::collection::vec(word, 0..30).prop_map(|words| unmark(&words.concat()).0)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..crate::host::seeded::config() })]

    #[test]
    fn every_place_is_in_the_host(text in hosts()) {
        for extension in ["cl", "c", "py", "rs"] {
            let places = match extract(extension, &text) {
                Ok(Some(found)) => {
                    let mapped = (0..found.code.len() + 2).map(|offset| found.host_offset(offset));
                    let comments = found.comments.iter().flat_map(|range| [range.start, range.end]);
                    mapped.chain(comments).chain(found.doubts.iter().map(|doubt| doubt.at)).collect()
                }
                Err(EmbeddedError::PutTogether { at, .. }) => vec![at],
                Ok(None) | Err(EmbeddedError::NoKernelString) => Vec::new(),
            };
            prop_assert!(places.iter().all(|place| text.is_char_boundary(*place)));
        }
    }
}
