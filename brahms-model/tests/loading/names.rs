//! What a name in a frame comes to mean.

use brahms_model::ir::{ActivityKind, Expr, Name, Type, Value};

use crate::{called, durations, frames, load, messages, model, show_value, start};

/// The duration of the overload that each call reaches.
fn overloads(declared: &[&str], calls: &str) -> Vec<i64> {
    let activities: String = (1..)
        .zip(declared)
        .map(|(n, types)| format!("primitive_activity f({types} x) {{ max_duration: {n}; }}"))
        .collect();
    let text = format!(
        "class Mail {{}} class Letter extends Mail {{}} object Card instanceof Letter {{}}
         agent A {{
           attributes: public map m; activities: {activities}
           workframes: workframe w {{ variables: forone(Mail) mail; do {{ {calls} }} }}
         }}"
    );
    durations(&model(&text), "A")
}

#[test]
fn a_call_goes_to_the_closest_fit() {
    assert_eq!(
        overloads(&["double", "int", "boolean", "map"], "f(1); f(1.5); f(1 / 2.0); f(true); f(A);"),
        [2, 1, 1, 3, 4]
    );
    assert_eq!(
        overloads(&["Concept", "Object", "Mail", "Letter"], "f(Card); f(mail); f(A); f(Letter);"),
        [4, 3, 1, 4]
    );
    assert_eq!(overloads(&["Concept", "Object", "Class"], "f(Card); f(Mail); f(current);"), [2, 3, 1]);
    assert_eq!(overloads(&["symbol", "Mail"], "f(Card); f(card); f(\"Card\");"), [2, 1, 1]);
    assert_eq!(overloads(&["Letter"], "f(mail); f(current.m(1)); f(unknown);"), [1, 1, 1]);
    assert_eq!(overloads(&["int"], "f(15.0);"), [1]);
}

#[test]
fn a_call_passes_over_an_inner_activity_that_does_not_take_its_arguments() {
    let model = model(
        "class Letter {} class Parcel {} object Card instanceof Letter {} object Box instanceof Parcel {}
         agent A {
           activities:
             primitive_activity f(Letter x) { max_duration: 1; }
             primitive_activity f(Parcel x) { max_duration: 2; }
             composite_activity c() {
               activities: primitive_activity f(Parcel x) { max_duration: 3; }
               workframes: workframe inner { do { f(Card); f(Box); } }
             }
           workframes: workframe w { do { c(); f(Box); } }
         }",
    );
    assert_eq!(durations(&model, "A"), [2, 1, 3]);
}

#[test]
fn a_variable_hides_a_parameter_which_hides_a_concept() {
    let model = model(
        "agent X {} agent Y {} agent Z {}
         agent A {
           activities: composite_activity c(Agent X, Agent Y) {
             workframes: workframe inner {
               variables: forone(Agent) X;
               do { conclude((X.gesture = a)); conclude((Y.gesture = a)); conclude((Z.gesture = a)); }
             }
           }
           workframes: workframe w { do { c(Z, Z); } }
         }",
    );
    let frames = frames(&model, "A");
    let composite = frames[0].calls().next().unwrap().activity;
    let subjects: Vec<_> = frames[1].concludes().map(|conclude| &conclude.target.subject).collect();
    assert_eq!(subjects[..2], [&Expr::Name(Name::Variable(0)), &Expr::Name(Name::Parameter(composite, 1))]);
    assert!(matches!(subjects[2], Expr::Value(Value::Concept(_))));
}

#[test]
fn a_bare_name_is_a_symbol_only_where_one_can_be() {
    let model = model(
        "agent A {
           attributes: public symbol s; public Agent who; public map m; public long least;
           initial_beliefs: (A.s = A); (A.who = A); (A.m(A) = A); (A.m(b) = b); (A.least = -9223372036854775808);
         }",
    );
    let expected = [
        "A: A.least = -9223372036854775808",
        "A: A.m(\"b\") = \"b\"",
        "A: A.m(A) = A",
        "A: A.s = \"A\"",
        "A: A.who = A",
    ];
    assert_eq!(start(&model), expected);
}

#[test]
fn a_package_is_told_from_a_subject_by_what_exists() {
    let main = "import p.*; agent A { attributes: public Agent who; public int n;
        thoughtframes: thoughtframe t { do { conclude((A.who = p.X)); conclude((A.n = p.X.n + X.n)); } } }";
    let model =
        load(&[("Main.b", main), ("p/X.b", "package p; agent X { attributes: public int n; }")]).0.unwrap();
    let values: Vec<_> = frames(&model, "A")[0].concludes().map(|conclude| &conclude.value).collect();
    assert!(matches!(*values[0], Expr::Value(who) if show_value(&model, who) == "X"));
    assert_eq!(values[1].slots()[0].subject, values[1].slots()[1].subject);
}

#[test]
fn a_variable_may_wait_for_a_later_condition_but_not_for_itself() {
    let errors = |guard: &str| {
        messages(&format!(
            "agent A {{ attributes: public int n; public map m; thoughtframes: thoughtframe t {{
               variables: forone(int) x; forone(int) y; forone(int) unused; when({guard}) do {{}} }} }}"
        ))
        .len()
    };
    assert_eq!(errors("(y > x) and (x + 1 = y) and (x = A.n)"), 0);
    assert_eq!(errors("known(A.m(x)) and (A.m(y) > x)"), 0);
    assert_eq!(errors("(x = y) and (y = x)"), 2);
    assert_eq!(errors("not(x = A.n) and unknown(A.m(y))"), 2);
}

#[test]
fn the_librarys_activities_are_built_in_under_any_name() {
    let model = model(
        "agent A memberof SystemGroup {
           activities: java forget(Concept subject, string attribute, int index) {
             class: \"brahms.base.system.RetractBeliefsActivity\";
           }
           java read() { class: \"brahms.base.system.ReadBeliefsActivity\"; }
           workframes: workframe w { do { println_n(\"%1\", 3); forget(A, m, 1); read(); } }
         }",
    );
    let called = called(&model, "A");
    assert!(matches!(called[0].kind, ActivityKind::Print { argument: Some(_), .. }));
    assert_eq!(called[0].parameters[1].of_type, Type::Any);
    assert!(matches!(called[1].kind, ActivityKind::RetractBelief { key: Some(_), .. }));
    assert!(matches!(called[2].kind, ActivityKind::Java { .. }));
}

#[test]
fn no_word_is_reserved() {
    let text = "class class { attributes: public int when; public int public; public map do; relations: public class is; }
        object object instanceof class {
          initial_facts: (object.when = 1); (object.public = 2); (object is object is false);
          activities: primitive_activity delete(int if) { max_duration: if; } primitive_activity while() {}
          workframes: workframe workframe {
            variables: forone(class) not; forone(int) and;
            when(not(not.when = and) and (and = not.do(1))) do { delete(and); while(); delete not; }
          }
        }";
    assert_eq!(messages(text), [""; 0]);
    assert_eq!(called(&model(text), "object").len(), 2);
}
