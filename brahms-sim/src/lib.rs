//! Seeded runs, replay and sampling of Brahms models, and the ways of telling what happened in a run.
//!
//! ```
//! use brahms_semantics::{Program, RunOptions, load::model_from_text};
//! use brahms_sim::{Seeded, Silent, record, replay};
//!
//! let model = model_from_text(
//!     "agent Porter {
//!        activities: primitive_activity walk() { random: true; min_duration: 30; max_duration: 90; }
//!        workframes: workframe fetch { do { walk(); } }
//!     }",
//! );
//! let program = Program::new(model.unwrap());
//!
//! let (first, _, trace) = record(&program, RunOptions::default(), &mut Seeded::new(7), &mut Silent);
//! let (again, _) = replay(&program, &trace, &mut Silent).unwrap();
//! assert_eq!(first.clock(), again.clock());
//! ```

pub mod account;
mod estimate;
mod events;
mod figures;
mod judge;
mod lasso;
mod lengths;
pub mod monitor;
mod observers;
mod obstacle;
mod provenance;
pub mod rare;
mod record;
mod replay;
mod sample;
mod seeded;
mod statistics;
mod steps;
mod story;
pub mod strategy;
mod trace;
mod valuation;
mod wording;

pub use estimate::{Estimate, Estimator, Frequency, Mean, Problem, Summary, Warning};
pub use events::{EventLog, JsonEvent, Reason, json_seed, json_value};
pub use figures::{Figure, FigureLayout, Figures, Subject, TOTALS};
pub use judge::Judge;
pub use lengths::{FOR_EVER, Lengths, Statistic};
pub use observers::{Brake, Silent, Together, watching};
pub use obstacle::{FailedCondition, Obstacle};
pub use provenance::{Change, ChangeId, Provenance};
pub use record::{option_name, record, record_each};
pub use replay::{Mismatch, replay};
pub use sample::{LONGEST_SAMPLED_RUN, NeverEnds, Plan, RunResult, sample};
pub use seeded::{Seeded, run, seed_of_run};
pub use statistics::{Spread, proportion_interval};
pub use steps::Steps;
pub use story::{Detail, Excerpt, Line, Story, Tone};
pub use trace::{Point, Step, Trace, TraceError};
pub use valuation::Valuation;
pub use wording::{
    bound_text, divergence_text, duration_text, is_plain_word, listed, message_text, printable, time_of_day,
};
