//! The state of a run: the system, its performers, their stores and their work.

mod access;
mod agenda;
mod names;
mod population;
mod renaming;
mod store;
mod system;
mod work;

pub use access::{Access, Holder, Region};
pub use agenda::Changes;
pub(crate) use agenda::{Agenda, Subject};
pub use population::{Created, Population};
pub use store::Store;
pub use system::{LONGEST_RUN, Performer, Snapshot, Stage, System};
pub use work::{Arguments, Binding, Bindings, Instance, Level, Marks, Progress, Status, Window, Workframe};
