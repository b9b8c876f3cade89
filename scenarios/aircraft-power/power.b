// Two generators feed two buses. A controller moves the buses between them, through one contactor.

object Aircraft instanceof BaseClass {
  attributes: public int risk; // the percentage with which a generator that feeds one bus trips
  initial_facts: (current.risk = 2);
}

class Generator {
  attributes: public boolean running; public int load; public int odds;
  initial_facts: (current.running = true); (current.load = 1); (current.odds = 0);
  activities:
    primitive_activity generate() { max_duration: 30; }
    primitive_activity restart() { max_duration: 120; }
  workframes:
    workframe wf_generate {
      repeat: true;
      when(knownval(current.running = true))
      do {
        generate();
        conclude((current.odds = Aircraft.risk * current.load * current.load), bc:0);
        conclude((current.running = false), bc:0, fc:current.odds);
        conclude((current.odds = 0), bc:0);
      }
    }
    workframe wf_restart {
      repeat: true;
      when(knownval(current.running = false))
      do { restart(); conclude((current.running = true), bc:0); }
    }
}

object LeftGenerator instanceof Generator { }
object RightGenerator instanceof Generator { }

class Bus {
  attributes: public Generator source; // unknown while the contactor is open
}

object LeftBus instanceof Bus { initial_facts: (current.source = LeftGenerator); }
object RightBus instanceof Bus { initial_facts: (current.source = RightGenerator); }

// Every 10 s it chooses: leave things as they are, or move a bus to the other generator.
object Controller instanceof BaseClass {
  activities: primitive_activity watch() { max_duration: 10; }
  workframes:
    workframe wf_leaveAlone {
      repeat: true;
      when(knownval(Contactor.closed = true))
      do { watch(); }
    }
    workframe wf_moveBus {
      repeat: true;
      variables: forone(Bus) bus; forone(Generator) old; forone(Generator) new;
      when(knownval(Contactor.closed = true) and knownval(bus.source = old)
        and knownval(bus.source != new) and knownval(new.running = true))
      do {
        // It breaks before it makes, so that two generators never share a bus.
        conclude((bus.source = unknown), bc:0);
        conclude((old.load = old.load - 1), bc:0);
        conclude((Contactor.bus = bus), bc:0);
        conclude((Contactor.generator = new), bc:0);
        conclude((Contactor.closed = false), bc:0);
      }
    }
}

// The opponent. It closes after 10 s or after 30 s.
object Contactor instanceof BaseClass {
  attributes: public boolean closed; public boolean due; public Bus bus; public Generator generator;
  initial_facts: (current.closed = true); (current.due = false);
  activities: primitive_activity travel(int seconds) { max_duration: seconds; }
  workframes:
    workframe wf_quick {
      repeat: true;
      when(knownval(current.closed = false))
      do { travel(10); conclude((current.due = true), bc:0); }
    }
    workframe wf_slow {
      repeat: true;
      when(knownval(current.closed = false))
      do { travel(30); conclude((current.due = true), bc:0); }
    }
    workframe wf_close {
      repeat: true; priority: 1;
      variables: forone(Bus) moved; forone(Generator) new;
      when(knownval(current.due = true) and knownval(current.bus = moved) and knownval(current.generator = new))
      do {
        conclude((moved.source = new), bc:0);
        conclude((new.load = new.load + 1), bc:0);
        conclude((current.bus = unknown), bc:0);
        conclude((current.generator = unknown), bc:0);
        conclude((current.due = false), bc:0);
        conclude((current.closed = true), bc:0);
      }
    }
}
