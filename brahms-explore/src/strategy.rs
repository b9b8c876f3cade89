//! An optimal strategy, put into the fewest words that tell its situations apart.
//!
//! It comes from the unreduced search, whose states a follower meets exactly.

use std::collections::BTreeMap;

use brahms_model::ir::{Atom, AtomId, ConceptId, Formula, Properties, Property, Time};
use brahms_semantics::{Chooser, Draw, FreeChoice, Position, RandomDuration, Stepper, System};
use brahms_sim::strategy::{ABSENT, Choice, Row, Situation, Strategy, Table, Toss};
use brahms_syntax::Diagnostic;
use rustc_hash::FxHashMap;

use crate::graph::NodeId;
use crate::interner::Interner;
use crate::limits::{Limit, Limits, Pace};
use crate::quantities::{Doubt, Query, Way};
use crate::space::{Question, Space};
use crate::unreduced::Unreduced;

#[derive(Debug)]
pub enum NoStrategy {
    Refused(Diagnostic),
    Stopped(Limit),
}

/// Refuses a query whose best choices no table can hold.
pub fn check(properties: &Properties, index: usize, query: &Query) -> Result<(), Diagnostic> {
    query
        .has_no_strategy()
        .map_or(Ok(()), |(cause, hint)| Err(refusal(&properties.properties[index], cause).with_hint(hint)))
}

fn refusal(property: &Property, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("no strategy can be saved for `{}`: {cause}", property.name))
        .with_label(property.span, "this query")
}

/// The query is the one prepared from the property at `index`.
pub fn find(
    question: Question,
    index: usize,
    query: &Query,
    limits: &dyn Limits,
) -> Result<Strategy, NoStrategy> {
    check(question.properties, index, query).map_err(NoStrategy::Refused)?;
    let property = &question.properties.properties[index];
    let properties = only_atoms_of(property, question.properties);
    let question = Question { properties: &properties, is_uniform: false, ..question };
    let search = Unreduced::explore(question, limits, &mut |_| false);
    search.limit().map_or(Ok(()), |limit| Err(NoStrategy::Stopped(limit)))?;
    let (answer, ways) = query.solve_with_strategy(search.graph(), limits);
    answer.limit.map_or(Ok(()), |limit| Err(NoStrategy::Stopped(limit)))?;
    let (Some(value), Some(first)) = (answer.value, ways.first()) else {
        let cause = answer.doubt.map_or("it has no finite value", Doubt::text);
        return Err(NoStrategy::Refused(refusal(property, cause)));
    };
    let tables = |way: &Way| tables(&search, way, property, &Pace::new(limits));
    let toss = ways.get(1).map(|way| Ok(Toss { odds: way.odds, tables: tables(way)? })).transpose()?;
    Ok(Strategy {
        format: if toss.is_some() { Strategy::FORMAT } else { Strategy::FORMAT_WITHOUT_A_TOSS },
        model: question.program.model().fingerprint.get().to_owned(),
        query: property.text.clone(),
        value,
        order: question.order,
        latest_time: search.latest_time(),
        tables: tables(first)?,
        toss,
    })
}

fn tables(search: &Unreduced, way: &Way, property: &Property, pace: &Pace) -> Result<Vec<Table>, NoStrategy> {
    let refuse = |cause, hint| NoStrategy::Refused(refusal(property, cause).with_hint(hint));
    let (mut lessons, mut picks) = (BTreeMap::<Choice, Lessons>::new(), FxHashMap::default());
    for &(node, pick) in &way.choices {
        if picks.insert(node, pick).is_some_and(|other| other != pick) {
            return Err(refuse(
                "a choice depends on whether one objective is decided, which needs memory",
                Query::REMEMBER,
            ));
        }
        if let Some((choice, situation)) = ask(search, node) {
            pace.step(situation.aspects.len()).map_err(NoStrategy::Stopped)?;
            lessons.entry(choice).or_default().add(&situation, pick);
        }
    }
    let table = |(choice, lessons): (Choice, Lessons)| {
        let rows = lessons.rows(&choice, (0..lessons.examples.len()).collect())?;
        Some(Table { choice, rows })
    };
    lessons.into_iter().map(table).collect::<Option<_>>().ok_or_else(|| {
        refuse(
            "two situations that need different choices have the same words",
            "give frames, concepts and symbols names of their own",
        )
    })
}

/// The atoms of other properties could bring the clock into every situation.
fn only_atoms_of(property: &Property, properties: &Properties) -> Properties {
    let read = Vec::from_iter(property.formulas().into_iter().flat_map(Formula::atoms));
    let mut properties = properties.clone();
    for (named, index) in properties.atoms.iter_mut().zip(0..) {
        if !read.contains(&AtomId(index)) {
            named.atom = Atom::Settled;
        }
    }
    properties
}

/// The free choice at a node, as a follower meets it.
fn ask(search: &Unreduced, node: NodeId) -> Option<(Choice, Situation)> {
    let (mut system, mut position, answers) = search.origin(node)?;
    let mut listener =
        Listener { answers, position: position.clone(), latest_time: search.latest_time(), heard: None };
    // The step may go on to meet an error, but by then it has asked.
    let _ = search.step(&mut system, &mut position, &mut listener, None);
    listener.heard
}

/// Gives the answers so far, and notes the next question.
struct Listener<'a> {
    answers: &'a [u64],
    position: Position,
    latest_time: Time,
    heard: Option<(Choice, Situation)>,
}

impl Chooser for Listener<'_> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        if let Some(&answer) = self.answers.split_off_first() {
            return answer as usize;
        }
        self.heard.get_or_insert_with(|| {
            (
                Choice::of_frame(system, choice),
                Situation::at_frame(system, &self.position, self.latest_time, choice),
            )
        });
        0
    }

    fn chance(&mut self, _system: &System, _draw: &Draw) -> bool {
        self.answers.split_off_first().is_none_or(|&answer| answer == 0)
    }

    fn duration(&mut self, _system: &System, duration: &RandomDuration) -> Option<Time> {
        (!duration.can_hide).then(|| duration.min + self.answers.split_off_first().unwrap_or(&0))
    }
}

impl Stepper for Listener<'_> {
    fn next_turn(&mut self, system: &System, pending: &[ConceptId]) -> usize {
        self.heard =
            Some((Choice::Turn, Situation::at_turn(system, &self.position, self.latest_time, pending)));
        0
    }

    fn is_over(&mut self, _system: &System, _who: ConceptId, _odds: f64) -> bool {
        true
    }
}

/// The situations of one table, each with its choice.
#[derive(Default)]
struct Lessons {
    aspects: Interner<String>,
    words: Interner<String>,
    /// The word for each aspect, and the word for the choice.
    examples: Vec<(Vec<u32>, u32)>,
}

impl Lessons {
    fn add(&mut self, situation: &Situation, pick: usize) {
        let absent = self.words.intern(&ABSENT.to_owned());
        let mut values = Vec::new();
        for (aspect, value) in &situation.aspects {
            let aspect = self.aspects.intern(aspect) as usize;
            values.resize(values.len().max(aspect + 1), absent);
            values[aspect] = self.words.intern(value);
        }
        self.examples.push((values, self.words.intern(&situation.options[pick])));
    }

    /// The leaves of a decision tree that is right on every example, grown by gain ratio (Quinlan, 1986).
    /// `None` if two examples differ only in their choice.
    fn rows(&self, choice: &Choice, examples: Vec<usize>) -> Option<Vec<Row>> {
        let word = |index: u32| self.words.items[index as usize].clone();
        let disorder = self.disorder(&examples);
        if disorder == 0.0 {
            return Some(vec![Row { when: Vec::new(), choose: word(self.examples[examples[0]].1) }]);
        }
        let merit = |aspect: usize| {
            let parts = self.split(&examples, aspect);
            let left: f64 = parts.values().map(|part| self.disorder(part)).sum();
            let ratio = (disorder - left + 1e-6) / bits(parts.values().map(Vec::len));
            (parts.len() > 1).then(|| (ratio * plainness(choice, &self.aspects.items[aspect]), aspect))
        };
        let merits = (0..self.aspects.items.len()).rev().filter_map(merit);
        let (_, aspect) = merits.max_by(|left, right| left.0.total_cmp(&right.0))?;

        let mut parts: Vec<_> =
            self.split(&examples, aspect).into_iter().map(|(it, part)| (word(it), part)).collect();
        parts.sort_by_cached_key(|(value, _)| (value.parse::<i64>().ok(), value.clone()));
        let mut branches: Vec<(Vec<String>, Vec<Row>)> = Vec::new();
        for (value, part) in parts {
            let rows = self.rows(choice, part)?;
            match branches.iter_mut().find(|branch| branch.1 == rows) {
                Some(branch) => branch.0.push(value),
                None => branches.push((vec![value], rows)),
            }
        }
        let rows = branches.into_iter().flat_map(|(values, rows)| {
            rows.into_iter().map(move |mut row| {
                row.when.insert(0, (self.aspects.items[aspect].clone(), values.clone()));
                row
            })
        });
        Some(rows.collect())
    }

    fn split(&self, examples: &[usize], aspect: usize) -> BTreeMap<u32, Vec<usize>> {
        let mut parts: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for &example in examples {
            // The first word is that for an absent aspect.
            parts
                .entry(self.examples[example].0.get(aspect).copied().unwrap_or(0))
                .or_default()
                .push(example);
        }
        parts
    }

    /// The bits that it takes to give the choices of some examples.
    fn disorder(&self, examples: &[usize]) -> f64 {
        let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
        examples.iter().for_each(|&example| *counts.entry(self.examples[example].1).or_default() += 1);
        bits(counts.into_values())
    }
}

fn bits(counts: impl Iterator<Item = usize>) -> f64 {
    let counts: Vec<f64> = counts.map(|count| count as f64).collect();
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| count * (total / count).log2()).sum()
}

/// A table reads best in what the chooser believes, then in other slots, and last in the scheduler's affairs.
fn plainness(choice: &Choice, aspect: &str) -> f64 {
    match (choice, aspect.split_once(" believes ")) {
        (Choice::Frame { who, .. }, Some((holder, _))) if who == holder => 1.0,
        _ if aspect.starts_with("fact ") => 0.95,
        (_, Some(_)) => 0.9,
        _ if aspect == "time" => 0.9,
        _ => 0.7,
    }
}
