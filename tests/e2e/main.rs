//! End-to-end tests, as modules of one binary.

mod conformance;
mod generator;
mod quantities;
mod support;
