//! End-to-end tests, as modules of one binary.

mod agreement;
mod conformance;
mod generator;
mod quantities;
mod spin;
mod support;
