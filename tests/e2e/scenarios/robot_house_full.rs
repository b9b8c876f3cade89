use super::Report;

#[test]
fn all_five_suspicions_are_faults() {
    let report = Report::of("robot-house-full", &[]);
    assert_eq!(report.0["complete"], true);
    let suspicions = ["offersWhenIdle", "medicineAnnounced", "bellAnnounced", "sofaRequestKept"];
    report.assert_verdicts(
        &["schedulerSettles"],
        &[&suspicions[..], &["kitchenDespiteSilence", "offerNotStarved", "kitchen"]].concat(),
    );
    report.assert_never_started(&["Robot.tf_medicineReset", "Robot.wf_medicineReset"]);

    report
        .counterexample("offersWhenIdle")
        .tells(&["Robot start wf_clearWatchTV", "fact TelevisionTimer.state = running"])
        .tells(&["fact RobotHouse.sofaOccupied = true"])
        .lacks("Robot start offerToWatch");
    report
        .counterexample("medicineAnnounced")
        .tells(&["fact Robot.menu = FridgeMenu", "Person start wf_ignoreMenus"])
        .lacks("Robot start wf_medicine");
    report
        .counterexample("bellAnnounced")
        .tells(&[
            "Robot start wf_alertFridgeDoor",
            "TheEnvironment start ringBell",
            "fact BellTimer.state = elapsed",
        ])
        .lacks("Robot start wf_checkBell");
    report.counterexample("sofaRequestKept").tells(&[
        "Robot believes Robot.gotoSofa = true",
        "Robot end warnOfFridge",
        "Robot believes Robot.gotoSofa = false",
    ]);
    report.counterexample("kitchenDespiteSilence").tells(&["Robot believes Robot.gotoKitchen = true"]);
    for starved in ["offerNotStarved", "kitchen"] {
        let run = report.counterexample(starved).lacks("Person start wf_ignoreMenus").its_loop();
        run.tells(&["Robot start wf_waitHere"]).tells(&["Robot start wf_answerWait"]);
    }
}

#[test]
fn the_repairs_leave_only_an_ignored_menu_holding_up_an_errand() {
    let report = Report::of("robot-house-full/fixed.ron", &[]);
    assert_eq!(report.0["complete"], true);
    report.assert_verdicts(
        &[
            "schedulerSettles",
            "offersWhenIdle",
            "medicineAnnounced",
            "bellAnnounced",
            "sofaRequestKept",
            "offerNotStarved",
            "kitchen",
        ],
        &["kitchenDespiteSilence"],
    );
    report
        .counterexample("kitchenDespiteSilence")
        .tells(&["Robot believes Robot.gotoKitchen = true", "Person start wf_ignoreMenus"]);
}
