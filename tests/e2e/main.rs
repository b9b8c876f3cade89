//! End-to-end tests, as modules of one binary.

mod generator;
