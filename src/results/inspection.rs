//! What `check` has looked for in one variant.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inspection {
    pub has_findings: bool,
    /// Whether clplay's own checker has found a race.
    pub has_race: bool,
    pub covers_races: bool,
    /// In any address space.
    pub covers_uninitialized: bool,
    pub covers_unwritten_local_memory: bool,
    /// Whether some work-groups, launches or accesses were left out, or taken on trust.
    pub is_partial: bool,
}

impl Inspection {
    /// Whether clplay's own checker has covered all of the variant, and found nothing.
    pub fn is_clean(self) -> bool {
        self.covers_races && !self.is_partial && !self.has_findings
    }
}
