//! What a property can ask of one state.

use brahms_syntax::Span;
use serde::Serialize;

use super::{Comparison, ConceptId, Expr, Formula, SlotRef, Test, Time, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct AtomId(pub u32);

impl AtomId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct NamedAtom {
    pub atom: Atom,
    /// As a user would write it, with quantified variables filled in.
    pub text: String,
    pub span: Option<Span>,
    /// Its [`Atom::Errs`], if it has arithmetic.
    pub errs: Option<AtomId>,
    /// If it says that some member breaks a `forall`.
    #[serde(skip)]
    pub outline: Option<Box<Outline>>,
}

impl NamedAtom {
    pub fn new(atom: Atom, text: String, span: Option<Span>) -> Self {
        Self { atom, text, span, errs: None, outline: None }
    }
}

/// What shows whether a `forall` is vacuous: for each of its conjuncts, that if any member meets the trigger,
/// all give the response.
#[derive(Clone, Debug)]
pub struct Outline {
    pub formula: Formula,
    pub atoms: Vec<NamedAtom>,
}

/// Each is true or false in every state: one whose arithmetic meets an error is false.
///
/// Tests here have no `current`, and no variables but those of the [`Count`]s around them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Atom {
    Believes(Who, Test),
    Fact(Test),
    /// The name of a workframe or an activity.
    Does(Who, String),
    Idle(Who),
    Count(Box<Count>),
    /// Evaluating that atom meets an error.
    Errs(Box<Atom>),
    /// Some of these binary digits is 1 in the [code](super::Value::code) of what that atom's bare slot holds.
    Digits(Box<Atom>, std::ops::Range<u8>),
    /// It has a workframe under way, is in no activity but a composite, and has none to begin or to resume.
    /// False of a concept that is yet to be created.
    Waits(ConceptId),
    /// That, of this concept or any later one.
    WaitsFrom(ConceptId),
    /// In seconds from the start.
    Time(Comparison, Time),
    Settled,
    Finished,
    /// A bare name, for `brahms prove`. It never occurs with a model.
    Proposition(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Who {
    Is(ConceptId),
    /// The variable of the [`Count`] that has this many others around it.
    Member(u32),
}

/// Compares how many members satisfy a formula. They are those declared and those created so far, deleted or
/// not, and are read in that order until the answer is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Count {
    pub over: Type,
    /// Those of `body`. None [is about the scheduler](Atom::is_about_the_scheduler).
    pub atoms: Vec<Atom>,
    pub body: Formula,
    pub comparison: Comparison,
    pub number: u64,
}

/// The parts of a system on which an atom depends. A performer that is `None` may be any.
#[derive(Debug, Default)]
pub struct AtomReads<'a> {
    pub facts: Vec<&'a Test>,
    pub beliefs: Vec<(Option<ConceptId>, &'a Test)>,
    pub work: Vec<Option<ConceptId>>,
    /// Which concepts have been created.
    pub population: bool,
}

impl Atom {
    pub fn reads(&self) -> AtomReads<'_> {
        let named = |who: &Who| if let Who::Is(who) = *who { Some(who) } else { None };
        let (mut reads, mut open) = (AtomReads::default(), vec![self]);
        while let Some(atom) = open.pop() {
            match atom {
                Self::Believes(who, test) => reads.beliefs.push((named(who), test)),
                Self::Fact(test) => reads.facts.push(test),
                Self::Does(who, _) | Self::Idle(who) => reads.work.push(named(who)),
                Self::Waits(who) => reads.work.push(Some(*who)),
                Self::WaitsFrom(_) => reads.work.push(None),
                Self::Count(count) => {
                    reads.population = true;
                    open.extend(&count.atoms);
                }
                Self::Errs(atom) => open.push(atom),
                Self::Digits(atom, _) => {
                    reads.population = true;
                    open.push(atom);
                }
                Self::Time(..) | Self::Settled | Self::Finished | Self::Proposition(_) => {}
            }
        }
        reads
    }

    /// The slot, if it asks only whether that is present.
    pub fn bare_slot(&self) -> Option<&SlotRef> {
        let (Self::Believes(_, Test::Present(slot)) | Self::Fact(Test::Present(slot))) = self else {
            return None;
        };
        Some(slot)
    }

    /// Whether it is `time`, `settled` or `finished`.
    pub fn is_about_the_scheduler(&self) -> bool {
        matches!(self, Self::Time(..) | Self::Settled | Self::Finished)
    }

    /// Of facts and of beliefs alike.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        let reads = self.reads();
        reads.facts.into_iter().chain(reads.beliefs.into_iter().map(|(_, test)| test))
    }

    pub fn has_arithmetic(&self) -> bool {
        let mut found = false;
        for test in self.tests() {
            test.walk(&mut |expr| found |= matches!(expr, Expr::Binary(_) | Expr::Negate(..)));
        }
        found
    }
}
