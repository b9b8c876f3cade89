//! The text of the export: its header, declarations, processes and `ltl` blocks.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use brahms_model::ir::TextId;

use super::code::Tag;
use super::instances::Status;
use super::statement::{Printer, comment};
use super::term::Constant;
use super::translator::Translator;
use super::{Block, Ltl, MOST_PROCESSES, NEVER_CUT, NO_ERRORS, PAST_ERRORS, Program, Promela, SPIN_FLAGS};

/// A variable's type and name, its first value, and the bits that it takes.
struct Declaration(String, u32);

pub(super) fn write(translator: &mut Translator, program: Program) -> Promela {
    let tags = name_tags(translator);
    let used = RefCell::new(BTreeSet::new());
    let name_of = |tag: Tag| {
        used.borrow_mut().insert(tag);
        tags[&tag].0.clone()
    };
    let translator = &*translator;
    let mut body = Printer::new(&name_of);

    section(&mut body, "The status of a workframe; the round; a performer's place in it; whose turn it is.");
    let turns = program.processes.iter().map(|(_, turn, _)| turn.clone()).chain(["NOBODY".into()]).collect();
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
    for names in [
        Status::ALL.map(Status::name).to_vec(),
        words(&["START", "THINK", "FINISH", "ADVANCED"]),
        words(&["GONE", "OWED", "EXCUSED"]),
        turns,
    ] {
        for (code, name) in names.iter().enumerate() {
            body.line(0, &format!("#define {name} {code}"));
        }
    }

    let mut bits = 0;
    for (title, declarations) in declarations(translator, &program, &tags) {
        section(&mut body, title);
        for Declaration(text, size) in declarations {
            body.line(0, &text);
            bits += size;
        }
    }
    body.line(0, "hidden int seconds; /* for printing only, and no part of the state */");
    if translator.variables.can_fail {
        section(&mut body, "A run stops at a run-time error, or at a number that does not fit 32 bits.");
        body.text += ERRORS;
    }
    section(&mut body, "When each rule can fire.");
    for (name, code) in &translator.definitions {
        body.line(0, &format!("#define {name} {}", code.operand(&name_of)));
    }
    if !program.observe.is_empty() {
        section(
            &mut body,
            "Properties see the state after every rule. If they can see a change, the atomic block ends.",
        );
        body.line(0, "inline observe() {");
        body.plain(1, &program.observe);
        body.line(0, "}");
    }
    for (name, turn, statements) in &program.processes {
        body.line(
            0,
            &format!("\nactive proctype {name}() {{\nend:\n  do\n  :: atomic {{\n    turn == {turn} ->"),
        );
        body.block(2, statements);
        body.line(0, "  }\n  od\n}");
    }
    let (model_length, room) = (body.text.len(), MOST_PROCESSES - program.processes.len());
    let batches = blocks(&mut body, translator, &program, room);

    // Bit fields do not straddle words, so twice their size is always enough. Each block has a state too.
    let vector = (bits as usize / 4 + 16 * program.processes.len() + 2 * room + 128).next_multiple_of(64);
    let compiler_flags = words(&["-fwrapv", "-DNOREDUCE", &format!("-DVECTORSZ={vector}")]);
    let mut values = Printer::new(&name_of);
    section(&mut values, "What a slot or a variable can hold. Beside NUMBER, a second variable says which.");
    used.borrow_mut().extend(translator.variables.cells.values().map(|cell| cell.initial.0));
    for (name, code) in used.borrow().iter().map(|tag| &tags[tag]) {
        values.line(0, &format!("#define {name} {code}"));
    }
    let text = header(translator, &program, &compiler_flags, batches) + &values.text + &body.text;
    Promela {
        blocks_from: text.len() - (body.text.len() - model_length),
        room,
        text,
        checks: program.claims.checks,
        compiler_flags,
        can_fail: translator.variables.can_fail,
        has_until: translator.request.until.is_some(),
    }
}

const ERRORS: &str = "\
#define failed (run_time_error || overflow)
#ifdef PAST_ERRORS
inline meet_error() { if :: !overflow -> run_time_error = true :: else fi }
inline meet_overflow() { if :: !run_time_error -> overflow = true :: else fi }
#else
inline meet_error() { run_time_error = true; assert(!run_time_error) }
inline meet_overflow() { overflow = true; assert(!overflow) }
#endif
";

fn section(printer: &mut Printer<impl Fn(Tag) -> String>, title: &str) {
    printer.line(0, &format!("\n{}", comment(title)));
}

/// A name and a code for every tag. Those that variables hold come first, to keep the variables narrow.
fn name_tags(translator: &mut Translator) -> BTreeMap<Tag, (String, i64)> {
    let held = translator.variables.cells.values().filter(|cell| cell.tag_variable().is_some());
    let mut tags: Vec<Tag> = held.flat_map(|cell| cell.domain.tags.iter().copied()).collect();
    tags.extend([Tag::Absent, Tag::Unknown, Tag::False, Tag::True, Tag::Number]);
    tags.sort();
    tags.extend(translator.model.concept_ids().map(Tag::Concept));
    tags.extend((0..translator.model.texts.len() as u32).map(|index| Tag::Text(TextId(index))));
    let mut named = BTreeMap::new();
    for tag in tags {
        let words = translator.words(Constant(tag, 0));
        let name = match tag {
            Tag::Text(_) => translator.variables.identifier(format!("{tag:?}"), &format!("symbol_{words}")),
            Tag::Concept(_) => translator.variables.identifier(format!("{tag:?}"), &format!("the_{words}")),
            _ => format!("{tag:?}").to_uppercase(),
        };
        let code = named.len() as i64;
        named.entry(tag).or_insert((name, code));
    }
    named
}

fn declare(name: &str, (least, greatest): (i64, i64), first: &str, remark: &str) -> Declaration {
    let bits = (i64::BITS - greatest.leading_zeros()).max(1);
    let (text, size) = match bits {
        1 if least >= 0 => (format!("bit {name}"), 1),
        ..=24 if least >= 0 => (format!("unsigned {name} : {bits}"), bits),
        _ if least >= i16::MIN.into() && greatest <= i16::MAX.into() => (format!("short {name}"), 16),
        _ => (format!("int {name}"), 32),
    };
    let first = if matches!(first, "0" | "ABSENT") { String::new() } else { format!(" = {first}") };
    let remark = if remark.is_empty() { String::new() } else { format!(" {}", comment(remark)) };
    Declaration(format!("{text}{first};{remark}"), size)
}

fn declarations(
    translator: &Translator,
    program: &Program,
    tags: &BTreeMap<Tag, (String, i64)>,
) -> [(&'static str, Vec<Declaration>); 3] {
    let mut cells = Vec::new();
    for cell in translator.variables.cells.values() {
        if let Some(name) = cell.tag_variable() {
            let greatest = cell.domain.tags.iter().map(|tag| tags[tag].1).max().unwrap_or(0);
            cells.push(declare(name, (0, greatest), &tags[&cell.initial.0].0, ""));
        }
        if let Some(name) = cell.number_variable() {
            cells.push(declare(name, cell.domain.bounds(), &cell.initial.1.to_string(), ""));
        }
    }
    let first = |name: &str| if translator.initially_true.contains(name) { "true" } else { "0" };
    let mut own: Vec<_> = translator
        .counters
        .iter()
        .map(|(name, &greatest)| declare(name, (0, greatest), first(name), ""))
        .collect();
    own.push(declare("turn", (0, program.processes.len() as i64), "0", ""));
    // Spin makes a C global of a variable that is never read, so none may have the name of a C function.
    own.extend(
        ["must_pause", "cut", "run_time_error", "overflow"].map(|name| declare(name, (0, 1), "0", "")),
    );
    own.extend((0..translator.scratch).map(|index| Declaration(format!("int scratch_{index};"), 32)));
    let flags = program.claims.flags.iter().map(|(flag, _, meaning)| {
        let name = flag.text(&|_| String::new());
        declare(&name, (0, 1), first(&name), meaning)
    });
    [
        (
            "Facts, beliefs, and the variables and arguments of frames. What never changes needs no variable.",
            cells,
        ),
        ("The progress of the scheduler, of each frame, and of each deadline.", own),
        ("What the properties see.", flags.collect()),
    ]
}

/// Says how many batches of them there are, each of which has `room`.
fn blocks(
    printer: &mut Printer<impl Fn(Tag) -> String>,
    translator: &Translator,
    program: &Program,
    room: usize,
) -> usize {
    let (can_fail, until) = (translator.variables.can_fail, translator.request.until.is_some());
    let blocks = || program.claims.checks.iter().filter_map(|check| check.block.as_ref().ok());
    let is_optional = !until && !blocks().any(|block| block.is_stricter);
    let has_lenient = can_fail || !is_optional;
    let count =
        blocks().count() * (1 + usize::from(has_lenient)) + usize::from(can_fail) + usize::from(until);
    let mut batches = (0..).map(|index| index / room);
    let mut text = |block: Ltl| match batches.next().filter(|_| count > room) {
        Some(batch) => format!("#if BATCH == {batch}\n{block}\n#endif"),
        None => block.to_string(),
    };
    for (check, property) in program.claims.checks.iter().zip(&translator.request.properties.properties) {
        section(printer, &format!("{}: {}", property.name, property.text));
        match &check.block {
            Ok(block) => printer.line(0, &text(block.strict())),
            Err(refusal) => printer.line(0, &comment(&format!("Left out: {}.", refusal.message))),
        }
    }
    if can_fail {
        section(printer, "Visits every state, and so every assertion.");
        printer.line(0, &text(NO_ERRORS));
    }
    if has_lenient {
        section(
            printer,
            "False on a run that is cut only if nothing that could follow would make the property true.",
        );
        if until {
            printer.line(0, &text(NEVER_CUT));
        } else if is_optional {
            printer.line(0, "#ifdef PAST_ERRORS");
        }
        blocks().for_each(|block| printer.line(0, &text(block.lenient())));
        printer.line(0, if is_optional { "#endif" } else { "" });
    }
    count.div_ceil(room)
}

fn header(translator: &Translator, program: &Program, compiler_flags: &[String], batches: usize) -> String {
    let (spin, gcc) = (SPIN_FLAGS.join(" "), compiler_flags.join(" "));
    let mut text = format!(
        "A Brahms model, translated by `brahms export --to promela`. With this file saved as model.pml:\n\n  \
         spin -T model.pml\n\n\
         simulates a run, and prints each activity with its time. To check the properties:\n\n  \
         spin {spin} model.pml\n  gcc -O1 {gcc} -o pan pan.c\n"
    );
    let pan = |name: &str, remark: &str| format!("  ./pan -a -b -n -m10000000 -N {name}{remark}\n");
    let blocks = || program.claims.checks.iter().filter_map(|check| check.block.as_ref().ok());
    text.extend(translator.variables.can_fail.then(|| pan(NO_ERRORS.name, "")));
    for block in blocks() {
        text += &pan(&block.name, if block.negated { "   # `possible`: a violation shows it" } else { "" });
    }
    text += "\nA block holds only if pan says `errors: 0` and does not say `Search not completed`. If it says\n\
             `depth limit reached`, raise -m.\n";
    if batches > 1 {
        text += &format!(
            "Spin has no room for all the blocks at once. Give it -DBATCH=N, from 0 to {}, as each block says.\n",
            batches - 1
        );
    }
    if translator.variables.can_fail {
        text += &format!(
            "If {} fails, no property holds; give spin {PAST_ERRORS} to see which fail all the same.\n",
            NO_ERRORS.name
        );
    }
    if translator.request.until.is_some() {
        text +=
            "A run is cut at the `until` time. A property fails only if its `whatever_follows` block does.\n";
    }
    for Block { name, lenient_name, .. } in blocks().filter(|block| block.is_stricter) {
        text +=
            &format!("If {name} fails, there may be no deadlock; there is one if {lenient_name} fails.\n");
    }
    let lines: String = text.lines().map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
    format!("/*\n{lines} */\n")
}
