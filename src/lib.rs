//! A simulator and model checker for Brahms, the work-practice modelling language.
//!
//! This crate loads a model from disk, and re-exports the crates that do the rest.
//!
//! ```
//! use brahms::semantics::Ending;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("porter.b");
//! # std::fs::write(&path, "agent Porter { activities: primitive_activity walk() { max_duration: 40; }
//! #     workframes: workframe fetch { do { walk(); } } }")?;
//! let loaded = brahms::load(&path, &brahms::Options::default())?;
//! let (system, ending) = brahms::sim::run(&loaded.program, loaded.run_options(), 7);
//! assert_eq!((system.clock(), ending), (40, Ending::Finished));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod disk;
mod load;
mod scenario;
pub mod spin;

pub use brahms_explore as explore;
pub use brahms_export as export;
pub use brahms_semantics as semantics;
pub use brahms_sim as sim;
pub use brahms_syntax as syntax;
pub use disk::{Disk, read_source, write_atomically};
pub use load::{Loaded, Options, Refusal, load};
pub use scenario::{SCENARIO_FILE, Scenario, Setting};
