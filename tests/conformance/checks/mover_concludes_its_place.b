// One who concludes its location as it arrives is seen there only by those who come later.
// fails: always (finished -> B believes (A.location = Hall))
// fails: always (finished -> not B believes (A.location = Hall))

area Yard instanceof Building {} area Hall instanceof Building {} area Door instanceof Building {}
group Crew { location: Yard; activities: move go(Building to) { location: to; max_duration: 5; } }
agent A memberof Crew { workframes: workframe a { do { go(Door); conclude((current.location = Hall)); } } }
agent B memberof Crew { workframes: workframe b { do { go(Hall); } } }
