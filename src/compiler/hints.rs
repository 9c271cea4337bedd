//! Turns a compiler's message into its cause in plain words, and a fix that works.

use super::Program;
use crate::diagnostic::Diagnostic;
use crate::human;
use crate::scan::Lexeme;

const FUNCTION_POINTER: &str = "OpenCL C has no function pointers. Pass the operation as a macro, sweep it with `//@ define OP in add, mul`, or pass an int and `switch` on it";
const RANDOM: &str = "a kernel has no rand(). Pass random data in with `//@ arg noise[n] = random(0, 1)`, or hash the work-item's id";
const HEAP: &str = "a kernel cannot allocate memory. Use an array of fixed size, or pass a buffer in with `//@ arg work[n]` and `//@ scratch work`";
const HEADER: &str =
    "OpenCL C has no standard headers. Remove the #include: math functions and printf are built in";
const CPP: &str = "this is C++, and a kernel is C without a library. Use plain structs and functions; for a set or a map, pass in a sorted array (`sorted(random(0, 1000))`) and search it, or a flat hash table";
const VECTOR_POINTER: &str = "a vector is not an array. To index its lanes, cast its address, `(float *)&v`, or use a union of the vector and an array";
const VECTOR_VALUE: &str = "this casts the vector's value, not its address. Write `(float *)&v`, or use a union of the vector and an array";
const BLOCK_SIZES: &str = "enqueue_kernel needs one size in bytes for each `local void *` parameter of its block: `enqueue_kernel(queue, flags, range, ^(local void *a, local void *b) {…}, 10u, 20u)`";
const MIXED_VECTORS: &str = "vectors never convert by themselves. Use convert_float4(v) and its like, and give scalars the lanes' type, as in 2.0f";
const ADDRESS_SPACE: &str =
    "a pointer with no address space points to private memory. Say where it points, as in `global float *p`";

/// The first rule whose words all occur in the message gives the hint.
const RULES: &[(&[&str], &str)] = &[
    (&["pointers to functions"], FUNCTION_POINTER),
    (&["taking address of function"], FUNCTION_POINTER),
    (&["enqueue_kernel"], BLOCK_SIZES),
    (&["block parameters", "local size"], BLOCK_SIZES),
    (&["blocks used in", "local void"], BLOCK_SIZES),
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
        &["no matching function for call"],
        "the arguments fit no form of this function. Cast them to one type, and check the address space of any pointer",
    ),
    (
        &["'half'", "not allowed"],
        "start the file with `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`, or compute in float with vload_half and vstore_half",
    ),
    (
        &["half' is not allowed"],
        "start the file with `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`, or compute in float with vload_half and vstore_half",
    ),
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

/// The first name in quotes.
fn quoted(message: &str) -> Option<&str> {
    message.split('\'').nth(1)
}

pub fn for_message(message: &str, token: Option<usize>, program: &Program) -> Option<String> {
    let tokens = &program.code.tokens;
    let line: Vec<&str> = token.and_then(|at| tokens.get(at)).map_or_else(Vec::new, |at| {
        tokens.iter().filter(|token| token.line == at.line).map(|token| &*token.text).collect()
    });
    let says = |words: &str| message.contains(words);
    if says("file not found") {
        return quoted(message).map(missing_header);
    }
    if line.windows(2).any(|pair| matches!(pair, [":", ":"] | ["template", "<"] | ["using", "namespace"]))
        || matches!(line.first(), Some(&("class" | "namespace")))
    {
        return Some(CPP.into());
    }
    if let Some(odd) = line
        .iter()
        .flat_map(|text| text.chars())
        .find(|c| "“”‘’–—−×".contains(*c))
        .filter(|_| !line.iter().any(|text| text.starts_with('"')))
    {
        return Some(format!(
            "`{odd}` is a typographic character, as web pages and word processors make. Retype it"
        ));
    }
    if says("incompatible pointer types")
        && message
            .split('\'')
            .skip(1)
            .step_by(2)
            .flat_map(|ty| ty.split_whitespace())
            .any(|word| crate::data::Type::named(word).is_some_and(|ty| ty.lanes() > 1))
    {
        return Some(VECTOR_POINTER.into());
    }
    let is_unknown = [
        "undeclared identifier",
        "unknown type name",
        "implicit declaration of function",
        "undeclared function",
        "undefined function",
        "implicitly declaring",
    ]
    .into_iter()
    .any(says);
    if let Some(name) = quoted(message).filter(|_| is_unknown) {
        let is_called = !says("type name") && line.windows(2).any(|pair| pair == [name, "("]);
        return Some(unknown_name(name, is_called || says("function"), says("type name"), program));
    }
    if says("#error") || line.starts_with(&["#", "error"]) {
        return token
            .and_then(|at| guards(tokens, at))
            .map(|macros| format!("this #error depends on {macros}"));
    }
    RULES.iter().find(|(words, _)| words.iter().all(|words| says(words))).map(|(_, hint)| (*hint).to_owned())
}

fn missing_header(name: &str) -> String {
    match name {
        _ if STANDARD_HEADERS.contains(&name) => HEADER.into(),
        _ if !name.contains('.') => format!("{HEADER}. Also, {CPP}"),
        _ => format!(
            "put {name} beside the file, or name its folder with `//@ options -I FOLDER` or `-I FOLDER`"
        ),
    }
}

fn unknown_name(name: &str, is_function: bool, is_type: bool, program: &Program) -> String {
    let tokens = &program.code.tokens;
    let hidden = (0..tokens.len())
        .filter(|&at| tokens[at].is(name) && is_definition(tokens, at))
        .find_map(|at| guards(tokens, at));
    let plain = name.strip_suffix('f').filter(|plain| {
        ["sqrt", "exp", "log", "sin", "cos", "tan", "pow", "fabs", "floor", "ceil", "fmin", "fmax", "tanh"]
            .contains(plain)
    });
    match (name, hidden, plain) {
        (_, Some(macros), _) => format!("`{name}` is defined inside an #if that is off. It depends on {macros}"),
        ("rand" | "srand" | "random" | "drand48" | "RAND_MAX", ..) => RANDOM.into(),
        ("malloc" | "calloc" | "realloc" | "free" | "new" | "alloca", ..) => HEAP.into(),
        ("std" | "cout" | "vector" | "string" | "nullptr", ..) => CPP.into(),
        ("memcpy" | "memset", ..) => format!("a kernel has no {name}. Write a loop, or use vload and vstore"),
        ("threadIdx" | "blockIdx" | "blockDim" | "gridDim" | "__global__" | "__shared__" | "__syncthreads", ..) => {
            "this is CUDA. OpenCL has `kernel`, `local`, get_local_id(0), get_group_id(0), get_local_size(0) and barrier(CLK_LOCAL_MEM_FENCE)".into()
        }
        (.., Some(plain)) => format!("OpenCL's math functions take any float type: write {plain}"),
        _ => {
            let is_macro_like = name.len() > 1 && name == name.to_uppercase();
            let others = tokens.iter().map(|token| &*token.text).filter(|text| *text != name && text.len() > 2).chain(["get_global_id", "get_local_id", "get_group_id", "get_global_size", "get_local_size", "barrier"]);
            let typo = human::nearest(name, others).filter(|_| !is_macro_like).map(|near| format!("did you mean `{near}`? Otherwise, ")).unwrap_or_default();
            let example = if is_type { "float" } else { "16" };
            match is_function && !is_macro_like {
                true => format!("{typo}define `{name}` with its body before this call, or #include the file that does: nothing is linked in"),
                false => format!("{typo}if the host program supplies `{name}`, add `//@ define {name} = {example}` or pass `-D {name}={example}`"),
            }
        }
    }
}

/// Whether the name at `at` is being defined by a `#define` or a `typedef`.
fn is_definition(tokens: &[Lexeme], at: usize) -> bool {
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
fn guards(tokens: &[Lexeme], at: usize) -> Option<String> {
    let mut open: Vec<Vec<&str>> = Vec::new();
    for line in tokens[..at].chunk_by(|_, next| !next.leads).filter(|line| line.len() > 1 && line[0].is("#"))
    {
        let names = line[2..]
            .iter()
            .filter(|token| token.is_name() && !token.is("defined"))
            .map(|token| &*token.text);
        match &*line[1].text {
            "if" | "ifdef" | "ifndef" => open.push(names.collect()),
            "elif" => open.last_mut()?.extend(names),
            "endif" => drop(open.pop()),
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

/// Compilers accept recursion in silence, and then crash or hang.
pub fn recursion(program: &Program) -> Vec<Diagnostic> {
    let outline = &program.outline;
    let used = outline.kernels().flat_map(|kernel| outline.reachable(&kernel.name.text)).take(256);
    let is_overloaded = |name: &Lexeme| {
        outline.functions.iter().filter(|function| function.name.text == name.text).count() > 1
    };
    let mut calls_back = used
        .filter(|function| !function.is_kernel && !is_overloaded(&function.name))
        .filter_map(|function| {
            let callers = outline.reachable(&function.name.text);
            callers.into_iter().find_map(|caller| {
                caller.body().windows(2).find(|call| call[0].text == function.name.text && call[1].is("("))
            })
        });
    let warn = |call: &[Lexeme]| {
        Diagnostic::warning(format!("`{}` is recursive, and OpenCL C does not allow recursion", call[0].text))
            .at(program.code.locate(&call[0]).as_ref())
            .hint("a work-item has no call stack. Use a loop, with an array of fixed size as the stack if you need one")
    };
    calls_back.next().map(warn).into_iter().collect()
}
