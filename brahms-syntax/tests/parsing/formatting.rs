//! The layout, and what formatting must keep.

use brahms_syntax::{Language, SourceMap, expected_after, format, format_bytes, tokens_and_comments};

const MODEL: &str = include_str!("../../../brahms-model/tests/loading/everything.b");
const PROPERTIES: &str = include_str!("../../../brahms-model/tests/loading/everything.props");

fn once(text: &str, language: Language) -> String {
    let mut sources = SourceMap::default();
    let file = sources.add("text", text);
    format(&sources, file, language).unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"))
}

fn pieces(text: &str) -> Vec<&str> {
    tokens_and_comments(text).map(|token| token.text(text)).collect()
}

#[track_caller]
fn formatted(text: &str, language: Language) -> String {
    let result = once(text, language);
    assert_eq!(pieces(&result), pieces(text));
    assert_eq!(once(&result, language), result, "from\n{text}");
    result
}

#[test]
fn a_model_in_the_vendors_style() {
    let text = "\n\n/** A\n * header. */ package a . b;import c.*;\n\n\n\ngroup  G memberof A,B\n{\n\n\
        \tattributes: public int n ;// count\n\t\tpublic java(Map<A, B>) longer; // a table\n\
        \trelations:\n\t\t// none\n\n\t// The start.\n\tinitial_facts:\n\n\t\t( current.n= - 1 );(current.m (1)=2-3*-x);\n\
        \tactivities:\n\tcommunicate tell (G other){ with:other;about:\n send(< G >.n=?),\nreceive(current has <G>);}\n\
        \tworkframes:workframe w { repeat : true;priority:1; variables: forone (G)g;\n\
        when (\nknownval (g.n<2)and(g.n>- 1)\n) do\n{ tell( /* who */g);conclude((g.n = 1) , bc : 5);\n\
        // Later.\n\n}}\n\n}\nagent A{\n}";
    insta::assert_snapshot!(formatted(text, Language::Model));
}

#[test]
fn properties_have_spaces_before_their_brackets_and_none_in_a_time() {
    let text = "let a=A believes(A.m (1)<-1) ;property p fails :[](a-><>! a)&&time>=17:00;\n\
        query q:<< A,B >>min probability(within 2m(count(x in G:x idle)>1));\n\
        reward r=2 per second while(a)+sum n in G:1e-6 each time(a);property t:max long run(r)per(time)<=1E+3;";
    let expected = "let a = A believes (A.m(1) < -1);\nproperty p fails: [] (a -> <> !a) && time >= 17:00;\n\
        query q: <<A, B>> min probability (within 2m (count (x in G: x idle) > 1));\n\
        reward r = 2 per second while (a) + sum n in G: 1e-6 each time (a);\n\
        property t: max long run (r) per (time) <= 1E+3;\n";
    assert_eq!(formatted(text, Language::Properties), expected);
}

#[test]
fn what_is_too_long_is_opened_from_the_outside() {
    let guard = ["knownval(current.first + current.second > 100)"; 5].join(" and ");
    let members = "public int someNumber; ".repeat(7);
    let model = format!(
        "agent A {{ attributes: {members} workframes: workframe w {{ when({guard}) do {{ f(); }} }} }}"
    );
    let formula = ["(fact (Robot.location = Kitchen) or Robot idle)"; 4].join(" and ");
    let properties = format!("property long: always ({formula});");
    insta::assert_snapshot!(
        formatted(&model, Language::Model) + &formatted(&properties, Language::Properties)
    );
}

#[test]
fn each_line_keeps_its_ending() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "agent A { // one\n\n\n display: \"a\"; } /* two\n */ agent B {}".replace('\n', end);
        let expected = "agent A { // one\n  display: \"a\";\n} /* two\n */\nagent B { }\n".replace('\n', end);
        assert_eq!(formatted(&text, Language::Model), expected);
    }
    let mixed = "agent A { }\r\nagent B { }\nagent C { }\r\n";
    assert_eq!(formatted(mixed, Language::Model), mixed);
    assert_eq!(formatted(" \n\n", Language::Model), "");
}

#[test]
fn the_encoding_is_kept_or_the_file_is_refused() {
    let bytes = |bytes: &[u8]| {
        let mut sources = SourceMap::default();
        let file = sources.add_bytes("a.b", bytes);
        format_bytes(&sources, file, Language::Model, bytes).map_err(|errors| errors[0].message.clone())
    };
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        assert_eq!(bytes(&encode("\u{feff}agent Zoë{}//🙂")), Ok(encode("\u{feff}agent Zoë { } //🙂\n")));
    }
    assert!(bytes(b"agent A{} // caf\xe9\n").unwrap_err().contains("written back exactly"));
    assert_eq!(bytes(b"agent A { } // caf\xe9\n").unwrap(), b"agent A { } // caf\xe9\n");
    assert!(bytes(b"agent A {").unwrap_err().contains("never closed"));
}

#[test]
fn any_layout_and_comments_are_kept_and_settle_at_once() {
    let gaps = [
        " ",
        "\n",
        "\n\n\t",
        "\r\n  ",
        " // a\n",
        "\n    // b\r\n\r\n",
        " /* c */ ",
        "\n/* d\n e */ ",
        " /*\r*/",
    ];
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for round in 0..300 {
        let (text, language) = [(MODEL, Language::Model), (PROPERTIES, Language::Properties)][round % 2];
        let (mut scrambled, mut end) = (String::new(), 0);
        let rarity = [1, 3, 20, 200, 5000][round % 5];
        for token in tokens_and_comments(text).filter(|token| !token.text(text).starts_with("//")) {
            let is_in_time =
                text[..token.span.start as usize].ends_with(['7', ':']) && end == token.span.start;
            let gap = if below(rarity) == 0 { gaps[below(gaps.len())] } else { " " };
            scrambled.extend([if is_in_time { "" } else { gap }, token.text(text)]);
            end = token.span.end;
        }
        formatted(&scrambled, language);
    }
}

#[test]
fn the_grammar_says_what_could_come_next() {
    let words = |text, language| Vec::from_iter(expected_after(text, language).words);
    assert_eq!(words("agent A", Language::Model), ["memberof", "{"]);
    assert!(words("property p: race", Language::Properties).contains(&"free"));
    assert!(words("agent A { workframes: workframe w { when(", Language::Model).contains(&"knownval"));
    assert!(words("agent A { location:", Language::Model).contains(&"?"));
    assert!(expected_after("agent A memberof", Language::Model).concept);
    assert!(!expected_after("agent", Language::Model).concept);
}
