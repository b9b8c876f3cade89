//! The parsers, from outside: the trees that they build, and what they say of faulty text.

mod formatting;
mod limits;
mod messages;
mod shapes;
