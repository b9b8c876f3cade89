// The house's sensors, the pace of the person's decisions, and the doorbell.

conceptual_class Sensors { attributes: public boolean sofaOccupied; public int televisionWatts; }
conceptual_object RobotHouse instanceof Sensors { }

agent TheEnvironment {
  attributes: public symbol visitor; // expected, atTheDoor or gone
  initial_beliefs:
    (Person.interval = 240); (Person.decisions = 4); (current.visitor = expected);
    (Person.ready = true); (Person.resting = true);
  activities:
    primitive_activity pass(int seconds) { max_duration: seconds; }
    communicate stir() { with: Person; about: send(Person.ready); }
    communicate tire() { with: Person; about: send(Person.resting); }
    communicate ringBell() { with: Robot; about: send(BellTimer.state); }
    composite_activity perhapsRing() {
      workframes:
        workframe wf_visitorComes {
          when(knownval(current.visitor = expected))
          do { conclude((current.visitor = atTheDoor), bc:30, fc:0); }
        }
        workframe wf_ring {
          when(knownval(current.visitor = atTheDoor))
          do { conclude((current.visitor = gone), fc:0); conclude((BellTimer.state = set)); ringBell(); }
        }
    }
  workframes:
    workframe wf_passTheAfternoon {
      repeat: true; priority: 1;
      when(knownval(Person.decisions > 0))
      do {
        conclude((Person.decisions = Person.decisions - 1));
        stir();
        pass(60);
        perhapsRing();
        pass(Person.interval - 60);
      }
    }
    workframe wf_passTheEvening {
      repeat: true;
      detectables: detectable bedtime { detect((Person.ignoresMenus = true)) then abort; }
      when(not(Person.ignoresMenus = true))
      do { tire(); stir(); pass(Person.interval); }
    }
}
