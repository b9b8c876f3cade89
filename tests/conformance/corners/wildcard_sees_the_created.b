// A wildcard matches an instance that was created after the detectable became live, and a guard ranges over it.
// holds: eventually (finished and time = 4 and fact (C.saw = true))
// holds: always not fact (A.done)
class Pot { attributes: public boolean hot; public boolean odd; initial_facts: (current.hot = true); }
agent B {
  activities: create_object make(Pot p) { max_duration: 4; action: new; source: Pot; destination: p; }
  workframes: workframe w { variables: forone(Pot) p; do { make(p); } }
}
agent A {
  attributes: public boolean done;
  activities: primitive_activity work() { max_duration: 10; }
  workframes:
    workframe main {
      detectables: detectable d { detect((<Pot>.hot = true)) then abort; }
      do { work(); conclude((current.done = true)); }
    }
}
agent C {
  attributes: public boolean saw;
  workframes: workframe w { variables: foreach(Pot) p; when(unknown(p.odd)) do { conclude((current.saw = true)); } }
}
