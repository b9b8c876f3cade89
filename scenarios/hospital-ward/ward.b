// Nurses order medicines, and robots bring them up from the pharmacy in the one lift.
// The scenario says how many nurses and robots there are.

object Ward instanceof BaseClass {
  attributes:
    // How long nurses go on ordering, in seconds; with 0, for ever.
    public int shift;
    public boolean open;
  initial_facts: (current.shift = 0); (current.open = true);
  activities: primitive_activity stayOpen(int seconds) { max_duration: seconds; }
  workframes:
    workframe close {
      when(knownval(current.shift > 0))
      do { stayOpen(current.shift); conclude((current.open = false)); }
    }
}

object Lift instanceof BaseClass {
  attributes: public boolean free;
  initial_facts: (current.free = true);
}

class Nurse {
  attributes: public symbol order;
  initial_facts: (current.order = none);
  activities: primitive_activity doRounds() { random: true; min_duration: 1200; max_duration: 3600; }
  workframes:
    workframe work {
      repeat: true;
      when(knownval(current.order = none) and knownval(Ward.open = true))
      do { doRounds(); conclude((current.order = placed)); }
    }
}

class Robot {
  attributes: public symbol stage; public Nurse client;
  initial_facts: (current.stage = ready);
  activities:
    primitive_activity load() { random: true; min_duration: 120; max_duration: 300; }
    primitive_activity ride() { random: true; min_duration: 60; max_duration: 120; }
    primitive_activity drive() { random: true; min_duration: 90; max_duration: 180; }
  workframes:
    // It takes any order that has been placed, not the oldest.
    workframe takeOrder {
      repeat: true;
      variables: forone(Nurse) nurse;
      when(knownval(current.stage = ready) and knownval(nurse.order = placed))
      do {
        conclude((nurse.order = taken));
        conclude((current.client = nurse));
        load();
        conclude((current.stage = loaded));
      }
    }
    workframe deliver {
      repeat: true;
      variables: forone(Nurse) nurse;
      when(knownval(current.stage = loaded) and knownval(current.client = nurse) and knownval(Lift.free = true))
      do {
        conclude((Lift.free = false)); ride(); conclude((Lift.free = true));
        drive();
        conclude((nurse.order = none));
        conclude((current.client = unknown));
        drive();
        conclude((current.stage = empty));
      }
    }
    workframe goBack {
      repeat: true;
      when(knownval(current.stage = empty) and knownval(Lift.free = true))
      do {
        conclude((Lift.free = false)); ride(); conclude((Lift.free = true));
        conclude((current.stage = ready));
      }
    }
}
