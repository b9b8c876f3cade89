class Oven {
  attributes:
    public symbol state; // cool, on or warm
    public boolean hasResult;
  initial_facts: (current.state = cool); (current.hasResult = false);
  activities:
    primitive_activity bake() { max_duration: 60; }
    primitive_activity coolDown() { max_duration: 40; }
  workframes:
    workframe wf_bake {
      repeat: true;
      when(knownval(current.state = on))
      do {
        bake();
        conclude((current.hasResult = true));
        conclude((current.state = warm));
        coolDown();
        conclude((current.state = cool));
      }
    }
}

object Oven1 instanceof Oven { }
object Oven2 instanceof Oven { }
