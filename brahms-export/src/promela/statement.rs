//! Promela statements, and their text.

use super::code::{Code, Tag};

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(String, Code),
    If(Code, Vec<Statement>, Vec<Statement>),
    /// Any option whose test is true; or, if there is none, nothing.
    Choose(Vec<(Code, Vec<Statement>)>),
    /// Counts a variable up to any value as far as a limit.
    Raise(String, Code),
    Label(String),
    Goto(String),
    Comment(String),
    /// A line to follow the time, which is safe in a format as it stands.
    Print(String),
    /// A call of an `inline` that does not branch, and its number of steps.
    Call(&'static str, usize),
}

/// Spin allows 2,047 steps in a `d_step`, less one for each earlier `d_step`.
const MOST_D_STEPS: usize = 1000;
const LONGEST_D_STEP: usize = 900;

pub struct Printer<'a, Namer> {
    pub text: String,
    name_of: &'a Namer,
    d_steps: usize,
}

impl Statement {
    /// How many statements, operators and operands there are in code that neither branches nor jumps.
    pub fn parts(statements: &[Self]) -> usize {
        let parts = |statement: &Self| match statement {
            Self::Assign(_, value) => value.size().saturating_add(1),
            Self::If(test, yes, no) => {
                test.size().saturating_add(Self::parts(yes)).saturating_add(Self::parts(no))
            }
            _ => 2,
        };
        statements.iter().map(parts).fold(0, usize::saturating_add)
    }

    /// An upper bound on Spin's count of its steps, if it may stand in a `d_step`.
    pub fn certain_steps(&self) -> Option<usize> {
        match self {
            Self::Comment(_) => Some(0),
            Self::Assign(..) | Self::Print(..) => Some(1),
            Self::Call(_, steps) => Some(*steps),
            Self::If(_, yes, no) => {
                yes.iter().chain(no).try_fold(5, |sum, each| Some(sum + each.certain_steps()?))
            }
            Self::Choose(_) | Self::Raise(..) | Self::Label(_) | Self::Goto(_) => None,
        }
    }
}

impl<'a, Namer: Fn(Tag) -> String> Printer<'a, Namer> {
    pub fn new(name_of: &'a Namer) -> Self {
        Self { text: String::new(), name_of, d_steps: 0 }
    }

    pub fn line(&mut self, depth: usize, text: &str) {
        self.text += &format!("{}{text}\n", "  ".repeat(depth));
    }

    /// Each stretch that neither branches nor jumps becomes a `d_step`, which `pan` takes as one move.
    pub fn block(&mut self, depth: usize, mut statements: &[Statement]) {
        while let Some(first) = statements.first() {
            let (mut length, mut steps) = (0, 0);
            if !matches!(first, Statement::Comment(_)) {
                while let Some(more) = statements.get(length).and_then(Statement::certain_steps)
                    && steps + more <= LONGEST_D_STEP
                {
                    (length, steps) = (length + 1, steps + more);
                }
            }
            while length > 0 && matches!(statements[length - 1], Statement::Comment(_)) {
                length -= 1;
            }
            if steps > 2 && self.d_steps < MOST_D_STEPS {
                self.d_steps += 1;
                self.line(depth, "d_step {");
                self.plain(depth + 1, &statements[..length]);
                self.line(depth, "};");
            } else {
                length = 1;
                self.statement(depth, first, Self::block);
            }
            statements = &statements[length..];
        }
    }

    pub fn plain(&mut self, depth: usize, statements: &[Statement]) {
        for statement in statements {
            self.statement(depth, statement, Self::plain);
        }
    }

    fn statement(&mut self, depth: usize, statement: &Statement, inner: fn(&mut Self, usize, &[Statement])) {
        if let Some(text) = self.one_line(statement) {
            return self.line(depth, &format!("{text};"));
        }
        let option = |printer: &mut Self, test: &str, body: &[Statement]| {
            if body.iter().all(|each| matches!(each, Statement::Comment(_))) {
                return printer.line(depth, &format!(":: {test}"));
            }
            match body {
                [only] if let Some(text) = printer.one_line(only) => {
                    printer.line(depth, &format!(":: {test} -> {text}"))
                }
                _ => {
                    printer.line(depth, &format!(":: {test} ->"));
                    inner(printer, depth + 1, body);
                }
            }
        };
        match statement {
            Statement::If(test, yes, no) => {
                self.line(depth, "if");
                option(self, &test.text(self.name_of), yes);
                option(self, "else", no);
                self.line(depth, "fi;");
            }
            Statement::Choose(options) => {
                self.line(depth, "if");
                for (test, body) in options {
                    option(self, &test.text(self.name_of), body);
                }
                if !options.iter().any(|(test, _)| test.is_true()) {
                    option(self, "else", &[]);
                }
                self.line(depth, "fi;");
            }
            // Spin refuses a jump to a `d_step`, hence the `skip`.
            Statement::Label(label) => self.line(depth - 1, &format!("{label}: skip;")),
            Statement::Comment(text) => self.line(depth, &comment(text)),
            _ => unreachable!("every other statement takes one line"),
        }
    }

    fn one_line(&self, statement: &Statement) -> Option<String> {
        let code = |code: &Code| code.text(self.name_of);
        Some(match statement {
            Statement::Assign(variable, value) => format!("{variable} = {}", code(value)),
            Statement::Goto(label) => format!("goto {label}"),
            Statement::Call(name, _) => format!("{name}()"),
            Statement::Print(text) => format!("printf(\"%d {text}\\n\", seconds)"),
            Statement::Raise(variable, limit) => {
                format!(
                    "do :: {variable} < {} -> {variable}++ :: break od; skip",
                    limit.operand(self.name_of)
                )
            }
            Statement::If(test, yes, no)
                if yes.len() == 1 && no.is_empty() && !matches!(yes[0], Statement::If(..)) =>
            {
                format!("if :: {} -> {} :: else fi", code(test), self.one_line(&yes[0])?)
            }
            _ => return None,
        })
    }
}

/// A comment on one line that no text can end early.
pub fn comment(text: &str) -> String {
    format!("/* {} */", crate::one_line(text).replace("*/", "* /").replace("/*", "/ *"))
}

/// Text for a `printf` format, without the characters that Spin, the preprocessor or C would read.
pub fn printable(text: &str) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || " _-.:".contains(letter) { letter } else { '_' };
    text.chars().map(safe).take(100).collect()
}
