//! `--members`: the size of a team.

use serde_json::json;

use crate::support::Folder;

/// Each robot signs once, and so does each porter, who are all staff.
const MODEL: &str = "object Board instanceof BaseClass {
  attributes: public int signed; initial_facts: (current.signed = 0); }
class Robot {
  attributes: public int pace; initial_facts: (current.pace = 5);
  activities: primitive_activity roll(int seconds) { max_duration: seconds; }
  workframes: workframe sign { do { roll(current.pace); conclude((Board.signed = Board.signed + 1)); } } }
object Robot_2 instanceof Robot {}
group Staff {}
group Porter memberof Staff {
  activities: primitive_activity rest(int seconds) { max_duration: seconds; }
  workframes: workframe nap { do { rest(1); } } workframe doze { do { rest(2); } } }";

#[test]
fn members_are_added_until_there_are_so_many() {
    let folder = Folder::with_model(MODEL);
    let sizes = ["--members", "Staff=3", "--members", "Robot=3", "--members", "Porter=2"];
    let counts = "count (x in Staff: true) = 3 and count (x in Porter: true) = 2 and Staff_1 idle";
    let signed = "eventually (fact (Board.signed = 3) and Robot_1 idle and Robot_3 idle and time = 7)";
    let arguments = ["verify", "model.b", "--set", "Robot.pace=7", "-p", counts, "-p", signed];
    folder.brahms(&[&arguments[..], &sizes].concat()).exits(0).says("with members(Robot)=3");
}

#[test]
fn a_group_in_a_package_gains_members() {
    let folder = Folder::with_model("import ward.*;");
    folder.write("ward/Nurse.b", "package ward; group Nurse {}");
    for size in ["Nurse=2", " ward.Nurse = 2 "] {
        folder.brahms(&["verify", "model.b", "--members", size, "-p", "Nurse_2 idle"]).exits(0);
    }
}

#[test]
fn a_bad_size_is_refused_at_its_place() {
    let folder = Folder::with_model(MODEL);
    for (size, message) in [
        ("Robot=0", "`Robot` already has 1 member"),
        ("Robto=2", "did you mean `Robot`?"),
        ("Board=2", "`Board` is an object, not a group or a class"),
        ("Robot=-1", "must be a whole number"),
        ("Robot=100001", "from 0 to 100000"),
        ("Robot", "write it as `Robot=4`"),
        ("=é", "write it as `Robot=4`"),
    ] {
        folder.brahms(&["check", "model.b", "--members", size]).exits(2).says(message).says("<--members>:1:");
    }
    folder.write("scenario.ron", "(model: \"model.b\",\n members: {\"Robot\": 0})");
    folder.brahms(&["check", "."]).exits(2).says("scenario.ron:2:21");
    folder.brahms(&["check", ".", "--members", "Robot=1"]).exits(0);
}

#[test]
fn traces_and_strategies_keep_the_size() {
    let folder = Folder::with_model(MODEL);
    folder.brahms(&["run", "model.b", "--members", "Robot=3", "--trace", "t.ron"]).exits(0);
    assert!(folder.read("t.ron").contains("format: 3"));
    folder.brahms(&["replay", "model.b", "t.ron"]).exits(0).says("Robot_3");
    folder.brahms(&["replay", "model.b", "t.ron", "--members", "Robot=2"]).exits(2).says("different model");

    let few = ["-p", "always fact (Board.signed < 2)"];
    folder
        .brahms(&[&["verify", "model.b", "--members", "Robot=2", "--traces", "."], &few[..]].concat())
        .exits(1);
    folder.brahms(&[&["replay", "model.b", "p1.ron"], &few[..]].concat()).exits(1);

    let with = |command, size| {
        let query = "max probability (Porter_1 idle until Porter_1 does nap)";
        folder.brahms(&[command, "model.b", "--members", size, "--strategy", "s.ron", "-p", query])
    };
    with("verify", "Porter=1").exits(0);
    with("sample", "Porter=1").exits(0).says("chance 1 ");
    with("sample", "Porter=2").exits(2).says("`--members`");
}

#[test]
fn a_sweep_over_sizes_has_a_column_for_every_member() {
    let folder = Folder::with_model(MODEL);
    let with = |command, more: &[&str]| {
        folder.brahms(&[&[command, "model.b", "--sweep", "members( Robot )=1,3"], more].concat())
    };
    let swept = with("verify", &["-p", "always fact (Board.signed < 2)", "--json"]).exits(1).json();
    let verdicts = [0, 1].map(|index| swept["sweep"][index]["results"][0]["verdict"].clone());
    assert_eq!(
        json!([verdicts, swept["sweep"][1]["set"]]),
        json!([["holds", "fails"], {"members(Robot)": "3"}])
    );

    with("sample", &["--runs", "1", "--csv", "rows.csv"]).exits(0).says("Robot_3: working");
    let rows = folder.read("rows.csv");
    let mut reader = csv::Reader::from_reader(rows.as_bytes());
    let column = reader.headers().unwrap().iter().position(|it| it == "Robot_3: working").unwrap();
    assert_eq!(Vec::from_iter(reader.records().map(|row| row.unwrap()[column].to_owned())), ["", "5"]);

    with("sample", &["--sweep", "members(Robot)=2"]).exits(2).says("swept twice");
}
