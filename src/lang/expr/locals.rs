//! The names that only a part of an expression has: the counters of sums, and a function's parameters.

use std::rc::Rc;

use super::Expr;

#[derive(Clone)]
pub enum Local<'a> {
    /// The index of its variable.
    Counter(usize),
    /// What the call has passed, and the names that it was written among.
    Argument(&'a Expr, Locals<'a>),
}

#[derive(Clone, Default)]
pub struct Locals<'a> {
    /// The innermost comes last.
    names: Rc<Vec<(&'a str, Local<'a>)>>,
    is_in_function: bool,
}

impl<'a> Locals<'a> {
    pub fn get(&self, name: &str) -> Option<&Local<'a>> {
        self.names.iter().rfind(|(own, _)| *own == name).map(|(_, local)| local)
    }

    pub fn is_in_function(&self) -> bool {
        self.is_in_function
    }

    pub fn with_counter(&self, name: &'a str, index: usize) -> Self {
        let mut locals = self.clone();
        Rc::make_mut(&mut locals.names).push((name, Local::Counter(index)));
        locals
    }

    /// Those of a function's body, which sees none of its caller's.
    pub fn of_call(&self, params: &'a [String], args: &'a [Expr]) -> Self {
        let caller = Self { is_in_function: true, ..self.clone() };
        let names =
            params.iter().zip(args).map(|(param, arg)| (&**param, Local::Argument(arg, caller.clone())));
        Self { names: Rc::new(names.collect()), is_in_function: true }
    }

    /// The name that `expr` is, or that was passed for it. So a function can be given a buffer.
    pub fn name_behind(&self, expr: &'a Expr) -> Option<&'a str> {
        match self.get(expr.name()?) {
            Some(Local::Argument(passed, locals)) => locals.name_behind(passed),
            _ => expr.name(),
        }
    }
}
