//! A run as lines that a person can follow.

use std::ops::ControlFlow;

use brahms_model::ir::{ActivityKey, ActivityKind, AttributeId, ConceptId, Slot, Time, Value};
use brahms_semantics::{Cause, Event, Instance, Interest, Moment, Observer, Phase, System};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::wording::{bound_text, duration_text, listed, printable};

/// Turns events into lines, which the caller may take away after each moment.
#[derive(Default)]
pub struct Story {
    pub lines: Vec<Line>,
    detail: Detail,
    rules: u64,
    /// A workframe that has just started, and is told together with its first activity.
    opening: Option<(ConceptId, String)>,
    /// Workframes with no activity that one performer has just been through, which share a line.
    passed: Option<(ConceptId, Vec<String>)>,
    threads: FxHashMap<ConceptId, Thread>,
}

/// Each level adds to the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// What began, what was said, and where everyone went. Long repetitions are left out.
    #[default]
    Actions,
    /// Thoughtframes, changed beliefs and facts, and every repetition that takes time.
    Changes,
    /// Each rule that fires, however many.
    Rules,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    pub time: Time,
    /// How many rules have fired by then.
    pub step: u64,
    /// Empty for a line that is about no performer.
    pub who: String,
    /// Those who hear what it says.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hearers: Vec<String>,
    pub tone: Tone,
    /// It reads on from `who`, and has no control characters.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Action,
    Speech,
    Change,
    Rule,
    Warning,
    /// A free choice, or a stroke of luck.
    Choice,
    /// One at which another outcome would have avoided a failure.
    Decisive,
    /// About one of a property's atoms.
    Atom,
    /// What follows repeats for ever.
    Loop,
}

/// Part of a run: some performers, and a stretch of time.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    /// Everyone, if it is empty.
    pub only: Vec<String>,
    pub from: Option<Time>,
    pub to: Option<Time>,
}

impl Excerpt {
    pub fn has_performer(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|it| it == name)
    }

    /// A message belongs to its hearers too.
    pub fn has(&self, line: &Line) -> bool {
        let mut names = line.hearers.iter().chain([&line.who]);
        (self.from.unwrap_or(0)..=self.to.unwrap_or(Time::MAX)).contains(&line.time)
            && names.any(|name| name.is_empty() || self.has_performer(name))
    }
}

/// What has been told of one performer.
#[derive(Default)]
struct Thread {
    latest: Option<Instance>,
    /// How many times in a row that instance has started again.
    repeats: u32,
    instant: Time,
    lines_in_instant: u32,
    prints_in_instant: u32,
}

/// A sender, its hearers, and the beliefs that each of them gets.
type Telling = (ConceptId, Vec<ConceptId>, Vec<(Slot, Value)>);

const MOST_LISTED: usize = 5;
const MOST_PASSED: usize = 1000;
const MOST_REPEATS: u32 = 2;
const MOST_LINES_IN_AN_INSTANT: u32 = 60;
const MOST_PRINTS_IN_AN_INSTANT: u32 = 1000;

impl Observer for Story {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        self.rules += u64::from(matches!(moment, Moment::Rule(..)));
        if let (Detail::Rules, Moment::Rule(who, rule) | Moment::TurnEnded(who, rule)) = (self.detail, moment)
        {
            self.say(system, who, Tone::Rule, || format!("[{}]", rule.name()));
        }
        self.messages(system, events);
        events.iter().for_each(|event| self.tell(system, event));
        if self.detail == Detail::Rules || !matches!(moment, Moment::Rule(..)) {
            self.flush(system);
        }
        ControlFlow::Continue(())
    }
}

impl Story {
    pub fn new(detail: Detail) -> Self {
        Self { detail, ..Self::default() }
    }

    /// Tells what was being held back. Call it when a run has stopped in the middle of a turn.
    pub fn flush(&mut self, system: &System) {
        if let Some((who, names)) = self.passed.take() {
            self.say(system, who, Tone::Action, || format!("goes through {}", listed(names, MOST_LISTED)));
        }
        if let Some((who, text)) = self.opening.take() {
            self.say(system, who, Tone::Action, || text);
        }
    }

    pub(crate) fn tell(&mut self, system: &System, event: &Event) {
        let changes = self.detail >= Detail::Changes;
        let statement = |slot, value| system.statement_text(slot, value);
        match *event {
            Event::Workframe { who, ref instance, depth, phase } => {
                self.workframe(system, who, instance, depth, phase);
            }
            Event::Activity { who, activity, ref arguments, phase: Phase::Start, .. } => {
                self.activity(system, who, activity, arguments);
            }
            Event::Fact { slot, value: Some(value), cause: Cause::Activity { .. }, .. }
                if [AttributeId::LOCATION, AttributeId::CONTAINS].contains(&slot.attribute) =>
            {
                self.say(system, slot.subject, Tone::Action, || movement(system, slot, value));
            }
            Event::Detect { who, detectable } => {
                let detectable = &system.model().detectables[detectable];
                let text = || format!("detects {} ({})", detectable.name, detectable.action.word());
                self.say(system, who, Tone::Action, text);
            }
            Event::Created { who, concept } => {
                self.say(system, who, Tone::Action, || format!("creates {}", system.name(concept)));
            }
            Event::Deleted { who, concept } => {
                self.say(system, who, Tone::Action, || format!("deletes {}", system.name(concept)));
            }
            Event::Print { who, ref text } => self.print(system, who, text),
            Event::Warning { who, ref message, .. } => {
                self.say(system, who, Tone::Warning, || format!("warning: {message}"));
            }
            Event::Thoughtframe { who, ref instance } if changes => {
                self.say(system, who, Tone::Change, || format!("thinks {}", system.instance_text(instance)));
            }
            Event::Served(ref served) if changes && !served.bound.is_empty() => {
                self.say(system, served.who, Tone::Change, || {
                    format!(
                        "gets {} from {}",
                        bound_text(system, served),
                        system.model().activities[served.activity].name
                    )
                });
            }
            Event::Fact { who, slot, value, .. } if changes => {
                self.say(system, who, Tone::Change, || match value {
                    Some(value) => format!("makes it a fact that {}", statement(slot, value)),
                    None => format!("removes the fact {}", system.slot_text(slot)),
                })
            }
            Event::Belief { who, slot, value, .. } if changes => {
                self.say(system, who, Tone::Change, || match value {
                    Some(value) => format!("believes {}", statement(slot, value)),
                    None => format!("forgets {}", system.slot_text(slot)),
                })
            }
            _ => {}
        }
    }

    fn workframe(
        &mut self,
        system: &System,
        who: ConceptId,
        instance: &Instance,
        depth: usize,
        phase: Phase,
    ) {
        let name = || system.instance_text(instance);
        let verb = match phase {
            Phase::Start => {
                let passes = self.detail == Detail::Actions
                    && system.model().frames[instance.frame].calls().next().is_none();
                let joins =
                    |(passer, names): &(ConceptId, Vec<String>)| *passer == who && names.len() < MOST_PASSED;
                if !(passes && self.passed.as_ref().is_some_and(joins)) {
                    self.flush(system);
                }
                let thread = self.threads.entry(who).or_default();
                if depth == 0 && self.detail == Detail::Actions {
                    let is_same = thread.latest.as_ref() == Some(instance);
                    thread.repeats = if is_same { thread.repeats.saturating_add(1) } else { 0 };
                    thread.latest = Some(instance.clone());
                }
                if thread.repeats == MOST_REPEATS && depth == 0 {
                    self.say(system, who, Tone::Action, || format!("goes on repeating {}", name()));
                } else if self.is_muted(system, who) {
                    return;
                } else if passes {
                    self.passed.get_or_insert((who, Vec::new())).1.push(name());
                } else {
                    self.opening = Some((who, format!("starts {}", name())));
                }
                return;
            }
            Phase::End => return,
            Phase::Suspend => "suspends",
            Phase::Resume => "resumes",
            Phase::Impasse => "is in impasse in",
            Phase::Abort => "drops",
        };
        let thread = self.threads.entry(who).or_default();
        (thread.latest, thread.repeats) = (None, 0);
        self.say(system, who, Tone::Action, || format!("{verb} {}", name()));
    }

    fn activity(&mut self, system: &System, who: ConceptId, key: ActivityKey, arguments: &[Option<Value>]) {
        let activity = &system.model().activities[key];
        let prints = matches!(activity.kind, ActivityKind::Print { .. } | ActivityKind::PrintBelief { .. });
        if prints || self.is_muted(system, who) {
            return;
        }
        let opening = self.opening.take_if(|(opener, _)| *opener == who);
        self.say(system, who, Tone::Action, || {
            let mut text = opening.map_or("does ".to_owned(), |(_, text)| text + ": ") + &activity.name;
            if !arguments.is_empty() {
                let each =
                    arguments.iter().map(|it| it.map_or("?".to_owned(), |value| system.value_shown(value)));
                text += &format!("({})", each.collect::<Vec<_>>().join(", "));
            }
            let marks = system.innermost_workframe(who).and_then(|it| it.progress.as_ref()?.marks.as_ref());
            match marks.map(|it| it.duration).or(system.time_left(who)).map(|it| it.latest) {
                Some(seconds) if seconds > 0 => format!("{text} for {}", duration_text(seconds)),
                _ => text,
            }
        });
    }

    /// One line for all that a sender tells to the same hearers.
    pub(crate) fn messages(&mut self, system: &System, events: &[Event]) {
        let mut sent: Vec<Telling> = Vec::new();
        for event in events {
            if let Event::Message { from, to, slot, value, .. } = *event {
                match sent.last_mut().filter(|last| (last.0, last.1[0]) == (from, to)) {
                    Some(last) => last.2.push((slot, value)),
                    None => sent.push((from, vec![to], vec![(slot, value)])),
                }
            }
        }
        sent.dedup_by(|later, first| {
            let is_same = (later.0, &later.2) == (first.0, &first.2);
            first.1.extend(later.1.iter().filter(|_| is_same));
            is_same
        });
        let most = if self.detail == Detail::Actions { MOST_LISTED } else { usize::MAX };
        for (from, hearers, beliefs) in sent {
            let hearers = Vec::from_iter(hearers.iter().map(|&it| system.name(it).to_owned()));
            self.flush(system);
            let told = self.lines.len();
            self.say(system, from, Tone::Speech, || {
                let beliefs =
                    beliefs.iter().map(|&(slot, value)| system.statement_text(slot, value)).collect();
                format!("tells {}: {}", listed(hearers.clone(), most), listed(beliefs, most))
            });
            if let Some(line) = self.lines.get_mut(told) {
                line.hearers = hearers;
            }
        }
    }

    fn print(&mut self, system: &System, who: ConceptId, text: &str) {
        self.flush(system);
        let limit = if self.detail == Detail::Rules { u32::MAX } else { MOST_PRINTS_IN_AN_INSTANT };
        let count = &mut self.thread(system, who).prints_in_instant;
        *count = count.saturating_add(1);
        match *count {
            count if count <= limit => {
                self.push(system, who, Tone::Speech, format!("prints: {text}").trim_end())
            }
            count if count - 1 == limit => {
                self.push(system, who, Tone::Warning, "prints more at this instant")
            }
            _ => {}
        }
    }

    fn say(&mut self, system: &System, who: ConceptId, tone: Tone, text: impl FnOnce() -> String) {
        self.flush(system);
        let limit = self.line_limit();
        let count = &mut self.thread(system, who).lines_in_instant;
        *count = count.saturating_add(1);
        match *count {
            count if count <= limit => self.push(system, who, tone, &text()),
            count if count - 1 == limit => {
                self.push(system, who, Tone::Warning, "does more at this instant, which --rules shows");
            }
            _ => {}
        }
    }

    fn line_limit(&self) -> u32 {
        match self.detail {
            Detail::Actions => MOST_LINES_IN_AN_INSTANT,
            Detail::Changes => 10 * MOST_LINES_IN_AN_INSTANT,
            Detail::Rules => u32::MAX,
        }
    }

    fn is_muted(&mut self, system: &System, who: ConceptId) -> bool {
        let limit = self.line_limit();
        let thread = self.thread(system, who);
        thread.repeats >= MOST_REPEATS || thread.lines_in_instant > limit
    }

    fn thread(&mut self, system: &System, who: ConceptId) -> &mut Thread {
        let thread = self.threads.entry(who).or_default();
        if thread.instant != system.clock() {
            (thread.instant, thread.lines_in_instant, thread.prints_in_instant) = (system.clock(), 0, 0);
        }
        thread
    }

    fn push(&mut self, system: &System, who: ConceptId, tone: Tone, text: &str) {
        self.add(system.clock(), system.name(who), tone, text);
    }

    pub(crate) fn add(&mut self, time: Time, who: &str, tone: Tone, text: &str) {
        let (step, who, hearers) = (self.rules, who.to_owned(), Vec::new());
        self.lines.push(Line { time, step, who, hearers, tone, text: printable(text) });
    }
}

fn movement(system: &System, slot: Slot, value: Value) -> String {
    match slot.key.value() {
        None => format!("arrives at {}", system.value_shown(value)),
        Some(item) if value == Value::Boolean(true) => format!("now holds {}", system.value_shown(item)),
        Some(item) => format!("no longer holds {}", system.value_shown(item)),
    }
}
