//! The Promela variables: their names, the values that each can hold, and the code that reads and writes them.

use std::collections::{BTreeMap, HashMap, HashSet};

use brahms_model::ir::{AttributeId, ConceptId, Slot};

use super::code::{Code, Tag};
use super::statement::Statement;
use super::term::{Constant, Domain, Term};
use super::translator::Translator;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Store {
    Facts,
    Beliefs(ConceptId),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Slot(Store, Slot),
    /// A variable or an argument of a frame: whose it is, and which. It is cleared when not in use.
    Binding(String, String),
}

/// Where a value is kept. It has a variable for its tag and one for its number, each only if that can vary.
#[derive(Clone, Debug)]
pub struct Cell {
    pub name: String,
    pub number_name: String,
    pub domain: Domain,
    pub initial: Constant,
}

/// What one pass hands on to the next.
#[derive(Default)]
pub struct Variables {
    pub cells: BTreeMap<Place, Cell>,
    /// Whether a cell has gained a value in this pass.
    pub grew: bool,
    /// Whether a cell that gains a number is taken to hold any number, and one that gains a concept, any of the same
    /// type that some cell holds.
    pub widen: bool,
    /// Whether the last pass found a rule or an atom that can meet an error or an overflow.
    pub can_fail: bool,
    identifiers: HashMap<String, String>,
    taken: HashSet<String>,
}

impl Cell {
    pub fn tag_variable(&self) -> Option<&str> {
        (self.domain.tags.len() > 1).then_some(&self.name)
    }

    pub fn number_variable(&self) -> Option<&str> {
        let (least, greatest) = self.domain.bounds();
        (least != greatest).then_some(if self.domain.tags.len() > 1 { &self.number_name } else { &self.name })
    }

    fn term(&self) -> Term {
        let number = Code::name(self.number_variable().unwrap_or_default());
        Term::new(self.domain.clone(), Code::name(&self.name), number)
    }
}

impl Variables {
    /// A Promela name that is as near as can be to the wanted one, and belongs to this key alone.
    pub fn identifier(&mut self, key: String, wanted: &str) -> String {
        if let Some(name) = self.identifiers.get(&key) {
            return name.clone();
        }
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let stem: String = wanted.chars().map(plain).take(120).collect();
        let name = if self.taken.contains(&stem) {
            let mut numbered = (self.taken.len()..).map(|number| format!("{stem}_{number}"));
            numbered.find(|name| !self.taken.contains(name)).expect("some number is free")
        } else {
            stem
        };
        self.taken.insert(name.clone());
        self.identifiers.insert(key, name.clone());
        name
    }

    /// The name of a part of something that has an identifier.
    pub fn part(&mut self, owner: &str, part: &str) -> String {
        self.identifier(format!("{owner}/{part}"), &format!("{owner}_{part}"))
    }
}

impl Translator<'_> {
    pub fn read(&self, store: Store, slot: Slot) -> Term {
        if let Some(term) = self.supposed.get(&(store, slot)) {
            return term.clone();
        }
        match self.variables.cells.get(&Place::Slot(store, slot)) {
            Some(cell) if self.at_start => cell.initial.term(),
            Some(cell) => cell.term(),
            None => Term::absent(),
        }
    }

    pub fn read_binding(&self, owner: &str, which: &str) -> Term {
        let cell = self.variables.cells.get(&Place::Binding(owner.into(), which.into()));
        cell.map_or_else(|| Term::new(Domain::default(), Code::number(0), Code::number(0)), Cell::term)
    }

    /// The slots that a store can ever hold.
    pub fn slots(&self, store: Store) -> impl Iterator<Item = Slot> {
        self.slots_from(store, Slot::plain(ConceptId(0), AttributeId(0)))
    }

    pub fn slots_about(
        &self,
        store: Store,
        subject: ConceptId,
        attribute: AttributeId,
    ) -> impl Iterator<Item = Slot> {
        self.slots_from(store, Slot::plain(subject, attribute))
            .take_while(move |slot| (slot.subject, slot.attribute) == (subject, attribute))
    }

    fn slots_from(&self, store: Store, first: Slot) -> impl Iterator<Item = Slot> {
        self.variables.cells.range(Place::Slot(store, first)..).map_while(move |(place, _)| match place {
            Place::Slot(holder, slot) if *holder == store => Some(*slot),
            _ => None,
        })
    }

    pub fn start_with(&mut self, store: Store, slot: Slot, initial: Constant) {
        let cell = self.cell(&Place::Slot(store, slot));
        (cell.initial, cell.domain) = (initial, initial.term().domain);
    }

    /// Writes with no noticing.
    pub fn write(&mut self, store: Store, slot: Slot, value: &Term) {
        let place = Place::Slot(store, slot);
        if value.constant() != Term::absent().constant() || self.variables.cells.contains_key(&place) {
            self.assign(&place, value);
        }
    }

    pub fn bind(&mut self, owner: &str, which: &str, value: &Term) {
        self.assign(&Place::Binding(owner.into(), which.into()), value);
    }

    pub fn clear_bindings(&mut self, owner: &str) {
        let cells = self.variables.cells.range(Place::Binding(owner.into(), String::new())..);
        let owned =
            cells.take_while(|(place, _)| matches!(place, Place::Binding(whose, _) if whose == owner));
        let names = owned.flat_map(|(_, cell)| [cell.tag_variable(), cell.number_variable()]).flatten();
        for name in names.map(str::to_owned).collect::<Vec<_>>() {
            self.emit(Statement::Assign(name, Code::number(0)));
        }
    }

    fn assign(&mut self, place: &Place, value: &Term) {
        let widen = self.variables.widen;
        let known = self.cell(place).domain.clone();
        let mut domain = known.union(&value.domain);
        if widen && domain.tags != known.tags {
            let gained = domain.concepts().filter(|&it| !known.tags.contains(&Tag::Concept(it)));
            let kinds = HashSet::<_>::from_iter(gained.map(|it| &self.model.concept(it).ancestors));
            let held = self.variables.cells.values().flat_map(|cell| cell.domain.concepts());
            domain.tags.extend(
                held.filter(|&it| kinds.contains(&self.model.concept(it).ancestors)).map(Tag::Concept),
            );
        }
        let cell = self.cell(place);
        if widen && domain.numbers != cell.domain.numbers && cell.number_variable().is_some() {
            domain.numbers = None;
        }
        let grew = domain != cell.domain;
        cell.domain = domain;
        let (tag, number) =
            (cell.tag_variable().map(str::to_owned), cell.number_variable().map(str::to_owned));
        self.variables.grew |= grew;
        if let Some(name) = number {
            self.emit(Statement::Assign(name, value.has(Tag::Number).then(&value.number, &Code::number(0))));
        }
        if let Some(name) = tag {
            self.emit(Statement::Assign(name, value.tag.clone()));
        }
    }

    fn cell(&mut self, place: &Place) -> &mut Cell {
        if !self.variables.cells.contains_key(place) {
            let (wanted, domain) = match place {
                Place::Slot(Store::Facts, slot) => {
                    (format!("fact_{}", self.slot_words(*slot)), Term::absent().domain)
                }
                Place::Slot(Store::Beliefs(holder), slot) => (
                    format!("belief_{}__{}", self.model.concept(*holder).name, self.slot_words(*slot)),
                    Term::absent().domain,
                ),
                Place::Binding(owner, which) => (format!("{owner}_{which}"), Domain::default()),
            };
            let name = self.variables.identifier(format!("{place:?}"), &wanted);
            let number_name = self.variables.part(&name, "number");
            self.variables
                .cells
                .insert(place.clone(), Cell { name, number_name, domain, initial: Constant(Tag::Absent, 0) });
            self.variables.grew = true;
        }
        self.variables.cells.get_mut(place).expect("it was just added")
    }

    fn slot_words(&self, slot: Slot) -> String {
        let (subject, attribute) = (self.model.concept(slot.subject), self.model.attribute(slot.attribute));
        let key = Constant::from_key(slot.key).map(|key| format!("_{}", self.words(key)));
        format!("{}_{}{}", subject.name, attribute.name, key.unwrap_or_default())
    }

    /// A value as the model spells it.
    pub fn words(&self, constant: Constant) -> String {
        match constant.0 {
            Tag::Number => constant.1.to_string(),
            Tag::Text(text) => self.model.text(text).to_owned(),
            Tag::Concept(concept) => self.model.concept(concept).name.clone(),
            other => format!("{other:?}").to_lowercase(),
        }
    }

    /// Declares a variable of the translation's own, which counts from 0 to at least `greatest`.
    pub fn counter(&mut self, name: &str, greatest: i64) -> Code {
        let most = self.counters.entry(name.to_owned()).or_default();
        *most = greatest.max(*most);
        Code::name(name)
    }

    pub fn counter_of(&mut self, owner: &str, part: &str, greatest: i64) -> Code {
        let name = self.variables.part(owner, part);
        self.counter(&name, greatest)
    }

    /// One that is 0 or 1, named as by [`Variables::identifier`].
    pub fn flag(&mut self, key: String, wanted: &str) -> Code {
        let name = self.variables.identifier(key, wanted);
        self.counter(&name, 1)
    }

    /// Sets a variable that `counter` gave.
    pub fn set(&mut self, variable: &Code, value: &Code) {
        self.emit(Statement::Assign(variable.text(&|_| String::new()), value.clone()));
    }

    pub fn set_to(&mut self, variable: &Code, number: i64) {
        self.set(variable, &Code::number(number));
    }

    pub fn set_flag(&mut self, variable: &Code, truth: bool) {
        self.set(variable, &Code::truth(truth));
    }

    /// The value that a term has now, whatever is written before `release`.
    pub fn hold(&mut self, term: &Term) -> Term {
        let (least, greatest) = term.domain.bounds();
        let mut keep = |code: &Code, varies: bool| {
            if !varies {
                return code.clone();
            }
            let scratch = Code::name(format!("scratch_{}", self.held));
            self.held += 1;
            self.scratch = self.scratch.max(self.held);
            self.set(&scratch, code);
            scratch
        };
        let tag = keep(&term.tag, term.domain.tags.len() > 1);
        Term::new(term.domain.clone(), tag, keep(&term.number, least != greatest))
    }

    pub fn release(&mut self) {
        for index in 0..std::mem::take(&mut self.held) {
            self.set_to(&Code::name(format!("scratch_{index}")), 0);
        }
    }
}
