//! Reads the text that compilers write for GPUs: PTX, and AMD's assembly. Both give lines by `.loc`.

use std::collections::HashMap;

use super::function::{Function, single_spaced};
use super::lines::LineMap;
use crate::diagnostic::Location;
use crate::results::code::{Costly, Instruction, Row};
use crate::source::CompilerPlace;

/// Follows the `.loc` lines.
struct Places<'a> {
    lines: Option<&'a LineMap<'a>>,
    /// By their numbers.
    files: HashMap<&'a str, &'a str>,
    current: Option<Location>,
}

impl<'a> Places<'a> {
    /// PTX lists its files at its end, as `.file 1 "NAME"` or `.file 1 "FOLDER" "NAME"`.
    fn new(text: &'a str, lines: Option<&'a LineMap<'a>>) -> Self {
        let file = |line: &'a str| {
            let (number, names) = line.trim().strip_prefix(".file")?.split_once('"')?;
            Some((number.trim(), names.rsplit('"').nth(1)?))
        };
        Self { lines, files: text.lines().filter_map(file).collect(), current: None }
    }

    /// Returns whether the line is a `.loc`.
    fn follow(&mut self, line: &str) -> bool {
        let Some(place) = line.strip_prefix(".loc").filter(|rest| rest.starts_with([' ', '\t'])) else {
            return false;
        };
        let call = place.split_once("inlined_at").map(|(_, call)| call);
        self.current = self.locate(place).or_else(|| self.locate(call?));
        true
    }

    fn locate(&self, place: &str) -> Option<Location> {
        let mut numbers = place.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let file = self.files.get(numbers.next()?)?;
        let (line, column) = (numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
        self.lines?.locate(CompilerPlace { file, line, column })
    }

    fn instruction(&self, text: &str) -> Instruction {
        Instruction { text: single_spaced(text), at: self.current.clone(), ..Instruction::default() }
    }
}

/// Whether only the line information needs this line.
pub fn is_for_debugging(line: &str) -> bool {
    let word = line.split_whitespace().next().unwrap_or_default();
    let label = word.trim_start_matches(['$', '.', 'L', '_']);
    matches!(word, ".loc" | ".file")
        || (word.ends_with(':')
            && ["tmp", "func_begin", "func_end"].iter().any(|name| label.starts_with(name)))
}

/// The name in the head of a kernel or of a function, which may have its result in brackets before it.
fn ptx_name(line: &str) -> Option<&str> {
    let (before, after) = line.split_once(".entry ").or_else(|| line.split_once(".func "))?;
    let after = after.trim_start();
    let name = if after.starts_with('(') { after.split_once(')')?.1 } else { after };
    (!before.contains(".extern")).then(|| name.split('(').next().unwrap_or(name).trim())
}

/// From `call.uni (result), NAME, (arguments);`.
fn ptx_callee(instruction: &Instruction) -> Option<String> {
    let (operation, operands) = instruction.parts();
    let callee = operands.split([',', ';']).map(str::trim).find(|operand| !operand.starts_with('('))?;
    (operation.starts_with("call") && !callee.starts_with('%')).then(|| callee.to_owned())
}

/// The rows of each function begin with its head.
pub fn parse_ptx(text: &str, lines: Option<&LineMap>) -> Vec<Function> {
    let mut places = Places::new(text, lines);
    let (mut functions, mut open) = (Vec::new(), None);
    // A call takes several lines.
    let (mut depth, mut statement) = (0_usize, String::new());
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or(line).trim();
        if places.follow(code) || code.is_empty() || is_for_debugging(code) {
            continue;
        }
        if let Some(name) = ptx_name(code) {
            (open, depth, places.current) = (Some(Function::named(name)), 0, None);
        }
        let Some(function) = &mut open else { continue };
        let starts_instruction = code.starts_with(|c: char| c == '@' || c.is_ascii_lowercase());
        if !statement.is_empty() || (depth > 0 && starts_instruction && !code.ends_with(':')) {
            statement.extend([code, " "]);
            if code.contains(';') {
                let instruction = places.instruction(&std::mem::take(&mut statement));
                function.calls.extend(ptx_callee(&instruction));
                function.rows.push(Row::Instruction(instruction));
            }
        } else {
            let indent = if line.starts_with('\t') { "  " } else { "" };
            function.rows.push(Row::Other(format!("{indent}{}", single_spaced(code))));
        }
        depth = (depth + code.matches('{').count()).saturating_sub(code.matches('}').count());
        // A declaration has no body, and is dropped when the next function begins.
        if depth == 0 && code == "}" {
            functions.extend(open.take());
        }
    }
    functions
}

pub fn parse_amdgcn(text: &str, lines: &LineMap) -> Vec<Function> {
    let mut places = Places::new(text, Some(lines));
    let mut functions: Vec<Function> = Vec::new();
    let mut is_in_code = false;
    for line in text.lines() {
        let (code, comment) = line.split_once(';').unwrap_or((line, ""));
        let code = code.trim();
        if let Some(name) = code.strip_prefix(".type").and_then(|rest| rest.strip_suffix(",@function")) {
            functions.push(Function::named(name.trim()));
            (is_in_code, places.current) = (true, None);
        }
        let Some(function) = functions.last_mut() else { continue };
        if code.starts_with(".Lfunc_end") {
            is_in_code = false;
        } else if !is_in_code {
            function.figures.extend(figure(comment));
        } else if code.starts_with(".LBB") {
            function.rows.push(Row::Other(code.to_owned()));
        } else if !places.follow(code) && is_amdgcn_instruction(code) {
            // Only the compiler knows a spill from a store to a private array.
            let kinds = [("Folded Spill", Costly::Spill), ("Folded Reload", Costly::Reload)];
            let kind = kinds.into_iter().find(|(words, _)| comment.contains(words)).map(|(_, kind)| kind);
            function.rows.push(Row::Instruction(Instruction { kind, ..places.instruction(code) }));
            let symbol = code.split_once('@').and_then(|(before, _)| before.rsplit(' ').next());
            // A constant's address is taken in the same way as a function's.
            function.calls.extend(symbol.filter(|name| !is_data(text, name)).map(str::to_owned));
        }
    }
    functions
}

/// Not a label, a directive or a field of the kernel's header.
fn is_amdgcn_instruction(code: &str) -> bool {
    code.starts_with(|c: char| c.is_ascii_lowercase()) && !code.ends_with(':') && !code.contains(" = ")
}

fn is_data(text: &str, name: &str) -> bool {
    text.contains(&format!("\t{name},@object"))
}

/// From ` LDSByteSize: 1024 bytes/workgroup`.
fn figure(comment: &str) -> Option<(String, u64)> {
    let (name, value) = comment.split_once(':')?;
    Some((name.trim().to_owned(), value.split_whitespace().next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::test_program;

    #[test]
    fn a_ptx_entry_ends_at_its_own_brace_and_its_library_code_has_the_line_of_the_call() {
        let ptx = ".func f\n()\n;\n.entry ab(\n)\n{\n\tret;\n}\n.entry a(\n)\n{\n\t.loc\t1 1 5\n\t{ // call\n\
            \tcall.uni (retval0), \n$L__tmp1:\n\tf, \n\t(\n\tparam0\n\t);\n\t}\n\n$L__BB1_2:\n\
            \t.loc\t2 1 3, function_name $L__info_string0, inlined_at 1 2 1\n\t@%p1 mov.u32 \t%r1, 0;\n}\n\
            \t.file\t1 \"/work/clplay-source\", 0, 0\n\t.file\t2 \"cl_kernel.h\"\n";
        let program = test_program("int a;\nint b;\n");
        let functions = parse_ptx(ptx, Some(&LineMap::new(&program)));
        assert_eq!(functions.iter().map(|function| &function.name).collect::<Vec<_>>(), ["ab", "a"]);
        let rows = functions[1].rows.iter().filter_map(Row::instruction);
        let found: Vec<_> = rows.map(|row| (row.parts(), row.at.as_ref().unwrap().line)).collect();
        assert_eq!(found, [(("call.uni", "(retval0), f, ( param0 );"), 1), (("mov.u32", "%r1, 0;"), 2)]);
        assert_eq!(functions[1].calls, ["f"]);
        assert_eq!(functions[1].rows.len(), 9);
    }
}
