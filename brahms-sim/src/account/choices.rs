//! The choices of a run: what was asked, what the answer was, and how to say so.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use brahms_model::host::Message;
use brahms_model::ir::{ActivityKey, ConceptId, Slot, Time};
use brahms_semantics::{
    Chooser, Draw, DrawKind, FreeChoice, Instance, RandomDuration, Ranker, RoundKind, System,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::wording::{duration_text, listed, odds_text};

/// Of a free choice with more options, only so many are kept, to be named and tried.
const MOST_OPTIONS: usize = 8;

#[derive(Default)]
pub(crate) struct Choices {
    pub(super) made: Vec<Choice>,
    /// The turns of each round, in order.
    pub(super) rounds: FxHashMap<Round, Vec<ConceptId>>,
    /// The latest round, and whose turn it is.
    pub(super) round: Round,
    pub(super) turn: Option<ConceptId>,
    /// The first and the latest performer to fire a rule in it.
    busy: Option<[ConceptId; 2]>,
    rules: u64,
}

/// An instant, and how many think rounds and finish rounds it has begun.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Round {
    pub time: Time,
    counts: [u32; 2],
}

pub(super) struct Choice {
    pub time: Time,
    /// The number of the rule in which it was made.
    pub step: u64,
    pub who: ConceptId,
    /// The same whenever the same performer is asked the same.
    pub subject: Subject,
    pub asked: Asked,
    /// An index, 1 for a draw that succeeds, or seconds.
    pub answer: u64,
}

pub(super) type Subject = u64;

pub(super) enum Asked {
    Free {
        chosen: Instance,
        others: Vec<(u64, Instance)>,
    },
    Draw {
        kind: DrawKind,
        slot: Slot,
        odds: f64,
    },
    Duration {
        activity: ActivityKey,
        min: Time,
        max: Time,
    },
    /// It might have had its turn before that of the latest performer to act, or of the first. An answer is an index.
    Turn {
        round: Round,
        after: [ConceptId; 2],
    },
}

impl Round {
    pub fn next(self, time: Time, kind: RoundKind) -> Self {
        let mut counts = if time == self.time { self.counts } else { [0, 0] };
        counts[kind as usize] += 1;
        Self { time, counts }
    }

    pub fn at(self, time: Time) -> Self {
        Self { time, ..self }
    }
}

pub(super) fn subject_of_choice(choice: &FreeChoice) -> Subject {
    subject((choice.who, choice.options))
}

pub(super) fn subject_of_draw(draw: &Draw) -> Subject {
    subject((draw.who, draw.span, draw.slot, draw.kind == DrawKind::Fact))
}

pub(super) fn subject_of_duration(duration: &RandomDuration) -> Subject {
    subject((duration.who, duration.activity))
}

fn subject(parts: impl Hash) -> Subject {
    FxBuildHasher.hash_one(parts)
}

impl Choices {
    pub(super) fn after_rule(&mut self, time: Time, who: ConceptId) {
        let [first, latest] = *self.busy.get_or_insert([who; 2]);
        if latest != who {
            self.busy = Some([first, who]);
            self.add(
                time,
                who,
                subject((latest, who)),
                Asked::Turn { round: self.round, after: [latest, first] },
                0,
            );
        }
        self.rules += 1;
    }

    fn add(&mut self, time: Time, who: ConceptId, subject: Subject, asked: Asked, answer: u64) {
        self.made.push(Choice { time, step: self.rules + 1, who, subject, asked, answer });
    }
}

impl Choice {
    /// The other answers that are worth a try. Of a range, those are its ends and the answer's neighbours.
    pub fn alternatives(&self) -> Vec<u64> {
        match self.asked {
            Asked::Free { ref others, .. } => others.iter().map(|&(index, _)| index).collect(),
            Asked::Draw { .. } => vec![1 - self.answer],
            Asked::Turn { after: [latest, first], .. } => (0..=u64::from(latest != first)).collect(),
            Asked::Duration { min, max, .. } => {
                let mut lengths = Vec::new();
                for length in [max, min, self.answer + 1, self.answer.saturating_sub(1), min.midpoint(max)] {
                    if length != self.answer && (min..=max).contains(&length) && !lengths.contains(&length) {
                        lengths.push(length);
                    }
                }
                lengths
            }
        }
    }

    /// Words to follow the performer's name. `better` is an answer that would have avoided the failure.
    pub fn text(&self, system: &System, better: Option<u64>) -> String {
        match self.asked {
            Asked::Free { ref chosen, ref others } => {
                let others = others.iter().filter(|(index, _)| better.is_none_or(|better| better == *index));
                let others = listed(others.map(|(_, other)| system.instance_text(other)).collect(), 4);
                format!("chooses {} over {others}", system.instance_text(chosen))
            }
            Asked::Draw { kind, slot, odds } => {
                let mut topic = system.slot_text(slot);
                let deed = match (kind, self.answer == 1) {
                    (DrawKind::Host(activity), succeeds) => {
                        topic.clone_from(&system.model().activities[activity].name);
                        if succeeds { "draws true in" } else { "draws false in" }
                    }
                    (DrawKind::Belief, true) => "concludes the belief",
                    (DrawKind::Belief, false) => "does not conclude the belief",
                    (DrawKind::Fact, true) => "concludes the fact",
                    (DrawKind::Fact, false) => "does not conclude the fact",
                    (DrawKind::Notice(_), true) => "notices",
                    (DrawKind::Notice(_), false) => "does not notice",
                };
                let odds = odds_text(if self.answer == 1 { odds } else { 1.0 - odds });
                format!("by chance ({odds}) {deed} {topic}")
            }
            Asked::Duration { activity, min, max } => {
                let activity = &system.model().activities[activity].name;
                let [length, min, max] = [self.answer, min, max].map(duration_text);
                let better =
                    better.map(|it| format!("; {} would avoid it", duration_text(it))).unwrap_or_default();
                format!("by chance needs {length} for {activity} (of {min} to {max}{better})")
            }
            Asked::Turn { after, .. } => {
                format!("has its turn after {}'s", system.name(after[better.unwrap_or(0) as usize]))
            }
        }
    }
}

/// Passes each question on, and writes down the answer.
pub(crate) struct Noting<'a> {
    pub chooser: &'a mut dyn Ranker,
    pub choices: &'a RefCell<Choices>,
}

impl Noting<'_> {
    fn note(&self, system: &System, who: ConceptId, subject: Subject, asked: Asked, answer: u64) {
        self.choices.borrow_mut().add(system.clock(), who, subject, asked, answer);
    }
}

impl Chooser for Noting<'_> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        let index = self.chooser.choose(system, choice);
        let others = (0..).zip(choice.options).filter(|&(other, _)| other != index as u64).take(MOST_OPTIONS);
        let others = others.map(|(other, instance)| (other, instance.clone())).collect();
        let asked = Asked::Free { chosen: choice.options[index].clone(), others };
        self.note(system, choice.who, subject_of_choice(choice), asked, index as u64);
        index
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        let succeeds = self.chooser.chance(system, draw);
        let asked = Asked::Draw { kind: draw.kind, slot: draw.slot, odds: draw.odds };
        self.note(system, draw.who, subject_of_draw(draw), asked, succeeds.into());
        succeeds
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let seconds = self.chooser.duration(system, duration)?;
        let &RandomDuration { who, activity, min, max, .. } = duration;
        let asked = Asked::Duration { activity, min, max };
        self.note(system, who, subject_of_duration(duration), asked, seconds);
        Some(seconds)
    }

    fn recall(&mut self, system: &System, activity: ActivityKey, class: &str) -> Option<Message> {
        self.chooser.recall(system, activity, class)
    }
}

impl Ranker for Noting<'_> {
    fn round(&mut self, system: &System, kind: RoundKind) {
        let mut choices = self.choices.borrow_mut();
        (choices.round, choices.busy) = (choices.round.next(system.clock(), kind), None);
        self.chooser.round(system, kind);
    }

    fn rank(&mut self, system: &System, who: ConceptId) -> u32 {
        self.chooser.rank(system, who)
    }

    fn turn(&mut self, system: &System, who: ConceptId) {
        let choices = &mut *self.choices.borrow_mut();
        choices.rounds.entry(choices.round).or_default().push(who);
        choices.turn = Some(who);
        self.chooser.turn(system, who);
    }
}
