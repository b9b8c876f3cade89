// A count compares how many members satisfy a formula.
// holds: always count (c in Carts: c does roll) <= 3
// fails: always count (c in Carts: c does roll) < 3
// holds: eventually (finished and count (c in Carts: fact (c.there = true)) = 3)
// holds: always count (c in Carts: fact (c.there = true) and time < 4) = 0
// holds: possible (count (c in Carts: count (d in Carts: fact (d.there = c.there)) = 1) = 1)
group Carts {
  attributes: public boolean there;
  initial_facts: (current.there = false);
  activities: primitive_activity roll() { max_duration: 4; }
  workframes: workframe go { do { roll(); conclude((current.there = true)); } }
}
agent A memberof Carts {}
agent B memberof Carts {}
agent C memberof Carts {}
