// A copy with no location arrives where its source now is, and a new object where its type puts it.
// holds: eventually (finished and Host believes (Host.seen = 2))
area P instanceof Building {}
area Q instanceof Building {}
class Form { location: P; }
object F instanceof Form {}
agent Host {
  location: Q;
  attributes: public int seen;
  initial_beliefs: (current.seen = 0);
  activities:
    get take() { items: F; }
    create_object duplicate(Form f) { action: copy; source: F; destination: f; }
    create_object make(Form f) { action: new; source: Form; destination: f; }
  workframes: workframe w { variables: forone(Form) f; forone(Form) g; do { take(); duplicate(f); make(g); } }
  thoughtframes: thoughtframe count { variables: foreach(Form) f; when((f.location = Q)) do { conclude((current.seen = current.seen + 1)); } }
}
