//! How two endings of one instant differ, and whose order decides between them.

use std::collections::{BTreeMap, BTreeSet};

use brahms_model::ir::{ConceptId, Slot, Time};
use brahms_semantics::{Holder, Level, System, Window};
use serde::Serialize;

use super::Shown;
use crate::checks::{Fate, Fork};
use crate::space::{Decision, Space};

#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    pub time: Time,
    /// In a race, the first of these goes first in one run, and after the others in the other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub performers: Vec<String>,
    /// Facts first, then beliefs, then work.
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// Such as `fact Board.signedBy`, `Ada believes Ada.ready` or `Ada's work`.
    pub what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<String>,
    pub outcomes: [String; 2],
}

impl Contrast {
    pub(super) fn of(space: &dyn Space, fork: &Fork, shown: [&Shown; 2], is_race: bool) -> Self {
        let fates = [0, 1].map(|side| Fate::of(space.graph(), &fork.runs[side]));
        let Fate::Settles(settled) = fates[0] else { unreachable!("the first run of a fork settles") };
        let one = space.system(settled);
        let otherwise = |outcome: &str| {
            let outcomes = ["settles".to_owned(), outcome.to_owned()];
            (vec![Difference { what: "the instant".to_owned(), slot: None, outcomes }], Vec::new())
        };
        let (differences, slots) = match fates[1] {
            Fate::Settles(other) => differences([&one, &space.system(other)]),
            Fate::Errs => otherwise("meets a run-time error"),
            Fate::Diverges => otherwise("never settles"),
        };
        let writes = shown.iter().flat_map(|shown| &shown.last_writes);
        let writers = writes.filter(|(_, slot)| slots.contains(slot)).map(|&(who, _)| who).collect();
        let rivals = if is_race { rivals(space, fork, &writers) } else { Vec::new() };
        let declared = rivals.into_iter().filter(|&who| one.concepts().any(|known| known == who));
        let performers = declared.map(|who| one.name(who).to_owned()).collect();
        Self { time: shown[0].end_time, performers, differences }
    }
}

/// Who takes the turn at which the first run parts, then those who matter among all that overtake it in the other.
fn rivals(space: &dyn Space, fork: &Fork, writers: &BTreeSet<ConceptId>) -> Vec<ConceptId> {
    let [one, other] = [0, 1].map(|side| {
        let mut turns: Vec<(ConceptId, bool)> = Vec::new();
        for decision in space.decisions(&fork.runs[side].path).split_off(fork.parting).concat() {
            match (decision, turns.last_mut()) {
                (Decision::Turn(who), _) => turns.push((who, false)),
                (Decision::Rule, Some((_, fired))) => *fired = true,
                _ => {}
            }
        }
        turns
    });
    let shared = one.iter().zip(&other).take_while(|(one, other)| one.0 == other.0).count();
    let Some(&(first, _)) = one.get(shared) else { return writers.iter().copied().collect() };
    let mut overtakers: Vec<_> =
        other[shared..].iter().copied().take_while(|&(who, _)| who != first).collect();
    let weight = |&(who, fired): &(ConceptId, bool)| (writers.contains(&who), fired);
    let most = overtakers.iter().map(weight).max();
    overtakers.retain(|turn| Some(weight(turn)) == most);
    overtakers.sort_unstable();
    overtakers.dedup();
    [first].into_iter().chain(overtakers.into_iter().map(|(who, _)| who)).collect()
}

/// The differences, and the slots among them.
fn differences(systems: [&System; 2]) -> (Vec<Difference>, Vec<Slot>) {
    // The two may have created different concepts, so each names its own.
    type Row = (Option<(Slot, String)>, [Option<String>; 2]);
    let mut rows: BTreeMap<(u8, String), Row> = BTreeMap::new();
    for (side, system) in systems.into_iter().enumerate() {
        let mut add = |rank, what, slot: Option<Slot>, outcome| {
            let slot = slot.map(|slot| (slot, system.slot_text(slot)));
            rows.entry((rank, what)).or_insert((slot, [None, None])).1[side] = Some(outcome);
        };
        for (slot, value) in system.facts() {
            add(0, format!("fact {}", system.slot_text(slot)), Some(slot), system.value_shown(value));
        }
        for who in system.concepts().filter(|&who| system.is_present(who)) {
            let name = system.name(who);
            for (slot, value) in system.scan(Holder::Beliefs(who), brahms_semantics::Region::ALL) {
                add(
                    1,
                    format!("{name} believes {}", system.slot_text(slot)),
                    Some(slot),
                    system.value_shown(value),
                );
            }
            let work = &system.performer(who).work;
            add(2, format!("{name}'s work"), None, work_text(system, work, system.time_left(who)));
            let started =
                work.active().flat_map(|level| level.started.iter()).map(|it| system.instance_text(it));
            started
                .for_each(|frame| add(3, format!("{name}'s frame {frame}"), None, "has started".to_owned()));
        }
    }
    let (mut differences, mut slots) = (Vec::new(), Vec::new());
    for ((rank, what), (slot, outcomes)) in rows.into_iter().filter(|(_, (_, [one, other]))| one != other) {
        let (slot, text) = slot.unzip();
        slots.extend(slot);
        let missing = if rank == 3 { "has not started" } else { "absent" };
        let outcomes = outcomes.map(|outcome| outcome.unwrap_or_else(|| missing.to_owned()));
        differences.push(Difference { what, slot: text, outcomes });
    }
    if differences.is_empty() {
        let outcomes = ["one way", "another"].map(str::to_owned);
        differences.push(Difference { what: "the progress of some work".to_owned(), slot: None, outcomes });
    }
    (differences, slots)
}

fn work_text(system: &System, work: &Level, left: Option<Window>) -> String {
    let mut parts = Vec::new();
    for level in work.active() {
        if let Some(workframe) = &level.current {
            let frame = system.instance_text(&workframe.instance);
            parts.push(match &workframe.progress {
                Some(it) => {
                    let arguments = it.arguments.iter().flatten().map(|&value| system.value_shown(value));
                    let (name, arguments) =
                        (&system.model().activities[it.activity].name, Vec::from_iter(arguments));
                    format!("{name}({}) in {frame}", arguments.join(", "))
                }
                None => frame,
            });
        }
        parts.extend(
            level.set_aside.iter().map(|it| format!("{} set aside", system.instance_text(&it.instance))),
        );
    }
    parts.extend(left.map(|Window { earliest, latest }| match earliest == latest {
        true => format!("{latest} s left"),
        false => format!("up to {latest} s left"),
    }));
    if parts.is_empty() { "idle".to_owned() } else { parts.join(", ") }
}
