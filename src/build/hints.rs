//! Turns a compiler's message into its cause in plain words, and a fix that works.

use super::Program;
use crate::data::Type;
use crate::diagnostic::Diagnostic;
use crate::source::syntax::{Role, Scope, built_ins};
use crate::source::{Token, directive_lines};
use crate::text::{human, is_among};

const FUNCTION_POINTER: &str = "OpenCL C has no function pointers. Pass the operation as a macro, sweep it with `//@ define OP in add, mul`, or pass an int and `switch` on it";
const RANDOM: &str = "a kernel has no rand(). Pass random data in with `//@ arg noise[n] = random(0, 1)`, or hash the work-item's id";
const HEAP: &str = "a kernel cannot allocate memory. Use an array of fixed size, or pass a buffer in with `//@ arg work[n]` and `//@ scratch work`";
const HEADER: &str =
    "OpenCL C has no standard headers. Remove the #include: math functions and printf are built in";
const CPP: &str = "this is C++, and a kernel is C without a library. Use plain structs and functions; for a set or a map, pass in a sorted array (`sorted(random(0, 1000))`) and search it, or a flat hash table";
const VECTOR_POINTER: &str = "a vector is not an array. To index its lanes, cast its address, `(float *)&v`, or use a union of the vector and an array";
const VECTOR_VALUE: &str = "this casts the vector's value, not its address. Write `(float *)&v`, or use a union of the vector and an array";
const BLOCK_SIZES: &str = "enqueue_kernel needs one size in bytes for each `local void *` parameter of its block: `enqueue_kernel(queue, flags, range, ^(local void *a, local void *b) {…}, 10u, 20u)`";
const MIXED_VECTORS: &str = "vectors never convert by themselves. Use convert_float4(v) and its like, pick lanes with v.xyz, and give scalars the lanes' type, as in 2.0f";
const HALF: &str = "start the file with `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`, or compute in float with vload_half and vstore_half";
const REFERENCE: &str =
    "a reference is C++. Take a pointer, as in `void f(float *x)`, and call it with `f(&y)`";
const CUDA: &str = "this is CUDA. OpenCL has `kernel`, `local`, get_local_id(0), get_group_id(0), get_local_size(0) and barrier(CLK_LOCAL_MEM_FENCE)";
const TEMPLATE: &str = "`${…}` is filled in by the host before the build. Write a macro in its place, and give it with `//@ define` or -D";
const PYOPENCL_HEADER: &str = "PyOpenCL adds its own headers to each build. Name the `cl` folder inside the pyopencl package with `-I FOLDER`";
const ADDRESS_SPACE: &str =
    "a pointer with no address space points to private memory. Say where it points, as in `global float *p`";

/// The first rule whose words all occur in the message gives the hint.
const RULES: &[(&[&str], &str)] = &[
    (&["pointers to functions"], FUNCTION_POINTER),
    (&["taking address of function"], FUNCTION_POINTER),
    (&["block", "enqueue_kernel"], BLOCK_SIZES),
    (&["block parameters", "local size"], BLOCK_SIZES),
    (
        &["variable length array"],
        "an array's size must be known when the kernel is built. Use `//@ define N = 16`, or a `local` pointer parameter sized with `//@ arg tile[n]`",
    ),
    (
        &["local address space", "outermost scope"],
        "a `local` variable belongs to the whole work-group. Declare it at the top of the kernel, outside any if, loop or block",
    ),
    (
        &["non-kernel function", "local"],
        "only a kernel can declare `local` memory. Declare it there and pass a `local` pointer to the function",
    ),
    (
        &["pointer arguments to kernel functions"],
        "say which memory the parameter points to: `global float *a` for a buffer, or else `constant` or `local`",
    ),
    (&["changes address space"], ADDRESS_SPACE),
    (
        &["must reside in constant"],
        "a variable outside functions must be `constant` here, as in `constant float g = 9.81f;`. Pass anything that changes as a buffer",
    ),
    (&["address of vector element"], VECTOR_POINTER),
    (&["cannot be cast to a pointer"], VECTOR_VALUE),
    (&["invalid conversion between vector", "*"], VECTOR_VALUE),
    (&["conversions between vector types"], MIXED_VECTORS),
    (&["convert between vector"], MIXED_VECTORS),
    (&["conversion between ext-vector"], MIXED_VECTORS),
    (&["greater rank than the type of the vector"], MIXED_VECTORS),
    (&["incompatible type", "vector of"], MIXED_VECTORS),
    (
        &["call to", "is ambiguous"],
        "this built-in exists for several types, and the arguments fit none exactly. Give them all one type, as in sqrt((float)n), max(x, 0.0f) or min((int)i, n)",
    ),
    (
        &["no matching function for call", "'atomic_"],
        "an atomic takes the address of an integer in global or local memory, as in atomic_inc(&count[k]). Those of OpenCL 2, such as atomic_fetch_add, need an `atomic_int` there",
    ),
    (
        &["no matching function for call"],
        "the arguments fit no form of this function. Cast them to one type, and check the address space of any pointer",
    ),
    (&["half'", "not allowed"], HALF),
    (
        &["cannot be used as the type of a kernel parameter"],
        "a kernel cannot take bool, size_t or half by value, nor a struct that holds one. Use int, ulong or float",
    ),
    (
        &["kernel must have void return type"],
        "a kernel returns nothing. Write its result to a `global` buffer",
    ),
];

const STANDARD_HEADERS: [&str; 12] = [
    "stdio.h",
    "stdlib.h",
    "math.h",
    "string.h",
    "stdint.h",
    "stdbool.h",
    "stddef.h",
    "time.h",
    "assert.h",
    "float.h",
    "limits.h",
    "CL/cl.h",
];

const CPP_HEADERS: &str = "algorithm array atomic bitset cassert cfloat chrono climits cmath complex cstddef \
    cstdint cstdio cstdlib cstring ctime deque exception fstream functional iomanip iostream iterator limits \
    list map memory mutex numeric optional queue random set sstream stack stdexcept string thread tuple \
    type_traits unordered_map unordered_set utility vector";

/// How compilers say that they do not know a name.
const UNKNOWN_NAME: [&str; 6] = [
    "undeclared identifier",
    "unknown type name",
    "implicit declaration of function",
    "undeclared function",
    "undefined function",
    "implicitly declaring",
];

/// Functions that C also has with an `f` at the end.
const MATH: [&str; 16] = [
    "sqrt", "exp", "log", "log2", "sin", "cos", "tan", "atan2", "pow", "fabs", "floor", "ceil", "fmin",
    "fmax", "fmod", "tanh",
];

/// The names and types that a message quotes.
pub fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('\'').skip(1).step_by(2)
}

/// The name that a message says is unknown.
pub fn unknown_name_in(message: &str) -> Option<&str> {
    quoted(message).next().filter(|_| UNKNOWN_NAME.iter().any(|words| message.contains(words)))
}

/// `token` is where the compiler placed the message.
pub fn for_message(message: &str, token: Option<usize>, program: &Program) -> Option<String> {
    let tokens = program.written();
    let at = token.and_then(|at| tokens.get(at));
    let line = token.map_or_else(Vec::new, |at| line_of(tokens, at));
    let says = |words: &&str| message.contains(words);

    if let ["#", "include", header @ ..] = &line[..] {
        // The message has the name that a macro gave.
        let written = header.concat();
        let named = if written.starts_with(['<', '"']) { None } else { quoted(message).next() };
        return for_header(named.unwrap_or(written.trim_matches(['<', '>', '"'])), message);
    }
    if line.starts_with(&["#", "error"]) {
        return guards(tokens, token?).map(|macros| format!("this #error depends on {macros}"));
    }
    if line.windows(2).any(|pair| pair == ["$", "{"]) {
        return Some(TEMPLATE.into());
    }
    if is_cpp(&line) {
        return Some(CPP.into());
    }
    if message == "expected ')'" && at.is_some_and(|at| at.is("&")) {
        return Some(REFERENCE.into());
    }
    if message.contains("incompatible pointer types") && names_vector(message) {
        return Some(VECTOR_POINTER.into());
    }
    if let Some((_, hint)) = RULES.iter().find(|(words, _)| words.iter().all(says)) {
        return Some((*hint).into());
    }
    if let Some(hint) = typographic(&line) {
        return Some(hint);
    }
    let name = unknown_name_in(message)?;
    let is_here = |token: Token| at.is_some_and(|at| program.unit.map.used(token.place) == at.place);
    let used = program.tree.undeclared.iter().find(|used| used.name.is(name) && is_here(used.name));
    let role = used.map_or_else(|| stated_role(message), |used| used.role);
    let hint = unknown_name(name, role, program);
    match (used.and_then(|used| macro_behind(used.name, program)), hint) {
        (Some(origin), Some(hint)) => Some(format!("{origin}; {hint}")),
        (origin, hint) => origin.or(hint),
    }
}

fn line_of(tokens: &[Token], at: usize) -> Vec<&'static str> {
    let start = tokens.iter().take(at + 1).rposition(|token| token.leads).unwrap_or(0);
    let line = tokens[start..].chunk_by(|_, next| !next.leads).next().unwrap_or_default();
    line.iter().map(|token| token.spelling()).collect()
}

fn for_header(name: &str, message: &str) -> Option<String> {
    if STANDARD_HEADERS.contains(&name) {
        Some(HEADER.into())
    } else if !message.contains("file not found") {
        None
    } else if name.starts_with("pyopencl-") {
        Some(PYOPENCL_HEADER.into())
    } else if is_among(name, CPP_HEADERS) {
        Some(format!("remove the #include: {CPP}"))
    } else {
        Some(format!(
            "put {name} beside the file, or name its folder with `//@ options -I FOLDER` or `-I FOLDER`"
        ))
    }
}

fn is_cpp(line: &[&str]) -> bool {
    line.windows(2).any(|pair| matches!(pair, [":", ":"] | ["template", "<"] | ["using", "namespace"]))
        || matches!(line.first(), Some(&("class" | "namespace")))
}

fn names_vector(message: &str) -> bool {
    quoted(message).flat_map(str::split_whitespace).filter_map(Type::named).any(|ty| ty.lanes() > 1)
}

fn typographic(line: &[&str]) -> Option<String> {
    let code = line.iter().filter(|text| !text.starts_with('"'));
    let odd = code.flat_map(|text| text.chars()).find(|c| "“”‘’–—−×".contains(*c))?;
    Some(format!("`{odd}` is a typographic character, as web pages and word processors make. Retype it"))
}

/// For a name that the parser has not seen there.
fn stated_role(message: &str) -> Role {
    if message.contains("type name") {
        Role::Type
    } else if message.contains("function") {
        Role::Function
    } else {
        Role::Value
    }
}

/// An error is shown where a macro is used, and its cause may not be in sight there.
fn macro_behind(name: Token, program: &Program) -> Option<String> {
    let expansion = program.unit.map.expansions(name.place).next()?;
    let place = expansion.in_body.map(|at| format!(", at {}:{}", at.file, at.line)).unwrap_or_default();
    Some(format!("`{}` comes from the macro `{}`{place}", name.text, expansion.name.spelling()))
}

/// The hint for a name from C's library, C++ or CUDA.
fn foreign_name(name: &str) -> Option<String> {
    Some(match name {
        "rand" | "srand" | "random" | "drand48" | "RAND_MAX" => RANDOM.into(),
        "malloc" | "calloc" | "realloc" | "free" | "new" | "alloca" => HEAP.into(),
        "std" | "cout" | "vector" | "string" | "nullptr" => CPP.into(),
        "memcpy" | "memset" => format!("a kernel has no {name}. Write a loop, or use vload and vstore"),
        "threadIdx" | "blockIdx" | "blockDim" | "gridDim" | "__global__" | "__shared__" | "__syncthreads" => {
            CUDA.into()
        }
        _ => {
            let plain = name.strip_suffix('f').filter(|plain| MATH.contains(plain))?;
            format!("OpenCL's math functions take any float type: write {plain}")
        }
    })
}

fn unknown_name(name: &str, role: Role, program: &Program) -> Option<String> {
    let tokens = program.written();
    let uses = || (0..tokens.len()).filter(|&at| tokens[at].is(name));
    if let Some(macros) = uses().filter(|&at| is_definition(tokens, at)).find_map(|at| guards(tokens, at)) {
        return Some(format!("`{name}` is defined inside an #if that is off. It depends on {macros}"));
    }
    if let Some(hint) = foreign_name(name) {
        return Some(hint);
    }
    if role != Role::Function
        && let Some(constant) = built_ins::nearest_constant(name)
    {
        return Some(format!("did you mean `{constant}`?"));
    }
    let is_macro_like = name == name.to_uppercase();
    // A variable that is declared somewhere is out of scope, or its type is the name that is missing.
    let mut declared = program.tree.variables.iter().filter(|variable| variable.scope != Scope::Undeclared);
    if role == Role::Value && !is_macro_like && declared.any(|variable| variable.name.is(name)) {
        return None;
    }
    let others = tokens.iter().map(|token| token.spelling()).filter(|text| *text != name && text.len() > 2);
    let built_in = if role == Role::Function { built_ins::nearest_function(name) } else { None };
    // A built-in whose words are only out of order is further off than any slip of a finger.
    let near = if is_macro_like { None } else { human::nearest(name, others.chain(built_in)).or(built_in) };
    let typo = near.map(|near| format!("did you mean `{near}`? Otherwise, ")).unwrap_or_default();
    let example = if matches!(role, Role::Type | Role::Qualifier) { "float" } else { "16" };
    Some(match role {
        Role::Function if is_macro_like => {
            format!("define the macro `{name}(…)`, or #include the file that does")
        }
        Role::Function => format!(
            "{typo}define `{name}` with its body before this call, or #include the file that does: nothing is linked in"
        ),
        _ => format!(
            "{typo}if the host program supplies `{name}`, add `//@ define {name} = {example}` or pass `-D {name}={example}`"
        ),
    })
}

/// Whether the name at `at` is being defined by a `#define` or a `typedef`.
fn is_definition(tokens: &[Token], at: usize) -> bool {
    let ends_declaration = tokens.get(at + 1).is_some_and(|next| next.is(";"));
    let in_typedef = || {
        tokens[..at]
            .iter()
            .rev()
            .take_while(|token| !token.is(";"))
            .any(|token| token.is("typedef") || token.is("}"))
    };
    (at > 0 && tokens[at - 1].is("define")) || (ends_declaration && in_typedef())
}

/// The macros that the innermost `#if` around a token asks about, with the directive that sets one.
fn guards(tokens: &[Token], at: usize) -> Option<String> {
    let mut open: Vec<Vec<&str>> = Vec::new();
    for line in directive_lines(&tokens[..at]) {
        let names = line[2..]
            .iter()
            .filter(|token| token.is_name() && !token.is("defined"))
            .map(|token| token.spelling());
        match line[1].spelling() {
            "if" | "ifdef" | "ifndef" => open.push(names.collect()),
            "elif" => open.last_mut()?.extend(names),
            "endif" => {
                open.pop();
            }
            _ => {}
        }
    }
    let mut macros = open.pop()?;
    macros.dedup();
    Some(format!(
        "{}: add `//@ define {1}`, with a value if it needs one, or pass `-D {1}`",
        human::join(&macros, " or "),
        macros.first()?
    ))
}

/// Most compilers accept recursion in silence, and then crash or hang.
pub fn recursion(program: &Program) -> Option<Diagnostic> {
    const MAX_FUNCTIONS: usize = 256;
    let tree = &program.tree;
    let call_back_to = |name: &str| {
        tree.reachable(name).into_iter().flat_map(|callee| &callee.calls).find(|call| call.is(name))
    };
    let used = tree.kernels().flat_map(|kernel| tree.reachable(&kernel.name.text)).take(MAX_FUNCTIONS);
    let call = used
        .filter(|function| !function.is_kernel && tree.overloads(function.name.text).count() == 1)
        .find_map(|function| call_back_to(&function.name.text))?;
    let warning =
        Diagnostic::warning(format!("`{}` is recursive, and OpenCL C does not allow recursion", call.text));
    Some(warning.at(&program.unit.locate(*call)).hint(
        "a work-item has no call stack. Use a loop, with an array of fixed size as the stack if you need one",
    ))
}
