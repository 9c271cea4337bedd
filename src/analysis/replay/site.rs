//! The places in a guarded copy that can leave an event. Their ids are those of the copy's tree.

use crate::source::syntax::{ExprId, StmtId, StmtKind, Tree, VariableId};

/// A position among the sites of one copy.
pub type SiteId = usize;

/// A call of this, with one argument, stands for an expression whose value the debugger wants.
///
/// It is either a statement of its own, or the left side of a comma in a loop's test. Its event comes
/// before that of the [`Site::Stop`] that it belongs to.
pub const PROBE: &str = "clplay_probe";

#[derive(Clone, Debug)]
pub enum Site {
    Access(AccessSite),
    /// The call of a barrier, or of a function that the whole group must call together.
    Barrier(ExprId),

    // Only a copy for the debugger has the rest.
    /// A statement is about to run, or a loop to make its test. Blocks and empty statements have none.
    Stop(StmtId),
    /// An `if` or a loop has made its test. The value is one byte, 1 if the test holds.
    Test(StmtId),
    /// A `for` is about to run the last part of its head.
    Advance,
    /// A function starts, by its position among the tree's. Each parameter's [`Site::Set`] follows.
    Enter(usize),
    /// A private variable has been given a value, or a part of it has. The value is the whole variable, up
    /// to [`super::LONGEST_VALUE`] bytes. A pointer has the place that it points to instead.
    /// A change through a pointer is a [`Site::Access`].
    Set(VariableId),
    /// The argument of a call of [`PROBE`]. It has a value or a place, like a variable.
    Probe(ExprId),
}

/// One way in which an expression touches memory. `a[i] += 1` has one site, and leaves a read and a write.
#[derive(Clone, Debug)]
pub struct AccessSite {
    /// The object, or the call of a built-in function.
    pub expr: ExprId,
    pub reads: bool,
    pub writes: bool,
    pub kind: AccessKind,
    /// The kernel parameters and the arrays that its pointer can come from. `None` if that is not known.
    pub origins: Option<Vec<VariableId>>,
}

impl AccessSite {
    /// Whether it is an atomic whose result the kernel goes on with.
    pub fn has_used_result(&self, tree: &Tree) -> bool {
        let is_alone = |id| tree.statement(id).kind == StmtKind::Expression && tree.roots(id) == [self.expr];
        let mut statements = tree.functions.iter().flat_map(|function| tree.statements_of(function));
        self.kind == AccessKind::Atomic && self.reads && !statements.any(is_alone)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    /// Also `vload`, `vstore`, and the second result of a function such as `sincos`.
    Plain,
    Atomic,
    /// One side of an async copy. The group's first work-item stands for all.
    Copy,
    /// Its value has the four lanes that the kernel sees.
    Image,
    /// A subscript of an array of known length, which leaves an event only if it is out of range.
    /// The expression is the subscripted one, and the event's [`super::Place`] counts elements.
    Subscript,
}
