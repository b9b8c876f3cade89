//! The intermediate form of a Brahms model, and the rules that run it.

pub mod ir;
pub mod lints;
pub mod load;
mod lower;
pub mod monitor;

mod choice;
mod enumerator;
mod error;
mod event;
mod program;
mod provenance;
mod rules;
mod scheduler;
mod state;

pub use choice::{
    Chooser, Draw, DrawKind, FreeChoice, FreeChoiceKind, RandomDuration, Ranker, RoundKind, Stepper,
};
pub use enumerator::{Asked, Enumerator, Topic};
pub use error::RunError;
pub use event::{Cause, Event, Interest, Moment, Observer, Phase, Rule};
pub use program::{Geography, MOST_FIRST_BELIEFS, Program, RankedFrame};
pub use provenance::{Change, ChangeId, Provenance};
pub use rules::{FailedCondition, LONGEST_RUN, Obstacle, Standing, Turn};
pub use scheduler::{Divergence, DivergenceKind, Ending, Position, RunOptions, Stepped, simulate};
pub use state::{
    Access, Arguments, Binding, Bindings, Created, Holder, Instance, Level, Marks, Performer, Population,
    Progress, Region, Snapshot, Stage, Status, Store, System, Window, Workframe,
};
