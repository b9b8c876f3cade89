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

impl Stepped {
    fn by(who: ConceptId, rule: Option<Rule>) -> Self {
        rule.map_or(Self::TurnEnded(who), |rule| Self::Rule(who, rule))
    }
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
        match self {
            Self::Think { .. } => self.sch_run(system, order, chooser, events),
            Self::Settled if Self::sch_term(system) => Ok(Stepped::Finished),
            Self::Settled => Ok(self.sch_rcvd(system, longest_wait, chooser)),
            Self::Finish { .. } => self.finish_round(system, order, chooser, events),
        }
    }

    /// `Sch_run`: one step of a think round.
    fn sch_run(
        &mut self,
        system: &mut System,
        order: Order,
        chooser: &mut dyn Stepper,
        events: Option<&mut Vec<Event>>,
    ) -> Result<Stepped> {
        let Self::Think { pending, taking, fired } = self else { unreachable!("it is a think round") };
        if let Some(who) = *taking {
            let rule = Turn::new(system, who, chooser, events, &mut Vec::new()).think()?;
            *fired |= rule.is_some();
            *taking = rule.map(|_| who);
            return Ok(Stepped::by(who, rule));
        }
        *taking = next_turn(pending, system, order, chooser);
        if let Some(who) = *taking {
            return Ok(Stepped::Turn(who));
        }
        *self = if *fired {
            Self::finish(system, chooser).unwrap_or_else(|| Self::think(system))
        } else {
            Self::Settled
        };
        Ok(Stepped::RoundEnded)
    }

    /// `Sch_Term`: the run is over if nobody is in an activity.
    fn sch_term(system: &System) -> bool {
        system.concepts().all(|who| system.time_left(who).is_none())
    }

    /// `Sch_rcvd`: the clock moves to the earliest finishing time.
    fn sch_rcvd(&mut self, system: &mut System, longest_wait: Time, chooser: &mut dyn Stepper) -> Stepped {
        let wait = self.wait_ahead(system).expect("somebody is in an activity").min(longest_wait);
        system.wait(wait);
        *self = Self::finish(system, chooser).unwrap_or(Self::Settled);
        Stepped::Waited(wait)
    }

    /// One step of a finish round.
    fn finish_round(
        &mut self,
        system: &mut System,
        order: Order,
        chooser: &mut dyn Stepper,
        events: Option<&mut Vec<Event>>,
    ) -> Result<Stepped> {
        let Self::Finish { pending, taking } = self else { unreachable!("it is a finish round") };
        if let Some(who) = taking.take() {
            return Ok(Stepped::by(who, Turn::new(system, who, chooser, events, &mut Vec::new()).finish()?));
        }
        *taking = next_turn(pending, system, order, chooser);
        if let Some(who) = *taking {
            return Ok(Stepped::Turn(who));
        }
        *self = Self::think(system);
        Ok(Stepped::RoundEnded)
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

/// Takes out whoever goes next.
fn next_turn(
    pending: &mut Vec<ConceptId>,
    system: &System,
    order: Order,
    chooser: &mut dyn Stepper,
) -> Option<ConceptId> {
    let is_free = order == Order::Any && pending.len() > 1;
    let index = if is_free { chooser.next_turn(system, pending) } else { 0 };
    (!pending.is_empty()).then(|| pending.remove(index))
}
