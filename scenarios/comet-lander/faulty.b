// The first constraints: compression may come at any point.
import planner;

object Lander instanceof Planner { }
