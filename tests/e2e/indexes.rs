//! Rosters, selectors and lines change no run. Here even the smallest model has them.

use brahms::semantics::ir::Order;
use brahms::semantics::load::model_from_text;
use brahms::semantics::{Program, RunOptions};
use brahms::sim::{EventLog, Seeded, record};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::generator::{Mode, generate, seeds};
use crate::support::Folder;

/// Even who is woken must be the same, since that decides what the generator is asked.
fn assert_same_runs(text: &str, seed: u64) -> usize {
    let model = model_from_text(text).unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    let options = RunOptions { order: Order::Any, until: Some(40), max_rules: 200 };
    let [indexed, partly, plain] = [(1, true), (3, true), (usize::MAX, false)].map(|(many, has_lines)| {
        let (program, mut log) =
            (Program::with_short_cuts(model.clone(), many, has_lines), EventLog::default());
        let (system, ending, trace) = record(&program, options, &mut Seeded::new(seed), &mut log);
        // A silent run takes more short cuts.
        let (silent, _) = brahms::sim::run(&program, options, seed);
        assert!(silent.snapshot() == system.snapshot(), "seed {seed}:\n{text}");
        (ending, trace, log.events, silent.snapshot())
    });
    assert!(indexed == plain && partly == plain, "seed {seed}:\n{text}");
    plain.2.len()
}

#[test]
fn generated_models_run_the_same() {
    for seed in seeds(150) {
        assert_same_runs(&generate(seed, Mode::Unbounded).model, seed);
    }
}

#[test]
fn workshops_run_the_same() {
    let events: usize = seeds(400).map(|seed| assert_same_runs(&workshop(seed, false), seed)).sum();
    assert!(events as u64 > 100 * seeds(400).count() as u64, "{events}");
}

#[test]
fn workshops_with_one_variable_run_the_same() {
    let events: usize = seeds(400).map(|seed| assert_same_runs(&workshop(seed, true), seed)).sum();
    assert!(events as u64 > 50 * seeds(400).count() as u64, "{events}");
}

/// Two agents and an object, whose frames range over things that they change, tell of, make and delete.
fn workshop(seed: u64, is_plain: bool) -> String {
    const CONDITIONS: [&str; 12] = [
        "(t.v = 0)",
        "(t.v < 2)",
        "(t.v > 0)",
        "not(t.v = 1)",
        "(current owns t)",
        "(current.jobs(t) = 1)",
        "(t.v <= current.n)",
        "(t.v = T0.v)",
        "(t.next = u) and (u.v < 2)",
        "(t.next = u)",
        "(t owns u)",
        "(4 / (3 - t.v) > 1)",
    ];
    const CHANGES: [&str; 8] = [
        "conclude((t.v = (t.v + 1) mod 3));",
        "conclude((t.v = 1), bc: 50, fc: 50);",
        "conclude((t.v = 0), fc: 0);",
        "conclude((current owns t is false));",
        "conclude((current owns t));",
        "conclude((current.jobs(t) = t.v));",
        "conclude((current.n = (current.n + 1) mod 3));",
        "conclude((t.next = T1));",
    ];
    const DEEDS: [&str; 7] =
        ["work();", "work();", "tell(t);", "make(m);", "make(t);", "delete t;", "work(); delete u;"];
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut frames = |kind: &str, deeds: &[&str]| -> String {
        let frame = |number| {
            let mut pick = |options: &[&str]| {
                let suits =
                    |it: &&str| !is_plain || !["u)", "u;", "(m)"].iter().any(|name| it.contains(name));
                Vec::from_iter(options.iter().copied().filter(suits))
                    .choose(random)
                    .map_or(String::new(), |it| (*it).to_owned())
            };
            let first =
                pick(&["", "", "", "(current.n = 0) and", "(current.n = 1) and", "(current.n < 2) and"]);
            let guard = format!("{first} {} {}", pick(&CONDITIONS), pick(&["", "", "and (t.v != 2)"]));
            let body = [pick(deeds), pick(&CHANGES), pick(deeds)].concat();
            let other = pick(&["forone", "collectall"]);
            let head = format!("repeat: {}; priority: {};", pick(&["true", "false"]), pick(&["1", "1", "2"]));
            let (variables, binding) = match is_plain {
                true => ("forone(Thing) t;".to_owned(), pick(&["(T0.next = t) and", "(t = T1.next) and"])),
                false => (format!("foreach(Thing) t; {other}(Thing) u; forone(Thing) m;"), String::new()),
            };
            format!(
                "{kind} {kind}{number} {{ {head} variables: {variables} when({binding} {guard}) do {{ {body} }} }}\n"
            )
        };
        (0..if deeds.is_empty() { seed % 2 } else { 3 }).map(frame).collect()
    };
    let each = |line: &dyn Fn(u64) -> String| String::from_iter((0..6).map(line));
    let values = each(&|it| {
        format!(
            "(T{it}.v = {}); (T{it}.next = T{}); (current owns T{it}); (T{it} owns T2);",
            it % 3,
            (it + 1) % 6
        )
    });
    let mut body = || {
        format!(
            "attributes: public int n; public map jobs; relations: public Thing owns;
             initial_beliefs: (current.n = 0); (current.jobs(T1) = 1); {values} initial_facts: (current.n = 0); {values}
             activities:
               primitive_activity work() {{ random: true; min_duration: 1; max_duration: 3; }}
               communicate tell(Thing t) {{ max_duration: 1; with: Ann, Bob; about: send(t.v); }}
               create_object make(Thing t) {{ max_duration: 1; action: new; source: Thing; destination: t; }}
             workframes: {} thoughtframes: {}",
            frames("workframe", &DEEDS),
            frames("thoughtframe", &[])
        )
    };
    let performers = format!(
        "agent Ann {{ {} }} agent Bob {{ {} }} object Mill instanceof BaseClass {{ {} }}",
        body(),
        body(),
        body()
    );
    // With more concepts than beliefs, a variable ranges over what is believed.
    let spare = if random.random() { 60 } else { 0 };
    let things = String::from_iter((0..6 + spare).map(|it| format!("object T{it} instanceof Thing {{}}\n")));
    format!(
        "class Thing {{ attributes: public int v; public Thing next; relations: public Thing owns;
           initial_facts: (current.v = 0); }}\n{things}{performers}"
    )
}

#[test]
fn a_search_with_selectors_has_every_state() {
    let frames = String::from_iter((0..40).map(|step| {
        let next = [(step + 1) % 40, step * 7 % 40];
        format!(
            "workframe s{step} {{ repeat: true; priority: {}; when((current.n = {step})) do {{ work();
               conclude((current.n = {}), fc: 0); conclude((current.n = {}), bc: 50, fc: 0); }} }}",
            step % 3,
            next[0],
            next[1]
        )
    }));
    let text = format!(
        "agent A {{ attributes: public double n; initial_beliefs: (current.n = 0);
           activities: primitive_activity work() {{ max_duration: 1; }} workframes: {frames} }}"
    );
    for text in [text.replace("double", "int"), text] {
        let report = Folder::with_model(&text).brahms(&["verify", "model.b", "--json"]).exits(0).json();
        assert_eq!((&report["settled_states"], &report["never_started"]), (&40.into(), &json!([])));
    }
}
