//! The simulator against the unreduced search.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use brahms::explore::limits::{Limit, Limits};
use brahms::explore::space::{Detail, Question, Space};
use brahms::explore::unreduced::Unreduced;
use brahms::semantics::ir::{Order, Properties};
use brahms::semantics::{
    Event, Interest, Level, Moment, Observer, Program, RunOptions, Snapshot, System, Window, load, simulate,
};
use brahms::sim::Seeded;

use super::{MOST_STATES, Outcome, compare_all};
use crate::generator::{Generated, Mode};

const RUN_UNTIL: u64 = 40;
pub const OPTIONS: RunOptions = RunOptions { order: Order::Any, until: Some(RUN_UNTIL), max_rules: 300 };

struct Settled(Vec<Snapshot>);

impl Observer for Settled {
    fn interest(&self) -> Interest {
        Interest::Instants
    }

    fn observe(&mut self, system: &System, moment: Moment, _: &[Event]) -> ControlFlow<()> {
        // The cut may fall in the middle of a wait, which the search takes in one step.
        if matches!(moment, Moment::Settled | Moment::Finished) && system.clock() < RUN_UNTIL {
            self.0.push(system.snapshot());
        }
        ControlFlow::Continue(())
    }
}

fn settled_states(program: &Program, seed: u64) -> Vec<Snapshot> {
    let mut settled = Settled(Vec::new());
    simulate(program, OPTIONS, &mut Seeded::new(seed), &mut settled);
    settled.0
}

pub fn program(generated: &Generated) -> Program {
    let model = load::model_from_text(&generated.model)
        .unwrap_or_else(|errors| panic!("seed {}: {errors}", generated.seed));
    Program::new(model)
}

struct StateLimit;

impl Limits for StateLimit {
    fn exceeded(&self, states: u64, _extra_bytes: u64) -> Option<Limit> {
        (states > MOST_STATES).then_some(Limit::States)
    }
}

/// The unreduced search, unless it is too large.
pub fn explore<'a>(
    program: &'a Program,
    properties: &'a Properties,
    options: &[String],
) -> Option<Unreduced<'a>> {
    let option = |name| options.chunks(2).find(|pair| pair[0] == name).map(|pair| &pair[1]);
    let question = Question {
        program,
        properties,
        settled_only: &[],
        order: option("--order").map_or(Order::Any, |_| Order::Declared),
        until: option("--until").map(|seconds| seconds.parse().unwrap()),
        detail: Detail::Game,
        is_uniform: false,
        every_slot: true,
        alike: None,
        views: None,
    };
    Some(Unreduced::explore(question, &StateLimit, &mut |_| false)).filter(Space::complete)
}

#[test]
fn each_settled_state_of_a_run_is_in_the_unreduced_search() {
    compare_all(Mode::Dynamic, 60, |generated| {
        let (program, properties) = (program(generated), Properties::default());
        let Some(search) = explore(&program, &properties, &[]) else { return Outcome::TooLarge };
        let mut found = HashMap::<Snapshot, HashSet<Vec<Window>>>::new();
        for system in search.settled_states() {
            let (state, times) = without_times(system.snapshot());
            found.entry(state).or_default().insert(times);
        }
        for (seed, settled) in
            (0..8).flat_map(|seed| settled_states(&program, seed).into_iter().map(move |it| (seed, it)))
        {
            // A run draws a duration at once, where the search keeps all that it may still be.
            let (state, times) = without_times(settled);
            let covers = |windows: &Vec<Window>| {
                windows
                    .iter()
                    .zip(&times)
                    .all(|(wide, drawn)| (wide.earliest..=wide.latest).contains(&drawn.latest))
            };
            if !found.get(&state).is_some_and(|all| all.iter().any(covers)) {
                let nearest = found.keys().map(|other| differences(&state, other)).min_by_key(Vec::len);
                return Outcome::Differ(format!(
                    "`run --seed {seed}` settles with {times:?} left, and {nearest:?}"
                ));
            }
        }
        Outcome::Agree
    });
}

fn differences(run: &Snapshot, search: &Snapshot) -> Vec<String> {
    let parts = |state: &Snapshot| {
        let performers = state.performers.iter().map(|part| format!("{part:?}"));
        let facts = state.facts.iter().map(|part| format!("{part:?}"));
        performers.chain(facts).chain([format!("{:?}", state.population)]).collect::<Vec<_>>()
    };
    let differing = parts(run).into_iter().zip(parts(search)).filter(|(run, search)| run != search);
    differing.map(|(run, search)| format!("{run} where the search has {search}")).collect()
}

/// Takes out the time that each activity has left.
fn without_times(mut snapshot: Snapshot) -> (Snapshot, Vec<Window>) {
    fn take_from(level: &mut Level, times: &mut Vec<Window>) {
        for progress in
            level.current.iter_mut().chain(&mut level.set_aside).filter_map(|it| it.progress.as_mut())
        {
            times.push(std::mem::take(&mut progress.left));
            progress.inner.iter_mut().for_each(|inner| take_from(inner, times));
        }
    }
    let mut times = Vec::new();
    for (_, work, left) in &mut snapshot.performers {
        times.extend(left.iter_mut().map(std::mem::take));
        take_from(work, &mut times);
    }
    (snapshot, times)
}
