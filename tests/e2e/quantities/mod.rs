//! Probabilities, rewards, games and strategies, against known answers and independent solvers.

mod exports;
mod games;
mod known;
mod measures;
pub mod storm;
mod strategies;

use serde_json::Value;

use crate::support::Folder;

/// Large generated models are passed over.
const MOST_STATES: &str = "8000";

fn number(value: &Value) -> f64 {
    if value == "infinity" { f64::INFINITY } else { value.as_f64().unwrap_or_else(|| panic!("{value}")) }
}

fn is_near(found: f64, wanted: f64) -> bool {
    found == wanted || wanted.is_finite() && (found - wanted).abs() <= 1e-6 * wanted.max(1.0)
}

/// Each after its `-p`.
fn asking(queries: &[impl AsRef<str>]) -> Vec<&str> {
    queries.iter().flat_map(|query| ["-p", query.as_ref()]).collect()
}

/// The report on the folder's `model.b`.
fn verify(folder: &Folder, queries: &[impl AsRef<str>], options: &[&str]) -> Value {
    folder.brahms(&[&["verify", "model.b", "--json"], options, &asking(queries)].concat()).json()
}

/// With and without the reductions, each query has its value, between tight bounds that hold it.
#[track_caller]
fn assert_values(model: &str, options: &[&str], expected: &[(impl AsRef<str>, f64)]) {
    let folder = Folder::with_model(model);
    let queries: Vec<&str> = expected.iter().map(|(query, _)| query.as_ref()).collect();
    for search in [&[][..], &["--unreduced"]] {
        let report = verify(&folder, &queries, &[options, search].concat());
        for (index, (query, (_, wanted))) in queries.iter().zip(expected).enumerate() {
            let result = &report["results"][index];
            let [lower, value, upper] = ["lower", "value", "upper"].map(|field| number(&result[field]));
            let slack = 1e-12 * wanted.clamp(1.0, f64::MAX);
            let is_bounded = lower - slack <= *wanted && *wanted <= upper + slack && is_near(lower, upper);
            assert!(
                is_near(value, *wanted) && is_bounded,
                "{query} {search:?}: {result}, not {wanted}\n{model}"
            );
        }
    }
}
