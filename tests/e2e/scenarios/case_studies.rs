use super::Report;
use crate::support::{Folder, brahms, repository};

const CHANCE_ALONE: f64 = 0.003_683_988;

#[test]
fn crossing_messages_leave_a_robot_carrying_alone() {
    let report = Report::of("cooperative-transport", &[]);
    report.assert_verdicts(&[], &["neverAlone"]);
    report.assert_value("leastChanceAlone", CHANCE_ALONE);
    report.assert_value("greatestChanceAlone", CHANCE_ALONE);
    report.assert_value("delivered", 1.0);

    let run = report.counterexample("neverAlone");
    let (one, other) = if run.has("Left start wf_giveUp") { ("Left", "Right") } else { ("Right", "Left") };
    let (cancel, ready) =
        (run.time_of(&format!("{one} start sayCancel")), run.time_of(&format!("{other} start sayReady")));
    assert!(cancel.abs_diff(ready) <= 2, "both messages are in the air at once: {run:?}");
    run.tells(&[
        &format!("fact {one}.mode = return"),
        &format!("{one} believes {one}.partnerReady = true"),
        &format!("fact {one}.mode = charge"),
        &format!("fact {one}.mode = transport"),
    ])
    .tells(&[&format!("{other} start wf_turnBack")])
    .lacks(&format!("{other} start sayCancel"));
}

#[test]
fn a_pilot_who_puts_the_controller_first_collides() {
    let report = Report::of("mid-air-collision", &[]);
    report.assert_verdicts(&[], &["separated"]);
    report.assert_value("worstChance", 0.224_207);
    let run = report.counterexample("separated");
    run.tells(&["Controller tells PilotTu PilotTu.clearance = descend", "fact Tu154.rate = -25"])
        .tells(&["TcasB tells PilotB TcasB.ra = descend", "fact B757.rate = -25"]);
}

#[test]
fn putting_tcas_first_removes_the_collision() {
    let report = Report::of("mid-air-collision/fixed.ron", &[]);
    report.assert_verdicts(&["separated"], &[]);
    report.assert_value("worstChance", 0.0);
}

#[test]
fn sampling_seldom_meets_the_crossing() {
    let arguments = ["sample", "scenarios/cooperative-transport", "--runs", "10000", "--seed", "1", "--json"];
    let report = Report(brahms(&arguments).exits(0).json());
    report.assert_value("leastChanceAlone", 36.0 / 10_000.0);
    let [lower, upper] =
        ["lower", "upper"].map(|end| report.result("leastChanceAlone")[end].as_f64().unwrap());
    assert!((lower..upper).contains(&CHANCE_ALONE));
}

#[test]
fn answering_a_cancel_mends_the_transport() {
    let report = Report::of("cooperative-transport/fixed.ron", &[]);
    report.assert_verdicts(&["neverAlone"], &[]);
    report.assert_value("leastChanceAlone", 0.0);
    report.assert_value("greatestChanceAlone", 0.0);
    report.assert_value("delivered", 1.0);
}

#[test]
fn a_late_third_image_leaves_the_fourth_on_board() {
    let report = Report::of("imaging-downlink", &[]);
    report.assert_verdicts(&[], &["everyImageSent"]);
    report.assert_value("chanceAllSent", 201.0 / 301.0);
    let run = report.counterexample("everyImageSent").lacks("fact Image4.status = sent");
    assert!(run.time_of("fact Image3.status = due") > 700 && run.has("fact Image4.status = onBoard"));
    assert_eq!(run.time_of("Radio start wf_wasteWindow"), 800);

    let fixed = Report::of("imaging-downlink/fixed.ron", &[]);
    fixed.assert_verdicts(&["everyImageSent"], &[]);
    fixed.assert_value("chanceAllSent", 1.0);
}

#[test]
fn compressing_an_empty_buffer_costs_the_lander_a_goal() {
    let report = Report::of("comet-lander", &[]);
    report.assert_verdicts(&["everyPlanEnds", "atLeastFourGoals"], &["everyPlanIsGood"]);
    report
        .counterexample("everyPlanIsGood")
        .tells(&["fact Lander.compressed = true", "fact Lander.memoryUsed = 1", "fact Lander.memoryUsed = 4"])
        .lacks("Lander start pack");
    let good = "possible (fact (Lander.samples + Lander.images = 5))";
    Report::of("comet-lander", &["-p", good]).assert_verdicts(&["p1"], &[]);

    let fixed = Report::of("comet-lander/fixed.ron", &[]);
    fixed.assert_verdicts(&["everyPlanEnds", "everyPlanIsGood", "atLeastFourGoals"], &[]);
}

#[test]
fn the_detector_deadlocks_on_resume_or_stop_while_avoiding() {
    let report = Report::of("chemical-detector", &[]);
    report.assert_verdicts(
        &["noDivergence", "commandForEachReading", "reactsToTurn", "noFlagWithoutGas"],
        &["noDeadlock", "reactsToResume", "endsOnStop"],
    );
    let avoiding = "fact Movement.state = Avoiding";
    report.counterexample("noDeadlock").tells(&[avoiding, "GasAnalysis start awaitTaken"]);
    report.counterexample("reactsToResume").tells(&[avoiding, "fact GasAnalysis.command = Resume"]);
    report.counterexample("endsOnStop").tells(&[avoiding, "fact GasAnalysis.command = Stop"]);
}

#[test]
fn the_fixed_detector_passes_every_check() {
    let all = [
        "noDivergence",
        "noDeadlock",
        "commandForEachReading",
        "reactsToTurn",
        "reactsToResume",
        "endsOnStop",
        "noFlagWithoutGas",
    ];
    let report = Report::of("chemical-detector/fixed.ron", &[]);
    report.assert_verdicts(&all, &[]);
    report.assert_never_started(&["Sensor.wf_fixedSeries"]);
    Report::of("chemical-detector/scripted.ron", &[])
        .assert_verdicts(&["oneOutcome", "ends", "findsTheSource"], &[]);
}

#[test]
fn only_the_first_detector_fails_to_refine_a_reaction_to_each_command() {
    let refines = |design: &str, specification: &str, observed: &[&str]| {
        let [new, old] = [design, specification].map(|it| format!("scenarios/chemical-detector/{it}.ron"));
        let observed = observed.iter().flat_map(|it| ["--observe", it]);
        brahms(&Vec::from_iter(["refines", &new, &old, "--every-step", "--json"].into_iter().chain(observed)))
    };
    let (commands, reactions) = (["reading", "commanding"], ["command", "resumes", "turns", "stops"]);
    for holds in [
        refines("scenario", "commands", &commands),
        refines("fixed", "commands", &commands),
        refines("fixed", "reactions", &reactions),
    ] {
        assert_eq!(holds.exits(0).json()["notes"], serde_json::Value::Null);
    }
    let fails = refines("scenario", "reactions", &reactions).exits(1).says("Avoiding").json();
    let waiting = &fails["shared"].as_array().unwrap().last().unwrap()["values"][0];
    assert!(fails["observed"]["silent"] == true && (waiting == "Resume" || waiting == "Stop"), "{fails:#}");
}

#[test]
fn a_threshold_of_zero_makes_getting_out_unreachable() {
    let gets_out = ["-p", "possible (Movement does wf_getOut)"];
    Report::of("chemical-detector/fixed.ron", &gets_out).assert_verdicts(&["p1"], &[]);
    let zero =
        ["verify", "scenarios/chemical-detector/fixed.ron", "--json", "--set", "GasAnalysis.threshold=0"];
    Report::new(brahms(&[&zero[..], &gets_out].concat()).exits(1).json()).assert_verdicts(&[], &["p1"]);
}

#[test]
fn the_drone_has_its_guarantees() {
    let report = Report::of("uav-operator", &[]);
    report.assert_value("missionTime", 353.1732);
    report.assert_value("keepsOut", 0.6616253);
    report.assert_value("missionTimeTogether", 318.4478);
    report.assert_value("keepsOutTogether", 1.0);
    let curve: Vec<[f64; 2]> =
        serde_json::from_value(report.result("hasteOrCare")["points"].clone()).unwrap();
    let mut errors =
        curve.as_flattened().iter().zip([353.1732, 0.0, 409.8219, 0.6616253]).map(|(it, wanted)| it - wanted);
    assert!(curve.len() == 2 && curve[0][1] == 0.0 && errors.all(|it| it.abs() < 1e-4), "{curve:?}");
}

#[test]
fn moving_a_bus_pays_only_while_failures_are_rare() {
    let report = Report::of("aircraft-power", &[]);
    report.assert_value("uptimeShare", 0.9459077);
    report.assert_value("uptimePerFailure", 754.8039);
    report.assert_value("uptimeShareTogether", 0.965597);
    let frail = Report::of("aircraft-power", &["--set", "Aircraft.risk=10"]);
    frail.assert_value("uptimeShareTogether", 300.0 / (300.0 + 120.0));
}

#[test]
fn one_taught_rule_is_dead_and_two_clash() {
    let report = Report::of("teach-me", &[]);
    report.assert_verdicts(&[], &["medicineSpoken", "programmeSpoken", "bothCanBeSpoken", "trayRuleCanRun"]);
    report.assert_never_started(&["Robot.wf_bringTray"]);
    let (medicine, programme) = ("Robot start wf_medicineReminder", "Robot start wf_programmeReminder");
    report.counterexample("medicineSpoken").tells(&[programme]).lacks(medicine);
    report.counterexample("programmeSpoken").tells(&[medicine]).lacks(programme);

    let fixed = Report::of("teach-me/fixed.ron", &[]);
    fixed.assert_verdicts(&["medicineSpoken", "programmeSpoken"], &["trayRuleCanRun"]);
    fixed.assert_never_started(&["Robot.wf_bringTray"]);
}

#[test]
fn the_starter_model_is_short_and_gives_a_double_dose() {
    assert!(include_str!("../../../scenarios/tutorial/ward.b").lines().count() < 80);
    let report = Report::new(brahms(&["verify", "scenarios/tutorial", "--json"]).exits(1).json());
    report.assert_verdicts(&["dosed"], &["onlyOnce"]);
    report.counterexample("onlyOnce").tells(&[
        "Robot start stepIn",
        "Nurse tells Robot Patient.dosed = true",
        "fact Robot.gaveDose = true",
    ]);
}

#[test]
fn the_drones_two_strategies_are_short_tables_that_part_at_the_airfield() {
    let mission = repository().join("scenarios/uav-operator").display().to_string();
    let roads = |query| -> Vec<String> {
        let arguments = ["verify", &mission, "--strategy", "strategy.ron", "--strategy-for", query];
        let printed = Folder::new().brahms(&arguments).exits(0).stdout;
        printed.lines().filter(|line| line.contains("next = ")).map(str::to_owned).collect()
    };
    let (fast, safe) = (roads("missionTime"), roads("keepsOut"));
    assert!(fast.iter().any(|row| row.contains("here = Bridge, next = Airfield")), "{fast:?}");
    assert!(safe.iter().any(|row| row.contains("here = Ridge, next = Mast")), "{safe:?}");
    assert!(!safe.iter().any(|row| row.contains("next = Airfield")), "{safe:?}");
    assert!(fast.len() <= 12 && safe.len() <= 12);
}
