//! `brahms refines`, on models whose answers are plain to see.

mod enumeration;

use serde_json::json;

use crate::support::{Finished, Folder};

/// An agent that does one of these workframes, each given by its steps.
fn lamp(workframes: &[&str]) -> String {
    let workframes = String::from_iter(workframes.iter().enumerate().map(|(index, steps)| {
        let steps = steps.replace('[', "conclude((current.").replace(']', "));");
        format!("workframe way{index} {{ when(unknown(current.begun)) do {{ conclude((current.begun = true)); {steps} }} }}\n")
    }));
    format!(
        "agent Lamp {{
           attributes: public boolean begun; public symbol colour; public int n; public double x; public map m;
           activities:
             primitive_activity wait(int seconds) {{ max_duration: seconds; }}
             primitive_activity dawdle(int most) {{ random: true; min_duration: 1; max_duration: most; }}
             composite_activity tick() {{ workframes: workframe again {{ repeat: true; do {{ wait(1); }} }} }}
             composite_activity spin() {{ workframes: workframe again {{ repeat: true; do {{ wait(0); }} }} }}
           workframes:\n{workframes} }}"
    )
}

fn in_folder(new: &[&str], old: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("new.b", lamp(new));
    folder.write("old.b", lamp(old));
    folder
}

fn refines(new: &[&str], old: &[&str], options: &[&str]) -> Finished {
    let observe = if options.contains(&"--observe") { &[][..] } else { &["--observe", "fact (Lamp.colour)"] };
    let folder = in_folder(new, old);
    let [done, plain] = [&[][..], &["--unreduced"]].map(|search| {
        folder.brahms(&[&["refines", "new.b", "old.b", "--json"], observe, options, search].concat())
    });
    assert_eq!(done.code, plain.code, "{done:?}\n{plain:?}");
    done
}

const RED: &str = "wait(2); [colour = red]";
const RED_GREEN: &str = "wait(2); [colour = red] wait(3); [colour = green]";
const RED_BLUE: &str = "wait(2); [colour = red] wait(3); [colour = blue]";

#[test]
fn a_new_entry_fails_with_what_the_old_allows() {
    refines(&[RED_GREEN], &[RED_GREEN, RED_BLUE], &[]).exits(0).says("\"verdict\": \"holds\"");
    let slow = "wait(1); wait(1); wait(1); wait(1); wait(1); [colour = blue]";
    let found = refines(&[slow, RED_BLUE], &[RED_GREEN, RED], &[]).exits(1).json();
    assert_eq!(found["shared"], json!([{"values": [null], "time": 0}, {"values": ["red"], "time": 2}]));
    assert_eq!(found["observed"], json!({"values": ["blue"], "time": 5}));
    assert_eq!(found["allowed"], json!([{"values": ["green"]}, {"silent": true}]));
    assert!(
        found["verdict"] == "fails" && found["trace"]["events"].is_array() && found["account"].is_object()
    );
}

#[test]
fn each_way_of_falling_silent_needs_one_of_the_old_models() {
    let silences = ["", "tick();", "wait(1); spin();"].map(|steps| format!("{RED} {steps}"));
    for new in &silences {
        let found = refines(&[new], &[RED_GREEN], &[]).exits(1).json();
        assert_eq!((&found["observed"], &found["problems"]), (&json!({"silent": true}), &json!([])));
        assert_eq!(found["trace"]["loop_from"].is_null(), *new == silences[0]);
        silences.iter().for_each(|old| _ = refines(&[new], &[old, RED_GREEN], &["--timed"]).exits(0));
    }
    assert_eq!(refines(&["spin();"], &[RED], &[]).exits(1).json()["shared"], json!([]));
}

#[test]
fn time_and_the_steps_of_an_instant_count_only_if_asked() {
    let (early, some_time) = ("wait(1); [colour = red]", "wait(1); dawdle(20); [colour = red]");
    refines(&[early], &[some_time], &[]).exits(0);
    refines(&[RED], &[some_time], &["--timed"]).exits(0);
    let found = refines(&[early], &[some_time], &["--timed"]).exits(1).json();
    assert_eq!(found["allowed"], json!([{"values": ["red"], "time": 2, "latest": 21}]));
    let flicker = "wait(2); [colour = blue] wait(0); [colour = red]";
    refines(&[flicker], &[RED], &["--timed"]).exits(0);
    refines(&[flicker], &[RED], &["--every-step"]).exits(1);
}

#[test]
fn a_year_of_doubt_costs_nothing_untimed() {
    let folder =
        in_folder(&["dawdle(31536000); [colour = red] dawdle(31536000); [colour = blue]"], &[RED_GREEN]);
    let found = folder.brahms(&[
        "refines",
        "new.b",
        "old.b",
        "--observe",
        "fact (Lamp.colour)",
        "--json",
        "--max-states",
        "99",
    ]);
    assert_eq!(found.exits(1).json()["observed"]["values"], json!(["blue"]));
}

#[test]
fn a_long_wait_beside_a_clock_that_ticks_costs_nothing() {
    let new = "wait(31536000); [colour = red]";
    let found = refines(&[new], &["tick();"], &["--timed", "--max-memory", "100M"]).exits(1).json();
    assert_eq!(found["observed"], json!({"values": ["red"], "time": 31_536_000}));
    refines(&[new], &["tick();", new], &["--timed", "--max-memory", "100M"]).exits(0);
}

#[test]
fn sets_that_outgrow_the_memory_do_not_hide_the_answer() {
    refines(&["dawdle(10000); wait(50000);"], &["tick();"], &["--timed", "--max-memory", "100M"]).exits(0);
}

#[test]
fn an_absent_slot_is_not_shown_as_a_word() {
    let folder = in_folder(&["wait(1); [colour = absent]"], &[RED]);
    folder
        .brahms(&["refines", "new.b", "old.b", "--observe", "fact (Lamp.colour)"])
        .exits(1)
        .says("(absent)");
}

#[test]
fn values_are_told_apart_in_full() {
    for (slot, one, other) in [
        ("n", "4611686018427387904", "0"),
        ("n", "-1", "1"),
        ("x", "0.1", "0.10000000000000002"),
        ("n", "unknown", "0"),
    ] {
        let [one, other] = [one, other].map(|value| format!("[{slot} = {value}]"));
        let options = ["--observe", &format!("Lamp believes (Lamp.{slot})")];
        refines(&[&one], &[&one, &other], &options).exits(0);
        refines(&[&one], &[&other], &options).exits(1);
    }
}

#[test]
fn a_cut_decides_only_what_nothing_after_it_could_change() {
    let until = |new, old, time, more: &[&str]| refines(&[new], &[old], &[&["--until", time], more].concat());
    assert_eq!(until(RED_BLUE, RED_GREEN, "4", &[]).exits(0).json()["up_to"], 4);
    until(RED_BLUE, RED_GREEN, "5", &[]).exits(1);
    let late = "wait(9); [colour = red]";
    until(RED, late, "4", &[]).exits(3).says("it depends on what comes after");
    until(late, RED, "4", &[]).exits(3);
    until(RED, late, "4", &["--timed"]).exits(1);
    assert_eq!(
        until(late, RED, "4", &["--timed"]).exits(1).json()["observed"],
        json!({"silent": true, "up_to": 4})
    );
    assert_eq!(
        refines(&[RED], &["tick();", RED_GREEN, RED], &["--max-states", "1"]).exits(3).json()["stopped_by"],
        "states"
    );
}

#[test]
fn an_error_on_either_side_is_a_problem_and_never_holds() {
    let erring = "wait(2); [n = 0] [n = 1 / current.n]";
    for (new, old, side) in [(&[erring, RED][..], &[RED][..], "new"), (&[RED_BLUE], &[erring, RED], "old")] {
        let found = refines(new, old, &[]).exits(1).json();
        assert!(found["verdict"] == "inconclusive" && found["problems"][0]["model"] == side, "{found:#}");
    }
    refines(&["[n = 0]"], &["[n = 0]"], &["--observe", "fact (1 / Lamp.n = 1)"])
        .exits(3)
        .says("an error in fact (1 / Lamp.n = 1)");
}

#[test]
fn each_side_has_its_own_words_and_settings() {
    let folder = in_folder(&["wait(1); [x = 3]"], &[]);
    folder.write("old.b", "object Gauge instanceof BaseClass { attributes: public int level; public int goal; initial_facts: (current.goal = 2);
        activities: primitive_activity fill() { max_duration: 5; }
        workframes: workframe once { do { fill(); conclude((current.level = current.goal)); } } }");
    folder.write("new.props", "let level = fact (Lamp.x); assume false; property ignored: eventually false;");
    folder.write("old.props", "let level = fact (Gauge.level);");
    folder.write("old.ron", "(model: \"old.b\", properties: \"old.props\")");
    let refines = |more: &[&str]| {
        folder.brahms(
            &[&["refines", "new.b", "old.ron", "--new-props", "new.props", "--observe"], more].concat(),
        )
    };
    refines(&["level", "--old-set", "Gauge.goal=3"]).exits(0).says("with Gauge.goal=3 in the old model");
    let told = refines(&["level", "--traces", "runs", "--html", "page.html"]).exits(1);
    told.says("The new shows:  at 00:00:01, level: 3").says("The old allows: level: 2");
    folder.brahms(&["replay", "new.b", "runs/refines.ron"]).exits(0).says("Finished at 00:00:01");
    assert!(folder.read("page.html").contains("The old allows: level: 2"));
    refines(&["level", "--old-set", "Gauge.goal=3", "--observe", "true"])
        .exits(0)
        .says("`true` is always true in the new model");
    refines(&["eventually level"]).exits(2).says("cannot be observed").says("<--observe>:1:1");
    refines(&["fact (Lamp.m)"]).exits(2).says("a whole map");
    refines(&["fact (Lamp.x)"]).exits(2).says("In the old model");
}

#[test]
fn a_created_concept_is_observed_by_its_name() {
    let maker = |steps: &str| {
        format!(
            "class Box {{}} class Tin {{}}
             agent Maker {{
               attributes: public Box best;
               activities:
                 create_object box(Box made) {{ action: new; source: Box; destination: made; }}
                 create_object tin(Tin made) {{ action: new; source: Tin; destination: made; }}
               workframes: workframe make {{ variables: forone(Box) it; forone(Tin) other; do {{ {steps} box(it); conclude((current.best = it)); }} }}
             }}"
        )
    };
    let folder = Folder::new();
    folder.write("new.b", maker("tin(other);"));
    folder.write("old.b", maker(""));
    let found = folder.brahms(&["refines", "new.b", "old.b", "--observe", "fact (Maker.best)"]);
    found.exits(0).says("`fact (Maker.best)` is always Box_1");
}

#[test]
fn the_old_model_is_not_made_deterministic_in_full() {
    // The old may start a count of 24 at any toss, so it has 2²⁴ sets of states.
    let tosser = |counting: &str| {
        format!(
            "agent Coin {{
               attributes: public int left; public int side;
               initial_beliefs: (current.left = 0); (current.side = 0);
               activities: primitive_activity wait() {{ max_duration: 1; }}
               workframes:
                 workframe toss {{ repeat: true; when(knownval(current.left != 1)) do {{
                   wait(); conclude((current.side = 0)); wait(); conclude((current.side = 1)); conclude((current.side = 2), bc: 50);
                   conclude((current.left = current.left - (current.left + 24) / 25)); }} }}
                 {counting}
             }}"
        )
    };
    let folder = Folder::new();
    folder.write("new.b", tosser(""));
    let count = "workframe count { repeat: true; when(knownval(current.left = 0) and knownval(current.side = 2)) do { conclude((current.left = 25)); } }";
    folder.write("old.b", tosser(count));
    folder
        .brahms(&[
            "refines",
            "new.b",
            "old.b",
            "--observe",
            "Coin believes (Coin.side)",
            "--max-memory",
            "200M",
        ])
        .exits(0);
}
