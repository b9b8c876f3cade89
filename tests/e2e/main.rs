//! End-to-end tests, as modules of one binary.

mod agreement;
mod browser;
mod conformance;
mod explain;
mod generator;
mod loading;
mod new;
mod quantities;
mod recording;
mod running;
mod sampling;
mod scenarios;
mod spin;
mod support;
mod timeline;
mod traces;
mod verify;
