//! The choices of a run, in words.

use std::cell::RefCell;

use brahms_model::ir::{ConceptId, Time};
use brahms_semantics::{Chooser, Draw, DrawKind, FreeChoice, RandomDuration, Ranker, RoundKind, System};
use brahms_sim::{duration_text, printable};

use super::wording::listed;
use super::{Line, LineKind};

/// Passes each question on, and adds a line about the answer.
pub(super) struct Announcer<'a> {
    pub chooser: &'a mut dyn Ranker,
    pub choices: &'a RefCell<Vec<Line>>,
}

impl Announcer<'_> {
    fn say(&self, system: &System, who: ConceptId, text: &str) {
        let (time, who) = (system.clock(), system.name(who).to_owned());
        self.choices.borrow_mut().push(Line { time, who, kind: LineKind::Choice, text: printable(text) });
    }
}

impl Chooser for Announcer<'_> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        let index = self.chooser.choose(system, choice);
        let mut options: Vec<String> = choice.options.iter().map(|it| system.instance_text(it)).collect();
        let chosen = options.remove(index);
        self.say(system, choice.who, &format!("chooses {chosen} over {}", listed(&options, 3)));
        index
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        let succeeds = self.chooser.chance(system, draw);
        let odds = if succeeds { draw.odds } else { 1.0 - draw.odds };
        let deed = match (draw.kind, succeeds) {
            (DrawKind::Belief, true) => "concludes the belief",
            (DrawKind::Belief, false) => "does not conclude the belief",
            (DrawKind::Fact, true) => "concludes the fact",
            (DrawKind::Fact, false) => "does not conclude the fact",
            (DrawKind::Notice(_), true) => "notices",
            (DrawKind::Notice(_), false) => "does not notice",
        };
        let percent = (odds * 100.0) as f32;
        self.say(system, draw.who, &format!("by chance ({percent}%) {deed} {}", system.slot_text(draw.slot)));
        succeeds
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let seconds = self.chooser.duration(system, duration)?;
        let [length, min, max] = [seconds, duration.min, duration.max].map(duration_text);
        let activity = &system.model().activities[duration.activity].name;
        self.say(
            system,
            duration.who,
            &format!("by chance needs {length} for {activity}, of {min} to {max}"),
        );
        Some(seconds)
    }
}

impl Ranker for Announcer<'_> {
    fn round(&mut self, system: &System, kind: RoundKind) {
        self.chooser.round(system, kind);
    }

    fn rank(&mut self, system: &System, who: ConceptId) -> u64 {
        self.chooser.rank(system, who)
    }
}
