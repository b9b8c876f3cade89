//! Independent ways to the same answer, compared on generated models.
//!
//! `BRAHMS_FIRST_SEED` and `BRAHMS_MODELS` choose the models.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;

use brahms::explore::limits::{Limit, Limits};
use brahms::explore::space::{Detail, Question, Space};
use brahms::explore::unreduced::Unreduced;
use brahms::semantics::ir::{AtomId, Order, Properties};
use brahms::semantics::{
    Event, Interest, Level, Moment, Observer, Program, RunOptions, Snapshot, System, Window, load, simulate,
};
use brahms::sim::Seeded;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::generator::{Generated, Mode, generate, seeds};
use crate::spin::{has_spin, verdicts};
use crate::support::{Finished, Folder};

/// A model with more states than this is passed over, as few are.
const MOST_STATES: u64 = 50_000;

const RUN_UNTIL: u64 = 40;

enum Outcome {
    Agree,
    TooLarge,
    Differ(String),
}

fn compare_all(mode: Mode, count: u64, compare: impl Fn(&Generated) -> Outcome + Sync) {
    let outcomes: Vec<_> =
        seeds(count).into_par_iter().map(|seed| (seed, compare(&generate(seed, mode)))).collect();
    let mut differences = String::new();
    for (seed, outcome) in &outcomes {
        if let Outcome::Differ(how) = outcome {
            let path = generate(*seed, mode).write_to(env!("CARGO_TARGET_TMPDIR").as_ref());
            differences += &format!("\nseed {seed}, saved as {}: {how}", path.display());
        }
    }
    let agreed = outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Agree)).count();
    println!("{agreed} of {} models were compared, and agree", outcomes.len());
    assert!(differences.is_empty(), "{differences}");
    assert!(agreed * 4 >= outcomes.len() * 3, "too many models were too large");
}

fn verify(generated: &Generated, formulas: &[String], most_states: u64, flags: &[&str]) -> Finished {
    let most_states = most_states.to_string();
    let mut arguments = [&["verify", "model.b", "--json", "--max-states", &most_states], flags].concat();
    arguments.extend(generated.options.iter().map(String::as_str));
    arguments.extend(formulas.iter().flat_map(|formula| ["-p", formula]));
    Folder::with_model(&generated.model).brahms(&arguments)
}

/// The report, or what to make of the model if there is no whole one.
fn report(generated: &Generated, formulas: &[String], flags: &[&str]) -> Result<Value, Outcome> {
    let done = verify(generated, formulas, MOST_STATES, flags);
    match serde_json::from_str::<Value>(&done.stdout) {
        Ok(report) if report["stopped_by"].is_null() => Ok(report),
        Ok(_) => Err(Outcome::TooLarge),
        Err(_) => {
            Err(Outcome::Differ(format!("{flags:?} {:?} {formulas:?}: {}", generated.options, done.stderr)))
        }
    }
}

fn meets_error(report: &Value) -> bool {
    report["problems"].as_array().unwrap().iter().any(|problem| problem["kind"] == "error")
}

#[test]
fn the_explorer_agrees_with_spin() {
    if has_spin() {
        compare_all(Mode::Static, 24, |generated| with_spin(generated).err().unwrap_or(Outcome::Agree));
    }
}

fn with_spin(generated: &Generated) -> Result<(), Outcome> {
    let sights = sights(generated, 24).ok_or(Outcome::TooLarge)?;
    let formulas = [&generated.invariants[..], &generated.claims, &sights].concat();
    let report = report(generated, &formulas, &["--with", "spin", "--timeout", "2m"])?;
    let spin = &report["spin"];
    if spin.to_string().contains("stopped by the timeout") {
        return Err(Outcome::TooLarge);
    }
    let is_cut = spin["meets_error"] == true || generated.options.iter().any(|option| option == "--until");
    for (index, ((formula, ours), theirs)) in
        formulas.iter().zip(verdicts(&report)).zip(verdicts(spin)).enumerate()
    {
        // Of a run that is cut, Spin sees that no continuation will do only where the formula's shape shows it.
        let settled_by_logic = if formula.starts_with("possible") { "holds" } else { "fails" };
        let reason = spin["results"][index]["reason"].as_str().unwrap_or_default();
        let is_beyond_spin =
            reason.contains("an atom that may meet an error") || reason.contains("a wait may not end");
        if ours != theirs
            && !is_beyond_spin
            && !(is_cut && theirs == "inconclusive" && ours == settled_by_logic)
        {
            return Err(Outcome::Differ(format!(
                "{:?} -p '{formula}': {ours}, but Spin says {theirs}",
                generated.options
            )));
        }
    }
    if report["complete"] == true && spin["meets_error"] != meets_error(&report) {
        return Err(Outcome::Differ(format!(
            "{:?}: Spin's `meets_error` is {}",
            generated.options, spin["meets_error"]
        )));
    }
    Ok(())
}

/// Formulas that pin down which combinations of the probes can be seen, as the unreduced search finds them:
/// each does occur, and there are no others. Few random formulas are as sharp.
fn sights(generated: &Generated, most: usize) -> Option<Vec<String>> {
    let mut model = load::model_from_text(&generated.model).unwrap();
    let probes: Vec<&str> = generated.probes.iter().map(String::as_str).collect();
    let properties = load::properties_from_formulas(&mut model, &probes).unwrap();
    let program = Program::new(model);
    let search = explore(&program, &properties, &generated.options)?;
    let graph = search.graph();
    let mut valuations: Vec<u32> = graph.nodes().map(|node| graph.shape(node).valuation).collect();
    let mut met = HashSet::new();
    valuations.retain(|&valuation| met.insert(valuation));

    let combinations = |atoms: &[usize]| {
        let describe = |&valuation: &u32| {
            let literals = atoms.iter().map(|&atom| {
                let truth = graph.valuations()[valuation as usize].get(AtomId(atom as u32));
                format!("{}{}", if truth { "" } else { "not " }, properties.atoms[atom].text)
            });
            format!("({})", literals.chain(["true".into()]).collect::<Vec<_>>().join(" and "))
        };
        let mut met = HashSet::new();
        valuations.iter().map(describe).filter(|text| met.insert(text.clone())).collect::<Vec<_>>()
    };
    let mut atoms = Vec::new();
    for atom in 0..properties.atoms.len() {
        atoms.push(atom);
        if combinations(&atoms).len() > most {
            atoms.pop();
        }
    }
    let seen = combinations(&atoms);
    let each = seen.iter().map(|sight| format!("possible {sight}"));
    Some(each.chain([format!("always ({})", seen.join(" or "))]).collect())
}

#[test]
fn the_reductions_change_no_answer() {
    compare_all(Mode::Dynamic, 42, |generated| {
        // What a search keeps depends on all that it is asked, so each kind of question is also asked alone.
        let Generated { invariants, claims, other_claims, queries, games, .. } = generated;
        let alone = [
            &invariants[..1],
            &claims[2..3],
            &claims[5..],
            &other_claims[..1],
            &other_claims[1..2],
            &queries[1..2],
            &games[..1],
        ];
        let Some(sights) = sights(generated, 8) else { return Outcome::TooLarge };
        let together: [&[String]; 7] = [&[], &sights, invariants, claims, other_claims, queries, games];
        let mut batches = alone.into_iter().chain(together);
        batches
            .try_for_each(|formulas| with_and_without_reductions(generated, formulas))
            .err()
            .unwrap_or(Outcome::Agree)
    });
}

fn with_and_without_reductions(generated: &Generated, formulas: &[String]) -> Result<(), Outcome> {
    let (plain, tuned) = (report(generated, formulas, &["--unreduced"])?, report(generated, formulas, &[])?);
    let differ = |what: &str, tuned: &Value, plain: &Value| {
        Err(Outcome::Differ(format!(
            "{:?} {formulas:?}: {what} is {tuned}, but unreduced {plain}",
            generated.options
        )))
    };
    for (index, formula) in formulas.iter().enumerate() {
        for key in ["verdict", "up_to", "value", "lower", "upper"] {
            let (tuned, plain) = (&tuned["results"][index][key], &plain["results"][index][key]);
            let near =
                tuned.as_f64().zip(plain.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 2e-6 * b.max(1.0));
            if tuned != plain && !near {
                return differ(&format!("the {key} of '{formula}'"), tuned, plain);
            }
        }
    }
    if tuned["complete"] == true && plain["complete"] == true {
        let kinds = |report: &Value| {
            json!(
                report["problems"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|it| it["kind"].as_str())
                    .collect::<BTreeSet<_>>()
            )
        };
        if kinds(&tuned) != kinds(&plain) {
            return differ("the list of problems", &kinds(&tuned), &kinds(&plain));
        }
        if let Some(key) = ["never_started", "never_fired"].into_iter().find(|&key| tuned[key] != plain[key])
        {
            return differ(key, &tuned[key], &plain[key]);
        }
    }
    Ok(())
}

/// With counters, so that some searches end at the limit on states. The limit is low because, in a model
/// that creates for ever, each state is larger than the last.
#[test]
fn one_thread_gives_the_same_output_as_two() {
    compare_all(Mode::Unbounded, 40, |generated| {
        let Generated { invariants, claims, queries, .. } = generated;
        for formulas in [invariants, claims, queries] {
            let [one, two] =
                ["1", "2"].map(|threads| verify(generated, formulas, 5_000, &["--threads", threads]));
            if one != two || one.stdout.is_empty() {
                return Outcome::Differ(format!("{:?} {formulas:?} {}", generated.options, one.stderr));
            }
        }
        Outcome::Agree
    });
}

/// Keeps the settled states of a run, and the names of its rules and kinds of event.
#[derive(Default)]
struct Witness {
    settled: Vec<Snapshot>,
    seen: BTreeSet<String>,
}

impl Observer for Witness {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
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
        // The cut may fall in the middle of a wait, which the search takes in one step.
        if matches!(moment, Moment::Settled | Moment::Finished) && system.clock() < RUN_UNTIL {
            self.settled.push(system.snapshot());
        }
        ControlFlow::Continue(())
    }
}

fn program(generated: &Generated) -> Program {
    let model = load::model_from_text(&generated.model)
        .unwrap_or_else(|errors| panic!("seed {}: {errors}", generated.seed));
    Program::new(model)
}

fn watch(program: &Program, seed: u64) -> Witness {
    let (mut witness, options) =
        (Witness::default(), RunOptions { until: Some(RUN_UNTIL), max_rules: 300, ..RunOptions::default() });
    simulate(program, options, &mut Seeded::new(seed), &mut witness);
    witness
}

struct StateLimit;

impl Limits for StateLimit {
    fn exceeded(&self, states: u64, _extra_bytes: u64) -> Option<Limit> {
        (states > MOST_STATES).then_some(Limit::States)
    }
}

/// The unreduced search, unless it is too large.
fn explore<'a>(
    program: &'a Program,
    properties: &'a Properties,
    options: &[String],
) -> Option<Unreduced<'a>> {
    let option = |name| options.chunks(2).find(|pair| pair[0] == name).map(|pair| &pair[1]);
    let question = Question {
        program,
        properties,
        settled_only: &[],
        order: option("--order").map_or(Order::Any, |_| Order::Declared),
        until: option("--until").map(|seconds| seconds.parse().unwrap()),
        detail: Detail::Game,
        every_slot: true,
    };
    Some(Unreduced::explore(question, &StateLimit, &mut |_| false)).filter(Space::complete)
}

#[test]
fn each_settled_state_of_a_run_is_in_the_unreduced_search() {
    compare_all(Mode::Dynamic, 60, |generated| {
        let (program, properties) = (program(generated), Properties::default());
        let Some(search) = explore(&program, &properties, &[]) else { return Outcome::TooLarge };
        let mut found = HashMap::<Snapshot, HashSet<Vec<Window>>>::new();
        for system in search.settled_states() {
            let (state, times) = without_times(system.snapshot());
            found.entry(state).or_default().insert(times);
        }
        for (seed, settled) in
            (0..8).flat_map(|seed| watch(&program, seed).settled.into_iter().map(move |it| (seed, it)))
        {
            // A run draws a duration at once, where the search keeps all that it may still be.
            let (state, times) = without_times(settled);
            let covers = |windows: &Vec<Window>| {
                windows
                    .iter()
                    .zip(&times)
                    .all(|(wide, drawn)| (wide.earliest..=wide.latest).contains(&drawn.latest))
            };
            if !found.get(&state).is_some_and(|all| all.iter().any(covers)) {
                let nearest = found.keys().map(|other| differences(&state, other)).min_by_key(Vec::len);
                return Outcome::Differ(format!(
                    "`run --seed {seed}` settles with {times:?} left, and {nearest:?}"
                ));
            }
        }
        Outcome::Agree
    });
}

fn differences(run: &Snapshot, search: &Snapshot) -> Vec<String> {
    let parts = |state: &Snapshot| {
        let performers = state.performers.iter().map(|part| format!("{part:?}"));
        let facts = state.facts.iter().map(|part| format!("{part:?}"));
        performers.chain(facts).chain([format!("{:?}", state.population)]).collect::<Vec<_>>()
    };
    let differing = parts(run).into_iter().zip(parts(search)).filter(|(run, search)| run != search);
    differing.map(|(run, search)| format!("{run} where the search has {search}")).collect()
}

/// Takes out the time that each activity has left.
fn without_times(mut snapshot: Snapshot) -> (Snapshot, Vec<Window>) {
    fn take_from(level: &mut Level, times: &mut Vec<Window>) {
        for progress in
            level.current.iter_mut().chain(&mut level.set_aside).filter_map(|it| it.progress.as_mut())
        {
            times.push(std::mem::take(&mut progress.left));
            progress.inner.iter_mut().for_each(|inner| take_from(inner, times));
        }
    }
    let mut times = Vec::new();
    for (_, work, left) in &mut snapshot.performers {
        times.extend(left.iter_mut().map(std::mem::take));
        take_from(work, &mut times);
    }
    (snapshot, times)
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
