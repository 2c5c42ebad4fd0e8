"""What driving is, whether the host balances the robot or its board does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from math import degrees, inf

from robba.control.odometry import Odometer
from robba.daemon.driving.remote import MOST_SLOWING, Remote, excess, slowed
from robba.daemon.realtime.operator import Operator
from robba.daemon.realtime.stopping import Stop
from robba.formats.route import Leg

# From full speed to standing still.
BRAKING_SECONDS = 1.5
HELD_BACK = "Something holds the robot back, so it has stopped pushing."


class Driving(ABC):
    def __init__(self, operator: Operator, stop: Stop) -> None:
        self.remote, self.stop, self._operator = Remote(), stop, operator
        self.seconds = 0.0  # for which the robot has taken commands
        self.remarks: list[str] = []  # what is worth saying again at the end
        self.watchers: list[Callable[[], None]] = []  # called on the robot's thread, each time that it has a new state
        self._odometer, self._paused, self._on_route = Odometer(), False, False

    @property
    @abstractmethod
    def falls(self) -> int: ...

    @abstractmethod
    def run(self, route: Sequence[Leg] = (), seconds: float = inf) -> None:
        """Drive until the `route` ends, the `seconds` are up or `stop` says so. Then brake, and end safely."""

    @abstractmethod
    def _step(self) -> None:
        """Obey the remote until the next sample."""

    def _follow(self, route: Sequence[Leg], seconds: float) -> None:
        """With no route, the remote is someone else's to use."""
        self._on_route = bool(route)
        order = self.remote.follow(slowed(route, self.remote.state)) if route else None
        self._tell_of_caps(route)
        while self.seconds < seconds and (not order or self.remote.is_driving(order)):
            self._step()
        if order and not order.completed and self.seconds < seconds:
            self.remark("The route was cut short.")

    def _command(self, now: float, span: float) -> tuple[float, float]:
        was_paused, self._paused = self._paused, self.stop.paused
        if self._paused:
            self.remote.cancel()
        if self._paused != was_paused:
            self._operator.tell("Ready to drive." if was_paused else "Paused, by the page or as it is out of view.")
        return self.remote.command(now, span)

    def _give_up_the_order(self) -> None:
        """For a robot that has been held back. A route is never taken up again from an unknown place."""
        self.remote.cancel()
        if self._on_route:
            self.stop.fail("something held the robot back: clear its way")

    def _tell_of_caps(self, route: Sequence[Leg]) -> None:
        state = self.remote.state
        if (worst := max((excess(leg, state) for leg in route), default=1)) > 1:
            what = "are driven more slowly, for longer" if worst <= MOST_SLOWING else "may fall short"
            most = f"{state.most_speed:.2f} m/s and {degrees(state.most_turn_rate):.0f} °/s"
            self.remark(f"This robot drives at up to {most}. The route's lines that ask for more {what}.")

    def remark(self, text: str) -> None:
        self._operator.tell(text)
        self.remarks.append(text)
