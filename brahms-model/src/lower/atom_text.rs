//! An atom as a user would write it. Different atoms have different texts.

use crate::ir::{Atom, AttributeKind, Expr, KeyRef, Model, Name, SlotRef, Test, Value, Who};

/// `variables` names those of the counts around it.
pub fn of(model: &Model, variables: &[String], atom: &Atom) -> String {
    let name = |who: Who| match who {
        Who::Is(who) => &model.concept(who).name,
        Who::Member(variable) => &variables[variable as usize],
    };
    match atom {
        Atom::Believes(who, believed) => {
            format!("{} believes ({})", name(*who), test(model, variables, believed))
        }
        Atom::Fact(fact) => format!("fact ({})", test(model, variables, fact)),
        Atom::Does(who, work) => format!("{} does {work}", name(*who)),
        Atom::Idle(who) => format!("{} idle", name(*who)),
        Atom::Time(comparison, seconds) => format!("time {} {seconds}", comparison.word()),
        Atom::Settled => "settled".to_owned(),
        Atom::Finished => "finished".to_owned(),
        Atom::Proposition(name) => name.clone(),
        Atom::Count(_) | Atom::Errs(_) | Atom::Digits(..) | Atom::Waits(_) | Atom::WaitsFrom(_) => {
            unreachable!("its maker names it")
        }
    }
}

fn test(model: &Model, variables: &[String], test: &Test) -> String {
    match test {
        Test::Present(present) => slot(model, variables, present),
        Test::Compare(Expr::Slot(pair), _, truth)
            if model.attribute(pair.attribute).kind == AttributeKind::Relation =>
        {
            format!("{} is {}", slot(model, variables, pair), expr(model, variables, truth))
                .trim_end_matches(" is true")
                .to_owned()
        }
        Test::Compare(left, comparison, right) => {
            format!(
                "{} {} {}",
                expr(model, variables, left),
                comparison.word(),
                expr(model, variables, right)
            )
        }
    }
}

fn slot(model: &Model, variables: &[String], slot: &SlotRef) -> String {
    let (subject, attribute) = (expr(model, variables, &slot.subject), model.attribute(slot.attribute));
    let name = &attribute.name;
    match (attribute.kind, &slot.key) {
        (AttributeKind::Relation, KeyRef::Is(right)) => {
            format!("{subject} {name} {}", expr(model, variables, right))
        }
        (AttributeKind::Relation, _) => format!("{subject} {name}"),
        (_, KeyRef::Is(key)) => format!("{subject}.{name}({})", expr(model, variables, key)),
        _ => format!("{subject}.{name}"),
    }
}

fn expr(model: &Model, variables: &[String], expression: &Expr) -> String {
    let operand = |inner: &Expr| match inner {
        Expr::Binary(_) => format!("({})", expr(model, variables, inner)),
        _ => expr(model, variables, inner),
    };
    match expression {
        Expr::Value(constant) => value(model, *constant),
        Expr::Slot(inner) => slot(model, variables, inner),
        Expr::Negate(inner, _) => format!("-{}", operand(inner)),
        Expr::Binary(binary) => {
            format!("{} {} {}", operand(&binary.left), binary.operator.word(), operand(&binary.right))
        }
        Expr::Name(Name::Variable(variable)) => variables[*variable as usize].clone(),
        Expr::Current | Expr::Name(_) => unreachable!("an atom has no parameters, wildcards or `current`"),
    }
}

fn value(model: &Model, value: Value) -> String {
    match value {
        Value::Unknown => "unknown".to_owned(),
        Value::Boolean(truth) => truth.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Double(number) => format!("{:?}", number.get()),
        Value::Concept(concept) => model.concept(concept).name.clone(),
        Value::Text(id) => {
            let text = model.text(id);
            let reads_as_symbol = text.starts_with(char::is_alphabetic)
                && text.chars().all(|each| each.is_alphanumeric() || each == '_')
                && !matches!(text, "true" | "false" | "unknown" | "current")
                && !model.vocabulary.concepts.contains_key(text)
                && !model.vocabulary.unmentioned.contains(&id);
            if reads_as_symbol { text.to_owned() } else { format!("{text:?}") }
        }
    }
}
