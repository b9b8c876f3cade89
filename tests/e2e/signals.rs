//! What a signal leaves of a file that is being written.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{BINARY, Folder};

fn folder() -> Folder {
    Folder::with_model(include_str!("../models/countdown.b"))
}

/// A sample that is far too long to end, once it has written some rows.
fn sampling(folder: &Folder, preamble: &str, options: &str) -> Child {
    let script = format!(
        "{preamble} exec \"$0\" sample model.b --runs 1000000000 --threads 1 --csv rows.csv {options}"
    );
    let mut command = Command::new("sh");
    command.args(["-c", &script, BINARY]).current_dir(folder.path()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    let has_rows = |name: &String| name.starts_with('.') && !folder.read(name).is_empty();
    while !names(folder).iter().any(has_rows) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

/// Leaves the page of a sample that Ctrl-C has stopped as `page.html`, and its report as `report`.
pub fn interrupted_sample(options: &str) -> Folder {
    let folder = folder();
    let mut child = sampling(&folder, "", &format!("-p 'always true' --html page.html {options} >report"));
    send("INT", &child);
    assert_eq!(child.wait().unwrap().code(), Some(3));
    folder
}

#[test]
fn each_form_of_a_report_tells_of_ctrl_c() {
    assert!(interrupted_sample("").read("report").contains("Ctrl-C stopped the sample after"));
    let report: serde_json::Value =
        serde_json::from_str(&interrupted_sample("--json").read("report")).unwrap();
    assert_eq!(report["results"][0]["conditions"][0]["kind"], "cut");
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = folder.path().read_dir().unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn send(signal: &str, child: &Child) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_request_to_stop_keeps_the_rows_so_far() {
    for signal in ["INT", "TERM"] {
        let folder = folder();
        let mut child = sampling(&folder, "", "");
        send(signal, &child);
        assert_eq!(child.wait().unwrap().code(), Some(3), "{signal}");
        assert_eq!(names(&folder), ["model.b", "rows.csv"]);
        let rows = folder.read("rows.csv");
        let runs =
            csv::Reader::from_reader(rows.as_bytes()).into_records().map(|row| row.unwrap()[0].to_owned());
        assert!(runs.enumerate().all(|(index, run)| run == index.to_string()) && rows.lines().count() > 1);
    }
}

#[test]
fn any_other_signal_leaves_no_hidden_file_and_an_ignored_one_stays_ignored() {
    for (signal, number) in [("USR1", libc::SIGUSR1), ("ALRM", libc::SIGALRM)] {
        let folder = folder();
        let mut child = sampling(&folder, "trap '' USR2;", "");
        send("USR2", &child);
        send(signal, &child);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(names(&folder), ["model.b"]);
    }
}

#[test]
fn a_ctrl_c_that_comes_after_its_own_echo_is_no_second_request() {
    let folder = folder();
    let mut child = sampling(&folder, "", "");
    // Both signals find it still at work, though they are not sure to be heard in this order.
    for signal in [libc::SIGTERM, libc::SIGINT] {
        // SAFETY: it only signals our own child.
        unsafe { libc::kill(child.id() as i32, signal) };
        std::thread::sleep(Duration::from_micros(200));
    }
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert_eq!(names(&folder), ["model.b", "rows.csv"]);
}
