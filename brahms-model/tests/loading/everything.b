import brahms.base.*;
jimport java.util.List;

/* A small depot. */
areadef Bay extends Building { attributes: public int doors; initial_facts: (current.doors = 2); }
area Depot instanceof World {}
area Dock instanceof Bay partof Depot { display: "The dock"; }
area Yard instanceof Bay partof Depot {}
path Ramp { area1: Dock; area2: Yard; distance: 40; }
conceptual_class Order { attributes: public long number; }
conceptual_object Rush instanceof Order {}
external agent Office;

class Crate {
  cost: 7.5; time_unit: 3; resource: true; icon: "crate.gif";
  attributes: public double weight; protected symbol state { display: "State"; }; private java(List<String>) log;
  initial_facts: (current.weight = 3); (current.state = sealed);
  activities: primitive_activity settle() { random: true; min_duration: 1; max_duration: 5L; }
  workframes:
    workframe rest { type: factframe; when((current.state = open)) do { settle(); delete current; } }
}
object Box instanceof Crate partof Rush { location: Dock; }

group Staff memberof SystemGroup {
  location: Dock;
  attributes: public int luck; public boolean busy; public map tally; public map spare; relation(Staff) helps;
  relations: public Crate owns;
  initial_beliefs: (current.luck = 50); (current.tally("a") = -1.5); (current owns Box is false);
  activities:
    move walk(Area goal) { location: goal; detectArrivalIn: Depot, Yard; detectArrivalInSubAreas: false; }
    communicate tell(Staff other) {
      with: other; type: phone; when: start; max_duration: 2; resources: Box;
      about: send(current.luck = ?), receive(other.tally), send(<Crate>.weight), send(current owns ?), send(Box);
    }
    broadcast shout() { to: Depot; toSubAreas: true; about: send(current.busy = true); }
    get lift(Crate crate) { items: crate; source: Dock; }
    put drop(Crate crate) { items: crate; destination: Yard; }
    create_object pack(Crate made) {
      action: copy; source: Box; destination: made; destination_name: "Twin"; conceptual_object: Rush;
    }
    create_agent hire(int count) { memberof: Staff; quantity: count; location: Yard; }
    create_area pitch(Bay made) { instanceof: Bay; partof: Depot; inhabitants: current; destination: made; }
    gesture wave() { gesture: hello; display: "Waving"; priority: 2; }
    java ring() { class: "org.example.Bell"; }
    composite_activity shift(Crate crate) {
      end_condition: detectable;
      detectables: detectable done { detect((crate.location = Yard), dc: 90) then end_activity; }
      activities: primitive_activity pause(int seconds) { max_duration: seconds; }
      workframes: workframe carry { do { lift(crate); pause(2 * 3); walk(Yard); drop(crate); } }
      thoughtframes: thoughtframe notice { do { conclude((current.busy = true)); } }
    }
  workframes:
    workframe day {
      display: "A day"; repeat: false; priority: 1;
      variables:
        foreach(Staff) mate; unassigned forone(Crate) fresh; collectall(Crate) crate; (string) key; forone(Bay) tent;
      detectables:
        detectable heavy { when(50) detect((<Crate>.weight > 9.5)) then impasse; }
        detectable any { when(whenever) detect((current helps)); }
      when(knownval(mate != current) and not(mate helps current is unknown) and known(current.tally(key))
           and unknown(current helps) and not(crate.weight ^ 2 <= -(current.luck div 4 mod 3) + 1 / 2))
      do {
        tell(mate); shout(); pack(fresh); shift(fresh); hire(2); pitch(tent); wave();
        conclude((current.spare = current.tally), bc: current.luck, fc: 12.5);
        conclude((current helps mate)); // Both ways.
        println_n("luck %1", current.luck); retractBelief(current, tally, key);
        printBelief(current, "luck", attribute); ring();
      }
    }
}
agent Ada memberof Staff {}
agent Ben memberof Staff { initial_beliefs: (current.luck = 70); (current.busy = unknown); }
