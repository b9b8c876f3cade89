// A variable of a meta type ranges over the model's concepts of that kind, and not the library's.
// holds: eventually (finished and A believes (A.agents = 2) and A believes (A.groups = 1) and A believes (A.kinds = 1) and A believes (A.active = 3))
areadef Room {}
group G {}
object O instanceof BaseClass {}
agent B memberof G {}
agent A {
  attributes: public int agents; public int groups; public int kinds; public int active;
  initial_beliefs: (current.agents = 0); (current.groups = 0); (current.kinds = 0); (current.active = 0);
  thoughtframes:
    thoughtframe a { variables: foreach(Agent) v; when((v = v)) do { conclude((current.agents = current.agents + 1)); } }
    thoughtframe g { variables: foreach(Group) v; when((v = v)) do { conclude((current.groups = current.groups + 1)); } }
    thoughtframe k { variables: foreach(AreaDef) v; when((v = v)) do { conclude((current.kinds = current.kinds + 1)); } }
    thoughtframe i { variables: foreach(ActiveInstance) v; when((v = v)) do { conclude((current.active = current.active + 1)); } }
}
