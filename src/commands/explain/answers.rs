//! The two answers of `brahms explain`, for a person.

use std::collections::BTreeSet;
use std::io::{Result, Write};

use brahms::Loaded;
use brahms_export::timeline::excerpt;
use brahms_model::ir::{ConceptId, FrameKey, Slot, Time};
use brahms_semantics::{Holder, System};
use brahms_sim::{ChangeId, Obstacle, printable, time_of_day};
use brahms_syntax::Span;

use super::History;
use super::names::Belief;
use crate::terminal::{BOLD, DIM, DOUBTFUL};

/// Of the slots that one conclude or guard read.
const MOST_BRANCHES: usize = 8;

pub struct Answers<'a, 'p> {
    pub output: &'a mut dyn Write,
    pub loaded: &'a Loaded,
    pub system: &'a System<'p>,
    pub history: History<'p>,
}

impl Answers<'_, '_> {
    pub fn frame(&mut self, who: ConceptId, key: FrameKey) -> Result<()> {
        let (system, frame) = (self.system, &self.system.model().frames[key]);
        let obstacle = Obstacle::of(system, who, key);
        let words = printable(&obstacle.describe(system, key));
        writeln!(self.output, "{BOLD}{}.{}{BOLD:#} is {words}.", system.name(who), frame.name)?;
        self.source("  ", obstacle.span(frame).unwrap_or(frame.span))?;
        if let Obstacle::Condition(failed) = &obstacle {
            for &slot in &failed.slots {
                match self.history.provenance.latest(failed.store, slot) {
                    Some(change) => self.in_brief("  ", change)?,
                    None => writeln!(self.output, "  {}", self.never(failed.store, &system.slot_text(slot)))?,
                }
                self.contrary_fact("    ", failed.store, slot)?;
            }
        }
        match self.history.started.get(&(who, key)) {
            Some(&time) => writeln!(self.output, "It last started at {}.", self.clock(time)),
            None => writeln!(self.output, "It has not started in this run so far."),
        }
    }

    pub fn belief(&mut self, belief: &Belief, depth: usize) -> Result<()> {
        let (system, holder) = (self.system, Holder::Beliefs(belief.holder));
        let changed =
            self.history.provenance.changes().iter().filter(|it| it.holder == holder).map(|it| it.slot);
        let held = system.performer(belief.holder).beliefs.iter().map(|(slot, _)| slot);
        let slots: BTreeSet<Slot> = changed.chain(held).filter(|&slot| belief.covers(system, slot)).collect();
        if slots.is_empty() {
            writeln!(self.output, "{BOLD}{}{BOLD:#}", self.never(holder, &belief.text))?;
            for (slot, _) in system.facts().filter(|&(slot, _)| belief.covers(system, slot)) {
                self.contrary_fact("  ", holder, slot)?;
            }
        }
        for slot in slots {
            let Some(change) = self.history.provenance.latest(holder, slot) else { continue };
            let statement = printable(&self.history.provenance.changes()[change].statement(system));
            writeln!(self.output, "{BOLD}{statement}{BOLD:#}")?;
            self.contrary_fact("  ", holder, slot)?;
            self.follow("  ", change, depth, &mut BTreeSet::new())?;
        }
        Ok(())
    }

    /// Tells how a change came about, and then the same of what it was made from.
    fn follow(
        &mut self,
        indent: &str,
        id: ChangeId,
        depth: usize,
        told: &mut BTreeSet<ChangeId>,
    ) -> Result<()> {
        let change = self.history.provenance.changes()[id].clone();
        if !told.insert(id) {
            return writeln!(self.output, "{indent}{DIM}as above{DIM:#}");
        }
        writeln!(self.output, "{indent}{}  {}", self.clock(change.time), change.origin(self.system))?;
        if let Some(span) = change.span(self.system.model()) {
            self.source(&format!("{indent}  "), span)?;
        }
        if change.inputs.is_empty() && !change.guard.is_empty() {
            writeln!(self.output, "{indent}  when that frame started, its guard read:")?;
            for &read in change.guard.iter().take(MOST_BRANCHES) {
                self.in_brief(&format!("{indent}    "), read)?;
            }
            return self.left_out(indent, change.guard.len());
        }
        if depth == 1 && !change.inputs.is_empty() {
            return writeln!(self.output, "{indent}{DIM}… a greater --depth follows it further{DIM:#}");
        }
        // A chain with no fork stays flat.
        let (head, inner) = match change.inputs.len() {
            1 => (&indent[2..], indent.to_owned()),
            _ => (indent, format!("{indent}    ")),
        };
        for &input in change.inputs.iter().take(MOST_BRANCHES) {
            let statement = printable(&self.history.provenance.changes()[input].statement(self.system));
            writeln!(self.output, "{head}from: {statement}")?;
            self.follow(&inner, input, depth - 1, told)?;
        }
        self.left_out(indent, change.inputs.len())
    }

    fn left_out(&mut self, indent: &str, branches: usize) -> Result<()> {
        match branches.saturating_sub(MOST_BRANCHES) {
            0 => Ok(()),
            more => writeln!(self.output, "{indent}{DIM}… and {more} more{DIM:#}"),
        }
    }

    fn in_brief(&mut self, indent: &str, change: ChangeId) -> Result<()> {
        let change = &self.history.provenance.changes()[change];
        let (statement, origin) = (printable(&change.statement(self.system)), change.origin(self.system));
        let since = change.cause.map_or(String::new(), |_| format!("{}, ", self.clock(change.time)));
        writeln!(self.output, "{indent}{statement}  {DIM}({since}{origin}){DIM:#}")
    }

    fn contrary_fact(&mut self, indent: &str, holder: Holder, slot: Slot) -> Result<()> {
        let fact =
            self.system.peek(Holder::Facts, slot).filter(|&it| Some(it) != self.system.peek(holder, slot));
        let Some(fact) = fact else { return Ok(()) };
        let statement = printable(&self.system.statement_text(slot, fact));
        writeln!(self.output, "{indent}{DOUBTFUL}but the fact is {statement}{DOUBTFUL:#}")
    }

    fn never(&self, holder: Holder, slot: &str) -> String {
        printable(&match holder {
            Holder::Facts => format!("there has never been a fact about {slot}"),
            Holder::Beliefs(who) => format!("{} has never had a belief about {slot}", self.system.name(who)),
        })
    }

    fn source(&mut self, indent: &str, span: Span) -> Result<()> {
        let sources = &self.loaded.sources;
        let text = printable(&excerpt(sources, span));
        writeln!(self.output, "{indent}{DIM}{}{DIM:#}  {text}", sources.location(span))
    }

    fn clock(&self, time: Time) -> String {
        time_of_day(self.loaded.start, time)
    }
}
