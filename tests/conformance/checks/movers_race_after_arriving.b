// Two who arrive together, and then write one fact, do so in either order.
// fails: always (finished -> fact (Board.last = 1))
// fails: always (finished -> fact (Board.last = 2))
// fails: race free

area Yard instanceof Building {} area Hall instanceof Building {}
class Boards { attributes: public int last; }
object Board instanceof Boards {}
group Crew { location: Yard; activities: move go() { location: Hall; max_duration: 5; } }
agent A memberof Crew { workframes: workframe a { do { go(); conclude((Board.last = 1)); } } }
agent B memberof Crew { workframes: workframe b { do { go(); conclude((Board.last = 2)); } } }
