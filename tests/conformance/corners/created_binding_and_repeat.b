// Binding an unmentioned variable by a creation does not make the frame a new instance.
// holds: eventually (finished and time = 2 and A believes (A.n = 1))
class Form {}
agent A {
  attributes: public int n;
  initial_beliefs: (current.n = 0);
  activities: create_object make(Form f) { max_duration: 1; action: new; source: Form; destination: f; }
  workframes: workframe w { variables: foreach(Form) f; when((current.n < 3)) do { make(f); make(f); conclude((current.n = current.n + 1)); } }
}
