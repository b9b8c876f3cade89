// What a mover contains at any depth goes with it, a carried agent looks around, and a put hands over as if by a get.
// holds: eventually (settled and time = 5 and fact (Cat.location = Q) and Cat believes (Host.location = Q) and Host believes (Cat.location = Q))
// holds: eventually (settled and time = 5 and not Left believes (Cat.location) and not Left believes (Box.location))
// holds: eventually (finished and fact (Far contains Box) and Far believes (Far contains Box) and fact (A contains Box is false) and fact (Cat.location = R))
// holds: eventually (finished and not A believes (Box.location) and Far believes (Cat.location = R))
area P instanceof Building {}
area Q instanceof Building {}
area R instanceof Building {}
object Box instanceof BaseClass { location: P; initial_facts: (current contains Cat); }
agent Cat { location: P; }
agent Left { location: P; }
agent Host { location: Q; }
agent Far { location: R; }
agent A {
  location: P;
  initial_facts: (current contains Box);
  activities:
    move walk() { max_duration: 5; location: Q; }
    put give() { max_duration: 1; items: Box; destination: Far; }
  workframes: workframe w { do { walk(); give(); } }
}
