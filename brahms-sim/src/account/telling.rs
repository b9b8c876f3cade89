//! Has the story tell what was selected, with the choices and the atoms among it.

use std::ops::ControlFlow;

use brahms_model::ir::Time;
use brahms_semantics::{Cause, Event, Interest, Moment, Observer, System};
use rustc_hash::FxHashMap;

use super::Question;
use super::breach::Breach;
use super::choices::Asked;
use super::selection::{Fold, Selection};
use crate::story::{Detail, Line, Story, Tone};
use crate::trace::{Point, Trace};
use crate::wording::duration_text;

/// What one performer does in a row at one instant shares a line, up to this many characters.
const WIDEST_LINE: usize = 96;

pub(super) struct Teller<'a> {
    selection: &'a Selection<'a>,
    in_full: bool,
    story: Story,
    point: Point,
    end: Option<Point>,
    /// Lines of their own, each for the first state after its point; the latest first.
    signs: Vec<(Point, Tone, String)>,
    /// The next of each to come.
    deed: usize,
    choice: usize,
    flip: usize,
}

impl<'a> Teller<'a> {
    pub fn new(
        selection: &'a Selection,
        question: &Question,
        breach: &Breach,
        trace: &Trace,
        in_full: bool,
    ) -> Self {
        let end = breach.end(trace).filter(|_| !in_full);
        let mut signs = Vec::new();
        if let Breach::Unanswered { since, awaited, .. } = breach {
            let awaited = awaited.text(&question.properties.atoms);
            signs.push((*since, Tone::Atom, format!("from here, {awaited} is awaited")));
        }
        signs.extend(
            trace
                .loop_from
                .filter(|_| end.is_none())
                .map(|from| (from, Tone::Loop, "the loop begins".to_owned())),
        );
        signs.sort_by_key(|&(point, ..)| point);
        signs.reverse();
        let story = Story::new(Detail::Changes);
        Self { selection, in_full, story, point: Point::default(), end, signs, deed: 0, choice: 0, flip: 0 }
    }

    pub fn finish(mut self, system: &System) -> Vec<Line> {
        self.tell_signs(system, |_| true);
        if self.end.is_none_or(|end| end == self.point) {
            // Those of a rule that met an error.
            self.tell_choices(system, self.point.rules + 1, true);
        }
        self.story.flush(system);
        let mut lines = self.story.lines;
        if !self.in_full {
            lines.dedup_by(|later, first| {
                let is_plain = |line: &Line| matches!(line.tone, Tone::Action | Tone::Change);
                let joins = (later.time, &later.who) == (first.time, &first.who)
                    && is_plain(first)
                    && is_plain(later)
                    && first.text.len() + later.text.len() < WIDEST_LINE;
                if joins {
                    (first.step, first.tone) = (later.step, Tone::Action);
                    first.text += &format!("; {}", later.text);
                }
                joins
            });
        }
        lines
    }

    fn tell_signs(&mut self, system: &System, is_due: impl Fn(Point) -> bool) {
        while let Some((point, tone, text)) = self.signs.pop_if(|sign| is_due(sign.0)) {
            self.say(system, point.time, "", tone, &text);
            self.story.lines.last_mut().into_iter().for_each(|line| line.step = point.rules);
        }
    }

    /// A duration is told after the activity that it is for, and so `with_durations`.
    fn tell_choices(&mut self, system: &System, step: u64, with_durations: bool) {
        let Selection { choices, verdicts, told_choices, .. } = self.selection;
        while let Some(choice) = choices.made.get(self.choice).filter(|choice| choice.step <= step) {
            if matches!(choice.asked, Asked::Duration { .. }) && !with_durations {
                return;
            }
            let (better, told) = (verdicts.better.get(&self.choice).copied(), told_choices.get(&self.choice));
            self.choice += 1;
            let is_worth_telling = better.is_some() || !matches!(choice.asked, Asked::Turn { .. });
            if told.is_some() || (self.in_full && is_worth_telling) {
                let mut text = choice.text(system, better);
                if let (Some(Some(fold)), false) = (told, self.in_full) {
                    text += &format!("; this choice matters {}", fold_text(*fold, choice.time));
                }
                let tone = if better.is_some() { Tone::Decisive } else { Tone::Choice };
                self.say(system, choice.time, system.name(choice.who), tone, &text);
            }
        }
    }

    fn tell_events(&mut self, system: &System, events: &[Event]) {
        let first = self.deed;
        self.deed += events.len();
        let mut is_told =
            Vec::from_iter(self.selection.is_told[first..self.deed].iter().map(|&it| it || self.in_full));
        // A fact and its maker's belief in it are one deed to a reader.
        let (mut facts, mut concluded) = (FxHashMap::default(), vec![false; events.len()]);
        for (index, event) in events.iter().enumerate() {
            match *event {
                Event::Fact { who, slot, value: Some(value), .. } => {
                    _ = facts.insert((who, slot, value), index)
                }
                Event::Belief {
                    who,
                    slot,
                    value: Some(value),
                    cause: cause @ (Cause::Conclude(..) | Cause::Activity { .. }),
                } if let Some(&fact) = facts.get(&(who, slot, value)) => {
                    is_told[fact] |= std::mem::take(&mut is_told[index]);
                    concluded[fact] = matches!(cause, Cause::Conclude(..));
                }
                _ => {}
            }
        }
        let told = events.iter().zip(&is_told).filter(|it| *it.1 && matches!(it.0, Event::Message { .. }));
        self.story.messages(system, &Vec::from_iter(told.map(|it| it.0.clone())));
        for (index, event) in events.iter().enumerate() {
            let fold = self.selection.folds.get(&(first + index)).filter(|_| !self.in_full);
            let (who, tone, text) = match (event, fold) {
                (
                    Event::Workframe { who, instance, .. } | Event::Thoughtframe { who, instance },
                    Some(&fold),
                ) => {
                    let name = &system.model().frames[instance.frame].name;
                    (
                        *who,
                        Tone::Action,
                        format!("goes on repeating {name}, {}", fold_text(fold, system.clock())),
                    )
                }
                _ if !is_told[index] => continue,
                (&Event::Fact { who, slot, value: Some(value), .. }, _) if concluded[index] => {
                    (who, Tone::Change, format!("concludes {}", system.statement_text(slot, value)))
                }
                (&Event::Belief { who, slot, value: Some(value), cause: Cause::Notice(_) }, _) => {
                    (who, Tone::Change, format!("notices {}", system.statement_text(slot, value)))
                }
                (Event::Belief { cause: Cause::Message { .. }, .. }, _) if !self.in_full => continue,
                _ => {
                    self.story.tell(system, event);
                    continue;
                }
            };
            self.say(system, system.clock(), system.name(who), tone, &text);
        }
    }

    fn tell_flips(&mut self, system: &System) {
        let Selection { course, flips, .. } = self.selection;
        while let Some(flip) = course.flips.get(self.flip).filter(|flip| flip.point <= self.point) {
            if self.in_full || flips.contains(&self.flip) {
                let verb = if flip.point == Point::default() { "is" } else { "becomes" };
                let named = &course.properties.atoms[flip.atom.index()];
                let text = match system.error_of(&named.atom) {
                    Some(error) => format!("there is {}: {error}", named.text),
                    None => format!("{} {verb} {}", named.text, flip.truth),
                };
                self.say(system, flip.point.time, "", Tone::Atom, &text);
            }
            self.flip += 1;
        }
    }

    fn say(&mut self, system: &System, time: Time, who: &str, tone: Tone, text: &str) {
        self.story.flush(system);
        self.story.add(time, who, tone, text);
    }
}

impl Observer for Teller<'_> {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        self.point.advance(system, moment);
        let point = self.point;
        if self.end.is_some_and(|end| point > end) {
            return ControlFlow::Break(());
        }
        self.tell_signs(system, |sign| sign < point);
        self.story.observe(system, moment, &[])?;
        self.tell_choices(system, point.rules, false);
        self.tell_events(system, events);
        self.tell_choices(system, point.rules, true);
        self.tell_flips(system);
        if self.end == Some(point) {
            self.story.flush(system);
        }
        ControlFlow::Continue(())
    }
}

fn fold_text(Fold { count, until }: Fold, now: Time) -> String {
    match until - now {
        0 => format!("{count} more times at this instant"),
        seconds => format!("{count} more times over {}", duration_text(seconds)),
    }
}
