//! Work-practice figures, as a table and as JSON.

use brahms_sim::{Figure, FigureLayout, Spread, TOTALS};
use serde_json::{Map, Value, json};

use crate::table::{number_text, seconds_text};

/// The totals of each performer, and with `in_full` its time in each workframe and activity that took any.
pub fn table(layout: &FigureLayout, spreads: &[Spread], in_full: bool) -> Vec<Vec<String>> {
    if spreads.is_empty() {
        return Vec::new();
    }
    let has_cost =
        |subject| layout.figures_of(subject).any(|it| it.1 == Figure::Cost && spreads[it.0].most != 0.0);
    let columns = TOTALS.len() - usize::from(!layout.subjects.iter().any(has_cost));
    let heading = TOTALS[..columns].iter().map(|figure| figure.name());
    let mut rows = vec![[String::new()].into_iter().chain(heading).collect::<Vec<_>>()];
    for subject in &layout.subjects {
        let totals =
            layout.figures_of(subject).take(columns).map(|(index, figure)| text(figure, &spreads[index]));
        rows.push([subject.name.clone()].into_iter().chain(totals).collect());
        let parts = layout.figures_of(subject).skip(TOTALS.len());
        for (index, figure) in parts.filter(|&(index, _)| in_full && spreads[index].most > 0.0) {
            rows.push(vec![format!("  {}", figure.name()), text(figure, &spreads[index])]);
        }
    }
    rows
}

/// The mean, and the standard deviation if there is any.
pub fn text(figure: Figure, spread: &Spread) -> String {
    let show = if figure.is_time() { seconds_text } else { number_text };
    match spread.deviation() {
        0.0 => show(spread.mean()),
        deviation => format!("{} ± {}", show(spread.mean()), show(deviation)),
    }
}

/// An object for each performer, with `value` giving the figure at each index.
pub fn json(layout: &FigureLayout, value: impl Fn(usize) -> Value) -> Value {
    let subjects = layout.subjects.iter().map(|subject| {
        let (mut all, mut workframes, mut activities) = (Map::new(), Map::new(), Map::new());
        all.insert("who".to_owned(), subject.name.as_str().into());
        for (index, figure) in layout.figures_of(subject) {
            match figure {
                Figure::Workframe(name) => workframes.insert(name.to_owned(), value(index)),
                Figure::Activity(name) => activities.insert(name.to_owned(), value(index)),
                _ => all.insert(figure.name(), value(index)),
            };
        }
        all.extend([
            ("workframes".to_owned(), workframes.into()),
            ("activities".to_owned(), activities.into()),
        ]);
        Value::Object(all)
    });
    subjects.collect()
}

pub fn spread_json(spread: &Spread) -> Value {
    json!({"mean": spread.mean(), "deviation": spread.deviation(), "least": spread.least, "most": spread.most})
}
