//! Takes the call of a built-in function apart, so that code can come between its arguments and itself.

use super::writer::Writer;
use crate::source::syntax::{ExprId, Type};

pub struct Call {
    pub name: &'static str,
    id: ExprId,
    pub operands: Vec<ExprId>,
    /// The variables that hold the arguments. An image or a sampler cannot be put into one, and is its own text.
    pub args: Vec<String>,
}

impl Call {
    pub fn of(writer: &Writer, id: ExprId) -> Self {
        let (tree, operands) = (writer.tree, writer.tree.operands(id));
        let name_of = |&operand: &ExprId| match tree.type_of(operand) {
            Type::Image | Type::Opaque => writer.plain(operand),
            _ => format!("clplay_arg{}", tree.expr(operand).start),
        };
        Self { name: tree.token(id).spelling(), id, args: operands.iter().map(name_of).collect(), operands }
    }

    /// A variable of this call's own.
    pub fn variable(&self, writer: &Writer, name: &str) -> String {
        format!("clplay_{name}{}", writer.tree.expr(self.id).token)
    }

    /// The call as it was, on the variables.
    pub fn text(&self) -> String {
        format!("{}({})", self.name, self.args.join(", "))
    }

    /// Works out the arguments, and then has `statements` give the value.
    pub fn replace(&self, writer: &mut Writer, statements: &str) {
        let (tree, name) = (writer.tree, writer.tree.expr(self.id).token);
        writer.edits.rewrite(name, "({");
        let mut separator = name + 1;
        for (&operand, arg) in self.operands.iter().zip(&self.args) {
            let start = match tree.type_of(operand) {
                Type::Image | Type::Opaque => {
                    writer.edits.hide(writer.tokens(operand));
                    String::new()
                }
                _ => format!("{} {arg} =", writer.value_type(operand)),
            };
            writer.edits.rewrite(separator, format!("; {start}"));
            separator = tree.expr(operand).end;
        }
        writer.edits.rewrite(separator, format!("; {statements} }})"));
    }
}
