//! The page of `--html`, as a reader uses it.

mod moments;
mod results;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use crate::browser::{Browser, DOWN, END, ENTER, RIGHT, TAB};
use crate::explain::SHOP;
use crate::support::{Folder, repository};

/// In pixels, as `view.js` has it.
const AXIS_HEIGHT: u32 = 54;

type Visit = fn(&Browser, &Folder);

#[test]
fn the_page_works_in_chromium() {
    Browser::chromium().iter().for_each(visit_all);
}

#[test]
fn the_page_works_in_firefox() {
    Browser::firefox().iter().for_each(visit_all);
}

/// One browser serves them all, since it is slow to start.
fn visit_all(browser: &Browser) {
    let visits: &[Visit] = &[
        zoom_and_search,
        follow_a_belief,
        pick_a_frame,
        text_stays_text,
        counterexamples,
        links_in_a_notebooks_frame,
        plots,
        a_long_run,
    ];
    let fails = |visit: &&Visit| {
        let whole = || {
            visit(browser, &Folder::with_model(SHOP));
            browser.assert_quiet();
        };
        catch_unwind(AssertUnwindSafe(whole)).is_err()
    };
    assert_eq!([visits, moments::VISITS, results::VISITS].concat().iter().filter(fails).count(), 0);
}

fn open(browser: &Browser, folder: &Folder, arguments: &[&str], code: i32) {
    folder.brahms(&[arguments, &["--html", "page.html"]].concat()).exits(code);
    browser.open(&folder.path().join("page.html"));
}

fn open_shop(browser: &Browser, folder: &Folder) {
    open(browser, folder, &["run", "model.b", "--seed", "1", "--order", "declared"], 0);
}

/// The place in the window of a time, in one track of a lane.
fn in_lane(name: &str, time: f64, track: usize) -> String {
    format!(
        "((box, band) => [box.left + app.view.x({time}), box.top + {AXIS_HEIGHT} + band.tracks[{track}].top + 8])
         (app.chart.canvas.getBoundingClientRect(), app.view.bands.find((band) => band.lane.name === '{name}'))"
    )
}

fn in_clerks_lane(time: f64, track: usize) -> String {
    in_lane("Clerk", time, track)
}

fn zoom_and_search(browser: &Browser, folder: &Folder) {
    open_shop(browser, folder);
    let span = || browser.evaluate("app.view.span").as_f64().unwrap();
    let picture = || browser.evaluate("app.chart.canvas.toDataURL()");
    let (whole, whole_picture) = (span(), picture());
    browser.type_keys("+");
    assert_eq!(span(), whole / 2.0);
    assert_ne!(picture(), whole_picture);
    browser.type_keys(&format!("{RIGHT}{RIGHT}is"));
    assert!(span() < 1.0);
    let steps = browser.text("#pane");
    let order = [
        "steps at 00:00:06",
        "Gauger → Clerk: Tank.level = 5",
        "thinks reckon",
        "suspends file",
        "takes up reorder",
    ];
    assert!(
        order.map(|text| steps.find(text).unwrap_or_else(|| panic!("{text}: {steps}"))).is_sorted(),
        "{steps}"
    );
    browser.press("Whole run");
    assert_eq!(span(), whole);

    browser.type_keys(&format!("/audit{ENTER}"));
    browser.shows("#matches", "1 found");
    browser.shows("#moment", "00:00:38");
    browser.press("Performers");
    browser.type_keys(&format!("{TAB}gaug"));
    browser.press("none");
    assert_eq!(browser.evaluate("app.view.bands.map((band) => band.lane.name)"), json!(["Clerk"]));
    let light = picture();
    browser.press("Light / dark");
    assert_ne!(picture(), light);
}

fn follow_a_belief(browser: &Browser, folder: &Folder) {
    open_shop(browser, folder);
    browser.type_keys(&format!("{END}{DOWN}"));
    assert_eq!(browser.text("details[open] tr.false"), "Tank.level 5 ≠ fact 0");
    browser.press("Clerk.order");
    browser.shows("#pane", "Clerk believes Clerk.order = 7 00:00:06 concluded by Clerk in reckon");
    browser.shows("#pane", "conclude((current.order = Tank.level + current.margin)) model.b:52");
    browser.shows("#pane", "Clerk believes Tank.level = 5 00:00:06 a message from Gauger, by tell");
    assert!(!browser.text("#pane").contains("detected by"));
    browser.press("Follow it back");
    browser.shows("#pane", "Gauger believes Tank.level = 5 00:00:00 detected by read");
    browser.shows("#pane", "from Fact: Tank.level = 5 00:00:00 held from the start");
}

fn pick_a_frame(browser: &Browser, folder: &Folder) {
    open_shop(browser, folder);
    browser.click_at(&in_clerks_lane(10.7, 1));
    browser.shows(".frame.picked", "reorder running");
    browser.shows("#pane", "file suspended, while reorder runs");
    browser.click_at(&in_clerks_lane(2.7, 0));
    browser.press("reorder");
    browser.shows("#pane", "reorder held back by condition 1 of 1 knownval(current.order > 0) model.b:36");
    browser.shows("#pane", "Clerk has no belief about Clerk.order");
    browser.click_at(&in_clerks_lane(20.7, 0));
    browser.press("refill");
    browser.shows("#pane", "Clerk believes Tank.level = 5the fact is 0");
}

fn text_stays_text(browser: &Browser, folder: &Folder) {
    open_shop(browser, folder);
    browser.type_keys(DOWN);
    browser.shows("#pane", "Clerk.motto </script><img src=x onerror=alert(1)><!--");
    assert_eq!(browser.evaluate("[document.images.length, document.scripts.length]"), json!([0, 2]));
}

fn links_in_a_notebooks_frame(browser: &Browser, folder: &Folder) {
    folder.brahms(&["verify", "model.b", "-p", "always false", "--html", "page.html"]).exits(1);
    let page = folder.read("page.html").replace('&', "&amp;").replace('"', "&quot;");
    folder.write("notebook.html", format!("<meta charset=utf-8><iframe srcdoc=\"{page}\"></iframe>"));
    browser.open(&folder.path().join("notebook.html"));
    let hidden = "new Promise((done) => {
        frames[0].addEventListener('hashchange', () => done(frames[0].document.getElementById('timeline').hidden));
        frames[0].document.querySelector('a.open').click();
    })";
    assert_eq!(browser.evaluate(hidden), json!(false));
}

fn counterexamples(browser: &Browser, folder: &Folder) {
    let scenario = repository().join("scenarios/cooperative-transport");
    open(browser, folder, &["verify", scenario.to_str().unwrap()], 0);
    browser.shows("#report", "fails, as expected");
    browser.press("Counterexample");
    browser.shows("#about", "A run that breaks neverAlone: it is broken at");
    assert_eq!(browser.evaluate("app.view.step + 1"), browser.evaluate("app.view.run.data.steps.length"));
    let crossing = "app.chart.arrows.filter((one) => app.chart.arrows.some((other) =>
        one.y1 !== other.y1 && one.x1 < other.x2 && other.x1 < one.x2)).map((it) => it.message.label.split(' ')[2])";
    assert_eq!(browser.evaluate(&format!("{crossing}.sort()")), json!(["cancel", "ready"]));
    browser.press("← All results");
    browser.shows("#report", "neverAlone");

    folder.write(
        "loop.b",
        "agent Guard { activities: primitive_activity pace(int seconds) { max_duration: seconds; } workframes:
           workframe arrive { priority: 1; do { pace(7); } } workframe patrol { repeat: true; do { pace(5); } } }",
    );
    open(browser, folder, &["verify", "loop.b", "-p", "terminates", "--traces", "."], 1);
    browser.press("Counterexample");
    browser.shows("#about", "The marked loop repeats for ever.");
    assert_eq!(browser.evaluate("app.view.run.data.end - Math.floor(app.view.cursor)"), json!(5));
    open(browser, folder, &["replay", "loop.b", "p1.ron"], 0);
    browser.shows("#about", "The marked loop repeats for ever.");
}

fn plots(browser: &Browser, folder: &Folder) {
    folder.write(
        "wait.b",
        "agent Guest { attributes: public int most; initial_beliefs: (current.most = 4);
           activities: primitive_activity wait(int most) { random: true; min_duration: 1; max_duration: most; }
           workframes: workframe sit { do { wait(current.most); } } }",
    );
    let query = ["wait.b", "-p", "min expected time until (finished)"];
    open(browser, folder, &[&["sample", "--runs", "200", "--seed", "1"][..], &query].concat(), 0);
    let bins = browser
        .evaluate("[...document.querySelector('svg').querySelectorAll('.bin')].map((it) => it.textContent)");
    let counts = bins.as_array().unwrap().iter().map(|bin| bin.as_str().unwrap().split_once(": ").unwrap());
    let (seconds, counts): (Vec<_>, Vec<u32>) =
        counts.map(|(label, count)| (label, count.parse::<u32>().unwrap())).unzip();
    assert_eq!((seconds, counts.iter().sum::<u32>()), (vec!["1", "2", "3", "4"], 200));
    for command in ["sample", "verify"] {
        open(browser, folder, &[&[command, "--sweep", "Guest.most=1,3,9"][..], &query].concat(), 0);
        assert_eq!(
            browser.evaluate("document.querySelector('svg').querySelectorAll('.dot').length"),
            json!(3)
        );
    }
    browser.shows(".grid", "9 5 s");
}

/// However long the run, a redraw paints about as many shapes as there are pixels across.
fn a_long_run(browser: &Browser, folder: &Folder) {
    folder.write("busy.b", BUSY);
    open(browser, folder, &["run", "busy.b", "--seed", "1", "--until", "20000", "--quiet"], 0);
    assert!(browser.evaluate("app.view.run.items.length").as_u64().unwrap() > 40_000);
    let painted = "(() => {
        let count = 0;
        for (const name of ['fill', 'fillRect']) app.chart.brush.context[name] = () => count++;
        app.chart.draw(app.view);
        return count;
    })()";
    assert!((500..5000).contains(&browser.evaluate(painted).as_u64().unwrap()));
}

const BUSY: &str = "agent Ticker { attributes: public int n; initial_beliefs: (current.n = 0);
    activities: communicate tell() { max_duration: 1; with: Hearer; about: send(current.n); }
    workframes: workframe tick { repeat: true; do { tell(); conclude((current.n = current.n + 1)); } } }
    agent Hearer {}";

pub fn data_of(folder: &Folder, page: &str) -> Value {
    let html = folder.read(page);
    let data = html.split_once("type=\"application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

#[test]
fn recording_does_not_change_a_run_and_a_replay_gives_the_same_page() {
    let (folder, scenario) = (Folder::new(), repository().join("scenarios/robot-house-full"));
    let scenario = scenario.to_str().unwrap();
    let run = ["run", scenario, "--seed", "3", "--json"];
    let recorded = folder.brahms(&[&run[..], &["--html", "run.html", "--trace", "run.ron"]].concat());
    assert_eq!(recorded.stdout, folder.brahms(&run).stdout);
    folder.brahms(&["replay", scenario, "run.ron", "--html", "again.html"]).exits(0);
    assert_eq!(data_of(&folder, "run.html")["runs"], data_of(&folder, "again.html")["runs"]);
}

#[test]
fn bars_tell_of_suspension_impasse_and_abort() {
    let folder = Folder::with_model(
        "agent Cook { attributes: public int bell; initial_facts: (current.bell = 0);
           activities: primitive_activity stir(int seconds) { max_duration: seconds; }
           workframes:
             workframe soup { priority: 2;
               detectables: detectable pause { detect((current.bell = 1)) then impasse; }
                 detectable quit { detect((current.bell = 3)) then abort; }
               do { stir(100); } }
             workframe bread { priority: 1; do { stir(100); } } }
         agent Bell { activities: primitive_activity rest() { max_duration: 10; }
           workframes: workframe ring { do { rest(); conclude((Cook.bell = 1)); rest(); conclude((Cook.bell = 2));
             rest(); conclude((Cook.bell = 3)); } } }",
    );
    folder.brahms(&["run", "model.b", "--seed", "1", "--html", "page.html"]).exits(0);
    let run = &data_of(&folder, "page.html")["runs"][0];
    let item = |list: &str, index: &Value| index.as_u64().map_or(&Value::Null, |it| &run[list][it as usize]);
    let bars =
        run["bars"].as_array().unwrap().iter().filter(|bar| bar[0] == 0 && !bar[4].is_null()).map(|bar| {
            let [kind, label, exit] = [2, 3, 7].map(|it| item("texts", &bar[it]).as_str().unwrap_or("-"));
            format!("{kind} {label} {}..{} {exit}", item("steps", &bar[5])[0], item("steps", &bar[6])[0])
        });
    let wanted = [
        "workframe soup 0..10 impasse",
        "impasse soup 10..20 -",
        "workframe bread 10..20 suspend",
        "released soup 20..20 end",
        "suspended bread 20..30 end",
        "workframe soup 20..30 abort",
        "workframe bread 30..120 end",
    ];
    assert_eq!(bars.collect::<Vec<_>>(), wanted);
}

#[test]
fn a_run_that_is_too_long_is_cut_on_the_page_only_and_says_so() {
    let folder = Folder::with_model(BUSY);
    let run = folder.brahms(&["run", "model.b", "--until", "200000", "--quiet", "--html", "page.html"]);
    run.exits(0).says("too long for one page").says("200,000 activities");
    assert!(folder.read("page.html").contains("\"is_cut\":true"));
}
