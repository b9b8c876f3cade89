//! Independent ways to the same answer, compared on generated models.
//!
//! `BRAHMS_FIRST_SEED` and `BRAHMS_MODELS` choose the models.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;

use brahms::explore::limits::{Limit, Limits};
use brahms::explore::space::{Detail, Question, Space};
use brahms::explore::unreduced::Unreduced;
use brahms::semantics::ir::{self, AtomId, Expr, KeyRef, Order, Properties, Step};
use brahms::semantics::{
    Cause, Ending, Event, Interest, Level, Moment, Observer, Phase, Program, RunOptions, Snapshot, System,
    Window, load, simulate,
};
use brahms::sim::Seeded;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::generator::{Generated, Mode, generate, seeds};
use crate::spin::{has_spin, verdicts};
use crate::support::{Finished, Folder};

/// A model with more states than this is passed over, as few are.
const MOST_STATES: u64 = 50_000;

/// The quick batches in which the reductions are tested.
const DYNAMIC_MODELS: u64 = 48;
const TEAMS: u64 = 48;

const RUN_UNTIL: u64 = 40;

pub enum Outcome {
    Agree,
    TooLarge,
    Differ(String),
}

pub fn compare_all(mode: Mode, count: u64, compare: impl Fn(&Generated) -> Outcome + Sync) {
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

/// What `verify` is asked.
#[derive(Clone, Copy, Debug)]
enum Asked<'a> {
    Formulas(&'a [String]),
    File(&'a str),
}

fn verify(generated: &Generated, asked: Asked, most_states: u64, flags: &[&str]) -> Finished {
    let (folder, most_states) = (Folder::with_model(&generated.model), most_states.to_string());
    let mut arguments = [&["verify", "model.b", "--json", "--max-states", &most_states], flags].concat();
    arguments.extend(generated.options.iter().map(String::as_str));
    match asked {
        Asked::Formulas(formulas) => arguments.extend(formulas.iter().flat_map(|formula| ["-p", formula])),
        Asked::File(text) => {
            folder.write("model.props", text);
            arguments.extend(["--props", "model.props"]);
        }
    }
    folder.brahms(&arguments)
}

/// The report with its exit code as `exit`, or what to make of the model if there is no whole one.
fn report(generated: &Generated, asked: Asked, flags: &[&str]) -> Result<Value, Outcome> {
    let done = verify(generated, asked, MOST_STATES, flags);
    let mut report = match serde_json::from_str::<Value>(&done.stdout) {
        Ok(report) if report["stopped_by"].is_null() => report,
        Ok(_) => return Err(Outcome::TooLarge),
        Err(_) if done.stderr.contains("no run satisfies the assumptions") => json!({"results": []}),
        Err(_) => {
            return Err(Outcome::Differ(format!(
                "{flags:?} {:?} {asked:?}: {}",
                generated.options, done.stderr
            )));
        }
    };
    report["exit"] = done.code.into();
    Ok(report)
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
    let report = report(generated, Asked::Formulas(&formulas), &["--with", "spin", "--timeout", "2m"])?;
    let spin = &report["spin"];
    if ["stopped by the timeout", "could not translate"].iter().any(|words| spin.to_string().contains(words))
    {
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
    compare_all(Mode::Dynamic, DYNAMIC_MODELS, |generated| {
        with_and_without_reductions(generated).err().unwrap_or(Outcome::Agree)
    });
}

#[test]
fn the_reductions_change_no_answer_about_a_team() {
    compare_all(Mode::Team, TEAMS, |generated| {
        with_and_without_reductions(generated).err().unwrap_or(Outcome::Agree)
    });
}

#[test]
fn the_reductions_change_no_measure() {
    for (mode, count) in [(Mode::Dynamic, 16), (Mode::Team, 4)] {
        compare_all(mode, count, |generated| {
            let each = [&generated.measures, &generated.uniform].map(|it| alone_and_together(generated, it));
            each.into_iter().find_map(Result::err).unwrap_or(Outcome::Agree)
        });
    }
}

fn with_and_without_reductions(generated: &Generated) -> Result<(), Outcome> {
    let Generated { invariants, claims, other_claims, queries, games, props, .. } = generated;
    let sights = sights(generated, 8).ok_or(Outcome::TooLarge)?;
    for asked in
        [Asked::Formulas(&[]), Asked::Formulas(&sights)].into_iter().chain(props.as_deref().map(Asked::File))
    {
        compare(generated, asked, &report(generated, asked, &["--unreduced"])?)?;
    }
    [invariants, claims, other_claims, queries, games]
        .into_iter()
        .try_for_each(|it| alone_and_together(generated, it))
}

/// What a search keeps depends on all that it is asked, so each question is also asked alone.
fn alone_and_together(generated: &Generated, formulas: &[String]) -> Result<(), Outcome> {
    let plain = report(generated, Asked::Formulas(formulas), &["--unreduced"])?;
    compare(generated, Asked::Formulas(formulas), &plain)?;
    (0..formulas.len()).try_for_each(|index| {
        let mut part = plain.clone();
        (part["results"], part["exit"]) = (json!([plain["results"][index]]), Value::Null);
        compare(generated, Asked::Formulas(&formulas[index..=index]), &part)
    })
}

fn compare(generated: &Generated, asked: Asked, plain: &Value) -> Result<(), Outcome> {
    let difference = difference(&report(generated, asked, &[])?, plain);
    difference.map_or(Ok(()), |how| Err(Outcome::Differ(format!("{:?} {asked:?}: {how}", generated.options))))
}

/// The first thing in which two reports differ that no reduction may change. `plain` may have no exit code.
pub fn difference(tuned: &Value, plain: &Value) -> Option<String> {
    let mut pairs = Vec::new();
    for (index, result) in plain["results"].as_array().unwrap().iter().enumerate() {
        for key in ["verdict", "up_to", "vacuous", "value", "lower", "upper"] {
            let what = format!("the {key} of {}", result["text"]);
            pairs.push((what, tuned["results"][index][key].clone(), result[key].clone()));
        }
    }
    if tuned["complete"] == true && plain["complete"] == true {
        // The run that shows one, and so its time, may differ.
        for (list, key) in [("problems", "kind"), ("warnings", "place")] {
            let [tuned, plain] = [tuned, plain].map(|report| {
                let items = report[list].as_array().into_iter().flatten();
                json!(items.map(|it| it[key].to_string()).collect::<BTreeSet<_>>())
            });
            pairs.push((format!("the list of {list}"), tuned, plain));
        }
        pairs.extend(
            ["never_started", "never_fired"].map(|key| (key.into(), tuned[key].clone(), plain[key].clone())),
        );
    }
    if !plain["exit"].is_null() {
        pairs.push(("the exit code".into(), tuned["exit"].clone(), plain["exit"].clone()));
    }
    let near = |tuned: &Value, plain: &Value| {
        (tuned.is_f64() || plain.is_f64())
            && tuned.as_f64().zip(plain.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 2e-6 * b.max(1.0))
    };
    let (what, tuned, plain) =
        pairs.into_iter().find(|(_, tuned, plain)| tuned != plain && !near(tuned, plain))?;
    Some(format!("{what} is {tuned}, but plainly {plain}"))
}

/// With counters, so that some searches end at the limit on states. The limit is low because, in a model
/// that creates for ever, each state is larger than the last.
#[test]
fn one_thread_gives_the_same_output_as_two() {
    compare_all(Mode::Unbounded, 40, |generated| {
        let Generated { invariants, claims, queries, .. } = generated;
        for formulas in [invariants, claims, queries] {
            let [one, two] = ["1", "2"]
                .map(|threads| verify(generated, Asked::Formulas(formulas), 5_000, &["--threads", threads]));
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
        // The cut may fall in the middle of a wait, which the search takes in one step.
        if matches!(moment, Moment::Settled | Moment::Finished) && system.clock() < RUN_UNTIL {
            self.settled.push(system.snapshot());
        }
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

fn program(generated: &Generated) -> Program {
    let model = load::model_from_text(&generated.model)
        .unwrap_or_else(|errors| panic!("seed {}: {errors}", generated.seed));
    Program::new(model)
}

fn watch(program: &Program, seed: u64) -> Witness {
    let (mut witness, options) =
        (Witness::default(), RunOptions { until: Some(RUN_UNTIL), max_rules: 300, ..RunOptions::default() });
    if let (_, Ending::Error(error)) = simulate(program, options, &mut Seeded::new(seed), &mut witness) {
        let causes = ["overflow", "zero"].into_iter().filter(|cause| error.message().contains(cause));
        witness.seen.extend(causes.map(|cause| format!("Error:{cause}")));
    }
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
        is_uniform: false,
        every_slot: true,
        alike: None,
        views: None,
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
