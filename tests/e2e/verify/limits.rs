//! Searches that are cut short, and searches that must stay small.

use serde_json::Value;

use super::{LOOKOUT, verify};

/// A guard reads the counter, and nothing bounds it.
const COUNTER: &str = "
agent Clerk {
  attributes: public int count;
  initial_beliefs: (current.count = 0);
  activities: primitive_activity stamp() { max_duration: 1; }
  workframes:
    workframe tally {
      repeat: true; when(knownval(current.count >= 0))
      do { stamp(); conclude((current.count = current.count + 1), fc:0); }
    }
}";

const NEVER_NEGATIVE: &str = "always Clerk believes (Clerk.count >= 0)";

#[track_caller]
fn assert_cut_short(report: &Value, limit: &str) {
    assert_eq!((&report["complete"], &report["stopped_by"]), (&false.into(), &limit.into()));
    assert_eq!(report["results"][0]["verdict"], "inconclusive");
    assert_eq!(report["never_started"], Value::Null);
}

#[test]
fn each_limit_is_inconclusive_and_names_the_counter() {
    for (flag, value, limit) in
        [("--max-states", "500", "states"), ("--max-memory", "60M", "memory"), ("--timeout", "1s", "timeout")]
    {
        let report = verify(COUNTER, &[NEVER_NEGATIVE], &[flag, value, "--json"]).exits(3).json();
        assert_cut_short(&report, limit);
        assert!(report["widest"][0]["what"].as_str().unwrap().contains("Clerk.count"), "{report}");
    }
}

#[test]
fn a_cut_search_says_so_even_with_no_property() {
    verify(COUNTER, &[], &["--max-states", "500"])
        .exits(3)
        .says("THE SEARCH WAS CUT SHORT")
        .says("Clerk.count");
}

#[test]
fn a_limit_keeps_the_failures_found_and_leaves_the_rest_open() {
    let formulas = [
        NEVER_NEGATIVE,
        "always Clerk believes (Clerk.count < 3)",
        "within 2 (Clerk believes (Clerk.count = 5))",
        "possible (Clerk believes (Clerk.count = 4))",
        "possible (Clerk believes (Clerk.count < 0))",
        "eventually Clerk believes (Clerk.count = 1)",
        "deterministic",
    ];
    let report = verify(COUNTER, &formulas, &["--max-states", "500", "--json"]).exits(1).json();
    let verdicts = Vec::from_iter(report["results"].as_array().unwrap().iter().map(|it| &it["verdict"]));
    let open = "inconclusive";
    assert_eq!(verdicts, [open, "fails", "fails", "holds", open, open, open]);
}

#[test]
fn a_failure_stands_when_there_is_no_room_to_show_its_run() {
    let formula = "always Clerk believes (Clerk.count < 90000)";
    let report = verify(COUNTER, &[formula], &["--max-memory", "100M", "--json"]).exits(1).json();
    assert_eq!(report["results"][0]["trace"]["truncated"], true);
    assert_eq!(report["results"][0]["reason"], "it is broken at day 2 01:00:00");
}

#[test]
fn an_endless_search_stops_once_every_property_is_decided() {
    let report = verify(COUNTER, &["always Clerk believes (Clerk.count < 3)"], &["--json"]).exits(1).json();
    assert_eq!((&report["complete"], report.get("stopped_by")), (&false.into(), None));
}

#[test]
fn limits_are_checked_within_an_instant() {
    let endless_instant = COUNTER.replace("stamp(); conclude", "conclude");
    for (flag, value, limit) in [("--max-states", "500", "states"), ("--max-memory", "60M", "memory")] {
        let report = verify(&endless_instant, &[NEVER_NEGATIVE], &[flag, value, "--json"]).exits(3).json();
        assert_cut_short(&report, limit);
    }
}

#[test]
fn a_cut_search_vouches_for_no_time_in_which_a_run_fails() {
    let stuck = "object Gate instanceof BaseClass {
      activities: composite_activity stand() { end_condition: detectable; }
      workframes: workframe w { do { stand(); } } }";
    let props = "property stuck: deadlock free;
        assume always Clerk believes (Clerk.count >= 0);
        property early: always Clerk believes (Clerk.count != 3);";
    for (line, most) in [(0..1, 0), (1..3, 2)] {
        let props = Vec::from_iter(props.lines())[line].concat();
        let options = ["--max-states", "300", "--json"];
        let report = super::with_props(&format!("{COUNTER} {stuck}"), &props, &options).exits(3).json();
        assert!(report["covered"].as_u64().unwrap_or(0) <= most, "{report}");
    }
}

#[test]
fn an_instant_that_counts_for_ever_is_a_divergence() {
    let cheer = "thoughtframes: thoughtframe cheer { repeat: true; do { conclude((current.count = current.count + 1)); } }";
    let model = format!("{} {cheer} }}", COUNTER.strip_suffix('}').unwrap());
    let report = verify(&model, &["divergence free"], &["--json"]).exits(1).json();
    assert_eq!((&report["results"][0]["verdict"], &report["stopped_by"]), (&"fails".into(), &Value::Null));
    assert!(report["problems"][0]["message"].as_str().unwrap().contains("`Clerk.cheer`"));
    let ends = model.replace("repeat: true; do", "repeat: true; when(knownval(current.count < 2000000)) do");
    let up =
        "workframes: workframe up { repeat: true; do { conclude((current.count = current.count + 1)); } }";
    let gives_way = COUNTER.replace("workframes:", up).replace(
        "when(knownval(current.count >= 0))",
        "priority: 2; when(knownval(current.count >= 2000000))",
    );
    assert_cut_short(
        &verify(&gives_way, &["divergence free"], &["--json", "--max-states", "50000"]).exits(3).json(),
        "states",
    );
    assert_cut_short(
        &verify(&ends, &["divergence free"], &["--json", "--max-states", "50000"]).exits(3).json(),
        "states",
    );
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;

    use super::*;
    use crate::support::{BINARY, Folder};

    fn start(folder: &Folder, options: &[&str]) -> Child {
        let mut command = Command::new(BINARY);
        command.current_dir(folder.path()).args(["verify", "model.b", "--json", "-p", NEVER_NEGATIVE]);
        command.args(options).stdout(Stdio::piped()).spawn().unwrap()
    }

    /// The most that it has had resident so far, until it has ended.
    fn peak_bytes(child: &Child) -> Option<u64> {
        std::thread::sleep(Duration::from_millis(2));
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some(kilobytes.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
    }

    fn report_of(child: Child) -> Value {
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[test]
    fn the_process_stays_within_its_memory() {
        let folder = Folder::with_model(COUNTER);
        let child = start(&folder, &["--max-memory", "100M"]);
        let peak = std::iter::from_fn(|| peak_bytes(&child)).max().unwrap();
        assert_cut_short(&report_of(child), "memory");
        assert!((30_000_000..=100_000_000).contains(&peak), "{peak} bytes");
    }

    #[test]
    fn ctrl_c_is_inconclusive() {
        let folder = Folder::with_model(COUNTER);
        let child = start(&folder, &[]);
        // Only a search under way takes this much.
        while peak_bytes(&child).unwrap() < 40_000_000 {}
        assert!(
            Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
        );
        assert_cut_short(&report_of(child), "interrupt");
    }
}

#[test]
fn the_length_of_a_deadline_adds_no_states() {
    let search = |deadline: &str| {
        let formula = format!("always (Lookout does scan -> within {deadline} (Lookout idle))");
        let report = verify(LOOKOUT, &[&formula], &["--json"]).exits(0).json();
        (report["states"].clone(), report["transitions"].clone())
    };
    // No check that counted the seconds, or kept a state for each, could finish the second of these.
    assert_eq!(search("60"), search("1000000000000"));
}

#[test]
fn three_long_random_waits_take_thousands_of_states() {
    let model = "
        group Sleepers {
          attributes: public boolean awake;
          activities: primitive_activity sleep() { random: true; min_duration: 1; max_duration: 3600; }
          workframes: workframe nap { do { sleep(); conclude((current.awake = true)); } }
        }
        agent Ada memberof Sleepers {} agent Ben memberof Sleepers {} agent Cy memberof Sleepers {}";
    let formulas = ["forall x in Sleepers: within 1h (fact (x.awake = true))", "terminates"];
    let report = verify(model, &formulas, &["--json"]).exits(0).json();
    assert!(report["settled_states"].as_u64().unwrap() <= 8 * 3600, "{report}");
}

#[test]
fn a_malformed_limit_is_refused() {
    for option in ["--max-memory=lots", "--max-memory=0", "--timeout=17:00", "--max-states=0"] {
        verify(COUNTER, &[], &[option]).exits(2).says(option.split('=').next().unwrap());
    }
}
