// Each detectable draws on becoming live and on each write, even of the same value, and an object's holds by the facts.
// value 0.9375: min probability (eventually A believes (Lamp.on = true))
// value 0.9375: max probability (eventually A believes (Lamp.on = true))
// holds: always not fact (O.done)
// value 0.25: max probability (eventually O believes (Lamp.on = true))
object Lamp instanceof BaseClass {
  attributes: public boolean on;
  initial_facts: (current.on = true);
  activities: primitive_activity wait() { max_duration: 2; }
  workframes: workframe w { do { wait(); conclude((current.on = true)); } }
}
agent A {
  activities: primitive_activity work() { max_duration: 5; }
  workframes:
    workframe w {
      detectables: detectable one { detect((Lamp.on), dc: 50); } detectable two { detect((Lamp.on), dc: 50); }
      do { work(); }
    }
}
object O instanceof BaseClass {
  attributes: public boolean done;
  activities: primitive_activity work() { max_duration: 5; }
  workframes:
    workframe w {
      detectables: detectable d { detect((Lamp.on = true), dc: 25) then abort; }
      do { work(); conclude((current.done = true)); }
    }
}
