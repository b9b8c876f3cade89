//! Formulas in Spin's logic.

use super::code::Code;

#[derive(Clone)]
pub enum Ltl {
    Flag(String),
    Not(Box<Ltl>),
    And(Vec<Ltl>),
    Or(Vec<Ltl>),
    Always(Box<Ltl>),
    Eventually(Box<Ltl>),
    Until(Box<Ltl>, Box<Ltl>),
}

impl Ltl {
    pub fn of(flag: &Code) -> Self {
        Self::Flag(flag.text(&|_| String::new()))
    }

    pub fn negated(self) -> Self {
        if let Self::Not(inner) = self { *inner } else { Self::Not(Box::new(self)) }
    }

    pub fn always(self) -> Self {
        Self::Always(Box::new(self))
    }

    pub fn eventually(self) -> Self {
        Self::Eventually(Box::new(self))
    }

    pub fn implies(self, other: Self) -> Self {
        Self::Or(vec![self.negated(), other])
    }

    pub fn unless(self, other: Self) -> Self {
        Self::Until(
            Box::new(other.clone().negated()),
            Box::new(Self::And(vec![self.negated(), other.negated()])),
        )
        .negated()
    }

    pub fn whenever(self, response: Self) -> Self {
        let next_rise = self.clone().negated().unless(Self::And(vec![self.clone(), response.clone()]));
        Self::And(vec![self.clone().implies(response), self.negated().implies(next_rise).always()])
    }

    /// With `lenient`, every flag and its negation count as true once the run is cut, so that the formula
    /// is false only if nothing that could follow would make it true.
    pub fn text(&self, positive: bool, lenient: bool) -> String {
        let text = |part: &Ltl| part.text(positive, lenient);
        let sign = |own, dual| if positive { own } else { dual };
        match self {
            Self::Flag(flag) => {
                let literal = if positive { flag.clone() } else { format!("(!{flag})") };
                if lenient { format!("({literal} || cut)") } else { literal }
            }
            Self::Not(inner) => inner.text(!positive, lenient),
            Self::And(parts) | Self::Or(parts) => {
                match (matches!(self, Self::And(_)) == positive, &parts[..]) {
                    (both, []) => Self::Flag(both.to_string()).text(true, lenient),
                    (both, _) => format!(
                        "({})",
                        Vec::from_iter(parts.iter().map(text)).join(if both { " && " } else { " || " })
                    ),
                }
            }
            Self::Always(inner) => format!("({} {})", sign("[]", "<>"), text(inner)),
            Self::Eventually(inner) => format!("({} {})", sign("<>", "[]"), text(inner)),
            Self::Until(left, right) => format!("({} {} {})", text(left), sign("U", "V"), text(right)),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Flag(_) => 1,
            Self::Not(only) | Self::Always(only) | Self::Eventually(only) => 1 + only.size(),
            Self::And(parts) | Self::Or(parts) => 1 + parts.iter().map(Self::size).sum::<usize>(),
            Self::Until(left, right) => 1 + left.size() + right.size(),
        }
    }
}
