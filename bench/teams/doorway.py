"""Carts share a doorway by Fischer's protocol: claim it, pause, and go through if the claim still stands."""

from kit.team import Team, between


def build(size: int, unit: int, bug: bool, distinct: bool) -> Team:
    reach = 5 * unit
    pause = reach - 2 if bug else reach - 1
    model = f"""\
class Latch {{ attributes: public Cart claim; }}
object Door instanceof Latch {{ initial_facts: (current.claim = unknown); }}
object Hall instanceof BaseClass {{ attributes: public int inside; initial_facts: (current.inside = 0); }}

class Cart {{
  attributes: public symbol mode; public int longestRound;
  initial_facts: (current.mode = away); (current.longestRound = {15 * unit});
  activities:
    primitive_activity roam(int most) {{ random: true; min_duration: {unit}; max_duration: most; }}
    primitive_activity reach() {{ {between(unit, reach)} }}
    primitive_activity pause() {{ {between(pause, 10 * unit)} }}
    primitive_activity cross() {{ {between(unit, 12 * unit)} }}
  workframes:
    workframe wander {{
      repeat: true;
      when(knownval(current.mode = away))
      do {{ roam(current.longestRound); conclude((current.mode = keen), bc: 0); }}
    }}
    workframe claim {{
      repeat: true;
      when(knownval(current.mode = keen) and knownval(Door.claim = unknown))
      do {{ reach(); conclude((Door.claim = current), bc: 0); pause(); conclude((current.mode = checking), bc: 0); }}
    }}
    workframe enter {{
      repeat: true;
      when(knownval(current.mode = checking) and knownval(Door.claim = current))
      do {{
        conclude((Hall.inside = Hall.inside + 1), bc: 0);
        cross();
        conclude((Hall.inside = Hall.inside - 1), bc: 0);
        conclude((Door.claim = unknown), bc: 0);
        conclude((current.mode = away), bc: 0);
      }}
    }}
    workframe backOff {{
      repeat: true;
      when(knownval(current.mode = checking) and not(Door.claim = current))
      do {{ conclude((current.mode = keen), bc: 0); }}
    }}
}}

"""
    for k in range(size):
        own = f" initial_facts: (current.longestRound = {(15 + k) * unit}); " if distinct else ""
        model += f"object Cart{k + 1} instanceof Cart {{{own}}}\n"
    properties = "property alone: always fact (Hall.inside <= 1);\n"
    return Team(model, properties, {"alone": "fails" if bug else "holds"})


def timed_automata(size: int, unit: int, distinct: bool) -> str:
    """The same protocol as one would write it for TChecker, which is asked to reach the labels `in1,in2`."""
    lines = ["system:doorway", "event:tau", f"int:1:0:{size}:0:claim"]
    for k in range(1, size + 1):
        cart, clock, longest = f"Cart{k}", f"x{k}", (14 + k if distinct else 15) * unit
        lines += [
            f"process:{cart}",
            f"clock:1:{clock}",
            f"location:{cart}:away{{initial: : invariant:{clock}<={longest}}}",
            f"location:{cart}:keen{{}}",
            f"location:{cart}:reach{{invariant:{clock}<={5 * unit}}}",
            f"location:{cart}:pause{{invariant:{clock}<={10 * unit}}}",
            f"location:{cart}:inside{{invariant:{clock}<={12 * unit} : labels:in{k}}}",
            f"edge:{cart}:away:keen:tau{{provided:{clock}>={unit}}}",
            f"edge:{cart}:keen:reach:tau{{provided:claim==0 : do:{clock}=0}}",
            f"edge:{cart}:reach:pause:tau{{provided:{clock}>={unit} : do:{clock}=0;claim={k}}}",
            f"edge:{cart}:pause:keen:tau{{provided:{clock}>{5 * unit}&&claim!={k}}}",
            f"edge:{cart}:pause:inside:tau{{provided:{clock}>{5 * unit}&&claim=={k} : do:{clock}=0}}",
            f"edge:{cart}:inside:away:tau{{provided:{clock}>={unit} : do:{clock}=0;claim=0}}",
        ]
    return "\n".join(lines) + "\n"
