// A call takes the closest fit, and converts its arguments to the types of the parameters.
// holds: eventually (finished and time = 123)
class Tool {}
class Saw extends Tool {}
object S instanceof Saw {}
object T instanceof Tool {}
agent A {
  activities:
    primitive_activity use(Tool t) { max_duration: 100; }
    primitive_activity use(Saw t) { max_duration: 20; }
    primitive_activity work(int d) { max_duration: d; }
  workframes: workframe w { do { use(S); use(T); work(3.9); } }
}
