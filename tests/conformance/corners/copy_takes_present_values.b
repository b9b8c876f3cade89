// A copy has the source's present facts but contains, and its beliefs with the copy in the source's place.
// holds: eventually (finished and fact (A.n = 9) and fact (A.told = 5) and not fact (A.holds))
// holds: eventually (finished and fact (Original.n = 9))
class Form {
  attributes: public int n; public int secret; public boolean copied;
  workframes: workframe tell { type: dataframe; when((current.secret = 5) and (A.asked = true)) do { conclude((A.told = 5)); } }
}
object Pen instanceof BaseClass {}
object Original instanceof Form { initial_facts: (current.n = 1); (current contains Pen); initial_beliefs: (current.secret = 5); }
object A instanceof BaseClass {
  attributes: public int n; public int told; public boolean holds; public boolean asked;
  initial_beliefs: (current.asked = true);
  activities:
    create_object duplicate(Form f) { max_duration: 1; action: copy; source: Original; destination: f; }
    communicate ask(Form f) { with: f; about: send(current.asked); }
  workframes:
    workframe w {
      variables: forone(Form) f;
      do { conclude((Original.n = 9)); duplicate(f); conclude((current.n = f.n)); conclude((f.copied = true)); ask(f); }
    }
    workframe look { variables: foreach(Form) f; when((f.copied = true) and (f contains Pen)) do { conclude((current.holds = true)); } }
}
