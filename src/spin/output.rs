//! Reads what `pan` prints. It exits 0 on a violation, and says `errors: 0` when it runs out of memory.

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub ending: Ending,
    pub states: u64,
    pub seconds: f64,
    pub megabytes: f64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every state was visited, and nothing was found.
    Complete,
    /// Of the claim, or of the assertion against run-time errors.
    Violation,
    Overflow,
    TooDeep,
    CutShort(String),
}

impl Search {
    pub fn cut_short(reason: &str) -> Self {
        Self { ending: Ending::CutShort(reason.to_owned()), states: 0, seconds: 0.0, megabytes: 0.0 }
    }
}

/// Anything that is not known to mean a violation or a whole search is cut short.
pub fn parse(text: &str, succeeded: bool) -> Search {
    let says = |words: &str| text.contains(words);
    // A compiler's flags can make the search partial, or blind to the claim or to cycles.
    let is_on = |check: &str| {
        text.lines().any(|line| line.trim().strip_prefix(check).is_some_and(|it| it.trim().starts_with('+')))
    };
    let is_full = says("Full statespace search") && is_on("never claim") && is_on("acceptance   cycles");
    let has_ended =
        says(", errors: 0\n") && !says("Search not completed") && !text.lines().any(|it| it == "Interrupted");
    let finding = text.lines().find_map(|line| line.strip_prefix("pan:1: ")).unwrap_or_default();
    let is_violation = ["assertion violated", "acceptance cycle", "end state in claim reached"];
    let ending = if finding.starts_with("assertion violated") && finding.contains(" !(overflow) (at depth") {
        Ending::Overflow
    } else if is_violation.iter().any(|words| finding.starts_with(words)) && !says("invalid array index") {
        Ending::Violation
    } else if says("depth limit reached") || says("max search depth too small") {
        Ending::TooDeep
    } else if says("out of memory") || says("-DMEMLIM") {
        Ending::CutShort("pan ran out of memory".into())
    } else if succeeded && has_ended {
        if is_full {
            Ending::Complete
        } else {
            Ending::CutShort("pan was compiled for a partial search".into())
        }
    } else {
        let first = text.lines().find(|line| line.starts_with("pan:") && !line.contains("ltl formula"));
        Ending::CutShort(format!(
            "pan did not complete its search ({})",
            first.unwrap_or("it gave no reason")
        ))
    };
    let figure = |label: &str| {
        text.lines()
            .find(|line| line.contains(label))
            .and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok())
    };
    Search {
        ending,
        states: figure("states, stored").unwrap_or(0.0) as u64,
        seconds: 0.0,
        megabytes: figure("total actual memory usage").unwrap_or(0.0),
    }
}

#[cfg(test)]
mod tests {
    use super::{Ending, parse};

    const SUMMARY: &str = "Full statespace search for:\n\tnever claim \t+ (property_notInterrupted)\n\
                           \tacceptance   cycles \t+ (fairness disabled)\n\
                           State-vector 36 byte, depth reached 9, errors: 0\n  1.2e+06 states, stored\n  \
                           128.730\ttotal actual memory usage\n";

    #[test]
    fn a_whole_search_gives_its_figures() {
        let search = parse(SUMMARY, true);
        assert_eq!((search.ending, search.states, search.megabytes), (Ending::Complete, 1_200_000, 128.73));
    }

    #[test]
    fn a_search_that_is_cut_short_is_never_complete_or_a_violation() {
        for before in [
            "error: max search depth too small\n",
            "pan:1: depth limit reached (at depth 9)\n",
            "pan: reached -DMEMLIM bound\n",
            "pan: out of memory\n",
            "Interrupted\n",
            "Warning: Search not completed\n",
            "pan:1: VECTORSZ too small, recompile pan.c with -DVECTORSZ=N with N>1024 (at depth 0)\nSearch not completed",
        ] {
            let ending = parse(&format!("{before}{SUMMARY}"), true).ending;
            assert!(matches!(ending, Ending::TooDeep | Ending::CutShort(_)), "{before}");
        }
        for (full, partial) in [("Full", "Bit"), ("claim \t+", "claim \t-"), ("cycles \t+", "cycles \t-")] {
            assert!(
                matches!(parse(&SUMMARY.replace(full, partial), true).ending, Ending::CutShort(_)),
                "{partial}"
            );
        }
        assert!(matches!(parse(SUMMARY, false).ending, Ending::CutShort(_)));
        assert!(matches!(parse("", true).ending, Ending::CutShort(_)));
    }
}
