// A move to the same place still corrects the mover's beliefs, and listed areas watch with their sub-areas.
// holds: eventually (finished and not A believes (Ghost.location) and Near believes (A.location = P) and Upstairs believes (A.location = P))
area P instanceof Building {}
area Tower instanceof Building {}
area Top instanceof Building partof Tower {}
object Ghost instanceof BaseClass { location: Tower; }
agent Near { location: P; }
agent Upstairs { location: Top; }
agent A {
  location: P;
  initial_beliefs: (Ghost.location = P);
  activities: move stay() { location: P; detectArrivalIn: Tower; }
  workframes: workframe w { do { stay(); } }
}
