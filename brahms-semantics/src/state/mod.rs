//! The state of a run: the system, its performers, their stores and their work.

mod access;
mod agenda;
mod names;
mod population;
mod prefetch;
mod renaming;
mod roster;
mod shared_set;
mod store;
mod system;
mod work;

pub use access::{Access, Holder, Region};
pub use agenda::Changes;
pub(crate) use agenda::{Agenda, Subject};
pub(crate) use population::Register;
pub use population::{Created, Population};
pub(crate) use prefetch::prefetch;
pub(crate) use roster::{Roll, Roster};
pub use shared_set::SharedSet;
pub use store::Store;
pub use system::{LONGEST_RUN, Performer, Snapshot, Stage, System};
pub use work::{Arguments, Binding, Bindings, Instance, Level, Marks, Progress, Status, Window, Workframe};
