//! On generated models, what the rules do lies within what the analyses predict.

use brahms::model::analysis::{Effect, Reach, Role, Term, Values, effects, failures};
use brahms::model::ir::{ConceptId, FrameKey, Key, Order, Time};
use brahms::semantics::{
    Access, Chooser, Draw, FreeChoice, Position, Program, RandomDuration, Stepped, Stepper, System, load,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::generator::{Mode, generate, seeds};

struct Dice(ChaCha8Rng);

impl Chooser for Dice {
    fn choose(&mut self, _: &System, choice: &FreeChoice) -> usize {
        self.0.random_range(0..choice.options.len())
    }

    fn chance(&mut self, _: &System, _: &Draw) -> bool {
        self.0.random()
    }

    fn duration(&mut self, _: &System, duration: &RandomDuration) -> Option<Time> {
        Some(self.0.random_range(duration.min..=duration.max))
    }
}

impl Stepper for Dice {
    fn next_turn(&mut self, _: &System, pending: &[ConceptId]) -> usize {
        self.0.random_range(0..pending.len())
    }

    fn is_over(&mut self, _: &System, _: ConceptId, _: f64) -> bool {
        true
    }
}

fn frames_of(system: &System, who: ConceptId) -> Vec<FrameKey> {
    system.behaviour(who).map_or_else(Vec::new, |behaviour| system.model().frames_within(behaviour))
}

/// Those of the performer's own frames, and the noticing of everyone else.
fn predicted(system: &System, actor: ConceptId) -> Vec<Effect> {
    let model = system.model();
    let of = |who| {
        let all = frames_of(system, who).into_iter().flat_map(|frame| effects(model, &model.frames[frame]));
        let kept = all.filter(move |effect| who == actor || effect.role == Role::Notice);
        kept.map(move |effect| Effect { reach: effect.reach.for_performer(Some(who)), ..effect })
    };
    system.concepts().flat_map(of).collect()
}

/// What is touched, and whether it is written.
fn touched(access: Access) -> Option<(Reach, bool)> {
    match access {
        Access::Read(holder, slot) => Some((Reach::exactly(holder.believer(), slot), false)),
        Access::Write(holder, slot, _) => Some((Reach::exactly(holder.believer(), slot), true)),
        Access::Scan(holder, region) => {
            let subject = region.subject.map_or(Term::Any, Term::concept);
            let key = region.key.and_then(Key::value).map_or(Term::Any, Term::Is);
            Some((
                Reach { subject, key, ..Reach::all(holder.believer().map(Term::concept), region.attribute) },
                false,
            ))
        }
        _ => None,
    }
}

#[test]
fn each_access_value_and_error_was_predicted() {
    let (mut accesses_seen, mut errors_seen) = (0, 0);
    for seed in seeds(300) {
        let program = Program::new(load::model_from_text(&generate(seed, Mode::Dynamic).model).unwrap());
        let (model, mut dice) = (program.model(), Dice(ChaCha8Rng::seed_from_u64(seed)));
        let (values, mut system) = (Values::new(model), System::new(&program));
        let (mut position, mut actor) = (Position::think(&system), ConceptId(0));
        system.log_accesses(None);
        for _ in 0..400 {
            let stepped = position.step(&mut system, Order::Any, Time::MAX, &mut dice, None);
            let mut accesses = Vec::new();
            system.take_accesses(&mut accesses);
            let effects = if accesses.is_empty() { Vec::new() } else { predicted(&system, actor) };
            for access in accesses {
                let Some((reach, writes)) = touched(access) else { continue };
                accesses_seen += 1;
                let is_predicted = effects.iter().any(|it| it.writes == writes && it.reach.overlaps(&reach));
                assert!(is_predicted, "seed {seed}: {access:?}");
                if let Access::Write(holder, slot, _) = access
                    && let Some(value) = system.peek(holder, slot)
                {
                    assert!(
                        values.of_attribute(slot.attribute).contains(value),
                        "seed {seed}: {access:?} of {value:?}"
                    );
                }
            }
            match stepped {
                Ok(Stepped::Turn(who)) => actor = who,
                Ok(Stepped::Finished) => break,
                Ok(_) => {}
                Err(error) => {
                    errors_seen += 1;
                    let is_predicted =
                        model.frames.keys().any(|it| failures(model, &values, it).contains(&error.span()));
                    assert!(is_predicted, "seed {seed}: {error}");
                    break;
                }
            }
        }
    }
    assert!(accesses_seen > 0 && errors_seen > 0);
}
