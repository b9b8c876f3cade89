//! Which definition an instance gets, and what instances share.

use brahms_model::ir::{ActivityKind, ConceptKind, Expr, FrameKind, Source};

use crate::{EVERYTHING, called, concept, durations, frames, load, messages, model, start};

fn rest(seconds: u32) -> String {
    format!("activities: primitive_activity rest() {{ max_duration: {seconds}; }}")
}

#[test]
fn the_nearest_definition_wins() {
    let groups = format!(
        "group Base {{ {} workframes: workframe w {{ do {{ rest(); }} }} }}
         group Below memberof Base {{ {} }}
         group Apart {{ {} }}
         group Far memberof Apart {{}}",
        rest(1),
        rest(2),
        rest(3),
    );
    let cases = [
        ("Base", 1, "its only one"),
        ("Base, Below", 2, "a descendant hides its ancestor"),
        ("Far, Below", 2, "fewest steps"),
        ("Apart, Below", 3, "first listed"),
        ("Base, Apart, Below", 3, "first listed of those not hidden"),
    ];
    for (parents, seconds, why) in cases {
        let text = format!("{groups} agent A memberof {parents} {{}}");
        assert_eq!(durations(&model(&text), "A"), [seconds], "{why}");
        assert_eq!(messages(&text).len(), usize::from(why.starts_with("first listed")), "{why}");
    }
}

#[test]
fn no_ancestor_comes_before_its_own_descendant() {
    let model =
        model("group Base {} group Below memberof Base {} agent A memberof BaseGroup, Base, Below {}");
    let ancestors = model.concept(concept(&model, "A")).ancestors.iter().map(|&id| &model.concept(id).name);
    assert_eq!(ancestors.collect::<Vec<_>>(), ["Below", "Base", "BaseGroup"]);
}

#[test]
fn frames_are_shared_unless_their_calls_differ_at_any_depth() {
    let model = model(&format!(
        "group G {{
           {}
           composite_activity outer() {{
             activities: composite_activity inner() {{ workframes: workframe deep {{ do {{ rest(); }} }} }}
             workframes: workframe middle {{ do {{ inner(); }} }}
           }}
           workframes: workframe top {{ do {{ outer(); }} }} workframe plain {{ do {{}} }}
         }}
         group Unused {{ workframes: workframe never {{ do {{}} }} }}
         agent A memberof G {{}}
         agent B memberof G {{ activities: primitive_activity other() {{}} }}
         agent C memberof G {{ {} }}",
        rest(1),
        rest(2),
    ));
    let behaviour = |name| model.concept(concept(&model, name)).behaviour;
    assert_eq!(behaviour("A"), behaviour("B"));
    assert_eq!((durations(&model, "A"), durations(&model, "C")), (vec![1], vec![2]));
    assert_eq!(model.frames.len(), 2 * 3 + 1);
}

#[test]
fn a_frame_is_overridden_by_its_name_and_kind() {
    let model = model(
        "class C { workframes: workframe x { do {} } workframe y { do {} } thoughtframes: thoughtframe x { do {} } }
         object O instanceof C { workframes: workframe x { type: dataframe; do {} } }",
    );
    let frames: Vec<_> = frames(&model, "O").into_iter().map(|frame| (&*frame.name, frame.kind)).collect();
    assert_eq!(
        frames,
        [("x", FrameKind::Thoughtframe), ("y", FrameKind::Factframe), ("x", FrameKind::Dataframe)]
    );
}

#[test]
fn initial_values_are_the_nearest_and_last_and_relations_add_up() {
    let model = model(
        "area Hall instanceof Building {} area Loft instanceof Building {}
         group G {
           location: Hall;
           attributes: public int n; public int x; relations: public Area likes;
           initial_beliefs: (current.n = 1); (current.n = 2); (current.x = 2.5); (current likes Hall);
         }
         group Empty { initial_facts: (A.n = 9); }
         agent A memberof G { initial_beliefs: (A.n = 3); (current.x != 7); (current likes Loft is false); }
         agent B memberof G { location: Loft; attributes: public double x; }",
    );
    let expected = [
        "A in Hall",
        "A: A.likes(Hall) = true",
        "A: A.likes(Loft) = false",
        "A: A.n = 3",
        "A: A.x = 2",
        "B in Loft",
        "B: B.likes(Hall) = true",
        "B: B.n = 2",
        "B: B.x = 2.5",
    ];
    assert_eq!(start(&model), expected);
}

#[test]
fn the_instance_declared_last_decides_a_fact() {
    let text = "agent A { attributes: public int n; initial_facts: (A.n = 1); } agent B { initial_facts: (A.n = 2); }";
    assert_eq!(start(&model(text)), ["fact A.n = 2"]);
}

#[test]
fn what_can_be_created_has_a_template() {
    let (model, diagnostics) = load(&[("model.b", EVERYTHING)]);
    assert_eq!(diagnostics, []);
    let model = model.unwrap();
    let template = |name| &model.templates[model.concept(concept(&model, name)).template.unwrap()];
    assert_eq!(
        ["Crate", "Staff", "Bay"].map(|name| template(name).kind),
        [ConceptKind::Object, ConceptKind::Agent, ConceptKind::Area]
    );
    assert_eq!(template("Staff").behaviour, model.concept(concept(&model, "Ada")).behaviour);
    assert_eq!(template("Staff").location, Some(concept(&model, "Dock")));
    assert_eq!(template("Crate").facts[0].0.subject, Expr::Current);
    assert_eq!(model.concept(concept(&model, "Box")).cost_per_second, 2.5);
}

#[test]
fn a_source_that_is_a_parameter_gives_every_class_a_template() {
    let model = model(
        "class C {} conceptual_class D {}
         agent A {
           activities: create_object make(Class kind, Concept made) { action: new; source: kind; destination: made; }
           workframes: workframe w { variables: forone(Concept) it; do { make(C, it); } }
         }",
    );
    let ActivityKind::Create(create) = &called(&model, "A")[0].kind else { panic!() };
    assert!(matches!(create.source, Source::Concept { .. }) && create.destination == Some(1));
    assert!(["C", "D"].iter().all(|name| model.concept(concept(&model, name)).template.is_some()));
}
