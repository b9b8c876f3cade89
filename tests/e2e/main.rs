//! End-to-end tests, as modules of one binary.

mod accounts;
mod agreement;
mod analysis;
mod browser;
mod conditions;
mod conformance;
mod docs;
mod explain;
mod formatting;
mod generator;
#[cfg(unix)]
mod hosts;
mod indexes;
#[cfg(unix)]
mod java;
#[cfg(target_os = "linux")]
mod limits;
mod loading;
mod members;
mod new;
mod outputs;
mod planning;
mod quantities;
mod rare;
mod recording;
mod reductions;
mod refines;
mod rules;
mod running;
mod sampling;
mod scenarios;
#[cfg(unix)]
mod signals;
mod slips;
mod spin;
mod support;
mod teams;
mod timeline;
mod traces;
mod verify;
