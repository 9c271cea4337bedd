//! Disassembles a CPU device's object file.

use std::path::Path;
use std::process::Command;

use super::function::{Function, single_spaced};
use super::lines::LineMap;
use super::tool::{self, ToolError, ToolLimits};
use crate::diagnostic::Location;
use crate::results::code::{Instruction, Row};
use crate::source::CompilerPlace;

/// Those of x86, AArch64 and 32-bit Arm. On Arm, a `#` with no space after it starts an immediate.
const COMMENT_MARKS: [&str; 3] = ["# ", "// ", "@ "];

pub fn disassemble(
    object: &Path,
    lines: Option<&LineMap>,
    tool_limits: ToolLimits,
) -> Result<Vec<Function>, ToolError> {
    let mut objdump = Command::new("objdump");
    objdump.args(["--disassemble", "--reloc", "--no-show-raw-insn"]);
    if cfg!(target_arch = "x86_64") {
        objdump.arg("-Mintel");
    }
    if lines.is_some() {
        objdump.args(["--line-numbers", "--inlines"]);
    }
    Ok(parse(&tool::run(objdump.arg(object), "", tool_limits)?.stdout, lines))
}

/// Reads `FILE:LINE`, which a remark in brackets may follow.
fn place(text: &str) -> Option<CompilerPlace<'_>> {
    let text = if text.ends_with(')') { text.rsplit_once(" (")?.0 } else { text };
    let (file, line) = text.rsplit_once(':')?;
    Some(CompilerPlace { file, line: line.parse().ok()?, column: 0 })
}

/// Reads `  1f0:\tTEXT`.
fn addressed(line: &str) -> Option<(u64, &str)> {
    let (address, text) = line.strip_prefix([' ', '\t'])?.split_once(':')?;
    Some((u64::from_str_radix(address.trim(), 16).ok()?, text.trim()))
}

fn parse(listing: &str, lines: Option<&LineMap>) -> Vec<Function> {
    let mut functions: Vec<Function> = Vec::new();
    // A place holds until the next one. The calls that led to it are repeated for each instruction.
    let (mut own, mut caller): (Option<Location>, Option<Location>) = (None, None);
    for line in listing.lines() {
        if let Some((_, name)) = line.strip_suffix(">:").and_then(|head| head.split_once(" <")) {
            functions.push(Function::named(name));
            own = None;
        } else if let (Some((address, text)), Some(function)) = (addressed(line), functions.last_mut()) {
            match text.strip_prefix("R_") {
                Some(relocation) => relocate(function, relocation),
                None => add(function, address, text, own.clone().or(caller.take())),
            }
        } else if let Some(call) = line.strip_prefix("inlined by ") {
            caller = caller.or_else(|| lines?.locate(place(call)?));
        } else if let Some(place) = place(line) {
            own = lines.and_then(|lines| lines.locate(place));
        }
    }
    functions
}

fn add(function: &mut Function, address: u64, text: &str, at: Option<Location>) {
    let code = COMMENT_MARKS.iter().fold(text, |code, mark| code.split(mark).next().unwrap_or(code));
    let (code, symbol) = code.split_once('<').unwrap_or((code, ""));
    let mut text = single_spaced(code);
    // A jump within a function has an offset after the name.
    let callee = symbol.trim().trim_end_matches('>').trim_end_matches("@plt");
    if !callee.is_empty() && !callee.contains('+') && callee != function.name {
        text += &format!(" <{callee}>");
        function.calls.push(callee.to_owned());
    }
    let instruction = Instruction { address: Some(address), text, at, ..Instruction::default() };
    function.rows.push(Row::Instruction(instruction));
}

/// Intel's code is not linked yet, and has 0 for the address of each function that it calls.
fn relocate(function: &mut Function, relocation: &str) {
    let symbol = relocation.split_whitespace().nth(1).and_then(|symbol| symbol.split(['+', '-']).next());
    if let Some(callee) = symbol.filter(|symbol| !symbol.starts_with('.'))
        && let Some(Row::Instruction(instruction)) = function.rows.last_mut()
    {
        instruction.text += &format!(" <{callee}>");
        function.calls.push(callee.to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::test_program;

    #[test]
    fn code_from_a_drivers_library_has_the_line_of_its_call() {
        let listing = "0000000000000310 <g>:\ng():\nclplay-source:1\n 310:\tpush   rbp\n\
            /lib/exp.cl:3 (discriminator 4)\ninlined by /lib/math.h:1 (exp)\ninlined by clplay-source:2 (g)\n\
            inlined by clplay-source:1 (g)\n 311:\tmovabs r15,0x0\n\t\t\t313: R_X86_64_64\texpf1\n\
            \x2031b:\tjne    311 <g+0x1>\n\n0000000000000320 <h>:\n 320:\tret\n";
        let program = test_program("int a;\nint b;\nint c;\n");
        let functions = parse(listing, Some(&LineMap::new(&program)));
        let rows = functions.iter().flat_map(|function| &function.rows).filter_map(Row::instruction);
        let found: Vec<_> = rows.map(|row| (&*row.text, row.at.as_ref().map(|at| at.line))).collect();
        assert_eq!(
            found,
            [("push rbp", Some(1)), ("movabs r15,0x0 <expf1>", Some(2)), ("jne 311", None), ("ret", None)]
        );
        assert_eq!(functions[0].calls, ["expf1"]);
    }

    #[test]
    fn comments_go_and_arms_immediates_stay() {
        let cases = [
            ("lea    rax,[rip+0xe]        # 20 <table>", "lea rax,[rip+0xe]"),
            ("stp\tx29, x30, [sp, #-16]!", "stp x29, x30, [sp, #-16]!"),
            ("mov\tw10, #0xe880                \t// #59520", "mov w10, #0xe880"),
            ("movk\tw10, #0x4797, lsl #16", "movk w10, #0x4797, lsl #16"),
            ("b.eq\t0 <g>  // b.none", "b.eq 0"),
            ("vldr\ts4, [pc, #48]\t@ 50 <g+0x50>", "vldr s4, [pc, #48]"),
        ];
        for (line, wanted) in cases {
            let functions = parse(&format!("00000000 <g>:\n   4:\t{line}\n"), None);
            assert_eq!(functions[0].rows[0].instruction().unwrap().text, wanted);
            assert!(functions[0].calls.is_empty(), "{line}");
        }
    }
}
