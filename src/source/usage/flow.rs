//! Which variables flow into which, within one function and regardless of order.

use foldhash::{HashMap, HashSet};

use super::loops::Loop;
use crate::source::syntax::{ExprId, ExprKind, Function, Tree, VariableId};

pub struct Flow<'a> {
    tree: &'a Tree,
    /// Every value that is assigned to each variable, or stored into it.
    assigned: HashMap<VariableId, Vec<ExprId>>,
    /// For each variable, a bit for each dimension whose global or group id reaches it.
    dimensions: HashMap<VariableId, u8>,
}

/// The variables that an expression takes its value from: `a[i].x + n` takes it from `a` and `n`.
pub fn values(tree: &Tree, id: ExprId) -> impl Iterator<Item = VariableId> {
    tree.value_parts(id).filter_map(|part| tree.as_variable(part))
}

pub fn without_casts(tree: &Tree, mut id: ExprId) -> ExprId {
    while tree.expr(id).kind == ExprKind::Cast {
        id = tree.right(id);
    }
    id
}

/// The dimension, if this is a call such as `get_global_id(1)` to one of `functions`.
pub fn id_call(tree: &Tree, id: ExprId, functions: &[&str]) -> Option<usize> {
    if tree.expr(id).kind != ExprKind::Call || !functions.contains(&tree.token(id).spelling()) {
        return None;
    }
    tree.count(*tree.operands(id).first()?).filter(|&dimension| dimension < 3)
}

/// The `a` of `a[i].x` or `*a`.
pub fn holder(tree: &Tree, mut id: ExprId) -> Option<VariableId> {
    loop {
        id = match tree.expr(id).kind {
            ExprKind::Index => tree.address_in(id),
            ExprKind::Member | ExprKind::Arrow | ExprKind::Deref => tree.right(id),
            _ => return tree.as_variable(id),
        };
    }
}

impl<'a> Flow<'a> {
    pub fn new(tree: &'a Tree, function: &Function) -> Self {
        let mut assigned: HashMap<VariableId, Vec<ExprId>> = HashMap::default();
        for assign in tree.exprs_of(function).filter(|&id| tree.expr(id).kind == ExprKind::Assign) {
            if let Some(variable) = holder(tree, tree.left(assign)) {
                assigned.entry(variable).or_default().push(tree.right(assign));
            }
        }
        let mut flow = Self { tree, assigned, dimensions: HashMap::default() };
        flow.spread_ids();
        flow
    }

    fn spread_ids(&mut self) {
        let tree = self.tree;
        let mut takers: HashMap<VariableId, HashSet<VariableId>> = HashMap::default();
        let mut waiting: Vec<(VariableId, u8)> = Vec::new();
        for (&variable, assigned) in &self.assigned {
            for part in assigned.iter().flat_map(|&value| tree.value_parts(value)) {
                waiting.extend(
                    id_call(tree, part, &["get_global_id", "get_group_id"])
                        .map(|dimension| (variable, 1 << dimension)),
                );
                if let Some(source) = tree.as_variable(part) {
                    takers.entry(source).or_default().insert(variable);
                }
            }
        }
        while let Some((variable, bit)) = waiting.pop() {
            let known = self.dimensions.entry(variable).or_default();
            if *known & bit == 0 {
                *known |= bit;
                waiting.extend(takers.get(&variable).into_iter().flatten().map(|&taker| (taker, bit)));
            }
        }
    }

    /// All the variables that these ones may take their values from, themselves included.
    pub fn sources(&self, variables: impl IntoIterator<Item = VariableId>) -> HashSet<VariableId> {
        let mut found: HashSet<VariableId> = variables.into_iter().collect();
        let mut waiting: Vec<VariableId> = found.iter().copied().collect();
        while let Some(variable) = waiting.pop() {
            let assigned = self.assigned.get(&variable).into_iter().flatten();
            waiting.extend(
                assigned.flat_map(|&value| values(self.tree, value)).filter(|&source| found.insert(source)),
            );
        }
        found
    }

    /// The variables that these parts of a loop's head use, but for its counter.
    pub fn in_head<'l>(
        &self,
        each: &'l Loop,
        parts: impl IntoIterator<Item = &'l ExprId>,
    ) -> Vec<VariableId> {
        let own = each.counter(self.tree);
        parts
            .into_iter()
            .flat_map(|&part| values(self.tree, part))
            .filter(|&variable| Some(variable) != own)
            .collect()
    }

    /// The dimension of the global id that an operand calls for or holds, if it is just one. A row
    /// that is cut out of a flat id is no id.
    pub fn id_dimension(&self, id: ExprId) -> Option<usize> {
        let tree = self.tree;
        let Some(variable) = tree.as_variable(id) else { return id_call(tree, id, &["get_global_id"]) };
        let bits = *self.dimensions.get(&variable).filter(|bits| bits.is_power_of_two())?;
        // Generated code may assign one variable thousands of times, and the first tell enough.
        let mut parts =
            self.assigned.get(&variable)?.iter().flat_map(|&value| tree.value_parts(value)).take(256);
        (!parts.any(|part| tree.is_binary(part, &["/", "%"]))).then_some(bits.ilog2() as usize)
    }

    /// The dimension, if this is just a call of `function`, or a variable that only ever holds one.
    pub fn plain_id(&self, id: ExprId, function: &str) -> Option<usize> {
        let call = match self.tree.as_variable(id) {
            Some(variable) => match self.assigned.get(&variable)?[..] {
                [only] => only,
                _ => return None,
            },
            None => id,
        };
        id_call(self.tree, without_casts(self.tree, call), &[function])
    }
}
