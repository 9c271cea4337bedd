//! What can be looked at in a step: the user's expressions, the local arrays and the variables in scope.

use super::navigator::Place;
use crate::diagnostic::Diagnostic;
use crate::results::debug::{Expression, LocalArray, Touch, Value, Variable};

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Expression(&'a Expression),
    /// With its position among the timeline's.
    Local(usize, &'a LocalArray),
    Variable(&'a Variable),
}

/// Finds an entry again in another step or timeline.
#[derive(Clone, PartialEq, Eq)]
pub enum Name {
    Expression(String),
    Local(String),
    Variable(String),
}

impl<'a> Entry<'a> {
    /// The parameters come last, as they seldom change.
    pub fn all(place: &'a Place) -> Vec<Self> {
        let timeline = &*place.timeline;
        let (params, others): (Vec<_>, Vec<_>) =
            timeline.variables_at(place.step).partition(|own| own.is_param);
        let locals = timeline.locals.iter().enumerate().map(|(at, local)| Self::Local(at, local));
        let variables = others.into_iter().chain(params).map(Self::Variable);
        timeline.expressions.iter().map(Self::Expression).chain(locals).chain(variables).collect()
    }

    /// The position of the named one. Where there is none, that of the local array that was last used,
    /// or else that of the newest variable.
    pub fn position(entries: &[Self], name: Option<&Name>, place: &Place) -> usize {
        let so_far = &place.timeline.touches
            [..place.timeline.steps[place.steps_with_calls().end - 1].touches.end as usize];
        let touched = so_far.last().map(|touch| touch.local as usize);
        let named = entries.iter().position(|entry| Some(&entry.name()) == name);
        named
            .or_else(|| {
                entries.iter().position(|entry| matches!(entry, Self::Local(at, _) if Some(*at) == touched))
            })
            .or_else(|| {
                entries.iter().rposition(|entry| matches!(entry, Self::Variable(own) if !own.is_param))
            })
            .unwrap_or(0)
    }

    pub fn name(self) -> Name {
        match self {
            Self::Expression(expression) => Name::Expression(expression.text.clone()),
            Self::Local(_, local) => Name::Local(local.name.to_string()),
            Self::Variable(variable) => Name::Variable(variable.name.to_string()),
        }
    }

    pub fn label(self) -> &'a str {
        match self {
            Self::Expression(expression) => &expression.text,
            Self::Local(_, local) => &local.name,
            Self::Variable(variable) => &variable.name,
        }
    }

    /// `int`, or `local float[16][17]`.
    pub fn type_name(self) -> String {
        match self {
            Self::Expression(expression) => {
                expression.history.types.first().map(ToString::to_string).unwrap_or_default()
            }
            Self::Local(_, local) => {
                let sides: String = local.shape.iter().map(|side| format!("[{side}]")).collect();
                format!("local {}{sides}", local.ty)
            }
            Self::Variable(variable) => variable.type_name.clone(),
        }
    }

    pub fn error(self) -> Option<&'a Diagnostic> {
        if let Self::Expression(expression) = self { expression.error.as_ref() } else { None }
    }

    /// That of a work-item, or of an element of a local array. An expression has none where its names are
    /// out of scope, or for a work-item that is not at the line.
    pub fn value(self, place: &Place, step: usize, index: usize) -> Option<Value> {
        let timeline = &place.timeline;
        match self {
            Self::Expression(expression)
                if expression.error.is_some() || !timeline.is_active(step, index) =>
            {
                None
            }
            Self::Expression(expression) => timeline.evaluated(expression, step, index),
            Self::Local(_, local) => Some(local.value(step, index)),
            Self::Variable(variable) => Some(timeline.value(&variable.history, step, index)),
        }
    }

    /// Whether the work-items that run the step all have the same value, so that a grid would add nothing.
    pub fn is_uniform(self, place: &Place) -> bool {
        let mut values = place
            .timeline
            .active(place.step)
            .iter()
            .map(|&item| self.value(place, place.step, item as usize));
        !matches!(self, Self::Local(..)) && values.next().is_none_or(|first| values.all(|own| own == first))
    }

    /// The outermost first.
    pub fn shape(self, place: &Place) -> Vec<usize> {
        match self {
            Self::Local(_, local) if local.shape.is_empty() => vec![1],
            Self::Local(_, local) => local.shape.clone(),
            // The last group of a range may be smaller than the others.
            _ => place
                .timeline
                .items
                .last()
                .map_or(vec![1], |last| last.local_id.iter().rev().map(|id| id + 1).collect()),
        }
    }
}

/// An access that the statement is about to make to a local array.
pub struct Access {
    pub step: usize,
    pub item: usize,
    pub element: usize,
    pub writes: bool,
}

pub fn accesses(place: &Place, local: usize) -> impl Iterator<Item = Access> {
    let lanes = place.timeline.locals[local].ty.lanes();
    place.steps_with_calls().flat_map(move |step| {
        let touches = place.timeline.touches(step).iter().filter(move |touch| touch.local as usize == local);
        touches.map(move |touch| Access {
            step,
            item: touch.item as usize,
            element: touch.lanes.start as usize / lanes,
            writes: touch.writes,
        })
    })
}

/// Those of the picked work-item.
pub fn own_accesses(place: &Place, local: usize) -> impl Iterator<Item = Access> {
    accesses(place, local).filter(|access| access.item == place.item)
}

/// The step and the work-item that last wrote an element before this step.
pub fn last_write(place: &Place, local: usize, element: usize) -> Option<(usize, Option<usize>)> {
    let array = &place.timeline.locals[local];
    let lanes = element * array.ty.lanes()..(element + 1) * array.ty.lanes();
    let firsts = array.changes[lanes.clone()].iter().flatten().map(|&(from, _)| from as usize);
    let step = firsts.filter(|&from| from <= place.step).max()?.checked_sub(1)?;
    let overlaps =
        |touch: &Touch| (touch.lanes.start as usize) < lanes.end && lanes.start < touch.lanes.end as usize;
    let mut touches = place.timeline.touches(step).iter();
    let write = touches.rfind(|touch| touch.writes && touch.local as usize == local && overlaps(touch));
    Some((step, write.map(|touch| touch.item as usize)))
}
