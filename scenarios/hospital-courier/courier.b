// A robot carries parcels from the store to a ward upstairs. `courier.py` plans its route and drains its battery.

areadef Place { }

area Store instanceof Place { }
area Lobby instanceof Place { }
area Yard instanceof Place { }
area Landing instanceof Place { }
area Ward instanceof Place { }

object Lift instanceof BaseClass { attributes: public boolean open; }

agent Robot {
  location: Store;
  attributes:
    public Place goal;
    public int parcels;
    public int load;    // in kilograms
    public int charge;  // in per cent
    public int reserve; // With less charge than this, it recharges before it sets out.
    public boolean hasCalledLift;
  initial_beliefs:
    (current.goal = Store); (current.parcels = 5); (current.load = 0);
    (current.charge = 100); (current.reserve = 30);
  initial_facts: (current.charge = 100);
  activities:
    java plan(Place goal, string link, Place next, int seconds) { class: "courier.Planner"; }
    java drain(string link, int load, int before, int after) { class: "courier.Battery"; }
    move drive(Place next, int seconds) { location: next; max_duration: seconds; }
    primitive_activity handle() { max_duration: 60; }
    primitive_activity callLift() { max_duration: 20; }
    primitive_activity plugIn() { max_duration: 1200; }
  workframes:
    workframe recharge {
      repeat: true;
      when(knownval(current.location = Store) and knownval(current.goal = Store)
        and knownval(current.parcels > 0) and knownval(current.charge < current.reserve))
      do { plugIn(); conclude((current.charge = 100)); }
    }
    workframe setOut {
      repeat: true;
      when(knownval(current.location = Store) and knownval(current.goal = Store)
        and knownval(current.parcels > 0) and knownval(current.charge >= current.reserve))
      do {
        handle();
        conclude((current.load = 20));
        conclude((current.goal = Ward));
        conclude((current.hasCalledLift = false));
        // On one trip in five the lift is out of order, which the robot learns only in the lobby.
        conclude((Lift.open = true));
        conclude((Lift.open = false), bc:0, fc:20);
      }
    }
    workframe tryLift {
      repeat: true;
      priority: 1;
      detectables: detectable seeLift { when(whenever) detect((Lift.open)) then continue; }
      when(knownval(current.location = Lobby) and knownval(current.hasCalledLift = false))
      do { callLift(); conclude((current.hasCalledLift = true)); }
    }
    workframe travel {
      repeat: true;
      variables: forone(string) link; forone(Place) next; forone(int) seconds; forone(int) left;
      when(knownval(current.location != current.goal) and knownval(current.charge > 0))
      do {
        plan(current.goal, link, next, seconds);
        drain(link, current.load, current.charge, left);
        drive(next, seconds);
        conclude((current.charge = left));
      }
    }
    workframe deliver {
      repeat: true;
      when(knownval(current.location = Ward) and knownval(current.goal = Ward))
      do {
        handle();
        conclude((current.load = 0));
        conclude((current.parcels = current.parcels - 1));
        conclude((current.goal = Store));
      }
    }
}
