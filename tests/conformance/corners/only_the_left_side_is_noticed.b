// A detectable notices each slot left of its comparison, and none on the right.
// holds: eventually (finished and time = 4 and A believes (T.a = 1) and A believes (T.b = 2) and not A believes (T.c))
object T instanceof BaseClass { attributes: public int a; public int b; public int c; initial_facts: (current.a = 1); (current.b = 2); (current.c = 3); }
agent A {
  activities: primitive_activity work() { max_duration: 4; }
  workframes: workframe w { detectables: detectable d { detect((T.a + T.b = T.c)) then abort; } do { work(); } }
}
