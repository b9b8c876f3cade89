//! The plot of a `pareto` query.

use brahms_export::report::{Plot, PlotData};
use brahms_model::ir::{Claim, Objective, Optimum, Property};

use super::unit_text;

pub fn plot(property: &Property, points: &[[f64; 2]]) -> Option<Plot> {
    let Claim::Query(query) = &property.claim else { return None };
    let objectives = [&query.objective, &query.trade.as_ref()?.objective];
    let note = |(side, objective): (&str, &Objective)| {
        let better = if objective.optimum == Some(Optimum::Min) { "less" } else { "more" };
        format!("{side}, where {better} is better: {}", objective.text)
    };
    let mut notes = Vec::from_iter(["Across", "Up"].into_iter().zip(objectives).map(note));
    let (points, infinite): (Vec<_>, Vec<_>) =
        points.iter().partition(|point| point.iter().all(|it| it.is_finite()));
    notes.extend((!infinite.is_empty()).then(|| "A point at infinity is left out.".to_owned()));
    (!points.is_empty()).then(|| Plot {
        title: property.name.clone(),
        axes: objectives.map(|it| unit_text(it.measure.unit()).to_owned()),
        notes,
        data: PlotData::Curve { points },
    })
}
