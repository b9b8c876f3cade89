//! What can be known without running. Each question has one answer, here.

mod alike;
mod cast;
mod domain;
mod effects;
mod failure;
mod mirror;
mod order;
mod pattern;
mod population;
mod presence;
mod reading;
mod relevance;
mod settled;
mod spinning;
mod values;

pub use alike::{Alike, Unlikeness, swappable};
pub use cast::Cast;
pub use domain::{Domain, Interval};
pub use effects::{Effect, Reach, Role, Term, effects};
pub use failure::{atom_can_fail, failures};
pub use mirror::Mirror;
pub use pattern::{Pattern, Response, Trigger, conjuncts, implication, normal_form, promises_for_ever};
pub use population::{can_create, can_wait, created_behaviours};
pub use presence::{Presence, Way};
pub use reading::Errorless;
pub use relevance::{Need, Relevance};
pub use settled::{atoms_seen_unsettled, settled_only};
pub use spinning::spinning;
pub use values::{MOST_WRITES, Values, widest_spread};
