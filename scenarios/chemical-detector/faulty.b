// The first design: while avoiding, Movement takes only Turn.
import movement;

agent Movement memberof Driver { }
