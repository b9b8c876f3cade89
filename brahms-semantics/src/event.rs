//! What the rules tell an observer.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use brahms_model::ir::{ActivityKey, ConceptId, DetectableKey, FrameKey, Slot, Value};
use brahms_syntax::Span;

use crate::state::{Holder, Instance, System};

/// Watches a run. Watching never changes how it goes.
pub trait Observer {
    fn interest(&self) -> Interest;

    /// The system has just reached `moment`, by way of `events`. Breaking stops the run there.
    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()>;

    /// A flag that stops the run as soon as it is set, even within a rule.
    fn alarm(&self) -> Option<&'static AtomicBool> {
        None
    }
}

/// Each level adds to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    /// Every moment but those after rules.
    Instants,
    /// Every moment that a property sees.
    Rules,
    Events,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    Rule(ConceptId, Rule),
    /// A think turn is over, in `Set_Idle` or a `Pop_*Send`. Told only with [`Interest::Events`].
    TurnEnded(ConceptId, Rule),
    /// Settled, with more to come. It stays so at each second before the time of the next moment.
    Settled,
    /// The clock has advanced, and nothing has finished yet.
    Advanced,
    /// Settled, and the run is over.
    Finished,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// `depth` counts the composites around it.
    Workframe {
        who: ConceptId,
        instance: Instance,
        depth: usize,
        phase: Phase,
    },
    /// `depth` is that of the calling workframe. With `collectall`, `arguments` are those for the first value.
    Activity {
        who: ConceptId,
        activity: ActivityKey,
        arguments: Vec<Option<Value>>,
        depth: usize,
        phase: Phase,
    },
    Thoughtframe {
        who: ConceptId,
        instance: Instance,
    },
    /// A fact changed; `who` wrote it.
    Fact {
        who: ConceptId,
        slot: Slot,
        value: Option<Value>,
        cause: Cause,
    },
    /// A belief of `who` changed.
    Belief {
        who: ConceptId,
        slot: Slot,
        value: Option<Value>,
        cause: Cause,
    },
    /// One belief travels, whether or not it is news. `by` performs the activity.
    Message {
        by: ConceptId,
        from: ConceptId,
        to: ConceptId,
        activity: ActivityKey,
        slot: Slot,
        value: Value,
    },
    /// A detectable copies a fact, whether or not it is news.
    Notice {
        who: ConceptId,
        detectable: DetectableKey,
        slot: Slot,
        value: Value,
    },
    /// A detectable holds, and its action, which is not `continue`, is taken.
    Detect {
        who: ConceptId,
        detectable: DetectableKey,
    },
    Created {
        who: ConceptId,
        concept: ConceptId,
    },
    Deleted {
        who: ConceptId,
        concept: ConceptId,
    },
    Print {
        who: ConceptId,
        text: String,
    },
    Warning {
        who: ConceptId,
        span: Span,
        message: String,
    },
    /// A host has served a call. The changes that it made follow.
    Served(Box<Served>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Served {
    pub who: ConceptId,
    pub activity: ActivityKey,
    pub class: String,
    /// The calling workframe, with what has been bound, and the index of the call in its body.
    pub instance: Instance,
    pub step: usize,
    pub reads: Vec<(Holder, Slot)>,
    /// By the index of the parameter.
    pub bound: Vec<(usize, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Start,
    Suspend,
    Resume,
    Impasse,
    Abort,
    End,
}

/// Why a slot changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The conclude at this index in the frame's body.
    Conclude(FrameKey, usize),
    /// The `delete` at this index in the frame's body.
    Delete(FrameKey, usize),
    Message {
        from: ConceptId,
        activity: ActivityKey,
    },
    Notice(DetectableKey),
    /// Any other effect of an activity that `by` performs, such as a move that someone watched.
    Activity {
        by: ConceptId,
        activity: ActivityKey,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    /// With its `Pop_Tfconc`.
    TfSelect,
    DetAbort,
    DetImpasse,
    DetComplete,
    DetEnd,
    DetRelease,
    WfSuspend,
    WfSelect,
    PopConc,
    DetWatch,
    PopBegin,
    PopNowork,
    PopPaSend,
    PopMaSend,
    PopCaSend,
    SetIdle,
    PopPa,
    PopMa,
    PopCa,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::TfSelect => "Tf_Select",
            Self::DetAbort => "Det_abort",
            Self::DetImpasse => "Det_impasse",
            Self::DetComplete => "Det_complete",
            Self::DetEnd => "Det_end",
            Self::DetRelease => "Det_release",
            Self::WfSuspend => "Wf_Suspend",
            Self::WfSelect => "Wf_Select",
            Self::PopConc => "Pop_conc",
            Self::DetWatch => "Det_watch",
            Self::PopBegin => "Pop_begin",
            Self::PopNowork => "Pop_nowork",
            Self::PopPaSend => "Pop_PASend",
            Self::PopMaSend => "Pop_MASend",
            Self::PopCaSend => "Pop_CASend",
            Self::SetIdle => "Set_Idle",
            Self::PopPa => "Pop_PA",
            Self::PopMa => "Pop_MA",
            Self::PopCa => "Pop_CA",
        }
    }
}
