// Alike members who finish and toss coins together keep the odds of how many do.
// value 0.5: max probability (eventually (finished and count (g in G: fact (g.lucky = true)) <= 2))
// value 0.329218107: max probability (eventually (time = 3 and settled and count (g in G: fact (g.done = true)) = 2))
// fails: always not (forall g in G: fact (g.lucky = true))
// fails: always (time <= 4 -> count (g in G: fact (g.lucky = true)) != 4)

class G {
  attributes: public boolean done; public boolean lucky;
  activities: primitive_activity work() { random: true; min_duration: 3; max_duration: 5; }
  workframes: workframe day { do { work(); conclude((current.done = true), bc: 0); conclude((current.lucky = true), bc: 0, fc: 50); } }
}
object A instanceof G {} object B instanceof G {} object C instanceof G {} object D instanceof G {} object E instanceof G {}
