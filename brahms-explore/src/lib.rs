//! Exhaustive search of Brahms models: temporal logic, probabilities and games.
//!
//! [`search`] builds the [`graph`] of every run, as [`unreduced`] does more plainly. [`ltl`], [`checks`] and
//! [`quantities`] answer questions about that graph, and [`verify`] does all of this in one call.
//!
//! ```
//! use brahms_explore::limits::Unlimited;
//! use brahms_explore::verify::{Options, Plan, Verdict, Verification};
//! use brahms_semantics::{Program, load};
//!
//! let mut model = load::model_from_text(
//!     "agent Cook {
//!        attributes: public boolean lit;
//!        workframes: workframe strike { do { conclude((current.lit = true), fc: 50); } }
//!     }",
//! )?;
//! let properties = load::properties_from_formulas(&mut model, &["eventually fact (Cook.lit = true)"])?;
//! let (program, plan) = (&Program::new(model), &Plan::new(properties, Options::default()).unwrap());
//! let sources = &Default::default();
//! let verification = Verification { program, plan, sources, search_limits: &Unlimited, check_limits: &Unlimited };
//!
//! assert_eq!(verification.run().unwrap().results[0].verdict, Some(Verdict::Fails));
//! # Ok::<(), String>(())
//! ```

pub mod checks;
pub mod graph;
mod interner;
pub mod limits;
pub mod ltl;
pub mod quantities;
pub mod search;
pub mod space;
pub mod strategy;
pub mod subject;
pub mod unreduced;
pub mod verify;
mod waits;
mod walk;
