//! Answers that are known beforehand, and the tuned search against the unreduced one.

use std::collections::HashSet;
use std::ops::ControlFlow;

use brahms::Options;
use brahms_explore::limits::{Limit, Limits};
use brahms_explore::space::{Detail, Question, Space};
use brahms_explore::unreduced::Unreduced;
use brahms_semantics::{Event, Interest, Moment, Observer, RunOptions, Store, System, simulate};
use brahms_sim::Seeded;

use super::{MOST_STATES, assert_values, is_near, number, verify};
use crate::generator::{Mode, generate, seeds};
use crate::support::{Folder, repository};

#[test]
fn knuth_and_yaos_die_is_fair() {
    // From each of seven states, a coin picks one of two others; 11 to 16 are the faces.
    let tosses = [(0, 1, 2), (1, 3, 4), (2, 5, 6), (3, 1, 11), (4, 12, 13), (5, 14, 15), (6, 16, 2)];
    let frames = tosses.map(|(at, heads, tails)| {
        format!(
            "workframe from{at} {{ repeat: true; when(knownval(current.at = {at}))
               do {{ toss(); conclude((current.at = {heads}), fc:0); conclude((current.at = {tails}), bc:50, fc:0); }} }}"
        )
    });
    let model = format!(
        "agent Die {{ attributes: public int at; initial_beliefs: (current.at = 0);
           activities: primitive_activity toss() {{ max_duration: 1; }} workframes: {} }}",
        frames.concat()
    );
    let face = |face| {
        (format!("min probability (eventually (finished and Die believes (Die.at = {face})))"), 1.0 / 6.0)
    };
    let mut expected: Vec<(String, f64)> = (11..=16).map(face).collect();
    expected.push(("max expected time until (finished)".to_owned(), 11.0 / 3.0));
    assert_values(&model, &[], &expected);
}

/// Haddad and Monmege's chain. A round goes the whole way once in 2⁴⁰ times, so value iteration changes by
/// less than 10⁻⁶ from its first step, and stops at about 0.
#[test]
fn a_chain_that_defeats_value_iteration_has_its_value() {
    let model = "agent Walker {
      attributes: public int steps; public boolean left; public boolean slipped;
      initial_beliefs: (current.steps = 0);
      activities: primitive_activity walk() { max_duration: 1; }
      workframes:
        workframe leanLeft { repeat: true; when(knownval(current.steps = 0)) do { walk();
          conclude((current.steps = 1), fc:0); conclude((current.left = false), fc:0);
          conclude((current.left = true), bc:70, fc:0); } }
        workframe leanRight { repeat: true; when(knownval(current.steps = 0)) do { walk();
          conclude((current.steps = 1), fc:0); conclude((current.left = false), fc:0);
          conclude((current.left = true), bc:40, fc:0); } }
        workframe goOn { repeat: true; when(knownval(current.steps > 0) and knownval(current.steps <= 40)) do {
          conclude((current.steps = current.steps + 1), fc:0); conclude((current.steps = 0), bc:50, fc:0); } }
    }";
    let ends_left = "probability (eventually (finished and Walker believes (Walker.left = true)))";
    let time = "min expected time until (finished)".to_owned();
    assert_values(
        model,
        &[],
        &[(format!("max {ends_left}"), 0.7), (format!("min {ends_left}"), 0.4), (time, 2_f64.powi(40))],
    );
}

const CALLER: &str = "agent Caller {
  attributes: public boolean through;
  activities: primitive_activity dial() { max_duration: 10; }
  workframes: workframe phone { repeat: true; when(not(current.through = true))
    do { dial(); conclude((current.through = true), bc:50); } }
}";

#[test]
fn until_decides_a_deadline_and_leaves_the_rest_open() {
    let through = "Caller believes (Caller.through = true)";
    let deadlines = [
        (format!("max probability (within 20 ({through}))"), 0.75),
        (format!("min probability (always (time = 0 -> within 20 ({through})))"), 0.75),
    ];
    assert_values(CALLER, &["--until", "20"], &deadlines[..1]);
    assert_values(CALLER, &[], &deadlines);

    let open = [
        format!("max probability (eventually {through})"),
        format!("max probability (within 21 ({through}))"),
    ];
    let report = verify(&Folder::with_model(CALLER), &open, &["--until", "20"]);
    for result in report["results"].as_array().unwrap() {
        assert_eq!(result["verdict"], "inconclusive");
        assert!(is_near(number(&result["lower"]), 0.75) && result["value"] == 0.75 && result["upper"] == 1.0);
    }
}

#[test]
fn a_form_that_cannot_be_solved_is_refused_by_name() {
    let folder = Folder::with_model(CALLER);
    for (query, name) in [
        ("max probability (eventually always Caller idle)", "`always` inside `eventually`"),
        ("max probability (Caller idle unless finished)", "`unless`"),
        ("max probability (finished)", "no temporal operator"),
        ("<<Caller>> max probability (always (Caller idle -> eventually finished))", "a game cannot"),
    ] {
        folder.brahms(&["verify", "model.b", "-p", query]).exits(2).says(name).says(":1:");
    }
}

#[test]
fn the_manual_gives_the_right_values() {
    let page = std::fs::read_to_string(repository().join("docs/quantities.md")).unwrap();
    let model = page.split("```").find_map(|block| block.strip_prefix("brahms")).unwrap();
    let rows =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.strip_suffix(" |")?.split_once("` | "));
    let expected: Vec<(&str, f64)> =
        rows.filter_map(|(query, value)| Some((query, value.parse().ok()?))).collect();
    assert_eq!(expected.len(), 10);
    assert_values(model, &[], &expected);
}

#[test]
fn reductions_change_no_value() {
    let mut compared = 0;
    for seed in seeds(40) {
        let generated = generate(seed, Mode::Dynamic);
        let folder = Folder::with_model(&generated.model);
        let options: Vec<&str> = generated.options.iter().map(String::as_str).collect();
        // A game asks more of the search, so the other queries are tried without.
        for queries in [&generated.queries, &generated.games] {
            let plain = verify(
                &folder,
                queries,
                &[&options[..], &["--unreduced", "--max-states", MOST_STATES]].concat(),
            );
            if plain["complete"] == false {
                break;
            }
            let tuned = verify(&folder, queries, &[&options[..], &["--max-states", "1000000"]].concat());
            for (index, query) in queries.iter().enumerate() {
                let (plain, tuned) = (&plain["results"][index], &tuned["results"][index]);
                let agrees = |field: &str| {
                    plain[field] == tuned[field]
                        || (tuned[field].as_f64().zip(plain[field].as_f64()))
                            .is_some_and(|(tuned, plain)| is_near(tuned, plain))
                };
                assert!(
                    ["value", "lower", "upper"].into_iter().all(agrees),
                    "seed {seed}: {query} {options:?}: {plain} {tuned}\n{queries:?}\n{}",
                    generated.model
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 0);
}

/// All beliefs and facts, and the clock up to a time.
type Outline = (Vec<Store>, Vec<Store>, u64);

fn outline(system: &System, latest_time: u64) -> Outline {
    let snapshot = system.snapshot();
    (
        snapshot.performers.into_iter().map(|it| it.0).collect(),
        snapshot.facts,
        system.clock().min(latest_time),
    )
}

#[test]
fn simulated_runs_settle_only_in_explored_states() {
    struct Small;
    impl Limits for Small {
        fn exceeded(&self, states: u64, _: u64) -> Option<Limit> {
            (states > 10_000).then_some(Limit::States)
        }
    }
    struct Visitor(HashSet<Outline>, u64, u64);
    impl Observer for Visitor {
        fn interest(&self) -> Interest {
            Interest::Instants
        }

        fn observe(&mut self, system: &System, moment: Moment, _: &[Event]) -> ControlFlow<()> {
            if matches!(moment, Moment::Settled | Moment::Finished) {
                assert!(self.0.contains(&outline(system, self.1)), "seed {}", self.2);
            }
            ControlFlow::Continue(())
        }
    }
    for seed in seeds(60) {
        let folder = Folder::new();
        let loaded =
            brahms::load(generate(seed, Mode::Dynamic).write_to(folder.path()), &Options::default()).unwrap();
        let options = RunOptions { until: Some(12), max_rules: 500, ..loaded.run_options() };
        let (program, properties, order, until) =
            (&loaded.program, &loaded.properties, options.order, options.until);
        let question = Question {
            program,
            properties,
            settled_only: &[],
            order,
            until,
            detail: Detail::Game,
            is_uniform: false,
            every_slot: true,
            alike: None,
            views: None,
        };
        let search = Unreduced::explore(question, &Small, &mut |_| false);
        if search.complete() {
            let latest = search.latest_time();
            let mut visitor =
                Visitor(search.settled_states().map(|it| outline(&it, latest)).collect(), latest, seed);
            (0..20).for_each(|run| drop(simulate(program, options, &mut Seeded::new(run), &mut visitor)));
        }
    }
}
