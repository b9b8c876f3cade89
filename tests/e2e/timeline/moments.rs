//! Picking, finding and keeping a moment of a run.

use serde_json::json;

use super::{Visit, in_lane, open, open_shop};
use crate::browser::{Browser, DOWN, END, ENTER, ESCAPE, LEFT, RIGHT};
use crate::support::{Folder, repository};

pub const VISITS: &[Visit] = &[
    a_moment_has_an_address,
    a_click_lands_in_its_bar_or_on_its_tick,
    a_search_filters_rows_and_not_headings,
    the_last_of_forty_is_found_and_named,
    one_performer_keeps_its_messages_and_its_instants,
    a_chain_follows_the_moment,
    sections_stay_open,
    steps_that_are_not_listed_are_counted,
    false_beliefs_lead_to_one_another,
    what_went_wrong_has_a_performer_a_line_and_a_moment,
    the_absent_are_not_idle,
    nothing_is_written_over_idle_time_or_thin_bars,
];

fn open_house(browser: &Browser, folder: &Folder) {
    let house = repository().join("scenarios/robot-house");
    open(browser, folder, &["run", house.to_str().unwrap(), "--seed", "1", "--quiet"], 0);
}

fn type_in(browser: &Browser, field: &str, text: &str) {
    browser.evaluate(&format!(
        "void (document.getElementById('{field}').value = '', document.getElementById('{field}').focus())"
    ));
    browser.type_keys(text);
}

fn go_to(browser: &Browser, time: &str) {
    type_in(browser, "time", &format!("{time}{ENTER}"));
    browser.evaluate("app.chart.canvas.focus()");
}

/// The arguments of each call of a method of the canvas, in one drawing.
fn drawn(browser: &Browser, method: &str) -> Vec<serde_json::Value> {
    let calls = browser.evaluate(&format!(
        "(() => {{
            const [calls, context] = [[], app.chart.brush.context];
            context.{method} = (...all) => void calls.push(all);
            app.chart.draw(app.view);
            delete context.{method};
            return calls;
        }})()"
    ));
    calls.as_array().unwrap().clone()
}

fn written(browser: &Browser) -> Vec<String> {
    drawn(browser, "fillText").iter().map(|call| call[0].as_str().unwrap().to_owned()).collect()
}

fn a_moment_has_an_address(browser: &Browser, folder: &Folder) {
    open_house(browser, folder);
    for (typed, shown) in [
        ("1h30m7s", "13:30:07"),
        ("61", "12:01:01"),
        ("17:00", "17:00:00"),
        ("soon", "17:00:00"),
        ("23:00", "17:00:00"),
    ] {
        go_to(browser, typed);
        browser.shows("#moment", shown);
    }
    browser.type_keys(&format!(",,{DOWN}f"));
    let state =
        || (browser.text("#moment"), browser.evaluate("[app.view.step, app.view.lane.name, app.view.tab]"));
    let (picked, address) = (state(), browser.evaluate("location.href"));
    assert!(address.as_str().unwrap().contains("#run-0?at=17:00:00&step="), "{address}");
    browser.reload();
    assert_eq!(state(), picked);
    browser.go_to(address.as_str().unwrap());
    assert_eq!(state(), picked);
}

fn a_click_lands_in_its_bar_or_on_its_tick(browser: &Browser, folder: &Folder) {
    open_house(browser, folder);
    browser.click_at(&in_lane("Robot", 18_000.3, 1));
    browser.shows("#moment", "17:00:00");
    browser.shows(".frame.picked", "wf_medicine running");
    go_to(browser, "13:00");
    browser.click_at(
        "((box) => [box.left + app.view.x(18000), box.top + 31])(app.chart.canvas.getBoundingClientRect())",
    );
    browser.shows("#moment", "17:00:00");
}

fn a_search_filters_rows_and_not_headings(browser: &Browser, folder: &Folder) {
    open_house(browser, folder);
    go_to(browser, "17:00");
    browser.type_keys("f/wf_goToKitchen");
    browser.shows("#pane .performer", "Robotwf_medicine");
    assert_eq!(browser.evaluate("document.querySelectorAll('.frame').length"), json!(1));
    type_in(browser, "search", "Robot.wf_medicine");
    assert!(browser.evaluate("app.view.matches.length").as_u64() > Some(0));
    browser.shows(".frame", "wf_medicine running");

    browser.press("Beliefs");
    type_in(browser, "search", "Robot");
    let heading = browser.text("#pane .performer");
    type_in(browser, "search", "Robot: Robot.location");
    assert_eq!(browser.text("#pane .performer"), heading);
    assert_eq!(browser.evaluate("document.querySelectorAll('.beliefs tr').length"), json!(2));
}

fn the_last_of_forty_is_found_and_named(browser: &Browser, folder: &Folder) {
    const NAME: &str = "AssistantToTheRegionalManager";
    let agents =
        String::from_iter((1..=40).rev().map(|number| format!("agent {NAME}{number} memberof Staff {{}}")));
    let staff = "group Staff { activities: primitive_activity file() { max_duration: 5; } workframes: workframe work { do { file(); } } }";
    folder.write("staff.b", format!("{staff}{agents}"));
    open(browser, folder, &["run", "staff.b", "--quiet"], 0);
    let mut names = Vec::from_iter(written(browser).into_iter().filter(|text| text.starts_with("Assis")));
    let count = names.len();
    names.dedup();
    assert!(count > 3 && names.len() == count, "{names:?}");
    browser.point_at("((box) => [box.left + 40, box.top + 80])(app.chart.canvas.getBoundingClientRect())");
    browser.shows("#tip", &format!("{NAME}40"));

    type_in(browser, "search", &format!("{NAME}1{ENTER}"));
    assert_eq!(browser.text("#pane .performer strong"), format!("{NAME}1"));
    assert_eq!(browser.evaluate("app.view.lane.name"), json!(format!("{NAME}1")));
    assert!(!browser.text("#pane").contains("Show more"));
}

fn one_performer_keeps_its_messages_and_its_instants(browser: &Browser, folder: &Folder) {
    folder.write(
        "post.b",
        "agent Clock { activities: primitive_activity tick() { max_duration: 1; } workframes: workframe run { repeat: true; do { tick(); } } }
         agent Writer { attributes: public int n; initial_beliefs: (current.n = 1);
           activities: communicate post() { max_duration: 10; with: Reader; about: send(current.n); }
           workframes: workframe write { do { post(); } } }
         agent Reader {}",
    );
    open(browser, folder, &["run", "post.b", "--until", "20"], 0);
    browser.press("Performers");
    browser.press("none");
    type_in(browser, "performer-filter", "Reader");
    browser.press("all");
    browser.type_keys(ESCAPE);
    assert!(written(browser).contains(&"from Writer: Writer.n = 1".to_owned()), "{:?}", written(browser));
    browser.type_keys(RIGHT);
    browser.shows("#moment", "00:00:10");
}

fn a_chain_follows_the_moment(browser: &Browser, folder: &Folder) {
    open_shop(browser, folder);
    go_to(browser, "6");
    browser.type_keys(DOWN);
    browser.press("Clerk.order");
    browser.shows("#pane", "Clerk believes Clerk.order = 7");
    browser.press("Follow it back");
    browser.press("00:00:00");
    browser.shows("#held", "At 00:00:00 this is yet to happen.");
    go_to(browser, "6");
    browser.type_keys(LEFT);
    assert!(!browser.text("#pane").contains("Clerk.order"));
}

fn sections_stay_open(browser: &Browser, folder: &Folder) {
    open_shop(browser, folder);
    let second = "document.querySelectorAll('#pane .performer')[1].getBoundingClientRect()";
    browser.click_at(&format!("((box) => [box.left + 50, box.top + 9])({second})"));
    browser.press("The facts");
    browser.type_keys(&format!("{ESCAPE}{RIGHT}."));
    let open = "[...document.querySelectorAll('#pane details[open] > summary > strong')].map((it) => it.textContent)";
    assert_eq!(browser.evaluate(open), json!(["Gauger", "Clerk", "The facts"]));
}

fn steps_that_are_not_listed_are_counted(browser: &Browser, folder: &Folder) {
    folder.write(
        "count.b",
        "agent A { attributes: public int n; initial_beliefs: (current.n = 0); thoughtframes:
           thoughtframe add { repeat: true; when(knownval(current.n < 239)) do { conclude((current.n = current.n + 1)); } } }",
    );
    open(browser, folder, &["run", "count.b"], 0);
    browser.type_keys("s");
    browser.press("179 earlier at this instant");
    browser.shows("#moment", "after step 179 of 240");
    browser.shows("#pane", "2 later at this instant");
}

fn false_beliefs_lead_to_one_another(browser: &Browser, folder: &Folder) {
    folder.write(
        "door.b",
        "agent Guard { attributes: public int n; initial_beliefs: (current.n = 0); initial_facts: (current.n = 0);
           activities: primitive_activity wait() { max_duration: 10; }
           workframes: workframe watch { do { wait(); conclude((current.n = 1), bc: 0); wait(); conclude((current.n = 2));
             wait(); conclude((current.n = 3), fc: 0); wait(); } } }",
    );
    open(browser, folder, &["run", "door.b"], 0);
    assert_eq!(written(browser).iter().filter(|text| *text == "≠").count(), 2);
    for (time, row) in [("00:00:10", "Guard.n 0 ≠ fact 1"), ("00:00:30", "Guard.n 3 ≠ fact 2")] {
        browser.type_keys("n");
        browser.shows("#moment", time);
        assert_eq!(browser.text("tr.false"), row);
    }
}

fn what_went_wrong_has_a_performer_a_line_and_a_moment(browser: &Browser, folder: &Folder) {
    let countdown = include_str!("../../models/countdown.b");
    folder.write("zero.b", countdown.replace("current.n - 1", "current.n - 1 + 0 / (current.n - 3)"));
    open(browser, folder, &["run", "zero.b"], 1);
    browser.shows("#about", "C meets an error at 00:00:03");
    browser.shows("#pane", "zero.b:6:");
    browser.shows("#pane", "concludes C.n = 3");
    browser.shows("#moment", "00:00:03");

    folder.write("count.b", countdown);
    open(browser, folder, &["run", "count.b", "-p", "always fact (C.n > 3)"], 1);
    browser.shows("#about", "A run that breaks p1: it is broken at 00:00:02");
    browser.shows("#moment", "00:00:02");
    assert!(written(browser).contains(&"✕ p1 fails".to_owned()));
}

fn the_absent_are_not_idle(browser: &Browser, folder: &Folder) {
    folder.write(
        "temp.b",
        "group Temps { activities: primitive_activity file() { max_duration: 99; } workframes: workframe work { do { file(); } } }
         agent Boss { activities: create_agent hire(Temps temp) { max_duration: 10; memberof: Temps; destination: temp; when: end; }
             primitive_activity wait() { max_duration: 10; }
           workframes: workframe manage { variables: forone(Temps) temp; do { hire(temp); wait(); delete temp; wait(); } } }",
    );
    open(browser, folder, &["run", "temp.b"], 0);
    browser.type_keys("f");
    browser.shows("#pane", "Temps_1not yet created");
    go_to(browser, "15");
    browser.shows("#pane", "Temps_1work");
    browser.type_keys(END);
    browser.shows("#pane", "Temps_1deleted");
}

fn nothing_is_written_over_idle_time_or_thin_bars(browser: &Browser, folder: &Folder) {
    folder.write(
        "brief.b",
        "agent Nurse { attributes: public boolean done;
           activities: primitive_activity dose() { max_duration: 13; }
           workframes: workframe medicine { detectables: detectable stop { detect((current.done = true)) then abort; } do { dose(); } } }
         agent Clock { activities: primitive_activity wait(int seconds) { max_duration: seconds; }
           workframes: workframe day { do { wait(12); conclude((Nurse.done = true)); wait(20000); } } }",
    );
    open(browser, folder, &["run", "brief.b"], 0);
    let badges = || drawn(browser, "arc").iter().filter(|call| call[2] == 6.5).count();
    let is_labelled = || written(browser).iter().any(|text| text.contains("medicine"));
    assert_eq!((is_labelled(), badges()), (false, 0));
    browser.type_keys("+++++++++");
    assert_eq!((is_labelled(), badges()), (true, 2));
}
