//! The page of `brahms verify`: a row for each result, and the runs that show them.

use brahms::Loaded;
use brahms_explore::verify::{Judgement, ProblemKind, Report, Shown, Verdict, limit_text, listed};
use brahms_export::timeline::{Page, Recorder, Row, Tone};
use brahms_sim::{replay, time_of_day};

use super::on_one_line;
use crate::commands::verify::text::{coverage_titles, headline, remarks, with_claims};
use crate::outcome::Failure;
use crate::terminal::counted;

const MOST_LISTED: usize = 20;

pub fn of_verification(loaded: &Loaded, report: &Report) -> Result<Page, Failure> {
    let mut page =
        Page { subtitle: "verify".to_owned(), summary: summary(loaded, report), ..Page::default() };
    for problem in &report.problems {
        let (name, flag) = match problem.kind {
            ProblemKind::Divergence => ("divergence", "✕ diverges"),
            ProblemKind::Error => ("run-time error", "✕ error"),
        };
        let run = add_run(&mut page, loaded, &problem.trace, format!("{}.", problem.message), flag)?;
        page.rows.push(Row {
            name: name.to_owned(),
            claim: problem.message.clone(),
            result: "problem".to_owned(),
            tone: Tone::Bad,
            remarks: Vec::new(),
            runs: vec![(run, "The run".to_owned())],
        });
    }
    for (result, claim) in with_claims(report, loaded) {
        let runs = add_runs(&mut page, loaded, result)?;
        let differences = result
            .contrast
            .iter()
            .flat_map(|it| it.differences.iter().take(MOST_LISTED))
            .map(|it| format!("{}: {} in one, {} in the other", it.what, it.outcomes[0], it.outcomes[1]));
        page.rows.push(Row {
            name: result.name.clone(),
            claim: on_one_line(&result.text),
            result: headline(result, claim, |time| time_of_day(loaded.start, time)),
            tone: match result.against_expectation() {
                Verdict::Fails => Tone::Bad,
                Verdict::Holds if result.verdict.is_none() => Tone::Plain,
                Verdict::Holds if result.vacuous != Some(true) => Tone::Good,
                _ => Tone::Doubtful,
            },
            remarks: remarks(result, claim).map(str::to_owned).chain(differences).collect(),
            runs,
        });
    }
    Ok(page)
}

fn add_runs(page: &mut Page, loaded: &Loaded, result: &Judgement) -> Result<Vec<(usize, String)>, Failure> {
    let (name, reason) = (&result.name, result.reason.as_ref().map_or(String::new(), |it| format!(": {it}")));
    let (labels, title, flag) = match &result.contrast {
        Some(contrast) => (
            ["One run", "The other"],
            format!(
                "{name} fails: two runs end the instant {} differently.",
                time_of_day(loaded.start, contrast.time)
            ),
            "✕ they differ".to_owned(),
        ),
        None if result.verdict == Some(Verdict::Holds) => {
            (["The run"; 2], format!("A run that shows {name}."), format!("{name} is shown"))
        }
        None => (["Counterexample"; 2], format!("{name} fails{reason}."), format!("✕ {name} fails")),
    };
    let shown = result.trace.iter().chain(&result.other_trace).zip(labels);
    shown
        .map(|(shown, label)| Ok((add_run(page, loaded, shown, title.clone(), &flag)?, label.to_owned())))
        .collect()
}

fn add_run(
    page: &mut Page,
    loaded: &Loaded,
    shown: &Shown,
    title: String,
    flag: &str,
) -> Result<usize, Failure> {
    let mut recorder = Recorder::new(&loaded.program, &loaded.sources);
    let (system, ending) = replay(&loaded.program, &shown.trace, &mut recorder)
        .map_err(|mismatch| Failure::new(format!("internal error, so there is no page: {mismatch}")))?;
    let mut run = recorder.finish(&system, &ending);
    run.title = title;
    run.mark_end_of(&shown.trace, Some(flag));
    page.runs.push(run);
    Ok(page.runs.len() - 1)
}

fn summary(loaded: &Loaded, report: &Report) -> Vec<String> {
    let counts =
        format!("{} and {}", counted(report.states, "state"), counted(report.transitions, "transition"));
    let search = match (report.stopped_by.map(limit_text), report.complete) {
        (None, true) => format!("The search is complete: {counts}."),
        (None, false) => format!(
            "The search stopped early, with every property decided, after {counts}. Run-time errors and \
             divergence further on were not looked for."
        ),
        (Some(limit), true) => {
            format!("THE CHECKS WERE CUT SHORT by {limit}, after a complete search of {counts}.")
        }
        (Some(limit), false) => format!(
            "THE SEARCH WAS CUT SHORT by {limit}, after {counts}. A failure found so far is real. Nothing else is \
             known of all runs."
        ),
    };
    let unused = coverage_titles(loaded).into_iter().zip([&report.never_started, &report.never_fired]);
    let unused = unused.filter_map(|(title, names)| {
        names
            .as_ref()
            .filter(|names| !names.is_empty())
            .map(|names| format!("{title}: {}.", listed(names, MOST_LISTED)))
    });
    std::iter::once(search).chain(unused).collect()
}
