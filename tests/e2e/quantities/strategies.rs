//! Saving a strategy, and following it.

use super::games::Game;
use super::{MOST_STATES, asking, number, verify};
use crate::conformance::Case;
use crate::generator::{Mode, generate, seeds};
use crate::support::Folder;

const GUESSER: &str = "agent Guesser {
  attributes: public boolean heads; public boolean noise; public symbol guess;
  initial_beliefs: (current.heads = false);
  activities: primitive_activity toss() { random: true; min_duration: 1; max_duration: 3; }
  workframes:
    workframe flip { priority: 1;
      do { toss(); conclude((current.heads = true), bc:50, fc:0); conclude((current.noise = true), bc:50); } }
    workframe sayHeads { when(unknown(current.guess)) do { conclude((current.guess = heads)); } }
    workframe sayTails { when(unknown(current.guess)) do { conclude((current.guess = tails)); } }
}";

const RIGHT: &str = "<<Guesser>> max probability (eventually (finished and \
    (Guesser believes (Guesser.heads = true) <-> Guesser believes (Guesser.guess = heads))))";

/// Follows the saved strategy in `sample`, and gives whether there was an estimate to hold against the value.
/// With no opponent, it must be neither better nor worse.
fn assert_attained(model: &str, query: &str, options: &[&str]) -> bool {
    let folder = Folder::with_model(model);
    let report =
        verify(&folder, &[query], &[options, &["--max-states", MOST_STATES, "--unreduced"]].concat());
    let result = &report["results"][0];
    if report["complete"] == false || result["verdict"] == "inconclusive" || result["value"] == "infinity" {
        return false;
    }
    let value = number(&result["value"]);
    verify(&folder, &[query], &[options, &["--strategy", "best.ron"]].concat());

    let alone = query.split_once(">> ").map_or(query, |(_, rest)| rest);
    let until: &[&str] = if options.contains(&"--until") { &[] } else { &["--until", "150"] };
    let sample =
        ["sample", "model.b", "--json", "--runs", "200", "--seed", "1", "--max-rules", "300", "-p", alone];
    let estimate = folder.brahms(&[&sample, options, until, &["--strategy", "best.ron"]].concat()).json();
    let [lower, upper] = ["lower", "upper"].map(|field| &estimate["results"][0][field]);
    if lower.is_null() || upper.is_null() {
        return false;
    }
    // One 95% interval in twenty misses, so each is made twice as wide.
    let (lower, upper) = (number(lower), number(upper));
    let margin = if upper.is_finite() { (upper - lower) / 2.0 + 1e-9 } else { lower / 4.0 };
    let (is_game, is_max) = (alone != query, alone.starts_with("max"));
    let is_attained =
        (upper + margin >= value || is_game && !is_max) && (lower - margin <= value || is_game && is_max);
    assert!(
        is_attained,
        "{query} {options:?} is {value}, but {estimate}\n{model}\n{}",
        folder.read("best.ron")
    );
    true
}

fn can_save(query: &str) -> bool {
    let has_response = query.contains("-> eventually") || query.contains("-> within");
    (query.contains("probability") || query.contains("expected")) && !has_response
}

#[test]
fn strategies_attain_the_values_of_the_conformance_cases() {
    let mut followed = 0;
    for case in Case::all_in("quantities") {
        let options: Vec<&str> = case.options.iter().map(String::as_str).collect();
        let queries = case.formulas.iter().filter(|(_, query)| can_save(query));
        followed += queries.filter(|(_, query)| assert_attained(&case.model, query, &options)).count();
    }
    assert!(followed >= 40, "{followed}");
}

#[test]
fn strategies_attain_the_values_of_generated_models() {
    let mut followed = 0;
    for seed in seeds(6) {
        let generated = generate(seed, Mode::Dynamic);
        let options: Vec<&str> = generated.options.iter().map(String::as_str).collect();
        let queries = generated.queries.iter().chain(&generated.games).filter(|query| can_save(query));
        followed += queries.filter(|query| assert_attained(&generated.model, query, &options)).count();

        let game = Game::new(seed);
        let queries = game.queries().into_iter().skip(seed as usize % 5).step_by(5);
        followed += queries.filter(|(query, _)| assert_attained(&game.model(), query, &[])).count();
    }
    assert!(followed > 0);
}

#[test]
fn strategies_attain_rewards_and_long_runs() {
    let cases = Case::all_in("measures");
    let queries = cases.iter().flat_map(|case| case.formulas.iter().map(move |it| (case, &it.1)));
    let saved = |query: &str| query.contains("long run") || query.contains("expected (");
    let mut followed = 0;
    for (case, query) in queries.filter(|(_, query)| saved(query) && query.starts_with('m')) {
        let folder = Folder::with_model(&case.model);
        let value = number(&verify(&folder, &[query], &["--strategy", "best.ron"])["results"][0]["value"]);
        let options = ["--runs", "400", "--until", "3h", "--strategy", "best.ron"];
        let [lower, upper] = estimates(&folder, &[query], &options)[0];
        assert!(lower <= value && value <= upper && upper < 1.4 * lower, "{query}: {value} {lower} {upper}");
        followed += 1;
    }
    assert_eq!(followed, 5);
}

#[test]
fn a_strategy_with_a_bound_tosses_a_coin() {
    let cases = Case::all_in("measures");
    let folder = Folder::with_model(&cases[0].model);
    let [time, dry] =
        ["expected time until (finished)", "probability (always not fact (Cart.soaked = true))"];
    let save = |query: String| folder.brahms(&["verify", "model.b", "-p", &query, "--strategy", "best.ron"]);
    save(format!("min {time} subject to max {dry} >= 0.9"))
        .exits(0)
        .says("With probability 0.75:")
        .says("ford");
    let found = estimates(&folder, &[time, dry], &["--runs", "2000", "--strategy", "best.ron"]);
    for ([lower, upper], wanted) in found.into_iter().zip([25.0, 0.9]) {
        assert!(lower <= wanted && wanted <= upper && upper < 1.1 * lower, "{lower} {wanted} {upper}");
    }
    let text = folder.read("best.ron");
    assert!(text.contains("format: 2"), "{text}");
    folder.write("bent.ron", text.replace("odds: 0.", "odds: 7."));
    folder.brahms(&["run", "model.b", "--strategy", "bent.ron"]).exits(2).says("from 0 to 1");

    save(format!("<<Cart>> min {time} subject to max {dry} >= 0.9")).exits(2).says("needs memory");
    save(format!("pareto (min {time}, max {dry})")).exits(2).says("`subject to`");
    save(format!("min {time} subject to min {time} <= 5")).exits(2).says("no way of choosing");
    save(time.to_owned()).exits(2).says("uniform");
}

/// Each 95% interval of a sample, made twice as wide.
fn estimates(folder: &Folder, queries: &[impl AsRef<str>], options: &[&str]) -> Vec<[f64; 2]> {
    let sample = [&["sample", "model.b", "--json", "--seed", "1"], options, &asking(queries)].concat();
    let report = folder.brahms(&sample).json();
    let bounds =
        report["results"].as_array().unwrap().iter().map(|it| [number(&it["lower"]), number(&it["upper"])]);
    bounds.map(|[lower, upper]| [1.5 * lower - 0.5 * upper, 1.5 * upper - 0.5 * lower]).collect()
}

#[test]
fn a_table_names_only_what_tells_situations_apart() {
    let folder = Folder::with_model(GUESSER);
    let table = "Guesser, choosing among sayHeads, sayTails:
  choose    when
  sayTails  Guesser believes Guesser.heads = false
  sayHeads  Guesser believes Guesser.heads = true
";
    folder.brahms(&["verify", "model.b", "-p", RIGHT, "--strategy", "best.ron"]).exits(0).says(table);
    for seed in ["1", "2", "3", "4", "5", "6"] {
        let run =
            folder.brahms(&["run", "model.b", "--json", "--seed", seed, "--strategy", "best.ron"]).exits(0);
        let has = |field: &str, text: &str| run.events().iter().any(|event| event[field] == text);
        assert_eq!(has("slot", "Guesser.heads"), has("name", "sayHeads"));
    }
}

#[test]
fn a_strategy_is_refused_where_it_does_not_belong() {
    let folder = Folder::with_model(GUESSER);
    let save = |queries: &[&str]| {
        folder.brahms(&[&["verify", "model.b", "--strategy", "best.ron"], queries].concat())
    };
    let time = "min expected time until (finished)";
    save(&["-p", "terminates"]).exits(2).says("needs a query about a probability or a reward");
    save(&["-p", time, "-p", time]).exits(2).says("--strategy-for").says("p2");
    save(&["-p", time, "--strategy-for", "p7"]).exits(2).says("p7");
    save(&["-p", "max probability (always (Guesser idle -> eventually finished))"])
        .exits(2)
        .says("needs memory");
    save(&["-p", RIGHT, "--max-states", "3"]).exits(3);
    assert!(!folder.path().join("best.ron").exists());
    save(&["-p", time, "-p", RIGHT, "--strategy-for", "p2"]).exits(0);

    let run = |options: &[&str]| folder.brahms(&[&["run", "model.b", "--strategy"], options].concat());
    run(&["best.ron", "--set", "Guesser.heads=true"]).exits(2).says("another model");
    run(&["best.ron", "--order", "declared"]).exits(2).says("--order any");
    run(&["none.ron"]).exits(2).says("none.ron");
    let text = folder.read("best.ron");
    folder.write("later.ron", text.replace("format: 1", "format: 3"));
    run(&["later.ron"]).exits(2).says("format 3");
    folder.write("cut.ron", &text[..text.len() / 2]);
    run(&["cut.ron"]).exits(2).says("cut.ron:");
    for (old, new, cause) in [
        ("Guesser.heads", "Guesser.haeds", "no `haeds`, in `Guesser believes Guesser.haeds`"),
        ("believes", "beleives", "did you mean `believes`?"),
        ("\"true\"", "\"ture\"", "no `ture`"),
        ("who: \"Guesser", "who: \"Gueser", "no `Gueser`"),
        ("[\"sayHeads", "[\"guess", "`Guesser` has no frame `guess`"),
        ("choose: \"sayHeads", "choose: \"sayHead", "no `sayHead`"),
        ("choose: \"sayHeads", "choose: \"flip", "`flip` is no option"),
    ] {
        folder.write("misspelt.ron", text.replace(old, new));
        run(&["misspelt.ron"]).exits(2).says(cause);
    }
    folder.write("windows.ron", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    run(&["windows.ron"]).exits(0);
}
