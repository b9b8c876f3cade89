//! Following a strategy in a simulated run.
//!
//! A strategy names states of the literal scheduler, in which every performer takes every turn and a random
//! duration is hidden until it ends. So each round is first rehearsed there, and the run is then given the
//! same order of turns and the same answers. The rehearsal learns of a duration only when it is over.

use std::collections::{HashMap, VecDeque};

use brahms_model::ir::{ConceptId, Time};
use brahms_model::program::Program;
use brahms_semantics::{
    Chooser, Draw, FreeChoice, Position, RandomDuration, Ranker, RoundKind, RunOptions, Stepped, Stepper,
    System,
};

use super::{Choice, Situation, Strategy, Table};

/// What one run follows.
#[derive(Clone, Copy)]
struct Orders<'a> {
    tables: &'a [Table],
    latest_time: Time,
}

impl Orders<'_> {
    fn table(&self, choice: &Choice) -> Option<&Table> {
        self.tables.iter().find(|table| table.choice == *choice)
    }
}

/// A chooser that follows a strategy, and leaves chance and all other choices to another.
pub struct Follower<'a, R> {
    orders: Orders<'a>,
    options: RunOptions,
    otherwise: R,
    /// Until the run meets an error or diverges.
    rehearsal: Option<(System<'a>, Position)>,
    has_begun: bool,
    /// What is still to be answered in this round.
    answers: VecDeque<u64>,
    ranks: HashMap<ConceptId, u32>,
}

impl<'a, R: Ranker> Follower<'a, R> {
    /// For one run, whose seed settles any toss.
    pub fn new(
        strategy: &'a Strategy,
        seed: u64,
        program: &'a Program,
        options: RunOptions,
        otherwise: R,
    ) -> Self {
        let system = System::new(program);
        let position = Position::think(&system);
        let (answers, ranks) = Default::default();
        Self {
            orders: Orders { tables: strategy.tables_for(seed), latest_time: strategy.latest_time },
            options,
            otherwise,
            rehearsal: Some((system, position)),
            has_begun: false,
            answers,
            ranks,
        }
    }

    /// Catches up with the run, and goes through the round that it is about to begin.
    fn rehearse(&mut self, run: &System) -> Option<()> {
        let (mut system, mut position) = self.rehearsal.take()?;
        let mut step = |position: &mut Position| {
            let longest_wait = (run.clock() - system.clock()).max(1);
            let (orders, otherwise, answers) = (self.orders, &mut self.otherwise, &mut self.answers);
            let mut prompter = Prompter { orders, otherwise, answers, run, position: position.clone() };
            let stepped =
                position.step(&mut system, self.options.order, longest_wait, &mut prompter, None).ok()?;
            (stepped != Stepped::Finished && system.clock() <= run.clock()).then_some(stepped)
        };
        if std::mem::replace(&mut self.has_begun, true) {
            step(&mut position)?;
            while position == Position::Settled {
                step(&mut position)?;
            }
        }
        let mut rules_in_turn = 0;
        while let Position::Think { pending, taking, .. } | Position::Finish { pending, taking } = &position
            && (taking.is_some() || !pending.is_empty())
        {
            rules_in_turn += 1;
            if let Stepped::Turn(who) = step(&mut position)? {
                self.ranks.insert(who, self.ranks.len() as u32);
                rules_in_turn = 0;
            }
            if rules_in_turn > self.options.max_rules {
                return None;
            }
        }
        self.rehearsal = Some((system, position));
        Some(())
    }
}

impl<R: Ranker> Ranker for Follower<'_, R> {
    fn round(&mut self, system: &System, kind: RoundKind) {
        self.otherwise.round(system, kind);
        self.answers.clear();
        self.ranks.clear();
        self.rehearse(system);
    }

    fn rank(&mut self, _system: &System, who: ConceptId) -> u32 {
        self.ranks.get(&who).copied().unwrap_or(u32::MAX)
    }
}

impl<R: Ranker> Chooser for Follower<'_, R> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        self.answers.pop_front().map_or_else(|| self.otherwise.choose(system, choice), |it| it as usize)
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        self.answers.pop_front().map_or_else(|| self.otherwise.chance(system, draw), |it| it == 1)
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let rehearsed = if duration.can_hide { None } else { self.answers.pop_front() };
        rehearsed.or_else(|| self.otherwise.duration(system, duration))
    }
}

/// Answers the questions of one step of the rehearsal.
struct Prompter<'s, 'p, R> {
    orders: Orders<'s>,
    otherwise: &'s mut R,
    answers: &'s mut VecDeque<u64>,
    run: &'s System<'p>,
    position: Position,
}

impl<R: Ranker> Chooser for Prompter<'_, '_, R> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        let situation = || Situation::at_frame(system, &self.position, self.orders.latest_time, choice);
        let pick = self.orders.table(&Choice::of_frame(system, choice)).and_then(|it| it.pick(&situation()));
        let pick = pick.unwrap_or_else(|| self.otherwise.choose(system, choice));
        self.answers.push_back(pick as u64);
        pick
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        let succeeds = self.otherwise.chance(system, draw);
        self.answers.push_back(succeeds.into());
        succeeds
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let length = if duration.can_hide { None } else { self.otherwise.duration(system, duration) };
        self.answers.extend(length);
        length
    }
}

impl<R: Ranker> Stepper for Prompter<'_, '_, R> {
    fn next_turn(&mut self, system: &System, pending: &[ConceptId]) -> usize {
        let situation = || Situation::at_turn(system, &self.position, self.orders.latest_time, pending);
        let pick = self.orders.table(&Choice::Turn).and_then(|table| table.pick(&situation()));
        let lowest_rank =
            || (0..pending.len()).min_by_key(|&index| self.otherwise.rank(system, pending[index]));
        pick.or_else(lowest_rank).unwrap_or(0)
    }

    fn is_over(&mut self, system: &System, who: ConceptId, _odds: f64) -> bool {
        system.clock() == self.run.clock() && self.run.is_due(who)
    }
}
