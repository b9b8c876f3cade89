//! The observer that writes a run down for the page.

use std::ops::ControlFlow;

use brahms_explore::limits::{Limits, Unlimited};
use brahms_model::ir::{AttributeId, ConceptId, ConceptKind, Slot, Value};
use brahms_model::program::Program;
use brahms_semantics::{Ending, Event, Holder, Interest, Moment, Observer, Phase, Rule, System};
use brahms_sim::Provenance;
use brahms_syntax::SourceMap;
use rustc_hash::FxHashMap;

use super::bars::Bars;
use super::obstacles::Obstacles;
use super::run::{Draft, LaneId, Run};

/// A browser takes seconds to open more steps, bars, messages and changes than this. The recorder takes
/// down no more.
pub const MOST_RECORDS: usize = 1_500_000;
const ALWAYS_RECORDED: usize = 10_000;

/// A message's label names this many of its beliefs.
const MOST_BELIEFS_IN_LABEL: usize = 4;

pub struct Recorder<'a> {
    draft: Draft<'a>,
    provenance: Provenance<'a>,
    obstacles: Obstacles,
    lanes: FxHashMap<ConceptId, LaneId>,
    bars: Vec<Bars>,
    limits: &'a dyn Limits,
}

impl<'a> Recorder<'a> {
    pub fn new(program: &'a Program, sources: &'a SourceMap) -> Self {
        Self {
            draft: Draft::new(sources),
            provenance: Provenance::new(System::new(program)),
            obstacles: Obstacles::default(),
            lanes: FxHashMap::default(),
            bars: Vec::new(),
            limits: &Unlimited,
        }
    }

    /// It takes down no more of a long run than these leave room for.
    pub fn within(self, limits: &'a dyn Limits) -> Self {
        Self { limits, ..self }
    }

    fn is_full(&self) -> bool {
        let records = self.draft.records();
        // Its tables may all be about to double.
        records >= MOST_RECORDS
            || (records > ALWAYS_RECORDED && self.limits.exceeded(0, 32 * records as u64).is_some())
    }

    /// Takes the system and the ending that the scheduler returned.
    pub fn finish(self, system: &System, ending: &Ending) -> Run {
        let mut run = self.draft.run;
        run.end = run.steps.last().filter(|_| run.is_cut).map_or(system.clock(), |last| last.0);
        run.ending = match ending {
            _ if run.is_cut => "The run is too long for one page: only its first part is shown.".to_owned(),
            Ending::Finished if system.has_work_under_way() => {
                "The run ends with a workframe still under way: nobody can go on.".to_owned()
            }
            Ending::Finished => "The run finishes.".to_owned(),
            Ending::Until => "The run is cut at the time given as until.".to_owned(),
            Ending::Stopped => "The run is shown up to here.".to_owned(),
            Ending::Diverged(divergence) => {
                format!("The run diverges: {}.", brahms_sim::divergence_text(system, divergence))
            }
            Ending::Error(error) => format!("The run meets an error: {error}."),
        };
        run
    }

    fn start(&mut self, system: &System) {
        let name = self.draft.text("start");
        self.draft.run.steps.push((0, None, name));
        for (slot, _) in system.facts().take(MOST_RECORDS) {
            self.provenance.latest(Holder::Facts, slot);
        }
        for who in system.model().performers() {
            if self.is_full() {
                self.draft.run.is_cut = true;
                break;
            }
            let lane = self.lane(system, who);
            self.bars[lane].location(&mut self.draft, system.location(who).map(|area| system.name(area)));
            for (slot, _) in system.performer(who).beliefs.iter() {
                self.provenance.latest(Holder::Beliefs(who), slot);
            }
            self.write_changes(system);
        }
    }

    fn rule(&mut self, system: &System, who: ConceptId, rule: Rule, events: &[Event]) {
        let step = (system.clock(), self.lanes.get(&who).copied(), self.draft.text(rule.name()));
        self.draft.run.steps.push(step);
        self.messages(system, events);
        // Without one of these, an abort is only a suspended move that must begin again.
        let drops = events.iter().any(|event| matches!(event, Event::Detect { .. } | Event::Deleted { .. }));
        for event in events {
            self.provenance.record(system.clock(), event);
            if drops || !matches!(event, Event::Activity { phase: Phase::Abort, .. }) {
                self.event(system, event);
            }
        }
        if rule == Rule::DetRelease {
            let lane = self.lane(system, who);
            self.bars[lane].releases(&mut self.draft, system, who);
        }
        self.write_changes(system);
        self.obstacles.follow(&mut self.draft, system, &self.lanes, who, events);
    }

    fn event(&mut self, system: &System, event: &Event) {
        let model = system.model();
        let (who, kind, label) = match *event {
            Event::Workframe { who, ref instance, depth, phase } => {
                let lane = self.lane(system, who);
                return self.bars[lane].workframe(&mut self.draft, system, instance, depth, phase);
            }
            Event::Activity { who, activity, ref arguments, depth, phase } => {
                let lane = self.lane(system, who);
                return self.bars[lane].activity(
                    &mut self.draft,
                    system,
                    (activity, arguments),
                    depth,
                    phase,
                );
            }
            Event::Fact { slot: Slot { subject, attribute: AttributeId::LOCATION, .. }, value, .. }
                if system.kind(subject).is_performer() =>
            {
                let (lane, area) = (self.lane(system, subject), value.map(|it| system.value_shown(it)));
                return self.bars[lane].location(&mut self.draft, area.as_deref());
            }
            Event::Fact { .. } | Event::Belief { .. } | Event::Message { .. } => return,
            Event::Thoughtframe { who, ref instance } => {
                (who, "thoughtframe", system.instance_text(instance))
            }
            Event::Notice { who, detectable, slot, value } => {
                let name = &model.detectables[detectable].name;
                (who, "notice", format!("{name} notices {}", system.statement_text(slot, value)))
            }
            Event::Detect { who, detectable } => {
                let detectable = &model.detectables[detectable];
                (who, "detection", format!("{} holds: {}", detectable.name, detectable.action.word()))
            }
            Event::Created { who, concept } => {
                if system.kind(concept).is_performer() {
                    self.lane(system, concept);
                }
                (who, "note", format!("creates {}", system.name(concept)))
            }
            Event::Deleted { who, concept } => {
                if let Some(&lane) = self.lanes.get(&concept) {
                    self.draft.run.lanes[lane].3 = Some(self.draft.step());
                }
                (who, "note", format!("deletes {}", system.name(concept)))
            }
            Event::Served(ref served) if served.bound.is_empty() => return,
            Event::Served(ref served) => {
                let (bound, activity) =
                    (brahms_sim::bound_text(system, served), &system.model().activities[served.activity]);
                (served.who, "note", format!("gets {bound} from {}", activity.name))
            }
            Event::Print { who, ref text } => (who, "note", format!("prints {text}")),
            Event::Warning { who, ref message, .. } => (who, "warning", message.clone()),
        };
        let mark =
            (self.lane(system, who), self.draft.step(), self.draft.text(kind), self.draft.text(&label));
        self.draft.run.marks.push(mark);
    }

    /// One arrow for all that goes from one performer to another in a rule.
    fn messages(&mut self, system: &System, events: &[Event]) {
        let travelling = events.iter().filter_map(|event| match *event {
            Event::Message { by, from, to, slot, value, .. } => Some(((by, from, to), (slot, value))),
            _ => None,
        });
        let travelling: Vec<(_, (Slot, Value))> = travelling.collect();
        let begins_now =
            events.iter().any(|event| matches!(event, Event::Activity { phase: Phase::Start, .. }));
        for message in travelling.chunk_by(|left, right| left.0 == right.0) {
            let (by, from, to) = message[0].0;
            let (step, lanes) = (self.draft.step(), (self.lane(system, from), self.lane(system, to)));
            let left = self.bars[lanes.0].activity_began(&self.draft).filter(|_| by == from && !begins_now);
            let shown = message.iter().take(MOST_BELIEFS_IN_LABEL);
            let mut said: Vec<_> =
                shown.map(|&(_, (slot, value))| system.statement_text(slot, value)).collect();
            if message.len() > said.len() {
                said.push(format!("and {} more", message.len() - said.len()));
            }
            let label = self.draft.text(&said.join(", "));
            self.draft.run.messages.push((lanes.0, lanes.1, left.unwrap_or(step), step, label));
        }
    }

    /// Rows keep the indexes that the changes have in the provenance.
    fn write_changes(&mut self, system: &System) {
        while let Some(change) = self.provenance.changes().get(self.draft.run.changes.len()).cloned() {
            let holder =
                if let Holder::Beliefs(who) = change.holder { Some(self.lane(system, who)) } else { None };
            let draft = &mut self.draft;
            let row = (
                holder,
                draft.text(&system.slot_text(change.slot)),
                change.value.map(|value| draft.text(&system.value_shown(value))),
                draft.step(),
                draft.text(&change.origin(system)),
                change.span(system.model()).map(|span| draft.source(span)),
                change.inputs,
                draft.guard(change.guard),
            );
            draft.run.changes.push(row);
        }
    }

    fn lane(&mut self, system: &System, who: ConceptId) -> LaneId {
        self.lanes.get(&who).copied().unwrap_or_else(|| {
            let lane = self.bars.len();
            let kind =
                self.draft.text(if system.kind(who) == ConceptKind::Agent { "agent" } else { "object" });
            let born = if system.created(who).is_some() { self.draft.step() } else { 0 };
            self.draft.run.lanes.push((system.name(who).to_owned(), kind, born, None));
            self.bars.push(Bars::new(lane));
            self.lanes.insert(who, lane);
            self.obstacles.add(&mut self.draft, system, who, lane);
            lane
        })
    }
}

impl Observer for Recorder<'_> {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        match moment {
            _ if self.draft.run.is_cut => {}
            Moment::Start => self.start(system),
            Moment::Rule(who, rule) => self.rule(system, who, rule, events),
            Moment::TurnEnded(..) | Moment::Settled | Moment::Advanced | Moment::Finished => {}
        }
        self.draft.run.is_cut = self.draft.run.is_cut || self.is_full();
        ControlFlow::Continue(())
    }
}
