//! Without Unix's process groups, nothing would make sure that a host ends.

use std::fs::File;
use std::io;
use std::process::{Child, Command};
use std::time::Duration;

use crate::hosts::launch::Launch;

const REFUSAL: &str = "hosts need Linux, macOS or another Unix";

pub(super) fn spawn(_: &Launch) -> io::Result<(Child, Child, [File; 2])> {
    Err(io::Error::other(REFUSAL))
}

pub(crate) fn spawn_guarded(command: &mut Command) -> io::Result<(Child, Option<Child>)> {
    Ok((command.spawn()?, None))
}

pub(super) fn adopt(_: i32) -> io::Result<File> {
    Err(io::Error::other(REFUSAL))
}

pub(super) fn is_ready(_: &File, _: bool, _: Duration) -> bool {
    true
}
