//! Plays the rounds of a `repeat`: keeps the place, and asks the engine for the frames that it lacks.

use std::sync::Arc;
use std::time::Duration;

use super::shown::{Cursor, followed_buffer};
use super::still::{Reel, Still};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Plan, Rounds};
use crate::results::{Animation, FrameQuery, VariantResult};
use crate::session::Command;
use crate::tui::panes::origin::{self, Origin};
use crate::tui::state::State;

/// The place that stays with the last round, however many there are after a save.
pub const END: usize = usize::MAX;
/// An animation plays in about this time, as far as the frame times allow.
const PLAYING_TIME: Duration = Duration::from_secs(6);
const SHORTEST_FRAME: Duration = Duration::from_millis(33);
const LONGEST_FRAME: Duration = Duration::from_millis(400);
const JUMPS: usize = 10;

#[derive(Default)]
pub struct Player {
    /// The round that the user wants. A run with fewer shows its last.
    place: usize,
    pub is_playing: bool,
    reel: Option<Reel>,
    still: Option<Still>,
    /// One query at a time, so that memory is bounded and quick keys do not pile up runs.
    waiting: Option<(Origin, FrameQuery)>,
    refusal: Option<Diagnostic>,
}

/// The selected variant's plan, if it has rounds.
pub fn plan_with_rounds(state: &State) -> Result<&Arc<Plan>> {
    let plan = state.variant().and_then(|variant| variant.plan.as_ref());
    let plan = plan.ok_or_else(|| Diagnostic::note("this variant has not run yet"))?;
    if !Rounds::exist_in(&plan.timed) {
        let note = Diagnostic::note("this variant has no rounds to play");
        return Err(note.hint("the sample heat has a `repeat`"));
    }
    Ok(plan)
}

impl Player {
    pub fn at(place: usize) -> Self {
        Self { place, ..Self::default() }
    }

    /// That of another variant stays only until the selected one's is there.
    pub fn still(&self, state: &State) -> Option<&Still> {
        self.still.as_ref().filter(|still| self.waiting.is_some() || still.origin.is_selected(state))
    }

    pub fn query(&self) -> Option<&FrameQuery> {
        self.waiting.as_ref().map(|(_, query)| query)
    }

    /// At the end, it starts again.
    pub fn play_or_pause(&mut self) {
        self.is_playing ^= true;
        if self.is_playing && self.place >= self.reel.as_ref().map_or(END, Reel::reach) {
            self.place = 0;
        }
    }

    pub fn go_to(&mut self, round: usize) {
        self.is_playing = false;
        self.place = match &self.reel {
            Some(reel) if round >= reel.animation.rounds.last() => END,
            _ => round,
        };
    }

    pub fn step(&mut self, step: isize) {
        match &self.reel {
            Some(reel) => self.go_to(self.place.min(reel.reach()).saturating_add_signed(step)),
            None if self.place == END => self.go_to(END),
            None => self.go_to(self.place.saturating_add_signed(step)),
        }
    }

    pub fn jump(&mut self, step: isize) {
        self.go_to_kept(|at, count| at.saturating_add_signed(step * (count / JUMPS).max(1) as isize));
    }

    /// `share` is from 0 to 1.
    pub fn scrub(&mut self, share: f64) {
        let last = self.reel.as_ref().map_or(0, |reel| reel.animation.rounds.last());
        let stride = self.reel.as_ref().map_or(1, |reel| reel.animation.stride);
        self.go_to_kept(|_, _| (share * last.div_ceil(stride) as f64).round() as usize);
    }

    /// `pick` takes the position among the kept frames and their number, and gives another position.
    fn go_to_kept(&mut self, pick: impl FnOnce(usize, usize) -> usize) {
        let Some(reel) = &self.reel else { return };
        let frames = &reel.animation.frames;
        let position = pick(reel.position_of(self.place), frames.len());
        self.go_to(frames[position.min(frames.len() - 1)].round);
    }

    /// Drawing takes time from a CPU device, so nothing plays until the run's samples are taken.
    pub fn frame_time(&self, state: &State) -> Option<Duration> {
        let reel = self.reel.as_ref().filter(|_| self.is_playing && state.latest.is_finished())?;
        let time = PLAYING_TIME / reel.animation.frames.len() as u32;
        Some(time.clamp(SHORTEST_FRAME, LONGEST_FRAME))
    }

    /// It waits for the picture of the last frame, so a slow one is late but not left out.
    pub fn advance(&mut self, state: &State) {
        if self.frame_time(state).is_some() && state.background.is_idle() {
            self.go_to_kept(|at, _| at + 1);
            self.is_playing = self.reel.as_ref().is_some_and(|reel| self.place < reel.reach());
        }
    }

    /// The server drops a query when another run begins.
    pub fn forget_query(&mut self) {
        self.waiting = None;
    }

    pub fn receive(&mut self, variant: &VariantResult, query: &FrameQuery, answer: &Result<Arc<Animation>>) {
        let answered = self.waiting.take_if(|(_, asked)| asked.id == query.id);
        let Some(((origin, _), plan)) = answered.zip(variant.plan.clone()) else { return };
        match (answer, query.round, &mut self.reel) {
            (Err(refusal), ..) => self.refusal = Some(refusal.clone()),
            (Ok(single), Some(_), Some(reel)) => {
                reel.scale = reel.scale.merge(single.summary);
                self.still = Some(reel.still(&single.frames[0]));
            }
            (Ok(animation), ..) => {
                let (buffer, scale) = (query.buffer.clone(), animation.summary);
                self.reel = Some(Reel { origin, plan, buffer, animation: animation.clone(), scale });
            }
        }
    }

    /// Shows the wanted round, or else gives the command that will bring it. An error ends the playing.
    pub fn refresh(&mut self, state: &State, cursor: &Cursor) -> Result<Option<Command>> {
        if let Some(refusal) = self.refusal.take() {
            return Err(refusal);
        }
        let Some((variant, origin)) = origin::replayable(state).filter(|_| self.waiting.is_none()) else {
            self.show_place();
            return Ok(None);
        };
        let buffer = followed_buffer(variant, plan_with_rounds(state)?, cursor);
        self.reel.take_if(|reel| !reel.origin.is(&origin) || reel.buffer != buffer);
        let round = self.show_place();
        if self.reel.is_some() && round.is_none() {
            return Ok(None);
        }
        let query = FrameQuery { id: fastrand::u64(..), buffer, round };
        self.waiting = Some((origin, query.clone()));
        Ok(Some(Command::Frames(variant.clone(), Box::new(query))))
    }

    /// Gives the wanted round if the reel has left it out. Another frame stands in for it.
    fn show_place(&mut self) -> Option<usize> {
        let reel = self.reel.as_ref()?;
        let round = self.place.min(reel.reach());
        let on_show = self.still.as_ref().filter(|still| reel.has_made(still)).map(|still| still.round);
        if on_show == Some(round) {
            return None;
        }
        let kept = &reel.animation.frames[reel.position_of(round)];
        if kept.round == round || on_show.is_none() {
            self.still = Some(reel.still(kept));
        }
        (kept.round != round).then_some(round)
    }
}
