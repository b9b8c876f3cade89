//! A simulator and model checker for Brahms, the work-practice modelling language.
//!
//! This crate loads a model from disk, and re-exports the crates that do the rest.
//!
//! ```
//! use brahms::explore::{limits::Unlimited, verify::Verdict};
//! use brahms::semantics::Ending;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("porter.b");
//! # std::fs::write(&path, "agent Porter { activities: primitive_activity walk() { max_duration: 40; }
//! #     workframes: workframe fetch { do { walk(); } } }")?;
//! let formulas = vec!["eventually Porter does walk".to_owned()];
//! let loaded = brahms::load(&path, &brahms::Options { formulas, ..Default::default() })?;
//!
//! let (system, ending) = brahms::sim::run(&loaded.program, loaded.run_options(), 7);
//! assert_eq!((system.clock(), ending), (40, Ending::Finished));
//!
//! let report = loaded.verify(&Unlimited)?;
//! assert_eq!(report.results[0].verdict, Some(Verdict::Holds));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod disk;
mod hosts;
mod load;
pub mod lsp;
mod saving;
mod scenario;
pub mod spin;

pub use brahms_explore as explore;
pub use brahms_export as export;
pub use brahms_model as model;
pub use brahms_semantics as semantics;
pub use brahms_sim as sim;
pub use brahms_syntax as syntax;
pub use disk::{Disk, read_source};
pub use hosts::{Code, HostOptions, Pipes, failure as host_failure, java_api};
pub use load::{Loaded, Options, Refusal, Serving, load};
pub use saving::{Destination, abandon_writes, write_atomically};
pub use scenario::{SCENARIO_FILE, Scenario, Setting};
