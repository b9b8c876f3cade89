//! Independent ways to the same answer, compared on generated models.
//!
//! `BRAHMS_FIRST_SEED` and `BRAHMS_MODELS` choose the models.

mod coverage;
mod runs;

use std::collections::{BTreeSet, HashSet};

use brahms::explore::space::Space;
use brahms::semantics::ir::AtomId;
use brahms::semantics::{Program, load};
use rayon::prelude::*;
use serde_json::{Value, json};

use self::runs::explore;
use crate::generator::{Generated, Mode, generate, seeds};
use crate::spin::{has_spin, verdicts};
use crate::support::{Finished, Folder};

/// A model with more states than this is passed over, as few are.
const MOST_STATES: u64 = 50_000;

/// The quick batches in which the reductions are tested.
const DYNAMIC_MODELS: u64 = 48;
const TEAMS: u64 = 48;

pub enum Outcome {
    Agree,
    TooLarge,
    Differ(String),
}

pub fn compare_all(mode: Mode, count: u64, compare: impl Fn(&Generated) -> Outcome + Sync) {
    let outcomes: Vec<_> =
        seeds(count).into_par_iter().map(|seed| (seed, compare(&generate(seed, mode)))).collect();
    let mut differences = String::new();
    for (seed, outcome) in &outcomes {
        if let Outcome::Differ(how) = outcome {
            let path = generate(*seed, mode).write_to(env!("CARGO_TARGET_TMPDIR").as_ref());
            differences += &format!("\nseed {seed}, saved as {}: {how}", path.display());
        }
    }
    let agreed = outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Agree)).count();
    println!("{agreed} of {} models were compared, and agree", outcomes.len());
    assert!(differences.is_empty(), "{differences}");
    assert!(agreed * 4 >= outcomes.len() * 3, "too many models were too large");
}

/// What `verify` is asked.
#[derive(Clone, Copy, Debug)]
enum Asked<'a> {
    Formulas(&'a [String]),
    File(&'a str),
}

fn verify(generated: &Generated, asked: Asked, most_states: u64, flags: &[&str]) -> Finished {
    let (folder, most_states) = (Folder::with_model(&generated.model), most_states.to_string());
    let mut arguments = [&["verify", "model.b", "--json", "--max-states", &most_states], flags].concat();
    arguments.extend(generated.options.iter().map(String::as_str));
    match asked {
        Asked::Formulas(formulas) => arguments.extend(formulas.iter().flat_map(|formula| ["-p", formula])),
        Asked::File(text) => {
            folder.write("model.props", text);
            arguments.extend(["--props", "model.props"]);
        }
    }
    folder.brahms(&arguments)
}

/// The report with its exit code as `exit`, or what to make of the model if there is no whole one.
fn report(generated: &Generated, asked: Asked, flags: &[&str]) -> Result<Value, Outcome> {
    let done = verify(generated, asked, MOST_STATES, flags);
    let mut report = match serde_json::from_str::<Value>(&done.stdout) {
        Ok(report) if report["stopped_by"].is_null() => report,
        Ok(_) => return Err(Outcome::TooLarge),
        Err(_) if done.stderr.contains("no run satisfies the assumptions") => json!({"results": []}),
        Err(_) => {
            return Err(Outcome::Differ(format!(
                "{flags:?} {:?} {asked:?}: {}",
                generated.options, done.stderr
            )));
        }
    };
    report["exit"] = done.code.into();
    Ok(report)
}

fn meets_error(report: &Value) -> bool {
    report["problems"].as_array().unwrap().iter().any(|problem| problem["kind"] == "error")
}

#[test]
fn the_explorer_agrees_with_spin() {
    if has_spin() {
        compare_all(Mode::Static, 24, |generated| with_spin(generated).err().unwrap_or(Outcome::Agree));
    }
}

fn with_spin(generated: &Generated) -> Result<(), Outcome> {
    let sights = sights(generated, 24).ok_or(Outcome::TooLarge)?;
    let formulas = [&generated.invariants[..], &generated.claims, &sights].concat();
    let report = report(generated, Asked::Formulas(&formulas), &["--with", "spin", "--timeout", "2m"])?;
    let spin = &report["spin"];
    if ["stopped by the timeout", "could not translate"].iter().any(|words| spin.to_string().contains(words))
    {
        return Err(Outcome::TooLarge);
    }
    let is_cut = spin["meets_error"] == true || generated.options.iter().any(|option| option == "--until");
    for (index, ((formula, ours), theirs)) in
        formulas.iter().zip(verdicts(&report)).zip(verdicts(spin)).enumerate()
    {
        // Of a run that is cut, Spin sees that no continuation will do only where the formula's shape shows it.
        let settled_by_logic = if formula.starts_with("possible") { "holds" } else { "fails" };
        let reason = spin["results"][index]["reason"].as_str().unwrap_or_default();
        let is_beyond_spin =
            reason.contains("an atom that may meet an error") || reason.contains("a wait may not end");
        if ours != theirs
            && !is_beyond_spin
            && !(is_cut && theirs == "inconclusive" && ours == settled_by_logic)
        {
            return Err(Outcome::Differ(format!(
                "{:?} -p '{formula}': {ours}, but Spin says {theirs}",
                generated.options
            )));
        }
    }
    if report["complete"] == true && spin["meets_error"] != meets_error(&report) {
        return Err(Outcome::Differ(format!(
            "{:?}: Spin's `meets_error` is {}",
            generated.options, spin["meets_error"]
        )));
    }
    Ok(())
}

/// Formulas that pin down which combinations of the probes can be seen, as the unreduced search finds them:
/// each does occur, and there are no others. Few random formulas are as sharp.
fn sights(generated: &Generated, most: usize) -> Option<Vec<String>> {
    let mut model = load::model_from_text(&generated.model).unwrap();
    let probes: Vec<&str> = generated.probes.iter().map(String::as_str).collect();
    let properties = load::properties_from_formulas(&mut model, &probes).unwrap();
    let program = Program::new(model);
    let search = explore(&program, &properties, &generated.options)?;
    let graph = search.graph();
    let mut valuations: Vec<u32> = graph.nodes().map(|node| graph.shape(node).valuation).collect();
    let mut met = HashSet::new();
    valuations.retain(|&valuation| met.insert(valuation));

    let combinations = |atoms: &[usize]| {
        let describe = |&valuation: &u32| {
            let literals = atoms.iter().map(|&atom| {
                let truth = graph.valuations()[valuation as usize].get(AtomId(atom as u32));
                format!("{}{}", if truth { "" } else { "not " }, properties.atoms[atom].text)
            });
            format!("({})", literals.chain(["true".into()]).collect::<Vec<_>>().join(" and "))
        };
        let mut met = HashSet::new();
        valuations.iter().map(describe).filter(|text| met.insert(text.clone())).collect::<Vec<_>>()
    };
    let mut atoms = Vec::new();
    for atom in 0..properties.atoms.len() {
        atoms.push(atom);
        if combinations(&atoms).len() > most {
            atoms.pop();
        }
    }
    let seen = combinations(&atoms);
    let each = seen.iter().map(|sight| format!("possible {sight}"));
    Some(each.chain([format!("always ({})", seen.join(" or "))]).collect())
}

#[test]
fn the_reductions_change_no_answer() {
    compare_all(Mode::Dynamic, DYNAMIC_MODELS, |generated| {
        with_and_without_reductions(generated).err().unwrap_or(Outcome::Agree)
    });
}

#[test]
fn the_reductions_change_no_answer_about_a_team() {
    compare_all(Mode::Team, TEAMS, |generated| {
        with_and_without_reductions(generated).err().unwrap_or(Outcome::Agree)
    });
}

#[test]
fn the_reductions_change_no_measure() {
    for (mode, count) in [(Mode::Dynamic, 16), (Mode::Team, 4)] {
        compare_all(mode, count, |generated| {
            let each = [&generated.measures, &generated.uniform].map(|it| alone_and_together(generated, it));
            each.into_iter().find_map(Result::err).unwrap_or(Outcome::Agree)
        });
    }
}

fn with_and_without_reductions(generated: &Generated) -> Result<(), Outcome> {
    let Generated { invariants, claims, other_claims, queries, games, props, .. } = generated;
    let sights = sights(generated, 8).ok_or(Outcome::TooLarge)?;
    for asked in
        [Asked::Formulas(&[]), Asked::Formulas(&sights)].into_iter().chain(props.as_deref().map(Asked::File))
    {
        compare(generated, asked, &report(generated, asked, &["--unreduced"])?)?;
    }
    [invariants, claims, other_claims, queries, games]
        .into_iter()
        .try_for_each(|it| alone_and_together(generated, it))
}

/// What a search keeps depends on all that it is asked, so each question is also asked alone.
fn alone_and_together(generated: &Generated, formulas: &[String]) -> Result<(), Outcome> {
    let plain = report(generated, Asked::Formulas(formulas), &["--unreduced"])?;
    compare(generated, Asked::Formulas(formulas), &plain)?;
    (0..formulas.len()).try_for_each(|index| {
        let mut part = plain.clone();
        (part["results"], part["exit"]) = (json!([plain["results"][index]]), Value::Null);
        compare(generated, Asked::Formulas(&formulas[index..=index]), &part)
    })
}

fn compare(generated: &Generated, asked: Asked, plain: &Value) -> Result<(), Outcome> {
    let difference = difference(&report(generated, asked, &[])?, plain);
    difference.map_or(Ok(()), |how| Err(Outcome::Differ(format!("{:?} {asked:?}: {how}", generated.options))))
}

/// The first thing in which two reports differ that no reduction may change. `plain` may have no exit code.
pub fn difference(tuned: &Value, plain: &Value) -> Option<String> {
    let mut pairs = Vec::new();
    for (index, result) in plain["results"].as_array().unwrap().iter().enumerate() {
        for key in ["verdict", "up_to", "vacuous", "value", "lower", "upper"] {
            let what = format!("the {key} of {}", result["text"]);
            pairs.push((what, tuned["results"][index][key].clone(), result[key].clone()));
        }
    }
    if tuned["complete"] == true && plain["complete"] == true {
        // The run that shows one, and so its time, may differ.
        for (list, key) in [("problems", "kind"), ("warnings", "place")] {
            let [tuned, plain] = [tuned, plain].map(|report| {
                let items = report[list].as_array().into_iter().flatten();
                json!(items.map(|it| it[key].to_string()).collect::<BTreeSet<_>>())
            });
            pairs.push((format!("the list of {list}"), tuned, plain));
        }
        pairs.extend(
            ["never_started", "never_fired"].map(|key| (key.into(), tuned[key].clone(), plain[key].clone())),
        );
    }
    if !plain["exit"].is_null() {
        pairs.push(("the exit code".into(), tuned["exit"].clone(), plain["exit"].clone()));
    }
    let near = |tuned: &Value, plain: &Value| {
        (tuned.is_f64() || plain.is_f64())
            && tuned.as_f64().zip(plain.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 2e-6 * b.max(1.0))
    };
    let (what, tuned, plain) =
        pairs.into_iter().find(|(_, tuned, plain)| tuned != plain && !near(tuned, plain))?;
    Some(format!("{what} is {tuned}, but plainly {plain}"))
}

/// With counters, so that some searches end at the limit on states. The limit is low because, in a model
/// that creates for ever, each state is larger than the last.
#[test]
fn one_thread_gives_the_same_output_as_two() {
    compare_all(Mode::Unbounded, 40, |generated| {
        let Generated { invariants, claims, queries, .. } = generated;
        for formulas in [invariants, claims, queries] {
            let [one, two] = ["1", "2"]
                .map(|threads| verify(generated, Asked::Formulas(formulas), 5_000, &["--threads", threads]));
            if one != two || one.stdout.is_empty() {
                return Outcome::Differ(format!("{:?} {formulas:?} {}", generated.options, one.stderr));
            }
        }
        Outcome::Agree
    });
}
