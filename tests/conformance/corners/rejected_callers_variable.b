// A frame inside a composite does not see its caller's variables.
// rejected: helper
agent A {
  attributes: public int n;
  activities: composite_activity nest() { workframes: workframe inner { do { conclude((helper.n = 1)); } } }
  workframes: workframe w { variables: forone(Agent) helper; when((helper = A)) do { nest(); } }
}
