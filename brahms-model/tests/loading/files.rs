//! Which files make up a model, and that how they were saved does not matter.

use std::path::{Path, PathBuf};

use brahms_model::ir::Model;
use brahms_model::load::{MemorySources, Settings, Sources, load_model};
use brahms_syntax::SourceMap;

use crate::{EVERYTHING, load, model, start};

fn declared(model: &Model) -> Vec<&str> {
    model.concepts.iter().filter(|concept| !concept.in_library).map(|concept| &*concept.name).collect()
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let (model, diagnostics) = load(files);
    assert_eq!(diagnostics, []);
    assert_eq!(declared(&model.unwrap()), expected);
}

fn load_from(sources: &dyn Sources, entry: &str) -> Model {
    let (model, diagnostics) =
        load_model(sources, entry.as_ref(), &Settings::default(), &mut SourceMap::default());
    model.unwrap_or_else(|| panic!("{diagnostics:?}"))
}

#[test]
fn a_star_reaches_one_folder_and_no_hidden_file() {
    let files = [
        ("m/Main.b", "import *; import p.*; import brahms.base.*; jimport java.util.*;"),
        ("m/A.b", "agent A {}"),
        ("m/Empty.b", ""),
        ("m/._A.b", "\0\u{5}"),
        ("m/notes.txt", "not a model"),
        ("m/p/B.b", "package p; import *; agent B {}"),
        ("m/p/deeper/C.b", "agent C {}"),
        ("m/other/A.b", "agent A {}"),
    ];
    check(&files, &["A", "B"]);
}

#[test]
fn a_name_reaches_a_file_then_a_folder_then_the_file_that_declares_it() {
    let files = [
        ("Main.b", "import p.A; import p.q; import p.Inside;"),
        ("p/A.b", "package p; agent A {}"),
        ("p/A/Not.b", "agent Not {}"),
        ("p/q/B.b", "package p.q; agent B {}"),
        ("p/broken.b", "agent {"),
        ("p/many.b", "package p; agent Inside {} agent Also {}"),
    ];
    check(&files, &["A", "Inside", "Also", "B"]);
}

#[test]
fn an_undeclared_concept_is_looked_for_beside_its_user_but_a_symbol_is_not() {
    let ada = "agent Ada memberof Cooks { initial_beliefs: (current.mate = Ben); (current.dish = Stew); }";
    let files = [
        ("Ada.b", ada),
        ("Cooks.b", "group Cooks { attributes: public Cooks mate; public symbol dish; }"),
        ("Ben.b", "agent Ben memberof Cooks { location: Hall; }"),
        ("Hall.b", "area Hall instanceof Building {}"),
        ("Building.b", "areadef Building {}"),
        ("Stew.b", "agent Stew {}"),
    ];
    check(&files, &["Ada", "Ben", "Building", "Cooks", "Hall"]);
}

#[test]
fn declaration_order_is_by_path_bytewise() {
    let files = [
        ("z.b", "import a.*; import *; agent Z {}"),
        ("a/x.b", "agent X {}"),
        ("a.b", "agent A {}"),
        ("B.b", "agent B {}"),
    ];
    check(&files, &["B", "A", "X", "Z"]);
}

#[test]
fn a_short_name_is_its_own_package_then_an_import_then_anything() {
    let user = |header: &str, name: &str| format!("{header} agent {name} {{ location: Hall; }}");
    let hall = |package: &str| format!("package {package}; area Hall instanceof Building {{}}");
    let files = [
        ("Main.b", "import p.*; import q.*; import r.*; agent D { location: q.Hall; }"),
        ("p/Hall.b", &hall("p")),
        ("q/Hall.b", &hall("q")),
        ("p/A.b", &user("package p; import q.*;", "A")),
        ("r/B.b", &user("package r; import q.*;", "B")),
        ("r/C.b", &user("package r; import p.Hall;", "C")),
    ];
    assert_eq!(start(&load(&files).0.unwrap()), ["A in p.Hall", "B in q.Hall", "C in p.Hall", "D in q.Hall"]);
}

#[test]
fn the_root_is_the_entrys_folder_less_its_package() {
    let files =
        [("mon dépôt/p/q/Main.b", "package p.q; import r.*;"), ("mon dépôt/r/A.b", "package r; agent A {}")];
    check(&files, &["A"]);
    assert_eq!(declared(&load_from(&MemorySources::from_iter(files), "mon dépôt/p/q")), ["A"]);
}

#[test]
fn the_root_can_be_above_the_current_folder() {
    struct InsidePackage(MemorySources);
    impl Sources for InsidePackage {
        fn read(&self, file: &Path) -> std::io::Result<Vec<u8>> {
            self.0.read(&self.full_path(file))
        }
        fn list(&self, folder: &Path) -> std::io::Result<Vec<String>> {
            self.0.list(&self.full_path(folder))
        }
        fn full_path(&self, folder: &Path) -> PathBuf {
            Path::new("/src/p").join(folder)
        }
    }
    let files = [("/src/p/Main.b", "package p; import r.*;"), ("/src/r/A.b", "agent A {}")];
    assert_eq!(declared(&load_from(&InsidePackage(MemorySources::from_iter(files)), "Main.b")), ["A"]);
}

#[test]
fn a_folder_is_all_its_files_whatever_their_package() {
    let files =
        [("m/A.b", "package elsewhere; agent A {}"), ("m/B.b", "agent B {}"), ("m/sub/C.b", "agent C {}")];
    assert_eq!(declared(&load_from(&MemorySources::from_iter(files), "m")), ["A", "B"]);
}

#[test]
fn a_file_as_people_save_it_is_the_same_model() {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{EVERYTHING}").encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 8] = [
        EVERYTHING.replace('\n', "\r\n").into(),
        EVERYTHING.replace('\n', "\r").into(),
        EVERYTHING.replace("  ", "\t").into(),
        EVERYTHING.trim_end().into(),
        format!("\u{feff}{EVERYTHING}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"/* caf\xe9*/ // \x93Gr\xfc\xdfe\x94 \x85 \xe0\n", EVERYTHING.as_bytes()].concat(),
    ];
    let clean = model(EVERYTHING);
    for bytes in saved {
        let loaded = load_from(&MemorySources::from_iter([("un été/model.b", bytes)]), "un été/model.b");
        assert_eq!((loaded.fingerprint.get(), &loaded.texts), (clean.fingerprint.get(), &clean.texts));
        assert_eq!(start(&loaded), start(&clean));
    }
    assert_ne!(
        model(&EVERYTHING.replace("distance: 40", "distance: 41")).fingerprint.get(),
        clean.fingerprint.get()
    );
}
