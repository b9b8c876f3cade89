//! Which changes to the atoms a property could see in either order.
//!
//! A *view* is the state formulas that one check reads together. Two turns need both orders only if they move two
//! formulas of one view, or move one formula in opposite ways. So each member's part of a `forall` is free of the
//! others', and so are turns that can only help to make an `exists` true.

use brahms_model::ir::Formula;

/// By atom, what it moves when it becomes true.
pub struct Visibility(Vec<Vec<Shift>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shift {
    view: u32,
    formula: u32,
    towards: bool,
}

impl Visibility {
    /// With no views, any two atoms are seen together.
    pub fn new(atoms: usize, views: Option<&[Vec<Formula>]>) -> Self {
        let Some(views) = views else {
            return Self(
                (0..atoms as u32).map(|formula| vec![Shift { view: 0, formula, towards: true }]).collect(),
            );
        };
        let mut shifts = vec![Vec::new(); atoms];
        for (formulas, view) in views.iter().zip(0..) {
            for (whole, formula) in formulas.iter().zip(0..) {
                let mut open = vec![(whole, true)];
                while let Some((part, towards)) = open.pop() {
                    match part {
                        Formula::Atom(atom) => shifts
                            .get_mut(atom.index())
                            .into_iter()
                            .for_each(|it| it.push(Shift { view, formula, towards })),
                        Formula::Not(only) => open.push((only, !towards)),
                        Formula::Implies(left, right) => open.extend([(&**left, !towards), (right, towards)]),
                        Formula::And(all) | Formula::Or(all) => {
                            open.extend(all.iter().map(|each| (each, towards)))
                        }
                        _ => {
                            let atoms = part.atoms().into_iter().filter(|atom| atom.index() < atoms);
                            atoms.for_each(|it| {
                                shifts[it.index()].extend([true, false].map(|towards| Shift {
                                    view,
                                    formula,
                                    towards,
                                }))
                            });
                        }
                    }
                }
            }
        }
        Self(shifts)
    }

    /// Of some atoms, each with the truth that it takes.
    pub fn shifts(&self, changes: impl Iterator<Item = (usize, bool)>) -> Vec<Shift> {
        let each = changes.flat_map(|(atom, truth)| {
            self.0[atom].iter().map(move |&it| Shift { towards: it.towards == truth, ..it })
        });
        let mut shifts: Vec<_> = each.collect();
        shifts.sort_unstable();
        shifts.dedup();
        shifts
    }
}

pub fn order_shows(left: &[Shift], right: &[Shift]) -> bool {
    left.iter().any(|own| {
        let first = right.partition_point(|other| other.view < own.view);
        right[first..].iter().take_while(|other| other.view == own.view).any(|other| other != own)
    })
}

#[cfg(test)]
mod tests {
    use brahms_model::ir::AtomId;

    use super::*;

    #[test]
    fn only_rival_changes_within_a_view_need_both_orders() {
        let [a, b, c, d] = [0, 1, 2, 3].map(|id| Formula::Atom(AtomId(id)));
        let views = [vec![Formula::Or(vec![a, b.negated()]), c], vec![d]];
        let visibility = Visibility::new(4, Some(&views));
        let shows = |left, right| {
            order_shows(&visibility.shifts([left].into_iter()), &visibility.shifts([right].into_iter()))
        };
        assert!(!shows((0, true), (1, false)));
        assert!(shows((0, true), (1, true)));
        assert!(shows((0, true), (2, true)));
        assert!(!shows((0, true), (3, true)));
    }
}
