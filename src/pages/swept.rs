//! The page of a sweep, from `sample` or `verify`: a row for each setting, and a plot for each value.

use brahms_export::timeline::{Estimate, Page, Plot};
use serde_json::Value;

use crate::sweep::SweepTable;

pub fn of_sweep(subtitle: String, summary: Vec<String>, table: &SweepTable) -> Page {
    let reports = table.reports();
    let names = reports.first().and_then(|first| first["set"].as_object());
    let axis = names.map_or_else(Vec::new, |set| set.keys().map(String::as_str).collect()).join(", ");
    let plot = |title: &str, numbers: &dyn Fn(&Value) -> [Option<f64>; 3]| {
        let estimate = |report: &Value| {
            let [value, lower, upper] = numbers(report);
            let values =
                report["set"].as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
            Estimate { label: Vec::from_iter(values).join(", "), value, lower, upper }
        };
        let estimates: Vec<_> = reports.iter().map(estimate).collect();
        let has_numbers = estimates.iter().any(|estimate| estimate.value.is_some());
        has_numbers.then(|| Plot::Sweep { title: title.to_owned(), axis: axis.clone(), estimates })
    };
    let results = reports.first().and_then(|first| first["results"].as_array()).into_iter().flatten();
    let mut plots: Vec<_> = (results.enumerate())
        .filter_map(|(index, result)| {
            let numbers =
                |report: &Value| ["value", "lower", "upper"].map(|it| report["results"][index][it].as_f64());
            plot(result["name"].as_str()?, &numbers)
        })
        .collect();
    plots.extend(plot("How long a run lasts (mean seconds)", &|report| {
        [report["time"]["mean"].as_f64(), None, None]
    }));
    Page { subtitle, summary, grid: table.rows().to_vec(), plots, ..Page::default() }
}
