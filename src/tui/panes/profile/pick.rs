//! Which row of the table is picked. Row 0 is the whole variant, and each later one a line.

use crate::diagnostic::Location;
use crate::results::profile::{LineProfile, Profile};

#[derive(Default)]
pub enum Pick {
    #[default]
    Worst,
    WholeVariant,
    /// It stays from one variant or save to the next, as long as they have the line.
    Line(Location),
}

impl Pick {
    pub fn row(&self, profile: &Profile) -> usize {
        let line = match self {
            Self::WholeVariant => None,
            Self::Worst => worst_line(profile),
            Self::Line(at) => same_line(profile, at).or_else(|| worst_line(profile)),
        };
        line.map_or(0, |at| at + 1)
    }

    pub fn line<'a>(&self, profile: &'a Profile) -> Option<&'a LineProfile> {
        profile.lines.get(self.row(profile).checked_sub(1)?)
    }
}

/// The line with the worst advice, or else the hottest, with those that have a picture first.
fn worst_line(profile: &Profile) -> Option<usize> {
    let lines = || profile.lines.iter().enumerate();
    let advised =
        profile.advice.iter().find_map(|advice| lines().find(|(_, line)| line.at.is_on_line_of(&advice.at)));
    let rank = |line: &LineProfile| f64::from(u8::from(!line.accesses.is_empty())) + line.heat;
    let (at, _) = advised.or_else(|| lines().max_by(|(_, a), (_, b)| rank(a).total_cmp(&rank(b))))?;
    Some(at)
}

/// An edit may have moved the line, or changed its text.
fn same_line(profile: &Profile, at: &Location) -> Option<usize> {
    let find = |is_same: &dyn Fn(&Location) -> bool| profile.lines.iter().position(|line| is_same(&line.at));
    find(&|own| own.is_on_line_of(at) && own.text == at.text)
        .or_else(|| find(&|own| own.text == at.text))
        .or_else(|| find(&|own| own.is_on_line_of(at)))
}
