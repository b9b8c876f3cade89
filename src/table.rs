//! Columns of text, and numbers as they are shown in them.

use std::collections::HashSet;
use std::io::{self, Write};

use brahms_sim::duration_text;

use crate::terminal::BOLD;

/// Writes rows under a heading, with the first column to the left and the others to the right.
pub fn write_table(output: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|it| it.chars().count()).max();
    let widths: Vec<usize> = (0..columns).filter_map(width).collect();
    for (index, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if column == 0 { format!("{cell}{padding}") } else { format!("  {padding}{cell}") }
        });
        let style = if index == 0 { BOLD } else { anstyle::Style::new() };
        writeln!(output, "{style}{}{style:#}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}

/// Each heading of several tables once, in the order of first appearance.
pub fn union(headings: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let mut seen = HashSet::new();
    headings.into_iter().flatten().filter(|heading| seen.insert(heading.clone())).collect()
}

/// Four significant digits, all of the whole part, and as many as it takes to tell a value below 1 from 1.
/// Below a millionth, it has an exponent.
pub fn number_text(value: f64) -> String {
    if value.is_infinite() {
        return "infinity".to_owned();
    }
    if value != 0.0 && value.abs() < 1e-6 {
        return format!("{value:.3e}");
    }
    let size = if value > 0.99 && value < 1.0 { (1.0 - value) * 100.0 } else { value.abs() };
    let decimals = if size == 0.0 { 0 } else { (3.0 - size.log10().floor()).clamp(0.0, 15.0) as usize };
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// `42.5s`, or from two minutes on, `1h30m`.
pub fn seconds_text(seconds: f64) -> String {
    match seconds {
        f64::INFINITY => number_text(seconds),
        ..120.0 => number_text(seconds) + "s",
        _ => duration_text(seconds.round() as u64),
    }
}

#[test]
fn a_number_near_0_or_1_is_not_shown_as_either() {
    let shown = [0.0, 1.0, 0.25, 0.123_456, 0.999_996_3, 3.69e-6, 1234.56, 120_000.0].map(number_text);
    assert_eq!(shown, ["0", "1", "0.25", "0.1235", "0.9999963", "0.00000369", "1235", "120000"]);
    assert_eq!(number_text(1.234_56e-19), "1.235e-19");
}
