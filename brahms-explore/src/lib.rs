//! Exhaustive search of Brahms models: temporal logic, probabilities and games.
//!
//! [`search`] builds the [`graph`] of every run, as [`unreduced`] does more plainly. [`ltl`], [`checks`] and
//! [`quantities`] answer questions about that graph, and [`verify`] does all of this in one call.
//!
//! ```
//! use brahms_explore::limits::Unlimited;
//! use brahms_explore::verify::{Options, Plan, Verdict, Verification};
//! use brahms_semantics::Program;
//! use brahms_model::load::{MemorySources, Questions, Settings, load_model, load_properties};
//!
//! let text = "agent Cook {
//!     attributes: public boolean lit;
//!     workframes: workframe strike { do { conclude((current.lit = true), fc: 50); } }
//! }";
//! let (files, mut sources) = (MemorySources::from_iter([("model.b", text)]), Default::default());
//! let mut model = load_model(&files, "model.b".as_ref(), &Settings::default(), &mut sources).0.unwrap();
//! let questions = Questions { formulas: vec!["eventually fact (Cook.lit)".into()], ..Default::default() };
//! let properties = load_properties(&mut model, &questions, &mut sources).0.unwrap();
//!
//! let (program, plan) = (&Program::new(model), &Plan::new(properties, Options::default()).unwrap());
//! let (sources, limits) = (&sources, &Unlimited);
//! let report = Verification { program, plan, sources, search_limits: limits, check_limits: limits }.run();
//! assert_eq!(report.unwrap().results[0].verdict, Some(Verdict::Fails));
//! ```

pub mod checks;
mod fairness;
pub mod graph;
mod interner;
pub mod limits;
pub mod ltl;
pub mod minimise;
pub mod pure;
pub mod quantities;
pub mod search;
pub mod space;
pub mod strategy;
pub mod subject;
pub mod unreduced;
pub mod verify;
mod waits;
mod walk;
