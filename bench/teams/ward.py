"""A call bell rings now and then. The desk sends any free nurse, who sets her notes aside and comes back to them."""

from kit.team import Team, between


def build(size: int, unit: int, bug: bool, distinct: bool) -> Team:
    model = f"""\
area Station instanceof Building {{}}
area Bay instanceof Building {{}}
path Corridor {{ area1: Station; area2: Bay; distance: {unit}; }}

agent Patient {{
  location: Bay;
  attributes: public boolean calling;
  initial_beliefs: (current.calling = false);
  activities:
    primitive_activity rest() {{ {between(2 * unit, 30 * unit)} }}
    communicate ring() {{ with: Desk; about: send(current.calling); }}
  workframes:
    workframe call {{
      repeat: true;
      when(knownval(current.calling = false))
      do {{ rest(); conclude((current.calling = true)); ring(); }}
    }}
}}

agent Desk {{
  activities: communicate page(Nurses nurse) {{ with: nurse; about: send(nurse.sent); }}
  initial_beliefs:
{"".join(f"    (Nurse{k + 1}.sent = false);{chr(10)}" for k in range(size))}\
  workframes:
    workframe dispatch {{
      repeat: true;
      variables: forone(Nurses) nurse;
      when(knownval(Patient.calling = true) and knownval(nurse.sent = false))
      do {{ conclude((Patient.calling = unknown), fc: 0); conclude((nurse.sent = true), fc: 0); page(nurse); }}
    }}
}}

group Nurses {{
  location: Station;
  attributes: public boolean sent; public int longestNote;
  initial_beliefs: (current.sent = false); (current.longestNote = {20 * unit});
  activities:
    primitive_activity write(int most) {{ random: true; min_duration: {10 * unit}; max_duration: most; }}
    primitive_activity sign() {{ {between(unit, 2 * unit)} }}
    move walk(Building goal) {{ location: goal; }}
    primitive_activity care() {{ {between(2 * unit, 6 * unit)} }}
    communicate reassure() {{ with: Patient; about: send(Patient.calling); }}
    communicate report() {{ with: Desk; about: send(current.sent); }}
  workframes:
    workframe keepNotes {{ repeat: true; priority: 1; do {{ write(current.longestNote); sign(); }} }}
    workframe attend {{
      repeat: true; priority: 2;
      when(knownval(current.sent = true))
      do {{
        walk(Bay); care();
        conclude((Patient.calling = false)); reassure();
        walk(Station);
        conclude((current.sent = false), fc: 0); report();
      }}
    }}
}}

"""
    for k in range(size):
        own = f" initial_beliefs: (current.longestNote = {(20 + k) * unit}); " if distinct else ""
        model += f"agent Nurse{k + 1} memberof Nurses {{{own}}}\n"
    deadline = 7 * unit - 1 if bug else 7 * unit
    properties = f"""\
let calling = fact (Patient.calling = true);
property prompt: always (calling -> within {deadline} (not calling));
property notesGoOn: always eventually (exists n in Nurses: n does write);
query shortestCall: min time from (calling) to (not calling);
"""
    return Team(model, properties, {"prompt": "fails" if bug else "holds", "notesGoOn": "holds", "shortestCall": 3 * unit})
