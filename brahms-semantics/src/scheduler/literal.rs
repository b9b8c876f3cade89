//! The scheduler exactly as it is stated: every performer takes every turn, and each step is one branch point.

use brahms_model::ir::{ConceptId, Order, Time};

use crate::choice::Stepper;
use crate::error::Result;
use crate::event::{Event, Rule};
use crate::rules::Turn;
use crate::state::System;

/// Where the scheduler is. With a system, it is a whole state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    Think { pending: Vec<ConceptId>, taking: Option<ConceptId>, fired: bool },
    Finish { pending: Vec<ConceptId>, taking: Option<ConceptId> },
    Settled,
}

/// What one step did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stepped {
    /// This performer is to take the next turn.
    Turn(ConceptId),
    Rule(ConceptId, Rule),
    /// The performer had no rule left to fire.
    TurnEnded(ConceptId),
    /// A round is over, and the position is the start of the next, or settled.
    RoundEnded,
    /// The clock advanced. The position is a finish round, or still settled if nobody is due.
    Waited(Time),
    /// It is settled and nobody is in an activity, so nothing changed.
    Finished,
}

impl Position {
    /// The start of a think round, which is how a run starts.
    pub fn think(system: &System) -> Self {
        let pending = system.concepts().filter(|&who| system.takes_turns(who)).collect();
        Self::Think { pending, taking: None, fired: false }
    }

    /// The time that the next step would wait, if it is settled and any performer is in an activity.
    pub fn wait_ahead(&self, system: &System) -> Option<Time> {
        let left = system.concepts().filter_map(|who| system.time_left(who));
        left.map(|left| left.earliest).min().filter(|_| *self == Self::Settled)
    }

    /// Takes one step. A wait lasts at most `longest_wait`, which must be above 0.
    pub fn step(
        &mut self,
        system: &mut System,
        order: Order,
        longest_wait: Time,
        chooser: &mut dyn Stepper,
        events: Option<&mut Vec<Event>>,
    ) -> Result<Stepped> {
        Ok(match self {
            Self::Think { taking: taking @ Some(_), fired, .. } => {
                let who = taking.unwrap_or(ConceptId(0));
                let rule = Turn::new(system, who, chooser, events).think()?;
                *fired |= rule.is_some();
                *taking = rule.map(|_| who);
                rule.map_or(Stepped::TurnEnded(who), |rule| Stepped::Rule(who, rule))
            }
            Self::Finish { taking: taking @ Some(_), .. } => {
                let who = taking.take().unwrap_or(ConceptId(0));
                let rule = Turn::new(system, who, chooser, events).finish()?;
                rule.map_or(Stepped::TurnEnded(who), |rule| Stepped::Rule(who, rule))
            }
            Self::Think { pending, taking, .. } | Self::Finish { pending, taking } if !pending.is_empty() => {
                let free = order == Order::Any && pending.len() > 1;
                let who = pending.remove(if free { chooser.next_turn(system, pending) } else { 0 });
                *taking = Some(who);
                Stepped::Turn(who)
            }
            Self::Think { fired: false, .. } => {
                *self = Self::Settled;
                Stepped::RoundEnded
            }
            Self::Think { fired: true, .. } => {
                *self = Self::finish(system, chooser).unwrap_or_else(|| Self::think(system));
                Stepped::RoundEnded
            }
            Self::Finish { .. } => {
                *self = Self::think(system);
                Stepped::RoundEnded
            }
            Self::Settled => {
                let Some(wait) = self.wait_ahead(system).map(|wait| wait.min(longest_wait)) else {
                    return Ok(Stepped::Finished);
                };
                system.wait(wait);
                *self = Self::finish(system, chooser).unwrap_or(Self::Settled);
                Stepped::Waited(wait)
            }
        })
    }

    /// The start of a finish round, if any performer turns out to be due.
    fn finish(system: &mut System, chooser: &mut dyn Stepper) -> Option<Self> {
        for who in system.concepts() {
            if let Some(odds) = system.odds_of_ending(who) {
                let over = chooser.is_over(system, who, odds);
                system.reveal(who, over);
            }
        }
        let pending: Vec<_> = system.concepts().filter(|&who| system.is_due(who)).collect();
        (!pending.is_empty()).then_some(Self::Finish { pending, taking: None })
    }
}
