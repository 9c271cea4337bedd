//! Takes an access apart, since a vector's lane has no address.

use crate::source::syntax::{ExprId, ExprKind, Tree, Type};

/// An access, taken apart into an object in memory and what is picked out of that.
pub struct Part {
    /// The object, or the `->` that follows a pointer to it.
    pub holder: ExprId,
    /// Such as `.cell.position`.
    pub fields: String,
    /// What then picks from a vector, such as `.hi` and `[k]`.
    pub swizzles: Vec<ExprId>,
    /// `None` for all of the last field, and where only the run can tell which.
    pub lanes: Option<Lanes>,
}

pub struct Lanes {
    /// At least one, each once and in the order of memory.
    pub picked: Vec<usize>,
    /// Of one, in bytes.
    pub size: usize,
}

impl Part {
    pub fn of(tree: &Tree, access: ExprId) -> Self {
        // Each step, with the type that it picks from.
        let (mut holder, mut steps) = (access, Vec::new());
        loop {
            let inner = match tree.expr(holder).kind {
                ExprKind::Member => tree.right(holder),
                ExprKind::Index if matches!(tree.type_of(tree.left(holder)), Type::Number(_, 2..)) => {
                    tree.left(holder)
                }
                ExprKind::Arrow => {
                    let pointee = tree.types.pointee(tree.expr(tree.right(holder)).ty).unwrap_or_default();
                    steps.push((holder, tree.types.get(pointee)));
                    break;
                }
                _ => break,
            };
            steps.push((holder, tree.type_of(inner)));
            holder = inner;
        }
        steps.reverse();
        let first_lane = steps.iter().position(|(_, from)| matches!(from, Type::Number(..)));
        let (fields, swizzles) = steps.split_at(first_lane.unwrap_or(steps.len()));
        let fields = fields.iter().map(|&(step, _)| format!(".{}", tree.token(step).spelling())).collect();
        let lanes = Lanes::of(tree, swizzles);
        Self { holder, fields, swizzles: swizzles.iter().map(|&(step, _)| step).collect(), lanes }
    }
}

impl Lanes {
    fn of(tree: &Tree, steps: &[(ExprId, Type)]) -> Option<Self> {
        let &(_, Type::Number(scalar, count)) = steps.first()? else { return None };
        let mut lanes: Vec<usize> = (0..count).collect();
        for &(step, _) in steps {
            let picked = match tree.expr(step).kind {
                ExprKind::Index => vec![tree.count(tree.right(step))?],
                _ => swizzle(tree.token(step).spelling(), lanes.len())?,
            };
            lanes = picked.into_iter().filter_map(|lane| lanes.get(lane).copied()).collect();
        }
        lanes.sort_unstable();
        lanes.dedup();
        (!lanes.is_empty()).then_some(Self { picked: lanes, size: scalar.size() })
    }
}

/// The lanes that `.xy`, `.s01` or `.hi` picks of so many.
fn swizzle(name: &str, lanes: usize) -> Option<Vec<usize>> {
    let (all, half) = (0..lanes.next_power_of_two(), lanes.div_ceil(2));
    match (name, name.strip_prefix(['s', 'S'])) {
        ("lo", _) => Some(all.take(half).collect()),
        ("hi", _) => Some(all.skip(half).collect()),
        ("even" | "odd", _) => Some(all.skip(usize::from(name == "odd")).step_by(2).collect()),
        (_, Some(digits)) => digits.chars().map(|digit| Some(digit.to_digit(16)? as usize)).collect(),
        _ => name.chars().map(|letter| "xyzw".find(letter).or("rgba".find(letter))).collect(),
    }
}
