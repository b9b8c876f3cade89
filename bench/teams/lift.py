"""Robots fetch loads and queue for one lift, which serves them in the order in which they asked."""

from kit.team import Team, between


def build(size: int, unit: int, bug: bool, distinct: bool) -> Team:
    model = f"""\
object Lift instanceof BaseClass {{
  attributes: public int queued; public boolean busy;
  initial_facts: (current.queued = 0); (current.busy = false);
}}

class Robot {{
  attributes: public symbol mode; public int place; public int longestFetch;
  initial_facts: (current.mode = fetching); (current.place = 0); (current.longestFetch = {20 * unit});
  activities:
    primitive_activity fetch(int most) {{ random: true; min_duration: {4 * unit}; max_duration: most; }}
    primitive_activity ride() {{ {between(2 * unit, 5 * unit)} }}
  workframes:
    workframe fetchALoad {{
      repeat: true;
      when(knownval(current.mode = fetching))
      do {{
        fetch(current.longestFetch);
        conclude((Lift.queued = Lift.queued + 1), bc: 0);
        conclude((current.place = Lift.queued), bc: 0);
        conclude((current.mode = waiting), bc: 0);
      }}
    }}
    workframe board {{
      repeat: true;
      variables: collectall(Robot) other;
      when(knownval(current.place = 1) and knownval(Lift.busy = false) and knownval(other.place > 0))
      do {{
        conclude((Lift.busy = true), bc: 0);
        conclude((Lift.queued = Lift.queued - 1), bc: 0);
        conclude((other.place = other.place - 1), bc: 0);
        conclude((current.mode = riding), bc: 0);
        ride();
        conclude((Lift.busy = false), bc: 0);
        conclude((current.mode = fetching), bc: 0);
      }}
    }}
}}

"""
    for k in range(size):
        own = f" initial_facts: (current.longestFetch = {(20 + k) * unit}); " if distinct else ""
        model += f"object Robot{k + 1} instanceof Robot {{{own}}}\n"
    longest = 5 * unit * (size - 1)
    deadline = longest - 1 if bug else longest
    properties = f"""\
property prompt: forall r in Robot: always (fact (r.mode = waiting) -> within {deadline} (fact (r.mode = riding)));
property busy: always eventually fact (Lift.busy = true);
query longestWait: max time from (fact (Robot1.mode = waiting)) to (fact (Robot1.mode = riding));
"""
    return Team(model, properties, {"prompt": "fails" if bug else "holds", "busy": "holds", "longestWait": longest})
