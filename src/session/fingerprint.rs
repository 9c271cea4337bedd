//! Tells whether what was found out about a variant still holds for one of a later run.

use std::sync::Arc;

use crate::results::VariantResult;
use crate::source::{Code, SourceFile};

/// All that a profile or a check depends on.
pub struct Fingerprint {
    plan: (Option<u64>, u64),
    device: usize,
    code: Arc<Code>,
}

impl Fingerprint {
    pub fn of(variant: &VariantResult) -> Option<Self> {
        Some(Self {
            plan: variant.plan.as_ref()?.identity,
            device: variant.device().index,
            code: variant.code().clone(),
        })
    }

    pub fn fits(&self, variant: &VariantResult) -> bool {
        let (old, new) = (self.code.files(), variant.code().files());
        variant.plan.as_ref().is_some_and(|plan| plan.identity == self.plan)
            && variant.device().index == self.device
            && old.len() == new.len()
            && old.iter().zip(&new).all(|(old, new)| old.name == new.name && code(old).eq(code(new)))
    }
}

/// Its lines of code with their numbers. A plan knows only tokens, but profiles and findings quote lines.
fn code(file: &SourceFile) -> impl Iterator<Item = (usize, &str)> {
    let is_code = |line: &str| !line.is_empty() && !line.starts_with("//");
    file.text.lines().enumerate().filter(move |(_, line)| is_code(line.trim_start()))
}
