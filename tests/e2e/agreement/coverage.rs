//! What the generated models reach. A comparison shows nothing of the rest.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use brahms::semantics::ir::{self, Expr, KeyRef, Step};
use brahms::semantics::{Cause, Ending, Event, Interest, Moment, Observer, Phase, Program, System, simulate};
use brahms::sim::Seeded;

use super::runs::{OPTIONS, program};
use super::{DYNAMIC_MODELS, TEAMS};
use crate::generator::{Generated, Mode, generate};

/// Keeps the names of a run's rules and kinds of event.
#[derive(Default)]
struct Witness {
    seen: BTreeSet<String>,
}

impl Observer for Witness {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        self.seen.extend(events.iter().filter_map(|event| corner(system, event)).map(String::from));
        let first_word =
            |text: String| text.split(|letter: char| !letter.is_alphabetic()).next().unwrap().to_owned();
        self.seen.extend(events.iter().map(|event| match event {
            Event::Activity { activity, .. } => {
                first_word(format!("{:?}", system.model().activities[*activity].kind))
            }
            _ => first_word(format!("{event:?}")),
        }));
        self.seen.insert(match moment {
            Moment::Rule(_, rule) | Moment::TurnEnded(_, rule) => rule.name().to_owned(),
            _ => format!("{moment:?}"),
        });
        ControlFlow::Continue(())
    }
}

/// The corner of the language that an event shows a run to be in.
fn corner(system: &System, event: &Event) -> Option<&'static str> {
    let model = system.model();
    let (slot, value, conclude) = match *event {
        Event::Belief { slot, value: Some(value), cause: Cause::Conclude(frame, step), .. } => {
            let Step::Conclude(conclude) = &model.frames[frame].body[step] else { return None };
            (slot, value, conclude)
        }
        Event::Activity { activity, phase, .. }
            if model.activities[activity].random == Expr::Value(ir::Value::Boolean(true)) =>
        {
            return match phase {
                Phase::Suspend => Some("RandomSuspended"),
                Phase::Impasse => Some("RandomInImpasse"),
                Phase::Abort => Some("RandomDropped"),
                _ => None,
            };
        }
        Event::Created { who, .. } => {
            let has_retried = |(slot, _): (ir::Slot, _)| model.attribute(slot.attribute).name == "knows";
            return system.performer(who).beliefs.iter().any(has_retried).then_some("CreatedAfterALoop");
        }
        _ => return None,
    };
    let is_computed = |expr: &Expr| !matches!(expr, Expr::Value(_) | Expr::Name(_) | Expr::Current);
    Some(match (model.attribute(slot.attribute).name.as_str(), value) {
        _ if matches!(&conclude.target.key, KeyRef::Is(key) if is_computed(key)) => "ComputedKey",
        _ if !is_computed(&conclude.value) => return None,
        ("tally", _) => "UnreadTally",
        ("cells", _) => "UnreadDoubling",
        ("share", _) => "UnreadDivision",
        ("last", ir::Value::Text(_)) => "SymbolForANumber",
        (_, ir::Value::Integer(number)) if number.unsigned_abs() >= 1 << 62 => "Extreme",
        (_, ir::Value::Double(_)) => "Double",
        _ => return None,
    })
}

fn watch(program: &Program, seed: u64) -> Witness {
    let mut witness = Witness::default();
    if let (_, Ending::Error(error)) = simulate(program, OPTIONS, &mut Seeded::new(seed), &mut witness) {
        let causes = ["overflow", "zero"].into_iter().filter(|cause| error.message().contains(cause));
        witness.seen.extend(causes.map(|cause| format!("Error:{cause}")));
    }
    witness
}

#[test]
fn the_generator_covers_every_rule() {
    let rules = "Tf_Select Det_abort Det_impasse Det_complete Det_end Det_release Wf_Suspend Wf_Select Pop_conc \
                 Det_watch Pop_begin Pop_nowork Pop_PASend Pop_MASend Pop_CASend Set_Idle Pop_PA Pop_MA Pop_CA \
                 Settled Advanced Finished Notice Message Warning \
                 Primitive Move Communicate Broadcast Get Put Gesture Print RetractBelief Composite";
    for (mode, more) in [(Mode::Static, ""), (Mode::Dynamic, "Create Created Deleted")] {
        let seen: BTreeSet<String> =
            (0..100).flat_map(|seed| watch(&program(&generate(seed, mode)), seed).seen).collect();
        let missing: Vec<_> =
            rules.split(' ').chain(more.split_whitespace()).filter(|&name| !seen.contains(name)).collect();
        assert!(missing.is_empty(), "{mode:?} never reaches {missing:?}");
    }
}

#[test]
fn the_quick_batches_reach_each_corner() {
    let dynamic = "ComputedKey Extreme Double SymbolForANumber UnreadTally UnreadDoubling UnreadDivision \
                   CreatedAfterALoop Error:overflow Error:zero FailingAtom QuantifierOverTheCreated";
    let team = "RandomSuspended RandomInImpasse RandomDropped Composite Move Communicate Broadcast Get Put \
                Finished Cycles --until --order";
    for (mode, count, corners) in [(Mode::Dynamic, DYNAMIC_MODELS, dynamic), (Mode::Team, TEAMS, team)] {
        let mut seen = BTreeSet::new();
        for generated in (0..count).map(|seed| generate(seed, mode)) {
            let program = program(&generated);
            let in_runs: BTreeSet<String> = (0..8).flat_map(|seed| watch(&program, seed).seen).collect();
            let Generated { invariants, claims, other_claims, options, .. } = generated;
            let formulas = [invariants, claims, other_claims].concat();
            let asks = |text| formulas.iter().any(|formula| formula.contains(text));
            let more = [
                ("FailingAtom", asks("fact (2 / ") || asks("believes (2 / ")),
                ("QuantifierOverTheCreated", asks("forall x in ") && in_runs.contains("Created")),
                ("Cycles", in_runs.contains("Advanced") && !in_runs.contains("Finished")),
            ];
            seen.extend(
                more.into_iter().filter(|it| it.1).map(|it| it.0.to_owned()).chain(in_runs).chain(options),
            );
        }
        let missing: Vec<_> = corners.split(' ').filter(|&name| !seen.contains(name)).collect();
        assert!(missing.is_empty(), "{mode:?} never reaches {missing:?}");
    }
}
