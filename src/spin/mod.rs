//! Runs Spin on a Promela export: generates `pan`, compiles it, and runs it for each property.

mod output;
mod pan;

use std::process::Command;
use std::time::Duration;

use brahms_explore::verify::Verdict;
use brahms_export::promela::{self, Block, NEVER_CUT, NO_ERRORS, Promela, Request};
use brahms_syntax::Diagnostic;
use serde::Serialize;

use self::output::{Ending, Search};
use self::pan::{Pan, STOPPED};
use crate::{Loaded, Refusal};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Optimising takes longer than all the searches of a small model.
    pub optimise: bool,
    pub max_memory: u64,
    /// The longest that Spin may take to translate one formula.
    pub patience: Duration,
    /// Asked often. Once it says so, what is left is inconclusive.
    pub must_stop: &'a dyn Fn() -> bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// One for each property, in order.
    pub results: Vec<Answer>,
    /// Whether some run meets a run-time error, if Spin could tell.
    pub meets_error: Option<bool>,
    pub compile_seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    pub name: String,
    /// `None` if Spin cannot check the property.
    pub verdict: Option<Verdict>,
    /// Why it is neither `holds` nor `fails`.
    pub reason: Option<String>,
    /// These three are of the search that gave the verdict.
    pub states: u64,
    pub seconds: f64,
    pub megabytes: f64,
}

/// Each formula has this long to be translated. Those that need more come afterwards, with ten times as long.
const FIRST_PATIENCE: Duration = Duration::from_secs(1);
const TOO_DEEP: &str = "the search is too deep for the memory";

/// The model as Promela, or the first thing in it that Promela cannot express.
pub fn export(loaded: &Loaded) -> Result<Promela, Refusal> {
    let Loaded { program, properties, sources, order, until, .. } = loaded;
    let request = Request { model: program.model(), properties, sources, order: *order, until: *until };
    promela::export(request).map_err(|error| Refusal { diagnostics: vec![error], sources: sources.clone() })
}

/// Fails if `spin` or `gcc` cannot be started.
pub fn require_tools() -> Result<(), Diagnostic> {
    // Spin needs `gcc` as its preprocessor, whatever compiles `pan`.
    for (tool, flag) in [("spin", "-V"), ("gcc", "--version")] {
        Command::new(tool).arg(flag).output().map_err(|error| cannot_start(tool, &error))?;
    }
    Ok(())
}

pub fn check(promela: &Promela, options: Options) -> Result<Report, Diagnostic> {
    let folder = tempfile::tempdir()
        .map_err(|error| Diagnostic::error(format!("cannot make a folder for Spin: {error}")))?;
    let mut pan = Pan::new(folder.path(), promela, options);
    let blocks =
        || promela.checks.iter().enumerate().filter_map(|(index, it)| Some((index, it.block.as_ref().ok()?)));
    let mut answers: Vec<Option<(Verdict, Search)>> = vec![None; promela.checks.len()];
    let (mut errors, mut patience) = (None, FIRST_PATIENCE);
    loop {
        let ready = translatable(
            &mut pan,
            promela,
            blocks().filter(|it| answers[it.0].is_none()).collect(),
            patience,
        )?;
        let is_cut = |block: &Block| promela.has_until || block.is_stricter;
        let each = ready.iter().flat_map(|(_, it)| [Some(it.strict()), is_cut(it).then(|| it.lenient())]);
        let own = [(promela.can_fail && errors.is_none()).then_some(NO_ERRORS)];
        pan.wanted =
            own.into_iter().chain(each).chain([promela.has_until.then_some(NEVER_CUT)]).flatten().collect();
        let (_, doubt) = match &errors {
            Some(known) => known,
            None => errors.insert(find_errors(&mut pan, promela)?),
        };
        if doubt.is_some() {
            pan.wanted = ready.iter().map(|(_, block)| block.lenient()).collect();
        }
        for (index, block) in ready {
            answers[index] = Some(decide(&mut pan, promela, block, doubt.as_deref())?);
        }
        if blocks().all(|it| answers[it.0].is_some()) || patience >= options.patience || (options.must_stop)()
        {
            break;
        }
        patience = options.patience.min(10 * patience);
    }
    let slow = format!("Spin could not translate the formula, given {} s", patience.as_secs());
    let untranslated = Search::cut_short(if (options.must_stop)() { STOPPED } else { &slow });
    let results = promela.checks.iter().zip(answers).map(|(check, answer)| {
        let (verdict, search) = match (answer, &check.block) {
            (Some((verdict, search)), _) => (Some(verdict), search),
            (None, Ok(_)) => (Some(Verdict::Inconclusive), untranslated.clone()),
            (None, Err(refusal)) => (None, Search::cut_short(&refusal.message)),
        };
        let reason = if let Ending::CutShort(reason) = search.ending { Some(reason) } else { None };
        let Search { states, seconds, megabytes, .. } = search;
        Answer { name: check.property.clone(), verdict, reason, states, seconds, megabytes }
    });
    Ok(Report {
        results: results.collect(),
        meets_error: errors.and_then(|it| it.0),
        compile_seconds: pan.compile_seconds,
    })
}

/// The properties, each with its number, whose blocks Spin translates so soon. Most often that is all of them at once.
fn translatable<'a>(
    pan: &mut Pan,
    promela: &Promela,
    properties: Vec<(usize, &'a Block)>,
    patience: Duration,
) -> Result<Vec<(usize, &'a Block)>, Diagnostic> {
    let may_be_cut = |block: &Block| promela.can_fail || promela.has_until || block.is_stricter;
    let each =
        properties.iter().flat_map(|(_, it)| [Some(it.strict()), may_be_cut(it).then(|| it.lenient())]);
    if properties.is_empty() || pan.translates(&Vec::from_iter(each.flatten()), patience)? {
        return Ok(properties);
    }
    let mut ready = Vec::new();
    for &property in properties.iter().filter(|_| properties.len() > 1) {
        ready.extend(translatable(pan, promela, vec![property], patience)?);
    }
    Ok(ready)
}

/// Whether some run meets an error, and why not every run can be followed to its end. A claim stops a search where it can
/// no longer fail, so this takes a search of its own.
fn find_errors(pan: &mut Pan, promela: &Promela) -> Result<(Option<bool>, Option<String>), Diagnostic> {
    let ending = if promela.can_fail { pan.search(NO_ERRORS)?.ending } else { Ending::Complete };
    let (meets_error, doubt) = match ending {
        Ending::Complete => return Ok((Some(false), None)),
        Ending::Overflow => (None, "a number does not fit Spin's 32 bits".to_owned()),
        Ending::CutShort(reason) => (None, reason),
        Ending::TooDeep => (None, TOO_DEEP.to_owned()),
        Ending::Violation => (Some(true), "a run meets an error".to_owned()),
    };
    pan.go_past_errors();
    Ok((meets_error, Some(doubt)))
}

/// With a `doubt`, not every run can be followed to its end, so only a violation decides.
fn decide<'a>(
    pan: &mut Pan<'a>,
    promela: &Promela,
    block: &'a Block,
    doubt: Option<&str>,
) -> Result<(Verdict, Search), Diagnostic> {
    let mut doubt = doubt.map(str::to_owned);
    let mut search = pan.search(if doubt.is_some() { block.lenient() } else { block.strict() })?;
    if (promela.has_until || block.is_stricter) && doubt.is_none() {
        let left_open = Some(match block.is_stricter {
            true => "a wait may not end, and Spin cannot tell whether it could".to_owned(),
            false => "it is left open at the `until` time".to_owned(),
        });
        match search.ending {
            Ending::Violation => (search, doubt) = (pan.search(block.lenient())?, left_open),
            Ending::Complete if block.negated && pan.search(NEVER_CUT)?.ending != Ending::Complete => {
                doubt = left_open
            }
            _ => {}
        }
    }
    let verdict = |violated| if violated == block.negated { Verdict::Holds } else { Verdict::Fails };
    let reason = match (&search.ending, doubt) {
        (Ending::Violation, _) => return Ok((verdict(true), search)),
        (Ending::Complete, None) => return Ok((verdict(false), search)),
        (Ending::CutShort(reason), _) => reason.clone(),
        (Ending::Complete, Some(doubt)) => doubt,
        (Ending::TooDeep | Ending::Overflow, _) => TOO_DEEP.to_owned(),
    };
    Ok((Verdict::Inconclusive, Search { ending: Ending::CutShort(reason), ..search }))
}

fn cannot_start(tool: &str, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run `{tool}`: {error}"))
        .with_hint("checking with Spin needs `spin` and `gcc` on the PATH; on Debian, `apt install spin gcc`")
}

fn cannot_write(error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot use Spin's temporary folder: {error}"))
}
