//! Saving runs and replaying them.

use brahms::semantics::ir::Order;
use brahms::semantics::load::model_from_text;
use brahms::semantics::{Ending, Event, Interest, Moment, Observer, Program, RunOptions, System};
use brahms::sim::{
    EventLog, JsonEvent, Seeded, Silent, Step, Steps, Together, Trace, record, record_each, replay,
};
use std::ops::ControlFlow;

use crate::generator::{Mode, generate, seeds};
use crate::support::Folder;

const MODEL: &str = include_str!("../traces/model.b");
const STORED: &str = include_str!("../traces/format-1.ron");

fn stored() -> Folder {
    let folder = Folder::with_model(MODEL);
    folder.write("trace.ron", STORED);
    folder
}

#[test]
fn a_trace_of_format_1_always_opens() {
    for kind in ["Tie(", "Forone(", "Belief(", "Fact(", "Notice(", "Duration("] {
        assert!(STORED.contains(kind), "{kind}");
    }
    insta::assert_snapshot!(
        stored().brahms(&["replay", "model.b", "trace.ron", "--changes"]).exits(0).stdout
    );
}

#[test]
fn a_replay_tells_what_the_run_told() {
    let folder = Folder::with_model(&MODEL.replace(
        "group Porters {",
        "group Porters { attributes: public int n; initial_beliefs: (current.n = 1);",
    ));
    let run = folder
        .brahms(&["run", "model.b", "--rules", "--set", "Ann.n=2", "--until", "25", "--trace", "t.ron"]);
    folder.write("t.ron", format!("\u{feff}{}", folder.read("t.ron").replace('\n', "\r\n")));
    folder.write("model.b", format!("// A comment changes nothing.\n{}", folder.read("model.b")));
    assert_eq!(folder.brahms(&["replay", "model.b", "t.ron", "--rules"]).exits(0), run);
    folder.brahms(&["replay", "model.b", "t.ron", "--set", "Ann.n=3"]).exits(2).says("different model");
}

#[test]
fn a_counterexample_replays() {
    let folder = stored();
    let formula = "always not (fact (Box.sent = true) and fact (Crate.sent = true))";
    folder.brahms(&["verify", "model.b", "-p", formula, "--traces", "out"]).exits(1);
    folder.brahms(&["replay", "model.b", "out/p1.ron", "-p", formula]).exits(1).says("p1 on this run: false");
}

/// What `replay` reads of each formula, on the run with which `verify` breaks the first.
fn readings_on_a_loop(model: &str, formulas: &[&str]) -> Vec<String> {
    let folder = Folder::with_model(model);
    folder.brahms(&["verify", "model.b", "-p", formulas[0], "--traces", "out"]).exits(1);
    assert!(folder.read("out/p1.ron").contains("loop_from"));
    let mut arguments = vec!["replay", "model.b", "out/p1.ron", "--json"];
    arguments.extend(formulas.iter().flat_map(|formula| ["-p", formula]));
    let end = folder.brahms(&arguments).exits(1).events().pop().unwrap();
    end["results"].as_array().unwrap().iter().map(|it| it["reading"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_loop_is_judged_as_going_round_for_ever() {
    let formulas = [
        "always eventually fact (Lamp.on = true)",
        "terminates",
        "divergence free",
        "always fact (Lamp.on = false)",
        "eventually always not fact (Lamp.on = true)",
    ];
    let readings = readings_on_a_loop(include_str!("../models/lamp.b"), &formulas);
    assert_eq!(readings, ["false", "false", "true", "true", "true"]);
}

#[test]
fn a_loop_shows_waits_that_wrap_round_but_not_what_it_leaves_out() {
    let model = "agent A { attributes: public boolean on; public int laps; public int hundreds;
      initial_beliefs: (current.laps = 0); initial_facts: (current.hundreds = 0);
      activities: primitive_activity wait(int seconds) { max_duration: seconds; }
      workframes: workframe blink { repeat: true; do {
        wait(3); conclude((current.on = true)); wait(1); conclude((current.on = false)); wait(4);
        conclude((current.laps = current.laps + 1)); conclude((current.hundreds = current.laps div 100)); } } }";
    let formulas = [
        "eventually always fact (A.on = true)",
        "always within 7 (fact (A.on = true))",
        "always within 6 (fact (A.on = true))",
        "max time from (fact (A.on = false)) to (fact (A.on = true))",
        "always fact (A.hundreds = 0)",
        "eventually time > 1h",
    ];
    assert_eq!(
        readings_on_a_loop(model, &formulas),
        ["false", "true", "false", "7", "undecided", "undecided"]
    );
}

#[test]
fn a_loop_whose_tally_would_overflow_is_not_taken_to_repeat() {
    let model = |dose: &str| {
        format!(
            "agent A {{ attributes: public boolean on; public int dose; public int total;
      initial_beliefs: (current.dose = 1); (current.total = 0);
      activities: primitive_activity wait() {{ max_duration: 1; }}
      workframes: workframe blink {{ repeat: true; when (knownval(current.dose > 0)) do {{
        conclude((current.dose = current.dose + {dose})); conclude((current.total = current.total + current.dose));
        conclude((current.dose = 1)); conclude((current.on = true)); wait(); conclude((current.on = false)); }} }} }}"
        )
    };
    let formula = "eventually always fact (A.on = true)";
    let folder = Folder::with_model(&model("1"));
    folder.brahms(&["verify", "model.b", "-p", formula, "--traces", "out"]).exits(1);
    let replay = || folder.brahms(&["replay", "model.b", "out/p1.ron", "--json", "-p", formula]).events();
    assert_eq!(replay().last().unwrap()["results"][0]["reading"], "false");

    // No search closes this loop, so the trace is made by hand.
    folder.write("model.b", model("1000000000000"));
    folder.brahms(&["run", "model.b", "--until", "1", "--trace", "run.ron"]).exits(0);
    let model_of = |file| Trace::from_text(&folder.read(file)).unwrap().model;
    folder.write(
        "out/p1.ron",
        folder.read("out/p1.ron").replace(&model_of("out/p1.ron"), &model_of("run.ron")),
    );
    assert_eq!(replay().last().unwrap()["results"][0]["reading"], "undecided");
}

#[test]
fn what_does_not_fit_is_refused() {
    let folder = stored();
    let refusal = |trace: String| {
        folder.write("trace.ron", trace);
        let done = folder.brahms(&["replay", "model.b", "trace.ron"]).exits(2);
        assert_eq!(done.stdout, "");
        done
    };
    refusal(STORED.replace("format: 1,", "format: 4, more: [],")).says("format 4");
    refusal(STORED[..STORED.len() / 2].to_owned()).says("trace.ron:").says("not a well-formed trace");
    refusal(STORED.replacen("Tie(\"", "Tie(\"x", 1)).says("needs a choice among `post`, `sweep`");
    refusal(STORED.replacen("\"carry\", ", "\"carry\", 9", 1)).says("from 10 to 20");
    refusal(STORED.replace("Turn(\"Bob\")", "Turn(\"Rob\")")).says("does not fit the model at 0 s");
    refusal(STORED.replace("rules: 1000000", "rules:1000000").replace(" rules: ", " rules: 9"))
        .says("does not fit");
    folder.write("model.b", MODEL.replace("20", "21"));
    refusal(STORED.to_owned()).says("different model");
}

#[test]
fn no_choice_can_be_left_out() {
    let program = Program::new(model_from_text(MODEL).unwrap());
    let trace = Trace::from_text(STORED).unwrap();
    for (index, step) in trace.steps.iter().enumerate().filter(|(_, step)| !matches!(**step, Step::Turn(_))) {
        let others = trace.steps.iter().enumerate().filter(|it| it.0 != index);
        let damaged = Trace { steps: others.map(|it| it.1.into_owned()).collect(), ..trace.clone() };
        assert!(replay(&program, &damaged, &mut Silent).is_err(), "{step}");
    }
}

/// Stops a run after so many of the moments that a property sees.
struct Countdown(u64);

impl Observer for Countdown {
    fn interest(&self) -> Interest {
        Interest::Rules
    }

    fn observe(&mut self, _: &System, moment: Moment, _: &[Event]) -> ControlFlow<()> {
        self.0 -= u64::from(!matches!(moment, Moment::TurnEnded(..)));
        if self.0 == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

#[test]
fn generated_runs_replay_from_wherever_they_stop() {
    for seed in seeds(150) {
        let program = Program::new(model_from_text(&generate(seed, Mode::Dynamic).model).unwrap());
        let order = if seed % 4 == 0 { Order::Declared } else { Order::Any };
        let options = RunOptions { order, until: Some(seed % 30), max_rules: 300 };
        for moments in [1 + seed % 40, u64::MAX] {
            let (mut first, mut again) = (EventLog::default(), EventLog::default());
            let mut countdown = Countdown(moments);
            let mut observers = Together(vec![&mut first, &mut countdown]);
            let (system, ending, trace) = record(&program, options, &mut Seeded::new(seed), &mut observers);
            let trace = Trace::from_text(&trace.to_text()).unwrap();
            let (replayed, same) =
                replay(&program, &trace, &mut again).unwrap_or_else(|it| panic!("{seed}: {it}"));
            assert_eq!(first.events, again.events, "{seed}");
            assert_eq!(system.snapshot(), replayed.snapshot(), "{seed}");
            if moments == u64::MAX {
                assert_eq!(JsonEvent::end(&system, &ending, None), JsonEvent::end(&replayed, &same, None));
            }
        }
    }
}

#[test]
fn a_run_stops_where_its_trace_is_full_and_that_much_replays() {
    let program = Program::new(model_from_text(MODEL).unwrap());
    let options = RunOptions::default();
    let whole = record(&program, options, &mut Seeded::new(1), &mut Silent).2.to_text();
    let recorded = |room| {
        let (mut steps, mut bytes) = (Steps::default(), 0);
        let keep = &mut |step| {
            bytes += steps.push_line(step);
            if bytes > room { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let (_, ending, trace) = record_each(&program, options, &mut Seeded::new(1), &mut Silent, keep);
        let (head, mut text) = (trace.to_text().len(), Vec::new());
        Trace { steps, ..trace }.write(&mut text).unwrap();
        assert_eq!(text.len(), head + "\n  ".len() + bytes);
        (ending, String::from_utf8(text).unwrap())
    };
    assert_eq!(recorded(usize::MAX), (Ending::Finished, whole.clone()));
    for room in (0..whole.len() / 3).step_by(7) {
        let (ending, text) = recorded(room);
        assert!(ending == Ending::Stopped && text.len() < whole.len(), "{room}");
        assert_eq!(replay(&program, &Trace::from_text(&text).unwrap(), &mut Silent).unwrap().1, ending);
    }
}

#[test]
fn steps_keep_their_seconds_however_many() {
    let times = [0, 7, u32::MAX.into(), 1 << 32, u64::MAX];
    let all = times.map(|it| [Step::Think(it), Step::Duration("wait".into(), it)]).concat();
    let steps = Steps::from_iter(all.clone());
    assert_eq!(Vec::from_iter(steps.iter().map(|step| step.into_owned())), all);
}
