//! A chooser that goes every way in turn.

use brahms_model::ir::{ConceptId, Time};

use crate::choice::{Chooser, Draw, FreeChoice, RandomDuration, Stepper};
use crate::state::System;

/// Run a step with it, then run the same step again from the same state for as long as
/// [`Enumerator::advance`] is true. Within one step, only a host's free choice can follow a draw.
#[derive(Clone, Debug, Default)]
pub struct Enumerator {
    asked: Vec<Asked>,
    position: usize,
}

/// One question, and the answer now being tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Asked {
    pub topic: Topic,
    pub options: u64,
    pub answer: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Order,
    FreeChoice(ConceptId),
    /// Answer 0 is success, with these odds.
    Draw(f64),
    /// The answer is the seconds above the minimum.
    Duration,
    /// Answer 0 is that the hidden duration is over, with these odds.
    Over(ConceptId, f64),
}

impl Asked {
    /// The odds of this answer; `None` for a free choice.
    pub fn odds(&self) -> Option<f64> {
        match self.topic {
            Topic::Order | Topic::FreeChoice(_) => None,
            Topic::Draw(odds) | Topic::Over(_, odds) => {
                Some(if self.answer == 0 { odds } else { 1.0 - odds })
            }
            Topic::Duration => Some(1.0 / self.options as f64),
        }
    }

    /// The draws with which some questions begin.
    pub fn draws(asked: &[Self]) -> &[Self] {
        &asked[..asked.iter().take_while(|it| it.odds().is_some()).count()]
    }

    pub fn free_choices(asked: &[Self]) -> &[Self] {
        &asked[..asked.iter().take_while(|it| it.odds().is_none()).count()]
    }
}

impl Enumerator {
    /// The questions of the last step.
    pub fn asked(&self) -> &[Asked] {
        &self.asked
    }

    /// Moves to the next list of answers. When none is left it is false, and ready for another step.
    pub fn advance(&mut self) -> bool {
        self.position = 0;
        while let Some(last) = self.asked.last_mut() {
            last.answer += 1;
            if last.answer < last.options {
                return true;
            }
            self.asked.pop();
        }
        false
    }

    fn ask(&mut self, topic: Topic, options: u64) -> u64 {
        if self.position == self.asked.len() {
            self.asked.push(Asked { topic, options, answer: 0 });
        }
        self.position += 1;
        self.asked[self.position - 1].answer
    }
}

impl Chooser for Enumerator {
    fn choose(&mut self, _system: &System, choice: &FreeChoice) -> usize {
        self.ask(Topic::FreeChoice(choice.who), choice.options.len() as u64) as usize
    }

    fn chance(&mut self, _system: &System, draw: &Draw) -> bool {
        self.ask(Topic::Draw(draw.odds), 2) == 0
    }

    fn duration(&mut self, _system: &System, duration: &RandomDuration) -> Option<Time> {
        (!duration.can_hide)
            .then(|| duration.min + self.ask(Topic::Duration, duration.max - duration.min + 1))
    }
}

impl Stepper for Enumerator {
    fn next_turn(&mut self, _system: &System, pending: &[ConceptId]) -> usize {
        self.ask(Topic::Order, pending.len() as u64) as usize
    }

    fn is_over(&mut self, _system: &System, who: ConceptId, odds: f64) -> bool {
        self.ask(Topic::Over(who, odds), 2) == 0
    }
}
