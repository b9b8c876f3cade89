// A model with each reason why a frame may not run, and each way in which a belief may come.
area Shop instanceof Building {}
area Yard instanceof Building {}
path Lane { area1: Shop; area2: Yard; distance: 10; }

class Vessel { attributes: public int level; }
object Tank instanceof Vessel { initial_facts: (current.level = 5); }

agent Gauger {
  location: Shop;
  activities:
    primitive_activity dip() { max_duration: 4; }
    communicate tell() { max_duration: 2; with: Clerk; about: send(Tank.level = ?); }
    move stroll() { location: Yard; }
  workframes:
    workframe measure {
      priority: 2;
      detectables: detectable read { detect((Tank.level = ?)); }
      do { dip(); tell(); }
    }
    workframe drain { priority: 1; do { stroll(); conclude((Tank.level = 0)); } }
}

agent Clerk memberof SystemGroup {
  location: Shop;
  attributes: public int order; public int margin; public boolean sure; public string motto;
  relations: public Vessel owns;
  initial_beliefs:
    (current.margin = 2); (current.motto = "</script><img src=x onerror=alert(1)><!--");
  activities:
    primitive_activity write(int seconds) { max_duration: seconds; }
    composite_activity audit() { workframes: workframe count { do { write(5); } } }
  workframes:
    workframe file { priority: 1; do { write(30); audit(); } }
    workframe tidy { priority: 0; do { write(1); } }
    workframe reorder { priority: 5; when (knownval(current.order > 0)) do { write(8); } }
    workframe refill {
      when (known(current.margin) and knownval(Tank.level = 0))
      do { write(1); }
    }
    workframe sell { variables: foreach(Vessel) vessel; when (knownval(current owns vessel)) do {} }
    workframe wait {
      priority: 9;
      detectables: detectable wet { detect((current.margin = 2)) then impasse; }
      do { println(current.motto); write(1); }
    }
  thoughtframes:
    thoughtframe reckon {
      repeat: true;
      variables: forone(int) level;
      when (knownval(level = Tank.level))
      do { conclude((current.order = Tank.level + current.margin)); }
    }
    thoughtframe trust { when (knownval(current.order = 7)) do { conclude((current.sure = true)); } }
}
