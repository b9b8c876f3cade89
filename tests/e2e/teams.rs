//! Teams at natural size: zones, symmetry and hunting change no answer, and make the cost follow the logic.

use brahms::explore::limits::{Limit, Limits};
use brahms::explore::verify::Reductions;
use serde_json::{Value, json};

use crate::agreement::{Outcome, compare_all, difference};
use crate::generator::{Generated, Mode, meddler};
use crate::support::Folder;

pub struct MostStates(pub u64);

impl Limits for MostStates {
    fn exceeded(&self, states: u64, _: u64) -> Option<Limit> {
        (states > self.0).then_some(Limit::States)
    }
}

const BY_SECONDS: Reductions =
    Reductions { symmetry: false, hunting_from: None, zones_from: None, hulls_from: None };

const ALL: Reductions =
    Reductions { symmetry: true, hunting_from: Some(4_000), zones_from: Some(0), hulls_from: Some(0) };

/// The report, with its verdict on the whole as `exit`.
fn verify(loaded: &brahms::Loaded, reductions: Reductions, unreduced: bool) -> Result<Value, Outcome> {
    let mut plan = loaded.plan(unreduced).unwrap();
    plan.options.reductions = reductions;
    match loaded.answer(&plan, &MostStates(40_000), &MostStates(0)) {
        Ok(report) if report.stopped_by.is_some() => Err(Outcome::TooLarge),
        Ok(report) => {
            let mut document = serde_json::to_value(&report).unwrap();
            document["exit"] = json!(report.overall());
            Ok(document)
        }
        Err(refusal) if refusal.to_string().contains("no run satisfies") => {
            Ok(json!({"results": [], "exit": "refused"}))
        }
        Err(refusal) => Err(Outcome::Differ(format!("{reductions:?}: {:.600}", refusal.to_string()))),
    }
}

fn agrees(generated: &Generated, unreduced: bool, each: &[Reductions]) -> Result<(), Outcome> {
    let folder = Folder::with_model(&generated.model);
    folder.write("model.props", generated.props.as_deref().unwrap_or_default());
    let option = |name| generated.options.chunks(2).find(|pair| pair[0] == name).map(|pair| &pair[1]);
    let base = brahms::Options {
        until: option("--until").map(|time| time.parse().unwrap()),
        order: option("--order").map(|_| brahms::model::ir::Order::Declared),
        ..Default::default()
    };
    let Generated { invariants, claims, other_claims, queries, games, .. } = generated;
    let formulas = [invariants, claims, other_claims, queries, games].map(Vec::as_slice).concat();
    let file = brahms::Options { props: Some(folder.path().join("model.props")), ..base.clone() };
    for options in [brahms::Options { formulas, ..base }, file] {
        let mut loaded = brahms::load(folder.path().join("model.b"), &options).unwrap();
        meddler::serve(&mut loaded.program, generated.seed);
        let plain = verify(&loaded, BY_SECONDS, unreduced)?;
        for &reductions in each {
            if let Some(how) = difference(&verify(&loaded, reductions, false)?, &plain) {
                return Err(Outcome::Differ(format!("{reductions:?} {:?}: {how}", generated.options)));
            }
        }
    }
    Ok(())
}

#[test]
fn each_reduction_changes_no_answer_about_a_team() {
    let each = [
        Reductions { symmetry: true, ..BY_SECONDS },
        Reductions { zones_from: Some(0), ..BY_SECONDS },
        Reductions { zones_from: Some(0), hulls_from: Some(0), ..BY_SECONDS },
        Reductions { hunting_from: Some(16), ..BY_SECONDS },
        ALL,
    ];
    compare_all(Mode::Team, 24, |generated| agrees(generated, false, &each).err().unwrap_or(Outcome::Agree));
}

#[test]
fn all_the_reductions_agree_with_none() {
    let each = [Reductions::default(), ALL];
    compare_all(Mode::Dynamic, 24, |generated| {
        agrees(generated, true, &each).err().unwrap_or(Outcome::Agree)
    });
}

#[test]
fn no_reduction_is_misled_by_a_host() {
    let each = [Reductions::default(), ALL];
    for (mode, count, unreduced) in [(Mode::Dynamic, 24, true), (Mode::Team, 8, false)] {
        compare_all(mode, count, |generated| {
            agrees(&meddler::hosted(generated), unreduced, &each).err().unwrap_or(Outcome::Agree)
        });
    }
}
