// Of two gets in one round the later wins, and the earlier holder still believes that it holds the item.
// fails: race free
// holds: eventually (finished and (fact (A contains Cup) <-> fact (B contains Cup is false)))
// holds: eventually (finished and A believes (A contains Cup) and B believes (B contains Cup))
// value 0: <<A>> max probability (eventually (finished and fact (A contains Cup)))
// value 1: max probability (eventually (finished and fact (A contains Cup)))
object Cup instanceof BaseClass {}
group G { activities: get take() { max_duration: 1; items: Cup; } workframes: workframe w { do { take(); } } }
agent A memberof G {}
agent B memberof G {}
