//! What a search is asked, and what it gives back.

use std::collections::BTreeMap;

use brahms_model::analysis::Alike;
use brahms_model::ir::{
    Action, ActivityKey, AtomId, ConceptId, DetectableKey, Formula, FrameKey, Model, Order, Permutation,
    Properties, Slot, Time,
};
use brahms_model::program::Program;
use brahms_semantics::{Event, Holder, Phase, RoundKind, RunError, System};
use brahms_syntax::Span;
use rustc_hash::FxHashSet;

use crate::graph::{Graph, NodeId};
use crate::limits::{Counts, Limit};

/// What the graph must show.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub program: &'a Program,
    /// Only its atoms are read. A wait stops wherever a `time` atom changes.
    pub properties: &'a Properties,
    /// Atoms whose value matters in settled states only. Elsewhere they may be shown as false.
    pub settled_only: &'a [AtomId],
    pub order: Order,
    pub until: Option<Time>,
    pub detail: Detail,
    /// Makes each free choice a chance, with the odds that `sample` gives it.
    pub is_uniform: bool,
    /// Keeps even the slots that nothing reads, for checks that compare whole states.
    pub every_slot: bool,
    /// Members whose swapping changes neither the model nor any formula. A node then stands for each of its images.
    pub alike: Option<&'a Alike>,
    /// The state formulas that each check reads together. `None` for all the atoms.
    pub views: Option<&'a [Vec<Formula>]>,
}

/// Each level keeps all that the one before it does. An instant that can go on for ever keeps at least
/// [`Detail::Odds`] at any level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// A path through the fewest instants to each valuation, to each kind of end, and to each kind of endless
    /// instant. The rest may be `Unexplored`, even when the search was complete.
    Reachable,
    /// Every run, with branches of any kind as `Plain`.
    Paths,
    /// Chance is told from free choice. Values are kept only if one player makes all the free choices.
    Odds,
    /// Values are kept whoever makes each free choice.
    Game,
}

/// The result of a search.
pub trait Space<'a> {
    fn graph(&self) -> &Graph;

    fn counts(&self) -> Counts;

    /// Whether every reachable state was expanded.
    fn complete(&self) -> bool;

    /// The limit that cut the search short.
    fn limit(&self) -> Option<Limit>;

    /// What was decided along a path from the start: one list for each of its edges.
    fn decisions(&self, path: &[NodeId]) -> Vec<Vec<Decision>>;

    /// The error at a node that is `End::Error`.
    fn error(&self, node: NodeId) -> RunError;

    /// The system at a settled node, with its clock at 0.
    fn system(&self, settled: NodeId) -> System<'a>;

    /// Whether states that differ in this slot's value were told apart.
    fn keeps(&self, _holder: Holder, _slot: Slot) -> bool {
        true
    }

    fn coverage(&self) -> Coverage;

    /// The slots, random durations and ties with the most distinct values, widest first.
    fn widest(&self) -> Vec<Width>;
}

/// One thing that happens on a path, in enough detail to make it happen again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// A think round begins, or a finish round in which some performer is due. A performer with no `Turn`
    /// in a whole think round goes first, and has nothing to do.
    Round(RoundKind),
    Turn(ConceptId),
    /// The answer to the next rule's next question: the index of a free choice, 0 if a draw succeeds and 1
    /// if not, or the seconds by which a duration that cannot be hidden is above its minimum.
    Answer(u64),
    /// The next rule's duration, though a `when(N)` needs it, is the one given or any that is longer.
    LeftOpen,
    /// The performer whose turn it is fires a rule, or meets an error in one. A finish turn is one rule,
    /// and the end of a think turn is none.
    Rule,
    /// The clock advances.
    Wait(Time),
    /// This performer's hidden duration is over. At the next round or wait, any other that might be is not.
    Over(ConceptId),
    /// The performer's activity, which has just begun, is timed as one with the next.
    Merge(ConceptId, ActivityKey),
    /// From here on, each of these two goes by the other's name.
    Swap(ConceptId, ConceptId),
    /// The clock advances by this much at least, and by as much as the rest of the path needs.
    WaitAtLeast(Time),
    /// No activity that is under way finishes at this instant.
    NobodyDue,
    /// Gives the present time a number.
    Mark(usize),
    /// Bounds on the time since that mark, or since the start.
    Since {
        mark: Option<usize>,
        least: Time,
        most: Time,
    },
}

impl Decision {
    /// Those after which each member goes by the name of what it becomes.
    pub fn swaps(permutation: &Permutation) -> impl Iterator<Item = Self> + use<> {
        permutation.swaps().into_iter().map(|(one, other)| Self::Swap(one, other))
    }
}

/// What some run does, by performer.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub started: FxHashSet<(ConceptId, FrameKey)>,
    /// Detectables that held and acted, or, with `continue`, noticed a fact.
    pub fired: FxHashSet<(ConceptId, DetectableKey)>,
    /// Of the messages at one place the least is kept, which does not depend on the order of the search.
    pub warnings: BTreeMap<Span, String>,
}

impl Coverage {
    pub(crate) fn len(&self) -> usize {
        self.started.len() + self.fired.len() + self.warnings.len()
    }

    /// Says whether the event is news.
    pub fn note(&mut self, model: &Model, event: &Event) -> bool {
        match *event {
            Event::Workframe { who, ref instance, phase: Phase::Start, .. }
            | Event::Thoughtframe { who, ref instance } => self.started.insert((who, instance.frame)),
            Event::Notice { detectable, .. } if model.detectables[detectable].action != Action::Continue => {
                false
            }
            Event::Notice { who, detectable, .. } | Event::Detect { who, detectable } => {
                self.fired.insert((who, detectable))
            }
            Event::Warning { span, ref message, .. }
                if self.warnings.get(&span).is_none_or(|it| message < it) =>
            {
                self.warnings.insert(span, message.clone());
                true
            }
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Width {
    /// Such as `Clerk believes Clerk.count`, `the duration of Bus.drive` or `a tie of Clerk's`.
    pub what: String,
    pub values: u64,
}
