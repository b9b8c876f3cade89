"""The robot's route planner and its battery."""

import heapq
from typing import NamedTuple

import brahms


class Link(NamedTuple):
    lower: str
    upper: str
    metres: int
    # For each kilogram, in per cent of a full battery: to roll a metre, and to climb to the upper end.
    rolling: float
    climbing: float = 0


TILE, ASPHALT, CARPET = 0.0008, 0.0010, 0.0020
LINKS = {
    "hall": Link("Store", "Lobby", 60, TILE),
    "drive": Link("Store", "Yard", 70, ASPHALT),
    "porch": Link("Lobby", "Yard", 40, ASPHALT),
    "lift": Link("Lobby", "Landing", 20, 0),
    "ramp": Link("Yard", "Landing", 80, ASPHALT, climbing=0.12),
    "east corridor": Link("Landing", "Ward", 50, TILE),
    "west corridor": Link("Landing", "Ward", 50, CARPET),
}
METRES_PER_SECOND = 0.5
KILOGRAMS = 40


@brahms.activity("courier.Planner", pure=True)
def plan(call: brahms.Call) -> None:
    """The first link of a shortest route. It avoids the lift if the robot believes that to be shut."""
    is_lift_open = call.belief("Lift.open")
    exits: dict[str, dict[str, str]] = {}
    for name, link in LINKS.items():
        if name != "lift" or is_lift_open:
            exits.setdefault(link.lower, {})[name] = link.upper
            exits.setdefault(link.upper, {})[name] = link.lower

    to_goal: dict[str, int] = {}
    queue = [(0, call.args["goal"])]
    while queue:
        metres, place = heapq.heappop(queue)
        if place not in to_goal:
            to_goal[place] = metres
            for name, beyond in exits[place].items():
                heapq.heappush(queue, (metres + LINKS[name].metres, beyond))

    here = call.belief("current.location")
    chosen = call.choose(
        name
        for name, beyond in exits[here].items()
        if LINKS[name].metres + to_goal[beyond] == to_goal[here]
    )
    call.bind("link", chosen)
    call.bind("next", exits[here][chosen])
    call.bind("seconds", round(LINKS[chosen].metres / METRES_PER_SECOND))


@brahms.activity("courier.Battery", pure=True)
def drain(call: brahms.Call) -> None:
    """The charge that will be left at the far end of a link."""
    link, before = LINKS[call.args["link"]], call.args["before"]
    mass = KILOGRAMS + call.args["load"]
    used = mass * link.rolling * link.metres
    if link.climbing and call.fact("current.location") == link.lower:
        used += mass * link.climbing
    if link.rolling and call.chance(0.1):
        used += 1  # It brakes for someone.
    if before < 25:
        used *= 1.5  # The voltage sags.
    call.bind("after", max(0, before - round(used)))
