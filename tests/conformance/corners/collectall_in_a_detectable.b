// Any collected value matches in a detectable, and no other member of the type does.
// holds: eventually (finished and time = 6 and not A believes (C.hot))
// holds: always not fact (A.done)
class Pot {
  attributes: public boolean hot; public boolean mine; public int delay;
  activities: primitive_activity wait(int d) { max_duration: d; }
  workframes: workframe heat { when(known(current.delay)) do { wait(current.delay); conclude((current.hot = true)); } }
}
object B instanceof Pot {}
object C instanceof Pot { initial_facts: (current.delay = 2); }
object D instanceof Pot { initial_facts: (current.delay = 6); }
agent A {
  attributes: public boolean done;
  initial_beliefs: (B.mine = true); (D.mine = true);
  activities: primitive_activity work() { max_duration: 10; }
  workframes:
    workframe main {
      variables: collectall(Pot) p;
      detectables: detectable d { detect((p.hot = true)) then abort; }
      when((p.mine = true))
      do { work(); conclude((current.done = true)); }
    }
}
