// A wait that is cut is left open, however late its performer was created.
// options: --until 5
// inconclusive: deadlock free

group H {}
group G { attributes: public int x;
 activities: composite_activity c() { end_condition: detectable; }
 workframes: workframe w { repeat: false; detectables: detectable d { when(whenever) detect((A.x = 1)) then complete; } do { c(); } } }
agent A { attributes: public int x;
 initial_beliefs: (current.x = 0); initial_facts: (current.x = 0);
 activities: primitive_activity p() { random: true; min_duration: 10; max_duration: 20; }
  create_agent idle0() { memberof: H; } create_agent make() { memberof: G; }
 workframes: workframe w { repeat: false; do { idle0(); idle0(); idle0(); idle0(); idle0(); idle0(); idle0(); idle0(); idle0(); idle0(); make(); p(); } } }
