//! What a file declares, as far as it parses.

use brahms_syntax::ast::{Body, ConceptKind, EntryKind};
use brahms_syntax::property_ast::Statement;
use brahms_syntax::{FileId, Language, SourceMap, Span, parse_model, parse_properties};
use lsp_types::SymbolKind;
use serde_json::{Value, json};

use super::positions::Lines;

/// `DocumentSymbol`s, for the one file of a map.
pub fn outline(sources: &SourceMap, language: Language) -> Vec<Value> {
    let file = FileId::default();
    let outliner = Outliner { sources, lines: Lines::new(sources.text(file)) };
    match language {
        Language::Model => Vec::from_iter(parse_model(sources, file).0.concepts.iter().map(|concept| {
            let kind = match concept.kind {
                ConceptKind::Group
                | ConceptKind::Class
                | ConceptKind::ConceptualClass
                | ConceptKind::AreaDef => SymbolKind::CLASS,
                _ => SymbolKind::OBJECT,
            };
            outliner.with_body(concept.name, kind, &concept.body)
        })),
        Language::Properties => {
            Vec::from_iter(parse_properties(sources, file).0.statements.iter().filter_map(|statement| {
                let (name, last, kind) = match statement {
                    Statement::Let { name, formula } => (name, formula.span, SymbolKind::CONSTANT),
                    Statement::Reward { name, reward } => (name, reward.span, SymbolKind::NUMBER),
                    Statement::Ask { name, question, .. } => (name, question.span, SymbolKind::PROPERTY),
                    Statement::Assume(_) => return None,
                };
                Some(outliner.symbol(*name, last, kind, Vec::new()))
            }))
        }
    }
}

struct Outliner<'a> {
    sources: &'a SourceMap,
    lines: Lines<'a>,
}

impl Outliner<'_> {
    fn with_body(&self, name: Span, kind: SymbolKind, body: &Body) -> Value {
        let mut children = Vec::new();
        let leaf = |name, kind| self.symbol(name, name, kind, Vec::new());
        for entry in &body.entries {
            match &entry.kind {
                EntryKind::Attributes(all) | EntryKind::Relations(all) => {
                    children.extend(all.iter().map(|it| leaf(it.name, SymbolKind::FIELD)))
                }
                EntryKind::Detectables(all) => {
                    children.extend(all.iter().map(|it| leaf(it.name, SymbolKind::EVENT)))
                }
                EntryKind::Activities(all) => children
                    .extend(all.iter().map(|it| self.with_body(it.name, SymbolKind::METHOD, &it.body))),
                EntryKind::Workframes(all) | EntryKind::Thoughtframes(all) => {
                    children
                        .extend(all.iter().map(|it| self.with_body(it.name, SymbolKind::FUNCTION, &it.body)));
                }
                _ => {}
            }
        }
        self.symbol(name, body.span, kind, children)
    }

    fn symbol(&self, name: Span, last: Span, kind: SymbolKind, children: Vec<Value>) -> Value {
        let [range, selection] = [last.end, name.end].map(|end| self.lines.range(name.start, end));
        let mut symbol = json!({"name": self.sources.snippet(name), "kind": kind, "range": range, "selectionRange": selection});
        symbol["children"] = children.into();
        symbol
    }
}
