//! In a rehearsal, the activities whose length a search by zones left open, though a `when(N)` looks at them.
//!
//! Each length is one more unknown of the timing: a stretch past the last instant of the path.

use std::ops::Range;

use brahms_model::ir::{ConceptId, Time};
use brahms_semantics::{Level, Marks, System, Window};

use super::timing::{self, Constraint};

#[derive(Default)]
pub(super) struct OpenLengths(Vec<OpenLength>);

struct OpenLength {
    window: Window,
    /// Its place among the answers.
    answer: (usize, usize),
    /// Between which instants its parts have run.
    spent: Vec<Range<usize>>,
}

/// The time from one look to the next.
#[derive(Clone, Copy)]
pub(super) struct Part {
    length: usize,
    /// How much of the whole is spent at its end.
    percent: u8,
}

/// From this length on, the looks come in the same order. The rest of an open length's window tells its number.
const LONG_ENOUGH: Time = 100;

impl OpenLengths {
    /// The performer has just begun one.
    pub fn begin(&mut self, system: &mut System, who: ConceptId, answer: (usize, usize)) {
        fn running(level: &mut Level) -> Option<&mut Marks> {
            let progress = level.current.as_mut()?.progress.as_mut()?;
            match &mut progress.inner {
                Some(inner) => running(inner),
                None => progress.marks.as_deref_mut(),
            }
        }
        let mut work = system.performer(who).work.clone();
        let Some(marks) = running(&mut work) else { return };
        let number = Window { earliest: LONG_ENOUGH, latest: LONG_ENOUGH + 1 + self.0.len() as Time };
        self.0.push(OpenLength {
            window: std::mem::replace(&mut marks.duration, number),
            answer,
            spent: Vec::new(),
        });
        system.restore_work(who, &work);
    }

    /// The one that the performer is in.
    pub fn part(system: &System, who: ConceptId) -> Option<Part> {
        let marks = system.innermost_workframe(who)?.progress.as_ref()?.marks.as_ref()?;
        Some(Part { length: number(marks)?, percent: marks.next })
    }

    pub fn under_way(system: &System) -> Vec<usize> {
        let begun = system.concepts().flat_map(|who| system.performer(who).work.begun());
        begun.filter_map(|progress| number(progress.marks.as_ref()?)).collect()
    }

    pub fn window(&self, part: Part) -> Window {
        self.0[part.length].window
    }

    /// That all spent so far is the part's share of the length, rounded down; or if it is not over, at most that, or less.
    pub fn spend(
        &mut self,
        part: Part,
        stretches: &[Range<usize>],
        is_over: bool,
        outlasts: bool,
        instants: usize,
    ) -> Constraint {
        let spent = &mut self.0[part.length].spent;
        spent.extend_from_slice(stretches);
        // In lowest terms, the solver has less to round.
        let whole = (1..=100).find(|whole| whole * i64::from(part.percent) % 100 == 0).unwrap_or(100);
        let share = whole * i64::from(part.percent) / 100;
        let least = if outlasts { whole as Time } else { 0 };
        let most = if is_over { whole as Time - 1 } else { Time::MAX };
        Constraint::sum(&[(share, &unknown(part.length, instants)), (-whole, spent)], least, most)
    }

    pub fn same(one: usize, other: usize, instants: usize) -> Constraint {
        Constraint::sum(&[(1, &unknown(one, instants)), (-1, &unknown(other, instants))], 0, 0)
    }

    /// One for each length.
    pub fn bounds(&self, instants: usize) -> Vec<Constraint> {
        let each = self.0.iter().enumerate();
        each.map(|(index, it)| {
            Constraint::sum(&[(1, &unknown(index, instants))], it.window.earliest, it.window.latest)
        })
        .collect()
    }

    /// Each one's place among the answers, with its seconds.
    pub fn solved(&self, times: &[Time], instants: usize) -> impl Iterator<Item = ((usize, usize), Time)> {
        self.0
            .iter()
            .enumerate()
            .map(move |(index, it)| (it.answer, timing::length(&unknown(index, instants), times)))
    }
}

fn number(marks: &Marks) -> Option<usize> {
    (marks.duration.latest - marks.duration.earliest).checked_sub(1).map(|number| number as usize)
}

fn unknown(length: usize, instants: usize) -> [Range<usize>; 1] {
    std::array::from_fn(|_| instants + length - 1..instants + length)
}
