from math import radians
from types import SimpleNamespace

import pytest

from robba.control.yaw import YawGyro, yaw_axis
from robba.formats.calibration import datasheet_calibration
from robba.formats.robot_file import load_robot


@pytest.mark.parametrize(("pitch_deg_s", "left_over"), [(0, 0), (60, 1)], ids=["lying", "being raised"])
def test_only_what_is_felt_while_it_lies_still_is_bias(pitch_deg_s, left_over):
    calibration = datasheet_calibration(load_robot("sainsmart").robot)
    gyro, sample = YawGyro(calibration), SimpleNamespace(gyro=(0, 0, 100))
    rates = [gyro.update(sample, radians(60), radians(pitch_deg_s)) for _ in range(1000)]
    assert rates[-1] / (100 * yaw_axis(calibration)[2]) == pytest.approx(left_over, abs=0.01)
