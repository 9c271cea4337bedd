//! Turns `define` and `options` lines into what the compiler is given.

use super::Workload;
use crate::build::{Flags, Program};
use crate::data::Number;
use crate::diagnostic::Result;
use crate::lang::expr::{Env, Expr, Kind, Value};
use crate::lang::{DefinitionKind, Directives, Picks, Resolver, Scope};

/// `0.5f` and `1u` stay as written, since their suffixes give them their type.
fn macro_text(written: Option<&Expr>, value: &Value) -> String {
    let is_literal = |expr: &Expr| {
        matches!(expr.kind, Kind::Number(_) | Kind::Unary(..))
            // The 1 that a bare `define` implies is spelled like the macro's name.
            && !expr.text().starts_with(|c: char| c.is_alphabetic() || c == '_')
            && expr.names().next().is_none()
            && !expr.text().contains(['K', 'k', 'M', 'G', '(', ' '])
    };
    match (written, value) {
        (Some(expr), _) if is_literal(expr) || expr.is_character() => expr.text().to_owned(),
        (_, Value::Number(Number::Float(value))) if value.is_finite() => {
            format!("{value:?}{}", if written.is_some_and(is_single_hex) { "f" } else { "" })
        }
        (Some(expr), Value::Number(Number::Float(_))) => expr.text().to_owned(),
        _ => value.to_string(),
    }
}

/// Whether it is like `2 * 0x1p-23f`, which must not turn into a double when it is worked out.
fn is_single_hex(expr: &Expr) -> bool {
    let parts = expr.descendants();
    let mut floats = parts.iter().filter(|part| matches!(part.kind, Kind::Number(Number::Float(_))));
    parts.iter().any(|part| part.is_hex_float())
        && floats.all(|float| float.text().trim_end_matches([')', ' ']).ends_with(['f', 'F']))
}

pub fn flags<'a>(directives: &'a Directives, scope: &Scope, resolver: &mut Resolver<'a>) -> Result<Flags> {
    let mut defines = Vec::new();
    for name in directives.macro_names() {
        resolver.resolve(name)?;
        let written = resolver.written(name)?;
        defines.push((name.to_owned(), macro_text(written.as_deref(), &resolver.env.values[name])));
    }
    Ok(Flags { defines, options: scope.options.clone() })
}

impl Workload {
    pub fn program(&self, flags: Flags) -> Program {
        Program::new(self.code.clone(), flags, self.device.clone())
    }

    /// The file with the first value of every macro. It tells which kernels there are.
    pub fn base_program(&self) -> Result<Program> {
        let (scope, picks) = (self.directives.file_scope(), Picks::new());
        let flags = flags(&self.directives, &scope, &mut Resolver::new(&scope, &picks, Env::default()))?;
        if !flags.defines.is_empty() {
            self.check_macros(&self.program(Flags { defines: Vec::new(), ..flags.clone() }))?;
        }
        Ok(self.program(flags))
    }

    /// `-D n=4` would turn the parameter `int n` into `int 4`. `program` is without the macros.
    fn check_macros(&self, program: &Program) -> Result<()> {
        for define in
            self.directives.definitions().filter(|definition| definition.kind == DefinitionKind::Define)
        {
            let name = define.name();
            for kernel in program.tree.kernels() {
                if kernel.params.iter().any(|&param| program.tree.variable(param).name.is(name)) {
                    let kernel = &kernel.name.text;
                    return Err(define
                        .name
                        .error(format!(
                            "`{name}` is a parameter of `{kernel}`, so a macro of that name would break it"
                        ))
                        .hint(format!(
                            "write `let {name}` instead: a scalar argument takes the value of its name"
                        )));
                }
            }
        }
        Ok(())
    }
}
