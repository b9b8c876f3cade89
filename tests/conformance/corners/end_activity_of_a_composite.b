// A composite's end_activity detectable closes only that composite, while a workframe's drops each later activity too.
// holds: eventually (finished and time = 7 and fact (A.done = true))
// holds: eventually (settled and time = 3 and fact (B.done = true))
object Bell instanceof BaseClass {
  attributes: public boolean rung;
  activities: primitive_activity wait() { max_duration: 3; }
  workframes: workframe ring { do { wait(); conclude((current.rung = true)); } }
}
group G {
  attributes: public boolean done;
  activities:
    primitive_activity work() { max_duration: 4; }
    composite_activity linger() { end_condition: detectable; detectables: detectable d { detect((Bell.rung = true)) then end_activity; } }
}
agent A memberof G { workframes: workframe w { do { linger(); linger(); work(); conclude((current.done = true)); } } }
agent B memberof G {
  workframes:
    workframe w {
      detectables: detectable d { detect((Bell.rung = true)) then end_activity; }
      do { work(); work(); work(); conclude((current.done = true)); }
    }
}
