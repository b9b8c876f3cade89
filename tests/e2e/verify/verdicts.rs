//! The verdict rules that a conformance case cannot show: reasons, assumptions, refusals and single runs.

use crate::conformance::Case;
use crate::spin::verdicts;
use crate::support::Folder;

fn case(folder: &str, name: &str) -> Folder {
    Folder::with_model(&Case::all_in(folder).into_iter().find(|case| case.name == name).unwrap().model)
}

#[test]
fn an_error_in_an_atom_is_shown_with_its_run_by_every_command() {
    let folder = case("corners", "atoms_are_read_only_when_needed.b");
    let formulas = ["-p", "always not fact (10 / A.n = 3)", "-p", "eventually finished"];
    let ask = |command: &[&str]| folder.brahms(&[command, &formulas].concat());
    let report = ask(&["verify", "model.b", "--json", "--traces", "."]).exits(3).json();
    assert_eq!(verdicts(&report), ["inconclusive", "holds"]);
    let reason = report["results"][0]["reason"].as_str().unwrap();
    assert!(reason.ends_with("<p1>:1:18: division by zero, at 00:00:02"), "{reason}");
    ask(&["replay", "model.b", "p1.ron"]).exits(3).says("p1 on this run: undecided");
    ask(&["run", "model.b"]).exits(3).says("division by zero").says("p2 on this run: true");
    ask(&["export", "model.b", "--to", "prism"]).exits(0).says("atom: an error in fact (10 / A.n = 3)");
    ask(&["export", "model.b", "--to", "prism", "-p", "max probability (eventually fact (10 / A.n = 3))"])
        .exits(2)
        .says("`p1` reads an atom that meets an error");
    let sampled = ask(&["sample", "model.b", "--runs", "3", "--json"]).json();
    assert_eq!(sampled["results"][0]["runs"]["undecided"], 3);
    assert_eq!(sampled["results"][1]["value"], 1.0);
}

#[test]
fn an_error_on_a_run_that_is_assumed_away_does_not_count() {
    let folder = Folder::with_model(
        "agent A { attributes: public int n; initial_facts: (current.n = 1);
           workframes: workframe w { do { conclude((current.n = 0), bc: 0, fc: 50); } } }",
    );
    folder.write(
        "model.props",
        "property any: always fact (1 / A.n = 1);
         assume always fact (A.n = 1);
         property some: always fact (1 / A.n = 1);
         assume eventually fact (1 / A.n = 5);
         property erring: terminates;",
    );
    let report = folder.brahms(&["verify", "model.b", "--props", "model.props", "--json"]).exits(3).json();
    assert_eq!(verdicts(&report), ["inconclusive", "holds", "inconclusive"]);
}

#[test]
fn a_temporal_formula_that_cannot_follow_each_created_member_is_refused() {
    let folder = case("corners", "counting_the_created.b");
    let ask = |formula| folder.brahms(&["verify", "model.b", "-p", formula]);
    ask("forall w in Workers: eventually w idle").exits(2).says("a run can create members of `Workers`");
    ask("forall b in Bosses: eventually b does hire").exits(0);
    ask("count (b in Bosses: eventually b idle) = 1")
        .exits(2)
        .says("`count` takes a formula with no temporal");
    ask("always (forall w in Workers: not w does digg)").exits(2).says("`dig`");
    ask("always (forall w in Workers: w believes (1 / w.left = 1))").exits(3).says("division by zero");
}

#[test]
fn assumptions_restrict_the_ways_into_a_deadlock_and_the_ways_out() {
    let folder = case("errors", "waiting_is_no_deadlock.b");
    let rung = "fact (Porter.rung = true)";
    for (assumed, verdict) in [
        (format!("always eventually {rung}"), "holds"),
        (format!("eventually always not {rung}"), "holds"),
        (format!("always (time > 100 -> not {rung})"), "fails"),
        (format!("always not {rung}"), "fails"),
    ] {
        folder.write("model.props", format!("assume {assumed}; property free: deadlock free;"));
        for flags in [&[][..], &["--unreduced"]] {
            let arguments = [&["verify", "model.b", "--props", "model.props", "--json"], flags].concat();
            assert_eq!(verdicts(&folder.brahms(&arguments).json()), [verdict], "{assumed}");
        }
    }
}

#[test]
fn a_deadlock_names_who_is_stuck_and_one_run_shows_only_that_which_ends_it() {
    let folder = case("errors", "deadlock_beside_a_clock.b");
    let formula = ["-p", "deadlock free"];
    let done = folder.brahms(&[&["verify", "model.b"], &formula[..]].concat());
    done.exits(1).says("from 00:00:00, `Guest.queue` can never go on");
    let done = folder.brahms(&[&["run", "model.b", "--until", "100"], &formula[..]].concat());
    done.exits(0).says("p1 on this run: undecided");
    let done = case("checks", "deadlock_in_impasse.b").brahms(&[&["run", "model.b"], &formula[..]].concat());
    done.exits(1).says("p1 on this run: false");
}

#[test]
fn a_run_that_is_cut_delivers_nothing_that_is_promised_for_ever() {
    let folder = case("corners", "atoms_are_read_only_when_needed.b");
    let formulas = ["-p", "eventually always fact (A.n = 1)", "-p", "always fact (A.n > 0)"];
    folder
        .brahms(&[&["run", "model.b", "--until", "1"], &formulas[..]].concat())
        .exits(0)
        .says("p1 on this run: undecided")
        .says("p2 on this run: true up to 00:00:01");
}

#[test]
fn of_all_errors_only_an_overflow_is_too_far_off_to_look_for() {
    for (share, exit) in [("10 / (current.n + 1)", 0), ("10 / (current.n - 1000000000000)", 3)] {
        let folder = Folder::with_model(&format!(
            "agent A {{ attributes: public int n; public int share; initial_beliefs: (current.n = 0);
               activities: primitive_activity tick() {{ max_duration: 1; }}
               workframes: workframe w {{ repeat: true;
                 do {{ tick(); conclude((current.n = current.n + 1)); conclude((current.share = {share})); }} }} }}"
        ));
        folder.brahms(&["verify", "model.b", "-p", "divergence free", "--max-states", "500"]).exits(exit);
    }
}

#[test]
fn an_atom_that_properties_share_errs_at_the_place_of_each() {
    let folder = case("corners", "atoms_are_read_only_when_needed.b");
    let formulas = ["-p", "always not fact (10 / A.n = 3)", "-p", "eventually fact (10 / A.n = 3)"];
    for command in ["verify", "run"] {
        let done = folder.brahms(&[&[command, "model.b"], &formulas[..]].concat());
        done.exits(3).says("<p1>:1:18: division").says("<p2>:1:18: division");
    }
}

#[test]
fn a_breach_before_an_error_decides_at_any_cut_and_on_one_run() {
    let name = "nothing_is_read_after_a_breach.b";
    let (folder, cases) = (case("corners", name), Case::all_in("corners"));
    let formulas = &cases.iter().find(|case| case.name == name).unwrap().formulas;
    for (verdict, formula) in formulas {
        let ask = |command: &[&str]| folder.brahms(&[command, &["model.b", "-p", formula]].concat());
        assert_eq!(verdicts(&ask(&["verify", "--json", "--until", "5"]).json()), [verdict], "{formula}");
        let (exit, done) =
            (["holds", "fails", "", "inconclusive"].iter().position(|it| it == verdict), ask(&["run"]));
        assert_eq!(done.stdout.contains("meets an error"), exit == Some(3), "{formula}: {}", done.stdout);
        done.exits(exit.unwrap() as i32);
    }
}

#[test]
fn vacuity_is_seen_over_created_members() {
    let folder = case("corners", "counting_the_created.b");
    let (never, always) = ("w believes (w.left = 7)", "w believes (w.left < 7)");
    for (formula, reason) in [
        (format!("forall w in Workers: always ({never} -> w idle)"), Some("is never true")),
        (format!("always forall w in Workers: w idle -> ({never} -> w does dig)"), Some("is never true")),
        (
            "always (time < 1 -> forall w in Workers: w idle and w believes (w.left = 0) -> false)"
                .to_owned(),
            Some("is never true"),
        ),
        (format!("always forall w in Workers: w idle -> {always}"), Some("is always true")),
        (format!("always forall w in Workers: ({never} -> w idle) and {always}"), None),
        ("always forall w in Workers: w does dig -> not w idle".to_owned(), None),
        (format!("always forall w in Workers: {always}"), None),
    ] {
        for flags in [&[][..], &["--unreduced"]] {
            let report = folder
                .brahms(&[&["verify", "model.b", "--json", "-p", &formula], flags].concat())
                .exits(0)
                .json();
            let result = &report["results"][0];
            assert_eq!(result["vacuous"], reason.is_some(), "{formula}");
            assert!(reason.is_none_or(|it| result["reason"].as_str().unwrap().ends_with(it)), "{result}");
        }
    }
}
