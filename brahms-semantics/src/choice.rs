//! The questions that the rules ask wherever a run can branch.

use brahms_model::host::Message;
use brahms_model::ir::{ActivityKey, ConceptId, DetectableKey, Slot, Time};
use brahms_syntax::Span;

use crate::state::{Instance, System};

/// Settles the branches within a turn. It is asked only where there are at least two ways to go.
pub trait Chooser {
    /// An index into the choice's options.
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize;

    /// Whether the draw succeeds.
    fn chance(&mut self, system: &System, draw: &Draw) -> bool;

    /// A length within the bounds. `None` leaves it open: with `can_hide`, the literal scheduler reveals it as
    /// it ends, which the quick one cannot.
    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time>;

    /// For a host's own generator, if this run is drawn at random.
    fn seed(&mut self) -> Option<u64> {
        None
    }

    /// The next message of a call, in place of its host's. `None` leaves the call to the host.
    fn recall(&mut self, _system: &System, _activity: ActivityKey, _class: &str) -> Option<Message> {
        None
    }

    /// A message of a call, before anything that it asks is decided.
    fn heard(&mut self, _system: &System, _activity: ActivityKey, _message: &Message) {}
}

pub struct FreeChoice<'a> {
    pub who: ConceptId,
    pub kind: FreeChoiceKind,
    /// For a tie between fresh instances, only their `foreach` variables are bound.
    pub options: &'a [Instance],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FreeChoiceKind {
    Tie,
    Forone,
    /// A host's `choose`. An option is the calling instance with more bindings than it has variables: what the
    /// call has decided so far, and then the option's name.
    Host,
}

pub struct Draw {
    /// Who concludes, or who notices.
    pub who: ConceptId,
    pub kind: DrawKind,
    /// For a whole map, its first entry.
    pub slot: Slot,
    /// Strictly between 0 and 1.
    pub odds: f64,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawKind {
    Belief,
    Fact,
    Notice(DetectableKey),
    /// A host's `chance`, which is about no slot.
    Host(ActivityKey),
}

pub struct RandomDuration<'a> {
    pub who: ConceptId,
    /// The workframe that calls the activity.
    pub instance: &'a Instance,
    pub activity: ActivityKey,
    pub min: Time,
    pub max: Time,
    /// False if a `when(N)` detectable needs the length from the start.
    pub can_hide: bool,
    /// The least length of one that is left open.
    pub open_from: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RoundKind {
    Think,
    Finish,
}

/// Orders the turns for the quick scheduler.
pub trait Ranker: Chooser {
    /// A think round begins, or a finish round in which some performer is due.
    fn round(&mut self, _system: &System, _kind: RoundKind) {}

    /// The performer's place in this round: the lowest goes first, and equals go in declaration order.
    /// Asked at most once a round for each, and not under the declared order.
    fn rank(&mut self, system: &System, who: ConceptId) -> u32;

    /// The performer takes its turn. Those that surely have nothing to do are passed over.
    fn turn(&mut self, _system: &System, _who: ConceptId) {}
}

/// Orders the turns for the literal scheduler, and reveals hidden durations.
pub trait Stepper: Chooser {
    /// An index into `pending`, which has at least two performers.
    fn next_turn(&mut self, system: &System, pending: &[ConceptId]) -> usize;

    /// Whether the performer's hidden duration ends at this second.
    fn is_over(&mut self, system: &System, who: ConceptId, odds: f64) -> bool;
}
