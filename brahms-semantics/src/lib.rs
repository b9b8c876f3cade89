//! What a Brahms model means: the state of a run, and the rules that change it.
//!
//! [`load`] turns source text into an [`ir::Model`], and a [`Program`] makes that ready to run. A [`Turn`]
//! fires the rules on a [`System`], and asks a [`Chooser`] wherever the run can branch. [`simulate`] is the
//! quick scheduler; [`Position`] is the literal one, which takes a step at a time.
//!
//! ```
//! use brahms_model::ir::{Order, Time};
//! use brahms_semantics::{Enumerator, Position, Program, Stepped, System, load::model_from_text};
//!
//! let program = Program::new(model_from_text(
//!     "agent Porter {
//!        activities: primitive_activity walk() { max_duration: 40; }
//!        workframes: workframe fetch { do { walk(); } }
//!     }",
//! )?);
//! let mut system = System::new(&program);
//! let (mut position, mut chooser) = (Position::think(&system), Enumerator::default());
//! while position.step(&mut system, Order::Any, Time::MAX, &mut chooser, None)? != Stepped::Finished {}
//!
//! assert_eq!(system.clock(), 40);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod choice;
mod enumerator;
mod error;
mod event;
mod rules;
mod scheduler;
mod state;

pub use brahms_model::program::Program;
pub use brahms_model::{host, ir, load};
pub use choice::{
    Chooser, Draw, DrawKind, FreeChoice, FreeChoiceKind, RandomDuration, Ranker, RoundKind, Stepper,
};
pub use enumerator::{Asked, Enumerator, Topic};
pub use error::{Alarm, RunError};
pub use event::{Cause, Event, Interest, Moment, Observer, Phase, Rule, Served};
pub use rules::{Scope, Solver, Standing, Start, Turn, eligible, identity};
pub use scheduler::{Divergence, DivergenceKind, Ending, Position, RunOptions, Stepped, simulate};
pub use state::{
    Access, Arguments, Binding, Bindings, Changes, Created, Holder, Instance, LONGEST_RUN, Level, Marks,
    Performer, Population, Progress, Region, SharedSet, Snapshot, Stage, Status, Store, System, Window,
    Workframe,
};
