//! End-to-end tests, as modules of one binary.

mod agreement;
mod conformance;
mod generator;
mod loading;
mod quantities;
mod running;
mod sampling;
mod spin;
mod support;
mod traces;
mod verify;
