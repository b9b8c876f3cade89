//! A generalised Büchi automaton with acceptance on its edges, built as it is needed.
//!
//! A state is a set of duties. The expansion follows Couvreur, "On-the-fly verification of linear temporal
//! logic", 1999; a duty from `within` or its negation also carries the seconds that it has left.

use std::cell::Cell;
use std::rc::Rc;

use brahms_model::ir::Time;
use rustc_hash::FxHashMap;

use super::normal::{Literal, Node, Normal};
use crate::interner::Interner;
use crate::limits::Pace;
use crate::subject::{Stop, Subject};

pub(super) struct Automaton<'a> {
    pub normal: Normal,
    pub effort: Effort<'a>,
    /// Whether any duty counts seconds.
    pub timed: bool,
    /// The truth of each proposition.
    letters: Interner<Vec<bool>>,
    expansions: FxHashMap<(u32, Option<Letter>), Rc<[Term]>>,
}

pub(super) type Letter = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Duty {
    pub node: u32,
    left: Time,
}

/// One way to meet some duties. Each list is in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term {
    /// What is owed from the next state on.
    pub next: Vec<Duty>,
    /// The duties that must be met some time, and are put off.
    pub postponed: Vec<u32>,
    /// What must be true now; empty if the letter was known.
    pub now: Vec<Literal>,
}

/// The work that may still be spent on one formula.
pub(super) struct Effort<'a> {
    pace: &'a Pace<'a>,
    left: Cell<u64>,
}

impl<'a> Effort<'a> {
    pub fn new(pace: &'a Pace<'a>, steps: u64) -> Self {
        Self { pace, left: Cell::new(steps) }
    }

    pub fn spend(&self, steps: usize) -> Result<(), Stop> {
        self.left.set(self.left.get().checked_sub(steps as u64).ok_or(Stop::TooLarge)?);
        Ok(self.pace.step(steps)?)
    }
}

/// What a term is charged for the memory that it takes, beside the comparisons made with it.
pub(super) const STEPS_FOR_A_TERM: usize = 40;

impl<'a> Automaton<'a> {
    pub fn new(normal: Normal, effort: Effort<'a>) -> Self {
        let timed = normal.nodes.iter().any(|node| matches!(node, Node::Within(..) | Node::Throughout(..)));
        Self { normal, effort, timed, letters: Interner::default(), expansions: FxHashMap::default() }
    }

    pub fn start(&self) -> Vec<Duty> {
        vec![self.fresh(self.normal.root)]
    }

    /// The letter of each of the graph's shapes.
    pub fn letters(&mut self, subject: &Subject) -> Vec<Letter> {
        let letter = |shape| {
            let truths = self.normal.propositions.iter().map(|it| subject.satisfies(shape, it)).collect();
            self.letters.intern(&truths)
        };
        subject.graph.shapes().iter().map(letter).collect()
    }

    /// Whether the duties are met by one letter for ever, with the clock stopped.
    pub fn met_by_repeating(&self, duties: &[Duty], letter: Letter) -> bool {
        let truths = self.normal.when_repeated(|literal| self.is_true(literal, letter));
        duties.iter().all(|duty| truths[duty.node as usize])
    }

    /// The ways to meet duties in one state; with no letter, in any state.
    pub fn read(&mut self, duties: &[Duty], letter: Option<Letter>) -> Result<Vec<Term>, Stop> {
        let mut terms = vec![Term::default()];
        for &duty in duties {
            let ways = match self.timer(duty.node) {
                Some(_) => self.expand_timer(duty, letter)?.into(),
                None => self.expand(duty.node, letter)?,
            };
            terms = self.conjoin(&terms, &ways)?;
        }
        for term in &mut terms {
            // A release asks for its right side afresh in the next state, so that need not be owed as well.
            let renewed = |duty: &Duty| match self.normal.nodes[duty.node as usize] {
                Node::Release(_, right) if self.timer(right).is_none() => Some(right),
                _ => None,
            };
            let renewed: Vec<u32> = term.next.iter().filter_map(renewed).collect();
            term.next.retain(|duty| !renewed.contains(&duty.node));
        }
        Ok(terms)
    }

    /// The duties a second later, unless a deadline has then passed.
    pub fn tick(&self, duties: &[Duty]) -> Option<Vec<Duty>> {
        let mut later = Vec::with_capacity(duties.len());
        for &duty in duties {
            match (&self.normal.nodes[duty.node as usize], duty.left) {
                (Node::Within(..), 0) => return None,
                (Node::Throughout(..), 0) => {}
                _ => later.push(Duty { left: duty.left.saturating_sub(1), ..duty }),
            }
        }
        Some(later)
    }

    /// A term that owes these duties, and has so far met none.
    pub fn owing(&self, next: Vec<Duty>) -> Term {
        let must_happen =
            |&node: &u32| matches!(self.normal.nodes[node as usize], Node::Until(..) | Node::Within(..));
        let postponed = (0..self.normal.nodes.len() as u32).filter(must_happen).collect();
        Term { next, postponed, now: Vec::new() }
    }

    /// What the terms become over a node that is seen at each of `delay` seconds, or once if that is 0.
    /// A duty stays postponed only if it is put off all along.
    pub fn pass(&mut self, mut terms: Vec<Term>, letter: Letter, delay: Time) -> Result<Vec<Term>, Stop> {
        let ticking = self.timed && delay > 0;
        let mut seconds = if ticking { delay } else { 1 };
        while seconds > 0 {
            seconds -= 1;
            let mut after = Vec::new();
            for term in &terms {
                for mut way in self.read(&term.next, Some(letter))? {
                    way.postponed.retain(|duty| term.postponed.contains(duty));
                    let next = if ticking { self.tick(&way.next) } else { Some(way.next) };
                    if let Some(next) = next {
                        self.add(&mut after, Term { next, ..way })?;
                    }
                }
            }
            after.sort_unstable();
            let skipped = self.uneventful_seconds(&terms, &after).min(seconds);
            if skipped > 0 {
                let before = terms.iter().flat_map(|term| &term.next);
                for (duty, before) in after.iter_mut().flat_map(|term| &mut term.next).zip(before) {
                    duty.left -= (before.left - duty.left) * skipped;
                }
            }
            seconds -= skipped;
            terms = after;
        }
        Ok(terms)
    }

    /// If the last second only counted some timers down, how many more must do just the same. That lasts while
    /// those timers stay clear of 0, of their full length, and of any that stood still.
    fn uneventful_seconds(&self, before: &[Term], after: &[Term]) -> Time {
        const CLEARANCE: Time = 3;
        let alike =
            |(old, new): (&Term, &Term)| old.postponed == new.postponed && old.next.len() == new.next.len();
        if before.len() != after.len() || !before.iter().zip(after).all(alike) {
            return 0;
        }
        let (mut still, mut falling) = (Vec::new(), Vec::new());
        for (old, new) in before.iter().zip(after).flat_map(|(old, new)| old.next.iter().zip(&new.next)) {
            match old.left.checked_sub(new.left) {
                Some(0) if old.node == new.node => still.push(new.left),
                Some(1) if old.node == new.node => falling.push(*new),
                _ => return 0,
            }
        }
        let room = |duty: &Duty| {
            let marks = still.iter().copied().chain([0]).chain(self.timer(duty.node));
            let near = marks.filter(|mark| mark.saturating_sub(duty.left) < CLEARANCE).max();
            duty.left.saturating_sub(near.unwrap_or(0).saturating_add(CLEARANCE))
        };
        falling.iter().map(room).min().unwrap_or(Time::MAX)
    }

    fn expand(&mut self, node: u32, letter: Option<Letter>) -> Result<Rc<[Term]>, Stop> {
        if let Some(terms) = self.expansions.get(&(node, letter)) {
            return Ok(terms.clone());
        }
        let again = Term { next: vec![self.fresh(node)], ..Term::default() };
        let terms = match self.normal.nodes[node as usize].clone() {
            Node::Literal(literal) => self.expand_literal(literal, letter).into_iter().collect(),
            Node::Within(..) | Node::Throughout(..) => self.expand_timer(self.fresh(node), letter)?,
            Node::And(all) => all.into_iter().try_fold(vec![Term::default()], |terms, each| {
                let ways = self.expand(each, letter)?;
                self.conjoin(&terms, &ways)
            })?,
            Node::Or(any) => any.into_iter().try_fold(Vec::new(), |terms, each| {
                let ways = self.expand(each, letter)?;
                self.disjoin(terms, &ways)
            })?,
            Node::Until(left, right) => {
                let (left, right) = (self.expand(left, letter)?, self.expand(right, letter)?);
                self.disjoin(self.conjoin(&left, &[Term { postponed: vec![node], ..again }])?, &right)?
            }
            Node::Release(left, right) => {
                let (left, right) = (self.expand(left, letter)?, self.expand(right, letter)?);
                self.conjoin(&right, &self.disjoin(vec![again], &left)?)?
            }
        };
        Ok(self.expansions.entry((node, letter)).or_insert(terms.into()).clone())
    }

    fn expand_timer(&self, duty: Duty, letter: Option<Letter>) -> Result<Vec<Term>, Stop> {
        let again = Term { next: vec![duty], ..Term::default() };
        match self.normal.nodes[duty.node as usize] {
            Node::Within(_, goal) => {
                let later = Term { postponed: vec![duty.node], ..again };
                self.disjoin(vec![later], self.expand_literal(goal, letter).as_slice())
            }
            Node::Throughout(_, kept) => self.conjoin(&[again], self.expand_literal(kept, letter).as_slice()),
            _ => unreachable!("only these count seconds"),
        }
    }

    fn expand_literal(&self, literal: Literal, letter: Option<Letter>) -> Option<Term> {
        match letter {
            Some(letter) => self.is_true(literal, letter).then(Term::default),
            None => Some(Term { now: vec![literal], ..Term::default() }),
        }
    }

    fn conjoin(&self, left: &[Term], right: &[Term]) -> Result<Vec<Term>, Stop> {
        fn union<T: Copy + Ord>(left: &[T], right: &[T]) -> Vec<T> {
            let mut both = [left, right].concat();
            both.sort_unstable();
            both.dedup();
            both
        }
        let mut terms = Vec::new();
        for one in left {
            for other in right {
                self.effort.spend(1 + one.now.len() + one.next.len())?;
                let now = union(&one.now, &other.now);
                if now.windows(2).any(|pair| pair[0] / 2 == pair[1] / 2) {
                    continue;
                }
                let mut next = union(&one.next, &other.next);
                next.dedup_by(|later, earlier| {
                    if later.node == earlier.node && self.is_no_harder(*earlier, *later) {
                        *earlier = *later;
                    }
                    later.node == earlier.node
                });
                self.add(&mut terms, Term { next, postponed: union(&one.postponed, &other.postponed), now })?;
            }
        }
        Ok(terms)
    }

    fn disjoin(&self, mut terms: Vec<Term>, more: &[Term]) -> Result<Vec<Term>, Stop> {
        more.iter().try_for_each(|term| self.add(&mut terms, term.clone()))?;
        Ok(terms)
    }

    /// Keeps only the terms that no other makes needless.
    fn add(&self, terms: &mut Vec<Term>, term: Term) -> Result<(), Stop> {
        self.effort.spend(STEPS_FOR_A_TERM + 2 * terms.len())?;
        if !terms.iter().any(|other| self.asks_no_more(other, &term)) {
            terms.retain(|other| !self.asks_no_more(&term, other));
            terms.push(term);
        }
        Ok(())
    }

    fn asks_no_more(&self, easy: &Term, hard: &Term) -> bool {
        fn is_subset(few: &[u32], many: &[u32]) -> bool {
            let mut many = many.iter();
            few.len() <= many.len() && few.iter().all(|item| many.find(|&it| it >= item) == Some(item))
        }
        let mut harder = hard.next.iter();
        is_subset(&easy.now, &hard.now)
            && is_subset(&easy.postponed, &hard.postponed)
            && easy.next.iter().all(|duty| {
                let like = harder.find(|it| it.node >= duty.node);
                like.is_some_and(|like| like.node == duty.node && self.is_no_harder(*duty, *like))
            })
    }

    /// Compares two duties from one node.
    fn is_no_harder(&self, easy: Duty, hard: Duty) -> bool {
        match self.normal.nodes[easy.node as usize] {
            Node::Within(..) => easy.left >= hard.left,
            _ => easy.left <= hard.left,
        }
    }

    fn fresh(&self, node: u32) -> Duty {
        Duty { node, left: self.timer(node).unwrap_or(0) }
    }

    fn timer(&self, node: u32) -> Option<Time> {
        match self.normal.nodes[node as usize] {
            Node::Within(seconds, _) | Node::Throughout(seconds, _) => Some(seconds),
            _ => None,
        }
    }

    fn is_true(&self, literal: Literal, letter: Letter) -> bool {
        self.letters.items[letter as usize][literal as usize / 2] == literal.is_multiple_of(2)
    }
}
