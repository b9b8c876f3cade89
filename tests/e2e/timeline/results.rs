//! Pages of results: what they rest on, what their plots claim, and the runs that they lead to.

use serde_json::json;

use super::{Visit, open};
use crate::accounts::{FERRY, FERRY_PROPS};
use crate::browser::{Browser, ESCAPE};
use crate::conditions::{self, POST};
use crate::support::{Folder, repository};

pub const VISITS: &[Visit] = &[
    each_condition_is_shown,
    no_open_bound_is_a_point,
    plots_have_units_series_and_a_bar_for_each_outcome,
    waits_are_plotted_alone_and_against_the_size_of_a_team,
    a_trade_off_is_a_curve,
    a_sweep_leads_to_its_failures,
    only_a_proof_has_a_tick,
    a_wait_is_explained,
    a_truncated_run_has_no_flag,
    a_sample_says_how_far_it_looked,
    the_runs_of_a_race_lead_to_each_other,
    the_page_saves_the_figure_of_the_command,
];

const BACK: &str = "max time from (Porter does carry) to (fact (Porter.back = true))";

fn count(browser: &Browser, selector: &str) -> u64 {
    browser.evaluate(&format!("document.querySelectorAll('{selector}').length")).as_u64().unwrap()
}

fn texts(browser: &Browser, selector: &str) -> Vec<String> {
    let texts = browser
        .evaluate(&format!("[...document.querySelectorAll('{selector}')].map((it) => it.textContent)"));
    serde_json::from_value(texts).unwrap()
}

fn open_post(browser: &Browser, folder: &Folder, command: &str, options: &str, formulas: &[&str], code: i32) {
    folder.write("post.b", POST);
    let formulas = formulas.iter().flat_map(|formula| ["-p", formula]);
    open(
        browser,
        folder,
        &Vec::from_iter([command, "post.b"].into_iter().chain(options.split_whitespace()).chain(formulas)),
        code,
    );
}

fn each_condition_is_shown(browser: &Browser, _: &Folder) {
    let folder = conditions::folder();
    for (arguments, _, text) in conditions::cases() {
        folder.brahms(&[&arguments[..], &["--html", "page.html"]].concat());
        browser.go_to(&format!("file://{}/page.html#results", folder.path().display()));
        browser.shows("#report", text);
    }
    #[cfg(unix)]
    {
        browser.open(&crate::signals::interrupted_sample("").path().join("page.html"));
        browser.shows("#report", "Ctrl-C stopped the sample after");
    }
}

fn no_open_bound_is_a_point(browser: &Browser, folder: &Folder) {
    // The first setting is over by the cut, and the second is not.
    for (command, options) in [
        ("verify", "--until 25"),
        ("sample", "--until 25 --seed 1"),
        ("verify", "--max-states 99 --no-zones"),
    ] {
        open_post(browser, folder, command, &format!("{options} --sweep Porter.slowest=20,900"), &[BACK], 3);
        assert_eq!([".dot", ".bounds"].map(|it| count(browser, it)), [1, 1], "{command} {options}");
        browser.shows("figure", "A hollow box is no answer");
    }
    let edge = "Math.max(...[...document.querySelectorAll('#report td')].map((it) => it.getBoundingClientRect().right))";
    assert_eq!(browser.evaluate(&format!("{edge} <= innerWidth")), json!(true));
    browser.shows(".grid", "CUT SHORT");

    let sent = "max expected time until (fact (Porter.sent = true))";
    open_post(browser, folder, "verify", "--sweep Porter.skill=50,100", &[sent], 0);
    assert_eq!([".infinite", ".dot"].map(|it| count(browser, it)), [1, 1]);
}

fn waits_are_plotted_alone_and_against_the_size_of_a_team(browser: &Browser, folder: &Folder) {
    let ward = repository().join("scenarios/hospital-ward/shift.ron");
    let sweep = ["--sweep", "members(Robot)=1,2,3"];
    open(
        browser,
        folder,
        &[&["sample", ward.to_str().unwrap(), "--runs", "40", "--seed", "1"], &sweep[..]].concat(),
        0,
    );
    assert_eq!(
        texts(browser, "figcaption strong"),
        ["wait: percentiles", "wait: mean", "work", "wait", "wait", "wait"]
    );
    assert_eq!(texts(browser, "figure .key"), ["● 50%", "■ 90%", "▲ 95%", "◆ 99%"]);
    assert_eq!(count(browser, ".dot"), 3 * (4 + 1 + 1));
    assert!(count(browser, ".bin") > 30);
}

fn a_trade_off_is_a_curve(browser: &Browser, folder: &Folder) {
    let cart = repository().join("tests/conformance/measures/haste_against_safety.b");
    let both =
        "pareto (min expected time until (finished), max probability (always not fact (Cart.soaked = true)))";
    open(browser, folder, &["verify", cart.to_str().unwrap(), "-p", both], 0);
    assert_eq!(texts(browser, ".dot title"), ["10, 0.6", "30, 1"]);
}

fn plots_have_units_series_and_a_bar_for_each_outcome(browser: &Browser, folder: &Folder) {
    let chance = "max probability (eventually fact (Porter.sent = true))";
    open_post(
        browser,
        folder,
        "verify",
        "--sweep Porter.skill=0.00001,0.00002 --sweep Porter.slowest=11,12,13",
        &[chance, BACK],
        0,
    );
    assert_eq!(texts(browser, ".unit"), ["chance", "seconds"]);
    assert_eq!(texts(browser, "figure:first-child .level")[..5], ["0", "5e-8", "1e-7", "1.5e-7", "2e-7"]);
    assert_eq!(texts(browser, "figure:first-child .key").len(), 3);
    assert_eq!(count(browser, "figure:first-child .trend"), 3);

    let sent = "max expected time until (fact (Porter.sent = true))";
    open_post(browser, folder, "sample", "--until 15 --seed 1", &[sent, chance], 3);
    let bars = texts(browser, ".bin");
    assert!(
        ["infinity: ", "undecided: "].iter().all(|label| bars.iter().any(|bar| bar.starts_with(label))),
        "{bars:?}"
    );
    assert!(count(browser, "figure:first-child .bounds") > 0);
}

fn a_sweep_leads_to_its_failures(browser: &Browser, folder: &Folder) {
    for (command, options) in [("sample", "--seed 1"), ("verify", "")] {
        let sent = "eventually fact (Porter.sent = true)";
        open_post(browser, folder, command, &format!("{options} --sweep Porter.skill=100,90"), &[sent], 1);
        assert_eq!(count(browser, ".grid td.bad"), 1);
        browser.shows(".grid td.bad", "✕ fails");
        browser.shows(".setting:last-of-type", sent);
        browser.shows(
            ".setting:last-of-type",
            if command == "sample" { "fails on: brahms run" } else { "The search is complete" },
        );
        browser.press("Counterexample");
        browser.shows("#about", "with Porter.skill=90");
        browser.shows(".decisive", "by chance (10%) does not conclude the fact Porter.sent");
    }
}

fn open_ferry(browser: &Browser, folder: &Folder, options: &[&str], code: i32) {
    folder.write("ferry.b", FERRY);
    folder.write("ferry.props", FERRY_PROPS);
    open(browser, folder, &[&["verify", "ferry.b", "--props", "ferry.props"], options].concat(), code);
}

fn only_a_proof_has_a_tick(browser: &Browser, folder: &Folder) {
    open_ferry(browser, folder, &["-p", "always (time >= 0)", "-p", "possible (across)"], 0);
    let signs = Vec::from_iter(texts(browser, ".verdict").iter().map(|it| it.chars().next().unwrap()));
    assert_eq!(signs, ['✕', '✓', '?', '✓']);
    browser.shows(".findings", "let across = fact (Ferry.across = true)");
    browser.shows(".findings tr:nth-child(3)", "assuming always eventually Ferry does cross");
    browser.press("The run");
    browser.shows("#about", "A run that shows p2");
    assert_eq!(browser.evaluate("app.view.flags().map((it) => it.tone)"), json!(["good"]));

    open_post(browser, folder, "verify", "--until 5", &["always not fact (Porter.sent = true)"], 0);
    assert_eq!(texts(browser, ".verdict"), ["◐ holds up to 00:00:05"]);
}

fn a_wait_is_explained(browser: &Browser, folder: &Folder) {
    open_ferry(browser, folder, &[], 0);
    browser.press("Counterexample");
    for wanted in [
        "always (hailed -> eventually across)",
        "let hailed = Ferry believes (Walker.waiting = true)",
        "`fact (Ferry.across = true)` is awaited from 00:00:05, and never comes",
        "each time round, Ferry chooses fish over cross",
        "Ferry believes (Walker.waiting = true) true from 00:00:05",
        "fact (Ferry.across = true) never true",
    ] {
        browser.shows("#pane", wanted);
    }
    browser.shows(".looped.decisive", "chooses fish over cross");
    browser.press("true from 00:00:05");
    browser.shows("#moment", "00:00:05");

    browser.resize(700);
    let height = browser.evaluate("innerWidth < 860 && document.getElementById('about').clientHeight");
    browser.resize(1440);
    assert!(height.as_u64() > Some(15), "{height}");
}

fn a_truncated_run_has_no_flag(browser: &Browser, folder: &Folder) {
    folder.write("long.b", include_str!("../../models/countdown.b").replace("= 5", "= 90000"));
    open(browser, folder, &["verify", "long.b", "-p", "always fact (C.n > 0)", "--max-memory", "100M"], 1);
    browser.press("Its beginning");
    browser.shows("#about", "Only its beginning is kept");
    assert_eq!(browser.evaluate("app.view.flags()"), json!([]));
}

fn a_sample_says_how_far_it_looked(browser: &Browser, folder: &Folder) {
    let formulas =
        ["always not fact (Porter.sent = true)", "<<Porter>> max probability (eventually Porter idle)"];
    open_post(browser, folder, "sample", "--until 5 --runs 10 --seed 1 --figures", &formulas, 0);
    for wanted in [
        "◐ chance 1 up to 5s",
        "true up to 5s in 10 runs",
        "beyond 00:00:05",
        "<<Porter>> max",
        "activity carry 5s",
    ] {
        browser.shows("#report", wanted);
    }
    let tutorial = repository().join("scenarios/tutorial");
    open(browser, folder, &["sample", tutorial.to_str().unwrap(), "--runs", "200", "--seed", "1"], 1);
    browser.press("Counterexample");
    browser.shows("#about", "A run that breaks onlyOnce (seed ");
    browser.shows("#moment", "09:13:20");
}

fn the_runs_of_a_race_lead_to_each_other(browser: &Browser, folder: &Folder) {
    folder.write(
        "race.b",
        "object Board instanceof BaseClass { attributes: public Cooks signedBy; }
         group Cooks { workframes: workframe sign { do { conclude((Board.signedBy = current), bc: 0); } } }
         agent Ada memberof Cooks {} agent Ben memberof Cooks {}",
    );
    open(browser, folder, &["verify", "race.b", "-p", "race free"], 1);
    browser.press("One run");
    browser.shows("#about", "(one run)");
    browser.shows("#pane", "fact Board.signedBy: ");
    let one = browser.text(".account");
    browser.press("The other");
    browser.shows("#about", "(the other)");
    assert_ne!(browser.text(".account"), one);
}

fn the_page_saves_the_figure_of_the_command(browser: &Browser, folder: &Folder) {
    let saved = || {
        let keep = "void (URL.createObjectURL = (blob) => (window.saved = blob, ''), HTMLAnchorElement.prototype.click = () => {})";
        browser.evaluate(keep);
        browser.press("Save as SVG");
        let svg = browser.evaluate("window.saved.text()");
        let errors = format!(
            "new DOMParser().parseFromString({svg}, 'image/svg+xml').querySelectorAll('parsererror').length"
        );
        assert_eq!(browser.evaluate(&errors), json!(0));
        svg.as_str().unwrap().to_owned()
    };
    let [transport, house] =
        ["cooperative-transport", "robot-house"].map(|it| repository().join("scenarios").join(it));
    open(browser, folder, &["verify", transport.to_str().unwrap(), "--svg", "figure.svg"], 0);
    browser.press("Counterexample");
    assert_eq!(saved(), folder.read("figure.svg"));
    open_ferry(browser, folder, &["--svg", "figure.svg"], 0);
    browser.press("Counterexample");
    assert_eq!(saved(), folder.read("figure.svg"));

    let narrowed = ["--only", "Robot", "--from", "16:00", "--to", "17:30", "--svg", "figure.svg"];
    open(browser, folder, &[&["run", house.to_str().unwrap(), "--seed", "1"][..], &narrowed].concat(), 0);
    browser.type_keys(ESCAPE);
    browser.evaluate(
        "app.change((view) => {
           view.shown = new Set(view.run.lanes.filter((lane) => lane.name === 'Robot'));
           app.chart.layOut(view);
           view.show(4 * 3600, 5400);
         })",
    );
    assert_eq!(saved(), folder.read("figure.svg"));
}
